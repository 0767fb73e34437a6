//! Collects what the validation layers say.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::lock;

/// A run that draws more messages than this has made its point.
const KEPT_MESSAGES: usize = 1000;

/// The warnings and errors of the validation layers, from [`Gpu::validation_log`](crate::Gpu::validation_log).
///
/// It outlives the `Gpu`, so a test can also see what was reported at teardown, such as leaks.
///
/// ```
/// use ashsift::{Gpu, HeadlessOptions};
///
/// let gpu = Gpu::headless_with(&HeadlessOptions::new().validation(true).poison_scratch(true))?;
/// let log = gpu.validation_log().expect("validation is on");
/// assert_eq!(gpu.upload(&[1u32, 2])?.read()?, [1, 2]);
/// drop(gpu);
/// assert_eq!(log.take(), Vec::<String>::new());
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    /// Removes and returns the messages so far: the first 1,000 since the last call. All of them
    /// also go to the `log` crate.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0))
    }

    /// Describes a messenger that writes here. This log must outlive it.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(
                vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION | vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE,
            )
            .pfn_user_callback(Some(collect))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn collect(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the pointer from `messenger_info`, whose log is alive.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Mutex<Vec<String>>>()) };
    let text = text.unwrap_or_default().to_string_lossy().into_owned();
    log::warn!("{text}");
    let mut messages = lock(messages);
    if messages.len() < KEPT_MESSAGES {
        messages.push(text);
    }
    vk::FALSE
}

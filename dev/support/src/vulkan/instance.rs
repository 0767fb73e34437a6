//! The instance, its validation layer, and the choice of a physical device.

use std::ffi::c_void;
use std::sync::{Arc, LazyLock, Mutex};

use anyhow::{Context as _, Result, anyhow};
use ash::ext::{debug_utils, validation_features};
use ash::vk;

/// The loader stays loaded, because drivers leave threads behind.
static ENTRY: LazyLock<Result<ash::Entry, ash::LoadingError>> =
    // SAFETY: this runs the initializers of the system's loader, as any Vulkan program does.
    LazyLock::new(|| unsafe { ash::Entry::load() });

/// The validation layer's warnings and errors.
pub type Messages = Arc<Mutex<Vec<String>>>;

pub struct Instance {
    pub entry: &'static ash::Entry,
    pub raw: ash::Instance,
    pub messages: Messages,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
}

impl Instance {
    pub(super) fn new(validation: bool) -> Result<Self> {
        let entry = ENTRY.as_ref().map_err(|error| anyhow!("the Vulkan loader could not be loaded: {error}"))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [debug_utils::NAME.as_ptr(), validation_features::NAME.as_ptr()];
        let mut features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validation {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions).push_next(&mut features);
        }
        // SAFETY: the description is valid, and a missing layer is an error.
        let raw = unsafe { entry.create_instance(&info, None) }.context("could not create a Vulkan instance")?;
        let mut instance = Self { entry, raw, messages: Messages::default(), messenger: None };
        if validation {
            instance.messenger = Some(instance.create_messenger()?);
        }
        Ok(instance)
    }

    pub fn has_debug_utils(&self) -> bool {
        self.messenger.is_some()
    }

    fn create_messenger(&self) -> Result<vk::DebugUtilsMessengerEXT> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};

        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(keep_message))
            .user_data(Arc::as_ptr(&self.messages).cast_mut().cast());
        // SAFETY: the extension is enabled, and `drop` destroys the messenger before the messages.
        Ok(unsafe { debug_utils::Instance::new(self.entry, &self.raw).create_debug_utils_messenger(&info, None) }?)
    }

    /// The device whose index or part of whose name is in `ASHSIFT_DEVICE`, or else the fastest kind.
    pub(super) fn choose_device(&self) -> Result<vk::PhysicalDevice> {
        use vk::PhysicalDeviceType as Kind;

        let wanted = std::env::var("ASHSIFT_DEVICE").unwrap_or_default().to_lowercase().replace("lavapipe", "llvmpipe");
        // SAFETY: the instance is valid.
        let devices = unsafe { self.raw.enumerate_physical_devices() }?;
        let candidates = devices.into_iter().enumerate().filter_map(|(index, device)| {
            // SAFETY: the instance listed this device.
            let properties = unsafe { self.raw.get_physical_device_properties(device) };
            let name = properties.device_name_as_c_str().ok()?.to_string_lossy().to_lowercase();
            let is_wanted = match wanted.parse::<usize>() {
                Ok(digit @ 0..10) => digit == index,
                _ => name.contains(&wanted),
            };
            let slowness = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU].map(|kind| properties.device_type != kind);
            is_wanted.then_some((slowness, index, device))
        });
        let (.., device) = candidates.min().with_context(|| format!("no Vulkan device matches {wanted:?}"))?;
        Ok(device)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the context has destroyed its device, and nothing else uses these.
        unsafe {
            if let Some(messenger) = self.messenger {
                debug_utils::Instance::new(self.entry, &self.raw).destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn keep_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the pointer from `create_messenger`.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Mutex<Vec<String>>>()) };
    if let Ok(mut messages) = messages.lock() {
        messages.push(text.unwrap_or_default().to_string_lossy().into_owned());
    }
    vk::FALSE
}

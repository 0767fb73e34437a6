//! A device of ashsift's own, for programs and tests that have no renderer.

mod choice;
mod instance;
mod loader;

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use ash::khr::{pipeline_executable_properties, portability_subset, shader_float_controls};
use ash::vk;

use self::instance::OwnedInstance;
use super::limits::lists;
use super::{Check, DeviceOptions, Gpu, ValidationLog};
use crate::error::Result;

/// How [`Gpu::headless_with`] sets up its device.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct HeadlessOptions {
    device: Option<String>,
    validation: bool,
    poison_scratch: bool,
    // Only this repository's tests can set these.
    without_robustness: bool,
    bounds: bool,
    inspect: bool,
}

impl HeadlessOptions {
    /// What [`Gpu::headless`] uses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the device by its index in Vulkan's list, or by a part of its name in any case.
    /// This takes precedence over `ASHSIFT_DEVICE`.
    pub fn device(self, choice: &str) -> Self {
        Self { device: Some(choice.to_owned()), ..self }
    }

    /// Turns on Khronos' validation layer, with synchronization validation, and collects its
    /// messages in [`Gpu::validation_log`]. It is an error if the layer is not installed.
    ///
    /// Older layers, such as 1.3.239, see hazards between submissions only with a setting in the
    /// environment: see `docs/install.md`.
    pub fn validation(self, enabled: bool) -> Self {
        Self { validation: enabled, ..self }
    }

    /// See [`DeviceOptions::poison_scratch`].
    pub fn poison_scratch(self, enabled: bool) -> Self {
        Self { poison_scratch: enabled, ..self }
    }
}

#[cfg(feature = "unstable-tuning")]
#[doc(hidden)]
impl HeadlessOptions {
    /// Leaves robust buffer access off, as a host may.
    pub fn without_robustness(self) -> Self {
        Self { without_robustness: true, ..self }
    }

    /// Has the validation layer report every access outside a descriptor. It does so only on a
    /// device without robust buffer access.
    pub fn check_bounds(self) -> Self {
        Self { validation: true, bounds: true, ..self.without_robustness() }
    }

    /// Keeps what [`Gpu::take_inspected`] gives.
    pub fn inspect(self) -> Self {
        Self { inspect: true, ..self }
    }
}

/// Destroys a device that ashsift created, and then its instance.
pub(super) struct OwnedDevice {
    raw: ash::Device,
    instance: OwnedInstance,
}

impl OwnedDevice {
    pub fn validation_log(&self) -> Option<ValidationLog> {
        self.instance.log.clone()
    }
}

impl Drop for OwnedDevice {
    fn drop(&mut self) {
        // SAFETY: everything that was made on the device kept this alive, and waited for its own
        // submissions before it was destroyed.
        unsafe { self.raw.destroy_device(None) };
    }
}

impl Gpu {
    /// Creates a device of its own, with robust buffer access and, where the driver has them,
    /// [float controls](DeviceOptions::float_controls).
    ///
    /// It prefers a discrete GPU, and falls back to a software driver such as lavapipe. The
    /// environment variable `ASHSIFT_DEVICE` chooses another, as [`HeadlessOptions::device`] does.
    /// The drivers then stay loaded until the process ends.
    ///
    /// # Errors
    /// [`Error::NoDevice`](crate::Error::NoDevice), which says what to install.
    pub fn headless() -> Result<Self> {
        Self::headless_with(&HeadlessOptions::new())
    }

    /// Like [`headless`](Self::headless), with a choice of device or with checks for tests.
    pub fn headless_with(options: &HeadlessOptions) -> Result<Self> {
        let instance = OwnedInstance::new(options.validation, options.bounds)?;
        let wanted = options.device.clone().or_else(|| std::env::var("ASHSIFT_DEVICE").ok());
        let (physical, family) = choice::choose(&instance.raw, wanted.as_deref().filter(|wanted| !wanted.is_empty()))?;
        let (raw, extensions) = create_device(&instance.raw, physical, family, options)?;
        let owner = Arc::new(OwnedDevice { raw, instance });

        // SAFETY: the device was created with one queue of this family.
        let queue = unsafe { owner.raw.get_device_queue(family, 0) };
        let lent = DeviceOptions { owner: Some(owner.clone()), ..DeviceOptions::new() };
        #[cfg(feature = "unstable-tuning")]
        let lent = {
            let load = || pipeline_executable_properties::Device::new(&owner.instance.raw, &owner.raw);
            let functions = extensions.contains(&pipeline_executable_properties::NAME).then(load);
            DeviceOptions { inspector: options.inspect.then(|| super::inspect::Inspector::new(functions)), ..lent }
        };
        let lent = lent
            .float_controls(extensions.contains(&shader_float_controls::NAME))
            .queue(Arc::new(Mutex::new(queue)))
            .debug_utils(options.validation)
            .poison_scratch(options.poison_scratch);
        // SAFETY: the instance is for Vulkan 1.1 and has debug utils with validation, and `owner`
        // keeps it and the device alive for as long as the `Gpu` needs them.
        unsafe { Self::from_raw(&owner.instance.raw, physical, &owner.raw, family, lent) }
    }
}

/// The device, and the extensions that it has enabled.
fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    family: u32,
    options: &HeadlessOptions,
) -> Result<(ash::Device, Vec<&'static CStr>)> {
    // SAFETY: the physical device is this instance's.
    let (supported, listed) = unsafe {
        (instance.get_physical_device_features(physical), instance.enumerate_device_extension_properties(physical))
    };
    let listed = listed.check("vkEnumerateDeviceExtensionProperties")?;
    // A driver that is not fully conformant, such as MoltenVK, must be told that we know.
    let mut extensions = vec![portability_subset::NAME, shader_float_controls::NAME];
    extensions.extend(options.inspect.then_some(pipeline_executable_properties::NAME));
    extensions.retain(|name| lists(&listed, name));
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();

    let features = vk::PhysicalDeviceFeatures::default()
        .robust_buffer_access(supported.robust_buffer_access == vk::TRUE && !options.without_robustness);
    let mut statistics =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&features)
        .enabled_extension_names(&names);
    if extensions.contains(&pipeline_executable_properties::NAME) {
        info = info.push_next(&mut statistics);
    }
    // SAFETY: the family, the features and the extensions are all ones that the device listed.
    let device = unsafe { instance.create_device(physical, &info, None) }.check("vkCreateDevice")?;
    Ok((device, extensions))
}

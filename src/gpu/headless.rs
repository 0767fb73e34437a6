//! A device of ashsift's own, for programs and tests that have no renderer.

mod choice;
mod features;
mod instance;
mod loader;

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use ash::khr::{pipeline_executable_properties, portability_subset};
use ash::vk;

use self::features::Structures;
use self::instance::OwnedInstance;
use super::limits::{lists, name_of};
use super::{Check, DeviceOptions, Gpu, ValidationLog};
use crate::error::{Error, Result};
use crate::features::Features;

/// How [`Gpu::headless_with`] sets up its device.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct HeadlessOptions {
    device: Option<String>,
    vulkan: Option<(u32, u32)>,
    features: Features,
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

    /// Asks for a later Vulkan than 1.1, up to 1.3. Your SPIR-V can then be up to 1.5 or 1.6.
    pub fn vulkan(self, major: u32, minor: u32) -> Self {
        Self { vulkan: Some((major, minor)), ..self }
    }

    /// Enables features for your kernels and your SPIR-V. It is an error if the device lacks one.
    pub fn features(self, features: Features) -> Self {
        Self { features: self.features | features, ..self }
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
    /// [float controls](Features::FLOAT_CONTROLS).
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

    /// Like [`headless`](Self::headless), with a choice of device, version and features, or with checks for tests.
    pub fn headless_with(options: &HeadlessOptions) -> Result<Self> {
        let minor = match options.vulkan.unwrap_or((1, 1)) {
            (1, minor @ 1..=3) => minor,
            (major, minor) => {
                return Err(Error::invalid(format!(
                    "Vulkan {major}.{minor} was asked for, but it must be 1.1, 1.2 or 1.3"
                )));
            }
        };
        let instance = OwnedInstance::new(minor, options.validation, options.bounds)?;
        let wanted = options.device.clone().or_else(|| std::env::var("ASHSIFT_DEVICE").ok());
        let (physical, family) = choice::choose(&instance.raw, wanted.as_deref().filter(|wanted| !wanted.is_empty()))?;
        #[cfg_attr(not(feature = "unstable-tuning"), expect(unused_variables, reason = "nothing is inspected"))]
        let (raw, features, extensions) = create_device(&instance.raw, physical, family, minor, options)?;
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
            .vulkan(1, minor)
            .features(features)
            .queue(Arc::new(Mutex::new(queue)))
            .debug_utils(options.validation)
            .poison_scratch(options.poison_scratch);
        // SAFETY: the instance is for that version and has debug utils with validation, and `owner`
        // keeps it and the device alive for as long as the `Gpu` needs them.
        unsafe { Self::from_raw(&owner.instance.raw, physical, &owner.raw, family, lent) }
    }
}

/// The device, and the features and the extensions that it has enabled.
fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    family: u32,
    minor: u32,
    options: &HeadlessOptions,
) -> Result<(ash::Device, Features, Vec<&'static CStr>)> {
    // SAFETY: the physical device is this instance's.
    let (supported, listed) = unsafe {
        (instance.get_physical_device_features(physical), instance.enumerate_device_extension_properties(physical))
    };
    let listed = listed.check("vkEnumerateDeviceExtensionProperties")?;
    // SAFETY: likewise.
    let properties = unsafe { instance.get_physical_device_properties(physical) };
    let (name, latest) = (name_of(&properties), vk::api_version_minor(properties.api_version));
    if latest < minor {
        return Err(Error::unsupported(format!("Vulkan 1.{minor} was asked for, but {name} has 1.{latest}")));
    }
    let (features, mut extensions) =
        features::choose((instance, physical, &name), |own| lists(&listed, own), minor, options.features)?;
    // A driver that is not fully conformant, such as MoltenVK, must be told that we know.
    extensions.push(portability_subset::NAME);
    extensions.extend(options.inspect.then_some(pipeline_executable_properties::NAME));
    extensions.retain(|name| lists(&listed, name));
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();

    let mut structures = Structures::of(features);
    structures.core.robust_buffer_access =
        (supported.robust_buffer_access == vk::TRUE && !options.without_robustness).into();
    let mut chain = structures.chain(features);
    let mut statistics =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .push_next(&mut chain)
        .enabled_extension_names(&names);
    // Every device of 1.3 has it, and compilers for that version take it for granted.
    let mut workgroup_sizes = vk::PhysicalDeviceMaintenance4Features::default().maintenance4(true);
    if minor >= 3 {
        info = info.push_next(&mut workgroup_sizes);
    }
    if extensions.contains(&pipeline_executable_properties::NAME) {
        info = info.push_next(&mut statistics);
    }
    // SAFETY: the family, the features and the extensions are all ones that the device listed.
    let device = unsafe { instance.create_device(physical, &info, None) }.check("vkCreateDevice")?;
    Ok((device, features, extensions))
}

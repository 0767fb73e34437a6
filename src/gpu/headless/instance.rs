//! Loads Vulkan and creates an instance, with the validation layer if asked.

use std::ffi::CStr;
use std::sync::Mutex;

use ash::ext::{debug_utils, layer_settings, validation_features};
use ash::khr::portability_enumeration;
use ash::vk;

use super::loader::{ADVICE, entry};
use crate::error::{Error, Result};
use crate::gpu::limits::lists;
use crate::gpu::{Check, ValidationLog, lock};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// What layers with `VK_EXT_layer_settings` need. Without the last they see no access by a shader.
const SYNCHRONIZATION_SWITCHES: [&CStr; 3] =
    [c"validate_sync", c"syncval_submit_time_validation", c"syncval_shader_accesses_heuristic"];

const BOUNDS_SWITCHES: [&CStr; 1] = [c"gpuav_enable"];

pub(super) struct OwnedInstance {
    pub raw: ash::Instance,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    pub log: Option<ValidationLog>,
}

impl OwnedInstance {
    /// For Vulkan 1.`minor`. With `bounds`, validation checks shaders' accesses in place of synchronization.
    pub fn new(minor: u32, validation: bool, bounds: bool) -> Result<Self> {
        let entry = entry()?;
        // SAFETY: these two take no handle.
        let (version, available) =
            unsafe { (entry.try_enumerate_instance_version(), entry.enumerate_instance_extension_properties(None)) };
        if version.check("vkEnumerateInstanceVersion")?.is_none() {
            return Err(Error::NoDevice {
                reason: "the Vulkan loader is for Vulkan 1.0, and 1.1 is needed. Install a newer one.".into(),
            });
        }

        let application =
            vk::ApplicationInfo::default().engine_name(c"ashsift").api_version(vk::make_api_version(0, 1, minor, 0));
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut extensions = Vec::new();
        // Without this the loader hides drivers such as MoltenVK.
        if lists(&available.check("vkEnumerateInstanceExtensionProperties")?, portability_enumeration::NAME) {
            extensions.push(portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        // SAFETY: the one extension that there may be was listed.
        unsafe { keep_drivers_loaded(entry, &info.enabled_extension_names(&extensions)) };

        let layers = [VALIDATION_LAYER.as_ptr()];
        let (feature, switches) = if bounds {
            ([vk::ValidationFeatureEnableEXT::GPU_ASSISTED], &BOUNDS_SWITCHES[..])
        } else {
            ([vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION], &SYNCHRONIZATION_SWITCHES[..])
        };
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&feature);
        let switches: Vec<_> = switches.iter().copied().map(switched_on).collect();
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&switches);
        let has_settings = validation && lists(&layer_extensions(entry)?, layer_settings::NAME);
        if validation {
            extensions.push(debug_utils::NAME.as_ptr());
            info = info.enabled_layer_names(&layers);
            info = if has_settings {
                extensions.push(layer_settings::NAME.as_ptr());
                info.push_next(&mut settings)
            } else {
                extensions.push(validation_features::NAME.as_ptr());
                info.push_next(&mut features)
            };
        }

        // SAFETY: the layer and the extensions were listed, or come with that layer.
        let create = |names| unsafe { entry.create_instance(&info.enabled_extension_names(names), None) };
        let created = match create(&extensions) {
            // A loader older than that last extension refuses it. The layer reads the settings all the same.
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) if has_settings => create(&extensions[..extensions.len() - 1]),
            created => created,
        };
        let raw = match created {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
                return Err(Error::NoDevice { reason: format!("no Vulkan driver was found. {}", ADVICE.driver) });
            }
            created => created.check("vkCreateInstance")?,
        };
        let mut instance = Self { raw, messenger: None, log: validation.then(ValidationLog::new) };
        if let Some(log) = &instance.log {
            let functions = debug_utils::Instance::new(entry, &instance.raw);
            // SAFETY: the extension is enabled, and `drop` destroys the messenger before the log.
            let messenger = unsafe { functions.create_debug_utils_messenger(&log.messenger_info(), None) }
                .check("vkCreateDebugUtilsMessengerEXT")?;
            instance.messenger = Some((functions, messenger));
        }
        Ok(instance)
    }
}

impl Drop for OwnedInstance {
    fn drop(&mut self) {
        // SAFETY: this is their only owner, and the instance's device has been destroyed.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

/// Leaks one instance for the whole process. With its last instance the loader would unload the
/// drivers, and NVIDIA's would then crash other threads that used it, when they end.
///
/// # Safety
/// `info` is valid.
unsafe fn keep_drivers_loaded(entry: &ash::Entry, info: &vk::InstanceCreateInfo) {
    static KEPT: Mutex<bool> = Mutex::new(false);

    let mut kept = lock(&KEPT);
    // SAFETY: the caller's promise. Where this fails, the caller's own attempt reports why.
    *kept = *kept || unsafe { entry.create_instance(info, None) }.is_ok();
}

/// The extensions of the validation layer, which must be installed.
fn layer_extensions(entry: &ash::Entry) -> Result<Vec<vk::ExtensionProperties>> {
    // SAFETY: it takes no handle.
    match unsafe { entry.enumerate_instance_extension_properties(Some(VALIDATION_LAYER)) } {
        Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => Err(Error::unsupported(format!(
            "validation was asked for, but its layer is not installed. {}",
            ADVICE.layer
        ))),
        listed => listed.check("vkEnumerateInstanceExtensionProperties"),
    }
}

fn switched_on(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    static ON: vk::Bool32 = vk::TRUE;

    // Not through ash's `values`, which counts bytes where Vulkan counts values.
    let setting = vk::LayerSettingEXT { value_count: 1, p_values: (&raw const ON).cast(), ..Default::default() };
    setting.layer_name(VALIDATION_LAYER).setting_name(name).ty(vk::LayerSettingTypeEXT::BOOL32)
}

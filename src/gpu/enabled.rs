//! What a device has enabled, and whether a module needs more. A driver may crash on one that does.

use ash::vk::{self, SubgroupFeatureFlags as Subgroups};
use spirv::{Capability as Can, Op};

use crate::features::Features;
use crate::spirv::{instructions, string};

/// What every supported device has.
const FLOOR: &[Can] = &[
    Can::Matrix,
    Can::Shader,
    Can::InputAttachment,
    Can::Sampled1D,
    Can::Image1D,
    Can::SampledBuffer,
    Can::ImageBuffer,
    Can::ImageQuery,
    Can::DerivativeControl,
    Can::StorageImageExtendedFormats,
    Can::DeviceGroup,
    Can::GroupNonUniform,
    Can::GroupNonUniformArithmetic,
    Can::GroupNonUniformBallot,
];

/// These need nothing enabled, if the device has them.
const SUBGROUPS: [(Can, Subgroups); 5] = [
    (Can::GroupNonUniformVote, Subgroups::VOTE),
    (Can::GroupNonUniformShuffle, Subgroups::SHUFFLE),
    (Can::GroupNonUniformShuffleRelative, Subgroups::SHUFFLE_RELATIVE),
    (Can::GroupNonUniformClustered, Subgroups::CLUSTERED),
    (Can::GroupNonUniformQuad, Subgroups::QUAD),
];

const FLOAT_CONTROLS: &[Can] = &[
    Can::SignedZeroInfNanPreserve,
    Can::RoundingModeRTE,
    Can::RoundingModeRTZ,
    Can::DenormPreserve,
    Can::DenormFlushToZero,
];

/// Each feature, its name in Vulkan, and the capabilities and the extension that it allows.
const FEATURES: [(Features, &str, &[Can], &str); 14] = [
    (Features::INT8, "shaderInt8", &[Can::Int8], ""),
    (Features::INT16, "shaderInt16", &[Can::Int16], ""),
    (Features::INT64, "shaderInt64", &[Can::Int64], ""),
    (Features::FLOAT16, "shaderFloat16", &[Can::Float16], ""),
    (Features::FLOAT64, "shaderFloat64", &[Can::Float64], ""),
    (Features::STORAGE_8BIT, "storageBuffer8BitAccess", &[Can::StorageBuffer8BitAccess], "SPV_KHR_8bit_storage"),
    (Features::STORAGE_16BIT, "storageBuffer16BitAccess", &[Can::StorageBuffer16BitAccess], "SPV_KHR_16bit_storage"),
    (Features::INT64_ATOMICS, "shaderBufferInt64Atomics", &[Can::Int64Atomics], ""),
    (
        Features::FLOAT_ATOMICS,
        "shaderBufferFloat32AtomicAdd",
        &[Can::AtomicFloat32AddEXT],
        "SPV_EXT_shader_atomic_float_add",
    ),
    (
        Features::DEVICE_ADDRESSES,
        "bufferDeviceAddress",
        &[Can::PhysicalStorageBufferAddresses],
        "SPV_KHR_physical_storage_buffer",
    ),
    (Features::SCALAR_LAYOUT, "scalarBlockLayout", &[], ""),
    (Features::FLOAT_CONTROLS, "VK_KHR_shader_float_controls", FLOAT_CONTROLS, "SPV_KHR_float_controls"),
    (
        Features::IMAGE_READ_WITHOUT_FORMAT,
        "shaderStorageImageReadWithoutFormat",
        &[Can::StorageImageReadWithoutFormat],
        "",
    ),
    (
        Features::IMAGE_WRITE_WITHOUT_FORMAT,
        "shaderStorageImageWriteWithoutFormat",
        &[Can::StorageImageWriteWithoutFormat],
        "",
    ),
];

/// GLSL has these without being asked, so a host that states no features answers for them.
const SCALARS: Features =
    Features::INT8.union(Features::INT16).union(Features::INT64).union(Features::FLOAT16).union(Features::FLOAT64);

pub(crate) struct Enabled {
    /// The minor number of the Vulkan version.
    pub(super) vulkan: u32,
    /// `None` if the host has not said.
    pub(super) features: Option<Features>,
    pub(super) allowed_spirv: Vec<String>,
    pub(super) subgroups: Subgroups,
    pub(super) is_headless: bool,
}

/// Their names in Vulkan.
pub(super) fn names_of(features: Features) -> String {
    FEATURES.iter().filter(|row| features.contains(row.0)).map(|row| row.1).collect::<Vec<_>>().join(", ")
}

/// The most that a device can have been created for. Drivers give no function of a later version.
///
/// # Safety
/// `device` is one of `instance`'s, on a physical device of the version `supported`.
pub(super) unsafe fn probe_version(instance: &ash::Instance, device: vk::Device, supported: u32) -> u32 {
    let later = [c"vkWaitSemaphores", c"vkCmdPipelineBarrier2"];
    // SAFETY: the caller's promise.
    let given =
        later.iter().take_while(|name| unsafe { instance.get_device_proc_addr(device, name.as_ptr()) }.is_some());
    supported.min(1 + given.count() as u32)
}

impl Enabled {
    /// Those that were stated, and those that the version has with nothing to enable.
    pub fn known(&self) -> Features {
        let core = if self.vulkan >= 2 { Features::FLOAT_CONTROLS } else { Features::empty() };
        self.features.unwrap_or_default() | core
    }

    pub fn has(&self, features: Features) -> bool {
        self.known().contains(features)
    }

    /// What to say when `what` needs `features`.
    pub fn lack(&self, what: &str, features: Features) -> String {
        let flags: Vec<_> = features.iter_names().map(|(name, _)| format!("Features::{name}")).collect();
        let remedy =
            if self.is_headless { "pass {} to HeadlessOptions" } else { "if it is enabled, pass {} to DeviceOptions" };
        let remedy = remedy.replace("{}", &flags.join(" | "));
        format!("{what} needs the feature {}, which this Gpu lacks; {remedy}::features", names_of(features))
    }

    /// Checks what a kernel or a table has been compiled to.
    pub(super) fn check_glsl(&self, words: &[u32]) -> Result<(), String> {
        self.check_needs("the GLSL", words, self.features.unwrap_or(SCALARS), true)
    }

    /// Checks a user's module. Most extensions of SPIR-V come with a capability, and the rest are harmless.
    pub(super) fn check_spirv(&self, words: &[u32]) -> Result<(), String> {
        let (minor, newest) = (words[1] >> 8 & 0xff, [3, 3, 5, 6][self.vulkan.min(3) as usize]);
        let name = format!("SPIR-V {}.{minor}", words[1] >> 16);
        if (words[1] >> 16, minor) > (1, newest) && !self.allowed_spirv.contains(&name) {
            let remedy = if self.is_headless {
                "ask HeadlessOptions::vulkan for a later one"
            } else {
                "pass the device's own to DeviceOptions::vulkan"
            };
            return Err(format!(
                "the module is {name}, but Vulkan 1.{0} takes up to 1.{newest}; compile it with --target-env=vulkan1.{0}, or {remedy}",
                self.vulkan
            ));
        }
        self.features.map_or(Ok(()), |features| self.check_needs("the SPIR-V", words, features, false))
    }

    fn check_needs(&self, what: &str, words: &[u32], features: Features, with_extensions: bool) -> Result<(), String> {
        let (mut missing, mut unknown) = (Features::empty(), Vec::new());
        for (_, opcode, operands) in instructions(words) {
            let (name, row) = match (opcode, operands) {
                (Op::Extension, _) if with_extensions => {
                    let name = string(operands);
                    let row = FEATURES.iter().find(|row| row.3 == name);
                    (name, row)
                }
                (Op::Capability, &[number]) => {
                    let Some(own) = Can::from_u32(number) else {
                        unknown.push(number.to_string());
                        continue;
                    };
                    if FLOOR.contains(&own)
                        || SUBGROUPS.iter().any(|row| row.0 == own && self.subgroups.contains(row.1))
                    {
                        continue;
                    }
                    (format!("{own:?}"), FEATURES.iter().find(|row| row.2.contains(&own)))
                }
                _ => continue,
            };
            match row {
                Some(row) if !self.allowed_spirv.contains(&name) => missing |= row.0 - features - self.known(),
                _ => unknown.push(name),
            }
        }
        unknown.retain(|name| !self.allowed_spirv.contains(name));
        match (missing.is_empty(), unknown.is_empty(), self.is_headless) {
            (false, ..) => Err(self.lack(what, missing)),
            (_, true, _) => Ok(()),
            (_, false, true) => Err(format!("{what} needs the extension {unknown:?}, which a headless Gpu lacks")),
            (_, false, false) => Err(format!(
                "{what} needs an extension; if the device has it enabled, pass {unknown:?} to DeviceOptions::allow_spirv"
            )),
        }
    }
}

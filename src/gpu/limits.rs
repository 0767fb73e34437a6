//! Reads a physical device's limits, and checks them against the floor.

use std::ffi::CStr;

use ash::vk;

use super::Check;
use super::kind::Reported;
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::graph::Use;
use crate::tuning::Identity;

pub(crate) struct Limits {
    pub name: String,
    pub identity: Identity,
    /// The minor number of the latest Vulkan that it supports.
    pub vulkan: u32,
    pub subgroups: vk::SubgroupFeatureFlags,
    pub capabilities: Capabilities,
    /// The uses whose stages the queue family does not have.
    pub lacking: Use,
    /// Valid bits in the queue family's timestamps; 0 if it has none.
    pub timestamp_bits: u32,
    /// Nanoseconds in one tick.
    pub timestamp_period: f32,
    /// Whether the driver can be asked to unroll loops: see [`super::unroll`].
    pub unrolls: bool,
}

impl Limits {
    /// # Safety
    /// `instance` is for Vulkan 1.1 or later, and `physical` is one of its devices.
    pub(super) unsafe fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        queue_family: u32,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (properties, families) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_queue_family_properties(physical),
            )
        };
        let name = name_of(&properties);
        let refuse = |reason: String| Err(Error::unsupported(format!("{name} cannot run ashsift: {reason}")));

        let version = (vk::api_version_major(properties.api_version), vk::api_version_minor(properties.api_version));
        if version < (1, 1) {
            return refuse(format!("it has Vulkan {}.{}, and 1.1 is needed", version.0, version.1));
        }
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut maintenance = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup).push_next(&mut maintenance);
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties { max_buffer_size: u64::MAX, ..Default::default() };
        // SAFETY: the caller's promise.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) };
        let extensions = extensions.check("vkEnumerateDeviceExtensionProperties")?;
        if version >= (1, 3) || lists(&extensions, ash::khr::maintenance4::NAME) {
            chain = chain.push_next(&mut buffers);
        }
        let mut cores = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
        if lists(&extensions, ash::nv::shader_sm_builtins::NAME) {
            chain = chain.push_next(&mut cores);
        }
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if lists(&extensions, ash::khr::driver_properties::NAME) {
            chain = chain.push_next(&mut driver);
        }
        // SAFETY: both instance and device have Vulkan 1.1, and each structure is part of the
        // device's version or of an extension that it listed.
        unsafe { instance.get_physical_device_properties2(physical, &mut chain) };

        let needed =
            vk::SubgroupFeatureFlags::BASIC | vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::ARITHMETIC;
        if !subgroup.supported_stages.contains(vk::ShaderStageFlags::COMPUTE) {
            return refuse("it has no subgroup operations in compute shaders".into());
        }
        if !subgroup.supported_operations.contains(needed) {
            return refuse(format!("it lacks the subgroup operations {:?}", needed & !subgroup.supported_operations));
        }
        let buffer_bytes = maintenance.max_memory_allocation_size.min(buffers.max_buffer_size);
        let reported = Reported {
            subgroup_size: subgroup.subgroup_size,
            multiprocessors: cores.shader_sm_count,
            warps_of_each: cores.shader_warps_per_sm,
            driver: driver.driver_id,
            ..Reported::of(&properties)
        };
        let capabilities = capabilities(&properties.limits, reported, buffer_bytes);
        let floor = Capabilities::floor().storage_buffers;
        if capabilities.storage_buffers < floor {
            return refuse(format!(
                "it allows {} storage buffers in a stage, and {floor} are needed",
                capabilities.storage_buffers
            ));
        }
        let family = computing_family(&families, queue_family, &name)?;
        Ok(Self {
            name,
            identity: [
                properties.vendor_id,
                properties.device_id,
                driver.driver_id.as_raw() as u32,
                properties.driver_version,
            ],
            vulkan: version.1,
            subgroups: subgroup.supported_operations,
            capabilities,
            lacking: if family.queue_flags.contains(vk::QueueFlags::GRAPHICS) { Use::NONE } else { Use::GRAPHICS },
            timestamp_bits: family.timestamp_valid_bits,
            timestamp_period: properties.limits.timestamp_period,
            unrolls: !reported.is_swiftshader(),
        })
    }
}

fn computing_family(
    families: &[vk::QueueFamilyProperties],
    index: u32,
    name: &str,
) -> Result<vk::QueueFamilyProperties> {
    let reason = match families.get(index as usize) {
        Some(family) if family.queue_flags.contains(vk::QueueFlags::COMPUTE) => return Ok(*family),
        Some(family) => format!("queue family {index} of {name} cannot compute; it has {:?}", family.queue_flags),
        None => format!("there is no queue family {index}; {name} has only {}", families.len()),
    };
    Err(Error::invalid(reason))
}

pub(super) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

pub(super) fn name_of(properties: &vk::PhysicalDeviceProperties) -> String {
    properties
        .device_name_as_c_str()
        .map_or_else(|_| "an unnamed device".into(), |name| name.to_string_lossy().into_owned())
}

fn capabilities(limits: &vk::PhysicalDeviceLimits, reported: Reported, buffer_bytes: u64) -> Capabilities {
    let (storage_buffers, uniform_buffers) = buffer_counts(limits);
    Capabilities {
        descriptor_bytes: limits.max_storage_buffer_range.into(),
        // Some drivers report no limit at all. This one keeps sums of sizes far from overflow.
        buffer_bytes: buffer_bytes.min(1 << 40) & !255,
        offset_alignment: limits.min_storage_buffer_offset_alignment,
        group_count: limits.max_compute_work_group_count,
        invocations: limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]),
        shared_bytes: limits.max_compute_shared_memory_size,
        storage_buffers,
        sampled_images: limits.max_per_stage_descriptor_sampled_images.min(limits.max_per_stage_descriptor_samplers),
        storage_images: limits.max_per_stage_descriptor_storage_images,
        uniform_bytes: limits.max_uniform_buffer_range.into(),
        uniform_alignment: limits.min_uniform_buffer_offset_alignment,
        uniform_buffers,
        descriptor_sets: limits.max_bound_descriptor_sets,
        push_bytes: limits.max_push_constants_size,
        cuts_loops: reported.is_cpu,
        tuning: reported.tuning(),
    }
}

/// The most storage buffers and uniform buffers, such that one shader can have both at once.
fn buffer_counts(limits: &vk::PhysicalDeviceLimits) -> (u32, u32) {
    let storage = limits.max_per_stage_descriptor_storage_buffers.min(limits.max_descriptor_set_storage_buffers);
    let uniform = limits.max_per_stage_descriptor_uniform_buffers.min(limits.max_descriptor_set_uniform_buffers);
    let together = limits.max_per_stage_resources;
    let storage = storage.min(together - uniform.min(together / 2));
    (storage, uniform.min(together - storage))
}

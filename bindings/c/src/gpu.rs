//! Headless devices, and what any device can be asked.

use std::ffi::{CString, c_char, c_void};
use std::sync::PoisonError;

use ashsift::raw::ash::vk;
use ashsift::{Error, Features, Gpu, HeadlessOptions};

use crate::foreign::{Build, function, give, give_object, give_sized, object, optional_text, sized};
use crate::status::{Result, ashsift_bool, ashsift_status, c_string, destroy, guard, invalid, lend_text};

/// A Vulkan device, with ashsift's memory and pipelines on it. Any thread may use it.
pub struct ashsift_gpu {
    pub(crate) own: Gpu,
    name: CString,
}

impl ashsift_gpu {
    pub(crate) fn new(own: Gpu) -> Self {
        Self { name: c_string(own.name()), own }
    }
}

/// `ASHSIFT_FEATURE_` bits: a device's optional features, for your kernels and your SPIR-V.
pub type ashsift_features = u32;

pub const ASHSIFT_FEATURE_INT8: ashsift_features = 0x1;
pub const ASHSIFT_FEATURE_INT16: ashsift_features = 0x2;
pub const ASHSIFT_FEATURE_INT64: ashsift_features = 0x4;
pub const ASHSIFT_FEATURE_FLOAT16: ashsift_features = 0x8;
pub const ASHSIFT_FEATURE_FLOAT64: ashsift_features = 0x10;
pub const ASHSIFT_FEATURE_STORAGE_8BIT: ashsift_features = 0x20;
pub const ASHSIFT_FEATURE_STORAGE_16BIT: ashsift_features = 0x40;
pub const ASHSIFT_FEATURE_INT64_ATOMICS: ashsift_features = 0x80;
/// `shaderBufferFloat32Atomics` and `shaderBufferFloat32AtomicAdd`.
pub const ASHSIFT_FEATURE_FLOAT_ATOMICS: ashsift_features = 0x100;
/// `bufferDeviceAddress`. A lent allocator's memory must then allow addresses.
pub const ASHSIFT_FEATURE_DEVICE_ADDRESSES: ashsift_features = 0x200;
pub const ASHSIFT_FEATURE_SCALAR_LAYOUT: ashsift_features = 0x400;
/// `VK_KHR_shader_float_controls`, which matters most on Metal. From Vulkan 1.2 on, it need not be stated.
pub const ASHSIFT_FEATURE_FLOAT_CONTROLS: ashsift_features = 0x800;
pub const ASHSIFT_FEATURE_IMAGE_READ_WITHOUT_FORMAT: ashsift_features = 0x1000;
pub const ASHSIFT_FEATURE_IMAGE_WRITE_WITHOUT_FORMAT: ashsift_features = 0x2000;

pub(crate) fn features(bits: ashsift_features) -> Result<Features> {
    Features::from_bits(bits).ok_or_else(|| invalid(format!("\"features\" is {bits:#x}, which has unknown bits")))
}

/// The major and the minor number, unless it is 0.
pub(crate) fn version(api_version: u32) -> Option<(u32, u32)> {
    (api_version != 0).then(|| (vk::api_version_major(api_version), vk::api_version_minor(api_version)))
}

#[repr(C)]
pub struct ashsift_headless_info {
    pub struct_size: usize,
    /// Optional: the device's index in Vulkan's list, or a part of its name. It overrides `ASHSIFT_DEVICE`.
    pub device: *const c_char,
    /// Optional: `VK_API_VERSION_1_1` to `VK_API_VERSION_1_3`.
    pub api_version: u32,
    pub features: ashsift_features,
    /// Turns on the validation layer, for `ashsift_gpu_validation_messages`.
    pub validation: ashsift_bool,
    /// Fills scratch with garbage before every run, for tests.
    pub poison_scratch: ashsift_bool,
}

/// Creates a device of its own: a discrete GPU if there is one, and at worst lavapipe. `info` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_create_headless(
    info: *const ashsift_headless_info,
    gpu: *mut *mut ashsift_gpu,
) -> ashsift_status {
    guard(|| {
        let mut options = HeadlessOptions::new();
        if !info.is_null() {
            let info = sized(info, "info")?;
            options = options
                .given(optional_text(info.device, "device")?, HeadlessOptions::device)
                .given(version(info.api_version), |own, (major, minor)| own.vulkan(major, minor))
                .features(features(info.features)?)
                .validation(info.validation != 0)
                .poison_scratch(info.poison_scratch != 0);
        }
        give_object(gpu, "gpu", || Ok(ashsift_gpu::new(Gpu::headless_with(&options)?)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_destroy(gpu: *mut ashsift_gpu) {
    destroy(gpu);
}

#[repr(C)]
pub struct ashsift_gpu_properties {
    pub struct_size: usize,
    /// Valid until the `ashsift_gpu` is destroyed.
    pub name: *const c_char,
    /// Don't destroy those of a headless device.
    pub instance: vk::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: vk::Device,
    pub queue_family: u32,
    /// Those that are known to be enabled.
    pub features: ashsift_features,
    /// The limits that docs/limits.md explains.
    pub buffer_bytes: u64,
    pub descriptor_bytes: u64,
    pub offset_alignment: u64,
    pub group_count: [u32; 3],
    pub invocations: u32,
    pub shared_bytes: u32,
    pub storage_buffers: u32,
    pub sampled_images: u32,
    pub storage_images: u32,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_get_properties(
    gpu: *const ashsift_gpu,
    properties: *mut ashsift_gpu_properties,
) -> ashsift_status {
    guard(|| {
        let gpu = object(gpu, "gpu")?;
        let (handles, limits) = (gpu.own.raw_handles(), gpu.own.capabilities());
        let own = ashsift_gpu_properties {
            struct_size: 0,
            name: gpu.name.as_ptr(),
            instance: handles.instance.handle(),
            physical_device: handles.physical_device,
            device: handles.device.handle(),
            queue_family: handles.queue_family,
            features: gpu.own.features().bits(),
            buffer_bytes: limits.buffer_bytes(),
            descriptor_bytes: limits.descriptor_bytes(),
            offset_alignment: limits.offset_alignment(),
            group_count: limits.group_count(),
            invocations: limits.invocations(),
            shared_bytes: limits.shared_bytes(),
            storage_buffers: limits.storage_buffers(),
            sampled_images: limits.sampled_images(),
            storage_images: limits.storage_images(),
        };
        give_sized(properties, "properties", own)
    })
}

#[repr(C)]
pub struct ashsift_gpu_stats {
    pub struct_size: usize,
    /// What is held now.
    pub allocations: u64,
    pub allocated_bytes: u64,
    pub cached_pipelines: u64,
    /// What has been done so far.
    pub allocations_made: u64,
    pub pipelines_created: u64,
    pub shaders_compiled: u64,
    pub submissions: u64,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_get_stats(
    gpu: *const ashsift_gpu,
    stats: *mut ashsift_gpu_stats,
) -> ashsift_status {
    guard(|| {
        let own = object(gpu, "gpu")?.own.stats();
        let own = ashsift_gpu_stats {
            struct_size: 0,
            allocations: own.allocations,
            allocated_bytes: own.allocated_bytes,
            cached_pipelines: own.cached_pipelines,
            allocations_made: own.allocations_made,
            pipelines_created: own.pipelines_created,
            shaders_compiled: own.shaders_compiled,
            submissions: own.submissions,
        };
        give_sized(stats, "stats", own)
    })
}

/// Calls `use_queue` while no other thread's call of ashsift can submit. It must not call ashsift itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_with_queue(
    gpu: *const ashsift_gpu,
    use_queue: Option<unsafe extern "C" fn(user: *mut c_void, queue: vk::Queue)>,
    user: *mut c_void,
) -> ashsift_status {
    guard(|| {
        let (queue, use_queue) = (object(gpu, "gpu")?.own.raw_handles().queue, function(use_queue, "use_queue")?);
        let locked = queue.ok_or(Error::NoQueue)?.lock().unwrap_or_else(PoisonError::into_inner);
        use_queue(user, *locked);
        Ok(())
    })
}

/// Takes what the validation layer has said since the last call, as lines. A right program gets "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_validation_messages(
    gpu: *const ashsift_gpu,
    text: *mut *const c_char,
) -> ashsift_status {
    guard(|| {
        let log = object(gpu, "gpu")?.own.validation_log();
        let log = log.ok_or_else(|| invalid("the device was not created headless with \"validation\""))?;
        give(text, "text", || Ok(lend_text(&log.take().join("\n"))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_feature_has_the_bit_that_it_has_in_rust() {
        for (name, feature) in Features::all().iter_names() {
            let line = format!("const ASHSIFT_FEATURE_{name}: ashsift_features = {:#x};", feature.bits());
            assert!(include_str!("gpu.rs").contains(&line), "{line} is missing");
        }
    }
}

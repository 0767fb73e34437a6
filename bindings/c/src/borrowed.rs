//! A host's device and allocator.

use std::ffi::{c_char, c_void};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use ashsift::Gpu;
use ashsift::raw::ash::vk::Handle;
use ashsift::raw::ash::{self, vk};
use ashsift::raw::{Allocation, AllocationRequest, Allocator, DeviceOptions, MemoryLocation};

use crate::foreign::{Build, User, counted, function, give_object, sized, text};
use crate::gpu::{ashsift_features, ashsift_gpu, features, version};
use crate::status::{Result, ashsift_bool, ashsift_status, c_string, guard, invalid};

/// An `ASHSIFT_MEMORY_`: who reads and writes an allocation.
pub type ashsift_memory_location = u32;

/// Only the device uses it. Prefer device-local memory.
pub const ASHSIFT_MEMORY_DEVICE: ashsift_memory_location = 1;
/// The host writes it, so it must be coherent and mapped. Prefer device-local memory, unless it is for staging.
pub const ASHSIFT_MEMORY_UPLOAD: ashsift_memory_location = 2;
/// The host reads it, so it must be coherent and mapped. Prefer cached memory.
pub const ASHSIFT_MEMORY_READ_BACK: ashsift_memory_location = 3;

/// The memory that one buffer needs. ashsift binds the buffer itself.
#[repr(C)]
pub struct ashsift_allocation_request {
    pub struct_size: usize,
    pub name: *const c_char,
    /// Its `VkMemoryRequirements`.
    pub size: u64,
    pub alignment: u64,
    pub memory_type_bits: u32,
    pub location: ashsift_memory_location,
    /// Whether it only carries data between the host and another buffer, once.
    pub staging: ashsift_bool,
}

#[repr(C)]
pub struct ashsift_allocation {
    pub memory: vk::DeviceMemory,
    pub offset: u64,
    /// The byte at `offset`, if the memory is mapped.
    pub mapped: *mut c_void,
    /// Whatever you need to free it, such as a `VmaAllocation`.
    pub token: *mut c_void,
}

/// Fills `allocation` and returns `VK_SUCCESS`, or returns another `VkResult`. Any thread that calls ashsift may call it.
pub type ashsift_allocate_function = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        request: *const ashsift_allocation_request,
        allocation: *mut ashsift_allocation,
    ) -> i32,
>;

/// Takes back the allocation that has this token. The device no longer uses it.
pub type ashsift_free_function = Option<unsafe extern "C" fn(user: *mut c_void, token: *mut c_void)>;

struct Callbacks {
    allocate: unsafe extern "C" fn(*mut c_void, *const ashsift_allocation_request, *mut ashsift_allocation) -> i32,
    free: unsafe extern "C" fn(*mut c_void, *mut c_void),
    user: User,
}

// SAFETY: the header asks of the callbacks what the trait does.
unsafe impl Allocator for Callbacks {
    fn allocate(
        &self,
        request: &AllocationRequest<'_>,
    ) -> std::result::Result<Allocation, Box<dyn std::error::Error + Send + Sync>> {
        let (name, needs) = (c_string(request.name), request.requirements);
        let request = ashsift_allocation_request {
            struct_size: size_of::<ashsift_allocation_request>(),
            name: name.as_ptr(),
            size: needs.size,
            alignment: needs.alignment,
            memory_type_bits: needs.memory_type_bits,
            location: match request.location {
                MemoryLocation::Device => ASHSIFT_MEMORY_DEVICE,
                MemoryLocation::Upload => ASHSIFT_MEMORY_UPLOAD,
                MemoryLocation::ReadBack => ASHSIFT_MEMORY_READ_BACK,
            },
            staging: request.staging.into(),
        };
        let null = std::ptr::null_mut();
        let mut given = ashsift_allocation { memory: vk::DeviceMemory::null(), offset: 0, mapped: null, token: null };
        // SAFETY: both pointers are valid for the call.
        vk::Result::from_raw(unsafe { (self.allocate)(self.user.get(), &request, &mut given) }).result()?;
        let allocation = Allocation::new(given.memory, given.offset, NonNull::new(given.mapped), User(given.token));
        if given.memory.is_null() {
            self.free(allocation);
            return Err("\"allocate\" returned VK_SUCCESS, but gave no memory".into());
        }
        Ok(allocation)
    }

    fn free(&self, allocation: Allocation) {
        if let Some(token) = allocation.into_token::<User>() {
            // SAFETY: the token came from `allocate`, and comes back once.
            unsafe { (self.free)(self.user.get(), token.get()) };
        }
    }
}

/// cbindgen:ignore
type Loader = Option<vk::PFN_vkGetInstanceProcAddr>;

/// What you lend. docs/embedding.md has the whole contract. All of it stays valid until the last object that was made
/// from the `ashsift_gpu` has been destroyed.
#[repr(C)]
pub struct ashsift_device_info {
    pub struct_size: usize,
    /// Your `vkGetInstanceProcAddr`. ashsift calls Vulkan only through it.
    pub get_instance_proc_addr: Loader,
    /// Created for Vulkan 1.1 or later.
    pub instance: vk::Instance,
    pub physical_device: vk::PhysicalDevice,
    /// It needs no feature or extension. With `vulkanMemoryModel` it needs `vulkanMemoryModelDeviceScope`.
    pub device: vk::Device,
    /// That of the command buffers that jobs are recorded into.
    pub queue_family: u32,
    /// Optional, like all that follows: the instance's `apiVersion`.
    pub api_version: u32,
    /// A queue of that family, for buffers and `ashsift_job_submit`. If another thread may be calling ashsift, use it
    /// only in `ashsift_gpu_with_queue`. Without one, nothing is ever submitted, and buffers are host-visible.
    pub queue: vk::Queue,
    /// With both, all memory comes from you. It holds buffers, so keep it `bufferImageGranularity` from your images.
    pub allocate: ashsift_allocate_function,
    pub free: ashsift_free_function,
    pub allocator_user: *mut c_void,
    pub pipeline_cache: vk::PipelineCache,
    /// Points to the features that are enabled. A shader that needs another is then refused.
    pub features: *const ashsift_features,
    /// Further extensions and capabilities that your shaders may use, such as "SPV_KHR_shader_clock".
    pub allowed_spirv: *const *const c_char,
    pub allowed_spirv_count: usize,
    /// Names objects and labels passes. The instance must have `VK_EXT_debug_utils`.
    pub debug_utils: ashsift_bool,
    /// Fills scratch with garbage before every run, for tests.
    pub poison_scratch: ashsift_bool,
}

unsafe fn options(info: &ashsift_device_info) -> Result<DeviceOptions> {
    let allocator = match (info.allocate, info.free) {
        (Some(allocate), Some(free)) => Some(Callbacks { allocate, free, user: User(info.allocator_user) }),
        (None, None) => None,
        _ => return Err(invalid("an allocator needs both \"allocate\" and \"free\"")),
    };
    let allowed = counted(info.allowed_spirv, info.allowed_spirv_count, "allowed_spirv", "allowed_spirv_count")?;
    Ok(DeviceOptions::new()
        .given(version(info.api_version), |own, (major, minor)| own.vulkan(major, minor))
        .given((!info.queue.is_null()).then(|| Arc::new(Mutex::new(info.queue))), DeviceOptions::queue)
        .given(allocator, DeviceOptions::allocator)
        .pipeline_cache(info.pipeline_cache)
        .given(info.features.as_ref().copied().map(features).transpose()?, DeviceOptions::features)
        .allow_spirv(allowed.iter().map(|&name| text(name, "allowed_spirv")).collect::<Result<Vec<_>>>()?)
        .debug_utils(info.debug_utils != 0)
        .poison_scratch(info.poison_scratch != 0))
}

/// Borrows your device. ashsift never destroys it, and never waits for it or a queue to go idle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_create(
    info: *const ashsift_device_info,
    gpu: *mut *mut ashsift_gpu,
) -> ashsift_status {
    guard(|| {
        let info = sized(info, "info")?;
        let get_instance_proc_addr = function(info.get_instance_proc_addr, "get_instance_proc_addr")?;
        for (name, handle) in [
            ("instance", info.instance.as_raw()),
            ("physical_device", info.physical_device.as_raw()),
            ("device", info.device.as_raw()),
        ] {
            function((handle != 0).then_some(()), name)?;
        }
        // ash would stand in for a missing function with one that aborts.
        if get_instance_proc_addr(info.instance, c"vkGetPhysicalDeviceProperties2".as_ptr()).is_none() {
            return Err(invalid(
                "\"get_instance_proc_addr\" gives no functions of Vulkan 1.1; set the instance's apiVersion",
            ));
        }
        give_object(gpu, "gpu", || {
            let instance = ash::Instance::load(&ash::StaticFn { get_instance_proc_addr }, info.instance);
            let device = ash::Device::load(instance.fp_v1_0(), info.device);
            let own = Gpu::from_raw(&instance, info.physical_device, &device, info.queue_family, options(&info)?)?;
            Ok(ashsift_gpu::new(own))
        })
    })
}

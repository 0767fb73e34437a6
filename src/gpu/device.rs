//! The device's handles, and the one owner that each Vulkan object on it has.

use std::any::Any;
use std::ffi::CString;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use ash::vk;

use super::blocks::BlockAllocator;
use super::enabled::{Enabled, probe_version};
use super::headless::OwnedDevice;
use super::limits::Limits;
use super::memory::Allocator;
use super::options::DeviceOptions;
use super::patch::FloatControls;
use crate::error::{Error, Result};
use crate::features::Features;
use crate::text::one_line;

pub(crate) struct Device {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub raw: ash::Device,
    pub queue_family: u32,
    pub queue: Option<Arc<Mutex<vk::Queue>>>,
    /// What `queue` held when it was lent. Safe code can put any value behind that lock.
    pub queue_handle: vk::Queue,
    pub limits: Limits,
    /// What shaders may ask for: nothing, unless the controls are known to be enabled.
    pub floats: FloatControls,
    pub pipeline_cache: vk::PipelineCache,
    pub debug_utils: Option<ash::ext::debug_utils::Device>,
    pub enabled: Enabled,
    /// `None` unless addresses are enabled.
    get_address: Option<vk::PFN_vkGetBufferDeviceAddress>,
    pub poison_scratch: bool,
    #[cfg(feature = "unstable-tuning")]
    pub inspector: Option<super::inspect::Inspector>,
    pub counters: Counters,
    pub has_lent_allocator: bool,
    pub allocator: Box<dyn Allocator>,
    /// These are last, so that the device is destroyed after the allocator's memory is freed.
    _kept: Vec<Box<dyn Any + Send + Sync>>,
    pub(super) owner: Option<Arc<OwnedDevice>>,
}

/// The figures behind [`Stats`](super::Stats).
#[derive(Default)]
pub(crate) struct Counters {
    pub allocations: AtomicU64,
    pub allocated_bytes: AtomicU64,
    pub allocations_made: AtomicU64,
    pub pipelines_created: AtomicU64,
    pub shaders_compiled: AtomicU64,
    pub submissions: AtomicU64,
}

impl Device {
    /// # Safety
    /// As for [`Gpu::from_raw`](super::Gpu::from_raw).
    pub(super) unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        raw: &ash::Device,
        queue_family: u32,
        options: DeviceOptions,
    ) -> Result<Self> {
        // SAFETY: the instance is for Vulkan 1.1, and the physical device is one of its own.
        let limits = unsafe { Limits::query(instance, physical, queue_family) }?;
        let vulkan = match options.vulkan {
            Some((1, minor @ 1..)) => minor.min(limits.vulkan),
            Some((major, minor)) => {
                return Err(Error::invalid(format!(
                    "Vulkan {major}.{minor} was stated, but 1.1 or a later 1.x is needed"
                )));
            }
            // SAFETY: the caller's promise.
            None => unsafe { probe_version(instance, raw.handle(), limits.vulkan) },
        };
        let (features, allowed_spirv, is_headless) = (options.features, options.allowed_spirv, options.owner.is_some());
        let enabled = Enabled { vulkan, features, allowed_spirv, subgroups: limits.subgroups, is_headless };
        let has_addresses = enabled.has(Features::DEVICE_ADDRESSES);
        // SAFETY: the caller's promise.
        let get_address =
            has_addresses.then(|| unsafe { load_get_address(instance, raw.handle(), vulkan) }).transpose()?;
        let has_lent_allocator = options.allocator.is_some();
        let allocator = match options.allocator {
            Some(lent) => lent,
            // SAFETY: the caller's promise.
            None => Box::new(unsafe { BlockAllocator::new(instance, physical, raw, has_addresses) }?),
        };
        // SAFETY: the caller says that they are enabled, or the device has Vulkan 1.2.
        let floats = enabled.has(Features::FLOAT_CONTROLS).then(|| unsafe { FloatControls::query(instance, physical) });
        Ok(Self {
            instance: instance.clone(),
            physical,
            raw: raw.clone(),
            queue_family,
            queue_handle: options.queue.as_ref().map_or(vk::Queue::null(), |queue| *lock(queue)),
            queue: options.queue,
            limits,
            floats: floats.unwrap_or_default(),
            pipeline_cache: options.pipeline_cache,
            debug_utils: options.debug_utils.then(|| ash::ext::debug_utils::Device::new(instance, raw)),
            enabled,
            get_address,
            poison_scratch: options.poison_scratch,
            #[cfg(feature = "unstable-tuning")]
            inspector: options.inspector,
            counters: Counters::default(),
            has_lent_allocator,
            allocator,
            _kept: options.kept,
            owner: options.owner,
        })
    }

    /// The address of a buffer's first byte, or 0 unless addresses are enabled.
    ///
    /// # Safety
    /// The buffer is this device's, has memory, and has the usage for addresses if those are enabled.
    pub unsafe fn address_of(&self, buffer: vk::Buffer) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
        // SAFETY: the caller's promise.
        self.get_address.map_or(0, |get| unsafe { get(self.raw.handle(), &info) })
    }

    /// A name as debug utils take it, if they are enabled.
    pub fn label(&self, name: &str) -> Option<CString> {
        self.debug_utils.as_ref().and_then(|_| CString::new(one_line(name)).ok())
    }

    /// Takes ownership of an object that `create` has just made on this device, and names it.
    pub fn own<H: Object>(self: &Arc<Self>, created: VkResult<H>, name: &str) -> Result<Owned<H>> {
        let handle = created.check(H::CREATE)?;
        if let (Some(debug_utils), Some(label)) = (&self.debug_utils, self.label(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&label);
            // SAFETY: the extension is enabled, and no other thread knows the object yet.
            if let Err(error) = unsafe { debug_utils.set_debug_utils_object_name(&info) } {
                log::debug!("could not name {name:?}: {error}");
            }
        }
        Ok(Owned { handle, device: self.clone() })
    }
}

/// # Safety
/// `device` is one of `instance`'s, and is for Vulkan 1.`minor`.
unsafe fn load_get_address(
    instance: &ash::Instance,
    device: vk::Device,
    minor: u32,
) -> Result<vk::PFN_vkGetBufferDeviceAddress> {
    let name = if minor < 2 { c"vkGetBufferDeviceAddressKHR" } else { c"vkGetBufferDeviceAddress" };
    // SAFETY: the caller's promise.
    let function = unsafe { instance.get_device_proc_addr(device, name.as_ptr()) };
    let function = function
        .ok_or_else(|| Error::invalid(format!("device addresses were stated, but the device has no {name:?}")))?;
    // SAFETY: both names are of functions with this signature.
    Ok(unsafe { std::mem::transmute::<unsafe extern "system" fn(), vk::PFN_vkGetBufferDeviceAddress>(function) })
}

/// A kind of Vulkan object that is destroyed by one call on the device.
pub(crate) trait Object: vk::Handle + Copy {
    /// The function that creates it.
    const CREATE: &'static str;

    /// # Safety
    /// The object is `device`'s, and nothing uses it any more.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($type:ident: $create:literal, $destroy:ident;)*) => {$(
        impl Object for vk::$type {
            const CREATE: &'static str = $create;

            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

objects! {
    Buffer: "vkCreateBuffer", destroy_buffer;
    CommandPool: "vkCreateCommandPool", destroy_command_pool;
    DescriptorPool: "vkCreateDescriptorPool", destroy_descriptor_pool;
    DescriptorSetLayout: "vkCreateDescriptorSetLayout", destroy_descriptor_set_layout;
    Fence: "vkCreateFence", destroy_fence;
    Image: "vkCreateImage", destroy_image;
    ImageView: "vkCreateImageView", destroy_image_view;
    Pipeline: "vkCreateComputePipelines", destroy_pipeline;
    PipelineLayout: "vkCreatePipelineLayout", destroy_pipeline_layout;
    QueryPool: "vkCreateQueryPool", destroy_query_pool;
    Sampler: "vkCreateSampler", destroy_sampler;
    ShaderModule: "vkCreateShaderModule", destroy_shader_module;
}

/// Destroys its object when dropped. Whoever submits work that uses the object keeps this alive
/// until the work has ended.
pub(crate) struct Owned<H: Object> {
    pub handle: H,
    pub device: Arc<Device>,
}

impl<H: Object> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: this is the object's only owner, it keeps the device alive, and submissions
        // that use the object have ended.
        unsafe { self.handle.destroy(&self.device.raw) }
    }
}

/// Turns a Vulkan result into the crate's.
pub(crate) trait Check<T> {
    fn check(self, call: &'static str) -> Result<T>;
}

impl<T> Check<T> for VkResult<T> {
    fn check(self, call: &'static str) -> Result<T> {
        self.map_err(|result| match result {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            vk::Result::TIMEOUT => Error::Timeout,
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Error::OutOfMemory { reason: format!("{call} failed with {result:?}") }
            }
            _ => Error::Vulkan { call, code: result.as_raw(), name: format!("{result:?}") },
        })
    }
}

/// Locks a mutex even if a thread panicked while holding it. Nothing that the crate guards is
/// left half changed by a panic, and drops must work while unwinding.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

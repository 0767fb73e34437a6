//! What any Vulkan program has before it meets ashsift: a device, queues, memory and command buffers.
//!
//! The `cull_and_draw` example, the host tests and the overhead benchmark are built on it.

mod buffer;
mod commands;
mod image;
mod instance;

use std::sync::{Arc, Mutex};

use anyhow::{Context as _, Result};
use ash::prelude::VkResult;
use ash::vk;

pub use self::buffer::{Buffer, Heap, Memory};
pub use self::commands::Commands;
pub use self::image::{Image, image_info};
pub use self::instance::{Instance, Messages};

/// A Vulkan 1.1 device with no feature and no extension enabled.
pub struct Context {
    // Fields are dropped in this order.
    pub heap: Arc<Heap>,
    pub device: Device,
    pub instance: Instance,
    pub physical: vk::PhysicalDevice,
    /// It can draw and compute.
    pub queue: Queue,
    /// A queue that cannot draw, if the device has one.
    pub compute_queue: Option<Queue>,
}

pub struct Queue {
    pub family: u32,
    pub handle: Arc<Mutex<vk::Queue>>,
}

pub struct Device(ash::Device);

/// Destroys its object when dropped, by which time no submission may use it.
pub struct Owned<'a, H: Copy> {
    pub handle: H,
    device: &'a ash::Device,
    destroy: Destroy<H>,
}

type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

impl Context {
    /// With `validation`, the layers check synchronization too, and debug utils are enabled.
    pub fn new(validation: bool) -> Result<Self> {
        let instance = Instance::new(validation)?;
        let physical = instance.choose_device()?;
        // SAFETY: the instance listed this device.
        let families = unsafe { instance.raw.get_physical_device_queue_family_properties(physical) };
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let find = |flags| families.iter().position(|family| family.queue_flags & both == flags).map(|at| at as u32);
        let graphics = find(both).context("the device has no queue that can draw and compute")?;
        let compute = find(vk::QueueFlags::COMPUTE);

        let one_queue =
            |family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
        let queues: Vec<_> = [graphics].into_iter().chain(compute).map(one_queue).collect();
        let features = vk::PhysicalDeviceFeatures::default().draw_indirect_first_instance(true);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
        // SAFETY: the families are the device's, and differ.
        let device = Device(unsafe { instance.raw.create_device(physical, &info, None) }?);
        let queue = |family| {
            // SAFETY: the device has one queue in each of the two families.
            let handle = unsafe { device.get_device_queue(family, 0) };
            Queue { family, handle: Arc::new(Mutex::new(handle)) }
        };
        Ok(Self {
            heap: Arc::new(Heap::new(&instance.raw, physical, &device)?),
            queue: queue(graphics),
            compute_queue: compute.map(queue),
            device,
            instance,
            physical,
        })
    }

    /// Takes over an object that has just been created, with the function that destroys it.
    pub fn own<H: Copy>(&self, created: VkResult<H>, destroy: Destroy<H>) -> Result<Owned<'_, H>> {
        Ok(Owned { handle: created?, device: &self.device, destroy })
    }

    /// A module of SPIR-V that a compiler has made.
    pub fn shader(&self, spirv: &[u32]) -> Result<Owned<'_, vk::ShaderModule>> {
        let info = vk::ShaderModuleCreateInfo::default().code(spirv);
        // SAFETY: the code comes from a compiler.
        self.own(unsafe { self.device.create_shader_module(&info, None) }, ash::Device::destroy_shader_module)
    }

    /// Like [`own`](Self::own), for a call that has created one pipeline.
    pub fn own_pipeline(
        &self,
        created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<Owned<'_, vk::Pipeline>> {
        self.own(created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error), ash::Device::destroy_pipeline)
    }
}

impl std::ops::Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: all that was made on the device borrows the context, and so has been dropped.
        unsafe { self.0.destroy_device(None) };
    }
}

impl<H: Copy> Drop for Owned<'_, H> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner. `Commands` wait when dropped, and are dropped first.
        unsafe { (self.destroy)(self.device, self.handle, None) };
    }
}

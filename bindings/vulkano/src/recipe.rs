//! All that stands between vulkano and ashsift. Both use ash 0.38, so their handles have the same types.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ashsift::raw::ash::{self, vk};
use ashsift::raw::{DeviceOptions, Span};
use ashsift::{Gpu, Job};
use vulkano::buffer::Subbuffer;
use vulkano::command_buffer::allocator::CommandBufferAllocator;
use vulkano::command_buffer::{CommandBuffer, CommandBufferLevel, RecordingCommandBuffer};
use vulkano::device::Queue;
use vulkano::sync::fence::Fence;
use vulkano::{Version, VulkanObject};

/// Borrows the queue's device, and keeps it alive. The queue is not lent, because vulkano guards it with a lock of its own.
pub fn gpu(queue: &Queue) -> Result<Gpu> {
    let device = queue.device();
    let (instance, version, enabled) = (device.instance(), device.api_version(), device.enabled_features());
    ensure!(instance.api_version() >= Version::V1_1, "ashsift needs an instance of Vulkan 1.1");
    ensure!(
        !enabled.vulkan_memory_model || enabled.vulkan_memory_model_device_scope,
        "with vulkan_memory_model, ashsift needs vulkan_memory_model_device_scope"
    );
    let options = DeviceOptions::new().vulkan(version.major, version.minor).keep_alive(device.clone());
    // SAFETY: the handles belong together and outlive the clone in `options`, and the rest was checked above.
    unsafe {
        let find = |name: &std::ffi::CStr| instance.library().get_instance_proc_addr(instance.handle(), name.as_ptr());
        let raw_instance =
            ash::Instance::load_with(|name| find(name).map_or(std::ptr::null(), |own| own as _), instance.handle());
        let raw_device = ash::Device::load(raw_instance.fp_v1_0(), device.handle());
        let physical = device.physical_device().handle();
        Ok(Gpu::from_raw(&raw_instance, physical, &raw_device, queue.queue_family_index(), options)?)
    }
}

/// # Safety
/// As for [`Span::new`]. vulkano does not see this use, so it neither keeps the buffer alive nor locks it.
pub unsafe fn span<T: ?Sized>(buffer: &Subbuffer<T>) -> Span {
    // SAFETY: a subbuffer lies within its buffer, and the caller promises the rest.
    unsafe { Span::new(buffer.buffer().handle(), buffer.offset(), buffer.size()) }
}

/// Records a run into a command buffer of its own, since an `AutoCommandBufferBuilder` takes no raw commands.
///
/// # Safety
/// As for [`Job::record`]. The job, the allocator and the queue are of one device and one queue family.
pub unsafe fn record(
    job: &mut Job,
    allocator: Arc<dyn CommandBufferAllocator>,
    queue: &Queue,
) -> Result<CommandBuffer> {
    let commands = RecordingCommandBuffer::new(
        allocator,
        queue.queue_family_index(),
        CommandBufferLevel::Primary,
        Default::default(),
    )?;
    // SAFETY: the command buffer has just begun, and the caller promises the rest.
    unsafe {
        job.record(commands.handle())?;
        Ok(commands.end()?)
    }
}

/// Submits vulkano's command buffers and ashsift's together. vulkano's own calls take only the former.
///
/// # Safety
/// As for `vkQueueSubmit`. Keep the command buffers, and leave their buffers alone, until `fence` is signalled.
pub unsafe fn submit(queue: &Arc<Queue>, commands: &[vk::CommandBuffer], fence: &Fence) -> Result<()> {
    let (info, submit) = (vk::SubmitInfo::default().command_buffers(commands), queue.device().fns().v1_0.queue_submit);
    // SAFETY: `with` holds the queue's lock, and the caller promises the rest.
    Ok(queue.with(|_lock| unsafe { submit(queue.handle(), 1, &info, fence.handle()) }).result()?)
}

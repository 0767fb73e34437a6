//! A command buffer, with its pool and its fence.

use anyhow::Result;
use ash::vk;

use super::{Context, Owned, Queue};

/// Dropping it waits for its submission, so drop it before what its commands use.
pub struct Commands<'a> {
    pub handle: vk::CommandBuffer,
    device: &'a ash::Device,
    queue: &'a Queue,
    pool: Owned<'a, vk::CommandPool>,
    fence: Owned<'a, vk::Fence>,
    pending: bool,
}

impl<'a> Commands<'a> {
    pub fn new(context: &'a Context, queue: &'a Queue) -> Result<Self> {
        let device = &context.device;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(queue.family);
        // SAFETY: the device has this family, and no other thread knows the new pool.
        unsafe {
            let pool = context.own(device.create_command_pool(&info, None), ash::Device::destroy_command_pool)?;
            let fence = context.own(device.create_fence(&Default::default(), None), ash::Device::destroy_fence)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.handle).command_buffer_count(1);
            Ok(Self { handle: device.allocate_command_buffers(&info)?[0], device, queue, pool, fence, pending: false })
        }
    }

    /// Waits for the last submission, and replaces the recording by what `record` records.
    pub fn record<R>(
        &mut self,
        flags: vk::CommandBufferUsageFlags,
        record: impl FnOnce(vk::CommandBuffer) -> Result<R>,
    ) -> Result<R> {
        self.wait()?;
        // SAFETY: the pool's one command buffer is not pending.
        unsafe {
            self.device.reset_command_pool(self.pool.handle, vk::CommandPoolResetFlags::empty())?;
            self.device.begin_command_buffer(self.handle, &vk::CommandBufferBeginInfo::default().flags(flags))?;
        }
        let result = record(self.handle)?;
        // SAFETY: it is recording.
        unsafe { self.device.end_command_buffer(self.handle) }?;
        Ok(result)
    }

    /// Submits the recording `times` times over. More than once takes `SIMULTANEOUS_USE`.
    pub fn submit(&mut self, times: usize) -> Result<()> {
        self.wait()?;
        let handles = vec![self.handle; times];
        let submission = vk::SubmitInfo::default().command_buffers(&handles);
        let queue = self.queue.handle.lock().expect("no thread panics while it submits");
        // SAFETY: the fence is not pending, and the queue is locked.
        unsafe {
            self.device.reset_fences(&[self.fence.handle])?;
            self.device.queue_submit(*queue, &[submission], self.fence.handle)?;
        }
        self.pending = true;
        Ok(())
    }

    /// Records and submits, without waiting for the result.
    pub fn start<R>(&mut self, record: impl FnOnce(vk::CommandBuffer) -> Result<R>) -> Result<R> {
        let result = self.record(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT, record)?;
        self.submit(1)?;
        Ok(result)
    }

    /// Records, submits and waits.
    pub fn run(&mut self, record: impl FnOnce(vk::CommandBuffer) -> Result<()>) -> Result<()> {
        self.start(record)?;
        self.wait()
    }

    pub fn wait(&mut self) -> Result<()> {
        if std::mem::take(&mut self.pending) {
            // SAFETY: the fence has been submitted.
            unsafe { self.device.wait_for_fences(&[self.fence.handle], true, u64::MAX) }?;
        }
        Ok(())
    }
}

impl Drop for Commands<'_> {
    fn drop(&mut self) {
        // If the wait fails the device is lost, and uses nothing any more.
        self.wait().ok();
    }
}

impl Context {
    /// Records a global barrier between two pairs of stages and accesses.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, for a queue that has these stages.
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer, from: Scope, to: Scope) {
        let memory = [vk::MemoryBarrier::default().src_access_mask(from.1).dst_access_mask(to.1)];
        // SAFETY: the caller's promise.
        unsafe { self.device.cmd_pipeline_barrier(commands, from.0, to.0, Default::default(), &memory, &[], &[]) };
    }
}

type Scope = (vk::PipelineStageFlags, vk::AccessFlags);

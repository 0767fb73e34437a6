//! A command buffer of ashsift's own, and the fence that says when it has run.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ash::vk;

use super::{Check, Device, Owned, lock};
use crate::error::{Error, Result};

const LOST_DEVICE_WAIT: Duration = Duration::from_secs(1);

/// Dropping it waits for its submission, so drop it before whatever its commands use.
pub(crate) struct Submitter {
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    commands: vk::CommandBuffer,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Blank,
    Recorded,
    InFlight,
    /// The last submission will never finish, and no longer uses anything.
    Lost,
}

impl Submitter {
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        if device.queue.is_none() {
            return Err(Error::NoQueue);
        }
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family);
        // SAFETY: the lent queue shows that the device has this family.
        let pool = device.own(unsafe { device.raw.create_command_pool(&info, None) }, name)?;
        // SAFETY: the default description is valid.
        let fence = device.own(unsafe { device.raw.create_fence(&vk::FenceCreateInfo::default(), None) }, name)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.handle).command_buffer_count(1);
        // SAFETY: no other thread knows the pool.
        let commands = unsafe { device.raw.allocate_command_buffers(&info) }.check("vkAllocateCommandBuffers")?[0];
        Ok(Self { pool, fence, commands, state: State::Blank })
    }

    pub fn is_recorded(&self) -> bool {
        self.state != State::Blank
    }

    /// Waits for the last submission, and throws the recording away.
    pub fn forget(&mut self) -> Result<()> {
        self.wait(None)?;
        self.state = State::Blank;
        Ok(())
    }

    /// Replaces the recording by what `record` puts in the command buffer.
    pub fn record(&mut self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        record(self.begin()?);
        self.end()
    }

    /// Throws the recording away, and gives the command buffer for another. It is always the same one.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer> {
        self.forget()?;
        let device = &self.pool.device.raw;
        // SAFETY: the pool's one command buffer is not pending, and `&mut self` keeps other
        // threads away from both.
        unsafe {
            device
                .reset_command_pool(self.pool.handle, vk::CommandPoolResetFlags::empty())
                .check("vkResetCommandPool")?;
            device
                .begin_command_buffer(self.commands, &vk::CommandBufferBeginInfo::default())
                .check("vkBeginCommandBuffer")?;
        }
        Ok(self.commands)
    }

    /// Ends what was [begun](Self::begin).
    pub fn end(&mut self) -> Result<()> {
        // SAFETY: as in `begin`.
        unsafe { self.pool.device.raw.end_command_buffer(self.commands) }.check("vkEndCommandBuffer")?;
        self.state = State::Recorded;
        Ok(())
    }

    /// Waits for the last submission, and submits the recording again.
    ///
    /// # Safety
    /// There is a recording, and all that it uses is as it was and outlives the submission.
    pub unsafe fn submit(&mut self) -> Result<()> {
        self.wait(None)?;
        let device = &self.pool.device;
        let queue = device.queue.as_ref().ok_or(Error::NoQueue)?;
        let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&self.commands));
        // SAFETY: neither fence nor command buffer is pending, the queue is locked, and the
        // caller vouches for the recording.
        let submitted = unsafe {
            device.raw.reset_fences(&[self.fence.handle]).check("vkResetFences")?;
            let _alone = lock(queue);
            device.raw.queue_submit(device.queue_handle, &[submission], self.fence.handle).check("vkQueueSubmit")
        };
        match submitted {
            Ok(()) => {
                device.counters.submissions.fetch_add(1, Ordering::Relaxed);
                self.state = State::InFlight;
            }
            Err(Error::DeviceLost) => {
                // The work may have been started, and only a wait says that it has stopped. That
                // ends at once on a lost device; the limit is for a driver that never saw the fence.
                self.state = State::InFlight;
                self.wait(Some(LOST_DEVICE_WAIT)).ok();
                self.state = State::Lost;
            }
            // Vulkan leaves everything as it was.
            Err(_) => {}
        }
        submitted
    }

    /// Returns once nothing is in flight.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Result<()> {
        match self.state {
            State::Blank | State::Recorded => return Ok(()),
            State::Lost => return Err(Error::DeviceLost),
            State::InFlight => {}
        }
        let nanoseconds = timeout.map_or(u64::MAX, |timeout| timeout.as_nanos().try_into().unwrap_or(u64::MAX));
        // SAFETY: the fence is this device's, and has been submitted.
        let waited = unsafe { self.pool.device.raw.wait_for_fences(&[self.fence.handle], true, nanoseconds) }
            .check("vkWaitForFences");
        match waited {
            Ok(()) => self.state = State::Recorded,
            Err(Error::DeviceLost) => self.state = State::Lost,
            Err(_) => {}
        }
        waited
    }

    /// Returns only when nothing is in flight, even with an error.
    pub fn outwait(&mut self) -> Result<()> {
        loop {
            match self.wait(None) {
                // A wait can fail for lack of memory while the work runs on, and then nothing may be freed.
                Err(_) if self.state == State::InFlight => std::thread::sleep(Duration::from_millis(1)),
                ended => return ended,
            }
        }
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        self.outwait().ok();
    }
}

//! The memory of a job that lasts from run to run, and starts as zeros.
//!
//! Were the host to clear it, every run would need a barrier to the host, which costs a third of a
//! small scan. A job may have no queue, and cannot tell which recording runs first. So recordings
//! clear it, and say so in a word that the host can see, until the job has seen that word.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use crate::error::Result;
use crate::gpu::{Device, MemoryLocation, Storage, VulkanBarrier};
use crate::graph::Use;
use crate::plan::Plan;
use crate::usage::BufferUsage;

pub(super) struct Boards {
    storage: Storage,
    is_cleared: Storage,
}

impl Boards {
    /// `None` if the plan has none.
    pub fn new(device: &Arc<Device>, plan: &Plan) -> Result<Option<Self>> {
        let (bytes, name) = (plan.memory.lasting_bytes, format!("{} boards", plan.graph.name()));
        if bytes == 0 {
            return Ok(None);
        }
        let usage = BufferUsage::STORAGE | BufferUsage::TRANSFER_TARGET;
        let storage = Storage::new(device, &name, bytes, usage, MemoryLocation::Device)?;
        let is_cleared = Storage::new(device, &name, 4, usage, MemoryLocation::ReadBack)?;
        is_cleared.shared_words::<1>(0)[0].store(0, Ordering::Release);
        Ok(Some(Self { storage, is_cleared }))
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Whether a recording that is made now clears them.
    pub fn need_clearing(&self) -> bool {
        self.is_cleared.shared_words::<1>(0)[0].load(Ordering::Acquire) == 0
    }

    /// Clears them, unless a run is known to have done so.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass.
    pub unsafe fn prepare(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        if !self.need_clearing() {
            return;
        }
        let users = Use::COMPUTE | Use::TRANSFER_WRITE;
        // SAFETY: both are transfer targets of whole words, and every compute queue has these stages.
        unsafe {
            VulkanBarrier::between(users, Use::TRANSFER_WRITE).record(device, commands);
            device.cmd_fill_buffer(commands, self.storage.handle(), 0, vk::WHOLE_SIZE, 0);
            device.cmd_fill_buffer(commands, self.is_cleared.handle(), 0, vk::WHOLE_SIZE, 1);
            VulkanBarrier::between(Use::TRANSFER_WRITE, users | Use::HOST_READ | Use::HOST_WRITE)
                .record(device, commands);
        }
    }
}

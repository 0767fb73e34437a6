//! Moves bytes between the host and a user's buffer.
//!
//! With a queue they go through a staging buffer, between barriers that order them against all
//! else on that queue. Without one, users' buffers are host-visible and ashsift has submitted
//! nothing that could be using them.

use std::sync::Arc;

use ash::vk;

use super::{Device, MemoryLocation, Storage, Submitter, VulkanBarrier};
use crate::error::Result;
use crate::graph::Use;
use crate::usage::BufferUsage;

/// Read-backs are staged in parts of this size. An upload is staged whole, so that it cannot fail
/// half done.
const READ_PART_BYTES: usize = 32 << 20;

/// Where a user's buffer lives. Without a queue it is read in place, which from uncached memory
/// would crawl.
pub(super) fn buffer_location(device: &Device) -> MemoryLocation {
    if device.queue.is_some() { MemoryLocation::Device } else { MemoryLocation::ReadBack }
}

pub(crate) fn zero(device: &Arc<Device>, target: &Storage) -> Result<()> {
    if device.queue.is_none() {
        // SAFETY: the storage is new, so the device does not know it.
        unsafe { target.with_mapped(0, target.bytes() as usize, |bytes| bytes.fill(0)) };
        return Ok(());
    }
    // SAFETY: users' buffers are transfer targets of whole words, and `run` returns only once the
    // command has ended.
    unsafe { run(device, |commands| device.raw.cmd_fill_buffer(commands, target.handle(), 0, vk::WHOLE_SIZE, 0)) }
}

pub(super) fn write(device: &Arc<Device>, target: &Storage, offset: u64, data: &[u8]) -> Result<()> {
    if data.is_empty() {
        return Ok(());
    }
    if device.queue.is_none() {
        // SAFETY: only the host's own submissions can use the buffer, and `Job::record` makes it
        // promise that they have ended.
        unsafe { target.with_mapped(offset, data.len(), |bytes| bytes.copy_from_slice(data)) };
        return Ok(());
    }
    let staging =
        Storage::staging(device, "upload", data.len() as u64, BufferUsage::TRANSFER_SOURCE, MemoryLocation::Upload)?;
    let region = vk::BufferCopy { src_offset: 0, dst_offset: offset, size: data.len() as u64 };
    // SAFETY: the staging buffer is new, the region lies in both buffers, and they outlive `run`.
    unsafe {
        staging.with_mapped(0, data.len(), |bytes| bytes.copy_from_slice(data));
        run(device, |commands| device.raw.cmd_copy_buffer(commands, staging.handle(), target.handle(), &[region]))
    }
}

pub(crate) fn read(device: &Arc<Device>, source: &Storage, offset: u64, data: &mut [u8]) -> Result<()> {
    if data.is_empty() {
        return Ok(());
    }
    if device.queue.is_none() {
        // SAFETY: as in `write`. The host also promises a barrier that covers host reads.
        unsafe { source.with_mapped(offset, data.len(), |bytes| data.copy_from_slice(bytes)) };
        return Ok(());
    }
    let staging = Storage::staging(
        device,
        "read-back",
        data.len().min(READ_PART_BYTES) as u64,
        BufferUsage::TRANSFER_TARGET,
        MemoryLocation::ReadBack,
    )?;
    for (index, part) in data.chunks_mut(READ_PART_BYTES).enumerate() {
        let region = vk::BufferCopy {
            src_offset: offset + (index * READ_PART_BYTES) as u64,
            dst_offset: 0,
            size: part.len() as u64,
        };
        // SAFETY: the region lies in both buffers, and they outlive `run`. That returns once the
        // copy has ended and is visible to the host.
        unsafe {
            run(device, |commands| device.raw.cmd_copy_buffer(commands, source.handle(), staging.handle(), &[region]))?;
            staging.with_mapped(0, part.len(), |bytes| part.copy_from_slice(bytes));
        }
    }
    Ok(())
}

/// Submits transfer commands, and returns once they have ended.
///
/// # Safety
/// `record` records valid commands, on objects that outlive this call.
pub(super) unsafe fn run(device: &Arc<Device>, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
    let transfer = Use::TRANSFER_READ | Use::TRANSFER_WRITE;
    let mut submitter = Submitter::new(device, "transfer")?;
    // SAFETY: the command buffer is recording, and every queue family has these stages.
    submitter.record(|commands| unsafe {
        VulkanBarrier::between(Use::DEVICE_READ | Use::DEVICE_WRITE, transfer).record(&device.raw, commands);
        record(commands);
        VulkanBarrier::between(transfer, Use::ANY).record(&device.raw, commands);
    })?;
    // SAFETY: the caller's promise; if the wait fails, dropping the submitter waits again.
    unsafe { submitter.submit() }?;
    submitter.wait(None)
}

//! A `VkBuffer` and its memory.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use ash::vk;

use super::{Allocation, AllocationRequest, Check, Device, MemoryLocation, Owned, lock};
use crate::error::{Error, Result};
use crate::usage::BufferUsage;

pub(crate) struct Storage {
    /// Before `memory`, so that it is destroyed first.
    buffer: Owned<vk::Buffer>,
    memory: Memory,
    bytes: u64,
    usage: BufferUsage,
    /// Held while the host goes through the mapping.
    mapping: Mutex<()>,
}

/// Gives an allocation back when dropped.
struct Memory {
    device: Arc<Device>,
    allocation: Option<Allocation>,
    bytes: u64,
}

impl Storage {
    /// Its contents start undefined.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        bytes: u64,
        usage: BufferUsage,
        location: MemoryLocation,
    ) -> Result<Self> {
        Self::allocate(device, name, bytes, usage, location, false)
    }

    /// Like [`new`](Self::new), for data that only passes through.
    pub(super) fn staging(
        device: &Arc<Device>,
        name: &str,
        bytes: u64,
        usage: BufferUsage,
        location: MemoryLocation,
    ) -> Result<Self> {
        Self::allocate(device, name, bytes, usage, location, true)
    }

    fn allocate(
        device: &Arc<Device>,
        name: &str,
        bytes: u64,
        usage: BufferUsage,
        location: MemoryLocation,
        staging: bool,
    ) -> Result<Self> {
        // Vulkan has no empty buffers, and shaders read whole words.
        let bytes = bytes.max(4).next_multiple_of(4);
        let info = vk::BufferCreateInfo::default().size(bytes).usage(vk::BufferUsageFlags::from_raw(usage.0));
        // SAFETY: the size and the usage are not zero.
        let buffer = device.own(unsafe { device.raw.create_buffer(&info, None) }, name)?;
        // SAFETY: the buffer is this device's.
        let requirements = unsafe { device.raw.get_buffer_memory_requirements(buffer.handle) };

        let allocation = device
            .allocator
            .allocate(&AllocationRequest { name, requirements, location, staging })
            .map_err(|error| Error::OutOfMemory { reason: format!("{bytes} bytes for {name:?}: {error}") })?;
        let (raw_memory, offset, mapped) = (allocation.memory, allocation.offset, allocation.mapped);
        let memory = Memory::new(device, allocation, requirements.size);
        if location != MemoryLocation::Device && mapped.is_none() {
            return Err(Error::invalid(format!(
                "the lent allocator gave unmapped memory for {name:?}, whose location is {location:?}"
            )));
        }
        // SAFETY: the buffer has no memory yet, and the allocator promises that this suits it.
        unsafe { device.raw.bind_buffer_memory(buffer.handle, raw_memory, offset) }.check("vkBindBufferMemory")?;
        Ok(Self { buffer, memory, bytes, usage, mapping: Mutex::new(()) })
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.handle
    }

    /// Whole words, and at least one.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn usage(&self) -> BufferUsage {
        self.usage
    }

    /// Whether the host may map its memory, now or once it has been freed.
    pub fn may_be_host_visible(&self) -> bool {
        self.memory.device.has_lent_allocator || self.memory.allocation.as_ref().is_some_and(|own| own.mapped.is_some())
    }

    /// Lends `len` bytes of a host-visible storage to `access`.
    ///
    /// # Safety
    /// The device does not use those bytes meanwhile, and its writes to them have been made
    /// visible to the host.
    pub unsafe fn with_mapped<R>(&self, offset: u64, len: usize, access: impl FnOnce(&mut [u8]) -> R) -> R {
        let start = self.mapped(offset, len);
        let _alone = lock(&self.mapping);
        // SAFETY: the bytes lie in the mapping, the lock keeps other threads out, and the caller
        // keeps the device out.
        access(unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), len) })
    }

    /// Words of a host-visible storage that the device may be writing.
    pub fn shared_words<const N: usize>(&self, offset: u64) -> &[AtomicU32; N] {
        let words = self.mapped(offset, N * 4).cast::<[AtomicU32; N]>();
        assert!(words.is_aligned());
        // SAFETY: they are aligned and lie in the mapping, and atomics may change under a reference.
        unsafe { words.as_ref() }
    }

    fn mapped(&self, offset: u64, len: usize) -> NonNull<u8> {
        assert!(offset + len as u64 <= self.bytes);
        let mapped = self.memory.allocation.as_ref().and_then(|allocation| allocation.mapped);
        let start: NonNull<u8> = mapped.expect("only storage in a host location is mapped").cast();
        // SAFETY: the offset lies in the mapping.
        unsafe { start.add(offset as usize) }
    }
}

impl Memory {
    fn new(device: &Arc<Device>, allocation: Allocation, bytes: u64) -> Self {
        device.counters.allocations.fetch_add(1, Ordering::Relaxed);
        device.counters.allocations_made.fetch_add(1, Ordering::Relaxed);
        device.counters.allocated_bytes.fetch_add(bytes, Ordering::Relaxed);
        Self { device: device.clone(), allocation: Some(allocation), bytes }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.counters.allocations.fetch_sub(1, Ordering::Relaxed);
        self.device.counters.allocated_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
        if let Some(allocation) = self.allocation.take() {
            self.device.allocator.free(allocation);
        }
    }
}

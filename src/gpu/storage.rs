//! A `VkBuffer` and its memory.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use ash::vk;

use super::{Allocation, AllocationRequest, Check, Device, MemoryLocation, Owned, lock};
use crate::error::{Error, Result};
use crate::features::Features;
use crate::graph::ResourceId;
use crate::usage::BufferUsage;

pub(crate) struct Storage {
    /// Before `memory`, so that it is destroyed first.
    buffer: Owned<vk::Buffer>,
    memory: Memory,
    bytes: u64,
    usage: BufferUsage,
    address: u64,
    pub name: String,
    /// What views of it know it by.
    pub id: ResourceId,
    /// Held while the host goes through the mapping.
    mapping: Mutex<()>,
}

/// Gives an allocation back when dropped.
pub(crate) struct Memory {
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
        let usage =
            if device.enabled.has(Features::DEVICE_ADDRESSES) { usage | BufferUsage::DEVICE_ADDRESS } else { usage };
        let info = vk::BufferCreateInfo::default().size(bytes).usage(vk::BufferUsageFlags::from_raw(usage.0));
        // SAFETY: the size and the usage are not zero.
        let buffer = device.own(unsafe { device.raw.create_buffer(&info, None) }, name)?;
        // SAFETY: the buffer is this device's.
        let requirements = unsafe { device.raw.get_buffer_memory_requirements(buffer.handle) };

        let memory =
            Memory::new(device, &AllocationRequest { name, requirements, location, staging, is_image: false })?;
        let (raw_memory, offset) = memory.place();
        if location != MemoryLocation::Device && memory.mapped().is_none() {
            return Err(Error::invalid(format!(
                "the lent allocator gave unmapped memory for {name:?}, whose location is {location:?}"
            )));
        }
        // SAFETY: the buffer has no memory yet, and the allocator promises that this suits it.
        unsafe { device.raw.bind_buffer_memory(buffer.handle, raw_memory, offset) }.check("vkBindBufferMemory")?;
        // SAFETY: it has its memory, and the usage.
        let address = unsafe { device.address_of(buffer.handle) };
        Ok(Self {
            buffer,
            memory,
            bytes,
            usage,
            address,
            name: name.to_owned(),
            id: ResourceId::unplaced(),
            mapping: Mutex::new(()),
        })
    }

    /// 0 unless addresses are enabled.
    pub fn address(&self) -> u64 {
        self.address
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

    pub fn may_be_host_visible(&self) -> bool {
        self.memory.may_be_host_visible()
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
        let start = self.memory.mapped().expect("only storage in a host location is mapped");
        // SAFETY: the offset lies in the mapping.
        unsafe { start.add(offset as usize) }
    }
}

impl Memory {
    fn new(device: &Arc<Device>, request: &AllocationRequest<'_>) -> Result<Self> {
        let (name, bytes) = (request.name, request.requirements.size);
        let allocated = device.allocator.allocate(request);
        let allocation =
            allocated.map_err(|error| Error::OutOfMemory { reason: format!("{bytes} bytes for {name:?}: {error}") })?;
        device.counters.allocations.fetch_add(1, Ordering::Relaxed);
        device.counters.allocations_made.fetch_add(1, Ordering::Relaxed);
        device.counters.allocated_bytes.fetch_add(bytes, Ordering::Relaxed);
        Ok(Self { device: device.clone(), allocation: Some(allocation), bytes })
    }

    pub fn for_image(device: &Arc<Device>, requirements: vk::MemoryRequirements) -> Result<Self> {
        let location = MemoryLocation::Device;
        Self::new(device, &AllocationRequest { name: "image", requirements, location, staging: false, is_image: true })
    }

    /// What to bind to.
    pub fn place(&self) -> (vk::DeviceMemory, u64) {
        self.allocation.as_ref().map(|own| (own.memory, own.offset)).expect("only dropping takes the allocation")
    }

    fn mapped(&self) -> Option<NonNull<u8>> {
        Some(self.allocation.as_ref()?.mapped?.cast())
    }

    /// Whether the host may map it, now or once it has been freed.
    pub fn may_be_host_visible(&self) -> bool {
        self.device.has_lent_allocator || self.mapped().is_some()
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

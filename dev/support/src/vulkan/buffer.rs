//! Memory from gpu-allocator, and buffers in it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use super::{Context, Owned};

/// The program's allocator, which threads can share.
pub struct Heap(Mutex<Allocator>);

/// Goes back to the heap when dropped.
pub struct Memory<'a> {
    heap: &'a Heap,
    allocation: Allocation,
}

pub struct Buffer<'a> {
    buffer: Owned<'a, vk::Buffer>,
    memory: Memory<'a>,
    pub bytes: u64,
}

impl Heap {
    pub(super) fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
    ) -> Result<Self> {
        let description = AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(32 << 20, 32 << 20),
        };
        Ok(Self(Mutex::new(Allocator::new(&description)?)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Allocator> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Memory for a buffer if `linear`, and otherwise for an image.
    pub fn take(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> gpu_allocator::Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        self.lock().allocate(&AllocationCreateDesc { name, requirements, location, linear, allocation_scheme })
    }

    pub fn give_back(&self, allocation: Allocation) {
        self.lock().free(allocation).expect("the allocation is from this heap");
    }
}

impl<'a> Memory<'a> {
    pub fn new(heap: &'a Heap, needs: vk::MemoryRequirements, location: MemoryLocation, linear: bool) -> Result<Self> {
        Ok(Self { heap, allocation: heap.take("host", needs, location, linear)? })
    }

    /// What to bind a buffer or an image to.
    pub fn place(&self) -> (vk::DeviceMemory, u64) {
        // SAFETY: callers only bind to the memory, at this offset.
        (unsafe { self.allocation.memory() }, self.allocation.offset())
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        self.heap.give_back(std::mem::take(&mut self.allocation));
    }
}

impl<'a> Buffer<'a> {
    pub fn new(
        context: &'a Context,
        bytes: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        let (device, info) = (&context.device, vk::BufferCreateInfo::default().size(bytes).usage(usage));
        // SAFETY: the buffer is new, and its memory meets its requirements.
        unsafe {
            let buffer = context.own(device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let memory =
                Memory::new(&context.heap, device.get_buffer_memory_requirements(buffer.handle), location, true)?;
            device.bind_buffer_memory(buffer.handle, memory.place().0, memory.place().1)?;
            Ok(Self { buffer, memory, bytes })
        }
    }

    /// A buffer that holds `values`, in memory that the CPU can read and write.
    pub fn mapped<T: Pod>(context: &'a Context, values: &[T], usage: vk::BufferUsageFlags) -> Result<Self> {
        let mut buffer = Self::new(context, size_of_val(values) as u64, usage, MemoryLocation::GpuToCpu)?;
        buffer.write(0, values);
        Ok(buffer)
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.handle
    }

    /// Writes to a mapped buffer from byte `offset` on.
    pub fn write<T: Pod>(&mut self, offset: u64, values: &[T]) {
        let mapped = self.memory.allocation.mapped_slice_mut().expect("the buffer is mapped");
        mapped[offset as usize..][..size_of_val(values)].copy_from_slice(bytemuck::cast_slice(values));
    }

    /// Reads `len` elements of a mapped buffer from byte `offset` on.
    pub fn read<T: Pod>(&self, offset: u64, len: usize) -> Vec<T> {
        let mapped = self.memory.allocation.mapped_slice().expect("the buffer is mapped");
        bytemuck::pod_collect_to_vec(&mapped[offset as usize..][..len * size_of::<T>()])
    }
}

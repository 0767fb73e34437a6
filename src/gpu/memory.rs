//! Where device memory comes from: a host's allocator, or ashsift's own.

use std::any::Any;
use std::ffi::c_void;
use std::fmt;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan as blocks;

use super::lock;
use crate::error::{Error, Result};

/// Lends device memory to ashsift, from gpu-allocator, VMA or anything else.
///
/// # Safety
/// An [`Allocation`] must meet its request's requirements and location, be memory of the
/// `Gpu`'s device, and stay valid, mapped if it was, and used for nothing else until it is passed
/// to [`free`](Self::free). It holds a buffer, so keep it `bufferImageGranularity` from your images.
pub unsafe trait Allocator: Send + Sync + 'static {
    /// Finds memory for one buffer. ashsift binds the buffer itself.
    fn allocate(&self, request: &AllocationRequest<'_>)
    -> Result<Allocation, Box<dyn std::error::Error + Send + Sync>>;

    /// Takes back an allocation, which the device no longer uses.
    fn free(&self, allocation: Allocation);
}

// SAFETY: it only forwards.
unsafe impl<A: Allocator> Allocator for Arc<A> {
    fn allocate(
        &self,
        request: &AllocationRequest<'_>,
    ) -> Result<Allocation, Box<dyn std::error::Error + Send + Sync>> {
        (**self).allocate(request)
    }

    fn free(&self, allocation: Allocation) {
        (**self).free(allocation);
    }
}

/// The memory that one buffer needs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AllocationRequest<'a> {
    /// What it is for.
    pub name: &'a str,
    /// Its size, alignment and memory types. The size is never 0.
    pub requirements: vk::MemoryRequirements,
    /// Who uses it.
    pub location: MemoryLocation,
}

/// Who reads and writes an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryLocation {
    /// Only the device. Prefer device-local memory.
    Device,
    /// The host writes it. It must be host-visible, host-coherent and mapped. Prefer device-local
    /// memory, because shaders read and write it too.
    Upload,
    /// The host reads it. It must be host-visible, host-coherent and mapped. Prefer cached memory.
    ReadBack,
}

/// Memory that an [`Allocator`] has lent.
pub struct Allocation {
    pub(super) memory: vk::DeviceMemory,
    pub(super) offset: u64,
    pub(super) mapped: Option<NonNull<c_void>>,
    token: Box<dyn Any + Send + Sync>,
}

// SAFETY: the pointer is to mapped device memory, which belongs to no thread. `Storage` says who
// may go through it when.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// The memory from `offset` on. `mapped` points to the byte at that offset, if the memory is
    /// mapped. `token` is whatever you need to free it, such as your allocator's own handle.
    pub fn new(
        memory: vk::DeviceMemory,
        offset: u64,
        mapped: Option<NonNull<c_void>>,
        token: impl Any + Send + Sync,
    ) -> Self {
        Self { memory, offset, mapped, token: Box::new(token) }
    }

    /// Gives back the token, if it is a `T`.
    pub fn into_token<T: Any>(self) -> Option<T> {
        self.token.downcast().ok().map(|token| *token)
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allocation").field("memory", &self.memory).field("offset", &self.offset).finish_non_exhaustive()
    }
}

/// ashsift's own allocator. Its blocks start small, because it is a guest on the device.
pub(super) struct BlockAllocator(Mutex<blocks::Allocator>);

impl BlockAllocator {
    pub fn new(instance: &ash::Instance, physical_device: vk::PhysicalDevice, device: &ash::Device) -> Result<Self> {
        const FIRST_BLOCK: u64 = 4 << 20;
        const LARGEST_BLOCK: u64 = 64 << 20;
        let description = blocks::AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: gpu_allocator::AllocatorDebugSettings::default(),
            buffer_device_address: false,
            allocation_sizes: gpu_allocator::AllocationSizes::new(FIRST_BLOCK, FIRST_BLOCK)
                .with_max_device_memblock_size(LARGEST_BLOCK)
                .with_max_host_memblock_size(LARGEST_BLOCK),
        };
        match blocks::Allocator::new(&description) {
            Ok(allocator) => Ok(Self(Mutex::new(allocator))),
            Err(error) => Err(Error::unsupported(format!("cannot allocate memory on this device: {error}"))),
        }
    }
}

// SAFETY: gpu-allocator meets the requirements, and gives mapped, coherent memory for the two
// host locations.
unsafe impl Allocator for BlockAllocator {
    fn allocate(
        &self,
        request: &AllocationRequest<'_>,
    ) -> Result<Allocation, Box<dyn std::error::Error + Send + Sync>> {
        let block = lock(&self.0).allocate(&blocks::AllocationCreateDesc {
            name: request.name,
            requirements: request.requirements,
            location: match request.location {
                MemoryLocation::Device => gpu_allocator::MemoryLocation::GpuOnly,
                MemoryLocation::Upload => gpu_allocator::MemoryLocation::CpuToGpu,
                MemoryLocation::ReadBack => gpu_allocator::MemoryLocation::GpuToCpu,
            },
            linear: true,
            allocation_scheme: blocks::AllocationScheme::GpuAllocatorManaged,
        })?;
        // SAFETY: the memory is only bound to a buffer, at the allocation's own offset.
        Ok(Allocation::new(unsafe { block.memory() }, block.offset(), block.mapped_ptr(), block))
    }

    fn free(&self, allocation: Allocation) {
        if let Some(Err(error)) = allocation.into_token().map(|block| lock(&self.0).free(block)) {
            log::error!("could not free device memory: {error}");
        }
    }
}

//! What ashsift asks of an allocator, be it a host's or its own.

use std::any::Any;
use std::ffi::c_void;
use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;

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
    /// Whether it only carries data between the host and another buffer, once. Such memory can be
    /// large, so prefer a type that is not device-local. Otherwise shaders use it in every run.
    pub staging: bool,
    /// Never for a lent allocator.
    pub(super) is_image: bool,
}

/// Who reads and writes an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryLocation {
    /// Only the device. Prefer device-local memory.
    Device,
    /// The host writes it. It must be host-visible, host-coherent and mapped. Prefer device-local
    /// memory, which shaders read faster, unless it is for
    /// [staging](AllocationRequest::staging).
    Upload,
    /// The host reads it, and may write it. It must be host-visible, host-coherent and mapped.
    /// Prefer cached memory.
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

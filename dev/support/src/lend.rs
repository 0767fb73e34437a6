//! Lends a renderer's device and its allocator to ashsift.

use std::error::Error;

use ashsift::Gpu;
use ashsift::raw::{Allocation, AllocationRequest, Allocator, DeviceOptions, MemoryLocation};

use crate::vulkan::{Context, Heap};

/// # Safety
/// The `Gpu` and all that is made from it are dropped before the context.
pub unsafe fn gpu(context: &Context) -> ashsift::Result<Gpu> {
    let options = DeviceOptions::new().allocator(context.heap.clone()).debug_utils(context.instance.has_debug_utils());
    // SAFETY: the handles belong together, and the caller keeps them alive.
    unsafe { Gpu::from_raw(&context.instance.raw, context.physical, &context.device, context.queue.family, options) }
}

// SAFETY: gpu-allocator meets the requirements, and its two host locations are mapped and coherent.
unsafe impl Allocator for Heap {
    fn allocate(&self, request: &AllocationRequest<'_>) -> Result<Allocation, Box<dyn Error + Send + Sync>> {
        let location = match request.location {
            MemoryLocation::Device => gpu_allocator::MemoryLocation::GpuOnly,
            // gpu-allocator's only host memory that is not first sought on the device.
            MemoryLocation::Upload if request.staging => gpu_allocator::MemoryLocation::GpuToCpu,
            MemoryLocation::Upload => gpu_allocator::MemoryLocation::CpuToGpu,
            MemoryLocation::ReadBack => gpu_allocator::MemoryLocation::GpuToCpu,
        };
        let ours = self.take(request.name, request.requirements, location, true)?;
        // SAFETY: ashsift only binds a buffer to the memory, at this offset.
        Ok(Allocation::new(unsafe { ours.memory() }, ours.offset(), ours.mapped_ptr(), ours))
    }

    fn free(&self, allocation: Allocation) {
        self.give_back(allocation.into_token().expect("`allocate` made the token"));
    }
}

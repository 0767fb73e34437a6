//! ashsift's own allocator: it chooses the type of memory, and gpu-allocator manages the blocks.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use ash::vk::{self, MemoryPropertyFlags as Flags};
use gpu_allocator::vulkan as blocks;

use super::{Allocation, AllocationRequest, Allocator, MemoryLocation, lock};
use crate::error::{Error, Result};

/// Blocks start small, because ashsift is a guest on the device.
const FIRST_BLOCK: u64 = 4 << 20;
const LARGEST_BLOCK: u64 = 64 << 20;

const MAPPABLE: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());

pub(super) struct BlockAllocator {
    types: Vec<vk::MemoryType>,
    /// The device's `maxMemoryAllocationCount`.
    most_blocks: usize,
    state: Mutex<State>,
}

struct State {
    allocator: blocks::Allocator,
    /// How many allocations lie in each block that has any.
    tenants: HashMap<vk::DeviceMemory, usize>,
    /// The types that have been used, of each of which gpu-allocator may keep one empty block.
    used_types: HashSet<usize>,
}

impl BlockAllocator {
    /// # Safety
    /// `device` was made from `physical_device`, which is one of `instance`'s, and has that feature if it is asked for.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        buffer_device_address: bool,
    ) -> Result<Self> {
        let description = blocks::AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: gpu_allocator::AllocatorDebugSettings::default(),
            buffer_device_address,
            allocation_sizes: gpu_allocator::AllocationSizes::new(FIRST_BLOCK, FIRST_BLOCK)
                .with_max_device_memblock_size(LARGEST_BLOCK)
                .with_max_host_memblock_size(LARGEST_BLOCK),
        };
        let allocator = blocks::Allocator::new(&description)
            .map_err(|error| Error::unsupported(format!("cannot allocate memory on this device: {error}")))?;
        // SAFETY: the caller's promise.
        let (memory, properties) = unsafe {
            (
                instance.get_physical_device_memory_properties(physical_device),
                instance.get_physical_device_properties(physical_device),
            )
        };
        Ok(Self {
            types: memory.memory_types_as_slice().to_vec(),
            most_blocks: properties.limits.max_memory_allocation_count as usize,
            state: Mutex::new(State { allocator, tenants: HashMap::new(), used_types: HashSet::new() }),
        })
    }

    /// The best type of memory in each heap that has any for `request`, best first.
    fn candidates(&self, request: &AllocationRequest<'_>) -> Vec<usize> {
        let allowed = (0..self.types.len()).filter(|index| request.requirements.memory_type_bits >> index & 1 != 0);
        let mut ranked: Vec<_> =
            allowed.filter_map(|index| Some((drawbacks(request, self.types[index].property_flags)?, index))).collect();
        // Among equals, Vulkan lists the plainer and the faster type first.
        ranked.sort_unstable();
        let mut heaps = HashSet::new();
        ranked.into_iter().map(|(_, index)| index).filter(|&index| heaps.insert(self.types[index].heap_index)).collect()
    }
}

/// What speaks against memory with these flags, the weightiest first. `None` if it won't do.
fn drawbacks(request: &AllocationRequest<'_>, flags: Flags) -> Option<[bool; 2]> {
    // Any other flag marks memory that needs a feature, or is not for buffers.
    let is_plain = (MAPPABLE | Flags::DEVICE_LOCAL | Flags::HOST_CACHED).contains(flags);
    if !is_plain || request.location != MemoryLocation::Device && !flags.contains(MAPPABLE) {
        return None;
    }
    let (is_local, is_cached) = (flags.contains(Flags::DEVICE_LOCAL), flags.contains(Flags::HOST_CACHED));
    // Many cards let the host reach only 256 MiB of their memory, which staging must not use up.
    let is_misplaced = is_local == request.staging;
    Some(match request.location {
        MemoryLocation::Device => [!is_local, flags.contains(Flags::HOST_VISIBLE)],
        MemoryLocation::Upload => [is_misplaced, false],
        MemoryLocation::ReadBack => [!is_cached, is_misplaced],
    })
}

// SAFETY: gpu-allocator meets the requirements, and maps all host-visible memory. For the two host
// locations, only such types are tried, and only coherent ones.
unsafe impl Allocator for BlockAllocator {
    fn allocate(
        &self,
        request: &AllocationRequest<'_>,
    ) -> Result<Allocation, Box<dyn std::error::Error + Send + Sync>> {
        let mut state = lock(&self.state);
        if state.tenants.len() + state.used_types.len() >= self.most_blocks {
            return Err(format!("the device allows only {} blocks of memory", self.most_blocks).into());
        }
        let mut failure = gpu_allocator::AllocationError::NoCompatibleMemoryTypeFound;
        for (rank, index) in self.candidates(request).into_iter().enumerate() {
            let allocated = state.allocator.allocate(&blocks::AllocationCreateDesc {
                name: request.name,
                requirements: request.requirements.memory_type_bits(1 << index),
                location: gpu_allocator::MemoryLocation::Unknown,
                linear: !request.is_image,
                allocation_scheme: blocks::AllocationScheme::GpuAllocatorManaged,
            });
            let Ok(block) = allocated.map_err(|error| failure = error) else { continue };
            if rank > 0 {
                log::warn!("{:?} is in slower memory, because the best heap refused it: {failure}", request.name);
            }
            // SAFETY: the memory is only bound to a buffer or an image, at the allocation's own offset.
            let memory = unsafe { block.memory() };
            *state.tenants.entry(memory).or_default() += 1;
            state.used_types.insert(index);
            return Ok(Allocation::new(memory, block.offset(), block.mapped_ptr(), block));
        }
        Err(failure.into())
    }

    fn free(&self, allocation: Allocation) {
        let mut state = lock(&self.state);
        if let Some(tenants @ 2..) = state.tenants.remove(&allocation.memory) {
            state.tenants.insert(allocation.memory, tenants - 1);
        }
        if let Some(Err(error)) = allocation.into_token().map(|block| state.allocator.free(block)) {
            log::error!("could not free device memory: {error}");
        }
    }
}

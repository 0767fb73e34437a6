//! Whose memory ashsift uses, and how much.

use std::error::Error;
use std::sync::Arc;

use ashsift::raw::{Allocation, AllocationRequest, Allocator, DeviceOptions};

use crate::host::with_host;
use crate::lend;
use crate::support::assert_refused;
use crate::vulkan::Heap;
use crate::work::{Arena, Relay, Sift};

#[test]
fn with_lent_memory_ashsift_allocates_none_itself() {
    with_host(|host| {
        let gpu = host.gpu(host.queue().allocator(host.context.heap.clone()));
        let (arena, sift) = (Arena::new(host, 1), Sift::new(&gpu));
        let (mut job, buffer) = (sift.job(&arena), gpu.upload(&[7u32]).unwrap());
        host.run(&mut job);
        arena.assert_sifted(Sift::LEN);
        assert_eq!(buffer.read().unwrap(), [7]);
        assert_eq!(host.spy.device_memory(), 0);
        // Only a GPU's tuning has boards.
        let lent: Vec<_> = host.lent_allocations().into_iter().filter(|name| name != "sift boards").collect();
        assert_eq!(lent, ["buffer", "sift parameters", "sift scratch"]);
        drop(job);
        assert_eq!(host.lent_allocations(), ["buffer"]);
    });
}

#[test]
fn the_example_lends_its_allocator() {
    with_host(|host| {
        // SAFETY: the host outlives this closure.
        let gpu = unsafe { lend::gpu(&host.context) }.unwrap();
        let _job = Relay::new(&gpu).unwrap().program.job().unwrap();
        assert_eq!(host.lent_allocations(), ["relay parameters", "relay scratch"]);
    });
}

#[test]
fn a_small_graph_takes_at_most_16_mib_of_its_own() {
    with_host(|host| {
        let gpu = host.gpu(host.queue());
        assert_eq!(host.spy.device_memory(), 0);
        let sift = Sift::new(&gpu);
        // Timed jobs and a read-back need every kind of memory that there is.
        let _jobs = [(); 3].map(|()| sift.program.timed_job().unwrap());
        assert_eq!(gpu.upload(&[1u32; 1000]).unwrap().read().unwrap(), [1; 1000]);
        let taken = host.spy.device_memory();
        assert!((3 * sift.program.plan().scratch_bytes()..=16 << 20).contains(&taken), "{taken} bytes");
    });
}

#[test]
fn a_large_buffers_memory_goes_back_to_the_driver() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        let large = gpu.buffer::<u8>(20 << 20).unwrap();
        assert!(host.spy.device_memory() >= 20 << 20);
        drop(large);
        assert_eq!(host.spy.device_memory(), 0);
    });
}

/// Forgets to say where its memory is mapped.
struct Unmapped(Arc<Heap>);

// SAFETY: it breaks only the promise of a mapping, which ashsift checks.
unsafe impl Allocator for Unmapped {
    fn allocate(&self, request: &AllocationRequest<'_>) -> Result<Allocation, Box<dyn Error + Send + Sync>> {
        let ours = self.0.take(request.name, request.requirements, gpu_allocator::MemoryLocation::GpuOnly, true)?;
        // SAFETY: ashsift only binds a buffer to the memory, at this offset.
        Ok(Allocation::new(unsafe { ours.memory() }, ours.offset(), None, ours))
    }

    fn free(&self, allocation: Allocation) {
        self.0.free(allocation);
    }
}

#[test]
fn lent_memory_that_is_not_mapped_is_refused_and_given_back() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new().allocator(Unmapped(host.context.heap.clone())));
        assert_refused(Relay::new(&gpu).unwrap().program.job(), &["unmapped", "relay parameters", "Upload"]);
        assert_eq!(host.lent_allocations(), [""; 0]);
    });
}

//! Calls that fail, a device that is lost, and waits that time out.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use ash::vk;
use ashsift::raw::{Allocation, AllocationRequest, Allocator};
use ashsift::{Buffer, Error, Gpu, Job, Result};

use crate::host::{Host, with_host};
use crate::spy::Driver;
use crate::support::assert_refused;
use crate::vulkan::Heap;
use crate::work::Relay;

/// Keeps the error of a call that fails, and makes the call again.
#[derive(Default)]
struct Errors(Vec<Error>);

impl Errors {
    #[track_caller]
    fn retry<T>(&mut self, gpu: &Gpu, mut call: impl FnMut() -> Result<T>) -> T {
        let allocations = gpu.stats().allocations;
        call().unwrap_or_else(|error| {
            assert_eq!(gpu.stats().allocations, allocations, "{error} left an allocation behind");
            self.0.push(error);
            call().unwrap()
        })
    }
}

/// Uses every kind of object that ashsift makes, and returns the errors on the way.
fn use_everything(gpu: &Gpu) -> Vec<Error> {
    let mut errors = Errors::default();
    let source = errors.retry(gpu, || gpu.upload(&[1, 2, 3, 4, 5]));
    // Too large for a shared block, so that it takes the allocator's other path.
    let target = errors.retry(gpu, || gpu.buffer((1 << 20) + 1)).slice(..4).unwrap();
    let relay = errors.retry(gpu, || Relay::new(gpu));
    let mut job = errors.retry(gpu, || relay.program.timed_job());
    job.bind(relay.source, &source).unwrap().bind(relay.target, &target).unwrap();
    errors.retry(gpu, || job.submit());
    errors.retry(gpu, || job.bind(relay.source, &source.slice(1..)?).map(drop));
    errors.retry(gpu, || job.run());
    assert_eq!(errors.retry(gpu, || target.read()), [2, 3, 4, 5]);
    assert!(job.timings().unwrap().is_some());
    errors.0
}

#[test]
fn each_vulkan_call_can_fail_and_nothing_leaks() {
    let mut reported = BTreeSet::new();
    with_host(|host| {
        for successes in 0.. {
            let code = [vk::Result::ERROR_OUT_OF_HOST_MEMORY, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY][successes % 2];
            host.spy.fail_after(successes, code);
            let errors = use_everything(&host.gpu(host.queue()));
            host.assert_nothing_left();
            let Some(call) = host.spy.failed_call() else { break };
            match errors[..] {
                [Error::OutOfMemory { .. }] => drop(reported.insert(call)),
                // The allocator goes on to another heap, if there is one.
                [] if ["vkAllocateMemory", "vkMapMemory"].contains(&call) => drop(reported.insert(call)),
                _ => panic!("call {successes}, to {call}, failed and gave {errors:?}"),
            }
        }
    });
    let calls = "AllocateCommandBuffers AllocateDescriptorSets AllocateMemory BeginCommandBuffer BindBufferMemory \
        CreateBuffer CreateCommandPool CreateComputePipelines CreateDescriptorPool CreateDescriptorSetLayout \
        CreateFence CreatePipelineLayout CreateQueryPool CreateShaderModule EndCommandBuffer QueueSubmit \
        ResetCommandPool ResetFences WaitForFences";
    for call in calls.split(' ') {
        assert!(reported.contains(&*format!("vk{call}")), "vk{call} never failed");
    }
}

#[test]
fn a_name_that_cannot_be_set_is_no_error_and_another_result_names_its_call() {
    with_host(|host| {
        let gpu = host.gpu(host.queue().debug_utils(true));
        host.spy.fail_after(1, vk::Result::ERROR_OUT_OF_HOST_MEMORY);
        assert_eq!(gpu.upload(&[1u32]).unwrap().read().unwrap(), [1]);
        assert_eq!(host.spy.failed_call(), Some("vkSetDebugUtilsObjectNameEXT"));
        host.spy.fail_after(0, vk::Result::ERROR_UNKNOWN);
        assert_refused(gpu.upload(&[1u32]), &["vkCreateBuffer failed with ERROR_UNKNOWN"]);
    });
}

/// Refuses one request.
struct Stingy {
    heap: Arc<Heap>,
    /// The requests that are left before that one.
    patience: AtomicUsize,
}

// SAFETY: what it gives comes from the heap.
unsafe impl Allocator for Stingy {
    fn allocate(
        &self,
        request: &AllocationRequest<'_>,
    ) -> Result<Allocation, Box<dyn std::error::Error + Send + Sync>> {
        if self.patience.fetch_sub(1, Ordering::Relaxed) == 0 {
            Err("over budget".into())
        } else {
            self.heap.allocate(request)
        }
    }

    fn free(&self, allocation: Allocation) {
        self.heap.free(allocation);
    }
}

#[test]
fn each_lent_allocation_can_fail_and_nothing_leaks() {
    with_host(|host| {
        let lend = |patience: usize| {
            host.gpu(host.queue().allocator(Stingy { heap: host.context.heap.clone(), patience: patience.into() }))
        };
        let generous = lend(usize::MAX);
        assert!(use_everything(&generous).is_empty());
        let allocations = generous.stats().allocations_made as usize;
        assert!(allocations >= 7);
        drop(generous);
        for patience in 0..allocations {
            let errors = use_everything(&lend(patience));
            assert!(matches!(errors[..], [Error::OutOfMemory { .. }]), "{errors:?}");
            assert!(errors[0].to_string().contains("over budget"), "{errors:?}");
            host.assert_nothing_left();
        }
    });
}

/// A job that has been submitted but has not run, and the buffer that it will write.
fn held_back(host: &Host) -> (Job, Buffer<u32>) {
    let gpu = host.gpu(host.queue());
    let (source, target) = (gpu.upload(&[1, 2, 3, 4]).unwrap(), gpu.buffer(4).unwrap());
    let mut job = Relay::new(&gpu).unwrap().job(&source, &target);
    host.spy.act_as(Driver::Lazy);
    job.submit().unwrap();
    (job, target)
}

#[test]
fn a_wait_that_fails_during_a_drop_is_tried_again() {
    with_host(|host| {
        let (job, target) = held_back(host);
        host.spy.fail_after(0, vk::Result::ERROR_OUT_OF_HOST_MEMORY);
        drop(job);
        assert_eq!((host.spy.failed_call(), host.spy.held_submissions()), (Some("vkWaitForFences"), 0));
        assert_eq!(target.read().unwrap(), [1, 2, 3, 4]);
    });
}

#[test]
fn a_lost_device_is_an_error_from_every_call_that_would_wait() {
    with_host(|host| {
        let gpu = host.gpu(host.queue());
        let (source, target) = (gpu.upload(&[1, 2, 3, 4]).unwrap(), gpu.buffer(4).unwrap());
        let relay = Relay::new(&gpu).unwrap();
        let [mut waited_for, mut dropped, mut idle] = [(); 3].map(|()| relay.job(&source, &target));
        waited_for.submit().unwrap();
        dropped.submit().unwrap();
        host.spy.act_as(Driver::Lost);
        drop(dropped);

        let results = [
            waited_for.wait(),
            waited_for.wait_timeout(Duration::MAX),
            waited_for.poll().map(drop),
            waited_for.bind(relay.source, &target).map(drop),
            waited_for.run(),
            idle.submit(),
            idle.wait(),
            target.read().map(drop),
            target.write(&[0]),
            gpu.buffer::<u32>(1).map(drop),
        ];
        assert!(results.iter().all(|result| matches!(result, Err(Error::DeviceLost))), "{results:?}");
    });
}

#[test]
fn a_wait_can_time_out_and_the_work_goes_on() {
    with_host(|host| {
        let (mut job, target) = held_back(host);
        assert!(!job.poll().unwrap());
        assert!(matches!(job.wait_timeout(Duration::from_millis(5)), Err(Error::Timeout)));
        job.wait_timeout(Duration::MAX).unwrap();
        assert!(job.poll().unwrap());
        assert_eq!(target.read().unwrap(), [1, 2, 3, 4]);
    });
}

//! Dropping things in any order, with work in flight, and while unwinding.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use ashsift::raw::DeviceOptions;

use crate::host::{Host, span, with_host};
use crate::spy::Driver;
use crate::vulkan::Buffer;
use crate::work::{Arena, Relay, Sift};

/// A `Gpu`, a program, a buffer, and a job that has been submitted to copy that buffer to `target`.
fn in_flight(host: &Host, options: DeviceOptions, target: &Buffer<'_>) -> Vec<Box<dyn Any>> {
    let gpu = host.gpu(options);
    let (relay, source) = (Relay::new(&gpu).unwrap(), gpu.upload(&[1, 2, 3, 4]).unwrap());
    let mut job = relay.program.timed_job().unwrap();
    job.bind(relay.source, &source).unwrap().bind(relay.target, span(target, 0)).unwrap().submit().unwrap();
    vec![Box::new(gpu), Box::new(relay.program), Box::new(source), Box::new(job)]
}

/// Each of the 24 orders of four things, as the positions to remove them from.
fn orders() -> impl Iterator<Item = [usize; 4]> {
    (0..24).map(|order| [order % 4, order / 4 % 3, order / 12, 0])
}

fn drop_in_every_order(driver: Driver, options: impl Fn(&Host) -> DeviceOptions) {
    with_host(|host| {
        host.spy.act_as(driver);
        for order in orders() {
            let target = host.buffer(&[0u32; 4]);
            let mut things = in_flight(host, options(host), &target);
            assert_eq!(host.spy.held_submissions(), usize::from(driver == Driver::Lazy));
            order.into_iter().for_each(|position| drop(things.remove(position)));
            host.assert_nothing_left();
            assert_eq!(target.read::<u32>(0, 4), [1, 2, 3, 4], "{order:?}");
        }
        assert_still_usable(host);
    });
}

fn assert_still_usable(host: &Host) {
    let gpu = host.gpu(DeviceOptions::new().allocator(host.context.heap.clone()));
    let arena = Arena::new(host, 1);
    host.run(&mut Sift::new(&gpu).job(&arena));
    arena.assert_sifted(Sift::LEN);
}

#[test]
fn any_order_of_drops_gives_back_the_hosts_memory_once_the_work_has_run() {
    drop_in_every_order(Driver::Lazy, |host| host.queue().allocator(host.context.heap.clone()));
}

#[test]
fn any_order_of_drops_frees_ashsifts_own_memory_while_the_device_is_busy() {
    drop_in_every_order(Driver::Real, Host::queue);
}

#[test]
fn a_job_alone_keeps_alive_all_that_a_recording_needs() {
    with_host(|host| {
        let arena = Arena::new(host, 1);
        let mut job = Sift::new(&host.gpu(DeviceOptions::new())).job(&arena);
        host.run(&mut job);
        arena.assert_sifted(Sift::LEN);
    });
}

#[test]
fn unwinding_waits_for_the_work_and_frees_everything() {
    with_host(|host| {
        host.spy.act_as(Driver::Lazy);
        let target = host.buffer(&[0u32; 4]);
        let unwound = catch_unwind(AssertUnwindSafe(|| {
            let _things = in_flight(host, host.queue().allocator(host.context.heap.clone()), &target);
            resume_unwind(Box::new("a bug in the host"));
        }));
        assert!(unwound.unwrap_err().is::<&str>());
        assert_eq!(target.read::<u32>(0, 4), [1, 2, 3, 4]);
    });
}

#[test]
fn a_host_thread_that_panics_with_the_queue_locked_does_not_stop_ashsift() {
    with_host(|host| {
        let (gpu, queue) = (host.gpu(host.queue()), &host.context.queue.handle);
        let unwound = catch_unwind(|| {
            let _locked = queue.lock();
            resume_unwind(Box::new(()));
        });
        assert!(unwound.is_err() && queue.is_poisoned());
        assert_eq!(gpu.upload(&[1u32, 2]).unwrap().read().unwrap(), [1, 2]);
    });
}

#[test]
fn nothing_keeps_the_lent_allocator_or_queue_after_the_last_drop() {
    with_host(|host| {
        let (heap, target) = (&host.context.heap, host.buffer(&[0u32; 4]));
        let owners = || (Arc::strong_count(heap), Arc::strong_count(&host.context.queue.handle));
        let things = in_flight(host, host.queue().allocator(heap.clone()), &target);
        assert_eq!(owners(), (2, 2));
        drop(things);
        assert_eq!(owners(), (1, 1));
    });
}

//! The steady state allocates nothing, and nothing grows.

use ashsift::raw::DeviceOptions;
use ashsift::{Graph, Program};

use crate::heap::{Usage, usage_of};
use crate::host::{Host, messages_of, recording, with_host};
use crate::spy::Call;
use crate::work::{Arena, Relay, Sift};

#[test]
fn rebinding_and_recording_allocate_nothing() {
    with_host(|host| {
        let sift = Sift::new(&host.gpu(DeviceOptions::new().debug_utils(true)));
        let arenas = [1, 2].map(|seed| Arena::new(host, seed));
        let (mut job, mut commands) = (sift.program.timed_job().unwrap(), host.commands());
        for frame in 0..6 {
            let (arena, live) = (&arenas[frame % 2], 10_000 * frame);
            let usage = usage_of(|| {
                sift.bind(&mut job, arena, live);
                commands.record(Default::default(), recording(&mut job)).unwrap();
            });
            assert_eq!(usage, Usage::default(), "frame {frame}");
            commands.submit(1).and_then(|()| commands.wait()).unwrap();
            arena.assert_sifted(live);
        }
    });
}

#[test]
fn rebinding_creates_no_vulkan_object_and_resubmitting_records_nothing() {
    with_host(|host| {
        let (sift, arena) = (Sift::new(&host.gpu(host.queue())), Arena::new(host, 1));
        let mut job = sift.job(&arena);
        // The first recording also clears any boards.
        job.run().and_then(|()| job.run()).unwrap();
        let submitting = ["vkResetFences", "vkQueueSubmit", "vkWaitForFences"].map(Call::Fallible);
        assert_eq!(host.spy.listen(|| job.set(sift.live, &9).unwrap().run().unwrap()), submitting);
        arena.assert_sifted(9);

        let mut calls = host.spy.listen(|| {
            sift.bind(&mut job, &arena, 99);
            job.run().unwrap();
        });
        calls.retain(|call| matches!(call, Call::Fallible(_)));
        let recording = ["vkResetCommandPool", "vkBeginCommandBuffer", "vkEndCommandBuffer"].map(Call::Fallible);
        assert_eq!(calls, [recording, submitting].concat());
        arena.assert_sifted(99);
    });
}

/// Passes four words round three buffers, rebinding both imports for every run.
fn assert_nothing_grows(host: &Host, runs: usize) {
    let gpu = host.gpu(host.queue());
    let relay = Relay::new(&gpu).unwrap();
    let buffers = [[1, 2, 3, 4], [0; 4], [0; 4]].map(|words| gpu.upload(&words).unwrap());
    let mut job = relay.job(&buffers[0], &buffers[1]);
    job.run().unwrap();

    let held = || (host.spy.live_objects(), host.spy.device_memory(), gpu.stats().allocations_made);
    let (before, submissions) = (held(), gpu.stats().submissions);
    let usage = usage_of(|| {
        for run in 1..=runs {
            job.bind(relay.source, &buffers[run % 3]).unwrap().bind(relay.target, &buffers[(run + 1) % 3]).unwrap();
            job.run().unwrap();
        }
    });
    assert_eq!((usage, held()), (Usage::default(), before));
    assert_eq!(gpu.stats().submissions - submissions, runs as u64);
    assert_eq!(buffers.map(|buffer| buffer.read().unwrap()), [[1, 2, 3, 4]; 3]);
}

#[test]
fn nothing_grows_over_100_000_runs_with_rebinding() {
    // The runs are all alike, and the layers would take minutes over the full number.
    with_host(|host| assert_nothing_grows(host, 300));
    messages_of(false, |host| assert_nothing_grows(host, 100_000));
}

#[test]
fn nothing_grows_over_1_000_compiles() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        let compile = |len: usize| {
            let mut graph = Graph::new("resized", gpu.capabilities());
            let (zeros, target) = (graph.zeroed_transient::<u32>("zeros", len).unwrap(), graph.import("target", len));
            graph.copy(zeros, target.unwrap()).unwrap();
            Program::new(&gpu, graph).unwrap().job().unwrap();
        };
        // The first few let the hash tables of the allocator and the spy reach their size.
        (1..100).for_each(compile);
        let held = || (host.spy.live_objects(), host.spy.device_memory(), gpu.stats().pipelines_created);
        let before = held();
        let usage = usage_of(|| (1..=1000).for_each(|step| compile(step * 97)));
        assert_eq!(held(), before);
        assert!(usage.bytes < 1000, "less than a byte for each may stay, but {} did", usage.bytes);
    });
}

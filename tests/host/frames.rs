//! What a host may do with its recordings, and with several of them in flight.

use std::sync::Barrier;

use ash::vk;
use ashsift::raw::{DeviceOptions, Span};
use ashsift::{Graph, Program, Scan};

use crate::host::{messages_of, recording, span, with_host};
use crate::spy::{Call, Driver};
use crate::support::{assert_refused, assert_same};
use crate::work::{Arena, Relay, Sift};

#[test]
fn a_recording_that_is_thrown_away_does_no_harm() {
    with_host(|host| {
        let sift = Sift::new(&host.gpu(DeviceOptions::new()));
        let arenas = [1, 2].map(|seed| Arena::new(host, seed));
        let mut job = sift.job(&arenas[0]);
        host.commands().record(Default::default(), recording(&mut job)).unwrap();
        sift.bind(&mut job, &arenas[1], 1000);
        host.commands().record(Default::default(), recording(&mut job)).unwrap();
        assert!(arenas[1].is_untouched());
        host.run(&mut job);
        assert!(arenas[0].is_untouched());
        arenas[1].assert_sifted(1000);
    });
}

#[test]
fn one_recording_sees_each_new_parameter() {
    with_host(|host| {
        let (sift, arena) = (Sift::new(&host.gpu(DeviceOptions::new())), Arena::new(host, 1));
        let (mut job, mut commands) = (sift.job(&arena), host.commands());
        commands.record(Default::default(), recording(&mut job)).unwrap();
        for live in [Sift::LEN, 0, 40_000, 1, Sift::LEN] {
            job.set(sift.live, &(live as u32)).unwrap();
            commands.submit(1).and_then(|()| commands.wait()).unwrap();
            arena.assert_sifted(live);
        }
    });
}

#[test]
fn a_recording_can_be_in_flight_many_times_at_once() {
    const LEN: usize = 50_000;
    with_host(|host| {
        // Each run takes the running sums of the last, so none may be lost or overlap another.
        let gpu = host.gpu(DeviceOptions::new());
        let mut graph = Graph::new("sums", gpu.capabilities());
        let (values, sums) = (graph.import::<u32>("values", LEN).unwrap(), graph.transient("sums", LEN).unwrap());
        graph.add(Scan::sum(values, &sums).inclusive()).unwrap();
        graph.copy(&sums, values).unwrap();
        let buffer = host.buffer(&vec![1u32; LEN]);
        let mut job = Program::new(&gpu, graph).unwrap().timed_job().unwrap();
        job.bind(values, span(&buffer, 0)).unwrap();

        let mut commands = host.commands();
        commands.record(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE, recording(&mut job)).unwrap();
        commands.submit(5).and_then(|()| commands.wait()).unwrap();
        let mut want = vec![1u32; LEN];
        for at in (0..5).flat_map(|_| 1..LEN) {
            want[at] = want[at].wrapping_add(want[at - 1]);
        }
        assert_same("values", &buffer.read(0, LEN), &want);
    });
}

#[test]
fn three_frames_in_flight_rebind_without_disturbing_each_other() {
    with_host(|host| {
        let sift = Sift::new(&host.gpu(DeviceOptions::new().poison_scratch(true)));
        let arenas: Vec<_> = (0..12).map(|seed| Arena::new(host, seed)).collect();
        let live = |frame: usize| frame * 31_337 % Sift::LEN;
        let mut slots = [(); 3].map(|()| (host.commands(), sift.program.job().unwrap()));
        for (frame, arena) in arenas.iter().enumerate() {
            let (commands, job) = &mut slots[frame % 3];
            commands.wait().unwrap();
            sift.bind(job, arena, live(frame));
            commands.start(recording(job)).unwrap();
        }
        drop(slots);
        arenas.iter().enumerate().for_each(|(frame, arena)| arena.assert_sifted(live(frame)));
    });
}

#[test]
fn rebinding_a_submitted_job_waits_before_a_descriptor_changes() {
    with_host(|host| {
        let sift = Sift::new(&host.gpu(host.queue()));
        let arenas = [1, 2].map(|seed| Arena::new(host, seed));
        let mut job = sift.job(&arenas[0]);
        host.spy.act_as(Driver::Lazy);
        job.submit().unwrap();
        assert!(arenas[0].is_untouched());

        let mut calls = host.spy.listen(|| {
            sift.bind(&mut job, &arenas[1], 500);
            job.submit().unwrap();
        });
        let wait = Call::Fallible("vkWaitForFences");
        calls.retain(|call| [&wait, &Call::UpdateDescriptors].contains(&call));
        assert_eq!(calls, [wait, Call::UpdateDescriptors]);
        job.wait().unwrap();
        arenas[0].assert_sifted(Sift::LEN);
        arenas[1].assert_sifted(500);
    });
}

#[test]
fn recording_again_without_rebinding_touches_no_descriptor() {
    with_host(|host| {
        let (sift, arena) = (Sift::new(&host.gpu(DeviceOptions::new())), Arena::new(host, 1));
        let (mut job, mut first) = (sift.job(&arena), host.commands());
        first.start(recording(&mut job)).unwrap();
        assert!(!host.run(&mut job).contains(&Call::UpdateDescriptors));
        first.wait().unwrap();
        arena.assert_sifted(Sift::LEN);
    });
}

#[test]
fn binding_the_same_span_again_rewrites_its_descriptors() {
    // A driver may give a new buffer the handle of one that was destroyed.
    with_host(|host| {
        let (sift, arena) = (Sift::new(&host.gpu(DeviceOptions::new())), Arena::new(host, 1));
        let mut job = sift.job(&arena);
        host.run(&mut job);
        sift.bind(&mut job, &arena, Sift::LEN);
        assert!(host.run(&mut job).contains(&Call::UpdateDescriptors));
    });
}

#[test]
fn a_refused_recording_records_nothing_and_can_be_put_right() {
    with_host(|host| {
        let relay = Relay::new(&host.gpu(DeviceOptions::new().debug_utils(true))).unwrap();
        let buffer = host.buffer(&(0..256).collect::<Vec<u32>>());
        let mut job = relay.program.job().unwrap();
        let assert_not_recorded = |job: &mut ashsift::Job, reason: &str| {
            let record = || assert!(host.commands().run(recording(job)).unwrap_err().to_string().contains(reason));
            assert_eq!(host.spy.listen(record), []);
        };
        job.bind(relay.source, span(&buffer, 4)).unwrap();
        assert_not_recorded(&mut job, r#"relay: no buffer is bound to "target""#);
        job.bind(relay.target, span(&buffer, 16)).unwrap();
        assert_not_recorded(&mut job, r#"relay: "target" is written, but overlaps "source" at byte 16"#);
        job.bind(relay.target, span(&buffer, 516)).unwrap();
        host.run(&mut job);
        assert_eq!(buffer.read::<u32>(512, 6), [128, 1, 2, 3, 4, 133]);
    });
}

#[test]
fn a_bad_span_is_refused_and_the_binding_stays() {
    with_host(|host| {
        let relay = Relay::new(&host.gpu(DeviceOptions::new())).unwrap();
        let (source, target) = (host.buffer(&[7u32; 8]), host.buffer(&[0u32; 8]));
        let mut job = relay.program.job().unwrap();
        job.bind(relay.source, span(&source, 0)).unwrap().bind(relay.target, span(&target, 0)).unwrap();
        for (buffer, offset, bytes, reason) in [
            (target.handle(), 2, 16, "starts at byte 2, which is not a multiple of 4"),
            (target.handle(), 20, 12, "takes 16 bytes, but the buffer for it has 12"),
            (target.handle(), 0, vk::WHOLE_SIZE, "VK_WHOLE_SIZE"),
            (target.handle(), u64::MAX - 3, 16, "overflows"),
            (vk::Buffer::null(), 0, 16, "null buffer"),
        ] {
            // SAFETY: it is never bound.
            let bad = unsafe { Span::new(buffer, offset, bytes) };
            assert_refused(job.bind(relay.target, bad), &["relay: ", r#""target""#, reason]);
        }
        host.run(&mut job);
        assert_eq!(target.read::<u32>(0, 8), [7, 7, 7, 7, 0, 0, 0, 0]);
    });
}

#[test]
fn imports_may_lie_back_to_back_in_one_buffer() {
    let messages = messages_of(true, |host| {
        let relay = Relay::new(&host.gpu(DeviceOptions::new())).unwrap();
        let buffer = host.buffer(&[0u32, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
        let mut job = relay.program.job().unwrap();
        job.bind(relay.source, span(&buffer, 4)).unwrap().bind(relay.target, span(&buffer, 20)).unwrap();
        host.run(&mut job);
        assert_eq!(buffer.read::<u32>(0, 10), [0, 1, 2, 3, 4, 1, 2, 3, 4, 9]);
    });
    // Their descriptors share an aligned block, which synchronization validation may object to.
    assert!(messages.iter().all(|message| message.contains("_AFTER_")), "{messages:?}");
}

#[test]
fn eight_threads_record_and_submit_at_once() {
    with_host(|host| {
        let gpu = host.gpu(host.queue().allocator(host.context.heap.clone()).debug_utils(true));
        let (sift, start) = (Sift::new(&gpu), Barrier::new(8));
        let work = |thread: usize| {
            start.wait();
            let arenas = [0, 8].map(|seed| Arena::new(host, thread as u64 + seed));
            let (mut job, mut commands) = (sift.program.job().unwrap(), host.commands());
            for frame in 0..10 {
                let (arena, live) = (&arenas[frame % 2], 1000 * thread + frame);
                sift.bind(&mut job, arena, live);
                // The host and ashsift take turns at the queue, under the lock that they share.
                if (thread + frame).is_multiple_of(3) {
                    job.run().unwrap()
                } else {
                    commands.run(recording(&mut job)).unwrap()
                }
                arena.assert_sifted(live);
            }
        };
        std::thread::scope(|scope| (0..8).for_each(|thread| drop(scope.spawn(move || work(thread)))));
    });
}

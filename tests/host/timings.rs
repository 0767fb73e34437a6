//! GPU times, collected without a stall.

use std::time::{Duration, Instant};

use ash::vk;
use ashsift::raw::DeviceOptions;

use crate::host::{recording, with_host};
use crate::spy::{Disguise, Driver};
use crate::support::assert_refused;
use crate::work::{Arena, Relay, Sift};

#[test]
fn times_are_collected_three_frames_later_without_a_vulkan_call() {
    with_host(|host| {
        let (sift, arena) = (Sift::new(&host.gpu(DeviceOptions::new())), Arena::new(host, 1));
        let mut slots = [(); 3].map(|()| (host.commands(), sift.program.timed_job().unwrap(), Instant::now()));
        let mut totals = Vec::new();
        for frame in 0..9 {
            let (commands, job, submitted) = &mut slots[frame % 3];
            commands.wait().unwrap();
            let mut timings = None;
            assert_eq!(host.spy.listen(|| timings = job.timings().unwrap()), []);
            assert_eq!(timings.is_some(), frame >= 3);
            if let Some(timings) = timings {
                assert_eq!(timings.operations().map(|(name, _)| name).collect::<Vec<_>>(), ["copy", "nonzero"]);
                assert_eq!(timings.operations().map(|(_, time)| time).sum::<Duration>(), timings.total());
                assert!(Duration::ZERO < timings.total() && timings.total() <= submitted.elapsed(), "{timings:?}");
                totals.push(timings.total());
            }
            sift.bind(job, &arena, Sift::LEN >> (frame / 3 * 8));
            *submitted = Instant::now();
            commands.start(recording(job)).unwrap();
        }
        assert_ne!(totals[..3], totals[3..], "each run has times of its own");
    });
}

#[test]
fn there_are_no_times_until_a_run_has_finished() {
    with_host(|host| {
        let (sift, arena) = (Sift::new(&host.gpu(host.queue())), Arena::new(host, 1));
        let mut job = sift.program.timed_job().unwrap();
        sift.bind(&mut job, &arena, Sift::LEN);
        host.commands().record(Default::default(), recording(&mut job)).unwrap();
        assert_eq!(job.timings().unwrap(), None);

        host.spy.act_as(Driver::Lazy);
        job.submit().unwrap();
        assert_eq!(job.timings().unwrap(), None);
        assert_eq!(host.spy.held_submissions(), 1, "asking has not waited");
        job.wait().unwrap();
        assert!(job.timings().unwrap().is_some());
    });
}

#[test]
fn timing_is_refused_where_there_are_no_timestamps() {
    let no_timestamps = |family: &mut vk::QueueFamilyProperties| family.timestamp_valid_bits = 0;
    with_host(|host| {
        host.spy.disguise(Disguise { families: Some(no_timestamps), ..Disguise::default() });
        let program = Relay::new(&host.gpu(DeviceOptions::new())).unwrap().program;
        assert_refused(program.timed_job(), &["has no timestamps"]);
        assert_refused(program.job().unwrap().timings(), &["relay: ", "timed_job"]);
    });
}

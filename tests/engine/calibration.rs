//! Calibration on the tests' device. What it chooses depends on timing, so nothing here does.

use std::ops::ControlFlow::{Break, Continue};

use ashsift::raw::DeviceOptions;
use ashsift::{Error, Gpu, Profile, Sort};

use crate::support::{assert_same, lowered, random_words, with_gpu};

/// Its descriptors keep the inputs short, whatever its speed.
fn small(gpu: &Gpu) -> Gpu {
    lowered(gpu, |own| own.with_descriptor_bytes(128 << 10))
}

#[test]
fn it_reports_progress_and_gains_leaves_nothing_and_gives_a_profile_that_works() {
    with_gpu(|gpu| {
        let (mut shares, mut most_bytes) = (Vec::new(), 0);
        let calibration = small(gpu).calibrate(|share| {
            shares.push(share);
            most_bytes = most_bytes.max(gpu.stats().allocated_bytes);
            Continue(())
        });
        let calibration = calibration.unwrap();
        assert!(shares.is_sorted() && shares.len() > 100);
        assert_eq!((shares[0], shares[shares.len() - 1]), (0.0, 1.0));
        assert!((1..4 << 20).contains(&most_bytes), "{most_bytes} bytes");
        assert_eq!((gpu.stats().allocations, gpu.stats().cached_pipelines), (0, 0));

        assert!(calibration.gains.iter().any(|gain| gain.operation == "Sort"));
        for gain in &calibration.gains {
            assert!(gain.len <= 1 << 14 && !gain.before.is_zero() && !gain.after.is_zero(), "{gain:?}");
            assert!(calibration.to_string().contains(gain.operation));
        }

        let stored: Profile = calibration.profile.to_string().parse().unwrap();
        assert_eq!(stored, calibration.profile);
        assert!(stored.to_string().contains("sort"), "{stored}");
        let (gpu, mut want) = (gpu.with_profile(&stored).unwrap(), random_words(1, 100_003));
        let keys = gpu.upload(&want).unwrap();
        gpu.run(Sort::in_place(&keys)).unwrap();
        want.sort_unstable();
        assert_same("keys", &keys.read().unwrap(), &want);
    });
}

#[test]
fn it_stops_when_it_is_cancelled_at_the_start_while_it_compiles_or_while_it_times() {
    with_gpu(|gpu| {
        for (least_calls, least_share) in [(1, 0.0), (3, 0.0), (1, 0.26)] {
            let (mut calls, mut submissions) = (0, None);
            let result = small(gpu).calibrate(|share| {
                assert_eq!(submissions, None, "it was asked again");
                calls += 1;
                submissions = (calls >= least_calls && share >= least_share).then(|| gpu.stats().submissions);
                if submissions.is_some() { Break(()) } else { Continue(()) }
            });
            assert!(matches!(result, Err(Error::Cancelled)), "{result:?}");
            assert_eq!((Some(gpu.stats().submissions), gpu.stats().allocations), (submissions, 0));
        }
    });
}

#[test]
fn it_needs_a_queue() {
    with_gpu(|gpu| {
        let own = gpu.raw_handles();
        // SAFETY: the handles are those of a `Gpu` that outlives this one.
        let lent = unsafe {
            Gpu::from_raw(own.instance, own.physical_device, own.device, own.queue_family, DeviceOptions::new())
        };
        assert!(matches!(lent.unwrap().calibrate(|_| Continue(())), Err(Error::NoQueue)));
    });
}

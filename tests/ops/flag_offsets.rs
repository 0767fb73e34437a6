use ashsift::{FlagOffsets, Graph, Plan, View};
use proptest::prelude::*;

use crate::strategies::check;
use crate::support::rig::{Cut, Rig};
use crate::support::{random_flags, random_words, reference, with_gpu};

#[derive(Clone, Debug)]
enum Start {
    None,
    Apart(u32),
    InTheCount(u32),
}

#[test]
fn matches_the_cpu() {
    let start =
        prop_oneof![Just(Start::None), any::<u32>().prop_map(Start::Apart), any::<u32>().prop_map(Start::InTheCount)];
    check(120, 60_000, (start, 0..4usize, 0..3usize), |mut trial, (start, wide_flags, spare)| {
        let mut flags = trial.random_flags(0);
        if trial.scenario.packed_at.is_none() && !flags.is_empty() {
            for word in random_words(trial.scenario.seed, wide_flags) {
                let at = word as usize % flags.len();
                flags[at] = word;
            }
        }
        let first = match start {
            Start::None => 0,
            Start::Apart(first) | Start::InTheCount(first) => first,
        };
        let (offsets, total) = reference::flag_offsets(&flags[..trial.live], first);
        let count = trial.word("count", first ^ u32::from(!matches!(start, Start::InTheCount(_))));
        trial.rig.expect("count", &[total]);

        let operation = FlagOffsets::new(
            trial.flags("flags", &flags),
            trial.expected("offsets", flags.len() + spare, &offsets),
            &count,
        );
        let operation = match start {
            Start::None => operation,
            Start::Apart(first) => operation.starting_at(trial.word("start", first)),
            Start::InTheCount(_) => operation.starting_at(&count),
        };
        trial.rig.graph.add(operation).unwrap();
        trial.rig.run();
    });
}

/// Runs FlagOffsets with the given cuts, and returns its dispatches and barriers.
fn run(gpu: &ashsift::Gpu, flags: &[u32], cuts: [&Cut; 2]) -> (usize, usize) {
    let mut rig = Rig::new(gpu);
    let (offsets, count) = reference::flag_offsets(flags, 0);
    let operation = FlagOffsets::new(
        rig.input("flags", flags, cuts[0]),
        rig.output("offsets", flags.len(), cuts[1]),
        rig.output("count", 1, &Cut::WHOLE),
    );
    rig.graph.add(operation).unwrap();
    rig.expect("offsets", &offsets);
    rig.expect("count", &[count]);
    let outcome = rig.run();
    (outcome.program.plan().dispatches(), outcome.program.plan().barriers())
}

#[test]
fn sums_large_flags_whose_total_wraps_to_their_count() {
    with_gpu(|gpu| {
        let mut flags = vec![0; 200_000];
        (flags[100_000], flags[100_001]) = (u32::MAX, 3);
        run(gpu, &flags, [&Cut::WHOLE; 2]);
    });
}

#[test]
fn a_small_input_takes_one_dispatch() {
    with_gpu(|gpu| assert_eq!(run(gpu, &random_flags(1, 2000, 0.5), [&Cut::WHOLE; 2]), (1, 0)));
}

#[test]
fn a_thousand_chunks_take_no_more_barriers_than_two() {
    with_gpu(|gpu| {
        let flags = random_flags(2, 30_000, 0.5);
        let two = run(gpu, &flags, [&Cut::of_lengths(&[15_000; 2]); 2]);
        let thousand = run(gpu, &flags, [&Cut::of_lengths(&[30; 1000]); 2]);
        assert!(thousand.1 <= two.1, "{thousand:?} against {two:?}");
    });
}

#[test]
fn works_beyond_lavapipes_descriptor_range() {
    with_gpu(|gpu| {
        let cut = Cut { misalignment: 1, ..Cut::WHOLE };
        run(gpu, &random_flags(3, (1 << 26) + 3, 0.5), [&cut, &Cut::WHOLE]);
    });
}

#[test]
fn scratch_is_at_most_four_percent_of_a_large_input() {
    use ashsift::unstable::{DeviceKind, Tuning};
    for kind in [DeviceKind::Hopper, DeviceKind::Software, DeviceKind::Other] {
        for len in [1 << 20, (1 << 24) + 1, 1 << 28] {
            let mut graph = Graph::new("large", ashsift::Capabilities::floor().with_tuning(Tuning::of(kind)));
            let [flags, offsets, count]: [View<u32>; 3] =
                [len, len, 1].map(|len| graph.import("words", len).unwrap().view());
            graph.add(FlagOffsets::new(flags, offsets, count)).unwrap();
            let scratch = Plan::new(graph).unwrap().scratch_bytes();
            assert!(scratch * 25 <= len as u64 * 4, "{kind:?}: {scratch} bytes for {len} flags");
        }
    }
}

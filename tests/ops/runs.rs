//! RunLengths, ReduceByKey and SegmentedReduce.

use ashsift::{Graph, Program, ReduceByKey, RunLengths, Scalar, SegmentedReduce, Sort, View};
use proptest::prelude::*;

use crate::strategies::{Trial, check};
use crate::support::grouping::{run_offsets, segment_results};
use crate::support::keys::{KEY_TYPES, Key, gathered, random_keys, random_offsets};
use crate::support::rig::{Cut, POISON, Rig};
use crate::support::{assert_refused, random_words, with_gpu, with_key_type};

/// A run starts at about each of the scenario's flags.
fn keys_in_runs<K: Key>(trial: &Trial) -> Vec<K> {
    let (pool, mut run) = (random_keys::<K>(trial.scenario.seed, trial.scenario.len + 1), 0);
    let next = |flag: u32| {
        run += flag as usize;
        pool[run]
    };
    trial.random_flags(1).into_iter().map(next).collect()
}

fn try_run_lengths<K: Key>(mut trial: Trial, [has_keys, has_lengths, has_offsets]: [bool; 3]) {
    let (keys, len) = (keys_in_runs::<K>(&trial), trial.scenario.len);
    let offsets = run_offsets(&keys[..trial.live]);
    let heads = &offsets[..offsets.len() - 1];
    let mut runs = RunLengths::new(trial.input("keys", &keys), trial.expected("count", 1, &[heads.len() as u32]));
    if has_keys {
        runs = runs.with_keys(trial.expected("run keys", len, &gathered(&keys, heads)));
    }
    if has_lengths {
        runs = runs.with_lengths(trial.expected(
            "lengths",
            len + 1,
            &Vec::from_iter(offsets.windows(2).map(|ends| ends[1] - ends[0])),
        ));
    }
    if has_offsets {
        runs = runs.with_offsets(trial.expected("offsets", len + 1, &offsets));
    }
    trial.rig.graph.add(runs).unwrap();
    trial.rig.run();
}

#[test]
fn run_lengths_match_the_cpu() {
    check(50, 40_000, (prop::sample::select(&KEY_TYPES[..]), any::<[bool; 3]>()), |trial, (name, outputs)| {
        with_key_type!(name, K => try_run_lengths::<K>(trial, outputs));
    });
}

/// Which of sum, min and max it is, its identity, how it combines, and a value from a random word.
type Operator<T> = (usize, T, fn(T, T) -> T, fn(u32) -> T);

const U32_SUM: Operator<u32> = (0, 0, u32::wrapping_add, |word| word);
const I32_MAX: Operator<i32> = (2, i32::MIN, i32::max, |word| word as i32);
/// These add up exactly in any order.
const F32_SUM: Operator<f32> = (0, 0.0, |a, b| a + b, |word| (word % 20) as f32 - 9.5);
const F32_MIN: Operator<f32> = (1, f32::INFINITY, f32::min, |word| if word % 3 == 0 { f32::NAN } else { word as f32 });

fn try_reduce_by_key<K: Key, T: Scalar>(mut trial: Trial, (which, identity, combine, value): Operator<T>) {
    let (keys, len) = (keys_in_runs::<K>(&trial), trial.scenario.len);
    let (values, offsets) = (
        Vec::from_iter(random_words(trial.scenario.seed, len).into_iter().map(value)),
        run_offsets(&keys[..trial.live]),
    );
    let (heads, results) = (&offsets[..offsets.len() - 1], segment_results(&values, &offsets, identity, combine));
    let new = [ReduceByKey::sum::<K, T>, ReduceByKey::min, ReduceByKey::max][which];
    let (run_keys, count) =
        (trial.expected("run keys", len, &gathered(&keys, heads)), trial.expected("count", 1, &[heads.len() as u32]));
    let operation = new(
        trial.input("keys", &keys),
        trial.input("values", &values),
        run_keys,
        trial.expected("results", len, &results),
        count,
    );
    trial.rig.graph.add(operation).unwrap();
    trial.rig.run();
}

#[test]
fn reductions_by_key_match_the_cpu() {
    check(40, 40_000, 0..4u8, |trial, kind| match kind {
        0 => try_reduce_by_key::<u32, _>(trial, U32_SUM),
        1 => try_reduce_by_key::<f64, _>(trial, I32_MAX),
        2 => try_reduce_by_key::<f32, _>(trial, F32_SUM),
        _ => try_reduce_by_key::<i64, _>(trial, F32_MIN),
    });
}

/// `limited` is 1 for a limit on the offsets, and 2 for one on the results.
fn try_segments<T: Scalar>(mut trial: Trial, usual: u32, limited: u8, (which, identity, combine, value): Operator<T>) {
    let (len, seed) = (trial.scenario.len, trial.scenario.seed);
    let (values, offsets) =
        (Vec::from_iter(random_words(seed, len).into_iter().map(value)), random_offsets(seed, len, usual));
    let segments = if limited == 0 { offsets.len() - 1 } else { offsets.len() / 2 };
    let ends: Vec<_> = offsets[..=segments].iter().map(|&end| end.min(trial.live as u32)).collect();
    let mut results = trial.expected("results", offsets.len(), &segment_results(&values, &ends, identity, combine));
    let mut view = trial.unlimited("offsets", &offsets);
    match limited {
        1 => view = view.limited_by(trial.word("live offsets", segments as u32 + 1)).unwrap(),
        2 => results = results.limited_by(trial.word("segments", segments as u32)).unwrap(),
        _ => {}
    }
    let new = [SegmentedReduce::sum::<T>, SegmentedReduce::min, SegmentedReduce::max][which];
    let operation = new(trial.input("values", &values), view, results);
    trial.rig.graph.add(operation).unwrap();
    trial.rig.run();
}

#[test]
fn segmented_reductions_match_the_cpu() {
    check(40, 30_000, (prop::sample::select(&[1, 20, 3000][..]), 0..3u8, 0..3u8), |trial, (usual, limited, kind)| {
        match kind {
            0 => try_segments(trial, usual, limited, U32_SUM),
            1 => try_segments(trial, usual, limited, F32_SUM),
            _ => try_segments(trial, usual, limited, F32_MIN),
        }
    });
}

#[test]
fn one_huge_segment_among_a_million_empty_ones_and_one_huge_run() {
    const LEN: usize = 5_000_000;
    with_gpu(|gpu| {
        let (mut rig, mut offsets) = (Rig::new(gpu), vec![0; 1_000_001]);
        offsets[500_000..].fill(LEN as u32);
        let (ones, ends) =
            (rig.input("ones", &vec![u32::MAX; LEN], &Cut::WHOLE), rig.input("offsets", &offsets, &Cut::WHOLE));
        let [sums, lengths, count] = [("sums", 1_000_000), ("lengths", LEN), ("count", 1)]
            .map(|(name, len)| rig.output::<u32>(name, len, &Cut::WHOLE));
        rig.graph.add(SegmentedReduce::sum(&ones, ends, sums)).unwrap();
        rig.graph.add(RunLengths::new(&ones, count).with_lengths(lengths)).unwrap();
        rig.expect("sums", &segment_results(&vec![u32::MAX; LEN], &offsets, 0, u32::wrapping_add));
        rig.expect("lengths", &[LEN as u32]);
        rig.expect("count", &[1u32]);
        rig.run();
    });
}

#[test]
fn wrong_offsets_fail_the_run_and_write_nothing_else() {
    with_gpu(|gpu| {
        let garbage: Vec<_> = random_words(1, 5000).into_iter().map(|word| word >> (word % 32)).collect();
        for (wrong, message) in [
            (&[0, 9, 5][..], "offset 2 is 5, and the one before is greater"),
            (&[7, 1001], "there are 1000 values"),
            (&garbage, "must never fall"),
        ] {
            let mut graph = Graph::new("test", gpu.capabilities());
            let (values, offsets): (View<u32>, _) =
                (graph.transient("values", 1000).unwrap(), graph.constant("offsets", wrong).unwrap());
            let all = graph.import::<u32>("all", 6000).unwrap();
            graph.add(SegmentedReduce::sum(values, offsets, all.slice(100..).unwrap())).unwrap();
            let buffer = gpu.upload(&[POISON; 6000]).unwrap();
            assert_refused(
                Program::new(gpu, graph).unwrap().job().unwrap().bind(all, &buffer).unwrap().run(),
                &["test/segmented_reduce", message],
            );
            let words = buffer.read().unwrap();
            assert!(words[..100].iter().chain(&words[99 + wrong.len()..]).all(|&word| word == POISON));
        }
    });
}

#[test]
fn the_offsets_of_runs_are_segments_under_their_own_count_and_not_the_runs() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let (keys, values) = (
            rig.input("keys", &[1u32, 1, 1, 2, 2, 2], &Cut::WHOLE),
            rig.input("values", &[6u32, 5, 4, 3, 2, 1], &Cut::WHOLE),
        );
        let [offsets, runs, entries, sums] = [7, 1, 1, 6].map(|len| rig.graph.transient::<u32>("words", len).unwrap());
        rig.graph.add(RunLengths::new(keys, &runs).with_offsets(&offsets).with_offset_count(&entries)).unwrap();
        let too_few = offsets.limited_by(runs).unwrap();
        assert_refused(rig.graph.add(Sort::in_place(&values).within(&too_few)), &["last segment", "with_offset_count"]);
        assert_refused(rig.graph.add(SegmentedReduce::sum(&values, too_few, sums)), &["last segment"]);
        rig.graph.add(Sort::in_place(values).within(offsets.limited_by(entries).unwrap())).unwrap();
        rig.expect("values", &[4u32, 5, 6, 1, 2, 3]);
        rig.run();
    });
}

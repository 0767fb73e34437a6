//! Search, KeyRanges, Gather and Scatter.

use ashsift::{Gather, KeyRanges, Scatter, Search, View};
use bytemuck::Pod;
use proptest::prelude::*;

use crate::strategies::{Trial, check};
use crate::support::keys::{KEY_TYPES, Key, gathered, random_keys, stable_order};
use crate::support::rig::{Cut, Rig};
use crate::support::{random_words, with_gpu, with_key_type};

/// A view of `values` with a GPU-side length of its own, if there is a `share`, and its live length.
fn with_own_limit<T: Pod>(trial: &mut Trial, name: &str, values: &[T], share: Option<f32>) -> (View<T>, usize) {
    let view = trial.unlimited(name, values);
    let Some(limit) = share.map(|share| (share * values.len() as f32) as u32) else { return (view, values.len()) };
    (view.limited_by(trial.word("own limit", limit)).unwrap(), values.len().min(limit as usize))
}

/// The length of the view that is reached anywhere, and the share of it that is live.
fn reached() -> impl Strategy<Value = (usize, Option<f32>)> {
    (prop_oneof![0..3usize, 0..500usize, 0..9000usize], prop::option::of(0.0..1.2f32))
}

fn try_search<K: Key>(mut trial: Trial, (len, share): (usize, Option<f32>), [upper, descending]: [bool; 2]) {
    let pool = random_keys::<K>(trial.scenario.seed, trial.scenario.len + len);
    let (keys, needles) =
        (gathered(&pool, &stable_order(&pool[..len], descending)), &pool[len / 2..][..trial.scenario.len]);
    let (sorted, live) = with_own_limit(&mut trial, "keys", &keys, share);
    let is_before = |key: &K, needle: &K| {
        key.order(*needle, descending).is_lt() || (upper && key.order(*needle, descending).is_eq())
    };
    let want: Vec<_> = needles[..trial.live]
        .iter()
        .map(|needle| keys[..live].partition_point(|key| is_before(key, needle)) as u32)
        .collect();
    let new = if upper { Search::upper_bound::<K> } else { Search::lower_bound };
    let search = new(sorted, trial.input("needles", needles), trial.expected("positions", needles.len(), &want));
    trial.run_unless_beyond_reach(if descending { search.descending() } else { search }, len * size_of::<K>());
}

#[test]
fn searches_match_the_cpu() {
    check(
        40,
        5000,
        (prop::sample::select(&KEY_TYPES[..]), reached(), any::<[bool; 2]>()),
        |trial, (name, keys, options)| {
            with_key_type!(name, K => try_search::<K>(trial, keys, options));
        },
    );
}

#[test]
fn key_ranges_match_the_cpu() {
    check(20, 5000, (0..3000u32, 1..4000u32), |mut trial, (offsets, spread)| {
        let mut keys: Vec<_> =
            random_words(trial.scenario.seed, trial.scenario.len).into_iter().map(|word| word % spread).collect();
        keys.sort_unstable();
        let want: Vec<_> = (0..offsets).map(|id| keys[..trial.live].partition_point(|key| *key < id) as u32).collect();
        let ranges = KeyRanges::new(trial.input("keys", &keys), trial.expected("offsets", want.len(), &want));
        trial.run_unless_beyond_reach(ranges, 4 * keys.len());
    });
}

#[test]
fn unsorted_keys_give_positions_among_them() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let (keys, positions) =
            (rig.input("keys", &random_words(1, 5000), &Cut::WHOLE), rig.output("positions", 5000, &Cut::WHOLE));
        rig.graph.add(Search::upper_bound(&keys, &keys, positions)).unwrap();
        rig.exempt("positions");
        assert!(rig.run().read::<u32>("positions").iter().all(|&position| position <= 5000));
    });
}

/// Mostly within `len`, with some far beyond, and at times nearly all the same.
fn random_indices(trial: &Trial, len: usize) -> Vec<u32> {
    let crowded = trial.random_flags(1).into_iter().map(|flag| flag != 0 && trial.scenario.seed.is_multiple_of(2));
    let index = |(word, is_crowded): (u32, bool)| match word % 16 {
        0 => word | word << 4,
        _ if is_crowded => len as u32 / 2,
        _ => (word >> 4) % (len as u32 + 2),
    };
    random_words(trial.scenario.seed, trial.scenario.len).into_iter().zip(crowded).map(index).collect()
}

fn rows<const WORDS: usize>(seed: u64, len: usize) -> Vec<[u32; WORDS]> {
    random_words(seed, len * WORDS).as_chunks().0.to_vec()
}

fn try_gather<const WORDS: usize>(mut trial: Trial, (len, share): (usize, Option<f32>)) {
    let (source, indices) = (rows::<WORDS>(1, len), random_indices(&trial, len));
    let (view, live) = with_own_limit(&mut trial, "source", &source, share);
    let want: Vec<_> =
        indices[..trial.live].iter().map(|&at| *source[..live].get(at as usize).unwrap_or(&[0; WORDS])).collect();
    let gather =
        Gather::new(view, trial.input("indices", &indices), trial.expected("output", indices.len() + 1, &want));
    trial.rig.graph.add(gather).unwrap();
    trial.rig.run();
}

#[test]
fn gathers_match_the_cpu() {
    check(30, 5000, (reached(), 0..3usize), |trial, (source, width)| {
        [try_gather::<1>, try_gather::<3>, try_gather::<64>][width](trial, source)
    });
}

type New<T> = fn(View<T>, View<u32>, View<T>) -> Scatter;

fn try_scatter<T: Pod, const WORDS: usize>(
    mut trial: Trial,
    (len, share): (usize, Option<f32>),
    new: New<T>,
    combine: fn(T, T) -> T,
) {
    let [mut target, values] = [(1, len), (2, trial.scenario.len)]
        .map(|(seed, len)| bytemuck::pod_collect_to_vec::<_, T>(&rows::<WORDS>(seed, len)));
    let (indices, (view, live)) = (random_indices(&trial, len), with_own_limit(&mut trial, "target", &target, share));
    for (&at, &value) in indices[..trial.live].iter().zip(&values).filter(|(at, _)| (**at as usize) < live) {
        target[at as usize] = combine(target[at as usize], value);
    }
    trial.rig.expect("target", &target);
    let scatter = new(trial.input("values", &values), trial.input("indices", &indices), view);
    trial.run_unless_beyond_reach(scatter, len * size_of::<T>());
}

#[test]
fn scatters_match_the_cpu() {
    check(50, 20_000, (reached(), 0..6u8), |trial, (target, kind)| match kind {
        0 => try_scatter::<u32, 1>(trial, target, Scatter::new, |_, last| last),
        1 => try_scatter::<[u32; 5], 5>(trial, target, Scatter::new, |_, last| last),
        2 => try_scatter::<i32, 1>(trial, target, Scatter::sum, i32::wrapping_add),
        3 => try_scatter::<i32, 1>(trial, target, Scatter::min, i32::min),
        4 => try_scatter::<i32, 1>(trial, target, Scatter::max, i32::max),
        _ => try_scatter::<u32, 1>(trial, target, Scatter::min, u32::min),
    });
}

#[test]
fn distinct_indices_take_one_dispatch() {
    with_gpu(|gpu| {
        let (mut rig, values, order) = (Rig::new(gpu), rows::<3>(1, 9000), stable_order(&random_words(2, 9000), false));
        let (input, indices) =
            (rig.input("values", &gathered(&values, &order), &Cut::WHOLE), rig.input("indices", &order, &Cut::WHOLE));
        let target = rig.output("target", 9000, &Cut::WHOLE);
        rig.graph.add(Scatter::new(input, indices, target).distinct()).unwrap();
        rig.expect("target", &values);
        assert_eq!(rig.run().program.plan().dispatches(), 1);
    });
}

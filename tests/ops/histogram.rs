//! Histogram, ArgMin and ArgMax.

use ashsift::{ArgMax, ArgMin, Capabilities, Gpu, Graph, Histogram, Scalar};
use fastrand::Rng;
use proptest::prelude::*;

use crate::strategies::{Trial, check};
use crate::support::grouping::{arg_best, bin_among, even_edges, histogram};
use crate::support::keys::{KEY_TYPES, Key, gathered, random_keys, stable_order};
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, random_words, with_gpu, with_key_type};

fn bins() -> impl Strategy<Value = usize> {
    prop_oneof![1..10usize, 1..900usize, 1000..5000usize]
}

/// Adds the histogram and runs it, unless its bins are rightly refused.
fn finish(mut trial: Trial, want: &[u32], new: impl FnOnce(&mut Trial, ashsift::View<u32>) -> Histogram) {
    let counts = trial.expected("counts", want.len(), want);
    let histogram = new(&mut trial, counts);
    trial.run_unless_beyond_reach(histogram, 4 * want.len() + 4);
}

fn try_integers<T: Key + Scalar + Ord + Into<i64>>(trial: Trial, bins: usize, are_ids: bool) {
    let (len, seed) = (trial.scenario.len, trial.scenario.seed);
    let mut ends = [random_keys::<T>(seed, 2), vec![T::SPECIAL[3], T::SPECIAL[4]]].concat();
    ends.dedup();
    let ends = ends.windows(2).find(|ends| ends[0] < ends[1]).unwrap();
    let (mut random, (low, high)) = (Rng::with_seed(seed), (ends[0].into(), ends[1].into()));
    let (first, span) = if are_ids { (0, bins as i64) } else { (low, high - low) };
    let mut near_an_edge = || first + span * random.i64(0..=bins as i64) / bins as i64 + random.i64(-1..=1);
    let values: Vec<_> = (0..len).map(|_| T::from_bits(near_an_edge() as u64)).collect();
    let bin_of = |value: T| match value.into() {
        id if are_ids => usize::try_from(id).ok().filter(|id| *id < bins),
        value => (low..=high).contains(&value).then(|| (((value - low) * bins as i64 / span) as usize).min(bins - 1)),
    };
    let want = histogram(&values[..trial.live], bins, bin_of);
    finish(trial, &want, |trial, counts| match trial.input("values", &values) {
        values if are_ids => Histogram::of_ids(values, counts),
        values => Histogram::even(values, ends[0], ends[1], counts),
    });
}

#[test]
fn histograms_of_integers_match_the_cpu() {
    check(40, 30_000, (bins(), any::<[bool; 2]>()), |trial, (bins, [signed, are_ids])| {
        if signed { try_integers::<i32>(trial, bins, are_ids) } else { try_integers::<u32>(trial, bins, are_ids) }
    });
}

#[test]
fn histograms_of_floats_match_the_cpu() {
    const RANGES: &[(f32, f32)] =
        &[(0.0, 1.0), (-0.7, 0.3), (1e6, 1e6 + 3.0), (-3e38, 3e38), (0.0, 1e-42), (-1e-30, -0.0), (0.1, 25.7)];
    check(40, 30_000, (bins(), prop::sample::select(RANGES)), |trial, (bins, (low, high))| {
        let (edges, mut random) = (even_edges(low, high, bins), Rng::with_seed(trial.scenario.seed));
        let value = |_| {
            let edge = edges[random.usize(..edges.len())];
            let between = low * 0.5 + high * 0.5 + (high * 0.5 - low * 0.5) * (random.f32() * 2.1 - 1.05);
            [edge, edge.next_up(), edge.next_down(), between, f32::SPECIAL[random.usize(..f32::SPECIAL.len())]]
                [random.usize(..5)]
        };
        let values: Vec<_> = (0..trial.scenario.len).map(value).collect();
        let want = histogram(&values[..trial.live], bins, |value| bin_among(&edges, value));
        finish(trial, &want, |trial, counts| Histogram::even(trial.input("values", &values), low, high, counts));
    });
}

fn try_edges<T: Key + Scalar>(trial: Trial, bins: usize) {
    let values = random_keys::<T>(trial.scenario.seed, trial.scenario.len.max(2 * bins + 20));
    let mut edges: Vec<_> =
        values.iter().copied().filter(|edge| !edge.is_nan()).chain([T::SPECIAL[0]; 2]).take(bins + 1).collect();
    edges = gathered(&edges, &stable_order(&edges, false));
    let (values, want) = (
        &values[..trial.scenario.len],
        histogram(&values[..trial.live], edges.len() - 1, |value| bin_among(&edges, value)),
    );
    finish(trial, &want, |trial, counts| {
        Histogram::with_edges(trial.input("values", values), trial.unlimited("edges", &edges), counts)
    });
}

#[test]
fn histograms_with_edges_match_the_cpu() {
    check(24, 30_000, (bins(), 0..3usize), |trial, (bins, kind)| {
        [try_edges::<u32>, try_edges::<i32>, try_edges::<f32>][kind](trial, bins)
    });
}

#[test]
fn edges_that_fall_or_are_nan_fail_the_run() {
    fn count<T: Key + Scalar>(gpu: &Gpu, values: &[T], edges: &[T]) -> ashsift::Result<()> {
        let counts = gpu.buffer(edges.len() - 1)?;
        gpu.run(Histogram::with_edges(&gpu.upload(values)?, &gpu.upload(edges)?, &counts))
    }
    with_gpu(|gpu| {
        count(gpu, &[1.0], &[f32::NEG_INFINITY, 0.0, -0.0, 0.0, f32::INFINITY]).unwrap();
        assert_refused(count(gpu, &[1.0], &[0.0, 2.0, 1.5]), &["histogram: ", "must never fall", "edge 2 is 1.5"]);
        assert_refused(count(gpu, &[], &[0.0, f32::NAN]), &["edge 1 is NaN"]);
        assert_refused(count(gpu, &[1.0], &[f32::NAN]), &["edge 0 is NaN"]);
        assert_refused(count(gpu, &[1], &[0, -1]), &["edge 1 is -1"]);
        let edges: Vec<u32> = (0..5000).chain([7]).collect();
        assert_refused(count(gpu, &[1], &edges), &["edge 5000 is 7"]);
    });
}

#[test]
fn a_million_bins_and_one_crowded_bin() {
    with_gpu(|gpu| {
        let (mut rig, crowd) =
            (Rig::new(gpu), |word: u32| if word.is_multiple_of(2) { 999_999 } else { word % 1_100_000 });
        let ids: Vec<_> = random_words(1, 3_000_000).into_iter().map(crowd).collect();
        let (input, counts) = (rig.input("ids", &ids, &Cut::WHOLE), rig.output("counts", 1_000_000, &Cut::WHOLE));
        rig.graph.add(Histogram::of_ids(input, counts)).unwrap();
        rig.expect("counts", &histogram(&ids, 1_000_000, |id| (id < 1_000_000).then_some(id as usize)));
        rig.run();
    });
}

#[test]
fn bad_bins_are_refused() {
    let mut graph = Graph::new("test", Capabilities::floor());
    let [values, edges] = [9, 4].map(|len| graph.import::<f32>("floats", len).unwrap());
    let [counts, live] = [4, 1].map(|len| graph.import::<u32>("words", len).unwrap());
    for (low, high) in [(1.0, 1.0), (2.0, 1.0), (0.0, f32::INFINITY), (f32::NAN, 1.0)] {
        assert_refused(graph.add(Histogram::even(values, low, high, counts)), &["test/histogram", "cannot divide"]);
    }
    assert_refused(graph.add(Histogram::even(live, 5, 5, counts)), &["cannot divide 5..=5"]);
    assert_refused(graph.add(Histogram::with_edges(values, edges, counts)), &["has 4 elements, but 4 counts need 5"]);
    assert_refused(graph.add(Histogram::even(values, 0.0, 1.0, counts.limited_by(live).unwrap())), &["is fixed"]);
    assert_refused(graph.add(Histogram::of_ids(counts, counts)), &["overlaps"]);
}

fn try_arg<K: Key>(mut trial: Trial, is_constant: bool) {
    let (len, seed) = (trial.scenario.len, trial.scenario.seed);
    let values =
        if is_constant { vec![K::SPECIAL[seed as usize % K::SPECIAL.len()]; len] } else { random_keys(seed, len) };
    let input = trial.input("values", &values);
    let [least, greatest] = [("least", false), ("greatest", true)]
        .map(|(name, greatest)| trial.expected(name, 1, &[arg_best(&values[..trial.live], greatest)]));
    trial.rig.graph.add(ArgMin::new(&input, least)).unwrap();
    trial.rig.graph.add(ArgMax::new(&input, greatest)).unwrap();
    trial.rig.run();
}

#[test]
fn indices_of_extremes_match_the_cpu() {
    check(
        50,
        50_000,
        (prop::sample::select(&KEY_TYPES[..]), prop::bool::weighted(0.3)),
        |trial, (name, is_constant)| {
            with_key_type!(name, K => try_arg::<K>(trial, is_constant));
        },
    );
}

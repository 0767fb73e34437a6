//! Sort, against Rust's stable sort.

use std::ops::Range;

use ashsift::{Capabilities, Error, Gpu, Graph, Plan, Program, Sort, View};
use bytemuck::Pod;
use fastrand::Rng;
use proptest::prelude::*;

use crate::strategies::{Trial, check, tiny_with};
use crate::support::keys::{KEY_TYPES, Key, gathered, order_within, random_keys, random_offsets};
use crate::support::rig::{Cut, POISON, Rig};
use crate::support::{assert_refused, lowered, random_words, with_gpu, with_key_type};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Nowhere,
    Apart,
    Same,
}

#[derive(Clone, Debug)]
struct Options {
    key_type: &'static str,
    descending: bool,
    /// Its ends, as shares of the key's width.
    bits: Option<[f32; 2]>,
    keys: Place,
    words: Place,
    triples: Place,
    indices: bool,
    /// About how long most segments are.
    segments: Option<u32>,
}

fn options(segmented: bool) -> impl Strategy<Value = Options> {
    let place = |none| prop_oneof![none => Just(Place::Nowhere), 2 => Just(Place::Apart), 1 => Just(Place::Same)];
    let order = (prop::sample::select(&KEY_TYPES[..]), any::<bool>(), prop::option::of([0.0..1.0f32, 0.0..1.2f32]));
    let segments = prop::sample::select(&[2, 20, 100, 3000][..]);
    (order, [place(1), place(4), place(12)], prop::bool::weighted(0.2), segments).prop_map(
        move |((key_type, descending, bits), [keys, words, triples], indices, segments)| {
            let (indices, segments) = (indices || keys == Place::Nowhere, segmented.then_some(segments));
            Options { key_type, descending, bits, keys, words, triples, indices, segments }
        },
    )
}

/// The input, and the output that must get `values` in this `order` from `first` on.
fn moved<T: Pod>(
    trial: &mut Trial,
    name: &str,
    values: &[T],
    place: Place,
    (first, order): (usize, &[u32]),
) -> [View<T>; 2] {
    let (input, sorted) = (trial.input(name, values), format!("sorted {name}"));
    let output = if place == Place::Apart { trial.output(&sorted, values.len() + 2) } else { input.clone() };
    if place != Place::Nowhere {
        trial.rig.expect_at(if place == Place::Same { name } else { &sorted }, first, &gathered(values, order));
    }
    [input, output]
}

fn try_sort<K: Key>(mut trial: Trial, options: &Options) {
    let (len, seed, width) = (trial.scenario.len, trial.scenario.seed, 8.0 * size_of::<K>() as f32);
    let keys = random_keys::<K>(seed, len);
    let bits = options.bits.filter(|_| options.key_type.starts_with('u')).map(|ends| {
        let [a, b] = ends.map(|share| (share.min(1.0) * width) as u32);
        a.min(b)..a.max(b)
    });
    let offsets = options.segments.map(|usual| random_offsets(seed, len, usual));
    let live_offsets =
        offsets.as_ref().map(|offsets| offsets.len() - (seed % 4 / 3) as usize * offsets.len().div_ceil(3));
    let ends = offsets.as_ref().zip(live_offsets).map_or(vec![0, len as u32], |(all, live)| all[..live].to_vec());
    let ends: Vec<_> = ends.into_iter().map(|end| end.min(trial.live as u32)).collect();
    let order = order_within(&keys, &ends, options.descending, &bits);
    let want = (ends.first().map_or(0, |&first| first as usize), &order[..]);

    let [input, sorted] = moved(&mut trial, "keys", &keys, options.keys, want);
    let indices = options.indices.then(|| trial.output("indices", len));
    indices.iter().for_each(|_| trial.rig.expect_at("indices", want.0, &order));
    let mut sort = match (options.keys, indices) {
        (Place::Nowhere, Some(indices)) => Sort::indices(input, indices),
        (_, Some(indices)) => Sort::new(input, sorted).with_indices(indices),
        (_, None) => Sort::new(input, sorted),
    };
    if options.words != Place::Nowhere {
        let [input, output] = moved(&mut trial, "words", &random_words(seed, len), options.words, want);
        sort = sort.with_column(input, output);
    }
    if options.triples != Place::Nowhere {
        let triples: Vec<[u32; 3]> = bytemuck::pod_collect_to_vec(&random_words(seed, 3 * len));
        let [input, output] = moved(&mut trial, "triples", &triples, options.triples, want);
        sort = sort.with_column(input, output);
    }
    if let Some((all, live)) = offsets.zip(live_offsets) {
        let view = trial.unlimited("offsets", &all);
        sort = sort.within(if live < all.len() {
            view.limited_by(trial.word("live offsets", live as u32)).unwrap()
        } else {
            view
        });
    }
    sort = bits.into_iter().fold(sort, Sort::bits);
    trial.run_unless_beyond_reach(
        if options.descending { sort.descending() } else { sort },
        len.max(options.segments.map_or(0, |_| 1001)) * size_of::<K>(),
    );
}

#[test]
fn sorts_match_the_cpu() {
    check(
        60,
        20_000,
        options(false),
        |trial, options| with_key_type!(options.key_type, K => try_sort::<K>(trial, &options)),
    );
}

#[test]
fn sorts_of_segments_match_the_cpu() {
    check(
        50,
        20_000,
        options(true),
        |trial, options| with_key_type!(options.key_type, K => try_sort::<K>(trial, &options)),
    );
}

/// Sorts the keys alone, and again with their indices.
fn assert_sorts<K: Key>(gpu: &Gpu, keys: &[K], offsets: Option<&[u32]>, bits: Option<Range<u32>>) {
    let order = order_within(keys, offsets.unwrap_or(&[0, keys.len() as u32]), false, &bits);
    let (mut rig, first) = (Rig::new(gpu), offsets.map_or(0, |offsets| offsets[0] as usize));
    let (input, indices) = (rig.input("keys", keys, &Cut::WHOLE), rig.output("indices", keys.len(), &Cut::WHOLE));
    let (sorted, offsets) =
        (rig.output("sorted", keys.len(), &Cut::WHOLE), offsets.map(|own| rig.input("offsets", own, &Cut::WHOLE)));
    rig.expect_at("sorted", first, &gathered(keys, &order));
    rig.expect_at("indices", first, &order);
    for sort in [Sort::new(&input, sorted), Sort::indices(&input, indices)] {
        rig.graph.add(offsets.iter().fold(bits.iter().cloned().fold(sort, Sort::bits), Sort::within)).unwrap();
    }
    rig.run();
}

#[test]
fn the_fallbacks_give_the_same_result() {
    with_gpu(|gpu| {
        for changes in ["sort.withhold=4", "sort.polls=0, sort.chain=1", "sort.scrambled=1"] {
            let gpu = tiny_with(gpu, changes);
            for seed in 0..7 {
                assert_sorts(&gpu, &random_keys::<f32>(seed, 1500), None, None);
                assert_sorts(&gpu, &random_keys::<f32>(seed, 1500), Some(&[3, 40, 70, 700, 701, 1400]), None);
            }
        }
        // With the device's own subgroups and tiles too.
        let own = gpu.capabilities().fitted_tuning().with("sort.scrambled=1, sort.withhold=3").unwrap();
        let gpu = lowered(gpu, |capabilities| capabilities.with_tuning(own));
        [300, 100_000].into_iter().for_each(|len| assert_sorts(&gpu, &random_words(1, len), None, None));
    });
}

#[test]
fn inputs_that_other_libraries_failed_on() {
    with_gpu(|gpu| {
        let mut random = Rng::with_seed(1);
        assert_sorts(gpu, &random_words(1, 100_000), None, Some(7..7));
        for len in [5, 1_500_001] {
            let special =
                |_| if random.bool() { f32::SPECIAL[random.usize(..f32::SPECIAL.len())] } else { random.f32() };
            assert_sorts(gpu, &Vec::from_iter((0..len).map(special)), None, None);
            assert_sorts(gpu, &Vec::from_iter((0..len).map(|_| u32::MAX - random.u32(..2))), None, None);
        }
        let thousands: Vec<_> =
            std::iter::successors(Some(17), |end| Some(end + random.u32(1000..5000))).take(1100).collect();
        assert_sorts(gpu, &random_words(2, thousands[1099] as usize + 9), Some(&thousands), None);
        let mut lopsided = vec![0; 1_000_000];
        lopsided[500_000..].fill(300_000);
        assert_sorts(gpu, &random_words(3, 300_000), Some(&lopsided), None);
    });
}

#[test]
fn wrong_offsets_fail_the_run_and_write_nothing() {
    const LEN: usize = 30_000;
    with_gpu(|gpu| {
        let garbage: Vec<_> = random_words(1, 5000).into_iter().map(|word| word % LEN as u32).collect();
        for (wrong, message) in [
            (&[0, 9, 20_000, 5, 30_000][..], "offset 3 is 5, and the one before is greater"),
            (&[0, 30_001], "offset 1 is 30001, and there are 30000 keys"),
            (&garbage, "must never fall"),
            (&random_words(2, 5000), "must never fall"),
        ] {
            let mut graph = Graph::new("test", gpu.capabilities());
            let (keys, pairs) = (
                graph.constant("keys", &random_words(3, LEN)).unwrap(),
                graph.transient::<[u32; 2]>("pairs", LEN).unwrap(),
            );
            let (all, offsets) =
                (graph.import::<u32>("all", 3 * LEN + 64).unwrap(), graph.constant("offsets", wrong).unwrap());
            let (sorted, moved) = (all.slice(..LEN).unwrap(), all.slice(LEN + 64..).unwrap().cast().unwrap());
            graph.add(Sort::new(keys, sorted).with_column(pairs, moved).within(offsets)).unwrap();
            let buffer = gpu.upload(&[POISON; 3 * LEN + 64]).unwrap();
            assert_refused(
                Program::new(gpu, graph).unwrap().job().unwrap().bind(all, &buffer).unwrap().run(),
                &["test/sort", message],
            );
            assert!(buffer.read().unwrap().iter().all(|&word| word == POISON));
        }
    });
}

fn planned(len: usize, sort: impl Fn([View<u32>; 4], [View<[u32; 16]>; 2]) -> Sort) -> ashsift::Result<Plan> {
    let mut graph = Graph::new("test", Capabilities::floor());
    let words = ["a", "b", "c", "d"].map(|name| graph.import(name, len).unwrap().view());
    let wide = ["e", "f"].map(|name| graph.import(name, len.min(1 << 22)).unwrap().view());
    graph.add(sort(words, wide))?;
    Plan::new(graph)
}

#[test]
fn what_fits_a_workgroup_takes_one_dispatch_and_scratch_is_one_copy() {
    const LEN: usize = 1 << 22;
    assert_eq!(planned(1000, |[a, b, c, d], _| Sort::new(a, b).with_column(c, d)).unwrap().dispatches(), 1);
    assert_eq!(planned(1000, |[a, b, ..], _| Sort::in_place(a).with_indices(b)).unwrap().dispatches(), 1);
    let words_each = |plan: ashsift::Result<Plan>| plan.unwrap().scratch_bytes() as f64 / (4 * LEN) as f64;
    assert!(words_each(planned(LEN, |[a, b, c, d], _| Sort::new(a, b).with_column(c, d))) < 2.2);
    assert!(words_each(planned(LEN, |[a, b, ..], [e, f]| Sort::new(a, b).with_column(e, f))) < 3.3);
}

#[test]
fn bad_arguments_are_refused() {
    let short = |view: View<u32>| view.slice(1..).unwrap();
    assert_refused(planned(9, |[a, b, ..], _| Sort::new(a, short(b))), &["test/sort", "\"sorted\" (in \"b\") holds 8"]);
    assert_refused(planned(9, |[a, b, c, d], _| Sort::new(a, b).with_column(short(c), d)), &["\"input\"", "has 8"]);
    assert_refused(planned(9, |[a, ..], _| Sort::indices(&a, &a)), &["overlaps"]);
    assert_refused(planned(9, |[a, ..], _| Sort::in_place(&a).within(&a)), &["overlaps \"offsets\""]);
    assert_refused(planned(9, |[a, ..], _| Sort::in_place(a).bits(8..33)), &["8..33", "0..32"]);
    assert_refused(planned(9, |[a, ..], _| Sort::in_place(a).bits(Range { start: 9, end: 8 })), &["9..8"]);
    assert_refused(planned(9, |[a, ..], _| Sort::in_place(a.cast::<f32>().unwrap()).bits(0..8)), &["only unsigned"]);
    let wide = |view: View<u32>| view.cast::<[u32; 65]>().unwrap();
    assert_refused(
        planned(65, |[a, b, c, _], _| Sort::in_place(a.slice(..1).unwrap()).with_column(wide(b), wide(c))),
        &["260 bytes"],
    );
    let too_many = planned(1 << 25, |[a, ..], _| Sort::in_place(a));
    assert!(matches!(too_many, Err(Error::TooLarge { .. })));
    assert_refused(too_many, &["33554432 elements", "which holds 33554368"]);
}

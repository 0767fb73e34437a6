//! TopK, against the start of Rust's stable sort.

use ashsift::{Capabilities, Graph, TopK};
use proptest::prelude::*;

use crate::strategies::{Trial, check};
use crate::support::keys::{KEY_TYPES, Key, gathered, random_keys, stable_order};
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, random_words, with_gpu, with_key_type};

fn try_top_k<K: Key>(mut trial: Trial, k: usize, [largest, indices, column]: [bool; 3]) {
    let (len, seed) = (trial.scenario.len, trial.scenario.seed);
    let k = k.min((trial.rig.graph.capabilities().descriptor_bytes() as usize - 256) / size_of::<K>());
    let (keys, room) = (random_keys::<K>(seed, len), k.min(len) + seed as usize % 2);
    let mut order = stable_order(&keys[..trial.live], largest);
    order.truncate(k);

    let new = if largest { TopK::largest::<K> } else { TopK::smallest };
    let (top, count) =
        (trial.expected("top", room, &gathered(&keys, &order)), trial.expected("count", 1, &[order.len() as u32]));
    let mut top_k = new(trial.input("keys", &keys), k, top, count);
    if indices {
        top_k = top_k.with_indices(trial.expected("indices", room, &order));
    }
    if column {
        let triples: Vec<[u32; 3]> = bytemuck::pod_collect_to_vec(&random_words(seed, 3 * len));
        top_k = top_k
            .with_column(trial.input("triples", &triples), trial.expected("moved", room, &gathered(&triples, &order)));
    }
    trial.rig.graph.add(top_k).unwrap();
    trial.rig.run();
}

#[test]
fn top_keys_match_the_cpu() {
    let k = prop_oneof![0..3usize, 0..100usize, 0..3000usize, Just(usize::MAX)];
    check(40, 20_000, (prop::sample::select(&KEY_TYPES[..]), k, any::<[bool; 3]>()), |trial, (name, k, options)| {
        with_key_type!(name, K => try_top_k::<K>(trial, k, options));
    });
}

#[test]
fn thousands_of_nearly_equal_floats_at_the_cut() {
    with_gpu(|gpu| {
        let near = |word: u32| f32::from_bits(if word < 1 << 28 { 1.5f32.to_bits() + word % 3 } else { word >> 3 });
        let keys: Vec<_> = random_words(1, 500_000).into_iter().map(near).collect();
        for k in [1024, 15_000] {
            let (mut rig, order) = (Rig::new(gpu), &stable_order(&keys, true)[..k]);
            let (input, top) = (rig.input("keys", &keys, &Cut::WHOLE), rig.output("top", k, &Cut::WHOLE));
            let [indices, count] = [("indices", k), ("count", 1)].map(|(name, len)| rig.output(name, len, &Cut::WHOLE));
            rig.graph.add(TopK::largest(input, k, top, count).with_indices(indices)).unwrap();
            rig.expect("top", &gathered(&keys, order));
            rig.expect("indices", order);
            rig.expect("count", &[k as u32]);
            rig.run();
        }
    });
}

#[test]
fn bad_arguments_are_refused() {
    let mut graph = Graph::new("test", Capabilities::floor());
    let [keys, top, short, count] = [100, 10, 9, 1].map(|len| graph.import::<u32>("words", len).unwrap());
    assert_refused(
        graph.add(TopK::largest(keys, 11, top, count)),
        &["test/top_k", "\"top\" holds 10 elements, but k asks for 11"],
    );
    assert_refused(graph.add(TopK::largest(keys, 10, top, count).with_indices(short)), &["\"indices\" holds 9"]);
    assert_refused(graph.add(TopK::largest(keys, 9, top, count).with_column(top, short)), &["\"input\"", "has 10"]);
    assert_refused(graph.add(TopK::smallest(keys, 9, keys, count)), &["overlaps"]);
}

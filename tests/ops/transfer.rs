//! Fills and copies.

use bytemuck::Pod;

use crate::strategies::{Trial, check};
use crate::support::random_words;

fn try_copy_and_fill<T: Pod>(mut trial: Trial, value: T) {
    let (len, live) = (trial.scenario.len, trial.live);
    let values: Vec<T> = bytemuck::pod_collect_to_vec(&random_words(trial.scenario.seed, len * size_of::<T>() / 4));
    let (source, target) = (trial.input("source", &values), trial.expected("target", len + 1, &values[..live]));
    trial.rig.graph.copy::<T>(&source, target).unwrap();
    // This overwrites what the copy reads, so it must wait for it.
    trial.rig.graph.fill(&source, value).unwrap();
    trial.rig.expect("source", &vec![value; live]);
    trial.rig.run();
}

#[test]
fn copies_and_fills_match_the_cpu() {
    check(80, 20_000, 0..3, |trial, kind| match kind {
        0 => try_copy_and_fill(trial, 7u32),
        1 => try_copy_and_fill(trial, [1.0f32, 2.0, 3.0]),
        _ => try_copy_and_fill(trial, [9u32; 2]),
    });
}

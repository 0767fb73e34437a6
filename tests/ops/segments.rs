//! SegmentOffsets and SegmentedLayout.

use ashsift::{SegmentOffsets, SegmentOffsetsOutputs, SegmentedLayout, SegmentedLayoutOutputs};
use proptest::prelude::*;

use crate::strategies::{Trial, check};
use crate::support::{random_flags, reference};

/// Element flags, of which the last live one is above 1 if they are words.
fn element_flags(trial: &Trial) -> Vec<u32> {
    let mut flags = random_flags(trial.scenario.seed ^ 9, trial.scenario.len, 0.7);
    if trial.scenario.packed_at.is_none() && trial.live % 2 == 1 {
        flags[trial.live - 1] = 5;
    }
    flags
}

#[test]
fn segment_offsets_match_the_cpu() {
    check(60, 20_000, Just(()), |mut trial, ()| {
        let (len, live) = (trial.scenario.len, trial.live);
        let (elements, starts) = (element_flags(&trial), trial.random_flags(1));
        let (indices, offsets) = reference::segments(&elements[..live], &starts[..live], false);
        let outputs = SegmentOffsetsOutputs {
            segment_indices: trial.expected("indices", len, &indices),
            segment_offsets: trial.expected("offsets", len + 1, &offsets),
            segment_count: trial.expected("count", 1, &[offsets.len() as u32 - 1]),
        };
        let element_offsets = trial.input("element offsets", &reference::flag_offsets(&elements, 0).0);
        let operation = SegmentOffsets::new(
            trial.flags("elements", &elements),
            element_offsets,
            trial.flags("starts", &starts),
            outputs,
        );
        trial.rig.graph.add(operation).unwrap();
        trial.rig.run();
    });
}

/// Adds a layout, and expects what the CPU makes of the flags.
fn add_layout(trial: &mut Trial, starts: &[u32]) {
    let (len, live) = (trial.scenario.len, trial.live);
    let (values, elements) = (trial.random_flags(2), element_flags(trial));
    let (value_offsets, value_count) = reference::flag_offsets(&values[..live], 0);
    let (element_offsets, element_count) = reference::flag_offsets(&elements[..live], 0);
    let (indices, offsets) = reference::segments(&elements[..live], &starts[..live], true);
    let outputs = SegmentedLayoutOutputs {
        value_offsets: trial.expected("value offsets", len, &value_offsets),
        element_offsets: trial.expected("element offsets", len + 1, &element_offsets),
        segment_indices: trial.expected("indices", len, &indices),
        segment_offsets: trial.expected("offsets", len + 1, &offsets),
        value_count: trial.expected("value count", 1, &[value_count]),
        element_count: trial.expected("element count", 1, &[element_count]),
        segment_count: trial.expected("count", 1, &[indices.last().map_or(0, |last| last.wrapping_add(1))]),
    };
    let operation = SegmentedLayout::new(
        trial.flags("values", &values),
        trial.flags("elements", &elements),
        trial.flags("starts", starts),
        outputs,
    );
    trial.rig.graph.add(operation).unwrap();
}

#[test]
fn segmented_layout_matches_the_cpu() {
    check(60, 20_000, 0..3u32, |mut trial, first| {
        let mut starts = trial.random_flags(1);
        starts.iter_mut().take(1).for_each(|own| *own = first);
        add_layout(&mut trial, &starts);
        trial.rig.run();
    });
}

use ashsift::{Compact, DispatchIndirectCommand, DrawIndexedIndirectCommand, DrawIndirectCommand, View};
use bytemuck::Pod;
use proptest::prelude::*;

use crate::strategies::{Trial, check, tiny_tuning};
use crate::support::rig::{Cut, Rig};
use crate::support::{lowered, random_flags, random_words, reference, with_gpu};

#[derive(Clone, Debug)]
struct Options {
    /// The outputs' length as a share of the input's, if they are bounded.
    bound: Option<f32>,
    /// The position to append at as a share of the outputs' length, and whether it is in the count.
    start: Option<(f32, bool)>,
    with_indices: bool,
    with_passed: bool,
}

fn options() -> impl Strategy<Value = Options> {
    let bound = prop::option::weighted(0.4, prop_oneof![1 => Just(0.0), 6 => 0.0..1.0f32]);
    let start = prop::option::weighted(0.4, (0.0..1.1f32, any::<bool>()));
    (bound, start, any::<bool>(), any::<bool>()).prop_map(|(bound, start, with_indices, with_passed)| Options {
        bound,
        start,
        with_indices,
        with_passed,
    })
}

fn elements<T: Pod>(seed: u64, len: usize) -> Vec<T> {
    bytemuck::pod_collect_to_vec(&random_words(seed, len * size_of::<T>() / 4))
}

fn try_compact<T: Pod>(mut trial: Trial, options: &Options) {
    let len = trial.scenario.len;
    let values = elements::<T>(trial.scenario.seed, len);
    // Any nonzero flag keeps its element.
    let flags: Vec<_> = (0..).zip(trial.random_flags(0)).map(|(index, flag)| flag << (index % 32)).collect();
    let indices = reference::compact(&(0..trial.live as u32).collect::<Vec<_>>(), &flags);

    let room = options.bound.map_or(len + len / 2, |share| (len as f32 * share) as usize);
    let start = options.start.map_or(0, |(share, _)| (room as f32 * share) as usize);
    let first = start.min(room);
    let written = indices.len().min(room - first);

    let count = trial.word("count", if matches!(options.start, Some((_, true))) { start as u32 } else { 0xdead });
    trial.rig.expect("count", &[(first + written) as u32]);
    let mut compact = Compact::new(
        trial.input("input", &values),
        trial.flags("flags", &flags),
        trial.output::<T>("output", room),
        &count,
    );
    trial.rig.expect_at("output", first, &reference::compact(&values, &flags)[..written]);
    if options.with_indices {
        compact = compact.with_indices(trial.output("indices", room + 2));
        trial.rig.expect_at("indices", first, &indices[..written]);
    }
    if options.bound.is_some() || start + indices.len() > room {
        compact = compact.bounded();
    }
    if options.with_passed {
        compact = compact.with_passed_count(trial.expected("passed", 1, &[indices.len() as u32]));
    }
    if let Some((_, in_count)) = options.start {
        compact = compact.starting_at(if in_count { count } else { trial.word("start", start as u32) });
    }
    trial.rig.graph.add(compact).unwrap();
    trial.rig.run();
}

#[test]
fn words_match_the_cpu() {
    check(120, 30_000, options(), |trial, options| try_compact::<u32>(trial, &options));
}

#[test]
fn wide_elements_match_the_cpu() {
    check(40, 2_500, (options(), any::<bool>()), |trial, (options, widest)| {
        if widest { try_compact::<[u32; 64]>(trial, &options) } else { try_compact::<[f32; 7]>(trial, &options) }
    });
}

#[test]
fn indices_need_no_input() {
    check(30, 60_000, Just(()), |mut trial, ()| {
        let flags = trial.random_flags(0);
        let indices = reference::compact(&(0..trial.live as u32).collect::<Vec<_>>(), &flags);
        let compact = Compact::indices(
            trial.flags("flags", &flags),
            trial.expected("indices", flags.len(), &indices),
            trial.expected("count", 1, &[indices.len() as u32]),
        );
        trial.rig.graph.add(compact).unwrap();
        trial.rig.run();
    });
}

#[test]
fn several_columns_share_one_pass_over_the_flags() {
    with_gpu(|gpu| {
        // Too many for one dispatch, in which each column would count the flags itself.
        let gpu = &lowered(gpu, |own| own.with_tuning(own.fitted_tuning().with("mask.board_tiles=16").unwrap()));
        let len = 220_000;
        let (flags, ids, points) = (random_flags(1, len, 0.3), elements::<u32>(2, len), elements::<[u32; 3]>(3, len));
        let mut rig = Rig::new(gpu);
        let whole = &Cut::WHOLE;
        let compact = Compact::new(
            rig.input("ids", &ids, whole),
            rig.input("flags", &flags, whole),
            rig.output::<u32>("kept ids", len, whole),
            rig.output("count", 1, whole),
        )
        .with_column(
            rig.input("points", &points, whole),
            rig.output::<[u32; 3]>("kept points", len, &Cut::of_lengths(&[7, len - 7])),
        );
        rig.graph.add(compact).unwrap();
        rig.expect("kept ids", &reference::compact(&ids, &flags));
        rig.expect("kept points", &reference::compact(&points, &flags));
        rig.expect("count", &[flags.iter().sum::<u32>()]);
        let plan = rig.run().program.plan().to_string();
        assert_eq!(plan.matches("[flags]").count(), 1, "{plan}");
    });
}

#[test]
fn the_count_lands_in_an_indirect_command() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let draw = DrawIndirectCommand { vertex_count: 3, instance_count: 9, first_vertex: 1, first_instance: 2 };
        let indexed = DrawIndexedIndirectCommand {
            index_count: 36,
            instance_count: 9,
            first_index: 1,
            vertex_offset: -2,
            first_instance: 3,
        };
        let dispatch = DispatchIndirectCommand { x: 9, y: 1, z: 1 };
        let counts: [View<u32>; 3] = [
            rig.input("draw", &[draw], &Cut::WHOLE).vertex_count().unwrap(),
            rig.input("indexed", &[indexed; 2], &Cut::WHOLE).slice(1..).unwrap().instance_count().unwrap(),
            rig.input("dispatch", &[dispatch], &Cut::WHOLE).x().unwrap(),
        ];
        let flags = rig.input("flags", &[1, 0, 1, 1, 0, 1], &Cut::WHOLE);
        for count in counts {
            let indices = rig.graph.transient("indices", 6).unwrap();
            rig.graph.add(Compact::indices(&flags, indices, count)).unwrap();
        }
        rig.expect("draw", &[DrawIndirectCommand { vertex_count: 4, ..draw }]);
        rig.expect("indexed", &[indexed, DrawIndexedIndirectCommand { instance_count: 4, ..indexed }]);
        rig.expect("dispatch", &[DispatchIndirectCommand { x: 4, ..dispatch }]);
        rig.run();
    });
}

#[test]
fn dispatches_grow_with_the_sum_of_input_and_output_chunks() {
    with_gpu(|gpu| {
        let len = 31_000;
        let (values, flags) = (random_words(1, len), random_flags(2, len, 0.9));
        let (in_cut, out_cut) =
            (Cut::of_lengths(&[31; 1000]), Cut { at: (1..1000).map(|chunk| chunk * 29).collect(), ..Cut::WHOLE });
        let mut rig = Rig::new(gpu);
        let compact = Compact::new(
            rig.input("input", &values, &in_cut),
            rig.input("flags", &flags, &in_cut),
            rig.output::<u32>("output", len, &out_cut),
            rig.output("count", 1, &Cut::WHOLE),
        );
        rig.graph.add(compact).unwrap();
        rig.expect("output", &reference::compact(&values, &flags));
        rig.expect("count", &[flags.iter().sum::<u32>()]);
        let dispatches = rig.run().program.plan().dispatches();
        assert!(dispatches <= 2 * (1000 + 1000), "{dispatches} dispatches");
    });
}

#[test]
fn a_chunked_output_may_be_larger_than_one_buffer() {
    with_gpu(|gpu| {
        let len = 60_000;
        let (values, flags) = (random_words(1, len), random_flags(2, len, 0.9));
        let cut = Cut::of_lengths(&[10_000; 6]);
        // The rig keeps the real limit for its own buffers, and the graph gets the lower one.
        let mut rig = Rig::new(gpu);
        rig.graph = ashsift::Graph::new(
            "small buffers",
            lowered(gpu, |own| own.with_buffer_bytes(0).with_tuning(tiny_tuning(false))).capabilities(),
        );
        let compact = Compact::new(
            rig.input("input", &values, &cut),
            rig.input("flags", &flags, &cut),
            rig.output::<u32>("output", len, &cut),
            rig.output("count", 1, &Cut::WHOLE),
        );
        rig.graph.add(compact).unwrap();
        rig.expect("output", &reference::compact(&values, &flags));
        rig.expect("count", &[flags.iter().sum::<u32>()]);
        assert!(rig.run().program.plan().scratch_bytes() > 3 * 65_536);
    });
}

#[test]
fn whole_tiles_of_the_widest_elements_stay_within_lavapipes_loop_limit() {
    with_gpu(|gpu| {
        let len = 20_000;
        let values = elements::<[u32; 64]>(1, len);
        let mut rig = Rig::new(gpu);
        let (input, flags) = (rig.input("input", &values, &Cut::WHOLE), rig.input("flags", &vec![1; len], &Cut::WHOLE));
        let (output, count) =
            (rig.output::<[u32; 64]>("output", len, &Cut::WHOLE), rig.output("count", 1, &Cut::WHOLE));
        rig.graph.add(Compact::new(input, flags, output, count)).unwrap();
        rig.expect("output", &values);
        rig.expect("count", &[len as u32]);
        rig.run();
    });
}

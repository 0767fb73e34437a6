//! Partition and Expand.

use ashsift::{Capabilities, DrawIndexedIndirectCommand, Expand, Graph, Partition, Program};
use proptest::prelude::*;

use crate::strategies::{Trial, check, tiny_with};
use crate::support::grouping::{expand, partition};
use crate::support::keys::gathered;
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, random_words, with_gpu};

fn try_partition(mut trial: Trial, buckets: usize, [has_words, has_triples, has_draws]: [bool; 3]) {
    let (len, seed) = (trial.scenario.len, trial.scenario.seed);
    let id = |(word, flag): (u32, u32)| match (flag, word % 16) {
        (1, _) => seed as u32 % (buckets as u32 + 1),
        (_, 0) => word,
        _ => (word >> 4) % (buckets as u32 + 1),
    };
    let (words, ids): (_, Vec<_>) =
        (random_words(seed, len), random_words(1, len).into_iter().zip(trial.random_flags(1)).map(id).collect());
    let (order, offsets) = partition(&ids[..trial.live], buckets);

    let (view, ends) = (trial.input("ids", &ids), trial.expected("offsets", buckets + 1, &offsets));
    let mut operation = match has_words {
        true => Partition::new(
            trial.input("words", &words),
            view,
            trial.expected("moved", len, &gathered(&words, &order)),
            ends,
        ),
        false => Partition::indices(view, trial.expected("indices", len + 3, &order), ends),
    };
    if has_triples {
        let triples: Vec<[u32; 3]> = random_words(seed, 3 * len).as_chunks().0.to_vec();
        operation = operation.with_column(
            trial.input("triples", &triples),
            trial.expected("moved triples", len, &gathered(&triples, &order)),
        );
    }
    if has_draws {
        let before = DrawIndexedIndirectCommand {
            index_count: 1,
            instance_count: 2,
            first_index: 3,
            vertex_offset: 4,
            first_instance: 5,
        };
        let after = |ends: &[u32]| DrawIndexedIndirectCommand {
            first_instance: ends[0],
            instance_count: ends[1] - ends[0],
            ..before
        };
        operation = operation.with_draws(trial.unlimited("draws", &vec![before; buckets + 1]));
        trial.rig.expect("draws", &Vec::from_iter(offsets.windows(2).map(after)));
    }
    trial.run_unless_beyond_reach(operation, if buckets > 4 { 4 * len.max(buckets + 1) } else { 0 });
}

#[test]
fn partitions_match_the_cpu() {
    let buckets = prop_oneof![2 => 1..5usize, 1 => 5..256usize, 1 => 255..258usize, 1 => 256..70_000usize];
    check(50, 30_000, (buckets, any::<[bool; 3]>()), |trial, (buckets, options)| {
        try_partition(trial, buckets, options)
    });
}

#[test]
fn the_sorts_fallbacks_drop_ids_too() {
    with_gpu(|gpu| {
        let ids: Vec<_> = random_words(1, 3000).into_iter().map(|word| 250 + word % 9).collect();
        let (mut rig, (order, offsets)) =
            (Rig::new(&tiny_with(gpu, "sort.withhold=4, sort.scrambled=1")), partition(&ids, 256));
        let [indices, ends] =
            [("indices", 3000), ("offsets", 257)].map(|(name, len)| rig.output(name, len, &Cut::WHOLE));
        let operation = Partition::indices(rig.input("ids", &ids, &Cut::WHOLE), indices, ends);
        rig.graph.add(operation).unwrap();
        rig.expect("indices", &order);
        rig.expect("offsets", &offsets);
        rig.run();
    });
}

#[test]
fn bad_buckets_are_refused() {
    let mut graph = Graph::new("test", Capabilities::floor());
    let [ids, indices, three, one] = [9, 9, 3, 1].map(|len| graph.import::<u32>("words", len).unwrap());
    let draw = graph.import::<DrawIndexedIndirectCommand>("draw", 1).unwrap();
    assert_refused(graph.add(Partition::indices(ids, indices, one)), &["test/partition", "even one bucket needs 2"]);
    assert_refused(graph.add(Partition::indices(ids, three, indices)), &["\"indices\"", "holds 3"]);
    assert_refused(
        graph.add(Partition::indices(ids, indices, three).with_draws(draw)),
        &["1 commands, but there are 2"],
    );
    assert_refused(graph.add(Partition::indices(ids, indices, three.limited_by(one).unwrap())), &["is fixed"]);
}

#[test]
fn expansions_match_the_cpu() {
    let room = prop_oneof![0..3usize, 0..3000usize, 20_000..60_000usize];
    check(50, 20_000, (room, 0..32u32, any::<[bool; 2]>()), |mut trial, (room, rare_bits, [has_ranks, has_needed])| {
        let count = |(word, flag): (u32, u32)| if word % 3001 == 0 { word >> rare_bits } else { flag * (word % 5) };
        let counts: Vec<_> = random_words(trial.scenario.seed, trial.scenario.len)
            .into_iter()
            .zip(trial.random_flags(1))
            .map(count)
            .collect();
        let needed = counts[..trial.live].iter().copied().fold(0, u32::saturating_add);
        let (sources, ranks) = expand(&counts[..trial.live], room);

        let (output, count) = (
            trial.expected("sources", room + usize::from(has_ranks), &sources),
            trial.expected("count", 1, &[sources.len() as u32]),
        );
        let mut operation = Expand::new(trial.input("counts", &counts), output, count);
        if has_ranks {
            operation = operation.with_ranks(trial.expected("ranks", room, &ranks));
        }
        if has_needed {
            operation = operation.with_needed_count(trial.expected("needed", 1, &[needed]));
        } else if needed as usize > room {
            operation = operation.bounded();
        }
        trial.rig.graph.add(operation).unwrap();
        trial.rig.run();
    });
}

#[test]
fn one_count_can_yield_everything_and_an_overflow_fails_the_run() {
    const ROOM: usize = 3_000_000;
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let [counts, sources, count] = [1_000_000, ROOM, 1].map(|len| graph.import::<u32>("words", len).unwrap());
        graph.add(Expand::new(counts, sources, count)).unwrap();
        let [input, output, total] = [1_000_000, ROOM, 1].map(|len| gpu.buffer::<u32>(len).unwrap());
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        job.bind(counts, &input).unwrap().bind(sources, &output).unwrap().bind(count, &total).unwrap();
        // The last two would wrap around to a sum that fits.
        for (two, message) in [
            ([ROOM as u32, 0], None),
            ([ROOM as u32, 1], Some("3000001, but the outputs hold 3000000")),
            ([u32::MAX, 9], Some("4294967295 or more")),
        ] {
            input.slice(777_777..777_779).unwrap().write(&two).unwrap();
            match message {
                Some(message) => assert_refused(job.run(), &["test/expand", message, "bounded()"]),
                None => job.run().unwrap(),
            }
            assert!(
                total.read().unwrap() == [ROOM as u32]
                    && output.read().unwrap().iter().all(|&source| source == 777_777)
            );
        }
    });
}

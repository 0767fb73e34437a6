//! Operations that are sized by an earlier one's count.

use ashsift::{Compact, Graph, Program, Reduce, Scan, Sort, TopK, View};

use crate::strategies::tiny_tuning;
use crate::support::rig::POISON;
use crate::support::{assert_same, lowered, random_flags, random_words, reference, with_gpu};

const CAPACITY: usize = 300_000;

#[test]
fn compact_then_scan_and_reduce_run_in_one_submission_whatever_ran_before() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("survivors", gpu.capabilities());
        let [values, flags, sums] =
            ["values", "flags", "sums"].map(|name| graph.import::<u32>(name, CAPACITY).unwrap());
        let (greatest, live) = (graph.import::<u32>("greatest", 1).unwrap(), graph.parameter::<u32>("live").unwrap());
        let (kept, count) =
            (graph.transient::<u32>("kept", CAPACITY).unwrap(), graph.transient::<u32>("count", 1).unwrap());
        graph.add(Compact::new(values.limited_by(live).unwrap(), flags, &kept, &count)).unwrap();
        let survivors = kept.limited_by(&count).unwrap();
        graph.add(Scan::sum(&survivors, sums)).unwrap();
        graph.add(Reduce::max(&survivors, greatest)).unwrap();

        let words = random_words(1, CAPACITY);
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        job.bind(values, &gpu.upload(&words).unwrap()).unwrap();
        // A small count after a large one, none at all, and one above the capacity.
        for (limit, share) in [
            (CAPACITY, 1.0),
            (CAPACITY, 0.001),
            (CAPACITY, 0.0),
            (u32::MAX as usize, 0.7),
            (5, 1.0),
            (0, 1.0),
            (70_001, 0.5),
        ] {
            let keep = random_flags(2, CAPACITY, share);
            let buffers = [&keep[..], &vec![POISON; CAPACITY], &[POISON]].map(|words| gpu.upload(words).unwrap());
            job.bind(flags, &buffers[0]).unwrap().bind(sums, &buffers[1]).unwrap().bind(greatest, &buffers[2]).unwrap();
            let before = gpu.stats().submissions;
            job.set(live, &(limit as u32)).unwrap().run().unwrap();
            assert_eq!(gpu.stats().submissions, before + 1);

            let kept = reference::compact(&words[..limit.min(CAPACITY)], &keep);
            let mut want = reference::flag_offsets(&kept, 0).0;
            want.resize(CAPACITY, POISON);
            assert_same("sums", &buffers[1].read().unwrap(), &want);
            assert_eq!(buffers[2].read().unwrap(), [kept.iter().copied().max().unwrap_or(0)]);
        }
    });
}

#[test]
fn a_transient_that_outgrows_one_buffer_creates_no_pipeline() {
    type Add = fn(&mut Graph, [View<u32>; 3]) -> ashsift::Result<()>;
    let operations: [Add; 4] = [
        |graph, [input, output, _]| graph.copy(input, output),
        |graph, [input, output, _]| graph.add(Scan::sum(input, output)),
        |graph, [input, output, count]| graph.add(Compact::new(&input, &input, output, count)),
        |graph, [input, output, count]| {
            let input = input.limited_by(graph.parameter("live")?)?;
            graph.add(Compact::new(&input, &input, output, count))
        },
    ];
    for add in operations {
        for lengths in [[100, 50_000], [50_000, 100]] {
            with_gpu(|gpu| {
                let gpu = lowered(gpu, |own| own.with_buffer_bytes(0).with_tuning(tiny_tuning(false)));
                assert!(gpu.capabilities().buffer_bytes() < 50_000 * 4);
                let created = lengths.map(|len| {
                    let mut graph = Graph::new("sizes", gpu.capabilities());
                    let views = [len, len, 1].map(|len| graph.transient("words", len).unwrap());
                    add(&mut graph, views).unwrap();
                    Program::new(&gpu, graph).unwrap();
                    gpu.stats().pipelines_created
                });
                assert_eq!(created[0], created[1]);
            });
        }
    }
}

#[test]
fn a_graph_rebuilt_at_any_size_creates_no_pipeline() {
    with_gpu(|gpu| {
        let build = |len: usize| {
            let mut graph = Graph::new("sizes", gpu.capabilities());
            let live = graph.parameter::<u32>("live").unwrap();
            let mut view = |len| graph.transient::<u32>("words", len).unwrap();
            let [input, a, b, c, d, e, f] = [len; 7].map(&mut view);
            let (offsets, counts) = (view(len + 1), [1; 6].map(&mut view));
            let input = input.limited_by(live).unwrap();
            graph.add(Compact::new(&input, &input, &a, &counts[0]).starting_at(&counts[0])).unwrap();
            graph.add(Scan::sum(&input, &b).segmented(&input)).unwrap();
            graph.add(Scan::max(&c, &c)).unwrap();
            graph.add(Reduce::min(&input, &counts[1])).unwrap();
            let [keys, top, which] = [&a, &b, &c].map(|view| view.slice(..len.min(1 << 24)).unwrap());
            graph.add(Sort::in_place(keys.limited_by(live).unwrap()).bits(0..8)).unwrap();
            graph.add(Sort::indices(&keys, &which).within(offsets.slice(..2).unwrap())).unwrap();
            graph.add(TopK::largest(&input, top.len(), top, &counts[5]).with_column(&input, which)).unwrap();
            let [_, _, value_count, element_count, segment_count, _] = counts;
            let outputs = ashsift::SegmentedLayoutOutputs {
                value_offsets: d,
                element_offsets: e,
                segment_indices: f,
                segment_offsets: offsets,
                value_count,
                element_count,
                segment_count,
            };
            graph.add(ashsift::SegmentedLayout::new(&input, &input, &input, outputs)).unwrap();
            Program::new(gpu, graph).unwrap();
            gpu.stats().pipelines_created
        };
        let created = build(10);
        assert_eq!([1, 5000, 1 << 20, 1 << 27].map(build), [created; 4]);
    });
}

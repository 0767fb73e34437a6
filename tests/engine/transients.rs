//! Transients show nothing of what their memory held, and behave alike at any size.

use ashsift::{Capabilities, Compact, FlagOffsets, Flags, Gpu, Graph, Plan, Program, Reduce, Scan, View};

use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, assert_same, lowered, random_words, reference, with_gpu};

fn is_cleared(plan: &Plan) -> bool {
    plan.to_string().contains("clear/")
}

#[test]
fn only_an_uninitialized_transient_shows_what_its_memory_held() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("scratch", gpu.capabilities());
        let kinds = [Graph::transient::<u32>, Graph::zeroed_transient, Graph::uninitialized_transient];
        let results = kinds.map(|kind| {
            let (transient, result) = (kind(&mut graph, "own", 100).unwrap(), graph.import("result", 100).unwrap());
            graph.copy(&transient, result).unwrap();
            graph.fill(&transient, 7u32).unwrap();
            (result, gpu.buffer(100).unwrap())
        });
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        results.iter().for_each(|(import, buffer)| _ = job.bind(*import, buffer).unwrap());
        for _ in 0..2 {
            job.run().unwrap();
            let zeros =
                results.each_ref().map(|(_, buffer)| buffer.read().unwrap().iter().filter(|word| **word == 0).count());
            assert_eq!(zeros, [100, 100, 0]);
        }
    });
}

/// Random operations on parts of two transients and under two counts, which `kind` declares.
/// Gives all that they wrote to an import, and whether the plan has a fill of its own.
fn random_work(
    gpu: &Gpu,
    seed: u64,
    kind: fn(&mut Graph, &str, usize) -> ashsift::Result<View<u32>>,
) -> (Vec<u32>, bool) {
    const LEN: usize = 12;
    let (mut random, mut rig) = (fastrand::Rng::with_seed(seed), Rig::new(gpu));
    let given =
        rig.input("given", &random_words(seed, LEN).iter().map(|word| word % 3).collect::<Vec<_>>(), &Cut::WHOLE);
    let seen = rig.output::<u32>("seen", 8 * LEN, &Cut::WHOLE);
    let graph = &mut rig.graph;
    let mut views = [(); 2].map(|()| kind(graph, "view", LEN).unwrap());
    let mut counts = [(); 2].map(|()| kind(graph, "count", 1).unwrap());
    counts.iter().for_each(|count| graph.fill(count, random.u32(..15)).unwrap());
    for step in 0..random.usize(2..8) {
        if random.u8(..4) == 0 {
            views.swap(0, 1);
            counts.swap(0, usize::from(random.bool()));
        }
        let range = [0..LEN, 0..LEN, 0..7, 4..LEN][random.usize(..4)].clone();
        let (part, given) = (views[0].slice(range.clone()).unwrap(), given.slice(range).unwrap());
        let limited = if random.bool() { part.limited_by(&counts[0]).unwrap() } else { part.clone() };
        let shown = seen.slice(step * LEN..).unwrap();
        match random.u8(..9) {
            0 => graph.fill(limited, 5),
            1 => graph.copy::<u32>(given, limited),
            2 => graph.add(Compact::new(&given, &given, part, &counts[0])),
            3 => graph
                .add(Compact::new(&given, &given, part, &counts[0]).starting_at(&counts[random.usize(..2)]).bounded()),
            4 => graph.add(FlagOffsets::new(limited, &views[1], &counts[1])),
            5 => graph.add(Reduce::sum(given, &counts[0])),
            6 => graph.add(Scan::sum(&limited, &limited)),
            _ => graph.copy::<u32>(limited, shown),
        }
        .unwrap();
    }
    graph.copy::<u32>(views[0].limited_by(&counts[0]).unwrap(), seen.slice(7 * LEN..).unwrap()).unwrap();
    rig.exempt("seen");
    let outcome = rig.run();
    (outcome.read("seen"), is_cleared(outcome.program.plan()))
}

#[test]
fn random_graphs_give_what_they_would_if_all_were_cleared() {
    with_gpu(|gpu| {
        let mut spared = 0;
        for seed in 0..300 {
            let (got, is_cleared) = random_work(gpu, seed, Graph::transient);
            assert_same(&format!("seed {seed}"), &got, &random_work(gpu, seed, Graph::zeroed_transient).0);
            spared += u32::from(!is_cleared);
        }
        assert!(spared > 15, "only {spared} graphs did without a fill");
    });
}

#[test]
fn what_is_known_to_be_written_is_not_cleared() {
    let plan = |reads_past_the_count: bool| {
        let mut graph = Graph::new("chain", Capabilities::floor());
        let [values, result] = ["values", "result"].map(|name| graph.import::<u32>(name, 1000).unwrap());
        let [halves, kept, sums] = ["halves", "kept", "sums"].map(|name| graph.transient::<u32>(name, 1000).unwrap());
        let count = graph.transient::<u32>("count", 1).unwrap();
        graph.fill(halves.slice(500..).unwrap(), 1).unwrap();
        graph.copy(values.slice(..500).unwrap(), &halves).unwrap();
        graph.add(Compact::new(&halves, Flags::packed(&halves, 3, 1000).unwrap(), &kept, &count)).unwrap();
        graph.add(Scan::sum(kept.limited_by(&count).unwrap(), &sums)).unwrap();
        graph.copy(if reads_past_the_count { sums } else { sums.limited_by(count).unwrap() }, result).unwrap();
        Plan::new(graph).unwrap()
    };
    assert_eq!([false, true].map(|past| is_cleared(&plan(past))), [false, true]);
}

#[test]
fn large_transients_that_are_cleared_still_share_memory() {
    let mut graph = Graph::new("chain", Capabilities::floor());
    let total = graph.import::<u32>("total", 1).unwrap();
    for _ in 0..20 {
        let own = graph.transient::<u32>("own", 1 << 20).unwrap();
        graph.copy(total, &own).unwrap();
        graph.add(Reduce::sum(own, total)).unwrap();
    }
    let plan = Plan::new(graph).unwrap();
    assert!(is_cleared(&plan) && plan.scratch_bytes() < 3 * (4 << 20), "{plan}");
}

#[test]
fn a_transient_of_several_buffers_can_be_sliced_and_cast() {
    let mut graph = Graph::new("large", Capabilities::floor());
    let points = graph.transient::<f32>("points", 300_000_000).unwrap().cast::<[f32; 3]>().unwrap();
    graph.fill(points, [1.0, 2.0, 3.0]).unwrap();
    assert_refused(graph.transient::<[u32; 1 << 20]>("vast", 1 << 30), &["\"vast\"", "65536 buffers"]);
    assert_eq!(Plan::new(graph).unwrap().scratch_bytes() / 1000, 1_200_000);

    const LEN: usize = 7 * 7000;
    with_gpu(|gpu| {
        let gpu = &lowered(gpu, |own| own.with_buffer_bytes(64 << 10));
        let (words, mut rig) = (random_words(1, 7 * 100), Rig::new(gpu));
        let page = rig.input("page", &words, &Cut::WHOLE).cast::<[u32; 7]>().unwrap();
        let (input, flags) = (View::concat(vec![page; 70]).unwrap(), [0, 1, 1, 1, 1].repeat(1400));
        let keep = rig.input("flags", &flags, &Cut::WHOLE);
        let parts: Vec<_> = (0..4).map(|part| rig.output::<u32>(&part.to_string(), 12_251, &Cut::WHOLE)).collect();
        let graph = &mut rig.graph;
        let [all, kept] = ["all", "kept"].map(|name| graph.transient::<u32>(name, LEN + 4).unwrap());
        let rows = |words: &View<u32>| words.slice(3..LEN + 3).unwrap().cast::<[u32; 7]>().unwrap();
        let count = graph.transient("count", 1).unwrap();
        graph.copy(input, rows(&all)).unwrap();
        graph.add(Compact::new(rows(&all), keep, rows(&kept), count)).unwrap();
        graph.copy(kept, View::concat(parts).unwrap()).unwrap();

        let rows: Vec<[u32; 7]> = bytemuck::pod_collect_to_vec(&words.repeat(70));
        let mut want = [&[0; 3], reference::compact(&rows, &flags).as_flattened()].concat();
        want.resize(LEN + 4, 0);
        want.chunks(12_251).enumerate().for_each(|(part, words)| rig.expect(&part.to_string(), words));
        assert!(rig.run().program.plan().to_string().contains("across a seam"));
    });
}

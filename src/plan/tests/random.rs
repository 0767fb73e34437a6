//! Seeded random graphs, against the checker.

use fastrand::Rng;

use super::checker::find_hazard;
use crate::capabilities::Capabilities;
use crate::exec::Pass;
use crate::graph::{
    Bound, Clearing, Graph, ImageInfo, ImageView, Loop, Mark, Node, Range, RangeAccess, ResourceKind, Use, Via, View,
};
use crate::image_format::ImageFormat;
use crate::kernel::Kernel;
use crate::ops::{Compact, FlagOffsets, Reduce, Scan};
use crate::plan::{Barrier, Plan};
use crate::tuning::{DeviceKind, Tuning};

const USES: [Use; 10] = [
    Use::COMPUTE_WRITE,
    Use::COMPUTE_WRITE,
    Use::COMPUTE,
    Use::TRANSFER_WRITE,
    Use::COMPUTE_READ,
    Use::COMPUTE_READ,
    Use::COMPUTE_READ,
    Use::COMPUTE_UNIFORM,
    Use::INDIRECT_COMMAND,
    Use::TRANSFER_READ,
];

fn random_resource(graph: &mut Graph, random: &mut Rng, may_be_import: bool) -> Range {
    let kind = if may_be_import && random.u8(..3) == 0 {
        ResourceKind::import()
    } else {
        ResourceKind::Transient(if random.u8(..5) == 0 { Clearing::Always } else { Clearing::Never })
    };
    graph.add_resource("resource", random.u64(3..12_000) * 4, kind).unwrap()
}

/// A graph with one node to copy, and some resources.
fn random_start(random: &mut Rng) -> (Graph, Vec<Range>) {
    let mut graph = Graph::new("passes", Capabilities::floor().with_buffer_bytes(0));
    let resources = (0..random.usize(1..10)).map(|_| random_resource(&mut graph, random, true)).collect();
    let word = graph.import::<u32>("word", 1).unwrap();
    graph.fill(word, 0).unwrap();
    (graph, resources)
}

/// Adds nodes that declare any accesses to any ranges, whatever their command does.
fn add_nodes(graph: &mut Graph, random: &mut Rng, resources: &[Range], most: usize) {
    let part = |random: &mut Rng, whole: Range| {
        let words = (whole.bytes / 4) as u32;
        let first = random.u32(..words);
        let most = 1 << random.u32(..15);
        whole.words(first, random.u32(1..=(words - first).min(most)))
    };
    for _ in 0..random.usize(1..most) {
        let accesses = (0..random.u32(1..6)).map(|_| {
            let whole = *random.choice(resources).unwrap();
            RangeAccess { range: part(random, whole), uses: *random.choice(&USES).unwrap(), via: Via::Offset }
        });
        graph.nodes.push(Node { accesses: accesses.collect(), ..graph.nodes[0].clone() });
    }
}

fn random_passes(random: &mut Rng) -> Graph {
    let (mut graph, resources) = random_start(random);
    add_nodes(&mut graph, random, &resources, 40);
    graph
}

/// The same around and in two loops, whose bodies have resources of their own too.
fn random_loops(random: &mut Rng) -> Graph {
    let (mut graph, resources) = random_start(random);
    for _ in 0..2 {
        let some: Vec<_> = random.choose_multiple(resources.iter().copied(), 3);
        add_nodes(&mut graph, random, &some, 3);
        for turn in 0..random.usize(1..=2) {
            graph.add_mark(if turn == 0 {
                Mark::Begin(Loop { bound: Bound::Fixed(9), going: None })
            } else {
                Mark::Turn
            });
            let body = |graph: &mut Graph| {
                let mut own = random.choose_multiple(resources.iter().copied(), 3);
                own.extend([(); 2].map(|()| random_resource(graph, random, false)));
                add_nodes(graph, random, &own, 5);
                Ok(())
            };
            graph.scope("loop", |graph| graph.body(body)).unwrap();
        }
        graph.add_mark(Mark::End);
    }
    add_nodes(&mut graph, random, &resources, 3);
    graph
}

#[test]
fn no_round_has_a_hazard_with_another_and_the_checker_would_see_one() {
    let mut caught = 0;
    for seed in 0..150 {
        let mut plan = Plan::new(random_loops(&mut Rng::with_seed(seed))).unwrap();
        assert_eq!(find_hazard(&plan), None, "seed {seed}:\n{plan}");
        // Only a later round can need the barrier that a lone body starts with, once all before the loop is ordered.
        let (begin, is_lone) = (plan.loops[0].begin, plan.loops[0].bodies.len() == 1);
        plan.batches[begin].barrier = plan.batches[plan.loops[0].end].barrier;
        plan.batches[begin + 1].barrier = Barrier::EMPTY;
        caught += usize::from(is_lone && plan.batches[begin].nodes.len() == 1 && find_hazard(&plan).is_some());
    }
    assert!(caught > 20, "only {caught} missing barriers between rounds were caught");
}

/// Built-in operations that feed each other, through chunks and GPU-side lengths.
fn random_operations(random: &mut Rng) -> Graph {
    let tuning = Tuning::of(*random.choice(&[DeviceKind::Hopper, DeviceKind::Software, DeviceKind::Other]).unwrap());
    let mut graph = Graph::new("operations", Capabilities::floor().with_tuning(tuning));
    let len = 1 << random.u32(4..26);
    let mut view = |len: usize| -> View<u32> {
        let whole = if random.bool() {
            graph.import("import", len).unwrap().view()
        } else {
            graph.transient("transient", len).unwrap()
        };
        let cut = if random.u8(..4) == 0 { random.usize(..len) } else { 0 };
        View::concat([whole.slice(cut..).unwrap(), whole.slice(..cut).unwrap()]).unwrap()
    };
    let (mut views, mut counts) = ([len; 5].map(&mut view), [1; 3].map(&mut view));

    for _ in 0..random.usize(1..7) {
        random.shuffle(&mut views);
        random.shuffle(&mut counts);
        let [input, flags, output, ..] = &views;
        let input = &if random.bool() { input.limited_by(&counts[1]).unwrap() } else { input.clone() };
        match random.u8(..6) {
            0 => graph.add(FlagOffsets::new(input, output, &counts[0]).starting_at(&counts[0])),
            1 => graph.add(Scan::sum(input, output)),
            2 => graph.add(Scan::max(input, input).segmented(flags).with_total(&counts[0])),
            3 => graph.add(Reduce::sum(input, &counts[0])),
            4 => graph.add(Compact::new::<u32>(input, flags, output, &counts[0])),
            _ => graph.copy::<u32>(input, output),
        }
        .unwrap();
    }
    graph
}

/// Kernels and raw passes on images' levels and on addresses. Each node must have declared just what it was given.
fn random_resources(random: &mut Rng) -> Graph {
    let mut graph = Graph::new("resources", Capabilities::floor());
    let info = ImageInfo::new_2d(ImageFormat::R32Float, [8, 8]).with_levels(3);
    let mut images = [(); 2].map(|()| graph.import_image("image", info).unwrap());
    let import = graph.import::<u32>("import", 100).unwrap().view();
    let mut views = [
        import,
        graph.uninitialized_transient("one", 100).unwrap(),
        graph.uninitialized_transient("other", 100).unwrap(),
    ];
    for _ in 0..random.usize(2..12) {
        random.shuffle(&mut images);
        random.shuffle(&mut views);
        let [level, target] = images.map(|image| image.level(random.usize(..3)).unwrap());
        let source = if random.bool() { ImageView::from(images[0]) } else { level };
        let (kernel, [read, written, _]) = (Kernel::new("kernel", 1, ""), &views);
        // SAFETY: it records nothing.
        let raw = unsafe { Pass::new("raw", |_| {}) };
        let [read_words, written_words] = [read, written].map(|view| view.elements.whole().unwrap());
        let (added, want) = match random.u8(..6) {
            0 => (
                graph.add(kernel.sampled_image("a", source).output_image("b", target)),
                [source.range(), target.range()],
            ),
            1 => {
                (graph.add(kernel.input_image("a", level).output_address("b", written)), [level.range(), written_words])
            }
            2 => (graph.add(kernel.input_address("a", read).update_image("b", target)), [read_words, target.range()]),
            3 => (graph.add(kernel.also_reads(read).also_writes(written)), [read_words, written_words]),
            4 => (
                graph.add(raw.address(read, Use::FRAGMENT_SHADER_READ).image(target, Use::COLOR_ATTACHMENT)),
                [read_words, target.range()],
            ),
            _ => (
                graph.add(raw.image(source, Use::TRANSFER_READ).buffer(written, Use::TRANSFER_WRITE)),
                [source.range(), written_words],
            ),
        };
        added.unwrap();
        let mut declared: Vec<_> =
            graph.nodes.last().unwrap().accesses.iter().map(|own| (own.uses.writes(), own.range)).collect();
        declared.sort_by_key(|own| own.0);
        assert_eq!(declared, [(false, want[0]), (true, want[1])]);
    }
    graph
}

fn random_plans() -> impl Iterator<Item = (u64, Plan)> {
    (0..500).map(|seed| {
        let make =
            [random_operations, random_passes, random_resources, random_passes, random_passes][seed as usize % 5];
        (seed, Plan::new(make(&mut Rng::with_seed(seed))).unwrap())
    })
}

#[test]
fn no_plan_has_a_hazard() {
    let mut aliased = 0;
    for (seed, plan) in random_plans() {
        assert_eq!(find_hazard(&plan), None, "seed {seed}:\n{plan}");
        let transients = plan
            .graph
            .resources
            .iter()
            .zip(&plan.uses)
            .filter(|(resource, uses)| matches!(resource.kind, ResourceKind::Transient { .. }) && !uses.is_empty());
        aliased += usize::from(plan.scratch_bytes() < transients.map(|(resource, _)| resource.bytes).sum());
    }
    assert!(aliased > 40, "only {aliased} plans share scratch");
}

#[test]
fn removing_or_narrowing_any_one_barrier_is_caught() {
    let mut removed = 0;
    for (seed, mut plan) in random_plans() {
        assert_eq!(find_hazard(&plan), None);
        for batch in 1..plan.batches.len() {
            let whole = plan.batches[batch].barrier;
            let narrowed = whole.makes_visible.singles();
            let narrowed = narrowed.map(|one| Barrier { makes_visible: whole.makes_visible.without(one), ..whole });
            for weaker in narrowed.chain([Barrier::EMPTY]) {
                plan.batches[batch].barrier = weaker;
                assert!(find_hazard(&plan).is_some(), "seed {seed}: batch {batch} would do with {weaker:?}:\n{plan}");
            }
            plan.batches[batch].barrier = whole;
            removed += 1;
        }
    }
    assert!(removed > 1000, "only {removed} barriers were tried");
}

#[test]
fn moving_any_node_to_an_earlier_batch_is_caught() {
    for (seed, mut plan) in random_plans().take(100) {
        for batch in 1..plan.batches.len() {
            // The fills that clear come last in their batch, and as late as they can.
            let node = plan.batches[batch].nodes.remove(0);
            plan.batches[batch - 1].nodes.push(node);
            assert!(find_hazard(&plan).is_some(), "seed {seed}: node {node} could run earlier");
            plan.batches[batch - 1].nodes.pop();
            plan.batches[batch].nodes.insert(0, node);
        }
    }
}

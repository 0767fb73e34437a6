//! Small graphs whose plans are stated in full.

use crate::capabilities::Capabilities;
use crate::graph::{Graph, Use, View};
use crate::ops::{FlagOffsets, Reduce};
use crate::plan::{Barrier, Plan};
use crate::tuning::{DeviceKind, Tuning};
use crate::usage::BufferUsage;

fn imports<const N: usize>(names: [&str; N], len: usize) -> (Graph, [View<u32>; N]) {
    let mut graph = Graph::new("example", Capabilities::floor());
    let views = names.map(|name| graph.import(name, len).unwrap().view());
    (graph, views)
}

fn text(graph: Graph) -> String {
    Plan::new(graph).unwrap().to_string()
}

#[test]
fn independent_nodes_share_a_batch_and_barriers_are_narrow() {
    let (mut graph, [a, b, c, d]) = imports(["a", "b", "c", "d"], 100);
    graph.copy::<u32>(&a, &b).unwrap();
    graph.fill(&a, 1u32).unwrap();
    graph.fill(&c, 2u32).unwrap();
    graph.copy::<u32>(&a, &d).unwrap();
    let want = "\
example: 4 dispatches, 2 barriers, 0 bytes of scratch
  copy/copy x1 over 100: [a] -> [b]
  fill/fill x1 over 100: [] -> [c]
barrier: compute read -> compute write, execution only
  fill/fill x1 over 100: [] -> [a]
barrier: compute write -> compute read
  copy/copy x1 over 100: [a] -> [d]
";
    assert_eq!(text(graph), want);
}

#[test]
fn a_gpu_side_length_becomes_an_indirect_command() {
    let (mut graph, [a, b]) = imports(["a", "b"], 1 << 24);
    let count = graph.parameter::<u32>("count").unwrap();
    graph.copy::<u32>(a.limited_by(count).unwrap(), &b).unwrap();
    let want = "\
example: 2 dispatches, 1 barrier, 16 bytes of scratch
  copy/group counts x1 over up to 16777216: [count] -> [copy/group counts]
barrier: compute write -> indirect command
  copy/copy x1 over up to 16777216: [a, count, copy/group counts] -> [b]
transient copy/group counts: 16 bytes
";
    assert_eq!(text(graph), want);
}

#[test]
fn ranges_that_could_share_a_descriptor_block_conflict() {
    let barriers = |gap: usize| {
        let (mut graph, [a]) = imports(["a"], 1000);
        graph.fill(a.slice(..100).unwrap(), 1u32).unwrap();
        graph.fill(a.slice(100 + gap..).unwrap(), 2u32).unwrap();
        Plan::new(graph).unwrap().barriers()
    };
    assert_eq!([0, 62, 63].map(barriers), [1, 1, 0]);
}

#[test]
fn transients_share_memory_once_their_lifetimes_end() {
    let (mut graph, [first, last]) = imports(["first", "last"], 1024);
    let mut previous = first;
    for _ in 0..10 {
        let next = graph.transient("step", 1024).unwrap();
        graph.copy::<u32>(&previous, &next).unwrap();
        previous = next;
    }
    graph.copy::<u32>(previous, last).unwrap();
    graph.transient::<u32>("unused", 1 << 20).unwrap();
    assert_eq!(Plan::new(graph).unwrap().scratch_bytes(), 2 * 4096);
}

#[test]
fn one_fill_clears_all_zeroed_transients_first() {
    let (mut graph, [a, b]) = imports(["a", "b"], 10);
    for target in [a, b] {
        let zeros = graph.zeroed_transient("zeros", 10).unwrap();
        graph.copy::<u32>(zeros, target).unwrap();
    }
    let want = "\
example: 3 dispatches, 1 barrier, 296 bytes of scratch
  clear/fill x1 over 74: [] -> [zeroed]
barrier: compute write -> compute read
  copy/copy x1 over 10: [zeros] -> [a]
  copy/copy x1 over 10: [zeros] -> [b]
transient zeros: 40 bytes
transient zeros: 40 bytes
transient zeroed: 296 bytes
";
    assert_eq!(text(graph), want);
}

#[test]
fn scratch_and_boards_are_hazards_against_the_previous_run_whatever_is_declared() {
    let entry = |kind: DeviceKind, len: usize| {
        let mut graph = Graph::new("example", Capabilities::floor().with_tuning(Tuning::of(kind)));
        let [input, result] = [len, 1].map(|len| graph.import::<u32>("words", len).unwrap());
        for import in [input, result] {
            graph.declare_use(import, Use::NONE, Use::NONE).unwrap();
        }
        graph.add(Reduce::sum(input, result)).unwrap();
        let (entry, exit) = Plan::new(graph).unwrap().boundary(true, Use::NONE, Use::NONE);
        assert_eq!(exit, Barrier::EMPTY);
        entry
    };
    assert_eq!(entry(DeviceKind::Other, 10), Barrier::EMPTY);
    let want = Barrier {
        waits_for: Use::COMPUTE,
        blocks: Use::COMPUTE,
        makes_available: Use::COMPUTE_WRITE,
        makes_visible: Use::COMPUTE,
    };
    assert_eq!(entry(DeviceKind::Other, 1 << 20), want);
    // This one has a board, and no scratch.
    assert_eq!(entry(DeviceKind::Hopper, 1 << 20), want);
}

#[test]
fn a_run_that_reads_and_writes_an_import_in_two_stages_is_chained_to_the_next_through_the_declared_reader() {
    let mut graph = Graph::new("example", Capabilities::floor());
    let words = graph.import::<u32>("words", 4).unwrap();
    graph.fill(words, 1).unwrap();
    // SAFETY: it records nothing.
    graph.add(unsafe { crate::raw::Pass::new("copy", |_| {}) }.buffer(words, Use::TRANSFER_READ)).unwrap();
    graph.declare_use(words, Use::VERTEX_INPUT, Use::VERTEX_INPUT).unwrap();
    let (entry, exit) = Plan::new(graph).unwrap().boundary(true, Use::NONE, Use::NONE);
    let both = Use::COMPUTE_WRITE | Use::TRANSFER_READ;
    assert_eq!(
        [exit.waits_for, exit.blocks, entry.waits_for, entry.blocks],
        [both, Use::VERTEX_INPUT, Use::VERTEX_INPUT, both]
    );
}

#[test]
fn built_in_operations_need_only_storage_usage() {
    let mut graph = Graph::new("example", Capabilities::floor());
    let [flags, offsets, count, live, unused] =
        [1 << 24, 1 << 24, 1, 1, 1].map(|len| graph.import::<u32>("words", len).unwrap());
    graph.add(FlagOffsets::new(flags.limited_by(live).unwrap(), offsets, count)).unwrap();
    let plan = Plan::new(graph).unwrap();
    assert_eq!([flags, offsets, count, live].map(|import| plan.usage(import)), [BufferUsage::STORAGE; 4]);
    assert_eq!(plan.usage(unused), BufferUsage::NONE);
}

#[test]
fn names_stay_plain_text_in_mermaid_and_in_print() {
    let (mut graph, [a, b]) = imports(["a\"] --> x\nend\0", "<b>`#1;`"], 4);
    graph.add_named("%%{init}%%\r", Reduce::sum(a, b)).unwrap();
    let plan = Plan::new(graph).unwrap();
    let want = r##"flowchart TD
  r0[("a#34;#93; --#62; x#92;nend#92;u#123;0#125;")]
  r1[("#60;b#62;#96;#35;1#59;#96;")]
  subgraph b0["batch 0"]
    n0["#37;#37;#123;init#125;#37;#37;#92;r/total"]
  end
  r0 --> n0
  n0 --> r1
"##;
    assert_eq!(plan.to_mermaid(), want);
    assert_eq!(plan.to_string().lines().count(), 2);
}

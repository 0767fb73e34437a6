//! Arguments that are refused when an operation is added. No device is needed.

use ashsift::{
    Capabilities, Compact, DrawIndirectCommand, Error, FlagOffsets, Flags, Graph, Plan, Reduce, Scan, SegmentOffsets,
    SegmentOffsetsOutputs, View,
};

use crate::support::assert_refused;

fn graph_with<const N: usize>(imports: [(&str, usize); N]) -> (Graph, [View<u32>; N]) {
    let mut graph = Graph::new("cull", Capabilities::floor());
    let views = imports.map(|(name, len)| graph.import(name, len).unwrap().view());
    (graph, views)
}

#[test]
fn a_short_output_is_refused_with_the_place_and_the_numbers() {
    let (mut graph, [flags, offsets, count]) = graph_with([("flags", 128), ("offsets", 100), ("count", 1)]);
    let error = graph.add_named("visible", FlagOffsets::new(flags, offsets, count)).unwrap_err();
    assert_eq!(error.to_string(), r#"cull/visible: "offsets" holds 100 elements, but "flags" has 128"#);
}

#[test]
fn wrong_lengths_are_refused_by_the_arguments_name() {
    let (mut graph, [a, b, c, d, short, one, none]) =
        graph_with([("a", 8), ("b", 8), ("c", 8), ("d", 8), ("short", 7), ("one", 1), ("none", 0)]);
    assert_refused(graph.add(Scan::sum(&a, &short)), &["cull/scan", r#""output" (in "short") holds 7"#]);
    assert_refused(graph.add(Scan::sum(&a, &b).segmented(&short)), &[r#""segment_flags""#, "7 elements", "8"]);
    assert_refused(graph.add(Reduce::sum(&a, &none)), &[r#""result" holds 0"#]);
    assert_refused(graph.add(Compact::new::<u32>(&short, &a, &b, &one)), &[r#""input""#, "7 elements"]);
    assert_refused(
        graph.add(Compact::new::<u32>(&a, &b, &c, &one).with_column::<u32>(&a, &short)),
        &[r#""output of column 2""#],
    );
    assert_refused(graph.copy::<u32>(&a, &short), &["cull/copy", r#""target""#]);
    let outputs = SegmentOffsetsOutputs { segment_indices: c, segment_offsets: d, segment_count: one };
    assert_refused(graph.add(SegmentOffsets::new(&a, &b, &a, outputs)), &[r#""segment_offsets""#, "needs 9"]);
}

#[test]
fn an_output_that_overlaps_anything_is_refused() {
    let (mut graph, [words, other, count]) = graph_with([("words", 20), ("other", 20), ("count", 1)]);
    let part = |first: usize, len: usize| words.slice(first..first + len).unwrap();
    assert_refused(
        graph.add(Scan::sum(part(0, 10), part(9, 10))),
        &[r#""output" is written, but overlaps "input" at byte 36 of "words""#],
    );
    assert_refused(graph.add(FlagOffsets::new(&words, &words, &count)), &[r#""offsets""#, r#""flags""#]);
    assert_refused(graph.add(FlagOffsets::new(&other, &words, part(19, 1))), &[r#""count""#, r#""offsets""#]);
    assert_refused(graph.add(FlagOffsets::new(&other, &words, &count).starting_at(part(3, 1))), &[r#""start""#]);
    assert_refused(graph.add(Compact::new::<u32>(&words, &other, &words, &count)), &[r#""output""#, r#""input""#]);
    assert_refused(
        graph.add(Compact::indices(other.limited_by(&count).unwrap(), &words, &count)),
        &[r#""count""#, "GPU-side length"],
    );
    assert_refused(graph.fill(View::concat([part(0, 5), part(4, 5)]).unwrap(), 0u32), &["overlaps itself"]);
    // Inputs may overlap each other, and outputs may touch.
    graph.add(Compact::new::<u32>(part(0, 10), part(0, 10), part(10, 10), &count)).unwrap();
}

#[test]
fn views_of_another_graph_are_refused() {
    let (mut graph, [flags, offsets, count]) = graph_with([("flags", 4), ("offsets", 4), ("count", 1)]);
    let (_, [foreign, _, foreign_count]) = graph_with([("flags", 4), ("offsets", 4), ("count", 1)]);
    assert_refused(graph.add(FlagOffsets::new(&foreign, &offsets, &count)), &[r#""flags" is a view of another graph"#]);
    assert_refused(graph.add(FlagOffsets::new(&flags, &offsets, &foreign_count)), &[r#""count""#, "another graph"]);
    assert_refused(
        graph.add(FlagOffsets::new(flags.limited_by(foreign_count).unwrap(), &offsets, &count)),
        &[r#""flags""#, "another graph"],
    );
}

#[test]
fn limits_must_agree_and_come_last() {
    let (mut graph, [a, b, first, second]) = graph_with([("a", 4), ("b", 4), ("first", 1), ("second", 1)]);
    let limited = a.limited_by(&first).unwrap();
    assert_refused(graph.add(Scan::sum(&limited, b.limited_by(&second).unwrap())), &["different counts"]);
    assert_refused(graph.add(Scan::sum(&limited, a.limited_by(&second).unwrap())), &["different counts"]);
    assert_refused(limited.slice(..1), &["cannot be sliced"]);
    assert_refused(View::concat([&limited, &b]), &["cannot be concatenated"]);
    assert_refused(limited.limited_by(&second), &["limited again"]);
    assert_refused(a.limited_by(&b), &["one u32", "4 elements"]);
    assert_refused(Flags::packed(&limited, 0, 1), &["apply limited_by to the flags"]);
}

#[test]
fn parameters_are_read_only() {
    let (mut graph, [a]) = graph_with([("a", 4)]);
    let parameter = graph.parameter::<u32>("setting").unwrap();
    assert_refused(graph.add(Reduce::sum(&a, parameter)), &[r#""result" is written"#, r#""setting""#, "read-only"]);
}

#[test]
fn views_that_cannot_exist_are_refused() {
    let (mut graph, [a, huge]) = graph_with([("a", 5), ("huge", 1 << 28)]);
    assert_refused(a.slice(3..6), &["3..6", "5 elements"]);
    assert_refused(a.slice(..=usize::MAX), &["5 elements"]);
    assert_refused(a.cast::<[u32; 2]>(), &["20 bytes", "8-byte"]);
    assert_refused(a.cast::<u8>(), &["multiple of 4"]);
    assert_refused(Flags::packed(&a, 7, 154), &["154 packed flags", "5 words"]);
    assert_refused(Flags::packed(&a, usize::MAX, 2), &["do not fit"]);
    assert_refused(Flags::concat([Flags::from(&a), Flags::packed(&a, 0, 1).unwrap()]), &["packed"]);
    assert_refused(graph.import::<u16>("halves", 2), &[r#"cull: "halves""#, "2 bytes"]);
    assert_refused(graph.transient::<DrawIndirectCommand>("draws", 2).unwrap().instance_count(), &["one command"]);
    assert!(matches!(View::concat(vec![huge; 16]), Err(Error::TooLarge { .. })));
    assert!(matches!(graph.transient::<u32>("long", usize::MAX), Err(Error::TooLarge { .. })));
    assert_refused(graph.import::<u32>("big", (1 << 28) + 1), &["one buffer holds at most 1073741824"]);

    let (wide, kept) = (graph.transient::<[u32; 65]>("wide", 5).unwrap(), graph.transient("kept", 5).unwrap());
    let count = graph.transient("count", 1).unwrap();
    assert_refused(graph.add(Compact::new::<[u32; 65]>(wide, &a, kept, count)), &["260 bytes", "256"]);
}

#[test]
fn the_longest_view_plans_within_the_floor() {
    let mut graph = Graph::new("longest", Capabilities::floor());
    let [a, b, c] = [(); 3].map(|()| graph.transient::<u32>("words", u32::MAX as usize).unwrap());
    let count = graph.transient("count", 1).unwrap();
    graph.add(FlagOffsets::new(&a, &b, &count)).unwrap();
    graph.add(Scan::sum(&a, &c).segmented(&b)).unwrap();
    graph.add(Reduce::sum(&c, &count)).unwrap();
    graph.add(Compact::new::<u32>(&a, &b, &c, &count)).unwrap();
    assert!(Plan::new(graph).unwrap().scratch_bytes() >= 2 * 4 * u64::from(u32::MAX));
}

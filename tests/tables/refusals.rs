//! What is refused before anything runs, and how tables print.

use ashsift::table::{ElementType, Format, Layout, Operand};
use ashsift::{Capabilities, Error, Graph, Plan, Table, View};

use crate::support::assert_refused;

fn floats(len: usize, size: usize) -> Table {
    Table::new(vec![1.0f32; len * size], Format::new(ElementType::F32, size)).unwrap()
}

#[test]
fn an_ill_formed_call_names_itself_and_its_operands_shapes() {
    let (a, b, starts) = (floats(6, 3).named("a"), floats(4, 2), |starts: &[i32]| Table::from_rows(starts));
    let (mask, other_mask) = (a.norm().lt(1), a.norm().lt(1));
    for (table, message) in [
        (&a + &b, "add(\"a\": f32x3[6], f32x2[4]): the lengths 6 and 4 differ"),
        (b.dot([1, 2, 3]), "dot(f32x2[4], constant f32x3): the row sizes differ"),
        (b.equal_all(1), "equal_all(f32x2[4], constant f32): the row sizes differ"),
        (b.select([1, 2, 3], 0), "select(f32x2[4], constant i32x3, constant i32): each operand must have size 1"),
        (b.swizzle(&[0, usize::MAX]), "there is no column 18446744073709551615"),
        (b.swizzle(&[]), "swizzle(f32x2[4], []): a row needs at least one element"),
        (a.gather(&b), "the ids must have size 1"),
        (b.filter(&b), "filter(f32x2[4], f32x2[4]): the mask must have size 1"),
        (a.filter(&mask) + a.filter(&other_mask), "f32x3[at most 6]): the operands are not filtered by the same mask"),
        (a.filter(&mask) + &a, "not filtered by the same mask; filter both"),
        (floats(0, 2).extent(), "extent(f32x2[0]): there are no rows"),
        (b.fround(), "fround(f32x2[4]): the table must hold f64 data"),
        (Table::from_rows(&[[1.0, 2.0]]) * 2, "multiply(f64x2[1], constant f32): f64 data must go through fround"),
        (&b * Table::constant(1.0), "write 1.0f32"),
        (&b - b.sum(), "broadcast"),
        (Table::constant(1.0).gather(0).sum(), "sum(constant f64): f64 data"),
        (b.broadcast(), "broadcast(f32x2[4]): there must be exactly one row"),
        (Table::interleave([&b; 0]), "interleave(): there is nothing to interleave"),
        (Table::sequence_from(4, 1, 0), "sequence(4, 1, 0): the step is 0"),
        (starts(&[1, 2]).segmented_map(4), "segmented_map(i32[2], 4): the first start is 1, not 0"),
        (starts(&[0, 2, -1]).segmented_map(4), "the starts fall from 2 to -1 in row 2"),
        (starts(&[0, 5]).segmented_map(4), "the start 5 in row 1 exceeds the count"),
        (Table::from_rows(&[7u8]) / 256, "a literal in divide, beside u8[1]: 256 does not fit u8"),
        (Table::from_rows(&[7u32]) / [2, -1], ": -1 does not fit u32"),
        (300 / Table::from_rows(&[7i8]), ": 300 does not fit i8"),
        (&b + [0.0f32; 0], "a literal in add, beside f32x2[4]: a row needs at least one element"),
        (&b & 1, "bitwise_and(f32x2[4], constant f32): it takes integers"),
        (Table::sequence(4) << 0.5, "it takes integers"),
        (b.from_bits(), "from_bits(f32x2[4]): it takes integers of 32 or 64 bits"),
        (b.quantize(ElementType::F32), "quantize(f32x2[4], f32): only integers can be normalized"),
        (b.cross(&b), "cross(f32x2[4], f32x2[4]): the rows must have size 3"),
        (a.transform([0; 12]), "constant f32x12): the matrix must have 9 elements, or 16 to move points"),
        (a.sort_by(&b), "sort_by(\"a\": f32x3[6], f32x2[4]): the lengths 4 and 6 differ"),
        (
            a.top_k_by(&a.filter(&mask), 2),
            "top_k_by(\"a\": f32x3[6], f32x3[at most 6], 2): the operands are not filtered",
        ),
        (a.filter(&mask).slice(1..) + a.filter(&mask).slice(..5), "the operands are sliced differently"),
        (&b * [[1, 0], [0, 1]], "multiply takes no matrix or rotation; to apply one to each row, call transform"),
        (a.group_by(&b).keys(), "group_by(\"a\": f32x3[6], f32x2[4]): the lengths 4 and 6 differ"),
        (a.group_by(&b).of(&b).sum(), "group_by(\"a\": f32x3[6], f32x2[4]): the lengths"),
        (b.group_by(&b).of(&a).max(), "group_by(\"a\": f32x3[6], f32x2[4]): the lengths 6 and 4 differ"),
        (b.group_by(&b).count() + b.group_by(&b).count(), "equal masks or groupings are not enough"),
        (b.cast(ElementType::F64).group_by(&b).sum(), "sum(f64x2[4]): f64 data must go through"),
        (b.cast(ElementType::F64).mean(), "mean(f64x2[4]): f64 data must go through"),
        (floats(0, 2).min(), "min(f32x2[0]): there are no rows"),
        (floats(0, 2).argmax(), "argmax(f32x2[0]): there are no rows"),
        (b.searchsorted(1), "searchsorted(f32x2[4], constant f32): the table and the needles must have size 1"),
        (Table::from(vec![1u64]).searchsorted(0.5), "no type holds both u64 and f32"),
        (b.histogram(0, 0..=1), "histogram(f32x2[4], 0, 0..=1): there are no bins"),
        (b.histogram(4, 0.5..=f32::INFINITY), "4, 0.5..=inf): the ends must be finite"),
        (b.lt(0).histogram(4, 3..=3), "the first end must be below the second"),
        (b.histogram(4, b.min()..=b.max()), "the ends must be numbers; for ends on the GPU, use histogram_by"),
        (b.histogram_by(&floats(1, 1)), "the edges must be one column of two rows or more"),
        (b.histogram_by(&mask.nonzero()), "the edges cannot have a GPU-side length"),
        (b.bincount(3), "bincount(f32x2[4], 3): it takes integers"),
        (b.nonzero(), "nonzero(f32x2[4]): the mask must have size 1"),
        (b.repeat(2), "repeat(f32x2[4], 2): there must be exactly one row"),
        (Table::concat([&a, &b]), "concat(\"a\": f32x3[6], f32x2[4]): the row sizes differ"),
        (Table::concat([&b; 0]), "concat(): there is nothing to join"),
        (a.scatter(&b, 0), "the ids must have size 1"),
        (a.scatter(0, &b), "the values must have the table's size, or size 1"),
        (a.scatter(Table::sequence(5), &a), "the lengths 5 and 6 differ"),
        (a.scatter_add(0, 1), "it takes integers of up to 32 bits; for others, use group_by"),
    ] {
        assert_refused(table.check(), &[message]);
        // Later calls pass the first error on.
        assert_refused((1.0 + table.sin().named("later").sum()).properties(), &[message]);
    }
}

#[test]
fn sizes_beyond_the_limits_are_too_large() {
    let (wide, one) = (floats(1, 64), floats(1, 1));
    let names: Vec<_> = (0..13).map(|index| format!("x{index}")).collect();
    let operands: Vec<_> = names.iter().map(|name| (name.as_str(), &one)).collect();
    for (table, message) in [
        (Table::from_rows(&[[0u8; 65]]), "a row would have 65 elements, but one holds at most 64"),
        (Table::interleave([&wide, &one]), "interleave(f32x64[1], f32[1]): a row would have 65"),
        (one.swizzle(&[0; 65]), "65 elements"),
        (&one + [0; 65], "65 elements"),
        (Operand::from([0; 65]).into(), "65 elements"),
        (one.histogram(usize::MAX, 0..=1), "at most 16777216 bins"),
        (one.repeat(usize::MAX), "a table holds at most"),
        (Table::concat([&one.repeat(u32::MAX as usize), &one]), "there are 4294967296 rows"),
        (Table::sequence(1 << 32), "there are 4294967296 rows, but a table holds at most 4294967295"),
        (Table::custom(Format::of::<f32>(), "x0", &operands), "13 operands, but it takes at most 12"),
        (Table::custom(Format::of::<f32>(), &" ".repeat(16385), &[]), "16385 bytes, but may have 16384"),
    ] {
        assert!(matches!(table.check(), Err(Error::TooLarge { .. })), "{table}");
        assert_refused(table.check(), &[message]);
    }

    let mut graph = Graph::new("test", Capabilities::floor());
    let target = graph.import::<f32>("target", 1).unwrap();
    let chain = (0..100_000).fold(one, |chain, _| chain.abs());
    assert_refused(graph.add(chain.write_to(target)), &["100001 tables", "at most 100000"]);
    assert_refused(chain.gather(Table::sequence(2)).values::<u8>(), &["f32, which is not made of u8"]);
}

#[test]
fn a_layout_must_be_aligned_and_within_its_data() {
    let pair = || Layout::new(Format::of::<[u16; 2]>());
    for (layout, message) in [
        (
            pair().len(3).name("uv"),
            "the table \"uv\": 3 rows of u16x2, from byte 0 on and 4 bytes apart, end at byte 12",
        ),
        (pair().byte_offset(12), "but the data has 10"),
        (pair().byte_offset(usize::MAX - 1).len(2), "but the data has 10"),
        (pair().byte_offset(8).constant(), "end at byte 12"),
        (pair(), "10 bytes are no whole number of 4-byte rows"),
        (pair().byte_stride(2), "a stride of 2 bytes is less than a row of u16x2"),
        (pair().byte_stride(5), "must be multiples of 2"),
        (pair().byte_offset(1), "start at byte 1"),
        (pair().byte_stride(usize::MAX), "can be at most 1073741824"),
        (pair().len(usize::MAX), "a table holds at most"),
        (pair().len(2).constant(), "a constant table has 1 row, not 2"),
        (Format::of::<f32>().normalized().into(), "only integers can be normalized"),
        (Format::new(ElementType::F32, usize::MAX).into(), "at most 64"),
    ] {
        assert_refused(Table::new(&[0u8; 10], layout), &[message]);
    }
    assert_eq!(Table::new(&[0u8; 10], pair().byte_stride(6)).unwrap().properties().unwrap().len, 2);

    let kept = Table::sequence(8).filter(&Table::sequence(8));
    assert_refused(Table::new(&kept, Format::of::<u8>()), &["GPU-side length", "4-byte elements"]);
}

#[test]
fn a_target_that_does_not_suit_leaves_the_graph_as_it_was() {
    let mut graph = Graph::new("frame", Capabilities::floor());
    let (input, output) = (graph.import::<f32>("input", 8).unwrap(), graph.import::<f32>("output", 8).unwrap());
    let (count, scale) = (graph.import::<u32>("count", 1).unwrap(), graph.parameter::<f32>("scale").unwrap());
    let foreign = Graph::new("other", Capabilities::floor()).import::<f32>("foreign", 8).unwrap();
    let table = Table::from_view(input) * 2;
    let halves = View::concat([input.slice(5..).unwrap(), input.slice(..5).unwrap()]).unwrap();
    let pairs = Table::new(halves, Format::of::<[f32; 2]>()).unwrap();
    for (operation, message) in [
        (table.write_to(output.slice(1..).unwrap()), "frame/table: the target of f32[8]: 8 rows of f32"),
        (table.lt(1).write_to(output), "the table's rows are u32, which is not made of f32"),
        (table.write_to(input), "\"target\" is written, but overlaps \"the table's data\""),
        (table.write_to(foreign), "another graph"),
        (Table::from_view(foreign).write_to(output), "stands on a view of another graph"),
        (table.sum().write_to(scale), "read-only"),
        (table.write_to(output).with_count(input.view().cast().unwrap()), "\"count\" is written, but overlaps"),
        (table.filter(&table).write_to(output.limited_by(count).unwrap()), "so has the filtered table"),
        (table.write_strided(output, 2, 4), "multiples of 4"),
        (pairs.write_to(output), "row 1 of f32x2 crosses the end of a chunk at byte 12"),
        (table.dot([1, 2]).write_to(output), "dot(f32[8], constant f32x2)"),
    ] {
        assert_refused(graph.add(operation), &[message]);
    }
    assert_eq!(Plan::new(graph).unwrap().dispatches(), 0);
}

#[test]
fn a_table_prints_its_name_or_its_expression() {
    let x = floats(2, 3).named("x");
    let expression = (&x + [1, 2]).swizzle(&[1, 0]).cast(ElementType::U8).gather(Table::sequence(2));
    assert_eq!(expression.to_string(), "gather(sequence(2, 0, 1), cast(swizzle(add(x, constant f32x2), [1, 0]), u8))");
    assert_eq!((expression.name(), expression.named("y").to_string().as_str()), (None, "y"));
    assert!(x.dot(1).to_string().starts_with("ill-formed table: dot("));

    let diamond = (0..200).fold(x.named("é"), |table, _| &table * &table);
    assert!(diamond.to_string().len() < 400 && diamond.to_string().ends_with("..."));
}

#[test]
fn names_stay_plain_text() {
    let name = "a\"b\nc\0d";
    let table = floats(2, 1).named(name);
    assert_eq!((table.name(), table.to_string().as_str()), (Some(name), "a\"b\\nc\\u{0}d"));
    assert_refused(table.dot([1, 2]).check(), &[r#"dot("a\"b\nc\0d": f32[2]"#]);

    let custom = |name, expression| Table::custom(Format::of::<f32>(), expression, &[("x", &table), (name, &table)]);
    assert_refused(custom(name, "x").check(), &[r#""a\"b\nc\0d" of an operand is not a GLSL identifier"#]);
    assert_refused(custom("in", "x").check(), &["is reserved in GLSL"]);
    assert_refused(custom("x", "x").check(), &["two operands are named \"x\""]);
    assert_refused(custom("y", "x\0").check(), &["NUL"]);
}

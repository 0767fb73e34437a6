//! One use of each operation, with its result from the CPU. `check_device` runs these, and
//! `tests/portability` compiles them for other GPUs. A new operation adds a row to [`CASES`].

mod kernels;
mod keyed;

use ashsift::table::ElementType;
use ashsift::{
    Compact, FlagOffsets, Reduce, Repeat, Result, Scalar, Scan, SegmentOffsets, SegmentOffsetsOutputs, SegmentedLayout,
    SegmentedLayoutOutputs, Table, View,
};
use bytemuck::Pod;

use crate::rig::{Cut, Rig};
use crate::{random_flags, random_words, reference};

pub type Case = fn(&mut Setup) -> Result<()>;

pub const CASES: &[(&str, Case)] = &[
    ("fill and copy", fill_and_copy),
    ("FlagOffsets", |setup| flag_offsets(setup, None)),
    ("FlagOffsets of bits", |setup| flag_offsets(setup, Some(5))),
    ("Scan of u32 sums", |setup| scan(setup, Scan::sum, None, &U32_SUM)),
    ("Scan of f32 sums", |setup| scan(setup, Scan::sum, None, &F32_SUM)),
    ("Scan of f32 weights", |setup| scan(setup, |input, output| Scan::sum(input, output).monotonic(), None, &WEIGHTS)),
    ("Scan of i32 maxima", |setup| scan(setup, Scan::max, None, &I32_MAX)),
    ("Scan of segments' u32 sums", |setup| scan(setup, Scan::sum, Some(0.05), &U32_SUM)),
    ("Scan of segments' f32 minima", |setup| scan(setup, Scan::min, Some(0.001), &F32_MIN)),
    ("Scan of segments' f32 sums", |setup| scan(setup, Scan::sum, Some(0.05), &F32_SUM)),
    ("Scan in place, by bits", scan_in_place),
    ("Reduce of f32 sums", |setup| reduce(setup, Reduce::sum, &F32_SUM)),
    ("Reduce of u32 sums", |setup| reduce(setup, Reduce::sum, &U32_SUM)),
    ("Reduce of f32 minima", |setup| reduce(setup, Reduce::min, &F32_MIN)),
    ("Compact", compact::<1>),
    ("Compact of 12 bytes", compact::<3>),
    ("Compact of 16 bytes", compact::<4>),
    ("Compact of indices, by bits", compact_indices),
    ("SegmentOffsets", segment_offsets),
    ("SegmentedLayout", segmented_layout),
    ("Sort of u32", |setup| keyed::sort::<u32>(setup, false, None)),
    ("Sort of f32", |setup| keyed::sort::<f32>(setup, false, None)),
    ("Sort of i32, with a column", |setup| keyed::sort::<i32>(setup, true, None)),
    ("Sort of u64", |setup| keyed::sort::<u64>(setup, false, None)),
    ("Sort of f64, with a column", |setup| keyed::sort::<f64>(setup, true, None)),
    ("Sort of short segments", |setup| keyed::sort::<f32>(setup, true, Some(20))),
    ("Sort of long segments", |setup| keyed::sort::<u64>(setup, false, Some(3000))),
    ("TopK of f32", keyed::top_k::<f32>),
    ("TopK of i64", keyed::top_k::<i64>),
    ("Histogram", keyed::histogram),
    ("RunLengths", keyed::run_lengths),
    ("ReduceByKey", keyed::reduce_by_key::<u32>),
    ("ReduceByKey of u64", keyed::reduce_by_key::<u64>),
    ("SegmentedReduce", keyed::segmented_reduce),
    ("ArgMin and ArgMax", keyed::arg_extremes),
    ("Search and KeyRanges", keyed::searches),
    ("Partition in 3", |setup| keyed::partition(setup, 3)),
    ("Partition in 256", |setup| keyed::partition(setup, 256)),
    ("Partition in 5,000", |setup| keyed::partition(setup, 5000)),
    ("Expand", keyed::expand),
    ("Gather and Scatter", keyed::gather_and_scatter),
    ("Kernel of cells", kernels::of_cells),
    ("Kernel of atomics", kernels::of_atomics),
    ("Kernel of images", kernels::of_images),
    ("WorkgroupKernel", kernels::of_workgroups),
    ("Compact::filter", kernels::of_predicate),
    ("SpirvKernel under a count", kernels::of_spirv),
    ("Kernel of float atomics", kernels::of_float_atomics),
    ("Repeat", |setup| repeat(setup, false)),
    ("Repeat until done", |setup| repeat(setup, true)),
    ("Table of rows", table_of_rows),
    ("Table filter", table_filter),
    ("Table of quotients and powers", table_of_floats),
    ("Table of 64 bits", table_of_longs),
];

/// A rig, and the shape of the arguments that a case gives it.
pub struct Setup {
    pub rig: Rig,
    pub len: usize,
    pub cut: Cut,
}

impl Setup {
    fn input<T: Pod>(&mut self, name: &str, values: &[T]) -> View<T> {
        self.rig.input(name, values, &self.cut)
    }

    /// An output of `len` elements that must end up starting with `want`.
    fn expected<T: Pod>(&mut self, name: &str, len: usize, want: &[T]) -> View<T> {
        let view = self.rig.output(name, len, &self.cut);
        self.rig.expect(name, want);
        view
    }

    fn result<T: Pod>(&mut self, name: &str, want: &[T]) -> View<T> {
        self.expected(name, want.len(), want)
    }

    fn random<T>(&self, from_word: impl Fn(u32) -> T) -> Vec<T> {
        random_words(1, self.len).into_iter().map(from_word).collect()
    }
}

/// How the CPU combines values, and makes one from a random word.
struct Operator<T> {
    identity: T,
    combine: fn(T, T) -> T,
    from_word: fn(u32) -> T,
}

const U32_SUM: Operator<u32> = Operator { identity: 0, combine: u32::wrapping_add, from_word: |word| word };
const I32_MAX: Operator<i32> = Operator { identity: i32::MIN, combine: i32::max, from_word: |word| word as i32 };
/// These add up exactly in any order.
const F32_SUM: Operator<f32> = Operator { identity: 0.0, combine: |a, b| a + b, from_word: small_float };
const WEIGHTS: Operator<f32> = Operator { from_word: |word| (word % 3) as f32, ..F32_SUM };
const F32_MIN: Operator<f32> = Operator {
    identity: f32::INFINITY,
    combine: f32::min,
    from_word: |word| if word.is_multiple_of(7) { f32::NAN } else { word as f32 },
};

fn small_float(word: u32) -> f32 {
    (word % 20) as f32 - 9.5
}

/// Three rounds of running sums, or two if it ends once a round's number has been more than 0.
fn repeat(setup: &mut Setup, can_end: bool) -> Result<()> {
    let (mut values, rounds) = (setup.random(|word| word), if can_end { 2 } else { 3 });
    let (state, done) = (setup.input("state", &values), setup.rig.graph.transient("done", 1)?);
    for _ in 0..rounds {
        values = values.iter().scan(0u32, |sum, own| Some(std::mem::replace(sum, sum.wrapping_add(*own)))).collect();
    }
    setup.rig.expect("state", &values);
    let repeat = Repeat::new(3, |graph, round| {
        let (now, next) = round.pair(graph, &state)?;
        graph.add(Scan::sum(now, next))?;
        graph.copy(round.index(), &done)
    })
    .with_rounds(setup.result("rounds", &[rounds]));
    setup.rig.graph.add(if can_end { repeat.until(&done) } else { repeat })
}

fn fill_and_copy(setup: &mut Setup) -> Result<()> {
    let values = setup.random(|word| word);
    let (source, copied) = (setup.input("source", &values), setup.result("copied", &values));
    let filled = setup.result("filled", &vec![7u32; setup.len]);
    setup.rig.graph.copy(source, copied)?;
    setup.rig.graph.fill(filled, 7)
}

fn flag_offsets(setup: &mut Setup, packed_at: Option<usize>) -> Result<()> {
    let flags = random_flags(1, setup.len, 0.5);
    let (offsets, count) = reference::flag_offsets(&flags, 0);
    let flags = setup.rig.flags("flags", &flags, packed_at, &setup.cut);
    let operation = FlagOffsets::new(flags, setup.result("offsets", &offsets), setup.result("count", &[count]));
    setup.rig.graph.add(operation)
}

/// `starts` is the share of elements that start a segment.
fn scan<T: Scalar>(
    setup: &mut Setup,
    new: fn(View<T>, View<T>) -> Scan<T>,
    starts: Option<f32>,
    operator: &Operator<T>,
) -> Result<()> {
    let (values, starts) = (setup.random(operator.from_word), starts.map(|share| random_flags(2, setup.len, share)));
    let (want, _) = reference::scan(&values, starts.as_deref(), false, operator.identity, operator.combine);
    let mut scan = new(setup.input("input", &values), setup.result("output", &want));
    if let Some(starts) = starts {
        scan = scan.segmented(setup.input("starts", &starts));
    }
    setup.rig.graph.add(scan)
}

fn scan_in_place(setup: &mut Setup) -> Result<()> {
    let (values, starts) = (setup.random(|word| word), random_flags(2, setup.len, 0.01));
    let (view, flags) = (setup.input("values", &values), setup.rig.flags("starts", &starts, Some(5), &setup.cut));
    setup.rig.expect("values", &reference::scan(&values, Some(&starts), true, 0, u32::wrapping_add).0);
    setup.rig.graph.add(Scan::sum(&view, &view).inclusive().segmented(flags))
}

fn reduce<T: Scalar>(setup: &mut Setup, new: fn(View<T>, View<T>) -> Reduce<T>, operator: &Operator<T>) -> Result<()> {
    let values = setup.random(operator.from_word);
    let want = values.iter().copied().fold(operator.identity, operator.combine);
    let reduce = new(setup.input("input", &values), setup.result("result", &[want]));
    setup.rig.graph.add(reduce)
}

fn compact<const WORDS: usize>(setup: &mut Setup) -> Result<()> {
    let values = setup.random(|word| std::array::from_fn::<_, WORDS, _>(|at| word ^ at as u32));
    let flags = random_flags(2, setup.len, 0.5);
    let kept = reference::compact(&values, &flags);
    let (output, count) = (setup.expected("kept", setup.len, &kept), setup.result("count", &[kept.len() as u32]));
    let compact = Compact::new(setup.input("input", &values), setup.input("flags", &flags), output, count);
    setup.rig.graph.add(compact)
}

/// Under a GPU-side length.
fn compact_indices(setup: &mut Setup) -> Result<()> {
    let (flags, live) = (random_flags(2, setup.len, 0.5), setup.len as u32 / 2);
    let kept = reference::compact(&Vec::from_iter(0..live), &flags);
    let (indices, count) = (setup.expected("kept", setup.len, &kept), setup.result("count", &[kept.len() as u32]));
    let flags = setup.rig.flags("flags", &flags, Some(5), &setup.cut).limited_by(setup.input("live", &[live]))?;
    setup.rig.graph.add(Compact::indices(flags, indices, count))
}

fn segment_offsets(setup: &mut Setup) -> Result<()> {
    let (elements, starts) = (random_flags(1, setup.len, 0.7), random_flags(2, setup.len, 0.1));
    let (indices, offsets) = reference::segments(&elements, &starts, false);
    let outputs = SegmentOffsetsOutputs {
        segment_indices: setup.result("indices", &indices),
        segment_offsets: setup.expected("offsets", setup.len + 1, &offsets),
        segment_count: setup.result("count", &[offsets.len() as u32 - 1]),
    };
    let element_offsets = setup.input("element offsets", &reference::flag_offsets(&elements, 0).0);
    let (elements, starts) = (setup.input("elements", &elements), setup.input("starts", &starts));
    setup.rig.graph.add(SegmentOffsets::new(elements, element_offsets, starts, outputs))
}

fn segmented_layout(setup: &mut Setup) -> Result<()> {
    let [values, elements, starts] =
        [(1, 0.5), (2, 0.7), (3, 0.1)].map(|(seed, share)| random_flags(seed, setup.len, share));
    let (indices, offsets) = reference::segments(&elements, &starts, true);
    let [(value_offsets, value_count), (element_offsets, element_count)] =
        [&values, &elements].map(|flags| reference::flag_offsets(flags, 0));
    let outputs = SegmentedLayoutOutputs {
        value_offsets: setup.result("value offsets", &value_offsets),
        element_offsets: setup.result("element offsets", &element_offsets),
        segment_indices: setup.result("indices", &indices),
        segment_offsets: setup.expected("offsets", setup.len + 1, &offsets),
        value_count: setup.result("value count", &[value_count]),
        element_count: setup.result("element count", &[element_count]),
        segment_count: setup.result("count", &[offsets.len() as u32 - 1]),
    };
    let (values, elements) = (setup.input("values", &values), setup.input("elements", &elements));
    let starts = setup.input("starts", &starts);
    setup.rig.graph.add(SegmentedLayout::new(values, elements, starts, outputs))
}

fn points(setup: &Setup) -> Vec<[f32; 3]> {
    setup.random(|word| [word, word >> 8, word >> 16].map(small_float))
}

fn table_of_rows(setup: &mut Setup) -> Result<()> {
    let points = points(setup);
    let want: Vec<_> = points.iter().map(|point| point.map(|value| (value * 2.0).abs().min(point[0]))).collect();
    let table = Table::from_view(setup.input("points", &points));
    let target = setup.result("rows", &want);
    setup.rig.graph.add((&table * 2.0).abs().minimum(table.swizzle(&[0])).write_to(target))
}

fn table_filter(setup: &mut Setup) -> Result<()> {
    let points = points(setup);
    let want: Vec<_> = points.iter().copied().filter(|[x, y, z]| x * x + y * y + z * z < 100.0).collect();
    let table = Table::from_view(setup.input("points", &points));
    let (target, count) = (setup.expected("near", setup.len, &want), setup.result("count", &[want.len() as u32]));
    setup.rig.graph.add(table.filter(&table.norm().lt(10.0)).write_to(target).with_count(count))
}

fn table_of_floats(setup: &mut Setup) -> Result<()> {
    let values = setup.random(|word| (word % 200 + 1) as f32);
    let want: Vec<_> = values.iter().map(|x| [39.0 / x, x.sqrt(), x * x * x, (x.sin() * 8.0 + 8.5).floor()]).collect();
    let x = Table::from_view(setup.input("values", &values));
    let all = Table::interleave([39.0 / &x, x.sqrt(), x.pow(3), (x.sin() * 8.0 + 8.5).cast(ElementType::U8)]);
    let target = setup.result("rows", &want);
    setup.rig.graph.add(all.write_to(target))
}

fn table_of_longs(setup: &mut Setup) -> Result<()> {
    let values = setup.random(|word| i64::from(word as i32) * 1000);
    let want = [values.iter().map(|value| value / 7).sum::<i64>()];
    let (x, target) = (Table::from_view(setup.input("values", &values)), setup.result("sum", &want));
    setup.rig.graph.add((x / 7).sum().write_to(target))
}

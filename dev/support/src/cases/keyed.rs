//! The cases of sorting and grouping.

use ashsift::*;

use super::{Setup, points};
use crate::grouping as cpu;
use crate::keys::{Key, gathered, order_within, random_keys, random_offsets, stable_order};

pub fn sort<K: Key>(setup: &mut Setup, has_column: bool, segment: Option<usize>) -> Result<()> {
    let (keys, len) = (random_keys::<K>(7, setup.len), setup.len);
    let offsets: Vec<_> = (0..len).step_by(segment.unwrap_or(len + 1)).chain([len]).map(|end| end as u32).collect();
    let order = order_within(&keys, &offsets, false, &None);
    let mut sort = Sort::new(setup.input("keys", &keys), setup.result("sorted", &gathered(&keys, &order)));
    if has_column {
        let points = points(setup);
        sort = sort.with_column(setup.input("points", &points), setup.result("moved", &gathered(&points, &order)));
    }
    if segment.is_some() {
        sort = sort.within(setup.input("offsets", &offsets));
    }
    setup.rig.graph.add(sort)
}

pub fn top_k<K: Key>(setup: &mut Setup) -> Result<()> {
    let keys = random_keys::<K>(7, setup.len);
    let order = &stable_order(&keys, true)[..setup.len.min(100)];
    let (top, count) = (setup.result("top", &gathered(&keys, order)), setup.result("count", &[order.len() as u32]));
    let top_k = TopK::largest(setup.input("keys", &keys), 100, top, count).with_indices(setup.result("indices", order));
    setup.rig.graph.add(top_k)
}

pub fn histogram(setup: &mut Setup) -> Result<()> {
    let (values, edges) = (setup.random(|word| word as f32 / 4e9), cpu::even_edges(0.1, 1.0, 100));
    let want = cpu::histogram(&values, 100, |value| cpu::bin_among(&edges, value));
    let (input, counts) = (setup.input("values", &values), ["even", "by edges"].map(|name| setup.result(name, &want)));
    let edges = setup.rig.graph.constant("edges", &edges)?;
    setup.rig.graph.add(Histogram::even(&input, 0.1, 1.0, &counts[0]))?;
    setup.rig.graph.add(Histogram::with_edges(input, edges, &counts[1]))
}

pub fn reduce_by_key<K: Key>(setup: &mut Setup) -> Result<()> {
    let (keys, values) = (setup.random(|word| K::from_bits((word % 20 == 0).into())), setup.random(|word| word));
    let offsets = cpu::run_offsets(&keys);
    let (heads, sums) = (&offsets[..offsets.len() - 1], cpu::segment_results(&values, &offsets, 0, u32::wrapping_add));
    let (run_keys, sums) =
        (setup.expected("run keys", setup.len, &gathered(&keys, heads)), setup.expected("sums", setup.len, &sums));
    let count = setup.result("count", &[heads.len() as u32]);
    let operation = ReduceByKey::sum(setup.input("keys", &keys), setup.input("values", &values), run_keys, sums, count);
    setup.rig.graph.add(operation)
}

pub fn run_lengths(setup: &mut Setup) -> Result<()> {
    let keys = setup.random(|word| word % 2);
    let offsets = cpu::run_offsets(&keys);
    let runs = RunLengths::new(setup.input("keys", &keys), setup.result("count", &[offsets.len() as u32 - 1]));
    let runs = runs.with_offsets(setup.expected("offsets", setup.len + 1, &offsets));
    setup.rig.graph.add(runs)
}

pub fn segmented_reduce(setup: &mut Setup) -> Result<()> {
    let (values, offsets) = (setup.random(|word| word), random_offsets(3, setup.len, 20));
    let sums = setup.result("sums", &cpu::segment_results(&values, &offsets, 0, u32::wrapping_add));
    let operation = SegmentedReduce::sum(setup.input("values", &values), setup.input("offsets", &offsets), sums);
    setup.rig.graph.add(operation)
}

pub fn arg_extremes(setup: &mut Setup) -> Result<()> {
    let (floats, longs) = (random_keys::<f32>(7, setup.len), random_keys::<i64>(7, setup.len));
    let least = ArgMin::new(setup.input("floats", &floats), setup.result("least", &[cpu::arg_best(&floats, false)]));
    let greatest = ArgMax::new(setup.input("longs", &longs), setup.result("greatest", &[cpu::arg_best(&longs, true)]));
    setup.rig.graph.add(least).and_then(|()| setup.rig.graph.add(greatest))
}

pub fn searches(setup: &mut Setup) -> Result<()> {
    let (keys, needles): (Vec<_>, _) =
        ((0..setup.len as u32).map(|at| at / 7).collect(), setup.random(|word| word % 999));
    let below = |end: u32| (7 * end).min(keys.len() as u32);
    let (sorted, want) = (setup.input("keys", &keys), Vec::from_iter(needles.iter().map(|needle| below(needle + 1))));
    let search = Search::upper_bound(&sorted, setup.input("needles", &needles), setup.result("positions", &want));
    let ranges = KeyRanges::new(sorted, setup.result("offsets", &Vec::from_iter((0..999).map(below))));
    setup.rig.graph.add(search).and_then(|()| setup.rig.graph.add(ranges))
}

pub fn partition(setup: &mut Setup, buckets: usize) -> Result<()> {
    let (ids, values) = (setup.random(|word| word % (buckets as u32 + 1)), setup.random(|word| word));
    let (order, offsets) = cpu::partition(&ids, buckets);
    let (output, offsets) =
        (setup.expected("moved", setup.len, &gathered(&values, &order)), setup.result("offsets", &offsets));
    let operation = Partition::new(setup.input("values", &values), setup.input("ids", &ids), output, offsets);
    setup.rig.graph.add(operation)
}

pub fn expand(setup: &mut Setup) -> Result<()> {
    let counts = setup.random(|word| word % 4);
    let (sources, ranks) = cpu::expand(&counts, usize::MAX);
    let count = setup.result("count", &[sources.len() as u32]);
    let expand = Expand::new(setup.input("counts", &counts), setup.result("sources", &sources), count);
    let expand = expand.with_ranks(setup.result("ranks", &ranks));
    setup.rig.graph.add(expand)
}

pub fn gather_and_scatter(setup: &mut Setup) -> Result<()> {
    let (points, len) = (points(setup), setup.len as u32);
    let (indices, mut last) = (setup.random(|word| word % len), vec![[0.0; 3]; setup.len]);
    indices.iter().zip(&points).for_each(|(&at, point)| last[at as usize] = *point);
    let (source, view, target) =
        (setup.input("points", &points), setup.input("indices", &indices), setup.result("last", &last));
    let gather = Gather::new(&source, &view, setup.result("gathered", &gathered(&points, &indices)));
    setup.rig.graph.add(gather)?;
    setup.rig.graph.fill(&target, [0.0; 3])?;
    setup.rig.graph.add(Scatter::new(source, view, target))
}

//! The cases of the grouping operations. Those that end in `_skewed` have all their work in one place.

use anyhow::Result;
use ashsift::{
    ArgMin, Expand, Gather, Histogram, KeyRanges, Partition, ReduceByKey, RunLengths, Scatter, SegmentedReduce,
};
use ashsift_support::grouping as cpu;

use crate::Build;
use crate::case::{Case, Setup, expect};
use crate::data::Kind;

const ZEROS: Kind = Kind::Flags { permille: 0 };
const MILLION: usize = 1_000_000;

pub fn find(name: &str) -> Option<Build> {
    let (name, is_skewed) = name.strip_suffix("_skewed").map_or((name, false), |name| (name, true));
    let or_zeros = move |kind| if is_skewed { ZEROS } else { kind };
    Some(match name {
        "histogram" => Box::new(move |setup| histogram(setup, or_zeros(Kind::Floats), 256)),
        "histogram_million" => Box::new(move |setup| histogram(setup, or_zeros(Kind::Floats), MILLION)),
        "run_lengths" => Box::new(move |setup| runs(setup, or_zeros(Kind::Runs), false)),
        "run_lengths_distinct" => Box::new(move |setup| runs(setup, Kind::Indices, false)),
        "reduce_by_key" => Box::new(move |setup| runs(setup, or_zeros(Kind::Runs), true)),
        "segmented_reduce" => Box::new(move |setup| segmented_reduce(setup, is_skewed)),
        "partition" => Box::new(move |setup| partition(setup, or_zeros(Kind::Flags { permille: 500 }), 2)),
        "partition_256" => Box::new(move |setup| partition(setup, or_zeros(Kind::Bytes), 256)),
        "arg_min" => Box::new(move |setup| arg_min(setup, or_zeros(Kind::Words))),
        "key_ranges" => Box::new(move |setup| key_ranges(setup, or_zeros(Kind::Runs))),
        "expand" => Box::new(move |setup| expand(setup, is_skewed)),
        "gather" => Box::new(move |setup| gather(setup, or_zeros(Kind::NearlyOrdered))),
        "scatter" => Box::new(move |setup| scatter(setup, Kind::NearlyOrdered, true)),
        "scatter_last" => Box::new(move |setup| scatter(setup, or_zeros(Kind::NearlyOrdered), false)),
        _ => return None,
    })
}

fn histogram(mut setup: Setup, kind: Kind, bins: usize) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (output, counts)) = (setup.input::<f32>(kind, len)?, setup.output(bins)?);
    setup.graph.add(Histogram::even(input, -1.0, 1.0, output))?;
    setup.finish(len * 4, move || {
        let edges = cpu::even_edges(-1.0, 1.0, bins);
        expect(&counts, cpu::histogram(values.get(), bins, |value| cpu::bin_among(&edges, value))).map(drop)
    })
}

fn runs(mut setup: Setup, kind: Kind, has_values: bool) -> Result<Case> {
    let len = setup.len;
    let ((input, keys), (values, words)) = (setup.input::<u32>(kind, len)?, setup.input::<u32>(Kind::Words, len)?);
    let (run_keys, sums, count) = (setup.output::<u32>(len)?, setup.output::<u32>(len)?, setup.output(1)?);
    match has_values {
        true => setup.graph.add(ReduceByKey::sum(input, values, run_keys.0, sums.0, count.0)),
        false => setup.graph.add(RunLengths::new(input, count.0).with_keys(run_keys.0).with_lengths(sums.0)),
    }?;
    let runs = keys.get::<u32>()[len - 1] as usize + 1;
    setup.finish(len * if has_values { 8 } else { 4 } + runs * 8, move || {
        let offsets = cpu::run_offsets(keys.get::<u32>());
        let heads = offsets[..offsets.len() - 1].iter().map(|&at| keys.get::<u32>()[at as usize]);
        expect(&count.1, [expect(&run_keys.1, heads)? as u32])?;
        match has_values {
            true => expect(&sums.1, cpu::segment_results(words.get(), &offsets, 0, u32::wrapping_add)),
            false => expect(&sums.1, offsets.windows(2).map(|ends| ends[1] - ends[0])),
        }
        .map(drop)
    })
}

fn segmented_reduce(mut setup: Setup, is_skewed: bool) -> Result<Case> {
    let (len, mut offsets) = (setup.len, crate::sorts::offsets(setup.len, |word| word % 41));
    if is_skewed {
        offsets = (0..=MILLION.min(len)).map(|at| if at < 77 { 0 } else { len as u32 }).collect();
    }
    let ((input, values), ends) = (setup.input::<u32>(Kind::Words, len)?, setup.upload(&offsets)?);
    let (output, sums) = setup.output::<u32>(offsets.len() - 1)?;
    setup.graph.add(SegmentedReduce::sum(input, ends, output))?;
    setup.finish(len * 4 + offsets.len() * 8, move || {
        expect(&sums, cpu::segment_results(values.get(), &offsets, 0, u32::wrapping_add)).map(drop)
    })
}

fn partition(mut setup: Setup, kind: Kind, buckets: usize) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (view, ids)) = (setup.input::<u32>(Kind::Words, len)?, setup.input::<u32>(kind, len)?);
    let (moved, ends) = (setup.output::<u32>(len)?, setup.output(buckets + 1)?);
    setup.graph.add(Partition::new(input, view, moved.0, ends.0))?;
    setup.finish(len * 12, move || {
        let (order, offsets) = cpu::partition(ids.get(), buckets);
        expect(&moved.1, order.into_iter().map(|at| values.get::<u32>()[at as usize]))?;
        expect(&ends.1, offsets).map(drop)
    })
}

fn arg_min(mut setup: Setup, kind: Kind) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (output, index)) = (setup.input::<u32>(kind, len)?, setup.output(1)?);
    setup.graph.add(ArgMin::new(input, output))?;
    setup.finish(len * 4, move || expect(&index, [cpu::arg_best(values.get::<u32>(), false)]).map(drop))
}

fn key_ranges(mut setup: Setup, kind: Kind) -> Result<Case> {
    let (len, ids) = (setup.len, setup.len / 20);
    let ((input, keys), (output, offsets)) = (setup.input::<u32>(kind, len)?, setup.output(ids)?);
    setup.graph.add(KeyRanges::new(input, output))?;
    setup.finish(len * 4 + ids * 4, move || {
        expect(&offsets, (0..ids as u32).map(|id| keys.get::<u32>().partition_point(|key| *key < id) as u32)).map(drop)
    })
}

/// The elements are the outputs, of which each count yields four on average.
fn expand(mut setup: Setup, is_skewed: bool) -> Result<Case> {
    let (len, mut random) = (setup.len, fastrand::Rng::with_seed(1));
    let count = |at| if is_skewed { u32::from(at == 7) * len as u32 } else { random.u32(..=8) };
    let counts: Vec<_> = (0..len / 4).map(count).collect();
    let (input, sources, ranks, count) =
        (setup.upload(&counts)?, setup.output(len)?, setup.output(len)?, setup.output(1)?);
    setup.graph.add(Expand::new(input, sources.0, count.0).with_ranks(ranks.0).bounded())?;
    setup.finish(len * 9, move || {
        let want = cpu::expand(&counts, len);
        expect(&count.1, [expect(&sources.1, want.0)? as u32])?;
        expect(&ranks.1, want.1).map(drop)
    })
}

fn gather(mut setup: Setup, kind: Kind) -> Result<Case> {
    let len = setup.len;
    let ((source, values), (view, indices)) = (setup.input::<u32>(Kind::Words, len)?, setup.input::<u32>(kind, len)?);
    let (output, moved) = setup.output::<u32>(len)?;
    setup.graph.add(Gather::new(source, view, output))?;
    setup.finish(len * 12, move || {
        expect(&moved, indices.get::<u32>().iter().map(|&at| *values.get().get(at as usize).unwrap_or(&0))).map(drop)
    })
}

fn scatter(mut setup: Setup, kind: Kind, is_distinct: bool) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (view, indices)) = (setup.input::<u32>(Kind::Words, len)?, setup.input::<u32>(kind, len)?);
    let (target, slots) = setup.output::<u32>(len)?;
    let scatter = Scatter::new(input, view, target);
    setup.graph.add(if is_distinct { scatter.distinct() } else { scatter })?;
    setup.finish(len * 12, move || {
        let mut want = vec![0; len];
        for (&at, &value) in indices.get::<u32>().iter().zip(values.get()).filter(|(at, _)| (**at as usize) < len) {
            want[at as usize] = value;
        }
        expect(&slots, want).map(drop)
    })
}

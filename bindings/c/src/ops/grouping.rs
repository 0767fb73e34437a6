//! Operations on runs, segments and bins.

use std::ffi::c_char;

use ashsift::{Histogram, ReduceByKey, RunLengths, SegmentedReduce};

use super::{add, ashsift_combine, boxed};
use crate::foreign::{Build, unknown};
use crate::graph::ashsift_graph;
use crate::handles::ashsift_view;
use crate::status::{ashsift_status, invalid};

/// Finds the runs of adjacent equal keys, and counts them. Each output needs room for a run for each key.
#[repr(C)]
pub struct ashsift_run_lengths {
    pub struct_size: usize,
    pub name: *const c_char,
    pub keys: ashsift_view,
    pub count: ashsift_view,
    /// Optional: gets each run's first key.
    pub run_keys: ashsift_view,
    /// Optional.
    pub lengths: ashsift_view,
    /// Optional: gets where each run starts, and then where the last ends.
    pub offsets: ashsift_view,
    /// Optional: gets the number of those offsets, to limit them by.
    pub offset_count: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_run_lengths(
    graph: *mut ashsift_graph,
    info: *const ashsift_run_lengths,
) -> ashsift_status {
    add(graph, info, |views, info| {
        for_type!(views, info.keys, "keys", K: keys, {
            let runs = RunLengths::new(views.typed::<K>(info.keys, "keys")?, views.words(info.count, "count")?)
                .given(views.optional::<K>(info.run_keys, "run_keys")?, RunLengths::with_keys)
                .given(views.optional_words(info.lengths, "lengths")?, RunLengths::with_lengths)
                .given(views.optional_words(info.offsets, "offsets")?, RunLengths::with_offsets)
                .given(views.optional_words(info.offset_count, "offset_count")?, RunLengths::with_offset_count);
            Ok(boxed(runs))
        })
    })
}

/// Combines the numbers of each run of adjacent equal keys. The outputs need room for a run for each key.
#[repr(C)]
pub struct ashsift_reduce_by_key {
    pub struct_size: usize,
    pub name: *const c_char,
    pub combine: ashsift_combine,
    pub keys: ashsift_view,
    pub values: ashsift_view,
    pub run_keys: ashsift_view,
    pub results: ashsift_view,
    /// Gets the number of runs.
    pub count: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_reduce_by_key(
    graph: *mut ashsift_graph,
    info: *const ashsift_reduce_by_key,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let [keys, run_keys] = views.alike([info.keys, info.run_keys], ["keys", "run_keys"])?;
        let [values, results] = views.alike([info.values, info.results], ["values", "results"])?;
        let count = views.words(info.count, "count")?;
        for_type!(views, info.keys, "keys", K: keys, {
            let (keys, run_keys) = (keys.cast::<K>()?, run_keys.cast::<K>()?);
            for_type!(views, info.values, "values", T: numbers, {
                let (values, results) = (values.cast::<T>()?, results.cast::<T>()?);
                Ok(combining!(info.combine, ReduceByKey(keys, values, run_keys, results, count)))
            })
        })
    })
}

/// Combines the numbers of each segment `offsets[i]..offsets[i + 1]`. Offsets that fall fail the run.
#[repr(C)]
pub struct ashsift_segmented_reduce {
    pub struct_size: usize,
    pub name: *const c_char,
    pub combine: ashsift_combine,
    pub values: ashsift_view,
    pub offsets: ashsift_view,
    pub results: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_segmented_reduce(
    graph: *mut ashsift_graph,
    info: *const ashsift_segmented_reduce,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let [values, results] = views.alike([info.values, info.results], ["values", "results"])?;
        let offsets = views.words(info.offsets, "offsets")?;
        for_type!(views, info.values, "values", T: numbers, {
            Ok(combining!(info.combine, SegmentedReduce(values.cast::<T>()?, offsets, results.cast::<T>()?)))
        })
    })
}

/// An `ASHSIFT_BINS_`.
pub type ashsift_bins = u32;

/// Each integer is its own bin's number.
pub const ASHSIFT_BINS_OF_IDS: ashsift_bins = 1;
/// The bins divide `low` to `high` evenly.
pub const ASHSIFT_BINS_EVEN: ashsift_bins = 2;
/// The bins lie between `edges`.
pub const ASHSIFT_BINS_WITH_EDGES: ashsift_bins = 3;

/// Counts the numbers that fall in each bin. A bin includes its lower edge, and the last one its upper edge too. NaN and
/// numbers outside the bins are ignored.
#[repr(C)]
pub struct ashsift_histogram {
    pub struct_size: usize,
    pub name: *const c_char,
    pub bins: ashsift_bins,
    pub values: ashsift_view,
    /// Its length says how many bins there are.
    pub counts: ashsift_view,
    /// For `ASHSIFT_BINS_EVEN`. They are rounded to f32, or must be integers of the values' type.
    pub low: f64,
    pub high: f64,
    /// For `ASHSIFT_BINS_WITH_EDGES`: one more than there are bins, and rising.
    pub edges: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_histogram(
    graph: *mut ashsift_graph,
    info: *const ashsift_histogram,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let ((values, of), counts) = (views.elements(info.values, "values")?, views.words(info.counts, "counts")?);
        match info.bins {
            ASHSIFT_BINS_OF_IDS => for_type!(views, info.values, "values", T: [u32, i32], {
                Ok(Histogram::of_ids(values.cast::<T>()?, counts))
            }),
            ASHSIFT_BINS_EVEN => for_type!(views, info.values, "values", T: numbers, {
                let (low, high) = (info.low as T, info.high as T);
                if !of.is::<f32>() && (low.into(), high.into()) != (info.low, info.high) {
                    return Err(invalid(format!("{} and {} are not both values of {}", info.low, info.high, of.name)));
                }
                Ok(Histogram::even(values.cast::<T>()?, low, high, counts))
            }),
            ASHSIFT_BINS_WITH_EDGES => for_type!(views, info.values, "values", T: numbers, {
                Ok(Histogram::with_edges(values.cast::<T>()?, views.typed::<T>(info.edges, "edges")?, counts))
            }),
            other => Err(unknown("bins", other, "an ASHSIFT_BINS_")),
        }
    })
}

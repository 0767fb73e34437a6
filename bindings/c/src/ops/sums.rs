//! Scans and reductions.

use std::ffi::c_char;

use ashsift::{
    ArgMax, ArgMin, FlagOffsets, Reduce, Scalar, Scan, SegmentOffsets, SegmentOffsetsOutputs, SegmentedLayout,
    SegmentedLayoutOutputs,
};

use super::{add, ashsift_combine, boxed};
use crate::foreign::Build;
use crate::graph::ashsift_graph;
use crate::handles::{Handles, ashsift_view};
use crate::status::{Result, ashsift_bool, ashsift_status};

/// Gives each slot the number of flags before it, and counts them all.
#[repr(C)]
pub struct ashsift_flag_offsets {
    pub struct_size: usize,
    pub name: *const c_char,
    pub flags: ashsift_view,
    pub offsets: ashsift_view,
    pub count: ashsift_view,
    /// Optional: a value to add to every offset and to the count. It may be the count itself.
    pub start: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_flag_offsets(
    graph: *mut ashsift_graph,
    info: *const ashsift_flag_offsets,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let (flags, offsets) = (views.flags(info.flags, "flags")?, views.words(info.offsets, "offsets")?);
        Ok(FlagOffsets::new(flags, offsets, views.words(info.count, "count")?)
            .given(views.optional_words(info.start, "start")?, FlagOffsets::starting_at))
    })
}

/// Gives each number the sum, minimum or maximum of those before it.
#[repr(C)]
pub struct ashsift_scan {
    pub struct_size: usize,
    pub name: *const c_char,
    pub combine: ashsift_combine,
    pub input: ashsift_view,
    /// It may be the input.
    pub output: ashsift_view,
    /// Optional: flags at which the scan restarts.
    pub segment_flags: ashsift_view,
    /// Optional: gets the combination of all numbers, or of the last segment's.
    pub total: ashsift_view,
    /// Makes each result include its own number.
    pub inclusive: ashsift_bool,
    /// Makes a sum of f32 weights fit for sampling: it never falls, and stays level at a zero.
    pub monotonic: ashsift_bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_scan(graph: *mut ashsift_graph, info: *const ashsift_scan) -> ashsift_status {
    add(graph, info, |views, info| {
        if info.monotonic != 0 {
            return Ok(boxed(scan::<f32>(views, info)?.monotonic()));
        }
        Ok(for_type!(views, info.input, "input", T: numbers, boxed(scan::<T>(views, info)?)))
    })
}

fn scan<T: Scalar>(views: &Handles, info: &ashsift_scan) -> Result<Scan<T>> {
    let (input, output) = (views.typed::<T>(info.input, "input")?, views.typed::<T>(info.output, "output")?);
    let flags = (info.segment_flags.id != 0).then(|| views.flags(info.segment_flags, "segment_flags")).transpose()?;
    Ok(combining!(info.combine, Scan(input, output))
        .given(flags, Scan::segmented)
        .given(views.optional::<T>(info.total, "total")?, Scan::with_total)
        .when(info.inclusive, Scan::inclusive))
}

/// Combines all numbers into one. No numbers give 0, or the greatest value for a minimum and the least for a maximum.
#[repr(C)]
pub struct ashsift_reduce {
    pub struct_size: usize,
    pub name: *const c_char,
    pub combine: ashsift_combine,
    pub input: ashsift_view,
    pub result: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_reduce(graph: *mut ashsift_graph, info: *const ashsift_reduce) -> ashsift_status {
    add(graph, info, |views, info| {
        for_type!(views, info.input, "input", T: numbers, {
            let (input, result) = (views.typed::<T>(info.input, "input")?, views.typed::<T>(info.result, "result")?);
            Ok(boxed(combining!(info.combine, Reduce(input, result))))
        })
    })
}

/// Finds the first index of the least key, or `UINT32_MAX` if there is none but NaN.
#[repr(C)]
pub struct ashsift_arg_min {
    pub struct_size: usize,
    pub name: *const c_char,
    pub values: ashsift_view,
    pub index: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_arg_min(
    graph: *mut ashsift_graph,
    info: *const ashsift_arg_min,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let index = views.words(info.index, "index")?;
        Ok(
            for_type!(views, info.values, "values", K: keys, ArgMin::new(views.typed::<K>(info.values, "values")?, index)),
        )
    })
}

/// Finds the first index of the greatest key, or `UINT32_MAX` if there is none but NaN.
#[repr(C)]
pub struct ashsift_arg_max {
    pub struct_size: usize,
    pub name: *const c_char,
    pub values: ashsift_view,
    pub index: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_arg_max(
    graph: *mut ashsift_graph,
    info: *const ashsift_arg_max,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let index = views.words(info.index, "index")?;
        Ok(
            for_type!(views, info.values, "values", K: keys, ArgMax::new(views.typed::<K>(info.values, "values")?, index)),
        )
    })
}

/// Builds the offsets of lists from flags over slots, where every list has a start flag.
#[repr(C)]
pub struct ashsift_segment_offsets {
    pub struct_size: usize,
    pub name: *const c_char,
    pub element_flags: ashsift_view,
    /// What `ashsift_flag_offsets` gives for those.
    pub element_offsets: ashsift_view,
    pub segment_start_flags: ashsift_view,
    /// Gets the exclusive sum of the start flags.
    pub segment_indices: ashsift_view,
    /// Gets `segment_count + 1` offsets, and needs room for one more than there are slots.
    pub segment_offsets: ashsift_view,
    pub segment_count: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_segment_offsets(
    graph: *mut ashsift_graph,
    info: *const ashsift_segment_offsets,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let outputs = SegmentOffsetsOutputs {
            segment_indices: views.words(info.segment_indices, "segment_indices")?,
            segment_offsets: views.words(info.segment_offsets, "segment_offsets")?,
            segment_count: views.words(info.segment_count, "segment_count")?,
        };
        Ok(SegmentOffsets::new(
            views.flags(info.element_flags, "element_flags")?,
            views.words(info.element_offsets, "element_offsets")?,
            views.flags(info.segment_start_flags, "segment_start_flags")?,
            outputs,
        ))
    })
}

/// Lays out one depth of a nested column. The first list starts at slot 0, whatever its flag says.
#[repr(C)]
pub struct ashsift_segmented_layout {
    pub struct_size: usize,
    pub name: *const c_char,
    pub value_flags: ashsift_view,
    pub element_flags: ashsift_view,
    pub segment_start_flags: ashsift_view,
    /// These get the exclusive sums of their flags.
    pub value_offsets: ashsift_view,
    pub element_offsets: ashsift_view,
    /// Gets each slot's list.
    pub segment_indices: ashsift_view,
    /// Gets `segment_count + 1` offsets, and needs room for one more than there are slots.
    pub segment_offsets: ashsift_view,
    pub value_count: ashsift_view,
    pub element_count: ashsift_view,
    pub segment_count: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_segmented_layout(
    graph: *mut ashsift_graph,
    info: *const ashsift_segmented_layout,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let outputs = SegmentedLayoutOutputs {
            value_offsets: views.words(info.value_offsets, "value_offsets")?,
            element_offsets: views.words(info.element_offsets, "element_offsets")?,
            segment_indices: views.words(info.segment_indices, "segment_indices")?,
            segment_offsets: views.words(info.segment_offsets, "segment_offsets")?,
            value_count: views.words(info.value_count, "value_count")?,
            element_count: views.words(info.element_count, "element_count")?,
            segment_count: views.words(info.segment_count, "segment_count")?,
        };
        Ok(SegmentedLayout::new(
            views.flags(info.value_flags, "value_flags")?,
            views.flags(info.element_flags, "element_flags")?,
            views.flags(info.segment_start_flags, "segment_start_flags")?,
            outputs,
        ))
    })
}

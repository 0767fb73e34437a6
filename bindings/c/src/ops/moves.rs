//! Operations that select and move elements.

use std::ffi::c_char;

use ashsift::{Compact, DrawIndexedIndirectCommand, DrawIndirectCommand, Expand, Gather, Partition, Scatter};

use super::{add, ashsift_column, ashsift_combine, with_columns};
use crate::foreign::{Build, optional_text, sized};
use crate::graph::ashsift_graph;
use crate::handles::ashsift_view;
use crate::kernel::{ashsift_kernel, grid_kernel};
use crate::status::{ashsift_bool, ashsift_status, invalid};

/// Keeps, in order, the elements whose flag is nonzero, and counts them.
#[repr(C)]
pub struct ashsift_compact {
    pub struct_size: usize,
    pub name: *const c_char,
    /// Unless there is a `predicate`.
    pub flags: ashsift_view,
    /// With `indices`, both are optional.
    pub input: ashsift_view,
    pub output: ashsift_view,
    pub count: ashsift_view,
    /// Optional: gets the index that each kept element had.
    pub indices: ashsift_view,
    /// Optional: more that is kept by the same flags.
    pub columns: *const ashsift_column,
    pub column_count: usize,
    /// Optional: appends from this position on, which the count then includes. It may be the count itself.
    pub start: ashsift_view,
    /// Optional: gets how many flags were nonzero, whether or not their elements fitted.
    pub passed_count: ashsift_view,
    /// Allows outputs that are too short. They get what fits, and the count is clamped.
    pub bounded: ashsift_bool,
    /// In place of `flags`: a kernel with a cell for each element, and a `bool keep` that starts as false.
    pub predicate: *const ashsift_kernel,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_compact(
    graph: *mut ashsift_graph,
    info: *const ashsift_compact,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let predicate = if info.predicate.is_null() {
            None
        } else if info.flags.id != 0 {
            return Err(invalid("both \"flags\" and \"predicate\" are set, but only one can say what is kept"));
        } else {
            let kernel = sized(info.predicate, "predicate")?;
            Some(grid_kernel(
                views,
                &kernel,
                optional_text(kernel.name, "the predicate's name")?.unwrap_or("predicate"),
            )?)
        };
        let (flags, count) = (|| views.flags(info.flags, "flags"), views.words(info.count, "count")?);
        let compact = match views.optional_words(info.indices, "indices")? {
            Some(indices) if info.input.id | info.output.id == 0 => match predicate {
                Some(predicate) => Compact::filter_indices(predicate, indices, count),
                None => Compact::indices(flags()?, indices, count),
            },
            indices => {
                let [input, output] = views.alike([info.input, info.output], ["input", "output"])?;
                let compact = match predicate {
                    Some(predicate) => Compact::filter(input, predicate, output, count),
                    None => Compact::new(input, flags()?, output, count),
                };
                compact.given(indices, Compact::with_indices)
            }
        };
        Ok(with_columns(compact, views, (info.columns, info.column_count), Compact::with_column)?
            .given(views.optional_words(info.start, "start")?, Compact::starting_at)
            .given(views.optional_words(info.passed_count, "passed_count")?, Compact::with_passed_count)
            .when(info.bounded, Compact::bounded))
    })
}

/// Moves each element to the bucket that its id names, and keeps the order within each. An id that names none drops it.
#[repr(C)]
pub struct ashsift_partition {
    pub struct_size: usize,
    pub name: *const c_char,
    pub ids: ashsift_view,
    /// With `indices`, both are optional.
    pub input: ashsift_view,
    pub output: ashsift_view,
    /// Gets where each bucket starts, and then where the last ends. Its length says how many buckets there are.
    pub offsets: ashsift_view,
    /// Optional: gets the index that each element had.
    pub indices: ashsift_view,
    /// Optional: more that moves by the same ids.
    pub columns: *const ashsift_column,
    pub column_count: usize,
    /// Optional: a draw command for each bucket, whose `firstInstance` and `instanceCount` are written.
    pub draws: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_partition(
    graph: *mut ashsift_graph,
    info: *const ashsift_partition,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let (ids, offsets) = (views.words(info.ids, "ids")?, views.words(info.offsets, "offsets")?);
        let partition = match views.optional_words(info.indices, "indices")? {
            Some(indices) if info.input.id | info.output.id == 0 => Partition::indices(ids, indices, offsets),
            indices => {
                let [input, output] = views.alike([info.input, info.output], ["input", "output"])?;
                Partition::new(input, ids, output, offsets).given(indices, Partition::with_indices)
            }
        };
        let partition = with_columns(partition, views, (info.columns, info.column_count), Partition::with_column)?;
        if info.draws.id == 0 {
            return Ok(partition);
        }
        for_type!(views, info.draws, "draws", C: [DrawIndirectCommand, DrawIndexedIndirectCommand], {
            Ok(partition.with_draws(views.typed::<C>(info.draws, "draws")?))
        })
    })
}

/// Gives element i so many outputs as `counts[i]` says, in order, and writes i to each. Too little room fails the run.
#[repr(C)]
pub struct ashsift_expand {
    pub struct_size: usize,
    pub name: *const c_char,
    pub counts: ashsift_view,
    pub sources: ashsift_view,
    /// Gets the number of outputs.
    pub count: ashsift_view,
    /// Optional: gets which of its element's outputs each is.
    pub ranks: ashsift_view,
    /// Optional: gets how many outputs there would have been, and makes it `bounded`.
    pub needed_count: ashsift_view,
    /// Drops the outputs that don't fit, without failing the run.
    pub bounded: ashsift_bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_expand(graph: *mut ashsift_graph, info: *const ashsift_expand) -> ashsift_status {
    add(graph, info, |views, info| {
        let (counts, sources) = (views.words(info.counts, "counts")?, views.words(info.sources, "sources")?);
        Ok(Expand::new(counts, sources, views.words(info.count, "count")?)
            .given(views.optional_words(info.ranks, "ranks")?, Expand::with_ranks)
            .given(views.optional_words(info.needed_count, "needed_count")?, Expand::with_needed_count)
            .when(info.bounded, Expand::bounded))
    })
}

/// `output[i]` becomes `source[indices[i]]`, or zeros if there is no such element.
#[repr(C)]
pub struct ashsift_gather {
    pub struct_size: usize,
    pub name: *const c_char,
    pub source: ashsift_view,
    pub indices: ashsift_view,
    pub output: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_gather(graph: *mut ashsift_graph, info: *const ashsift_gather) -> ashsift_status {
    add(graph, info, |views, info| {
        let [source, output] = views.alike([info.source, info.output], ["source", "output"])?;
        Ok(Gather::new(source, views.words(info.indices, "indices")?, output))
    })
}

/// `target[indices[i]]` becomes `values[i]`. Of equal indices the last wins, and one beyond the target is dropped.
#[repr(C)]
pub struct ashsift_scatter {
    pub struct_size: usize,
    pub name: *const c_char,
    pub values: ashsift_view,
    pub indices: ashsift_view,
    pub target: ashsift_view,
    /// Optional: combines u32 or i32 values with what is there instead.
    pub combine: ashsift_combine,
    /// Promises that no two indices are equal, which is faster.
    pub distinct: ashsift_bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_scatter(
    graph: *mut ashsift_graph,
    info: *const ashsift_scatter,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let [values, target] = views.alike([info.values, info.target], ["values", "target"])?;
        let indices = views.words(info.indices, "indices")?;
        let scatter = match info.combine {
            0 => Scatter::new(values, indices, target),
            combine => for_type!(views, info.values, "values", T: [u32, i32], {
                combining!(combine, Scatter(values.cast::<T>()?, indices, target.cast::<T>()?))
            }),
        };
        Ok(scatter.when(info.distinct, Scatter::distinct))
    })
}

//! Sorting and searching.

use std::ffi::c_char;

use ashsift::{KeyRanges, Search, Sort, TopK};

use super::{add, ashsift_column, with_columns};
use crate::foreign::Build;
use crate::graph::ashsift_graph;
use crate::handles::ashsift_view;
use crate::status::{ashsift_bool, ashsift_status};

/// The bits from `low` up to `high`, which is left out. 0 is the lowest.
#[repr(C)]
pub struct ashsift_bit_range {
    pub low: u32,
    pub high: u32,
}

/// Puts keys in order. Equal keys keep theirs, -0 equals +0, and NaNs come last in both directions.
#[repr(C)]
pub struct ashsift_sort {
    pub struct_size: usize,
    pub name: *const c_char,
    pub keys: ashsift_view,
    /// It may be the keys. With `indices` it is optional.
    pub sorted: ashsift_view,
    /// Optional: gets the index that each key had.
    pub indices: ashsift_view,
    /// Optional: what moves with the keys. An output may be its input.
    pub columns: *const ashsift_column,
    pub column_count: usize,
    /// Optional: sorts each segment `offsets[i]..offsets[i + 1]` on its own.
    pub offsets: ashsift_view,
    /// Optional: orders unsigned keys by these bits alone. Every 8 take a pass.
    pub bits: *const ashsift_bit_range,
    pub descending: ashsift_bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_sort(graph: *mut ashsift_graph, info: *const ashsift_sort) -> ashsift_status {
    add(graph, info, |views, info| {
        let sort = for_type!(views, info.keys, "keys", K: keys, {
            let keys = views.typed::<K>(info.keys, "keys")?;
            match views.optional_words(info.indices, "indices")? {
                Some(indices) if info.sorted.id == 0 => Sort::indices(keys, indices),
                indices => Sort::new(keys, views.typed::<K>(info.sorted, "sorted")?).given(indices, Sort::with_indices),
            }
        });
        Ok(with_columns(sort, views, (info.columns, info.column_count), Sort::with_column)?
            .given(views.optional_words(info.offsets, "offsets")?, Sort::within)
            .given(info.bits.as_ref().map(|bits| bits.low..bits.high), Sort::bits)
            .when(info.descending, Sort::descending))
    })
}

/// Gives the first `k` keys of a sort, in a fraction of its time.
#[repr(C)]
pub struct ashsift_top_k {
    pub struct_size: usize,
    pub name: *const c_char,
    pub keys: ashsift_view,
    pub k: usize,
    pub top: ashsift_view,
    /// Gets `k`, or the number of keys if that is less.
    pub count: ashsift_view,
    /// Optional: gets the index that each of those keys has.
    pub indices: ashsift_view,
    /// Optional: what goes with the keys.
    pub columns: *const ashsift_column,
    pub column_count: usize,
    /// Takes the greatest keys, and not the least.
    pub largest: ashsift_bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_top_k(graph: *mut ashsift_graph, info: *const ashsift_top_k) -> ashsift_status {
    add(graph, info, |views, info| {
        let count = views.words(info.count, "count")?;
        let top_k = for_type!(views, info.keys, "keys", K: keys, {
            let new = if info.largest != 0 { TopK::largest } else { TopK::smallest };
            new(views.typed::<K>(info.keys, "keys")?, info.k, views.typed::<K>(info.top, "top")?, count)
        });
        let top_k = top_k.given(views.optional_words(info.indices, "indices")?, TopK::with_indices);
        with_columns(top_k, views, (info.columns, info.column_count), TopK::with_column)
    })
}

/// Writes for each needle how many of the sorted keys come before it.
#[repr(C)]
pub struct ashsift_search {
    pub struct_size: usize,
    pub name: *const c_char,
    pub sorted_keys: ashsift_view,
    pub needles: ashsift_view,
    pub positions: ashsift_view,
    /// Also counts the keys that equal it.
    pub upper_bound: ashsift_bool,
    /// Says that the keys are sorted from the greatest on.
    pub descending: ashsift_bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_search(graph: *mut ashsift_graph, info: *const ashsift_search) -> ashsift_status {
    add(graph, info, |views, info| {
        let positions = views.words(info.positions, "positions")?;
        let search = for_type!(views, info.sorted_keys, "sorted_keys", K: keys, {
            let new = if info.upper_bound != 0 { Search::upper_bound } else { Search::lower_bound };
            new(views.typed::<K>(info.sorted_keys, "sorted_keys")?, views.typed::<K>(info.needles, "needles")?, positions)
        });
        Ok(search.when(info.descending, Search::descending))
    })
}

/// Finds each id's range among sorted u32 ids: `offsets[k]` becomes the number of those below k.
#[repr(C)]
pub struct ashsift_key_ranges {
    pub struct_size: usize,
    pub name: *const c_char,
    pub sorted_keys: ashsift_view,
    /// n + 1 of them, for ids below n.
    pub offsets: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_key_ranges(
    graph: *mut ashsift_graph,
    info: *const ashsift_key_ranges,
) -> ashsift_status {
    add(graph, info, |views, info| {
        Ok(KeyRanges::new(views.words(info.sorted_keys, "sorted_keys")?, views.words(info.offsets, "offsets")?))
    })
}

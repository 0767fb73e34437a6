//! Tells three kinds of segments apart. In a tiny one a thread places each key, a short one is sorted
//! whole by a workgroup, and a long one is cut into tiles.

use super::order::Order;
use super::shape::Shape;
use crate::error::Result;
use crate::graph::glsl::sort::segments;
use crate::graph::glsl::sort::tiny::LONGEST_TINY;
use crate::graph::{Elements, Extent, Graph, Range, Spread, Tiling, Written};

/// What `glsl/sort/segments.comp` leaves.
pub(super) struct Segments {
    pub marks: Range,
    pub plan: Range,
    pub table: Range,
    pub windows: Range,
    /// How many of those are listed.
    pub listed: Extent,
    /// The long segments' tiles, and the words of their histograms.
    pub tiles: Extent,
    pub histograms: Extent,
}

impl Segments {
    pub fn find(graph: &mut Graph, offsets: &Elements, order: Order, keys: Extent) -> Result<Self> {
        let (key, histogram_words) = (order.key, order.histogram_words());
        let (window_keys, tile_keys) = (Shape::local(graph, key).window(), Shape::of_passes(graph, order).len());
        let most_long = (keys.len / (window_keys + 1)).min(offsets.len().saturating_sub(1));
        let most_tiles = if most_long == 0 { 0 } else { keys.len / tile_keys + most_long };
        let marks = graph.zeroed_scratch("marks", u64::from(keys.len / 32 + 1) * 4)?;
        let (plan, table) = (graph.zeroed_scratch("plan", 20)?, graph.scratch("tiles", most_tiles * 4)?);
        let most_windows = keys.len.div_ceil(window_keys);
        let is_listed = graph.zeroed_scratch("is listed", u64::from(most_windows) * 4)?;
        let windows = graph.scratch("windows", most_windows)?;
        let status = graph.status_of_offsets("keys", keys.len)?;

        let extent = offsets.extent();
        let (offsets, threads) = (graph.in_one_span(offsets, extent, false)?, graph.tuning().tiles.threads);
        let tiling = Tiling::new(graph, &[], extent, threads)?;
        tiling.add_pass(graph, "segments", (segments::Variant { threads }, Spread::EVEN), |_| segments::Call {
            offsets: offsets.whole(),
            live: keys.limit,
            marks: Some(marks),
            plan: Some(plan),
            is_listed: Some(is_listed),
            windows: Some(windows),
            table: Some(table),
            status: Some(status),
            keys: keys.len,
            longest_tiny: LONGEST_TINY,
            window_keys,
            tile_keys,
            most_tiles,
            histogram_words,
        })?;
        let counted = |len, word| Extent { len, limit: Some(plan.words(word, 1)) };
        let histograms = counted(most_long.min(keys.len / tile_keys) * histogram_words, 3);
        Ok(Self {
            marks,
            plan,
            table,
            windows,
            listed: counted(most_windows, 4),
            tiles: counted(most_tiles, 2),
            histograms,
        })
    }

    /// The elements within the segments.
    pub fn written(&self, keys: Extent) -> Written {
        Written { extent: Extent { limit: Some(self.plan.words(1, 1)), ..keys }, start: Some(self.plan.words(0, 1)) }
    }
}

//! Tells short segments, which a workgroup sorts whole, from long ones, which are cut into tiles.

use super::order::Order;
use super::shape::Shape;
use crate::error::Result;
use crate::graph::glsl::sort::segments;
use crate::graph::{Elements, Extent, Graph, Range, Spread, Tiling, Written};

/// What `glsl/sort/segments.comp` leaves.
pub(super) struct Segments {
    pub marks: Range,
    pub plan: Range,
    pub table: Range,
    /// The long segments' tiles, and the words of their histograms.
    pub tiles: Extent,
    pub histograms: Extent,
}

impl Segments {
    pub fn find(graph: &mut Graph, offsets: &Elements, order: Order, keys: Extent) -> Result<Self> {
        let (key, histogram_words) = (order.key, order.histogram_words());
        let (longest_short, tile_keys) = (Shape::local(graph, key).window(), Shape::of_passes(graph, key).len());
        let most_long = (keys.len / (longest_short + 1)).min(offsets.len().saturating_sub(1));
        let most_tiles = if most_long == 0 { 0 } else { keys.len / tile_keys + most_long };
        let marks = graph.zeroed_scratch("marks", u64::from(keys.len / 32 + 1) * 4)?;
        let (plan, table) = (graph.zeroed_scratch("plan", 16)?, graph.scratch("tiles", most_tiles * 4)?);
        let status = graph.status(move |[index, offset]| {
            let fault = if offset > keys.len {
                format!("there are {} keys", keys.len)
            } else {
                "the one before is greater".into()
            };
            format!("offsets must never fall or exceed the keys, but offset {index} is {offset}, and {fault}")
        })?;

        let extent = Extent { len: offsets.len(), limit: offsets.limit };
        let (offsets, threads) = (graph.in_one_span(offsets, extent, false)?, graph.tuning().tiles.threads);
        let tiling = Tiling::new(graph, &[], extent, threads)?;
        tiling.add_pass(graph, "segments", (segments::Variant { threads }, Spread::EVEN), |_| segments::Call {
            offsets: offsets.whole(),
            live: keys.limit,
            marks: Some(marks),
            plan: Some(plan),
            table: Some(table),
            status: Some(status),
            keys: keys.len,
            longest_short,
            tile_keys,
            most_tiles,
            histogram_words,
        })?;
        let counted = |len, word| Extent { len, limit: Some(plan.words(word, 1)) };
        let histograms = counted(most_long.min(keys.len / tile_keys) * histogram_words, 3);
        Ok(Self { marks, plan, table, tiles: counted(most_tiles, 2), histograms })
    }

    /// The elements within the segments.
    pub fn written(&self, keys: Extent) -> Written {
        Written { extent: Extent { limit: Some(self.plan.words(1, 1)), ..keys }, start: Some(self.plan.words(0, 1)) }
    }
}

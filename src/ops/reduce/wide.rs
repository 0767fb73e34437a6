//! The exact sum of integers, for tables.

use crate::error::Result;
use crate::graph::glsl::reduce::wide;
use crate::graph::{Elements, Extent, Graph, Range, Spread, Tiling};

const THREAD_ELEMENTS: u32 = 64;

/// Adds up elements of one or two words, and gives the three words that hold their sum.
pub(crate) fn wide_sum(graph: &mut Graph, input: &Elements, signed: bool) -> Result<Range> {
    let (tuning, total) = (graph.tuning(), graph.zeroed_scratch("sum", 12)?);
    let shape = tuning.tile_shape(tuning.tiles.threads, THREAD_ELEMENTS);
    let tiling =
        Tiling::new(graph, &[input], Extent { len: input.len(), limit: input.limit }, shape.len * shape.per_group)?;
    let variant = wide::Variant { threads: shape.threads, width: input.width(), signed };
    tiling.add_pass(graph, "sum", (variant, Spread::EVEN), |piece| wide::Call {
        input: piece.of(input),
        total: Some(total),
    })?;
    Ok(total)
}

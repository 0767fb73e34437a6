//! Writes the count before each flag of a mask.

use crate::error::Result;
use crate::graph::glsl::flag_offsets::offsets;
use crate::graph::{Elements, Extent, Graph, Range, Spread};
use crate::ops::mask::{Counting, Mask, Source};
use crate::ops::operator::Operator;

/// What the pass writes.
pub(in crate::ops) struct Offsets<'a> {
    pub offsets: &'a Elements,
    /// Only for [`Counting::Nonzero`].
    pub inclusive: bool,
    /// Must not be `total`.
    pub start: Option<Range>,
    pub total: Option<Range>,
}

impl Offsets<'_> {
    /// Adds up `flags` as they are.
    pub fn add_for_flags(&self, graph: &mut Graph, flags: &Elements, extent: Extent) -> Result<()> {
        let threads = graph.tuning().tiles.threads;
        Source { flags, counting: Counting::Sum, views: &[self.offsets], extent, threads }
            .with_mask(graph, |graph, mask| self.add_for_mask(graph, mask))
    }

    /// The mask must be cut for the offsets.
    pub fn add_for_mask(&self, graph: &mut Graph, mask: &Mask) -> Result<()> {
        let mut calls = Vec::new();
        for launch in mask.tiling.launches(graph, Spread::of(mask.shape))? {
            let piece = &launch.piece;
            let (board, before) = mask.counts(graph, piece, 1)?;
            let call = offsets::Call {
                flag_words: mask.bits.summed_words(piece),
                start: self.start,
                offsets: piece.of(self.offsets),
                total: self.total.filter(|_| piece.may_end),
                inclusive: self.inclusive,
                bits: mask.bits.call(piece),
                board,
                before,
            };
            calls.push((launch, call));
        }
        let variant = offsets::Variant {
            threads: mask.shape.threads,
            bits: mask.bits.variant(),
            board: mask.board_variant(),
            operator: Operator::COUNT,
        };
        graph.add_pass("offsets", variant, calls)
    }
}

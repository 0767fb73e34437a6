//! Moves the elements that a mask keeps to consecutive positions of an output.

use crate::error::Result;
use crate::graph::glsl::compact::keep;
use crate::graph::{Elements, Extent, Graph, Piece, Range, Spread, Written, windows};
use crate::ops::columns::Column;
use crate::ops::mask::Mask;
use crate::ops::operator::Operator;

/// Words of each element that one workgroup moves. More workgroups share a tile of wider ones.
const WORDS_PER_LAYER: u32 = 2;

/// To hide latency, up to this many also share such a tile while there would be fewer than `BUSY_GROUPS`.
const SHARING_GROUPS: u32 = 4;
const BUSY_GROUPS: u32 = 256;

/// The positions that the kept elements get, and the counts that say so.
pub(in crate::ops) struct Placement {
    /// Positions in each output. Elements that don't fit are dropped.
    pub room: u32,
    /// Must not be `count`.
    pub start: Option<Range>,
    /// The position after the last element that was written.
    pub count: Range,
    /// How many elements the mask keeps.
    pub passed: Option<Range>,
    /// Where to report that elements were dropped.
    pub status: Option<Range>,
}

impl Placement {
    /// Adds the passes. The mask must be cut for every column's input.
    pub fn keep(&self, graph: &mut Graph, mask: &Mask, columns: &[Column]) -> Result<()> {
        for (index, Column { input, output }) in columns.iter().enumerate() {
            // Any piece may write to any chunk. Going through one span keeps the dispatches to the
            // sum of pieces and chunks, rather than their product.
            let written = Written { extent: Extent { len: self.room, limit: Some(self.count) }, start: self.start };
            graph.through_one_span(Some(output), written, |graph, span| {
                self.keep_column(graph, mask, input.as_ref(), span.unwrap_or(output), index == 0)
            })?;
        }
        Ok(())
    }

    fn keep_column(
        &self,
        graph: &mut Graph,
        mask: &Mask,
        input: Option<&Elements>,
        output: &Elements,
        writes_counts: bool,
    ) -> Result<()> {
        let width = input.map_or(0, Elements::width);
        let layers = if graph.tuning().is_serial() || width <= 1 {
            1
        } else {
            let for_few_tiles = (BUSY_GROUPS / mask.tiling.tiles()).min(SHARING_GROUPS);
            width.div_ceil(WORDS_PER_LAYER).max(for_few_tiles).min(graph.capabilities().group_count[1])
        };
        let windows = windows(graph, &[output])?;
        // Without a start, no element moves to a later position than it had.
        let reachable = |piece: &Piece| {
            let reaches = |window: &Piece| self.start.is_some() || window.first < piece.first + piece.len;
            &windows[..windows.partition_point(reaches).max(1)]
        };
        let launches = mask.tiling.launches(graph, Spread { layers, ..Spread::of(mask.shape) })?;
        graph.check_dispatches(launches.iter().map(|launch| reachable(&launch.piece).len() as u64).sum())?;

        let mut calls = Vec::new();
        for launch in launches {
            let piece = &launch.piece;
            for window in reachable(piece) {
                let counts = writes_counts && piece.may_end && window.index == 0;
                if window.len == 0 && !counts {
                    continue;
                }
                let (board, before) = mask.counts(graph, piece, layers)?;
                let call = keep::Call {
                    input: input.and_then(|input| piece.of(input)),
                    start: self.start,
                    output: window.of(output),
                    count: counts.then_some(self.count),
                    passed: self.passed.filter(|_| counts),
                    status: self.status.filter(|_| counts),
                    window_first: window.first,
                    window_end: window.first + window.len,
                    room: self.room,
                    bits: mask.bits.call(piece),
                    board,
                    before,
                };
                calls.push((launch, call));
            }
        }
        let variant = keep::Variant {
            threads: mask.shape.threads,
            width,
            bits: mask.bits.variant(),
            board: mask.board_variant(),
            operator: Operator::COUNT,
        };
        graph.add_pass("keep", variant, calls)
    }
}

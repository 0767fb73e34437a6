//! The passes that [`SegmentOffsets`](crate::SegmentOffsets) and
//! [`SegmentedLayout`](crate::SegmentedLayout) share.

use crate::error::Result;
use crate::graph::glsl::segments::close;
use crate::graph::{Elements, Extent, Graph, Piece, Range, windows};
use crate::ops::compact::{Column, Placement};
use crate::ops::flag_offsets::Offsets;
use crate::ops::mask::{Counting, Mask, Source};

/// Segments of slots, whose arguments have been checked.
pub(super) struct Segments<'a> {
    pub start_flags: &'a Elements,
    pub element_offsets: &'a Elements,
    /// The word that holds the number of elements.
    pub element_total: Range,
    /// Whether an unflagged segment starts at slot 0. Indices then include their slot's flag.
    pub implicit_first: bool,
    pub indices: &'a Elements,
    pub offsets: &'a Elements,
    pub count: Range,
}

impl Segments<'_> {
    pub fn add_to(&self, graph: &mut Graph, extent: Extent) -> Result<()> {
        let (views, threads) = (&[self.element_offsets, self.indices], graph.tuning().compact.threads);
        Source { flags: self.start_flags, counting: Counting::Nonzero, views, extent, threads }
            .with_mask(graph, |graph, mask| self.add_for_mask(graph, mask, extent.len))
    }

    fn add_for_mask(&self, graph: &mut Graph, mask: &Mask, slots: u32) -> Result<()> {
        Offsets { offsets: self.indices, inclusive: self.implicit_first, start: None, total: None }
            .add_for_mask(graph, mask)?;

        // A segment's offset is the element offset at its start: a compaction by the start flags.
        let flagged = graph.scratch("starts", 1)?;
        let output = self.offsets.part(self.implicit_first.into(), slots);
        let column = Column { input: Some(self.element_offsets.clone()), output };
        Placement { room: slots, start: None, count: flagged, passed: None }.keep(graph, mask, &[column])?;

        let (offsets, launch) = (self.offsets.part(0, slots + 1), mask.tiling.single(&mask.tiling.pieces[0]));
        let call = |window: Piece| close::Call {
            element_total: Some(self.element_total),
            flagged: Some(flagged),
            offsets: window.of(&offsets),
            segment_count: (window.index == 0).then_some(self.count),
            window_first: window.first,
            window_end: window.first + window.len,
            implicit_first: self.implicit_first,
        };
        let windows = windows(graph, &offsets)?;
        graph.add_pass("close", close::Variant { threads: 1 }, windows.into_iter().map(|window| (launch, call(window))))
    }
}

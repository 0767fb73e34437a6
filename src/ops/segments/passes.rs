//! The passes that [`SegmentOffsets`](crate::SegmentOffsets) and
//! [`SegmentedLayout`](crate::SegmentedLayout) share.

use crate::error::Result;
use crate::graph::glsl::segments::{close, first_start};
use crate::graph::{Elements, Extent, Graph, Piece, Range, Spread, Tiling, windows};
use crate::ops::columns::Column;
use crate::ops::compact::Placement;
use crate::ops::flag_offsets::Offsets;
use crate::ops::mask::{Bits, Counting, Mask, Source};

/// Segments of slots, whose arguments have been checked.
pub(super) struct Segments<'a> {
    pub start_flags: &'a Elements,
    pub element_offsets: &'a Elements,
    /// The word that holds the number of elements.
    pub element_total: Range,
    /// Whether a segment starts at slot 0, flagged or not. Indices then include their slot's flag.
    pub implicit_first: bool,
    pub indices: &'a Elements,
    pub offsets: &'a Elements,
    pub count: Range,
}

impl Segments<'_> {
    pub fn add_to(&self, graph: &mut Graph, extent: Extent) -> Result<()> {
        for skipped in [0, 1] {
            graph.define(Elements { limit: Some(self.count), ..self.offsets.part(skipped, extent.len) });
        }
        let starts = self.implicit_first.then(|| self.starts(graph, extent)).transpose()?;
        let (views, threads) = (&[self.element_offsets, self.indices], graph.tuning().compact.threads);
        Source { flags: self.start_flags, counting: Counting::Nonzero, views, extent, threads }
            .with_mask(graph, |graph, mask| self.add_for_mask(graph, mask, extent.len, starts))
    }

    /// The words of `first_start.comp`.
    fn starts(&self, graph: &mut Graph, extent: Extent) -> Result<Range> {
        let (starts, bits) = (graph.scratch("first start", 2)?, Bits::given(self.start_flags));
        let tiling = Tiling::new(graph, &[self.start_flags], Extent { len: extent.len.min(1), ..extent }, 1)?;
        let call = |piece: &Piece| first_start::Call { starts: Some(starts), bits: bits.call(piece) };
        let variant = first_start::Variant { threads: 1, bits: bits.variant() };
        tiling.add_pass(graph, "first start", (variant, Spread::EVEN), call)?;
        Ok(starts)
    }

    fn add_for_mask(&self, graph: &mut Graph, mask: &Mask, slots: u32, starts: Option<Range>) -> Result<()> {
        let [first_index, first_offset] = [0, 1].map(|word| starts.map(|starts| starts.words(word, 1)));
        Offsets { offsets: self.indices, inclusive: self.implicit_first, start: first_index, total: None }
            .add_for_mask(graph, mask)?;

        // A segment's offset is the element offset at its start: a compaction by the start flags.
        let segments = graph.scratch("segments", 1)?;
        let column = Column { input: Some(self.element_offsets.clone()), output: self.offsets.clone() };
        Placement { room: slots, start: first_offset, count: segments, passed: None, status: None }.keep(
            graph,
            mask,
            &[column],
        )?;

        let (offsets, launch) = (self.offsets.part(0, slots + 1), mask.tiling.single(&mask.tiling.pieces[0]));
        let call = |window: Piece| close::Call {
            element_total: Some(self.element_total),
            segments: Some(segments),
            offsets: window.of(&offsets),
            segment_count: (window.index == 0).then_some(self.count),
            window_first: window.first,
            window_end: window.first + window.len,
            implicit_first: self.implicit_first,
        };
        let windows = windows(graph, &[&offsets])?;
        graph.add_pass("close", close::Variant { threads: 1 }, windows.into_iter().map(|window| (launch, call(window))))
    }
}

//! The passes that [`SegmentOffsets`](crate::SegmentOffsets) and
//! [`SegmentedLayout`](crate::SegmentedLayout) share.

use super::gather::{Column, Placement, gather};
use super::mask::{Counting, Expansion, Mask};
use crate::error::Result;
use crate::graph::{Builtin, Elements, Extent, Graph, Groups, Range, Spread, slot, windows};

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
        let capabilities = graph.capabilities();
        let tuning = capabilities.tuning();
        let views = [self.element_offsets, self.indices];
        let mask = Mask::new(graph, self.start_flags, Counting::Nonzero, &views, extent, tuning.compact_threads)?;
        mask.expand(
            graph,
            &Expansion { offsets: self.indices, inclusive: self.implicit_first, start: None, total: None },
        )?;

        // A segment's offset is the element offset at its start: a compaction by the start flags.
        let starts = graph.scratch("starts", 1)?;
        let flagged = Column {
            input: Some(self.element_offsets.clone()),
            output: self.offsets.part(self.implicit_first.into(), extent.len),
        };
        gather(graph, &mask, &[flagged], &Placement { room: extent.len, start: None, count: starts, passed: None })?;

        let offsets = self.offsets.part(0, extent.len + 1);
        let dispatches = windows(&capabilities, &offsets).into_iter().map(|window| {
            let mut dispatch = mask.tiling.dispatch(&mask.tiling.pieces[0], Spread::EVEN, Groups::Direct([1; 3]));
            dispatch.push.value = self.implicit_first.into();
            (dispatch.push.window_first, dispatch.push.window_end) = (window.first, window.first + window.len);
            dispatch
                .bind(slot::INPUT, self.element_total)
                .bind(slot::START, starts)
                .bind(slot::OUTPUT, window.of(&offsets))
                .bind(slot::TOTAL, (window.index == 0).then_some(self.count));
            dispatch
        });
        graph.add_pass("close", Builtin::CloseSegments.shader(&tuning), dispatches);
        Ok(())
    }
}

//! Adds up the tiles of counts, and then deals the outputs out evenly.

use crate::abi::LINE_WORDS;
use crate::error::Result;
use crate::graph::glsl::expand::saturating::THREAD_ELEMENTS;
use crate::graph::glsl::expand::{starts, sums, write};
use crate::graph::{Elements, Extent, Graph, Range, Spread, Tiling, Written, windows};
use crate::ops::operator::Operator;

/// An expansion whose arguments have been checked.
pub(super) struct Passes<'a> {
    pub counts: &'a Elements,
    pub extent: Extent,
    /// The room, under the count.
    pub outputs: Extent,
    pub needed: Option<Range>,
    pub status: Option<Range>,
}

/// The most outputs that one workgroup writes.
fn slice_len(graph: &Graph) -> u32 {
    graph.tuning().expand.threads * write::THREAD_OUTPUTS - LINE_WORDS
}

impl Passes<'_> {
    pub fn add_to(&self, graph: &mut Graph, sources: &Elements, ranks: Option<&Elements>) -> Result<()> {
        let (threads, operator) = (graph.tuning().expand.threads, Operator::COUNT);
        let slice = slice_len(graph);
        let tiling = Tiling::new(graph, &[self.counts], self.extent, threads * THREAD_ELEMENTS)?;
        let sums = graph.scratch("sums", (tiling.tiles() / 4 + 1) * 4)?;
        let (used, groups) = (Some(graph.scratch("used", 1)?), Some(graph.scratch("groups", 1)?));
        tiling.add_pass(graph, "sums", (sums::Variant { threads, operator }, Spread::EVEN), |piece| sums::Call {
            counts: piece.of(self.counts),
            sums: Some(sums.words(piece.first_tile, piece.tiles)),
            used: used.filter(|_| piece.may_end),
            first_tile: piece.first_tile,
        })?;

        let Self { needed, status, outputs: Extent { len: room, limit: count }, .. } = *self;
        let call = starts::Call { sums: Some(sums), used, groups, count, needed, status, room, slice };
        let variant = starts::Variant { threads: graph.tuning().expand_starts.threads, operator };
        graph.add_single("starts", variant, call)?;

        let call = write::Call { live_counts: self.extent.limit, starts: Some(sums), used, ..Default::default() };
        let written = Written { extent: self.outputs, start: None };
        graph.through_one_span(Some(sources), written, |graph, source_span| {
            graph.through_one_span(ranks, written, |graph, ranks| {
                self.write(graph, (&tiling, groups), call, (source_span.unwrap_or(sources), ranks))
            })
        })
    }

    /// `groups` is the word that bounds how many workgroups have work.
    fn write(
        &self,
        graph: &mut Graph,
        (tiling, groups): (&Tiling, Option<Range>),
        call: write::Call,
        (sources, ranks): (&Elements, Option<&Elements>),
    ) -> Result<()> {
        let windows = windows(graph, &ranks.into_iter().chain([sources]).collect::<Vec<_>>())?;
        graph.check_dispatches(tiling.pieces.len() as u64 * windows.len() as u64)?;
        let mut calls = Vec::new();
        for piece in &tiling.pieces {
            let extent = Extent {
                len: piece.tiles + windows.iter().map(|window| window.len).max().unwrap_or(0) / slice_len(graph),
                limit: groups,
            };
            let launches = Tiling::new(graph, &[], extent, 1)?.launches(graph, Spread::EVEN)?;
            for window in windows.iter().filter(|window| window.len > 0 && piece.len > 0) {
                let call = write::Call {
                    counts: piece.of(self.counts),
                    sources: window.of(sources),
                    ranks: ranks.and_then(|ranks| window.of(ranks)),
                    counts_first: piece.first,
                    counts_len: piece.len,
                    first_tile: piece.first_tile,
                    window_first: window.first,
                    window_len: window.len,
                    ..call
                };
                calls.extend(launches.iter().map(|launch| (*launch, call)));
            }
        }
        graph.add_pass(
            "write",
            write::Variant { threads: graph.tuning().expand.threads, operator: Operator::COUNT },
            calls,
        )
    }
}

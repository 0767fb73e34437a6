//! The ways to partition: by masks for a few buckets, and otherwise by sorting.

use crate::error::Result;
use crate::graph::glsl::partition::mask::{self, FEW, RUN};
use crate::graph::glsl::partition::{bounds, spread, starts};
use crate::graph::{Elements, Extent, Graph, Spread, Tiling, Written, windows};
use crate::ops::columns::Column;
use crate::ops::operator::Operator;
use crate::ops::scan::Scan;
use crate::ops::sort::by_ids;

/// While tiles are few, up to this many workgroups share the moving of each, to hide latency.
const SHARING_GROUPS: u32 = 4;

/// A partition whose arguments have been checked.
pub(super) struct Passes<'a> {
    pub ids: &'a Elements,
    pub columns: &'a [Column],
    pub extent: Extent,
    pub buckets: u32,
}

/// Where each bucket starts, and the last ends.
pub(super) struct Starts(starts::Call);

impl Passes<'_> {
    pub fn add_to(&self, graph: &mut Graph) -> Result<Starts> {
        if self.buckets <= FEW {
            return self.by_masks(graph);
        }
        graph.check_reach("ids", self.ids)?;
        let starts = Some(by_ids(graph, (self.ids, self.extent), self.buckets, self.columns)?);
        Ok(Starts(starts::Call { starts, tiles: 1, buckets: self.buckets, flat: false }))
    }

    fn by_masks(&self, graph: &mut Graph) -> Result<Starts> {
        let (&Self { ids, extent, buckets, .. }, threads) = (self, graph.tuning().partition.threads);
        let views: Vec<_> = self.columns.iter().filter_map(|column| column.input.as_ref()).chain([ids]).collect();
        let tiling = Tiling::new(graph, &views, extent, threads * RUN)?;
        let (tiles, tuning) = (tiling.tiles(), graph.tuning());
        let sharing = if tuning.is_serial() { 1 } else { SHARING_GROUPS.min(graph.capabilities().group_count[1]) };
        let layers = 1 << (2 * tuning.partition.flat_tiles / tiles.max(1)).clamp(1, sharing).ilog2();
        let launches = tiling.launches(graph, Spread { layers, ..Spread::EVEN })?;
        let masks = graph.scratch("masks", tiles * threads * FEW)?;
        let masks_of =
            |first_tile: u32, tiles: u32| Some(masks.words(first_tile * threads * FEW, tiles * threads * FEW));
        // Past a GPU-side length, a tile may have no workgroup. The last word is never added to another.
        let counts = match extent.limit {
            Some(_) => graph.zeroed_scratch("counts", u64::from(buckets * tiles + 1) * 4),
            None => graph.scratch("counts", buckets * tiles + 1),
        }?;
        tiling.add_pass(graph, "mask", (mask::Variant { threads }, Spread::EVEN), |piece| mask::Call {
            ids: piece.of(ids),
            masks: masks_of(piece.first_tile, piece.tiles),
            counts: Some(counts),
            first_tile: piece.first_tile,
            tiles,
            buckets,
        })?;
        // Only the scan leaves the total in memory, which the copy to a chunked output needs.
        // Under a GPU-side length, that scan takes as long however few tiles are alive.
        let is_flat = tiles <= graph.tuning().partition.flat_tiles * if extent.limit.is_some() { 4 } else { 1 }
            && self.columns.iter().all(|column| !column.output.is_chunked());
        let scanned = graph.when(!is_flat, |graph| {
            let starts = graph.scratch("starts", buckets * tiles + 1)?;
            graph.add(Scan::of_scratch(Operator::COUNT, counts, starts)).map(|()| starts)
        })?;
        let starts = starts::Call { starts: scanned.or(Some(counts)), tiles, buckets, flat: is_flat };

        let total = scanned.unwrap_or(counts).words(buckets * tiles, 1);
        let written = Written { extent: Extent { limit: Some(total), ..extent }, start: None };
        for Column { input, output } in self.columns {
            graph.through_one_span(Some(output), written, |graph, span| {
                let (output, variant) = (
                    span.unwrap_or(output),
                    spread::Variant { threads, width: output.width(), operator: Operator::COUNT },
                );
                graph.add_windowed_pass("spread", variant, &launches, &windows(graph, &[output])?, |piece, window| {
                    spread::Call {
                        masks: masks_of(piece.first_tile, piece.tiles),
                        starts,
                        input: input.as_ref().and_then(|input| piece.of(input)),
                        output: window.of(output),
                        first_tile: piece.first_tile,
                        window_first: window.first,
                        window_len: window.len,
                    }
                })
            })?;
        }
        Ok(Starts(starts))
    }
}

impl Starts {
    /// Writes so many elements of `output`, which are offsets or draw commands.
    pub fn hand_out(&self, graph: &mut Graph, output: &Elements, len: u32) -> Result<()> {
        let threads = graph.tuning().partition.threads;
        let tiling = Tiling::new(graph, &[output], Extent { len, limit: None }, threads)?;
        tiling.add_pass(graph, "bounds", (bounds::Variant { threads }, Spread::EVEN), |piece| bounds::Call {
            starts: self.0,
            output: piece.of(output),
            words: output.width(),
        })
    }
}

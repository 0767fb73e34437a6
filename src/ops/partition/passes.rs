//! The ways to partition: by masks for a few buckets, and otherwise by sorting.

use crate::error::Result;
use crate::graph::glsl::partition::mask::{self, FEW, RUN};
use crate::graph::glsl::partition::{bounds, spread};
use crate::graph::{Elements, Extent, Graph, Range, Spread, Tiling, Written, windows};
use crate::ops::columns::Column;
use crate::ops::operator::Operator;
use crate::ops::scan::Scan;
use crate::ops::sort::by_ids;

/// A partition whose arguments have been checked.
pub(super) struct Passes<'a> {
    pub ids: &'a Elements,
    pub columns: &'a [Column],
    pub extent: Extent,
    pub buckets: u32,
}

/// Where each bucket starts, and the last ends: in every `stride`-th word.
pub(super) struct Starts {
    words: Range,
    stride: u32,
}

impl Passes<'_> {
    pub fn add_to(&self, graph: &mut Graph) -> Result<Starts> {
        if self.buckets <= FEW {
            return self.by_masks(graph);
        }
        graph.check_reach("ids", self.ids)?;
        Ok(Starts { words: by_ids(graph, (self.ids, self.extent), self.buckets, self.columns)?, stride: 1 })
    }

    fn by_masks(&self, graph: &mut Graph) -> Result<Starts> {
        let (&Self { ids, extent, buckets, .. }, threads) = (self, graph.tuning().partition.threads);
        let views: Vec<_> = self.columns.iter().filter_map(|column| column.input.as_ref()).chain([ids]).collect();
        let tiling = Tiling::new(graph, &views, extent, threads * RUN)?;
        let (tiles, launches) = (tiling.tiles(), tiling.launches(graph, Spread::EVEN)?);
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
        let starts = graph.scratch("starts", buckets * tiles + 1)?;
        graph.add(Scan::of_scratch(Operator::COUNT, counts, starts))?;

        let written =
            Written { extent: Extent { limit: Some(starts.words(buckets * tiles, 1)), ..extent }, start: None };
        for Column { input, output } in self.columns {
            graph.through_one_span(Some(output), written, |graph, span| {
                let (output, variant) = (
                    span.unwrap_or(output),
                    spread::Variant { threads, width: output.width(), operator: Operator::COUNT },
                );
                graph.add_windowed_pass("spread", variant, &launches, &windows(graph, &[output])?, |piece, window| {
                    spread::Call {
                        masks: masks_of(piece.first_tile, piece.tiles),
                        starts: Some(starts),
                        input: input.as_ref().and_then(|input| piece.of(input)),
                        output: window.of(output),
                        first_tile: piece.first_tile,
                        tiles,
                        buckets,
                        window_first: window.first,
                        window_len: window.len,
                    }
                })
            })?;
        }
        Ok(Starts { words: starts, stride: tiles })
    }
}

impl Starts {
    /// Writes so many elements of `output`, which are offsets or draw commands.
    pub fn hand_out(&self, graph: &mut Graph, output: &Elements, len: u32) -> Result<()> {
        let threads = graph.tuning().partition.threads;
        let tiling = Tiling::new(graph, &[output], Extent { len, limit: None }, threads)?;
        tiling.add_pass(graph, "bounds", (bounds::Variant { threads }, Spread::EVEN), |piece| bounds::Call {
            starts: Some(self.words),
            output: piece.of(output),
            stride: self.stride,
            words: output.width(),
        })
    }
}

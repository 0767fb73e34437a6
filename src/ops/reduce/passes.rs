//! The two ways to reduce, and the choice between them.

use crate::error::Result;
use crate::graph::glsl::reduce::tiles::THREAD_ELEMENTS;
use crate::graph::glsl::reduce::{tiles, total};
use crate::graph::{Elements, Extent, Graph, Launch, Range, Spread, Tiling};
use crate::ops::operator::Operator;
use crate::ops::prefix::{Direct, TileSums};
use crate::tuning::ReduceTuning;

/// A reduction whose arguments have been checked.
pub(super) struct Passes<'a> {
    pub operator: Operator,
    pub input: &'a Elements,
    pub extent: Extent,
    pub result: Range,
}

impl Passes<'_> {
    pub fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let tuning = graph.tuning();
        let ReduceTuning { threads, board_groups, board_tiles, .. } = tuning.reduce;
        let direct = Direct::new(tuning, threads, THREAD_ELEMENTS, board_groups).or_rereading();
        let (groups, tiles) =
            if tuning.is_serial() { (1, direct.most_tiles) } else { (direct.most_tiles, board_tiles) };
        let tiling = Tiling::joined(graph, &[self.input], self.extent, direct.shape.len, groups.max(1))?;
        let is_small = self.extent.len.div_ceil(direct.shape.len) <= tiles && tiling.fits(groups);
        graph.when(is_small, |graph| self.at_once(graph, &tiling, &direct))?;
        graph.when(!is_small, |graph| self.in_two_passes(graph))?;
        Ok(())
    }

    /// One workgroup, or the last of those on a board, writes the result.
    fn at_once(&self, graph: &mut Graph, tiling: &Tiling, direct: &Direct) -> Result<()> {
        // For a twin, this is the pipeline of the first of two passes.
        let board = if graph.tuning().is_serial() { Default::default() } else { direct.variant() };
        let variant = tiles::Variant { threads: direct.shape.threads, board, operator: self.operator };
        let board = direct.call(graph, tiling, 1)?;
        tiling.add_pass(graph, "total", (variant, Spread::of(direct.shape)), |piece| tiles::Call {
            input: piece.of(self.input),
            sums: None,
            total: Some(self.result),
            board,
        })
    }

    /// Each workgroup leaves a sum, and then one adds those up.
    fn in_two_passes(&self, graph: &mut Graph) -> Result<()> {
        let (tuning, operator) = (graph.tuning(), self.operator);
        let threads = tuning.tiles.threads;
        let shape = tuning.tile_shape(threads, THREAD_ELEMENTS);
        let tiling = Tiling::joined(graph, &[self.input], self.extent, shape.len, tuning.reduce.groups)?;

        let sums = TileSums::new(graph, &tiling, operator)?;
        let variant = tiles::Variant { threads, board: Default::default(), operator };
        tiling.add_pass(graph, "tile sums", (variant, Spread::of(shape)), |piece| tiles::Call {
            input: piece.of(self.input),
            sums: sums.of(piece),
            total: None,
            board: Default::default(),
        })?;

        // Only one workgroup reads the sums, so it can afford many more than a scan's can.
        let prefix = sums.into_prefix(graph, tuning.reduce.groups * 2)?;
        let call = |end: Launch| (end, total::Call { total: Some(self.result), before: prefix.call(&end.piece) });
        graph.add_pass("total", total::Variant { threads, operator }, tiling.ends().map(call))
    }
}

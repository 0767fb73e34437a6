//! Runs a pass in one dispatch, whose workgroups hand each other their sums on a board. See
//! `glsl/prefix/board.glsl`. A serial twin reads the earlier tiles again.

use crate::abi::LINE_WORDS;
use crate::error::Result;
use crate::graph::glsl::prefix::board;
use crate::graph::{Elements, Extent, Graph, Tiling};
use crate::tuning::{TileShape, Tuning};

/// The settings for such a dispatch.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Direct {
    pub shape: TileShape,
    /// The most tiles that it takes.
    pub most_tiles: u32,
    tuning: Tuning,
}

impl Direct {
    /// A board pays for `most_tiles`, each of `threads` that hold `thread_elements`.
    pub fn new(tuning: Tuning, threads: u32, thread_elements: u32, most_tiles: u32) -> Self {
        let on_board = most_tiles.min(threads.pow(2));
        let most_tiles = if tuning.is_serial() { tuning.prefix.direct_tiles } else { on_board };
        Self { shape: tuning.tile_shape(threads, thread_elements), most_tiles, tuning }
    }

    /// Runs `build` if the input is small enough, and says so.
    pub fn try_with(
        self,
        graph: &mut Graph,
        views: &[&Elements],
        extent: Extent,
        build: impl Fn(&mut Graph, &Self, Tiling) -> Result<()>,
    ) -> Result<bool> {
        let (few, TileShape { threads, len, .. }) = (self.tuning.board.few_threads, self.shape);
        // With many spans, each poll takes too long.
        let most = self.most_tiles.saturating_mul(threads / few).min(few * few / 4);
        let small = Self::new(self.tuning, few, len / threads, most);
        let has_small = few < threads && self.most_tiles > 1 && !self.tuning.is_serial();
        has_small.then_some(small).into_iter().chain([self]).try_fold(false, |is_done, way| {
            let tiling = Tiling::new(graph, views, extent, way.shape.len)?;
            // Small workgroups are faster, unless large ones would save a wait for a span, and all run at once.
            let yields = way.shape.threads < threads && tiling.tiles() > few && extent.len.div_ceil(len) <= 2 * threads;
            let takes = !is_done && !yields && tiling.fits(way.most_tiles);
            graph.when(takes, |graph| build(graph, &way, tiling)).map(|_| is_done || takes)
        })
    }

    pub fn variant(&self) -> board::Variant {
        let board = self.tuning.board;
        board::Variant { direct: true, tickets: board.tickets, polls: board.polls, withhold: board.withhold }
    }

    /// A new board, if `tiling` needs one, for one dispatch with `layers` workgroups along y.
    pub fn call(&self, graph: &mut Graph, tiling: &Tiling, layers: u32) -> Result<board::Call> {
        if self.tuning.is_serial() {
            return Ok(board::Call::default());
        }
        let slots = tiling.tiles() + tiling.tiles() / self.shape.threads;
        Ok(board::Call { board: graph.board(tiling, u64::from(LINE_WORDS + 4 * slots) * u64::from(layers))? })
    }
}

//! Runs a pass in one dispatch, whose workgroups hand each other their sums on a board. See
//! `glsl/prefix/board.glsl`. A serial twin reads the earlier tiles again.

use crate::abi::LINE_WORDS;
use crate::error::Result;
use crate::graph::glsl::prefix::board::{self, BOARD_SLOTS};
use crate::graph::{Graph, Tiling};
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
        let on_board = most_tiles.min((threads * BOARD_SLOTS).pow(2));
        let most_tiles = if tuning.is_serial() { tuning.prefix.direct_tiles } else { on_board };
        Self { shape: tuning.tile_shape(threads, thread_elements), most_tiles, tuning }
    }

    /// Whether the input is small enough.
    pub fn takes(&self, tiling: &Tiling) -> bool {
        tiling.fits(self.most_tiles)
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
        let slots = tiling.tiles() + tiling.tiles() / (self.shape.threads * BOARD_SLOTS);
        Ok(board::Call { board: graph.board(tiling, u64::from(LINE_WORDS + 3 * slots) * u64::from(layers))? })
    }
}

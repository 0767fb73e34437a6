//! Runs a small input in one dispatch. Its workgroups hand each other their sums on a board, or
//! read the earlier tiles again. See `glsl/prefix/board.glsl`.

use crate::error::Result;
use crate::graph::glsl::prefix::board::{self, BOARD_SLOTS};
use crate::graph::{Graph, ResourceKind, Tiling};
use crate::tuning::{TileShape, Tuning};

/// The settings for such a dispatch.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Direct {
    pub shape: TileShape,
    /// The most workgroups that can share a board: 0 if there is none.
    pub board_groups: u32,
    tuning: Tuning,
}

impl Direct {
    /// A board needs a fallback, which reads earlier tiles' input and adds it up in another order.
    pub fn new(tuning: Tuning, thread_elements: u32, allows_fallback: bool) -> Self {
        let board = tuning.board;
        let board_groups =
            if allows_fallback && !tuning.is_serial() { board.groups.min(board.threads * BOARD_SLOTS) } else { 0 };
        let threads = if board_groups > 0 { board.threads } else { tuning.tiles.threads };
        Self { shape: tuning.tile_shape(threads, thread_elements), board_groups, tuning }
    }

    /// Whether a dispatch with a workgroup for each of `tiling`'s tiles can use a board, and needs one.
    pub fn has_board(&self, tiling: &Tiling) -> bool {
        // Every workgroup must post in every run, and an indirect dispatch leaves some out.
        let direct = if tiling.extent.limit.is_some() { self.tuning.pieces.indirect_groups } else { u32::MAX };
        tiling.fits(self.board_groups.min(direct)) && !tiling.fits(1)
    }

    /// Whether the input is small enough.
    pub fn takes(&self, tiling: &Tiling) -> bool {
        tiling.fits(self.tuning.prefix.direct_tiles) || self.has_board(tiling)
    }

    pub fn variant(&self) -> board::Variant {
        board::Variant { direct: true, polls: if self.board_groups > 0 { self.tuning.board.polls } else { 0 } }
    }

    /// A new board, if `tiling` has one, for one dispatch with `layers` workgroups along y.
    pub fn call(&self, graph: &mut Graph, tiling: &Tiling, layers: u32) -> Result<board::Call> {
        let bytes = u64::from(tiling.tiles()) * u64::from(layers) * 8;
        let board = self.has_board(tiling).then(|| graph.add_resource("board", bytes, ResourceKind::Lasting));
        Ok(board::Call { board: board.transpose()? })
    }
}

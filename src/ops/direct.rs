//! Runs a small input in one dispatch. Its workgroups hand each other their sums on a board, or
//! read the earlier tiles again. See `glsl/include/board.glsl`.

use crate::abi::{BOARD_SLOTS, constant, option};
use crate::error::Result;
use crate::graph::{Dispatch, Graph, Groups, ResourceKind, Shader, Tiling, slot};
use crate::tuning::Tuning;

/// The settings for such a dispatch.
#[derive(Clone, Copy)]
pub(super) struct Direct {
    pub tuning: Tuning,
}

impl Direct {
    /// A board needs a fallback, which reads earlier tiles' input and adds it up in another order.
    pub fn new(tuning: &Tuning, allows_fallback: bool) -> Self {
        let board = tuning.board.filter(|_| allows_fallback && tuning.serial_tile.is_none());
        Self { tuning: Tuning { board, threads: board.map_or(tuning.threads, |board| board.threads), ..*tuning } }
    }

    /// Whether a dispatch with a workgroup for each of `tiling`'s tiles can use a board, and needs one.
    pub fn has_board(&self, tiling: &Tiling) -> bool {
        // Every workgroup must post in every run, and an indirect dispatch leaves some out.
        let direct = if tiling.extent.limit.is_some() { self.tuning.indirect_groups } else { u32::MAX };
        let most = self.tuning.board.map_or(0, |board| board.groups.min(board.threads * BOARD_SLOTS));
        tiling.fits(most.min(direct)) && !tiling.fits(1)
    }

    /// Whether the input is small enough.
    pub fn takes(&self, tiling: &Tiling) -> bool {
        tiling.fits(self.tuning.direct_tiles) || self.has_board(tiling)
    }

    /// The variant of a shader, made for [`Self::tuning`], that needs no earlier pass.
    pub fn specialize(&self, shader: Shader) -> Shader {
        shader.with(constant::DIRECT, true).with(constant::POLLS, self.tuning.board.map_or(0, |board| board.polls))
    }

    /// Gives each dispatch a board of its own, if `tiling` has one.
    pub fn attach(&self, graph: &mut Graph, tiling: &Tiling, dispatches: &mut [Dispatch]) -> Result<()> {
        for dispatch in dispatches.iter_mut().filter(|_| self.has_board(tiling)) {
            let Groups::Direct([tiles, layers, _]) = dispatch.groups else { unreachable!("has_board rules it out") };
            let board = graph.add_resource("board", u64::from(tiles * layers) * 8, ResourceKind::Lasting)?;
            dispatch.bind_optional(slot::STATE, option::BOARD, Some(board));
        }
        Ok(())
    }
}

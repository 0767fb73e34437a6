//! Lets the workgroups of one dispatch hand each other their sums. See `glsl/include/board.glsl`.

use super::operator::Operator;
use crate::abi::{BOARD_SLOTS, constant, option};
use crate::error::Result;
use crate::graph::{Dispatch, Graph, Groups, ResourceKind, Shader, Tiling, slot};
use crate::tuning::Tuning;

/// Whether a pass with one workgroup for each of `tiling`'s tiles can use a board.
pub(super) fn serves(tuning: &Tuning, tiling: &Tiling, operator: Operator) -> bool {
    // Every workgroup must post in every run, and an indirect dispatch leaves some out.
    let direct = if tiling.extent.limit.is_some() { tuning.indirect_groups } else { u32::MAX };
    let has_board = tuning.board.is_some() && tuning.serial_tile.is_none();
    // The fallback adds in another order.
    has_board && operator.is_exact() && tiling.fits(direct.min(tuning.threads * BOARD_SLOTS))
}

/// The same, if it also pays for a pass in which every workgroup needs the sum before it.
pub(super) fn pays(tuning: &Tuning, tiling: &Tiling, operator: Operator) -> bool {
    serves(tuning, tiling, operator)
        && tuning.board.is_some_and(|board| (board.min_tiles..=board.tiles).contains(&tiling.tiles()))
}

/// The variant of `shader` that needs no earlier pass: it uses a board, or else reads earlier tiles again.
pub(super) fn direct(shader: Shader, tuning: &Tuning) -> Shader {
    shader.with(constant::DIRECT, true).with(constant::POLLS, tuning.board.map_or(0, |board| board.polls))
}

/// Gives each dispatch a board of its own.
pub(super) fn attach(graph: &mut Graph, dispatches: &mut [Dispatch]) -> Result<()> {
    for dispatch in dispatches {
        let Groups::Direct([tiles, layers, _]) = dispatch.groups else { unreachable!("`serves` rules it out") };
        let board = graph.add_resource("board", u64::from(tiles * layers) * 8, ResourceKind::Lasting)?;
        dispatch.bind_optional(slot::STATE, option::BOARD, Some(board));
    }
    Ok(())
}

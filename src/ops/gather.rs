//! Moves the elements that a mask keeps to consecutive positions of an output.

use super::mask::Mask;
use crate::abi::{constant, option};
use crate::error::Result;
use crate::graph::{Builtin, Dispatch, Elements, Extent, Graph, Piece, Range, slot, windows};

/// Words of each element that one workgroup moves. More workgroups share a tile of wider ones.
const WORDS_PER_LAYER: u32 = 2;

/// To hide latency, up to this many also share such a tile while there would be fewer than `BUSY_GROUPS`.
const SHARING_GROUPS: u32 = 4;
const BUSY_GROUPS: u32 = 256;

/// An input and the output that its kept elements go to.
#[derive(Clone, Debug)]
pub(super) struct Column {
    /// `None` for the elements' indices.
    pub input: Option<Elements>,
    pub output: Elements,
}

/// The positions that the kept elements get, and the counts that say so.
pub(super) struct Placement {
    /// Positions in each output. Elements that don't fit are dropped.
    pub room: u32,
    /// Must not be `count`.
    pub start: Option<Range>,
    /// The position after the last element that was written.
    pub count: Range,
    /// How many elements the mask keeps.
    pub passed: Option<Range>,
}

/// Adds the passes. The mask must be cut for every column's input.
pub(super) fn gather(graph: &mut Graph, mask: &Mask, columns: &[Column], placement: &Placement) -> Result<()> {
    // At another size, an output that is a transient may have chunks.
    graph.reserve_copies();
    for (index, column) in columns.iter().enumerate() {
        let writes_counts = index == 0;
        let output = column.output.part(0, placement.room);
        if !output.is_chunked() {
            gather_column(graph, mask, column.input.as_ref(), &output, placement, writes_counts)?;
            continue;
        }
        // Any piece may write to any chunk. Going through one span keeps the dispatches to the
        // sum of pieces and chunks, rather than their product.
        let staged = graph.transient_elements("staged", output.width() * 4, placement.room, false)?;
        gather_column(graph, mask, column.input.as_ref(), &staged, placement, writes_counts)?;
        graph.copy_elements(
            &staged,
            &output,
            Extent { len: placement.room, limit: Some(placement.count) },
            placement.start,
        )?;
    }
    Ok(())
}

fn gather_column(
    graph: &mut Graph,
    mask: &Mask,
    input: Option<&Elements>,
    output: &Elements,
    placement: &Placement,
    writes_counts: bool,
) -> Result<()> {
    let capabilities = graph.capabilities();
    let tuning = capabilities.tuning();
    let width = input.map_or(0, Elements::width);
    let layers = if tuning.serial_tile.is_some() || width <= 1 {
        1
    } else {
        let for_few_tiles = (BUSY_GROUPS / mask.tiling.tiles()).min(SHARING_GROUPS);
        width.div_ceil(WORDS_PER_LAYER).max(for_few_tiles).min(capabilities.group_count[1])
    };

    let per_piece = mask.dispatches(graph, layers, |piece, dispatch| {
        dispatch.push.room = placement.room;
        dispatch.bind(slot::INPUT, input.and_then(|input| piece.of(input))).bind_optional(
            slot::START,
            option::START,
            placement.start,
        );
    })?;
    let for_window = |piece: &Piece, mut dispatch: Dispatch, window: &Piece| {
        (dispatch.push.window_first, dispatch.push.window_end) = (window.first, window.first + window.len);
        dispatch.bind(slot::OUTPUT, window.of(output));
        if writes_counts && piece.may_end && window.index == 0 {
            dispatch.bind_optional(slot::TOTAL, option::TOTAL, Some(placement.count)).bind_optional(
                slot::PASSED,
                option::PASSED,
                placement.passed,
            );
        }
        dispatch
    };

    let windows = windows(&capabilities, output);
    let mut dispatches = Vec::new();
    for (piece, dispatch) in mask.tiling.pieces.iter().zip(per_piece) {
        // Without a start, no element moves to a later position than it had.
        let reachable =
            |window: &&Piece| window.index == 0 || placement.start.is_some() || window.first < piece.first + piece.len;
        dispatches
            .extend(windows.iter().take_while(reachable).map(|window| for_window(piece, dispatch.clone(), window)));
    }
    mask.add_pass(graph, "gather", |tuning| Builtin::Gather.shader(tuning).with(constant::WIDTH, width), dispatches)
}

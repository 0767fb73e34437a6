//! From one sum for each tile to the sum before any tile. `glsl/include/prefix.glsl` reads it.
//!
//! A workgroup can add up a few thousand sums itself in less time than another dispatch would
//! take. Where there are more, one pass scans them in groups, and leaves that few group totals.

use super::operator::Operator;
use crate::error::{Error, Result};
use crate::graph::{Builtin, Dispatch, Elements, Extent, Graph, Piece, Range, Spread, Tiling, slot};

/// Tile sums that one thread of `tile_prefixes.comp` scans.
const SUMS_PER_THREAD: u32 = 8;

/// The same for serial tiles. There each thread adds up the group totals alone, so they must be fewer.
const SERIAL_SUMS_PER_THREAD: u32 = 512;

/// Bounds what chunks can add to the sums that a workgroup adds up.
const MOST_RAGGED_TILES: u32 = 4096;

/// Pads `words` of sums, which are read by quads.
fn whole_quads(words: u32) -> u32 {
    words.next_multiple_of(4)
}

/// The sums of a tiling's tiles, for a pass to write.
pub(super) struct TileSums {
    range: Range,
    /// One more than the tiles, so that the sum before the end can be asked for too.
    len: u32,
    /// The tiles that are there only because each piece starts a fresh one.
    ragged: u32,
    operator: Operator,
}

impl TileSums {
    pub fn new(graph: &mut Graph, tiling: &Tiling, operator: Operator) -> Result<Self> {
        let len = tiling.tiles() + 1;
        Ok(Self {
            range: graph.scratch("tile sums", whole_quads(len * operator.sum_words()))?,
            len,
            ragged: tiling.ragged_tiles(),
            operator,
        })
    }

    pub fn of(&self, piece: &Piece) -> Range {
        let words = self.operator.sum_words();
        self.range.words(piece.first_tile * words, piece.tiles * words)
    }

    /// Makes the written sums ready for reading, scanning them first if there are more than `flat`.
    pub fn into_prefix(self, graph: &mut Graph, flat: u32) -> Result<Prefix> {
        let capabilities = graph.capabilities();
        let words = self.operator.sum_words();
        // Rounded down to whole quads, so that the padding fits too.
        let reach = (capabilities.window_bytes() / 16 * 4) as u32 / words;
        // Sums with segments are read one by one rather than by quads.
        let flat = if self.operator.segmented && capabilities.tuning().serial_tile.is_none() { flat / 4 } else { flat };
        // Chunking alone should not cost a barrier.
        if self.len <= reach.min(flat + self.ragged.min(MOST_RAGGED_TILES) + 1) {
            Prefix::reserve(graph, self.operator);
            return Ok(Prefix { groups: self.range, tiles: None, words });
        }

        let tuning = capabilities.tuning();
        let each = if tuning.serial_tile.is_some() { SERIAL_SUMS_PER_THREAD } else { SUMS_PER_THREAD };
        let group_shift = (tuning.threads * each).min(reach).ilog2();
        let sums = Elements::of(self.range, words * 4);
        let tiling = Tiling::new(&capabilities, &[&sums], Extent { len: self.len, limit: None }, 1 << group_shift);
        if tiling.tiles() > reach {
            let most = u64::from(reach) << group_shift;
            return Err(Error::too_large(format!(
                "the views are cut into {} tiles, but these capabilities allow {most}",
                self.len - 1
            )));
        }
        let tiles = graph.scratch("tile prefixes", self.len * words)?;
        let groups = graph.scratch("group sums", whole_quads(tiling.tiles() * words))?;
        let dispatches = tiling.dispatches(graph, Spread::EVEN, |piece, dispatch| {
            dispatch
                .bind(slot::INPUT, piece.of(&sums))
                .bind(slot::OUTPUT, tiles.words(piece.first * words, piece.len * words))
                .bind(slot::SUMS, groups.words(piece.first_tile * words, piece.tiles * words));
        })?;
        graph.add_pass("tile prefixes", self.operator.specialize(Builtin::TilePrefixes.shader(&tuning)), dispatches);
        Ok(Prefix { groups, tiles: Some((tiles, group_shift)), words })
    }
}

/// What a workgroup needs to find the sum before its tile.
pub(super) struct Prefix {
    groups: Range,
    /// The sums within groups, and the groups' size as a shift. Without, each tile is a group.
    tiles: Option<(Range, u32)>,
    words: u32,
}

impl Prefix {
    /// Reserves the shader that a larger input would need.
    pub fn reserve(graph: &mut Graph, operator: Operator) {
        graph.reserve(operator.specialize(Builtin::TilePrefixes.shader(&graph.capabilities().tuning())));
    }

    pub fn bind(&self, piece: &Piece, dispatch: &mut Dispatch) {
        dispatch.bind(slot::GROUP_SUMS, self.groups);
        if let Some((tiles, group_shift)) = self.tiles {
            dispatch.push.group_shift = group_shift;
            dispatch
                .bind(slot::TILE_PREFIXES, tiles.words(piece.first_tile * self.words, (piece.tiles + 1) * self.words));
        }
    }
}

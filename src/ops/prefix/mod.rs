//! From one sum for each tile to the sum before any tile. `glsl/prefix/before.glsl` reads it.
//!
//! A workgroup can add up a few thousand sums itself in less time than another dispatch would
//! take. Where there are more, one pass scans them in groups, and leaves that few group totals.

mod direct;

pub(super) use self::direct::Direct;
use super::operator::Operator;
use crate::error::{Error, Result};
use crate::graph::glsl::prefix::{before, groups};
use crate::graph::{Elements, Extent, Graph, Piece, Range, Spread, Tiling};

/// Tile sums that one thread of `groups.comp` scans.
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

    pub fn of(&self, piece: &Piece) -> Option<Range> {
        let words = self.operator.sum_words();
        Some(self.range.words(piece.first_tile * words, piece.tiles * words))
    }

    /// Makes the written sums ready for reading, scanning them first if there are more than `flat`.
    pub fn into_prefix(self, graph: &mut Graph, flat: u32) -> Result<Prefix> {
        let words = self.operator.sum_words();
        // Rounded down to whole quads, so that the padding fits too.
        let reach = (graph.capabilities().window_bytes() / 16 * 4) as u32 / words;
        // Sums with segments are read one by one rather than by quads.
        let flat = if self.operator.segmented && !graph.tuning().is_serial() { flat / 4 } else { flat };
        // Chunking alone should not cost a barrier.
        let is_flat = self.len <= reach.min(flat + self.ragged.min(MOST_RAGGED_TILES) + 1);
        let grouped = graph.when(!is_flat, |graph| self.scan_in_groups(graph, reach))?;
        Ok(grouped.unwrap_or(Prefix { groups: self.range, tiles: None, words }))
    }

    /// One descriptor can `reach` so many sums.
    fn scan_in_groups(&self, graph: &mut Graph, reach: u32) -> Result<Prefix> {
        let (tuning, words) = (graph.tuning(), self.operator.sum_words());
        let each = if tuning.is_serial() { SERIAL_SUMS_PER_THREAD } else { SUMS_PER_THREAD };
        let group_shift = (tuning.tiles.threads * each).min(reach).ilog2();
        let sums = Elements::of(self.range, words * 4);
        let tiling = Tiling::new(graph, &[&sums], Extent { len: self.len, limit: None }, 1 << group_shift)?;
        if tiling.tiles() > reach {
            let most = u64::from(reach) << group_shift;
            return Err(Error::too_large(format!(
                "the views are cut into {} tiles, but these capabilities allow {most}",
                self.len - 1
            )));
        }
        let tiles = graph.scratch("tile prefixes", self.len * words)?;
        let groups = graph.scratch("group sums", whole_quads(tiling.tiles() * words))?;
        let variant = groups::Variant { threads: tuning.tiles.threads, operator: self.operator };
        tiling.add_pass(graph, "tile prefixes", (variant, Spread::EVEN), |piece| groups::Call {
            tile_sums: piece.of(&sums),
            tile_prefixes: Some(tiles.words(piece.first * words, piece.len * words)),
            group_sums: Some(groups.words(piece.first_tile * words, piece.tiles * words)),
        })?;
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
    pub fn call(&self, piece: &Piece) -> before::Call {
        let own = |tiles: Range| tiles.words(piece.first_tile * self.words, (piece.tiles + 1) * self.words);
        before::Call {
            group_sums: Some(self.groups),
            tile_prefixes: self.tiles.map(|(tiles, _)| own(tiles)),
            first_tile: piece.first_tile,
            group_shift: self.tiles.map_or(0, |(_, group_shift)| group_shift),
        }
    }
}

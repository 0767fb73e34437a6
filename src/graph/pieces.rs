//! Cuts a pass into pieces that one dispatch can cover. Chunks, the descriptor range, the limit
//! on groups and GPU-side lengths are all handled here, and in `glsl/lib/piece.glsl`.

use std::cell::RefCell;

use super::{Elements, Graph, Range, Spread};
use crate::capabilities::Capabilities;
use crate::error::Result;

/// Keeps a shader's index arithmetic clear of 2³², even some tiles past a piece's end.
const MAX_PIECE_ITEMS: u64 = 1 << 30;

/// The most tiles for one workgroup. It bounds the loop, which lavapipe ends after 65,535 turns.
const MAX_JOINED_TILES: u32 = 32;

/// How many elements a pass covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub len: u32,
    /// The word that holds a GPU-side length.
    pub limit: Option<Range>,
}

impl Extent {
    /// For a pass of one workgroup.
    pub const ONE: Self = Self { len: 1, limit: None };
}

/// Elements that lie in one span of every view of a pass, and in reach of one descriptor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub index: usize,
    pub first: u32,
    pub len: u32,
    /// Each piece starts a fresh tile. Tiles are numbered through all pieces, so that the live
    /// ones always come first.
    pub first_tile: u32,
    pub tiles: u32,
    /// Whether the live elements can end here.
    pub may_end: bool,
}

impl Piece {
    /// The words of `view` that hold this piece.
    pub fn of(&self, view: &Elements) -> Option<Range> {
        view.range(self.first, self.len)
    }
}

/// The pieces that the passes of one operation share.
pub(crate) struct Tiling {
    /// Never empty: no elements make one piece of one empty tile, which writes the counts.
    pub pieces: Vec<Piece>,
    pub extent: Extent,
    /// Items of work in a tile.
    pub(super) tile: u32,
    /// Items of work in an element.
    pub(super) scale: u32,
    /// The indirect commands that have been written so far, one for each piece.
    pub(super) commands: RefCell<Vec<(Spread, Range)>>,
}

impl Tiling {
    /// Cuts the first `extent.len` elements of `views` into tiles of `tile` elements.
    pub fn new(graph: &Graph, views: &[&Elements], extent: Extent, tile: u32) -> Result<Self> {
        Self::scaled(graph, views, extent, tile, 1)
    }

    /// Like [`new`](Self::new), with tiles joined into longer ones, so that there are about `most` or fewer.
    pub fn joined(graph: &Graph, views: &[&Elements], extent: Extent, tile: u32, most: u32) -> Result<Self> {
        Self::new(graph, views, extent, tile * extent.len.div_ceil(tile).div_ceil(most).clamp(1, MAX_JOINED_TILES))
    }

    /// Like [`new`](Self::new), where an element is `scale` items of work and a tile `tile` items.
    /// One element's items must fit the limit on groups.
    pub fn scaled(graph: &Graph, views: &[&Elements], extent: Extent, tile: u32, scale: u32) -> Result<Self> {
        Self::cut(graph, views, extent, [tile, scale], graph.capabilities.group_count[0])
    }

    fn cut(graph: &Graph, views: &[&Elements], extent: Extent, [tile, scale]: [u32; 2], groups: u32) -> Result<Self> {
        let (views, extent) =
            if graph.is_rehearsing { (&[][..], Extent { len: 0, ..extent }) } else { (views, extent) };
        let capabilities = &graph.capabilities;
        let items = (u64::from(groups) * u64::from(tile)).min(MAX_PIECE_ITEMS);
        let mut longest =
            views.iter().map(|view| reach(capabilities, view)).fold(items / u64::from(scale), u64::min).max(1) as u32;
        if longest > tile {
            longest -= longest % tile;
        }

        let boundaries = views.iter().flat_map(|view| view.spans.iter().map(|span| span.first));
        let boundaries = boundaries.chain(views.iter().flat_map(|view| graph.seams(view)));
        let mut ends: Vec<u32> = boundaries.filter(|&at| 0 < at && at < extent.len).chain([extent.len]).collect();
        ends.sort_unstable();
        ends.dedup();
        let lengths = [0].iter().chain(&ends).zip(&ends).map(|(first, end)| end - first);
        graph.check_dispatches(lengths.map(|len| u64::from(len.div_ceil(longest))).sum())?;

        let mut pieces: Vec<Piece> = Vec::new();
        let (mut first, mut first_tile) = (0, 0);
        for end in ends {
            while first < end || pieces.is_empty() {
                let len = longest.min(end - first);
                let tiles = (len * scale).div_ceil(tile).max(1);
                let may_end = extent.limit.is_some() || first + len == extent.len;
                pieces.push(Piece { index: pieces.len(), first, len, first_tile, tiles, may_end });
                first += len;
                first_tile += tiles;
            }
        }
        Ok(Self { pieces, extent, tile, scale, commands: RefCell::default() })
    }

    /// Tiles in all pieces.
    pub fn tiles(&self) -> u32 {
        self.pieces.last().map_or(0, |piece| piece.first_tile + piece.tiles)
    }

    /// How many more tiles there are than one piece would have.
    pub fn ragged_tiles(&self) -> u32 {
        self.tiles() - (u64::from(self.extent.len) * u64::from(self.scale)).div_ceil(self.tile.into()) as u32
    }

    /// Whether there is one piece, of at most `tiles` tiles.
    pub fn fits(&self, tiles: u32) -> bool {
        self.pieces.len() == 1 && self.tiles() <= tiles
    }
}

/// The elements of `view` that one descriptor is sure to reach.
fn reach(capabilities: &Capabilities, view: &Elements) -> u64 {
    // Elements smaller than a word may begin and end within one.
    let partial_words = if view.bits.is_multiple_of(32) { 0 } else { 64 };
    (capabilities.window_bytes() * 8 - partial_words) / view.bits
}

/// Cuts equally long views, whose positions depend on the data, into parts that one descriptor reaches.
pub(crate) fn windows(graph: &Graph, views: &[&Elements]) -> Result<Vec<Piece>> {
    let extent = Extent { len: views.first().map_or(0, |view| view.len()), limit: None };
    Ok(Tiling::cut(graph, views, extent, [1, 1], u32::MAX)?.pieces)
}

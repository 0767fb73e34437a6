//! Cuts a pass into pieces that one dispatch can cover. Chunks, the descriptor range, the limit
//! on groups and GPU-side lengths are all handled here, and in `glsl/include/piece.glsl`.

use std::cell::RefCell;

use super::{Builtin, Dispatch, Elements, Graph, Groups, Range, slot};
use crate::abi::{Push, option};
use crate::capabilities::Capabilities;
use crate::error::Result;
use crate::tuning::Tuning;

/// Keeps a shader's index arithmetic clear of 2³², even some tiles past a piece's end.
const MAX_PIECE_ITEMS: u64 = 1 << 30;

/// How many elements a pass covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub len: u32,
    /// The word that holds a GPU-side length.
    pub limit: Option<Range>,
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

/// How a pass's workgroups relate to its tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spread {
    /// Tiles for each workgroup.
    pub tiles: u32,
    /// Workgroups beyond those that the tiles need.
    pub spare: u32,
    /// Workgroups along y.
    pub layers: u32,
}

impl Spread {
    /// One workgroup for each tile.
    pub const EVEN: Self = Self { tiles: 1, spare: 0, layers: 1 };

    /// What the tile shaders need: the serial ones take a tile for each thread.
    pub fn of_tiles(tuning: &Tuning) -> Self {
        Self { tiles: if tuning.serial_tile.is_some() { tuning.threads } else { 1 }, ..Self::EVEN }
    }
}

/// The pieces that the passes of one operation share.
pub(crate) struct Tiling {
    /// Never empty: no elements make one piece of one empty tile, which writes the counts.
    pub pieces: Vec<Piece>,
    pub extent: Extent,
    /// Items of work in a tile.
    tile: u32,
    /// Items of work in an element.
    scale: u32,
    /// The indirect commands that have been written so far, one for each piece.
    commands: RefCell<Vec<(Spread, Range)>>,
}

impl Tiling {
    /// Cuts the first `extent.len` elements of `views` into tiles of `tile` elements.
    pub fn new(capabilities: &Capabilities, views: &[&Elements], extent: Extent, tile: u32) -> Self {
        Self::scaled(capabilities, views, extent, tile, 1)
    }

    /// Like [`new`](Self::new), where an element is `scale` items of work and a tile `tile` items.
    /// One element's items must fit the limit on groups.
    pub fn scaled(capabilities: &Capabilities, views: &[&Elements], extent: Extent, tile: u32, scale: u32) -> Self {
        let items = (u64::from(capabilities.group_count[0]) * u64::from(tile)).min(MAX_PIECE_ITEMS);
        let mut longest =
            views.iter().map(|view| reach(capabilities, view)).fold(items / u64::from(scale), u64::min).max(1) as u32;
        if longest > tile {
            longest -= longest % tile;
        }

        let boundaries = views.iter().flat_map(|view| view.spans.iter().map(|span| span.first));
        let mut ends: Vec<u32> = boundaries.filter(|&at| 0 < at && at < extent.len).chain([extent.len]).collect();
        ends.sort_unstable();
        ends.dedup();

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
        Self { pieces, extent, tile, scale, commands: RefCell::default() }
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

    /// One dispatch for each piece, which `bind` completes. Under a GPU-side length the large
    /// ones are indirect, so that their time follows the count.
    pub fn dispatches(
        &self,
        graph: &mut Graph,
        spread: Spread,
        mut bind: impl FnMut(&Piece, &mut Dispatch),
    ) -> Result<Vec<Dispatch>> {
        let commands = self.commands(graph, spread)?;
        let threshold = graph.capabilities().tuning().indirect_groups;
        let dispatch = |piece: &Piece| {
            let groups = piece.tiles.div_ceil(spread.tiles);
            let mut dispatch = self.dispatch(
                piece,
                spread,
                match commands {
                    Some(commands) if groups > threshold => Groups::Indirect(command_of(commands, piece)),
                    _ => Groups::Direct([groups + spread.spare, spread.layers, 1]),
                },
            );
            bind(piece, &mut dispatch);
            dispatch
        };
        Ok(self.pieces.iter().map(dispatch).collect())
    }

    /// One workgroup for each piece in which the live elements can end.
    pub fn end_dispatches(&self, mut bind: impl FnMut(&Piece, &mut Dispatch)) -> Vec<Dispatch> {
        let dispatch = |piece: &Piece| {
            let mut dispatch = self.dispatch(piece, Spread::EVEN, Groups::Direct([1; 3]));
            bind(piece, &mut dispatch);
            dispatch
        };
        self.pieces.iter().filter(|piece| piece.may_end).map(dispatch).collect()
    }

    /// A dispatch that knows its piece and the limit.
    pub fn dispatch(&self, piece: &Piece, spread: Spread, groups: Groups) -> Dispatch {
        let push = Push {
            first: piece.first,
            len: piece.len,
            capacity: self.extent.len,
            first_tile: piece.first_tile,
            scale: self.scale,
            group_items: self.tile * spread.tiles,
            ..Push::default()
        };
        let mut dispatch = Dispatch::new(push, groups);
        dispatch.bind_optional(slot::LIMIT, option::LIMITED, self.extent.limit);
        dispatch
    }

    /// Adds the pass that turns the GPU-side length into indirect commands, if any piece is large
    /// enough to need one and an earlier pass has not asked for the same.
    fn commands(&self, graph: &mut Graph, spread: Spread) -> Result<Option<Range>> {
        if self.extent.limit.is_none() {
            return Ok(None);
        }
        if let Some((_, known)) = self.commands.borrow().iter().find(|known| known.0 == spread) {
            return Ok(Some(*known));
        }
        let tuning = graph.capabilities().tuning();
        let shader = Builtin::GroupCounts.shader(&tuning);
        let large: Vec<_> =
            self.pieces.iter().filter(|piece| piece.tiles.div_ceil(spread.tiles) > tuning.indirect_groups).collect();
        let Some(last) = large.last() else {
            graph.reserve(shader);
            return Ok(None);
        };
        let commands = graph.scratch("group counts", (last.index as u32 + 1) * 4)?;
        let dispatches = large.iter().map(|piece| {
            let mut dispatch = self.dispatch(piece, spread, Groups::Direct([1; 3]));
            (dispatch.push.value, dispatch.push.room) = (spread.spare, spread.layers);
            dispatch.bind(slot::OUTPUT, command_of(commands, piece));
            dispatch
        });
        graph.add_pass("group counts", shader, dispatches);
        self.commands.borrow_mut().push((spread, commands));
        Ok(Some(commands))
    }
}

fn command_of(commands: Range, piece: &Piece) -> Range {
    commands.words(piece.index as u32 * 4, 3)
}

/// The elements of `view` that one descriptor is sure to reach.
fn reach(capabilities: &Capabilities, view: &Elements) -> u64 {
    // Elements smaller than a word may begin and end within one.
    let partial_words = if view.bits.is_multiple_of(32) { 0 } else { 64 };
    (capabilities.window_bytes() * 8 - partial_words) / view.bits
}

/// Cuts an output whose positions depend on the data into parts that one descriptor reaches.
pub(crate) fn windows(capabilities: &Capabilities, view: &Elements) -> Vec<Piece> {
    let unlimited_groups = Capabilities { group_count: [u32::MAX; 3], ..*capabilities };
    Tiling::new(&unlimited_groups, &[view], Extent { len: view.len(), limit: None }, 1).pieces
}

//! From pieces to dispatches: how many workgroups each gets, and what every shader is told.

use super::glsl::pieces::group_counts;
use super::{Dispatch, Extent, Graph, Groups, Piece, Range, ResourceKind, Shader, Tiling, Values, Variant};
use crate::abi::Common;
use crate::error::Result;
use crate::tuning::TileShape;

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

    pub fn of(shape: TileShape) -> Self {
        Self { tiles: shape.per_group, ..Self::EVEN }
    }
}

/// The workgroups for one piece, which a shader's call turns into a dispatch.
#[derive(Clone, Copy)]
pub(crate) struct Launch {
    pub piece: Piece,
    extent: Extent,
    group_items: u32,
    groups: Groups,
}

impl Launch {
    /// Binds `range` where the limit would be.
    pub fn with_first_binding(self, range: Range) -> Self {
        Self { extent: Extent { limit: Some(range), ..self.extent }, ..self }
    }

    /// `None` if it has nothing to write. A shader that writes no buffer at all runs for any elements.
    pub(super) fn dispatch(self, shader: &Shader, call: Values) -> Option<Dispatch> {
        let ranges = [self.extent.limit].into_iter().chain(call.ranges);
        let ranges: Vec<_> = ranges.map(|range| range.filter(|range| range.bytes > 0)).collect();
        let writes = shader.slots.iter().zip(&ranges).any(|(slot, range)| slot.access.writes() && range.is_some());
        let common = Common {
            first: self.piece.first,
            len: self.piece.len,
            capacity: self.extent.len,
            group_items: self.group_items,
            bound: bits(ranges.iter().map(Option::is_some)),
            options: bits(call.options.into_iter()),
        };
        let push = common.words().chain(call.push).collect();
        let is_bufferless = shader.slots.iter().all(|slot| !slot.access.writes());
        let writes_elsewhere = is_bufferless || call.extras.as_ref().is_some_and(|extras| extras.writes(shader));
        let dispatch = Dispatch { ranges, push, groups: self.groups, extras: call.extras };
        (writes || (writes_elsewhere && self.piece.len > 0)).then_some(dispatch)
    }
}

fn bits(flags: impl DoubleEndedIterator<Item = bool>) -> u32 {
    flags.rev().fold(0, |bits, flag| bits << 1 | u32::from(flag))
}

impl Graph {
    /// Adds a pass of one workgroup.
    pub(crate) fn add_single<V: Variant<Call: Copy>>(&mut self, name: &str, variant: V, call: V::Call) -> Result<()> {
        Tiling::new(self, &[], Extent::ONE, 1)?.add_pass(self, name, (variant, Spread::EVEN), |_| call)
    }

    /// So many `words` for the workgroups of `tiling`, which is one piece, to post on. `None` if there is one workgroup.
    pub(crate) fn board(&mut self, tiling: &Tiling, words: u64) -> Result<Option<Range>> {
        // What lasts needs every workgroup in every run, and an indirect dispatch leaves some out.
        let is_limited = tiling.extent.limit.is_some();
        if is_limited && !tiling.fits(self.tuning.pieces.indirect_groups.max(1)) {
            return self.zeroed_scratch("board", words * 4).map(Some);
        }
        if is_limited {
            self.rehearse_clear()?;
        }
        (!tiling.fits(1)).then(|| self.add_resource("board", words * 4, ResourceKind::Lasting)).transpose()
    }
}

impl Tiling {
    /// Adds a pass with one dispatch for each piece.
    pub fn add_pass<V: Variant>(
        &self,
        graph: &mut Graph,
        name: &str,
        (variant, spread): (V, Spread),
        mut call: impl FnMut(&Piece) -> V::Call,
    ) -> Result<()> {
        let launches = self.launches(graph, spread)?;
        graph.add_pass(name, variant, launches.into_iter().map(|launch| (launch, call(&launch.piece))))
    }

    /// One launch for each piece. Under a GPU-side length the large ones are indirect, so that
    /// their time follows the count.
    pub fn launches(&self, graph: &mut Graph, spread: Spread) -> Result<Vec<Launch>> {
        let threshold = graph.tuning().pieces.indirect_groups;
        let is_large = |piece: &Piece| piece.tiles.div_ceil(spread.tiles) > threshold;
        let commands = if self.extent.limit.is_some() { self.commands(graph, spread, is_large)? } else { None };
        let launch = |piece: &Piece| {
            let groups = match commands {
                Some(commands) if is_large(piece) => Groups::Indirect(command_of(commands, piece)),
                _ => Groups::Direct([piece.tiles.div_ceil(spread.tiles) + spread.spare, spread.layers, 1]),
            };
            self.launch(piece, spread, groups)
        };
        Ok(self.pieces.iter().take_while(|_| !graph.is_rehearsing).map(launch).collect())
    }

    /// One workgroup for each piece in which the live elements can end.
    pub fn ends(&self) -> impl Iterator<Item = Launch> {
        self.pieces.iter().filter(|piece| piece.may_end).map(|piece| self.single(piece))
    }

    /// One workgroup that knows `piece` and the limit.
    pub fn single(&self, piece: &Piece) -> Launch {
        self.launch(piece, Spread::EVEN, Groups::Direct([1; 3]))
    }

    fn launch(&self, piece: &Piece, spread: Spread, groups: Groups) -> Launch {
        Launch { piece: *piece, extent: self.extent, group_items: self.tile * spread.tiles, groups }
    }

    /// Adds the pass that turns the GPU-side length into indirect commands, if any piece is large
    /// enough to need one and an earlier pass has not asked for the same.
    fn commands(&self, graph: &mut Graph, spread: Spread, is_large: impl Fn(&Piece) -> bool) -> Result<Option<Range>> {
        if let Some((_, known)) = self.commands.borrow().iter().find(|known| known.0 == spread) {
            return Ok(Some(*known));
        }
        let last = self.pieces.iter().rposition(&is_large).filter(|_| !graph.is_rehearsing);
        let commands = graph.when(last.is_some(), |graph| {
            let commands = graph.scratch("group counts", last.map_or(0, |last| last as u32 + 1) * 4)?;
            let call = |piece: &Piece| group_counts::Call {
                command: Some(command_of(commands, piece)),
                element_items: self.scale,
                spare_groups: spread.spare,
                layers: spread.layers,
            };
            let large = self.pieces.iter().take(last.map_or(0, |last| last + 1)).filter(|piece| is_large(piece));
            let calls = large.map(|piece| (self.launch(piece, spread, Groups::Direct([1; 3])), call(piece)));
            graph.add_pass("group counts", group_counts::Variant { threads: 1 }, calls)?;
            Ok(commands)
        })?;
        self.commands.borrow_mut().extend(commands.map(|commands| (spread, commands)));
        Ok(commands)
    }
}

fn command_of(commands: Range, piece: &Piece) -> Range {
    commands.words(piece.index as u32 * 4, 3)
}

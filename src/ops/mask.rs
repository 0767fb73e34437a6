//! The one form in which operations consume flags: bits, and a count for each tile.
//! `glsl/include/flags.glsl` and `mask.glsl` read it.

use super::direct::Direct;
use super::operator::Operator;
use super::prefix::{Prefix, TileSums};
use crate::abi::{constant, option};
use crate::error::Result;
use crate::graph::{Builtin, Dispatch, Elements, Extent, Graph, Piece, Range, Shader, Spread, Tiling, slot};
use crate::tuning::Tuning;

/// Tiles of packed flags that one workgroup counts.
const PACKED_TILES_PER_GROUP: u32 = 8;

/// What a flag above 1 counts as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Counting {
    /// As much as it says.
    Sum,
    /// As 1.
    Nonzero,
}

/// Where a pass finds the flags of each piece.
pub(super) struct Bits {
    flags: Elements,
    counting: Counting,
    /// For each piece, the bits that a pass made from the flags' words.
    stored: Option<Vec<Range>>,
}

impl Bits {
    /// The caller's flags, as they are.
    pub fn given(flags: &Elements) -> Self {
        Self::counted(flags, Counting::Nonzero)
    }

    fn counted(flags: &Elements, counting: Counting) -> Self {
        // Packed flags are never above 1.
        let counting = if flags.bits == 1 { Counting::Nonzero } else { counting };
        Self { flags: flags.clone(), counting, stored: None }
    }

    /// Adds the pass that counts each tile, and that packs the flags if they are words.
    pub fn count_tiles(mut self, graph: &mut Graph, tiling: &Tiling, tuning: &Tuning) -> Result<(Self, TileSums)> {
        let sums = TileSums::new(graph, tiling, Operator::COUNT)?;
        let mut spread = Spread::of_tiles(tuning);
        let mut stored = None;
        if self.flags.bits == 1 {
            if tuning.serial_tile.is_none() {
                spread.tiles = PACKED_TILES_PER_GROUP;
            }
        } else {
            let marks = |piece: &Piece| if self.counting == Counting::Sum { piece.tiles } else { 0 };
            let bits = tiling.pieces.iter().map(|piece| graph.scratch("mask", piece.len.div_ceil(32) + marks(piece)));
            stored = Some(bits.collect::<Result<Vec<_>>>()?);
        }
        let dispatches = tiling.dispatches(graph, spread, |piece, dispatch| {
            self.bind(piece, dispatch);
            dispatch
                .bind(slot::OUTPUT, stored.as_ref().map(|stored| stored[piece.index]))
                .bind(slot::SUMS, sums.of(piece));
        })?;
        graph.add_pass("mask", self.counting_shader(tuning), dispatches);
        self.stored = stored;
        Ok((self, sums))
    }

    pub fn counting_shader(&self, tuning: &Tuning) -> Shader {
        if self.flags.bits == 1 {
            Builtin::MaskBits.shader(tuning).with(constant::PACKED, true)
        } else {
            Builtin::MaskWords.shader(tuning).with(constant::SUMMED, self.counting == Counting::Sum)
        }
    }

    /// Whether a pass reads bits, rather than a word for each flag.
    pub fn is_packed(&self) -> bool {
        self.stored.is_some() || self.flags.bits == 1
    }

    pub fn bind(&self, piece: &Piece, dispatch: &mut Dispatch) {
        if let Some(stored) = &self.stored {
            dispatch.bind(slot::FLAGS, stored[piece.index]);
        } else {
            dispatch.push.flag_bit = self.flags.locate(piece.first).map_or(0, |(_, bit)| (bit % 32) as u32);
            dispatch.bind(slot::FLAGS, piece.of(&self.flags));
        }
    }
}

/// Flags that are ready to be expanded or gathered by, with the pieces that they were cut into.
pub(super) struct Mask {
    pub tiling: Tiling,
    bits: Bits,
    /// `None` for a small input, whose consumers count the flags themselves.
    prefix: Option<Prefix>,
    small: Direct,
    large: Tuning,
}

impl Mask {
    /// Adds the passes that prepare `flags`. `views` are the others that the mask's consumers read
    /// or write element by element. A large input gets workgroups of `threads`.
    pub fn new(
        graph: &mut Graph,
        flags: &Elements,
        counting: Counting,
        views: &[&Elements],
        extent: Extent,
        threads: u32,
    ) -> Result<Self> {
        let capabilities = graph.capabilities();
        let (small, large) = (Direct::new(&capabilities.tuning(), true), Tuning { threads, ..capabilities.tuning() });
        let views = [views, &[flags]].concat();
        let bits = Bits::counted(flags, counting);

        let tiling = Tiling::new(&capabilities, &views, extent, small.tuning.tile());
        if small.takes(&tiling) {
            graph.reserve(bits.counting_shader(&large));
            Prefix::reserve(graph, Operator::COUNT);
            return Ok(Self { tiling, bits, prefix: None, small, large });
        }
        let tiling = Tiling::new(&capabilities, &views, extent, large.tile());
        let (bits, sums) = bits.count_tiles(graph, &tiling, &large)?;
        Ok(Self { tiling, bits, prefix: Some(sums.into_prefix(graph, large.flat_tiles)?), small, large })
    }

    /// One dispatch for each piece, which reads the mask and which `bind` completes. It has
    /// `layers` workgroups along y.
    pub fn dispatches(
        &self,
        graph: &mut Graph,
        layers: u32,
        mut bind: impl FnMut(&Piece, &mut Dispatch),
    ) -> Result<Vec<Dispatch>> {
        let tuning = if self.prefix.is_some() { &self.large } else { &self.small.tuning };
        let spread = Spread { layers, ..Spread::of_tiles(tuning) };
        self.tiling.dispatches(graph, spread, |piece, dispatch| {
            self.bits.bind(piece, dispatch);
            if let Some(prefix) = &self.prefix {
                prefix.bind(piece, dispatch);
            }
            bind(piece, dispatch);
        })
    }

    /// Adds a pass made of [`dispatches`](Self::dispatches).
    pub fn add_pass(
        &self,
        graph: &mut Graph,
        name: &str,
        shader: impl Fn(&Tuning) -> Shader,
        mut dispatches: Vec<Dispatch>,
    ) -> Result<()> {
        let variant = |tuning: &Tuning, packed: bool| {
            shader(tuning).with(constant::SUMMED, self.bits.counting == Counting::Sum).with(constant::PACKED, packed)
        };
        let small = self.small.specialize(variant(&self.small.tuning, self.bits.flags.bits == 1));
        let large = variant(&self.large, true);
        if self.prefix.is_some() {
            graph.reserve(small);
            graph.add_pass(name, large, dispatches);
        } else {
            self.small.attach(graph, &self.tiling, &mut dispatches)?;
            graph.reserve(large);
            graph.add_pass(name, small, dispatches);
        }
        Ok(())
    }

    /// Adds the pass that writes the count before each flag.
    pub fn expand(&self, graph: &mut Graph, to: &Expansion) -> Result<()> {
        let dispatches = self.dispatches(graph, 1, |piece, dispatch| {
            dispatch
                .bind(slot::INPUT, piece.of(&self.bits.flags).filter(|_| self.bits.counting == Counting::Sum))
                .bind(slot::OUTPUT, piece.of(to.offsets))
                .bind_optional(slot::START, option::START, to.start)
                .bind_optional(slot::TOTAL, option::TOTAL, to.total.filter(|_| piece.may_end))
                .option(option::INCLUSIVE, to.inclusive);
        })?;
        self.add_pass(graph, "expand", |tuning| Builtin::Expand.shader(tuning), dispatches)
    }
}

/// What [`Mask::expand`] writes.
pub(super) struct Expansion<'a> {
    pub offsets: &'a Elements,
    /// Only for [`Counting::Nonzero`].
    pub inclusive: bool,
    /// Must not be `total`.
    pub start: Option<Range>,
    pub total: Option<Range>,
}

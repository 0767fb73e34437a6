//! The one form in which operations consume flags: bits, and a count for each tile.
//! `glsl/mask/mask.glsl` reads it.

use super::operator::Operator;
use super::prefix::{Direct, Prefix, TileSums};
use crate::error::Result;
use crate::graph::glsl::mask::bits::{self, THREAD_ELEMENTS};
use crate::graph::glsl::mask::{count, pack};
use crate::graph::glsl::prefix::{before, board};
use crate::graph::{Elements, Extent, Graph, Piece, Range, Spread, Tiling};
use crate::tuning::TileShape;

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
    pub fn count_tiles(mut self, graph: &mut Graph, tiling: &Tiling, shape: TileShape) -> Result<(Self, TileSums)> {
        let (threads, bits, operator) = (shape.threads, self.variant(), Operator::COUNT);
        let counts = TileSums::new(graph, tiling, operator)?;
        if bits.packed {
            let tiles = if graph.tuning().is_serial() { shape.per_group } else { PACKED_TILES_PER_GROUP };
            let pass = (count::Variant { threads, bits, operator }, Spread { tiles, ..Spread::EVEN });
            let call = |piece: &Piece| count::Call { tile_counts: counts.of(piece), bits: self.call(piece) };
            tiling.add_pass(graph, "mask", pass, call)?;
        } else {
            let marks = |piece: &Piece| if bits.summed { piece.tiles } else { 0 };
            let stored = tiling.pieces.iter().map(|piece| graph.scratch("mask", piece.len.div_ceil(32) + marks(piece)));
            let stored = stored.collect::<Result<Vec<_>>>()?;
            tiling.add_pass(
                graph,
                "mask",
                (pack::Variant { threads, bits, operator }, Spread::of(shape)),
                |piece| pack::Call {
                    mask: Some(stored[piece.index]),
                    tile_counts: counts.of(piece),
                    bits: self.call(piece),
                },
            )?;
            self.stored = Some(stored);
        }
        Ok((self, counts))
    }

    pub fn variant(&self) -> bits::Variant {
        bits::Variant { packed: self.stored.is_some() || self.flags.bits == 1, summed: self.counting == Counting::Sum }
    }

    pub fn call(&self, piece: &Piece) -> bits::Call {
        match &self.stored {
            Some(stored) => bits::Call { flags: Some(stored[piece.index]), flag_bit: 0 },
            None => bits::Call {
                flags: piece.of(&self.flags),
                flag_bit: self.flags.locate(piece.first).map_or(0, |(_, bit)| (bit % 32) as u32),
            },
        }
    }

    /// The piece of the caller's flags, if they are words that can be above 1.
    pub fn summed_words(&self, piece: &Piece) -> Option<Range> {
        piece.of(&self.flags).filter(|_| self.counting == Counting::Sum)
    }
}

/// Flags to make a [`Mask`] of.
pub(super) struct Source<'a> {
    pub flags: &'a Elements,
    pub counting: Counting,
    /// The others that the mask's consumers read or write element by element.
    pub views: &'a [&'a Elements],
    pub extent: Extent,
    /// In a workgroup, if the input is large.
    pub threads: u32,
}

impl Source<'_> {
    /// Adds the passes that prepare the mask, and then those of `consume`.
    pub fn with_mask(&self, graph: &mut Graph, consume: impl Fn(&mut Graph, &Mask) -> Result<()>) -> Result<()> {
        let (tuning, views) = (graph.tuning(), [self.views, &[self.flags]].concat());
        let bits = || Bits::counted(self.flags, self.counting);

        // On a board, each consumer reads the flags themselves. A pass of their own costs packed ones little.
        let most_tiles = tuning.mask.board_tiles / self.views.len().max(1 + usize::from(self.flags.bits == 1)) as u32;
        let direct = Direct::new(tuning, tuning.mask.threads, THREAD_ELEMENTS, most_tiles).or_rereading();
        let is_small = direct.try_with(graph, &views, self.extent, |graph, direct, tiling| {
            consume(graph, &Mask { tiling, shape: direct.shape, bits: bits(), counts: Counts::Direct(direct) })
        })?;
        graph.when(!is_small, |graph| {
            let shape = tuning.tile_shape(self.threads, THREAD_ELEMENTS);
            let tiling = Tiling::new(graph, &views, self.extent, shape.len)?;
            let (bits, counts) = bits().count_tiles(graph, &tiling, shape)?;
            let counts = Counts::Stored(counts.into_prefix(graph, tuning.prefix.flat_tiles)?);
            consume(graph, &Mask { tiling, shape, bits, counts })
        })?;
        Ok(())
    }
}

/// Flags that are ready for shaders that include `mask.glsl`, with the pieces that they were cut into.
pub(super) struct Mask<'a> {
    pub tiling: Tiling,
    pub shape: TileShape,
    pub bits: Bits,
    counts: Counts<'a>,
}

/// Where a consumer gets the count before its tile.
enum Counts<'a> {
    Direct(&'a Direct),
    Stored(Prefix),
}

impl Mask<'_> {
    pub fn board_variant(&self) -> board::Variant {
        match self.counts {
            Counts::Direct(direct) => direct.variant(),
            Counts::Stored(_) => board::Variant::default(),
        }
    }

    /// What one dispatch, with `layers` workgroups along y, finds the counts by.
    pub fn counts(&self, graph: &mut Graph, piece: &Piece, layers: u32) -> Result<(board::Call, before::Call)> {
        Ok(match &self.counts {
            Counts::Direct(direct) => (direct.call(graph, &self.tiling, layers)?, before::Call::default()),
            Counts::Stored(prefix) => (board::Call::default(), prefix.call(piece)),
        })
    }
}

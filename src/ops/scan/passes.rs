//! The ways to scan, and the choice among them.

use crate::error::Result;
use crate::graph::glsl::mask::bits::{self, THREAD_ELEMENTS};
use crate::graph::glsl::scan::{held, scan, sums, tiles, weights};
use crate::graph::{Clearing, Elements, Extent, Graph, Piece, Range, Spread, Tiling};
use crate::ops::mask::Bits;
use crate::ops::operator::{OPERATOR_MAX, Operator};
use crate::ops::prefix::{Direct, TileSums};

/// Up to this many tiles, a CPU does without the board, which lavapipe takes a second to compile.
const FEW_HELD_TILES: u32 = 16;

/// A scan whose arguments have been checked.
#[derive(Clone, Copy)]
pub(super) struct Passes<'a> {
    pub operator: Operator,
    pub input: &'a Elements,
    pub output: &'a Elements,
    pub flags: Option<&'a Elements>,
    pub extent: Extent,
    pub total: Option<Range>,
    pub inclusive: bool,
    pub in_place: bool,
    /// For the first half of a monotonic sum, where it reports an element that is no weight.
    pub weights: Option<Range>,
}

impl Passes<'_> {
    pub fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let tuning = graph.tuning();
        let mut direct =
            Direct::new(tuning, tuning.scan.threads, THREAD_ELEMENTS, tuning.scan.board_tiles).or_rereading();
        if self.in_place {
            // A tile's input is gone once its workgroup has run, so no other can re-read it.
            direct.most_tiles = direct.most_tiles.min(1);
        }
        let at_once = |graph: &mut Graph, direct: &Direct, tiling| self.at_once(graph, &tiling, direct);
        let is_done = direct.try_with(graph, &self.views(), self.extent, at_once)? | self.try_held(graph)?;

        // The pass that packs segment flags takes single tiles.
        let turns = |is_chunked: bool| tuning.turns(is_chunked && self.flags.is_none());
        let chosen = turns(self.input.is_chunked() || self.output.is_chunked());
        graph.when(!is_done, |graph| {
            graph.choose([false, true].map(turns), chosen, |graph, turns| self.in_two_passes(graph, turns))
        })?;
        Ok(())
    }

    /// Adds a float sum that never falls: see `glsl/scan/weights.glsl`.
    pub fn add_monotonic(self, graph: &mut Graph) -> Result<()> {
        let sums = &graph.transient_elements("sums", 4, self.extent.len, Clearing::Never)?;
        let status = graph.status(|[bits, _]| {
            let element = f32::from_bits(bits);
            format!(
                "a monotonic sum takes no negative number or NaN, but its input holds {element:?}; clamp it to 0 first"
            )
        })?;
        Passes { output: sums, total: None, inclusive: true, in_place: false, weights: Some(status), ..self }
            .add_to(graph)?;
        let operator = Operator { segmented: self.operator.segmented, ..Operator::new::<u32>(OPERATOR_MAX) };
        Passes { operator, input: sums, in_place: false, ..self }.add_to(graph)
    }

    /// Adds a CPU's pass on a board, if it pays, and says so. Segment flags would be read twice.
    fn try_held(&self, graph: &mut Graph) -> Result<bool> {
        let tuning = graph.tuning();
        let direct = Direct::new(tuning, tuning.scan.threads, held::THREAD_ELEMENTS, tuning.scan.board_tiles);
        if !tuning.is_serial() || direct.most_tiles == 0 || self.in_place || self.flags.is_some() {
            return Ok(false);
        }
        let tiling = Tiling::new(graph, &self.views(), self.extent, direct.shape.len)?;
        let takes = tiling.fits(direct.most_tiles) && !tiling.fits(FEW_HELD_TILES);
        graph.when(takes, |graph| {
            let weights = weights::Variant { weights: self.weights.is_some() };
            let (threads, operator) = (direct.shape.threads, self.operator);
            let variant = held::Variant { threads, board: direct.variant(), operator, weights };
            let board = direct.call(graph, &tiling, 1)?;
            tiling.add_pass(graph, "scan", (variant, Spread::EVEN), |piece| {
                let scan::Call { input, output, total, inclusive } = self.call(piece);
                held::Call { input, output, total, inclusive, board, weights: weights::Call { status: self.weights } }
            })
        })?;
        Ok(takes)
    }

    fn at_once(&self, graph: &mut Graph, tiling: &Tiling, direct: &Direct) -> Result<()> {
        let bits = self.flags.map(Bits::given);
        let variant = tiles::Variant {
            threads: direct.shape.threads,
            turns: 1,
            scan: scan::Variant { in_place: self.in_place },
            weights: weights::Variant { weights: self.weights.is_some() },
            board: direct.variant(),
            bits: variant_of(&bits),
            operator: self.operator,
        };
        let board = direct.call(graph, tiling, 1)?;
        tiling.add_pass(graph, "scan", (variant, Spread::of(direct.shape)), |piece| tiles::Call {
            reverse: false,
            scan: self.call(piece),
            weights: weights::Call { status: self.weights },
            board,
            before: Default::default(),
            bits: call_of(&bits, piece),
        })
    }

    /// Adds up each workgroup's `turns` tiles, and then scans them from the sum before.
    fn in_two_passes(&self, graph: &mut Graph, turns: u32) -> Result<()> {
        let (tuning, operator) = (graph.tuning(), self.operator);
        let (threads, reverse) = (tuning.tiles.threads, tuning.tiles.reverse);
        let shape = tuning.tile_shape(threads, THREAD_ELEMENTS);
        let tiling = Tiling::new(graph, &self.views(), self.extent, shape.len * turns)?;
        // The flags are read twice, so words are packed first.
        let bits = match self.flags.map(Bits::given) {
            Some(words) if !words.variant().packed => Some(words.count_tiles(graph, &tiling, shape)?.0),
            other => other,
        };

        let sums = TileSums::new(graph, &tiling, operator)?;
        let variant = sums::Variant { threads, bits: variant_of(&bits), operator };
        tiling.add_pass(graph, "tile sums", (variant, Spread::of(shape)), |piece| sums::Call {
            input: piece.of(self.input),
            sums: sums.of(piece),
            bits: call_of(&bits, piece),
        })?;

        let prefix = sums.into_prefix(graph, tuning.prefix.flat_tiles)?;
        let mut launches = tiling.launches(graph, Spread::of(shape))?;
        if reverse {
            launches.reverse();
        }
        let scan = scan::Variant { in_place: self.in_place };
        let weights = weights::Variant { weights: self.weights.is_some() };
        let variant = tiles::Variant {
            threads,
            turns,
            scan,
            weights,
            board: Default::default(),
            bits: variant_of(&bits),
            operator,
        };
        let call = |piece: &Piece| tiles::Call {
            reverse,
            scan: self.call(piece),
            weights: weights::Call { status: self.weights },
            board: Default::default(),
            before: prefix.call(piece),
            bits: call_of(&bits, piece),
        };
        graph.add_pass("scan", variant, launches.into_iter().map(|launch| (launch, call(&launch.piece))))
    }

    fn views(&self) -> Vec<&Elements> {
        [self.input, self.output].into_iter().chain(self.flags).collect()
    }

    /// What every pass that writes the output needs.
    fn call(&self, piece: &Piece) -> scan::Call {
        scan::Call {
            input: piece.of(self.input).filter(|_| !self.in_place),
            output: piece.of(self.output),
            total: self.total.filter(|_| piece.may_end),
            inclusive: self.inclusive,
        }
    }
}

fn variant_of(bits: &Option<Bits>) -> bits::Variant {
    bits.as_ref().map(Bits::variant).unwrap_or_default()
}

fn call_of(bits: &Option<Bits>, piece: &Piece) -> bits::Call {
    bits.as_ref().map(|bits| bits.call(piece)).unwrap_or_default()
}

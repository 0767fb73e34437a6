//! The three ways to scan, and the choice among them.

use crate::abi::{LINE_WORDS, THREAD_ELEMENTS, constant, option};
use crate::error::Result;
use crate::graph::{
    Builtin, Dispatch, Elements, Extent, Graph, Piece, Range, ResourceKind, Shader, Spread, Tiling, slot,
};
use crate::ops::direct::Direct;
use crate::ops::mask::Bits;
use crate::ops::operator::Operator;
use crate::ops::prefix::{Prefix, TileSums};
use crate::tuning::{LookBack, Tuning};

/// A scan whose arguments have been checked.
pub(super) struct Passes<'a> {
    pub operator: Operator,
    pub input: &'a Elements,
    pub output: &'a Elements,
    pub flags: Option<&'a Elements>,
    pub total: Option<Range>,
    pub inclusive: bool,
    pub in_place: bool,
}

impl Passes<'_> {
    pub fn add_to(&self, graph: &mut Graph, extent: Extent) -> Result<()> {
        let capabilities = graph.capabilities();
        let tuning = capabilities.tuning();
        let views: Vec<_> = [self.input, self.output].into_iter().chain(self.flags).collect();
        let tiling = |tile: u32| Tiling::new(&capabilities, &views, extent, tile);
        self.reserve_all(graph, &tuning);

        let direct = self.direct(&tuning);
        let small = tiling(direct.tuning.tile());
        // In place, a tile's input is gone once its workgroup has run, so no other can re-read it.
        if direct.takes(&small) && (!self.in_place || small.fits(1)) {
            return self.at_once(graph, &small, &direct);
        }
        if let Some(settings) = self.look_back_settings(&tuning) {
            let own = tiling(settings.threads * THREAD_ELEMENTS);
            let pays = own.tiles() >= settings.min_tiles || self.flags.is_some();
            if pays && own.fits(capabilities.group_count[0].saturating_sub(settings.spare_groups)) {
                return self.look_back(graph, &own, settings);
            }
        }
        let turns = self.turns(&tuning, self.input.is_chunked() || self.output.is_chunked());
        self.reduce_then_scan(graph, &tiling(tuning.tile() * turns), turns)
    }

    fn at_once(&self, graph: &mut Graph, tiling: &Tiling, direct: &Direct) -> Result<()> {
        let bits = self.flags.map(Bits::given);
        let mut dispatches = tiling.dispatches(graph, Spread::of_tiles(&direct.tuning), |piece, dispatch| {
            self.bind_scan(bits.as_ref(), piece, dispatch)
        })?;
        direct.attach(graph, tiling, &mut dispatches)?;
        graph.add_pass("scan", self.direct_shader(direct), dispatches);
        Ok(())
    }

    fn look_back(&self, graph: &mut Graph, tiling: &Tiling, settings: LookBack) -> Result<()> {
        // A cache line for the ticket, then the tiles' low halves, then their high halves.
        let bytes = (u64::from(LINE_WORDS) + u64::from(tiling.tiles()) * 2) * 4;
        let state = graph.add_resource("look-back state", bytes, ResourceKind::Transient { zeroed: true })?;
        let bits = self.flags.map(Bits::given);
        let spread = Spread { tiles: settings.chain, spare: settings.spare_groups, ..Spread::EVEN };
        let dispatches = tiling.dispatches(graph, spread, |piece, dispatch| {
            self.bind_scan(bits.as_ref(), piece, dispatch);
            (dispatch.push.value, dispatch.push.room) = (settings.chain, tiling.tiles());
            dispatch.bind(slot::STATE, state).option(option::TICKETS, settings.tickets);
        })?;
        graph.add_pass("look back", self.look_back_shader(&graph.capabilities().tuning(), settings), dispatches);
        Ok(())
    }

    /// Each of `tiling`'s tiles is `turns` of the shaders'.
    fn reduce_then_scan(&self, graph: &mut Graph, tiling: &Tiling, turns: u32) -> Result<()> {
        let tuning = graph.capabilities().tuning();
        // The flags are read twice, so words are packed first.
        let bits = match self.flags.map(Bits::given) {
            Some(words) if !words.is_packed() => Some(words.count_tiles(graph, tiling, &tuning)?.0),
            other => other,
        };
        let bits = bits.as_ref();
        let sums = TileSums::new(graph, tiling, self.operator)?;
        let dispatches = tiling.dispatches(graph, Spread::of_tiles(&tuning), |piece, dispatch| {
            dispatch.bind(slot::INPUT, piece.of(self.input)).bind(slot::SUMS, sums.of(piece));
            bits.inspect(|bits| bits.bind(piece, dispatch));
        })?;
        graph.add_pass("tile sums", self.shader(Builtin::TileSums, &tuning), dispatches);

        let prefix = sums.into_prefix(graph, tuning.flat_tiles)?;
        let mut dispatches = tiling.dispatches(graph, Spread::of_tiles(&tuning), |piece, dispatch| {
            self.bind_scan(bits, piece, dispatch);
            prefix.bind(piece, dispatch);
            dispatch.option(option::REVERSE, tuning.reverse);
        })?;
        if tuning.reverse {
            dispatches.reverse();
        }
        graph.add_pass("scan", self.second_pass_shader(&tuning, turns), dispatches);
        Ok(())
    }

    /// Binds what every pass that writes the output needs.
    fn bind_scan(&self, bits: Option<&Bits>, piece: &Piece, dispatch: &mut Dispatch) {
        if self.in_place {
            dispatch.bind(slot::IN_PLACE, piece.of(self.output));
        } else {
            dispatch.bind(slot::INPUT, piece.of(self.input)).bind(slot::OUTPUT, piece.of(self.output));
        }
        dispatch
            .bind_optional(slot::TOTAL, option::TOTAL, self.total.filter(|_| piece.may_end))
            .option(option::INCLUSIVE, self.inclusive);
        bits.inspect(|bits| bits.bind(piece, dispatch));
    }

    /// Whether a workgroup may sum another's tile: that re-reads the input, and varies the order of additions.
    fn allows_fallback(&self) -> bool {
        !self.in_place && self.operator.is_exact()
    }

    /// The tiles that share a sum and a workgroup in a two-pass scan.
    fn turns(&self, tuning: &Tuning, is_chunked: bool) -> u32 {
        // The pass that packs segment flags takes single tiles.
        tuning.turns(is_chunked && self.flags.is_none())
    }

    fn direct(&self, tuning: &Tuning) -> Direct {
        Direct::new(tuning, self.allows_fallback())
    }

    fn look_back_settings(&self, tuning: &Tuning) -> Option<LookBack> {
        let settings = tuning.look_back.filter(|_| self.allows_fallback())?;
        Some(if self.flags.is_some() { LookBack { chain: 1, spare_groups: 0, ..settings } } else { settings })
    }

    /// A shader that reads segment flags, if any, as bits.
    fn shader(&self, builtin: Builtin, tuning: &Tuning) -> Shader {
        let shader = self.operator.specialize(builtin.shader(tuning));
        let shader = if self.flags.is_some() { shader.with(constant::PACKED, true) } else { shader };
        if self.in_place && builtin == Builtin::Scan { shader.with(constant::IN_PLACE, true) } else { shader }
    }

    fn second_pass_shader(&self, tuning: &Tuning, turns: u32) -> Shader {
        self.shader(Builtin::Scan, tuning).with(constant::TURNS, turns)
    }

    fn has_packed_flags(&self) -> bool {
        self.flags.is_some_and(|flags| flags.bits == 1)
    }

    fn direct_shader(&self, direct: &Direct) -> Shader {
        direct.specialize(self.shader(Builtin::Scan, &direct.tuning)).with(constant::PACKED, self.has_packed_flags())
    }

    fn look_back_shader(&self, tuning: &Tuning, settings: LookBack) -> Shader {
        self.shader(Builtin::ScanLookBack, &Tuning { threads: settings.threads, ..*tuning })
            .with(constant::PACKED, self.has_packed_flags())
            .with(constant::CHAINED, settings.chain > 1)
            .with(constant::POLLS, settings.polls)
            .with(constant::WITHHOLD, settings.withhold)
    }

    fn reserve_all(&self, graph: &mut Graph, tuning: &Tuning) {
        graph.reserve(self.direct_shader(&self.direct(tuning)));
        graph.reserve(self.shader(Builtin::TileSums, tuning));
        for is_chunked in [false, true] {
            graph.reserve(self.second_pass_shader(tuning, self.turns(tuning, is_chunked)));
        }
        Prefix::reserve(graph, self.operator);
        if let Some(words) = self.flags.map(Bits::given).filter(|bits| !bits.is_packed()) {
            graph.reserve(words.counting_shader(tuning));
        }
        if let Some(settings) = self.look_back_settings(tuning) {
            graph.reserve(self.look_back_shader(tuning, settings));
            graph.reserve(Builtin::Fill.shader(tuning).with(constant::WIDTH, 0u32));
        }
    }
}

//! The two ways to sort: within one workgroup, and with a pass for each digit. Segments take both.

use super::order::Order;
use super::segments::Segments;
use super::shape::Shape;
use crate::abi::LINE_WORDS;
use crate::error::Result;
use crate::graph::glsl::sort::field::RADIX;
use crate::graph::glsl::sort::{count, local, look_back, scatter, tiles, window};
use crate::graph::{Elements, Extent, Graph, Launch, Range, Spread, Tiling, Written};

/// The most tiles that one workgroup counts. It bounds the loop, which lavapipe ends after 65,535 turns.
const MAX_COUNTED_TILES: u32 = 64;

/// Keys, or a word for each. Values without an input are the keys' indices.
#[derive(Clone, Copy)]
pub(super) struct Moved<'a> {
    pub input: Option<&'a Elements>,
    pub output: Option<&'a Elements>,
}

/// The same, in one span each.
#[derive(Clone, Copy, Default)]
struct Spans {
    input: Option<Range>,
    output: Option<Range>,
}

impl Spans {
    fn input_unless_in_place(self) -> Option<Range> {
        self.input.filter(|_| self.input != self.output)
    }

    /// What each of so many passes reads and writes. They go back and forth, to end in the output.
    fn route(self, graph: &mut Graph, name: &str, words: u32, passes: u32) -> Result<Vec<Self>> {
        let mut spare = |is_needed: bool| is_needed.then(|| graph.scratch(name, words)).transpose();
        let places = [if self.output.is_some() { self.output } else { spare(passes > 2)? }, spare(passes > 1)?];
        let target =
            |pass: u32| if pass + 1 == passes { self.output } else { places[(passes - 1 - pass) as usize % 2] };
        let hop = |pass: u32| Self { input: pass.checked_sub(1).map_or(self.input, target), output: target(pass) };
        Ok((0..passes).map(hop).collect())
    }
}

/// A sort whose arguments have been checked.
pub(super) struct Passes {
    pub order: Order,
    pub extent: Extent,
    pub written: Written,
    pub segments: Option<Segments>,
}

impl Passes {
    pub fn add_to(&self, graph: &mut Graph, keys: Moved, values: Option<Moved>) -> Result<()> {
        let is_small = self.extent.len <= Shape::local(graph, self.order.key).len();
        let by_digits = self.segments.as_ref().map_or(!is_small, |segments| segments.tiles.len > 0);
        let has_values = values.is_some();
        self.with_spans(graph, keys, by_digits, |graph, keys| {
            self.with_spans(graph, values.unwrap_or(Moved { input: None, output: None }), by_digits, |graph, values| {
                graph.when(is_small || self.segments.is_some(), |graph| self.in_workgroups(graph, keys, values))?;
                graph.when(by_digits, |graph| self.digit_by_digit(graph, keys, has_values.then_some(values))).map(drop)
            })
        })
    }

    fn with_spans(
        &self,
        graph: &mut Graph,
        Moved { input, output }: Moved,
        by_digits: bool,
        build: impl FnOnce(&mut Graph, Spans) -> Result<()>,
    ) -> Result<()> {
        // Of an odd number of passes, the first writes to the output.
        let is_in_place = input.zip(output).is_some_and(|(input, output)| input.is_replaced_by(output));
        let needs_copy = is_in_place && by_digits && self.order.passes() % 2 == 1;
        let input = input.map(|input| graph.in_one_span(input, self.extent, needs_copy)).transpose()?;
        graph.through_one_span(output, self.written, |graph, output| {
            build(
                graph,
                Spans { input: input.and_then(|input| input.whole()), output: output.and_then(Elements::whole) },
            )
        })
    }

    fn in_workgroups(&self, graph: &mut Graph, keys: Spans, values: Spans) -> Result<()> {
        let (key, segments) = (self.order.key, self.segments.as_ref());
        let shape @ Shape { threads, rows, rank } = Shape::local(graph, key);
        let tiling = Tiling::new(graph, &[], self.extent, segments.map_or(shape.len(), |_| shape.window()))?;
        let variant = local::Variant { threads, segmented: segments.is_some(), rank, rows, key };
        tiling.add_pass(graph, "workgroups", (variant, Spread::EVEN), |_| local::Call {
            keys: keys.input_unless_in_place(),
            values: values.input_unless_in_place(),
            sorted_keys: keys.output,
            sorted_values: values.output,
            indices: values.input.is_none() && values.output.is_some(),
            window: window::Call { marks: segments.map(|own| own.marks), plan: segments.map(|own| own.plan) },
            field: self.order.field(),
        })
    }

    fn digit_by_digit(&self, graph: &mut Graph, keys: Spans, values: Option<Spans>) -> Result<()> {
        let (Order { key, bits, .. }, passes, tuning) = (self.order, self.order.passes(), graph.tuning().sort);
        let Shape { threads, rows, rank } = Shape::of_passes(graph, key);
        let (launches, most_tiles, tiles) = self.tiles(graph)?;
        let state = graph.scratch("state", LINE_WORDS + most_tiles * RADIX)?;
        let histograms = self.count(graph, keys.input, (most_tiles, tiles), state)?;

        let bare = values.is_none() && key.key_words == 1 && bits == 32;
        let look_back = look_back::Variant { looks: tuning.looks, polls: tuning.polls, withhold: tuning.withhold };
        let variant = scatter::Variant { threads, has_values: values.is_some(), bare, look_back, rank, rows, key };
        let keys = keys.route(graph, "keys", self.extent.len * key.key_words, passes)?;
        let values = values.map(|values| values.route(graph, "values", self.extent.len, passes)).transpose()?;
        for (pass, keys) in (0..).zip(keys) {
            let values = values.as_ref().map_or_else(Spans::default, |route| route[pass as usize]);
            let call = |launch: &Launch| scatter::Call {
                values: values.input,
                histograms: Some(histograms),
                sorted_keys: keys.output,
                sorted_values: values.output,
                first_tile: launch.piece.first_tile,
                tickets: tuning.tickets,
                look_back: look_back::Call { keys: keys.input, state: Some(state), pass },
                tiles,
                field: self.order.field(),
            };
            // Pieces read each other's state, so each is a pass of its own.
            let mut add = |launch: Option<&Launch>| {
                graph.add_pass(&format!("digit {pass}"), variant, launch.map(|own| (*own, call(own))))
            };
            add(None).and_then(|()| launches.iter().map(Some).try_for_each(add))?;
        }
        Ok(())
    }

    /// A workgroup for each tile, the most tiles that there can be, and what the shaders find them by.
    fn tiles(&self, graph: &mut Graph) -> Result<(Vec<Launch>, u32, tiles::Call)> {
        let call = tiles::Call { live: self.extent.limit, table: None, keys: self.extent.len, busy_groups: 0 };
        if let Some(Segments { plan, table, tiles, .. }) = self.segments {
            let launches = Tiling::new(graph, &[], tiles, 1)?.launches(graph, Spread::EVEN)?;
            return Ok((launches, tiles.len, tiles::Call { live: Some(plan), table: Some(table), ..call }));
        }
        let shape = Shape::of_passes(graph, self.order.key);
        let tiling = Tiling::new(graph, &[], self.extent, shape.len())?;
        let room = graph.capabilities().group_count()[0].saturating_sub(tiling.tiles());
        let busy_groups = graph.tuning().sort.busy_groups.min(room).min(self.extent.len.div_ceil(shape.threads));
        let most_tiles = tiling.tiles().max(busy_groups);
        let spare = if self.extent.limit.is_some() { busy_groups } else { most_tiles - tiling.tiles() };
        Ok((tiling.launches(graph, Spread { spare, ..Spread::EVEN })?, most_tiles, tiles::Call { busy_groups, ..call }))
    }

    /// Adds the pass that counts all digits, and gives their histograms.
    fn count(
        &self,
        graph: &mut Graph,
        keys: Option<Range>,
        (most_tiles, tiles): (u32, tiles::Call),
        state: Range,
    ) -> Result<Range> {
        let (key, one) = (self.order.key, Extent { len: self.order.histogram_words(), limit: None });
        let words = self.segments.as_ref().map_or(one, |segments| segments.histograms);
        let histograms = graph.scratch("histograms", words.len)?;
        graph.fill_elements(&Elements::of(histograms, 4), words, &[0])?;

        let groups = most_tiles.min(graph.tuning().sort.count_groups).max(most_tiles.div_ceil(MAX_COUNTED_TILES));
        let Shape { threads, rows, .. } = Shape::of_passes(graph, key);
        let tiling = Tiling::new(graph, &[], Extent { len: groups, limit: None }, 1)?;
        tiling.add_pass(graph, "count", (count::Variant { threads, rows, key }, Spread::EVEN), |_| count::Call {
            keys,
            histograms: Some(histograms),
            state: Some(state),
            tiles,
            field: self.order.field(),
        })?;
        Ok(histograms)
    }
}

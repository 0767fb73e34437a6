//! Sorts with a pass for each digit: by looking back on a GPU, and by counting first on a CPU.

use super::order::Order;
use super::passes::{Passes, Spans};
use super::shape::Shape;
use crate::abi::LINE_WORDS;
use crate::error::Result;
use crate::graph::glsl::sort::field::RADIX;
use crate::graph::glsl::sort::rows::FEW_ROWS;
use crate::graph::glsl::sort::{count, in_turn, look_back, scatter, tiles};
use crate::graph::{Elements, Extent, Graph, Launch, Range, Spread, Tiling, View};
use crate::ops::Scan;

/// The most tiles that one workgroup counts. It bounds the loop, which lavapipe ends after 65,535 turns.
const MAX_COUNTED_TILES: u32 = 64;

/// What one pass reads and writes.
#[derive(Clone, Copy)]
struct Hop {
    keys: Spans,
    values: Spans,
}

impl Passes {
    pub(super) fn digit_by_digit(&self, graph: &mut Graph, keys: Spans, values: Option<Spans>) -> Result<()> {
        let (len, passes) = (self.extent.len, self.order.passes());
        let keys = route(graph, keys, ("keys", len * self.order.key.key_words), passes)?;
        let routed = values.map(|values| route(graph, values, ("values", len), passes)).transpose()?;
        let routed = routed.unwrap_or_else(|| vec![Spans::default(); keys.len()]);
        let hops: Vec<_> = keys.into_iter().zip(routed).map(|(keys, values)| Hop { keys, values }).collect();
        if graph.tuning().is_serial() {
            self.count_then_move(graph, &hops)
        } else {
            self.look_back(graph, &hops).map(drop)
        }
    }

    /// For a GPU. It gives the digit's histogram.
    pub(super) fn one_digit(&self, graph: &mut Graph, keys: Spans, values: Spans) -> Result<Range> {
        self.look_back(graph, &[Hop { keys, values }])
    }

    /// It gives the histograms.
    fn look_back(&self, graph: &mut Graph, hops: &[Hop]) -> Result<Range> {
        let (Order { key, has_values, .. }, tuning) = (self.order, graph.tuning().sort);
        let Shape { threads, rows, rank } = Shape::of_passes(graph, self.order);
        let (launches, most_tiles, tiles) = self.chains(graph)?;
        let state = graph.scratch("state", LINE_WORDS + most_tiles * RADIX)?;
        let histograms = self.count(graph, hops[0].keys.input, (most_tiles, tiles), state)?;

        let bare = self.order.is_bare();
        let look_back = look_back::Variant { looks: tuning.looks, polls: tuning.polls, withhold: tuning.withhold };
        for (pass, Hop { keys, values }) in (0..).zip(hops) {
            let (has_keys, field) = (self.order.has_keys || pass + 1 < self.order.passes(), self.order.variant());
            let variant = scatter::Variant {
                threads,
                chain: tuning.chain,
                has_keys,
                has_values,
                bare,
                look_back,
                rank,
                rows,
                field,
                key,
            };
            let call = scatter::Call {
                values: values.input,
                histograms: Some(histograms),
                sorted_keys: keys.output,
                sorted_values: values.output,
                look_back: look_back::Call { keys: keys.input, state: Some(state), pass },
                tiles,
                field: self.order.field(),
            };
            // Pieces read each other's state, so each is a pass of its own. A rehearsal has none.
            for launch in [None].into_iter().chain(launches.iter().map(Some)) {
                graph.add_pass(&format!("digit {pass}"), variant, launch.map(|launch| (*launch, call)))?;
            }
        }
        Ok(histograms)
    }

    fn count_then_move(&self, graph: &mut Graph, hops: &[Hop]) -> Result<()> {
        let Order { key, has_values, .. } = self.order;
        let shape @ Shape { threads, rows, .. } = Shape::of_passes(graph, self.order);
        let most_tiles = self.segments.as_ref().map_or(self.extent.len.div_ceil(shape.len()), |own| own.tiles.len);
        let tiling = Tiling::new(graph, &[], Extent { len: most_tiles, limit: None }, threads)?;
        let (counts, used) = (graph.scratch("counts", most_tiles * RADIX)?, graph.scratch("used", 1)?);
        let live_counts = View::<u32>::from_elements(Elements { limit: Some(used), ..Elements::of(counts, 4) });
        for (pass, Hop { keys, values }) in (0..).zip(hops) {
            let call = in_turn::Call {
                keys: keys.input,
                counts: Some(counts),
                pass,
                tiles: self.tiles(0),
                field: self.order.field(),
                ..Default::default()
            };
            let variant =
                in_turn::Variant { threads, moves: false, has_values: false, rows, field: self.order.variant(), key };
            tiling.add_pass(graph, "count", (variant, Spread::EVEN), |_| in_turn::Call { used: Some(used), ..call })?;
            graph.add(Scan::sum(&live_counts, &live_counts))?;
            let variant = in_turn::Variant { moves: true, has_values, ..variant };
            tiling.add_pass(graph, &format!("digit {pass}"), (variant, Spread::EVEN), |_| in_turn::Call {
                values: values.input,
                sorted_keys: keys.output,
                sorted_values: values.output,
                ..call
            })?;
        }
        Ok(())
    }

    fn tiles(&self, busy_groups: u32) -> tiles::Call {
        let (live, table) =
            self.segments.as_ref().map_or((self.extent.limit, None), |own| (Some(own.plan), Some(own.table)));
        tiles::Call { live, table, keys: self.extent.len, busy_groups }
    }

    /// The workgroups, the most tiles that there can be, and what the shaders find those by.
    fn chains(&self, graph: &mut Graph) -> Result<(Vec<Launch>, u32, tiles::Call)> {
        let (tuning, shape) = (graph.tuning().sort, Shape::of_passes(graph, self.order));
        let (extent, tile) = self.segments.as_ref().map_or((self.extent, shape.len()), |segments| (segments.tiles, 1));
        let tiling = Tiling::new(graph, &[], extent, tile)?;
        let chains = tiling.tiles().div_ceil(tuning.chain);
        let room = if tiling.pieces.len() > 1 { 0 } else { graph.capabilities().group_count()[0] - chains };
        let busy_groups = tuning.busy_groups.min(room).min(self.extent.len.div_ceil(shape.threads * FEW_ROWS));
        let most_tiles = tiling.tiles().max(busy_groups);
        let spare = if extent.limit.is_some() { busy_groups } else { busy_groups.min(most_tiles - chains) };
        let launches = tiling.launches(graph, Spread { tiles: tuning.chain, spare, layers: 1 })?;
        Ok((launches, most_tiles, self.tiles(busy_groups)))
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
        let Shape { threads, rows, .. } = Shape::of_passes(graph, self.order);
        let tiling = Tiling::new(graph, &[], Extent { len: groups, limit: None }, 1)?;
        tiling.add_pass(
            graph,
            "count",
            (count::Variant { threads, rows, field: self.order.variant(), key }, Spread::EVEN),
            |_| count::Call {
                keys,
                histograms: Some(histograms),
                state: Some(state),
                tiles,
                field: self.order.field(),
            },
        )?;
        Ok(histograms)
    }
}

/// What each of so many passes reads and writes. They go back and forth, to end in the output.
fn route(graph: &mut Graph, ends: Spans, (name, words): (&str, u32), passes: u32) -> Result<Vec<Spans>> {
    let mut spare = |is_needed: bool| is_needed.then(|| graph.scratch(name, words)).transpose();
    let places = [if ends.output.is_some() { ends.output } else { spare(passes > 2)? }, spare(passes > 1)?];
    let target = |pass: u32| if pass + 1 == passes { ends.output } else { places[(passes - 1 - pass) as usize % 2] };
    let hop = |pass: u32| Spans { input: pass.checked_sub(1).map_or(ends.input, target), output: target(pass) };
    Ok((0..passes).map(hop).collect())
}

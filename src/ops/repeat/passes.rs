//! The passes around a loop's bodies.
//!
//! Vulkan has no loop, so every round up to the bound is recorded. Where the loop can end early, each starts with a gate, and
//! all its other dispatches are indirect, from a table that the gate empties.

use super::round::{Pair, Round, stand_in};
use crate::error::{Error, Result};
use crate::graph::glsl::repeat::{advance, gate, settle};
use crate::graph::{Arguments, Bound, Elements, Extent, Graph, Loop, Mark, Range, ResourceKind, View};

const GATE_THREADS: u32 = 64;

/// A loop whose bound and condition have been checked.
pub(super) struct Passes<'a> {
    pub bound: Bound,
    /// With whether 0 is what ends the loop.
    pub condition: Option<(Range, bool)>,
    pub count: Option<&'a View<u32>>,
    pub body: &'a dyn Fn(&mut Graph, &Round) -> Result<()>,
}

impl Passes<'_> {
    pub fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let (states, wants_index) = self.try_body(graph)?;
        let names: Vec<_> = (1..=states.len()).map(|nth| format!("pair {nth}")).collect();
        let mut arguments = Arguments::new(graph);
        states.iter().zip(&names).try_for_each(|(state, name)| arguments.target(name, state))?;
        self.count.map(|count| arguments.result("rounds", count)).transpose()?;
        // What it writes counts only from the end.
        arguments.check_overlaps()?;

        let mut pairs = Vec::new();
        for state in states {
            let twin = stand_in(graph, "next", &state)?;
            graph.copy_checked(&state, &twin)?;
            pairs.push(Pair { sides: [state.clone(), twin], state });
        }
        let started = match self.condition {
            Some(condition) => Some(self.gated(graph, &pairs, condition)?),
            None => self.counted(graph, &pairs, wants_index).map(|()| None)?,
        };
        self.settle(graph, &pairs, started)
    }

    /// The views that the body pairs, and whether it needs the round's number. The graph stays as it was.
    fn try_body(&self, graph: &mut Graph) -> Result<(Vec<Elements>, bool)> {
        let start = graph.checkpoint();
        let round = Round::new(None, graph.scratch("round", 1)?);
        graph.body(|graph| (self.body)(graph, &round))?;
        let pairs = round.pairs.take();
        if graph.changes(start, round.index) > 0 {
            return Err(Error::invalid("the body writes the round's index, which is read-only"));
        }
        // Its declaration counts as one.
        if let Some(nth) =
            pairs.iter().position(|pair| pair.sides[1].whole().is_some_and(|next| graph.changes(start, next) < 2))
        {
            return Err(Error::invalid(format!(
                "the body never writes the `next` of pair {}; a view that changes in place needs no pair",
                nth + 1
            )));
        }
        let states: Vec<_> = pairs.into_iter().map(|pair| pair.state).collect();
        let paired: Vec<_> = states.iter().flat_map(Elements::ranges).collect();
        for node in &graph.nodes[start.nodes..] {
            if let Some(range) = paired.iter().find(|range| node.accesses.iter().any(|own| own.range.overlaps(range))) {
                return Err(Error::invalid(format!(
                    "{:?} uses {:?}, which is paired, so it is `now` in one round and `next` in another; use what Round::pair gives, also as a GPU-side length",
                    node.label,
                    graph.resource(range.resource).name
                )));
            }
        }
        graph.undo(start);
        Ok((states, round.wants_index.get()))
    }

    /// Adds so many bodies between marks. Gives where each starts among the nodes.
    fn bodies(
        &self,
        graph: &mut Graph,
        (pairs, going): (&[Pair], Option<[Range; 2]>),
        indices: &[Range],
        first: impl Fn(&mut Graph, usize) -> Result<()>,
    ) -> Result<Vec<usize>> {
        let (start, mut starts) = (graph.checkpoint(), Vec::new());
        for (turn, &index) in indices.iter().enumerate() {
            graph.add_mark(if turn == 0 { Mark::Begin(Loop { bound: self.bound, going }) } else { Mark::Turn });
            starts.push(graph.nodes.len());
            graph.body(|graph| {
                first(graph, turn)?;
                (self.body)(graph, &Round::new(Some(in_turn(pairs, turn)), index))
            })?;
        }
        graph.add_mark(Mark::End);
        graph.close_bodies(start);
        Ok(starts)
    }

    fn counted(&self, graph: &mut Graph, pairs: &[Pair], wants_index: bool) -> Result<()> {
        let indices = [graph.scratch("round", 1)?, graph.scratch("round", 1)?];
        if wants_index {
            graph.clear_range(indices[0])?;
        }
        let advance = |graph: &mut Graph, turn: usize| {
            let call = advance::Call { now: Some(indices[turn]), next: Some(indices[1 - turn]) };
            if wants_index { graph.add_single("advance", advance::Variant { threads: 1 }, call) } else { Ok(()) }
        };
        let bodies = if wants_index || !pairs.is_empty() { 2 } else { 1 };
        self.bodies(graph, (pairs, None), &indices[..bodies], advance).map(drop)
    }

    /// Gives the word that counts the rounds.
    fn gated(&self, graph: &mut Graph, pairs: &[Pair], (condition, ends_at_zero): (Range, bool)) -> Result<Range> {
        let mut table = graph.scratch("commands", gate::COMMANDS)?;
        let going = [table.words(gate::GOING, 1), graph.add_resource("going", 4, ResourceKind::Progress)?];
        let (start, indices) =
            (graph.checkpoint(), vec![table.words(gate::INDEX, 1); 1 + usize::from(!pairs.is_empty())]);
        let starts = self.bodies(graph, (pairs, Some(going)), &indices, |_, _| Ok(()))?;
        let commands = graph.gather_commands(start, &mut table)?;

        // Only now is the table's size known.
        for (turn, &first) in starts.iter().enumerate().rev() {
            let condition = Some(in_turn(pairs, turn).iter().find_map(|pair| pair.now(condition)).unwrap_or(condition));
            let call = gate::Call { condition, table: Some(table), words: (table.bytes / 4) as u32, ends_at_zero };
            graph.inserting(first, |graph| graph.add_single("gate", gate::Variant { threads: GATE_THREADS }, call))?;
        }
        let mut words = vec![0; gate::COMMANDS as usize];
        words[gate::GOING as usize] = 1;
        let initial = graph.constant("first commands", &[words, commands].concat())?.elements;
        let extent = Extent { len: initial.len(), limit: None };
        graph.inserting(start.nodes, |graph| graph.copy_elements(&initial, &Elements::of(table, 4), extent, None))?;
        Ok(table.words(gate::STARTED, 1))
    }

    /// Writes the number of rounds, and after an odd one copies the results to where the user expects them.
    fn settle(&self, graph: &mut Graph, pairs: &[Pair], started: Option<Range>) -> Result<()> {
        if pairs.is_empty() && self.count.is_none() {
            return Ok(());
        }
        let mut arguments = Arguments::new(graph);
        let rounds = self.count.map(|count| arguments.result("rounds", count)).transpose()?;
        arguments.finish()?;
        let (swapped, bound_rounds) =
            (Some(graph.scratch("swapped", 1)?), if let Bound::Fixed(rounds) = self.bound { rounds } else { 0 });
        graph.add_single(
            "settle",
            settle::Variant { threads: 1 },
            settle::Call { started, rounds, swapped, bound_rounds },
        )?;
        if let Bound::Parameter(parameter) = self.bound {
            graph.push_parameter(parameter);
        }
        pairs
            .iter()
            .try_for_each(|pair| graph.copy_checked(&Elements { limit: swapped, ..pair.sides[1].clone() }, &pair.state))
    }
}

/// The pairs as even rounds or odd ones see them.
fn in_turn(pairs: &[Pair], turn: usize) -> Vec<Pair> {
    let mut pairs = pairs.to_vec();
    pairs.iter_mut().for_each(|pair| pair.sides.rotate_left(turn));
    pairs
}

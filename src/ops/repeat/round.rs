//! [`Round`].

use std::cell::{Cell, RefCell};
use std::fmt;

use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::graph::{Arguments, Clearing, Elements, Graph, Range, View};

/// What the body of a [`Repeat`](crate::Repeat) knows of its round.
pub struct Round {
    pub(super) pairs: RefCell<Vec<Pair>>,
    /// Whether the body is only being tried, to find out what it asks for.
    is_trial: bool,
    pub(super) index: Range,
    pub(super) wants_index: Cell<bool>,
}

#[derive(Clone)]
pub(super) struct Pair {
    /// The user's view.
    pub state: Elements,
    /// What a round reads, and what it writes.
    pub sides: [Elements; 2],
}

impl Round {
    pub(super) fn new(pairs: Option<Vec<Pair>>, index: Range) -> Self {
        Self { is_trial: pairs.is_none(), pairs: pairs.unwrap_or_default().into(), index, wants_index: false.into() }
    }

    /// The round's number, from 0, as a view of one element to read.
    pub fn index(&self) -> View<u32> {
        self.wants_index.set(true);
        View::of_words(self.index)
    }

    /// Gives `(now, next)`, which change places after each round. `now` starts as `state`, and when the loop has ended, `state`
    /// holds what the last round left in `next`.
    ///
    /// `next` starts as a copy of `state`, so what no round writes stays as it is. After that it holds the last round's `now`.
    ///
    /// # Errors
    /// If `state` is limited: pair it and its count, and limit the results. The loop is also refused if its body pairs
    /// `state` twice, uses it directly, or never writes `next`.
    pub fn pair<T: Pod>(&self, graph: &mut Graph, state: impl Into<View<T>>) -> Result<(View<T>, View<T>)> {
        let state = state.into().elements;
        let known = self.pairs.borrow().iter().find(|pair| pair.state == state).map(|pair| pair.sides.clone());
        let sides = match known {
            Some(_) if self.is_trial => {
                return Err(Error::invalid(
                    "a view is paired twice, but changes places only once in a round; keep the first pair",
                ));
            }
            Some(sides) => sides,
            None if state.limit.is_some() => {
                return Err(Error::invalid(
                    "a pair cannot have a GPU-side length; pair the view and its count, and limit both results",
                ));
            }
            None if !self.is_trial => {
                return Err(Error::invalid(
                    "the body asks for another pair than it did before, but must add the same work each time",
                ));
            }
            None => {
                let sides = [stand_in(graph, "now", &state)?, stand_in(graph, "next", &state)?];
                self.pairs.borrow_mut().push(Pair { state, sides: sides.clone() });
                sides
            }
        };
        Ok(sides.map(View::from_elements).into())
    }
}

/// A transient like `state`, which counts as written.
pub(super) fn stand_in(graph: &mut Graph, name: &str, state: &Elements) -> Result<Elements> {
    let own = graph.transient_elements(name, state.width() * 4, state.len(), Clearing::Never)?;
    let mut arguments = Arguments::new(graph);
    arguments.output(name, &own)?;
    arguments.finish().map(|_| own)
}

impl Pair {
    /// Where `word` of the state lies in a round, if it is one of the state's.
    pub fn now(&self, word: Range) -> Option<Range> {
        let (bit, bits) = (word.offset * 8, self.state.bits);
        let span = self.state.spans.iter().find(|span| {
            span.resource == word.resource
                && (span.bit_offset..span.bit_offset + u64::from(span.len) * bits).contains(&bit)
        })?;
        let within = bit - span.bit_offset;
        Some(self.sides[0].range(span.first + (within / bits) as u32, 1)?.words((within % bits / 32) as u32, 1))
    }
}

impl fmt::Debug for Round {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Round").finish_non_exhaustive()
    }
}

//! The lengths that only the GPU knows.

use std::sync::Arc;

use super::Lowering;
use crate::error::Result;
use crate::graph::{Elements, Extent, Range, View};
use crate::ops::Reduce;
use crate::table::calls::formula::{Check, Glsl};
use crate::table::element::ElementType::U32;
use crate::table::shape::{Rows, Shape};
use crate::table::step::{Pass, Work};
use crate::table::stored::Stored;

impl Lowering<'_> {
    /// Adds a pass that also finds the number of its rows, and gives the step of the rows.
    pub(super) fn counting_pass(&mut self, pass: Pass, operands: Vec<usize>, shape: Shape) -> usize {
        let [rows, count] = self.pass(pass, operands, [shape, Shape::COUNT]);
        shape.rows.limit.into_iter().for_each(|limit| self.counts.entry(limit).or_default().push(count));
        rows
    }

    /// Makes a fused step the length of `rows`, and gives the step that what has those rows must wait for.
    pub(super) fn count_by(&mut self, count: usize, rows: Rows) -> usize {
        let stored = self.push(Work::Reinterpret { offset: 0, stride: 4 }, vec![count], Shape::COUNT);
        rows.limit.into_iter().for_each(|limit| self.counts.entry(limit).or_default().push(stored));
        stored
    }

    /// The number of `rows`, as a constant. A view's count may exceed its capacity.
    pub(super) fn count(&mut self, rows: Rows) -> Result<usize> {
        let capacity = self.push(Work::Literal(vec![rows.len]), Vec::new(), Shape::COUNT);
        let Some(limit) = rows.limit else { return Ok(capacity) };
        let count = match limit.word() {
            Some(word) => self.given(Shape::COUNT, Stored::word(word)?),
            None => self.counts[&limit][0],
        };
        Ok(self.map("min($0, $1)", vec![count, capacity], U32))
    }

    /// A length that was evaluated earlier is out of date if its mask stands on a buffer that has changed
    /// since. Rows that were never written would then be read.
    pub(super) fn compare_counts(&mut self) {
        let is_earlier = |step: &usize| matches!(self.steps[*step].work, Work::Given);
        let mut pairs = Vec::new();
        for steps in self.counts.values() {
            let (earlier, now): (Vec<_>, Vec<_>) = steps.iter().copied().partition(is_earlier);
            let others = earlier.iter().skip(1).chain(now.first());
            pairs
                .extend(earlier.first().into_iter().flat_map(|first| others.clone().map(|other| vec![*first, *other])));
        }
        pairs.sort();
        let reason = "tables of one mask or grouping have different lengths, because its buffer changed after one of \
                      them was evaluated; evaluate them together";
        for pair in pairs {
            let check = Check { fails: "$0 != $1", explain: Arc::new(|_| reason.to_owned()) };
            let step = self.fused(Glsl::Checked("$0", check), pair, Shape::COUNT);
            self.roots.push(step);
        }
    }

    /// The word that holds the length of `rows`, if only the GPU knows it.
    pub(super) fn count_of(&self, rows: Rows) -> Option<Range> {
        let limit = rows.limit?;
        limit.word().or_else(|| {
            let mut places = self.counts[&limit].iter().filter_map(|&step| self.steps[step].stored.as_ref());
            Some(places.find_map(|place| place.ranges().next()).expect("rows are counted before they are read"))
        })
    }

    /// The word for the number of rows that a batch gives, which is the second output of each of its passes.
    pub(super) fn output_count(&mut self, batch: &[usize]) -> Result<Range> {
        let rows = self.steps[batch[0]].shape.rows;
        let word = match self.wanted_counts.iter().position(|wanted| wanted.0 == rows) {
            Some(wanted) => self.wanted_counts.swap_remove(wanted).1,
            None => self.graph.scratch("count", 1)?,
        };
        for pass in batch {
            self.steps[pass + 1].stored = Some(Stored::word(word)?);
        }
        Ok(word)
    }

    /// Writes the number of `rows` to `word`.
    pub(super) fn add_count(&mut self, rows: Rows, word: Range) -> Result<()> {
        let Some(count) = self.count_of(rows) else {
            return self.graph.fill_elements(&Elements::of(word, 4), Extent { len: 1, limit: None }, &[rows.len]);
        };
        let both = View::concat([View::of_words(count), self.graph.constant("capacity", &[rows.len])?])?;
        self.graph.add_named("count", Reduce::min(both, View::of_words(word)))
    }
}

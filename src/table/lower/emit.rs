//! Adds the schedule to the graph, and the built-in operations between its kernels.

use super::{Lowering, schedule};
use crate::error::Result;
use crate::graph::{Elements, Extent, Flags, Graph, Range, View};
use crate::ops::{Compact, Reduce, Scalar, Scan};
use crate::table::shape::{Limit, Rows};
use crate::table::step::Work;
use crate::table::stored::Stored;
use crate::table::{ElementType, shader};

impl Lowering<'_> {
    pub(super) fn emit(&mut self) -> Result<()> {
        for phase in schedule::phases(&self.steps, &self.roots, shader::BINDINGS) {
            for group in &phase.groups {
                self.add_kernels(group)?;
            }
            let (mut filters, others): (Vec<_>, Vec<_>) =
                phase.whole_steps.iter().partition(|&&step| matches!(self.steps[step].work, Work::Compact));
            others.into_iter().try_for_each(|step| self.add_whole_step(step))?;
            // Columns under one mask share its scan.
            let flags_of = |step: &usize| self.steps[*step].operands[1];
            filters.sort_by_key(flags_of);
            let by_mask: Vec<_> = filters.chunk_by(|a, b| flags_of(a) == flags_of(b)).collect();
            by_mask.into_iter().try_for_each(|columns| self.add_filter(columns))?;
        }
        std::mem::take(&mut self.wanted_counts).into_iter().try_for_each(|(rows, word)| self.add_count(rows, word))
    }

    /// Gives the step scratch memory, unless it has a place.
    pub(super) fn make_room(&mut self, step: usize) -> Result<()> {
        let step = &mut self.steps[step];
        if step.stored.is_none() {
            step.stored = Some(Stored::transient(self.graph, step.shape.format, step.shape.rows.len)?);
        }
        Ok(())
    }

    fn add_whole_step(&mut self, index: usize) -> Result<()> {
        let (shape, operands) = (self.steps[index].shape, self.steps[index].operands.clone());
        if let Work::Reinterpret { offset, stride } = self.steps[index].work {
            let stored = self.place_of(operands[0]).reinterpreted(offset, stride, shape.format, shape.rows.len)?;
            self.steps[index].stored = Some(stored);
            return Ok(());
        }
        self.make_room(index)?;
        let column = |&operand: &usize| Elements {
            limit: self.count_of(self.steps[operand].shape.rows),
            ..self.place_of(operand).rows.clone()
        };
        let columns: Vec<_> = operands.iter().map(column).collect();
        let (work, results) = (&self.steps[index].work, self.place_of(index).rows.recut(32)?);
        match shape.format.element_type {
            ElementType::F32 => combine::<f32>(self.graph, work, columns, results),
            ElementType::I32 => combine::<i32>(self.graph, work, columns, results),
            _ => combine::<u32>(self.graph, work, columns, results),
        }
    }

    fn add_filter(&mut self, columns: &[usize]) -> Result<()> {
        let (rows, flags) = (self.steps[columns[0]].shape.rows, self.steps[columns[0]].operands[1]);
        let flags = Elements { limit: self.count_of(self.steps[flags].shape.rows), ..self.bits[&flags].clone() };
        let count = match self.wanted_counts.iter().position(|wanted| wanted.0 == rows) {
            Some(wanted) => self.wanted_counts.swap_remove(wanted).1,
            None => self.graph.scratch("count", 1)?,
        };
        if let Some(Limit::Mask(mask)) = rows.limit {
            self.counts.entry(mask).or_insert(count);
        }
        let mut compact = Compact::without_columns(Flags { elements: flags }, word_view(count));
        for &column in columns {
            self.make_room(column)?;
            let input = self.place_of(self.steps[column].operands[0]);
            compact = compact.with_elements(input.rows.clone(), self.place_of(column).rows.clone());
        }
        self.graph.add(compact)
    }

    /// Writes the number of `rows` to `word`. A GPU-side length may exceed the capacity.
    fn add_count(&mut self, rows: Rows, word: Range) -> Result<()> {
        let Some(count) = self.count_of(rows) else {
            return self.graph.fill_elements(&Elements::of(word, 4), Extent { len: 1, limit: None }, &[rows.len]);
        };
        let both = View::concat([word_view(count), self.graph.constant("capacity", &[rows.len])?])?;
        self.graph.add_named("count", Reduce::min(both, word_view(word)))
    }
}

fn word_view(word: Range) -> View<u32> {
    View::from_elements(Elements::of(word, 4))
}

/// Scans or reduces each column.
fn combine<T: Scalar>(graph: &mut Graph, work: &Work, columns: Vec<Elements>, results: Elements) -> Result<()> {
    let results = View::<T>::from_elements(results);
    let result = |index: usize| results.slice(index..=index);
    for (index, column) in columns.into_iter().map(View::<T>::from_elements).enumerate() {
        match work {
            Work::Scan => graph.add(Scan::sum(column, &results).inclusive())?,
            Work::Sums => graph.add(Reduce::sum(column, result(index)?))?,
            _ => {
                graph.add(Reduce::min(&column, result(2 * index)?))?;
                graph.add(Reduce::max(&column, result(2 * index + 1)?))?;
            }
        }
    }
    Ok(())
}

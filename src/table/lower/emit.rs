//! Adds the schedule to the graph, and the built-in operations between its kernels.

use super::{Lowering, schedule};
use crate::error::Result;
use crate::graph::{Elements, Extent, Flags, Graph, Range, View};
use crate::ops::{Compact, Reduce, Scalar, Scan, wide_sum};
use crate::table::element::ElementType;
use crate::table::shader;
use crate::table::shape::Rows;
use crate::table::step::{Pass, Work};
use crate::table::stored::Stored;

/// How the values of a column combine.
#[derive(Clone, Copy)]
enum Combine {
    Scan,
    Sum,
    Extent,
}

impl Lowering<'_> {
    pub(super) fn emit(&mut self) -> Result<()> {
        for phase in schedule::phases(&self.steps, &self.roots, shader::BINDINGS) {
            phase.groups.iter().try_for_each(|group| self.add_kernels(group))?;
            phase.batches.iter().try_for_each(|batch| self.add_batch(batch))?;
        }
        std::mem::take(&mut self.wanted_counts).into_iter().try_for_each(|(rows, word)| self.add_count(rows, word))
    }

    fn add_batch(&mut self, batch: &[usize]) -> Result<()> {
        let step = &self.steps[batch[0]];
        match step.work {
            Work::Pass(Pass::Compact) => self.add_compact(batch),
            Work::Pass(Pass::Scan) => self.add_columns(batch[0], Combine::Scan),
            Work::Pass(Pass::Sums) => self.add_columns(batch[0], Combine::Sum),
            Work::Pass(Pass::WideSum) => self.add_wide_sum(batch[0]),
            Work::Pass(Pass::Extents) => self.add_columns(batch[0], Combine::Extent),
            Work::Reinterpret { offset, stride } => {
                let (bytes, shape) = (self.place_of(step.operands[0]), step.shape);
                self.steps[batch[0]].stored =
                    Some(bytes.reinterpreted(offset, stride, shape.format, shape.rows.len)?);
                Ok(())
            }
            Work::Given | Work::Literal(_) | Work::Map(_) | Work::Copy | Work::Flags | Work::Further => {
                unreachable!("only what runs between kernels is batched")
            }
        }
    }

    /// The rows of an operand, with their GPU-side length.
    fn input(&self, step: usize) -> Elements {
        let elements = self.bits.get(&step).unwrap_or_else(|| &self.place_of(step).rows);
        Elements { limit: self.count_of(self.steps[step].shape.rows), ..elements.clone() }
    }

    fn output(&mut self, step: usize) -> Result<Elements> {
        self.make_room(step)?;
        Ok(self.place_of(step).rows.clone())
    }

    /// The word for the number of rows that a batch gives, which is the second output of each of its passes.
    fn output_count(&mut self, batch: &[usize]) -> Result<Range> {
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

    fn add_compact(&mut self, batch: &[usize]) -> Result<()> {
        let flags = Flags { elements: self.input(self.steps[batch[0]].operands[0]) };
        let mut compact = Compact::without_columns(flags, View::of_words(self.output_count(batch)?));
        for &pass in batch {
            let rows = self.place_of(self.steps[pass].operands[1]).rows.clone();
            compact = compact.with_elements(rows, self.output(pass)?);
        }
        self.graph.add(compact)
    }

    fn add_columns(&mut self, pass: usize, combine: Combine) -> Result<()> {
        let results = self.output(pass)?.recut(32)?;
        let columns = self.steps[pass].operands.iter().map(|&operand| self.input(operand)).collect();
        let add = match self.steps[pass].shape.format.element_type {
            ElementType::F32 => add_combined::<f32>,
            ElementType::I32 => add_combined::<i32>,
            ElementType::U32 => add_combined::<u32>,
            other => unreachable!("the built-in operations are given words, not {other}"),
        };
        add(self.graph, combine, columns, results)
    }

    /// No result is stored straight from such a sum, so its place is this pass's to choose.
    fn add_wide_sum(&mut self, pass: usize) -> Result<()> {
        let column = self.steps[pass].operands[0];
        let (input, is_signed) = (self.input(column), self.steps[column].shape.format.element_type.is_signed());
        let sum = wide_sum(self.graph, &input, is_signed)?;
        self.steps[pass].stored = Some(Stored::in_range(sum, 0, sum.bytes, self.steps[pass].shape.format, 1)?);
        Ok(())
    }

    /// Writes the number of `rows` to `word`. A GPU-side length may exceed the capacity.
    fn add_count(&mut self, rows: Rows, word: Range) -> Result<()> {
        let Some(count) = self.count_of(rows) else {
            return self.graph.fill_elements(&Elements::of(word, 4), Extent { len: 1, limit: None }, &[rows.len]);
        };
        let both = View::concat([View::of_words(count), self.graph.constant("capacity", &[rows.len])?])?;
        self.graph.add_named("count", Reduce::min(both, View::of_words(word)))
    }
}

/// Scans or reduces each column.
fn add_combined<T: Scalar>(
    graph: &mut Graph,
    combine: Combine,
    columns: Vec<Elements>,
    results: Elements,
) -> Result<()> {
    let results = View::<T>::from_elements(results);
    for (index, column) in columns.into_iter().map(View::<T>::from_elements).enumerate() {
        let result = || results.slice(index..=index);
        match combine {
            Combine::Scan => graph.add(Scan::sum(column, &results).inclusive())?,
            Combine::Sum => graph.add(Reduce::sum(column, result()?))?,
            Combine::Extent if index % 2 == 0 => graph.add(Reduce::min(column, result()?))?,
            Combine::Extent => graph.add(Reduce::max(column, result()?))?,
        }
    }
    Ok(())
}

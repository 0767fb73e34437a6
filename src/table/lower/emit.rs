//! Adds the schedule to the graph, and the built-in operations between its kernels.

use super::{Lowering, schedule};
use crate::error::Result;
use crate::graph::{Elements, Flags, View};
use crate::ops::{
    ArgReduce, Bins, Column, Compact, Histogram, KeyType, OPERATOR_MAX, OPERATOR_MIN, OPERATOR_SUM, Operator, Reduce,
    Scan, Scatter, Search, wide_sum,
};
use crate::table::element::ElementType::{self, F32, I32, U32};
use crate::table::shader;
use crate::table::step::{Combine, Pass, Work};
use crate::table::stored::Stored;

impl Lowering<'_> {
    pub(super) fn emit(&mut self) -> Result<()> {
        let phases = schedule::phases(&self.steps, &self.roots, shader::BINDINGS);
        self.note_shared_sorts(phases.iter().flat_map(|phase| &phase.batches));
        let users = self.users();
        for mut phase in phases {
            for nth in 0..phase.groups.len() {
                for batch in std::mem::take(&mut phase.batches) {
                    if !self.add_filter(&mut phase.groups[nth..], &batch, &users)? {
                        phase.batches.push(batch);
                    }
                }
                self.add_kernels(&phase.groups[nth])?;
            }
            phase.batches.iter().try_for_each(|batch| self.add_batch(batch))?;
        }
        std::mem::take(&mut self.wanted_counts).into_iter().try_for_each(|(rows, word)| self.add_count(rows, word))
    }

    fn add_batch(&mut self, batch: &[usize]) -> Result<()> {
        let (first, step) = (batch[0], &self.steps[batch[0]]);
        let mut inputs: Vec<_> = step.operands.iter().map(|&operand| self.input(operand)).collect();
        let of = self.steps[step.operands[0]].shape.format.element_type;
        let pass = match step.work {
            Work::Pass(pass) => pass,
            Work::Reinterpret { offset, stride } => {
                let (bytes, shape) = (self.place_of(step.operands[0]), step.shape);
                self.steps[first].stored = Some(bytes.reinterpreted(offset, stride, shape.format, shape.rows.len)?);
                return Ok(());
            }
            Work::Given | Work::Literal(_) | Work::Map(_) | Work::Copy | Work::Flags | Work::Further => {
                unreachable!("only what runs between kernels is batched")
            }
        };
        let (input, more) = (inputs[0].clone(), inputs.get(1).cloned());
        match pass {
            Pass::Compact => self.output_count(batch).and_then(|count| self.add_compact(batch, View::of_words(count))),
            Pass::Sort(sorting) => self.add_sort(batch, sorting),
            Pass::Concat => self.add_concat(first, inputs),
            Pass::WideSum => {
                // No result is stored straight from such a sum, so its place is this pass's to choose.
                let sum = wide_sum(self.graph, &input, of.is_signed())?;
                self.steps[first].stored =
                    Some(Stored::in_range(sum, 0, sum.bytes, self.steps[first].shape.format, 1)?);
                Ok(())
            }
            Pass::Reduce(combine) => self.add_reductions(first, inputs, [combine; 2]),
            Pass::Extents => self.add_reductions(first, inputs, [Combine::Min, Combine::Max]),
            Pass::Scan(combine) => {
                let scan = Scan::of_elements(operator(combine, of), input, self.output(first)?).inclusive();
                self.graph.add(more.into_iter().fold(scan, |scan, elements| scan.segmented(Flags { elements })))
            }
            Pass::Find { greatest } => {
                let index = View::from_elements(self.output(first)?);
                let find = ArgReduce { key: key_type(of), greatest, values: input, index };
                self.graph.scope("find", |graph| find.add_to(graph))
            }
            Pass::Search { upper } => {
                let search = Search::of_elements(key_type(of), input, more, self.output(first)?, upper);
                self.graph.add(search)
            }
            Pass::Histogram(ends) => {
                let bins = ends.map(Bins::Even).or(more.map(Bins::Edges)).unwrap_or(Bins::Ids);
                let histogram = Histogram::of_elements(key_type(of), input, bins, self.output(first)?);
                self.graph.add(histogram)
            }
            Pass::Scatter(combine) => {
                let (target, values, ids) =
                    (Elements { limit: input.limit, ..self.output(first)? }, inputs.remove(2), inputs.remove(1));
                self.graph.copy_checked(&input, &target)?;
                self.graph.add(Scatter::of_elements(combine.map(|own| operator(own, of)), [values, ids, target]))
            }
        }
    }

    /// The rows of an operand, with their GPU-side length.
    pub(super) fn input(&self, step: usize) -> Elements {
        let elements = self.bits.get(&step).unwrap_or_else(|| &self.place_of(step).rows);
        Elements { limit: self.count_of(self.steps[step].shape.rows), ..elements.clone() }
    }

    pub(super) fn output(&mut self, step: usize) -> Result<Elements> {
        self.make_room(step)?;
        Ok(self.place_of(step).rows.clone())
    }

    /// Where the GPU says how long a part is, each is appended by a compaction that keeps all.
    fn add_concat(&mut self, pass: usize, parts: Vec<Elements>) -> Result<()> {
        let output = self.output(pass)?;
        if self.steps[pass].shape.rows.limit.is_none() {
            return self.graph.copy_checked(&Elements::concat(output.bits, &parts)?, &output);
        }
        let words = parts.iter().map(|part| part.len().div_ceil(32)).fold(1, u32::max);
        let (count, ones) =
            (View::of_words(self.output_count(&[pass])?), View::of_words(self.graph.scratch("all", words)?));
        self.graph.fill(&ones, u32::MAX)?;
        for (nth, part) in parts.into_iter().enumerate() {
            let all = Flags::packed(&ones, 0, part.len() as usize)?;
            let column = Column { input: Some(part), output: output.clone() };
            let compact = Compact::without_columns(all, count.clone()).with(column).bounded();
            self.graph.add(if nth == 0 { compact } else { compact.starting_at(&count) })?;
        }
        Ok(())
    }

    /// The columns take turns at `combines`.
    fn add_reductions(&mut self, pass: usize, columns: Vec<Elements>, combines: [Combine; 2]) -> Result<()> {
        let (results, of) = (self.output(pass)?.recut(32)?, self.steps[pass].shape.format.element_type);
        columns.into_iter().enumerate().try_for_each(|(nth, column)| {
            self.graph.add(Reduce::of_elements(operator(combines[nth % 2], of), column, results.part(nth as u32, 1)))
        })
    }
}

fn operator(combine: Combine, of: ElementType) -> Operator {
    let operator = match combine {
        Combine::Sum => OPERATOR_SUM,
        Combine::Min => OPERATOR_MIN,
        Combine::Max => OPERATOR_MAX,
    };
    match of {
        F32 => Operator::new::<f32>(operator),
        I32 => Operator::new::<i32>(operator),
        U32 => Operator::new::<u32>(operator),
        other => unreachable!("the built-in operations combine words, not {other}"),
    }
}

pub(super) fn key_type(of: ElementType) -> KeyType {
    KeyType { key_words: of.words() as u32, key_signed: of.is_signed(), key_float: of.is_float() }
}

//! Takes the tables that are asked for, and says where their rows go.

use std::sync::Arc;

use super::{Lowered, Lowering};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, BufferOptions, Gpu};
use crate::graph::{Arguments, Elements, Range, View};
use crate::table::node::{Content, Node};
use crate::table::shape::{Rows, Shape};
use crate::table::step::Work;
use crate::table::stored::Stored;
use crate::table::vector::{self, Vector};

/// The most tables that one evaluation or one operation is made of.
const MAX_TABLES: usize = 100_000;

/// Where a user wants `rows` of a table, and their number.
pub(in crate::table) struct Target<'a> {
    pub node: &'a Arc<Node>,
    pub rows: Rows,
    pub place: Stored,
    pub count: Option<&'a View<u32>>,
}

impl Lowering<'_> {
    /// Asks for the rows of `node` in a new buffer.
    pub fn keep(&mut self, node: &Arc<Node>, gpu: &Gpu, options: &BufferOptions) -> Result<()> {
        if let Content::Host(rows) = node.content() {
            let stored = self.upload(node, &rows, gpu, options)?;
            // As an operand a constant stays a literal, so that kernels are the same either way.
            if !node.shape.rows.constant {
                let step = self.given(node.shape, stored);
                self.lowered.insert(node.serial, Lowered { step, origin: (step, 0) });
            }
            return Ok(());
        }
        let step = self.lower(node)?;
        let (mut vector, stored) = self.allocate(node, gpu, options)?;
        if node.shape.rows.limit.is_some() {
            vector.count = Some(self.count_buffer(node.shape.rows, gpu, options)?);
        }
        self.results.push((node.clone(), vector));
        self.store(step, node.shape.rows, stored);
        Ok(())
    }

    pub fn write(&mut self, targets: Vec<Target>) -> Result<()> {
        let steps = targets.iter().map(|target| self.lower(target.node)).collect::<Result<Vec<_>>>()?;
        let counts = self.check_arguments(&targets)?;
        let is_alone = targets.len() == 1;
        for ((Target { rows, place, .. }, mut step), count) in targets.into_iter().zip(steps).zip(counts) {
            self.wanted_counts.extend(count.map(|count| (rows, count)));
            if place.is_packed() {
                let limits = (!rows.are_counted()).then(|| rows.word()).into_iter().chain(count.map(Some));
                self.written.extend(limits.map(|limit| Elements { limit, ..place.rows.clone() }));
            }
            // Another table may read this one, and takes it to be packed and in one piece.
            if !is_alone && (!place.is_view() || place.rows.is_chunked()) {
                step = self.push(Work::Copy, vec![step], self.steps[step].shape);
            }
            self.store(step, rows, place);
        }
        Ok(())
    }

    /// Gives the word of each target's count.
    fn check_arguments(&mut self, targets: &[Target]) -> Result<Vec<Option<Range>>> {
        let mut arguments = Arguments::new(self.graph);
        for (stored, rows) in self.steps.iter().filter_map(|step| Some((step.stored.as_ref()?, step.shape.rows))) {
            for words in stored.ranges().map(|range| Elements::of(range, 4)) {
                arguments.touch("the table's data", &words, false)?;
                if !stored.is_packed() {
                    arguments.reads(&words);
                }
            }
            if stored.is_packed() {
                arguments.reads(&Elements { limit: rows.word(), ..stored.rows.clone() });
            }
        }
        let all_rows = self.steps.iter().map(|step| step.shape.rows).chain(targets.iter().map(|target| target.rows));
        for word in all_rows.filter_map(Rows::word) {
            arguments.source("the table's data", &Elements::of(word, 4))?;
        }
        for range in targets.iter().flat_map(|target| target.place.ranges()) {
            arguments.touch("target", &Elements::of(range, 4), true)?;
        }
        let count = |target: &Target| target.count.map(|count| arguments.result("count", count)).transpose();
        let counts = targets.iter().map(count).collect::<Result<_>>()?;
        arguments.finish().map(|_| counts)
    }

    /// Adds the passes, and gives the vectors that hold their results once the graph has run.
    pub fn finish(mut self) -> Result<Vec<(Arc<Node>, Vector)>> {
        self.compare_counts();
        self.emit()?;
        self.written.into_iter().for_each(|view| self.graph.define(view));
        Ok(self.results)
    }

    /// Lowers `root` and all that it needs, without recursion, and gives its step.
    fn lower(&mut self, root: &Arc<Node>) -> Result<usize> {
        // A node's content is read once, because another thread may evaluate or destroy it.
        let mut stack: Vec<(Arc<Node>, Option<Content>)> = vec![(root.clone(), None)];
        while let Some((node, content)) = stack.pop() {
            if self.lowered.contains_key(&node.serial) {
                continue;
            }
            if let Some(content) = content {
                let lowered = self.expand(&node, content)?;
                self.lowered.insert(node.serial, lowered);
                continue;
            }
            let content = node.content();
            let operands = content.clone().into_operands();
            stack.push((node, Some(content)));
            stack.extend(operands.into_iter().rev().map(|operand| (operand, None)));
        }
        if self.lowered.len() > MAX_TABLES {
            return Err(Error::too_large(format!(
                "the expression is made of {} tables and literals, but can have at most {MAX_TABLES}; evaluate a part of it first",
                self.lowered.len()
            )));
        }
        Ok(self.lowered[&root.serial].step)
    }

    /// Has `step` write straight to `place` if it can, and else copies it there.
    fn store(&mut self, mut step: usize, rows: Rows, place: Stored) {
        let known = &self.steps[step];
        let suits = match known.work {
            Work::Map(_) | Work::Copy => true,
            Work::Pass(_) | Work::Further => place.is_view(),
            Work::Given | Work::Literal(_) | Work::Flags | Work::Reinterpret { .. } => false,
        };
        if !suits || known.stored.is_some() || known.shape.rows != rows {
            step = self.push(Work::Copy, vec![step], Shape { rows, ..known.shape });
        }
        self.steps[step].stored = Some(place);
        self.roots.push(step);
    }

    /// The buffer for the length of `rows`, which all results of one filter share.
    fn count_buffer(&mut self, rows: Rows, gpu: &Gpu, options: &BufferOptions) -> Result<Buffer<u32>> {
        let known = self.results.iter().find(|(_, vector)| vector.shape.rows == rows);
        if let Some(count) = known.and_then(|(_, vector)| vector.count.clone()) {
            return Ok(count);
        }
        let count = gpu.unfilled_buffer::<u32>(1, &options.clone().name("table count"))?;
        let (word, _) = self.import("count", &count.cast()?)?;
        self.wanted_counts.push((rows, word));
        Ok(vector::read_only(count))
    }
}

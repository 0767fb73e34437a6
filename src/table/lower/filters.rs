//! Has the kernel that computes a filter's mask also move the rows, so that they are read once.

use super::schedule::Group;
use super::{Lowering, Purpose};
use crate::error::Result;
use crate::graph::{Elements, Extent, Flags, Graph, View};
use crate::ops::{Column, Compact};
use crate::table::shader;
use crate::table::step::{Pass, Work};

/// For each thread. More would take longer to compile than they save in hundreds of runs.
const ROWS_OF_EVALUATION: u32 = 1;

impl Lowering<'_> {
    /// For each step, those that have it as an operand.
    pub(super) fn users(&self) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.steps.len()];
        for (user, step) in self.steps.iter().enumerate() {
            step.operands.iter().for_each(|&operand| users[operand].push(user));
        }
        users
    }

    /// Adds `batch` if it is a filter whose mask the first of `groups` computes, and that alone needs what is yet
    /// to be computed for it. That group then loses those outputs.
    pub(super) fn add_filter(&mut self, groups: &mut [Group], batch: &[usize], users: &[Vec<usize>]) -> Result<bool> {
        let ([group, later @ ..], Work::Pass(Pass::Compact)) = (groups, &self.steps[batch[0]].work) else {
            return Ok(false);
        };
        let flags = self.steps[batch[0]].operands[0];
        if !group.outputs.contains(&flags) {
            return Ok(false);
        }
        let operands: Vec<_> = batch.iter().flat_map(|&pass| &self.steps[pass].operands).copied().collect();
        let is_own = |step: &usize| {
            let is_near = |user: &usize| batch.contains(user) || group.steps.contains(user);
            operands.contains(step) && users[*step].iter().all(is_near) && !self.roots.contains(step)
        };
        let (own, others): (Vec<_>, Vec<_>) = group.outputs.iter().copied().partition(is_own);
        let mut waiting = others.iter().chain(later.iter().flat_map(|group| &group.outputs));
        if !own.contains(&flags) || waiting.any(|step| operands.contains(step)) {
            return Ok(false);
        }
        let most_rows = if let Purpose::Graph = self.purpose { u32::MAX } else { ROWS_OF_EVALUATION };
        let (members, tuning) = (self.members_for(group, &operands), (self.graph.tuning(), most_rows));
        let Some((generated, selection)) = shader::generate_filter(&self.steps, &members, (flags, batch), tuning)
        else {
            return Ok(false);
        };
        group.outputs = others;

        let (count, rows) = (self.output_count(batch)?, self.steps[flags].shape.rows);
        batch.iter().try_for_each(|&pass| self.make_room(pass))?;
        let extent = Extent { len: rows.len, limit: self.count_of(rows) };
        let is_taken = selection.takes(self.graph, &self.views_of(&generated).iter().collect::<Vec<_>>(), extent)?;
        Graph::when_in(
            self,
            |own| own.graph,
            is_taken,
            |lowering| lowering.add_generated(generated, extent, Some((selection, count))),
        )?;

        // Only past tens of millions of rows does an evaluation need the other way's pipelines.
        if !is_taken || matches!(self.purpose, Purpose::Graph) {
            Graph::when_in(
                self,
                |own| own.graph,
                !is_taken,
                |lowering| {
                    lowering.add_kernels(&Group { steps: members, outputs: own })?;
                    lowering.add_compact(batch, View::of_words(count))
                },
            )?;
        }
        Ok(true)
    }

    /// The filter in passes of its own, once its mask and its columns are in memory.
    pub(super) fn add_compact(&mut self, batch: &[usize], count: View<u32>) -> Result<()> {
        let elements = self.input(self.steps[batch[0]].operands[0]);
        let mut compact = Compact::without_columns(Flags { elements: elements.clone() }, count);
        for &pass in batch {
            // In a rehearsal the mask is empty.
            let column = |rows: &Elements| rows.part(0, elements.len());
            let input = self.steps[pass].operands.get(1).map(|&rows| column(&self.place_of(rows).rows));
            compact = compact.with(Column { input, output: self.output(pass)? });
        }
        self.graph.add(compact)
    }
}

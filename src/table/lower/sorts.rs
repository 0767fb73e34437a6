//! Sorts, by keys of any format.
//!
//! A key that Sort does not take as it is gets packed into unsigned parts of up to 64 bits, which
//! are sorted from the last to the first.

use std::collections::hash_map::Entry;

use super::Lowering;
use super::emit::key_type;
use crate::error::Result;
use crate::graph::{Clearing, Elements, View};
use crate::ops::{Column, Gather, Sort, TopK};
use crate::table::calls::formula::{Conversion, Cost, Formula, Glsl};
use crate::table::element::ElementType::{U32, U64};
use crate::table::format::Format;
use crate::table::shape::Shape;
use crate::table::step::{Pass, Sorting, Work};

impl Lowering<'_> {
    /// `operands` are the keys, and the rows that move with them if any do.
    pub(super) fn sort(&mut self, operands: &[usize], descending: bool, top: Option<u32>, shape: Shape) -> usize {
        let (keys, format) = (operands[0], self.steps[operands[0]].shape.format);
        let is_plain = format.size == 1 && format.element_type.bits() >= 32 && !format.normalized;
        let mut parts = match self.keys.get(&(keys, descending)) {
            Some(parts) => parts.clone(),
            None if is_plain => vec![self.as_view(keys)],
            None => self.packed_keys(keys, descending),
        };
        self.keys.insert((keys, descending), parts.clone());

        let bits = Some(format.row_bytes() as u32 * 8 % 64).filter(|bits| bits % 32 != 0);
        let sorting = Sorting { parts: parts.len(), bits, descending: descending && is_plain, top };
        let moved = operands.get(1).map(|&rows| if is_plain && rows == keys { parts[0] } else { self.as_view(rows) });
        parts.extend(moved);
        self.pass(Pass::Sort(sorting), parts, [shape])[0]
    }

    /// Only the first part has fewer than 64 bits.
    fn packed_keys(&mut self, keys: usize, descending: bool) -> Vec<usize> {
        let shape = self.steps[keys].shape;
        let lanes: Vec<_> = (0..shape.format.size).collect();
        let part = |lanes: &[usize]| {
            let format = shape.format.resized(lanes.len());
            let columns = self.swizzled(keys, lanes[0]..lanes[0] + lanes.len(), shape.with_format(format));
            let formula = Formula { conversion: Conversion::None, cost: Cost::of(2), glsl: Glsl::Key { descending } };
            let key = Format::new(if format.row_bytes() > 4 { U64 } else { U32 }, 1);
            self.push(Work::Map(formula), vec![columns], shape.with_format(key))
        };
        lanes.rchunks(8 / shape.format.element_type.bytes()).rev().map(part).collect()
    }

    /// Finds the sorts that more than one of `batches` needs, so that each is done once.
    pub(super) fn note_shared_sorts<'b>(&mut self, batches: impl Iterator<Item = &'b Vec<usize>>) {
        let mut seen = std::collections::HashSet::new();
        for step in batches.map(|batch| &self.steps[batch[0]]) {
            let Work::Pass(pass @ Pass::Sort(sorting)) = step.work else { continue };
            let sort = (pass, step.operands[..sorting.parts].to_vec());
            if sorting.parts > 1 || !seen.insert(sort.clone()) {
                self.orders.insert(sort, None);
            }
        }
    }

    pub(super) fn add_sort(&mut self, batch: &[usize], sorting: Sorting) -> Result<()> {
        let keys = self.steps[batch[0]].operands[..sorting.parts].to_vec();
        let mut columns = Vec::new();
        for &pass in batch {
            let input = self.steps[pass].operands.get(sorting.parts).map(|&rows| self.input(rows));
            columns.push(Column { input, output: self.output(pass)? });
        }
        let order = match self.orders.entry((Pass::Sort(sorting), keys.clone())) {
            Entry::Vacant(_) => return self.sort_part(keys[0], self.input(keys[0]), sorting, columns),
            Entry::Occupied(known) => known.get().clone(),
        };
        let order = order.map_or_else(|| self.order(&keys, sorting), Ok)?;
        self.orders.insert((Pass::Sort(sorting), keys), Some(order.clone()));
        columns.into_iter().try_for_each(|Column { input, output }| match input {
            Some(source) => self.graph.add(Gather { source, indices: order.clone(), output }),
            None => self.graph.copy_checked(&order, &output),
        })
    }

    /// The indices of the rows, in order.
    fn order(&mut self, parts: &[usize], sorting: Sorting) -> Result<Elements> {
        let mut order: Option<Elements> = None;
        for (nth, &part) in parts.iter().enumerate().rev() {
            let (mut keys, sorting) =
                (self.input(part), if nth == 0 { sorting } else { Sorting { bits: None, top: None, ..sorting } });
            let limit = keys.limit;
            if let Some(indices) = order.clone() {
                let output = self.graph.scratch_like("keys", &keys, keys.len())?;
                self.graph.add(Gather { source: keys, indices, output: output.clone() })?;
                keys = Elements { limit, ..output };
            }
            let output =
                self.graph.transient_elements("order", 4, sorting.top.unwrap_or(keys.len()), Clearing::Never)?;
            self.sort_part(part, keys, sorting, vec![Column { input: order, output: output.clone() }])?;
            order = Some(Elements { limit, ..output });
        }
        Ok(order.expect("a key has a part"))
    }

    /// `keys` are those of the step `part`, in any order.
    fn sort_part(&mut self, part: usize, keys: Elements, sorting: Sorting, mut columns: Vec<Column>) -> Result<()> {
        let key = key_type(self.steps[part].shape.format.element_type);
        let own = columns.iter().position(|column| column.input.as_ref() == Some(&keys));
        let sorted = own.map(|own| columns.remove(own).output);
        if let Some(k) = sorting.top {
            let top = sorted.map_or_else(|| self.graph.scratch_like("top", &keys, k), Ok)?;
            let count = View::of_words(self.graph.scratch("count", 1)?);
            let top_k = TopK::of_elements(key, sorting.descending, [keys, top], k as usize, count);
            return self.graph.add(columns.into_iter().fold(top_k, TopK::with));
        }
        let sort = columns.into_iter().fold(Sort::of_elements(key, keys, sorted), Sort::with);
        let sort = if sorting.descending { sort.descending() } else { sort };
        self.graph.add(sorting.bits.into_iter().fold(sort, |sort, bits| sort.bits(0..bits)))
    }
}

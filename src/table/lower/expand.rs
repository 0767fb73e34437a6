//! Turns one table into steps, once its operands have theirs.

use std::ops::Range;
use std::sync::Arc;

use super::{Lowered, Lowering};
use crate::error::Result;
use crate::graph::ResourceKind;
use crate::table::calls::Call;
use crate::table::calls::custom::MAX_OPERANDS;
use crate::table::calls::formula::{Conversion, Cost, Formula, Glsl};
use crate::table::calls::rule::{Method, Passes};
use crate::table::describe;
use crate::table::node::{Content, Node};
use crate::table::shape::{Limit, Rows, Shape};
use crate::table::step::{Pass, Work};
use crate::table::stored::Stored;

impl Lowering<'_> {
    pub(super) fn expand(&mut self, node: &Arc<Node>, content: Content) -> Result<Lowered> {
        let Shape { format, rows } = node.shape;
        let own = |step| Lowered { step, origin: (step, 0) };
        if let Some(given) = node.given().filter(|_| rows.constant) {
            let elements = given.bytes().chunks(format.element_type.bytes()).take(format.size);
            let words_of =
                |number: i128| [number as u32, (number >> 32) as u32].into_iter().take(format.element_type.words());
            let words = elements.flat_map(|bytes| words_of(format.element_type.read(bytes))).collect();
            return Ok(own(self.push(Work::Literal(words), Vec::new(), node.shape)));
        }
        let stored = match content {
            Content::Host(rows) => self.host_rows(node, &rows)?,
            Content::Borrowed(vector) | Content::Evaluated(vector) => self.vector_rows(node, &vector)?,
            Content::View(view) => self.view_rows(node, &view)?,
            Content::Shared(parent, further) => return self.share(node, &parent, further),
            Content::Call(call, operands) => return self.call(node, &call, &operands).map(own),
            Content::Inner(inner, operands) => return self.inner(node.shape, inner, &operands).map(own),
            Content::Destroyed => return Err(describe::destroyed(node)),
        };
        Ok(own(self.given(node.shape, stored)))
    }

    /// Columns of the parent fuse with it. Any other layout needs its bytes in memory.
    fn share(&mut self, node: &Node, parent: &Node, further: u64) -> Result<Lowered> {
        let Lowered { step: whole, origin } = self.lowered[&parent.serial];
        let (format, origin) = (node.shape.format, (origin.0, origin.1 + further));
        let are_columns = (node.stride, node.shape.rows) == (parent.stride, parent.shape.rows)
            && format.element_type == parent.shape.format.element_type
            && further as usize + format.row_bytes() <= parent.shape.format.row_bytes();
        let step = if are_columns && format == parent.shape.format {
            whole
        } else if are_columns {
            let first = further as usize / format.element_type.bytes();
            self.swizzled(whole, first..first + format.size, node.shape)
        } else if let Work::Given = self.steps[origin.0].work {
            let stored = self.place_of(origin.0).reinterpreted(origin.1, node.stride, format, node.shape.rows.len)?;
            self.given(node.shape, stored)
        } else {
            let bytes = self.in_memory(origin.0, |_| true);
            self.push(Work::Reinterpret { offset: origin.1, stride: node.stride }, vec![bytes], node.shape)
        };
        Ok(Lowered { step, origin })
    }

    fn call(&mut self, node: &Node, call: &Call, nodes: &[Arc<Node>]) -> Result<usize> {
        let mut operands: Vec<_> = nodes.iter().map(|operand| self.lowered[&operand.serial].step).collect();
        match call.rule().method {
            Method::Passes(Passes::Filter) => Ok(self.filter(operands[0], operands[1], node.shape)),
            Method::Passes(Passes::Extent) => Ok(self.extent(operands[0], node.shape)),
            Method::Passes(Passes::Sum) => self.sum(node, &nodes[0], operands[0]),
            Method::Passes(Passes::Cumsum) => self.cumsum(node, &nodes[0], operands[0]),
            Method::Fused(_, glsl) => {
                if matches!(glsl, Glsl::Search) && nodes[0].given_rows().is_none() {
                    operands[0] = self.checked_starts(operands[0], node.shape.rows.len);
                }
                self.fused_call(call, operands, node.shape)
            }
        }
    }

    fn checked_starts(&mut self, starts: usize, count: u32) -> usize {
        let shape = Shape { rows: Rows { constant: false, ..self.steps[starts].shape.rows }, ..Shape::COUNT };
        let whole = self.table_to_look_up(starts);
        self.fused(Glsl::Starts(count), vec![whole, whole], shape)
    }

    pub(super) fn fused_call(&mut self, call: &Call, mut operands: Vec<usize>, shape: Shape) -> Result<usize> {
        let rule = call.rule();
        let Method::Fused(cost, glsl) = rule.method else { unreachable!("{} does not fuse", rule.name) };
        let shapes: Vec<_> = operands.iter().map(|&operand| self.steps[operand].shape).collect();
        let formula = Formula { conversion: rule.takes.conversion(&shapes)?, cost, glsl };
        if let Some(last) = operands.last_mut().filter(|_| formula.glsl.looks_up()) {
            *last = self.table_to_look_up(*last);
        }
        // A few operands at a time, so that a kernel can be cut in between.
        while matches!(formula.glsl, Glsl::Joined) && operands.len() > MAX_OPERANDS {
            let first: Vec<_> = operands.drain(..MAX_OPERANDS).collect();
            let format = shape.format.resized(first.iter().map(|&step| self.steps[step].shape.format.size).sum());
            operands.insert(0, self.push(Work::Map(formula.clone()), first, Shape { format, ..shape }));
        }
        Ok(self.push(Work::Map(formula), operands, shape))
    }

    fn filter(&mut self, values: usize, mask: usize, shape: Shape) -> usize {
        let (known, mask_rows) = (self.steps[values].shape, self.steps[mask].shape.rows);
        let rows = Rows { limit: known.rows.limit.or(mask_rows.limit), ..shape.rows };
        let limit = shape.rows.limit.expect("a filter limits its result");
        let flags = self.flags(mask, rows, limit);

        // Compact moves whole words.
        let moved = if shape.format.row_bytes().is_multiple_of(4) { shape } else { shape.widened() };
        let rows = if known.rows.constant { rows } else { known.rows };
        let values = self.copied_as(values, Shape { rows, ..moved });
        let values = self.in_memory(values, Stored::is_view);
        let kept = self.counting_pass(Pass::Compact, vec![flags, values], moved);
        self.copied_as(kept, shape)
    }

    /// The step of `mask` as a bit for each of `rows`, which all that it gives this `limit` share.
    pub(super) fn flags(&mut self, mask: usize, rows: Rows, limit: Limit) -> usize {
        let known = self.flags.get(&limit).copied();
        let flags = known.unwrap_or_else(|| self.push(Work::Flags, vec![mask], Shape::COUNT.with_rows(rows)));
        self.flags.insert(limit, flags);
        flags
    }

    /// Some columns of a step, as they are stored.
    pub(super) fn swizzled(&mut self, step: usize, columns: Range<usize>, shape: Shape) -> usize {
        let glsl = Glsl::Columns(columns.collect());
        self.push(Work::Map(Formula { conversion: Conversion::None, cost: Cost::of(0), glsl }), vec![step], shape)
    }

    /// The step in one chunk, and in device memory, because it is read in no order and many times.
    fn table_to_look_up(&mut self, step: usize) -> usize {
        let on_host = |stored: &Stored| {
            let mut kinds = stored.ranges().map(|range| &self.graph.resource(range.resource).kind);
            kinds.any(|kind| matches!(kind, ResourceKind::Parameter { .. }))
        };
        let on_host = self.steps[step].stored.as_ref().is_some_and(on_host);
        self.in_memory(step, |stored| !stored.rows.is_chunked() && !on_host)
    }

    /// The step, or else a copy of it, in memory that `suits`. What is computed is stored packed.
    pub(super) fn in_memory(&mut self, step: usize, suits: impl Fn(&Stored) -> bool) -> usize {
        let known = &self.steps[step];
        match known.work {
            Work::Given if suits(self.place_of(step)) => step,
            Work::Given | Work::Literal(_) | Work::Reinterpret { .. } => self.push(Work::Copy, vec![step], known.shape),
            Work::Map(_) | Work::Copy | Work::Flags | Work::Pass(_) | Work::Further => step,
        }
    }

    pub(super) fn copied_as(&mut self, step: usize, shape: Shape) -> usize {
        if self.steps[step].shape == shape { step } else { self.push(Work::Copy, vec![step], shape) }
    }
}

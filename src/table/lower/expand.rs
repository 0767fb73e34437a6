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
use crate::table::format::{ElementType, Format};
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
            let words = elements.map(|bytes| format.element_type.word_of(bytes)).collect();
            return Ok(own(self.push(Work::Literal(words), Vec::new(), node.shape)));
        }
        let stored = match content {
            Content::Host(rows) => self.host_rows(node, &rows)?,
            Content::Borrowed(vector) | Content::Evaluated(vector) => self.vector_rows(node, &vector)?,
            Content::View(view) => self.view_rows(node, &view)?,
            Content::Shared(parent, further) => return self.share(node, &parent, further),
            Content::Call(call, operands) => {
                let operands = operands.iter().map(|operand| self.lowered[&operand.serial].step).collect();
                return Ok(own(self.call(&call, operands, node.shape)?));
            }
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

    fn call(&mut self, call: &Call, mut operands: Vec<usize>, shape: Shape) -> Result<usize> {
        let rule = call.rule();
        let shapes: Vec<_> = operands.iter().map(|&operand| self.steps[operand].shape).collect();
        let formula = match rule.method {
            Method::Fused(cost, glsl) => Formula { conversion: rule.takes.conversion(&shapes)?, cost, glsl },
            Method::Passes(Passes::Filter) => return Ok(self.filter(operands[0], operands[1], shape)),
            Method::Passes(Passes::Extent) => return Ok(self.extent(operands[0], shape)),
            Method::Passes(Passes::Sum) => return self.sum(operands[0], shape),
            Method::Passes(Passes::Cumsum) => return self.cumsum(operands[0], shape),
        };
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
        let Some(Limit::Mask(serial)) = shape.rows.limit else { unreachable!("a filter limits its result") };
        let (known, mask_rows) = (self.steps[values].shape, self.steps[mask].shape.rows);
        let limit = known.rows.limit.or(mask_rows.limit);
        let rows = Rows { limit, ..shape.rows };
        let flags = match self.keys.get(&serial) {
            Some(&flags) => flags,
            None => self.push(Work::Flags, vec![mask], Shape { format: Format::new(ElementType::U32, 1), rows }),
        };
        self.keys.insert(serial, flags);

        // Compact moves whole words.
        let moved = if shape.format.row_bytes().is_multiple_of(4) { shape } else { widened(shape) };
        let rows = if known.rows.constant { rows } else { known.rows };
        let values = self.copied_as(values, Shape { rows, ..moved });
        let values = self.in_memory(values, Stored::is_view);
        let [kept, count] = self.pass(Pass::Compact, vec![flags, values], [moved, Shape::COUNT]);
        self.counts.entry(serial).or_default().push(count);
        self.copied_as(kept, shape)
    }

    fn extent(&mut self, values: usize, shape: Shape) -> usize {
        let columns = self.columns(values).into_iter().flat_map(|column| [column; 2]).collect();
        let [extents] = self.pass(Pass::Extents, columns, [widened(shape)]);
        self.copied_as(extents, shape)
    }

    fn sum(&mut self, values: usize, shape: Shape) -> Result<usize> {
        let columns = self.value_columns(values)?;
        Ok(self.pass(Pass::Sums, columns, [shape])[0])
    }

    fn cumsum(&mut self, values: usize, shape: Shape) -> Result<usize> {
        let column = Shape { format: shape.format.resized(1), ..shape };
        let columns = self.value_columns(values)?.into_iter();
        let sums: Vec<_> = columns.map(|values| self.pass(Pass::Scan, vec![values], [column])[0]).collect();
        if let [only] = sums[..] { Ok(only) } else { self.call(&Call::Interleave, sums, shape) }
    }

    /// Some columns of a step, as they are stored.
    fn swizzled(&mut self, step: usize, columns: Range<usize>, shape: Shape) -> usize {
        let glsl = Glsl::Columns(columns.collect());
        self.push(Work::Map(Formula { conversion: Conversion::None, cost: Cost::of(0), glsl }), vec![step], shape)
    }

    /// Each column as a view of 32-bit elements, as they are stored.
    fn columns(&mut self, step: usize) -> Vec<usize> {
        let shape = self.steps[step].shape;
        let column = widened(Shape { format: shape.format.resized(1), ..shape });
        if column == shape {
            return vec![self.in_memory(step, Stored::is_view)];
        }
        (0..shape.format.size).map(|lane| self.swizzled(step, lane..lane + 1, column)).collect()
    }

    /// Like [`columns`](Self::columns), of the values that the elements stand for.
    fn value_columns(&mut self, mut step: usize) -> Result<Vec<usize>> {
        let shape = self.steps[step].shape;
        if shape.format.normalized {
            let format = Format::new(ElementType::F32, shape.format.size);
            step = self.call(&Call::Cast(ElementType::F32), vec![step], Shape { format, ..shape })?;
        }
        Ok(self.columns(step))
    }

    /// The step in one chunk, and in device memory, because it is read in no order and many times.
    fn table_to_look_up(&mut self, step: usize) -> usize {
        let on_host = |stored: &Stored| {
            let mut kinds = stored.ranges().map(|range| &self.graph.resources[range.resource.index].kind);
            kinds.any(|kind| matches!(kind, ResourceKind::Parameter { .. }))
        };
        let on_host = self.steps[step].stored.as_ref().is_some_and(on_host);
        self.in_memory(step, |stored| !stored.rows.is_chunked() && !on_host)
    }

    /// The step, or else a copy of it, in memory that `suits`. What is computed is stored packed.
    fn in_memory(&mut self, step: usize, suits: impl Fn(&Stored) -> bool) -> usize {
        let known = &self.steps[step];
        match known.work {
            Work::Given if suits(self.place_of(step)) => step,
            Work::Given | Work::Literal(_) | Work::Reinterpret { .. } => self.push(Work::Copy, vec![step], known.shape),
            Work::Map(_) | Work::Copy | Work::Flags | Work::Pass(_) | Work::Further => step,
        }
    }

    fn copied_as(&mut self, step: usize, shape: Shape) -> usize {
        if self.steps[step].shape == shape { step } else { self.push(Work::Copy, vec![step], shape) }
    }
}

/// The same numbers as are stored, in 32 bits each.
fn widened(shape: Shape) -> Shape {
    Shape { format: Format::new(shape.format.element_type.widened(), shape.format.size), ..shape }
}

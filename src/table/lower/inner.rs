//! Turns the parts of composed calls into steps.

use std::sync::Arc;

use super::Lowering;
use crate::error::Result;
use crate::table::calls::formula::{Conversion, Formula};
use crate::table::calls::inner::Inner;
use crate::table::node::Node;
use crate::table::shape::{Limit, Shape};
use crate::table::step::{Pass, Work};
use crate::table::stored::Stored;

impl Lowering<'_> {
    pub(super) fn inner(&mut self, shape: Shape, inner: Inner, nodes: &[Arc<Node>]) -> Result<usize> {
        let operands: Vec<_> = nodes.iter().map(|operand| self.lowered[&operand.serial].step).collect();
        let mut flags_of = |at: usize| self.flags(operands[at], nodes[at].shape.rows, Limit::counted(nodes[at].serial));
        Ok(match inner {
            // What is laid over a call's result takes its rows to be packed.
            Inner::Composed(..) => self.as_view(operands[operands.len() - 1]),
            Inner::Fused(cost, glsl) => {
                self.push(Work::Map(Formula { conversion: Conversion::None, cost, glsl }), operands, shape)
            }
            Inner::Copy if nodes[0].shape == shape => operands[0],
            Inner::Copy => self.push(Work::Copy, operands, shape),
            Inner::Count => self.count(nodes[0].shape.rows)?,
            Inner::Slice(first) => self.slice(&operands, first, shape)?,
            Inner::Nonzero => {
                let flags = flags_of(0);
                self.counting_pass(Pass::Compact, vec![flags], shape)
            }
            Inner::Sort { descending, top } => self.sort(&operands, descending, top, shape),
            Inner::Pass(scan @ Pass::Scan(_)) => {
                let (flags, column) = (flags_of(1), self.as_view(operands[0]));
                self.pass(scan, vec![column, flags], [shape])[0]
            }
            Inner::Pass(pass) => {
                let views = operands.into_iter().map(|operand| self.as_view(operand)).collect();
                if pass == Pass::Concat {
                    self.counting_pass(pass, views, shape)
                } else {
                    self.pass(pass, views, [shape])[0]
                }
            }
        })
    }

    pub(super) fn as_view(&mut self, step: usize) -> usize {
        self.in_memory(step, Stored::is_view)
    }

    /// No row moves.
    fn slice(&mut self, operands: &[usize], first: u32, shape: Shape) -> Result<usize> {
        let rows = self.in_memory(operands[0], |_| true);
        let is_given = matches!(self.steps[rows].work, Work::Given);
        let stride = if is_given { self.place_of(rows).stride() } else { shape.format.row_bytes() as u64 };
        let offset = u64::from(first) * stride;
        let count = operands.get(1).map(|&count| self.count_by(count, shape.rows));
        if is_given && count.is_none() {
            let part = self.place_of(rows).reinterpreted(offset, stride, shape.format, shape.rows.len)?;
            return Ok(self.given(shape, part));
        }
        Ok(self.push(Work::Reinterpret { offset, stride }, [rows].into_iter().chain(count).collect(), shape))
    }
}

//! The calls that combine each column: sums, running sums and extents.

use super::Lowering;
use crate::error::Result;
use crate::table::calls::Call;
use crate::table::calls::formula::{Check, Conversion, Cost, Formula, Glsl};
use crate::table::describe;
use crate::table::element::ElementType::{self, F32, U32};
use crate::table::format::Format;
use crate::table::node::Node;
use crate::table::shape::{Rows, Shape};
use crate::table::step::{Combine, Pass, Work};
use crate::table::stored::Stored;

impl Lowering<'_> {
    pub(super) fn extent(&mut self, values: usize, shape: Shape) -> usize {
        let columns: Vec<_> = self.columns(values).into_iter().flat_map(|column| [column; 2]).collect();
        if shape.format.element_type.words() == 1 {
            let [extents] = self.pass(Pass::Extents, columns, [shape.widened()]);
            return self.copied_as(extents, shape);
        }
        // The high words decide, and then the low words of the rows that have those.
        let (words, lanes) = (shape.with_format(Format::new(U32, 2)), columns.len());
        let high = |(at, column): (usize, &usize)| {
            self.map(["key_$T($0, ~0u).y", "key_$T($0, 0u).y"][at % 2], vec![*column], U32)
        };
        let highs = columns.iter().enumerate().map(high).collect();
        let [highs] = self.pass(Pass::Extents, highs, [words]);
        let row = Shape { format: Format::new(U32, lanes), rows: Rows::CONSTANT };
        let row = self.push(Work::Reinterpret { offset: 0, stride: 4 * lanes as u64 }, vec![highs], row);
        let low = |(at, column): (usize, &usize)| {
            let templates =
                ["key_$T($0, ~0u).y == $1 ? key_$T($0, ~0u).x : ~0u", "key_$T($0, 0u).y == $1 ? key_$T($0, 0u).x : 0u"];
            let high = self.swizzled(row, at..at + 1, Shape::COUNT);
            self.map(templates[at % 2], vec![*column, high], U32)
        };
        let lows = columns.iter().enumerate().map(low).collect();
        let [lows] = self.pass(Pass::Extents, lows, [words]);
        self.map("$R_of_key(uvec2($0, $1))", vec![lows, highs], shape.format.element_type)
    }

    /// `node` is the sum of `operand`, whose step is `values`. Likewise below.
    pub(super) fn sum(&mut self, node: &Node, operand: &Node, values: usize) -> Result<usize> {
        let (shape, columns) = (node.shape, self.value_columns(values)?);
        let one = shape.with_format(shape.format.resized(1));
        let is_wide = one.format.element_type.words() == 2;
        if !is_wide && !may_overflow(operand) {
            return Ok(self.pass(Pass::Reduce(Combine::Sum), columns, [shape])[0]);
        }
        let check = overflow_check(node, "exceeds_$R($0, $1, $2)");
        let sum = |column: usize| {
            let word = one.with_format(Format::new(U32, 1));
            let [sum] = self.pass(Pass::WideSum, vec![column], [one.with_format(Format::new(U32, 3))]);
            let words = (0..3).map(|at| self.swizzled(sum, at..at + 1, word)).collect();
            self.fused(Glsl::Checked(if is_wide { "uvec2($0, $1)" } else { "$0" }, check.clone()), words, one)
        };
        let sums = columns.into_iter().map(sum).collect();
        self.joined(sums, shape)
    }

    pub(super) fn cumsum(&mut self, node: &Node, operand: &Node, values: usize) -> Result<usize> {
        let one = node.shape.with_format(node.shape.format.resized(1));
        let (element_type, words) = (one.format.element_type, one.with_format(Format::new(U32, 1)));
        let check = may_overflow(operand).then(|| overflow_check(node, "wrapped_$R($0, $1)"));
        let mut sums = Vec::new();
        for column in self.value_columns(values)? {
            let sum = if element_type.words() == 1 {
                self.pass(Pass::Scan(Combine::Sum), vec![column], [one])[0]
            } else {
                let low = self.map("$0.x", vec![column], U32);
                let [low] = self.pass(Pass::Scan(Combine::Sum), vec![low], [words]);
                let high_and_carry = self.map("$0.y + uint(wrapped_u32($0.x, $1))", vec![column, low], U32);
                let [high] = self.pass(Pass::Scan(Combine::Sum), vec![high_and_carry], [words]);
                self.map("uvec2($0, $1)", vec![low, high], element_type)
            };
            sums.push(
                check.clone().map_or(sum, |check| self.fused(Glsl::Checked("$1", check), vec![column, sum], one)),
            );
        }
        self.joined(sums, node.shape)
    }

    /// `template` of the operands' elements as they are stored, in the first operand's shape.
    pub(super) fn map(&mut self, template: &'static str, operands: Vec<usize>, to: ElementType) -> usize {
        let shape = self.steps[operands[0]].shape;
        self.fused(Glsl::Each(template), operands, shape.with_format(Format::new(to, shape.format.size)))
    }

    pub(super) fn fused(&mut self, glsl: Glsl, operands: Vec<usize>, shape: Shape) -> usize {
        self.push(Work::Map(Formula { conversion: Conversion::None, cost: Cost::of(2), glsl }), operands, shape)
    }

    fn joined(&mut self, columns: Vec<usize>, shape: Shape) -> Result<usize> {
        if let [only] = columns[..] { Ok(only) } else { self.fused_call(&Call::Interleave, columns, shape) }
    }

    /// Each column as a view of elements of at least 32 bits, as they are stored.
    fn columns(&mut self, step: usize) -> Vec<usize> {
        let shape = self.steps[step].shape;
        let column = shape.with_format(shape.format.resized(1)).widened();
        if column == shape {
            return vec![self.in_memory(step, Stored::is_view)];
        }
        (0..shape.format.size).map(|lane| self.swizzled(step, lane..lane + 1, column)).collect()
    }

    /// Like [`columns`](Self::columns), of the values that the elements stand for.
    fn value_columns(&mut self, mut step: usize) -> Result<Vec<usize>> {
        let shape = self.steps[step].shape;
        if shape.format.normalized {
            step =
                self.fused_call(&Call::Cast(F32), vec![step], shape.with_format(Format::new(F32, shape.format.size)))?;
        }
        Ok(self.columns(step))
    }
}

/// The length has no say in this, so that another one needs no other pipeline.
fn may_overflow(operand: &Node) -> bool {
    !operand.shape.format.value_type().is_float() && !operand.is_truth
}

fn overflow_check(sum: &Node, fails: &'static str) -> Check {
    Check::of_sum(describe::quoted(sum), sum.shape.format.element_type, fails)
}

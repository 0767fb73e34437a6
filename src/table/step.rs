//! An expression as a flat list, in which each step comes after its operands.

use super::ElementType::F32;
use super::call::Call;
use super::shape::Shape;
use super::stored::Stored;

pub(super) struct Step {
    pub work: Work,
    /// Indices of earlier steps.
    pub operands: Vec<usize>,
    pub shape: Shape,
    /// Where its rows are, or must go. A step that stays within its kernel has no such place.
    pub stored: Option<Stored>,
}

pub(super) enum Work {
    /// Its rows are there before the expression runs.
    Given,
    /// A constant from the CPU, as one word for each lane.
    Literal(Vec<u32>),
    /// A call that a kernel computes row by row.
    Map(Call),
    /// The operand's elements as they are stored, clamped if this step's type is narrower.
    Copy,
    /// Whether the operand is nonzero, stored as one bit for each row.
    Flags,
    /// The bytes of the operand, from an offset on and at another stride.
    Reinterpret { offset: u64, stride: u64 },
    /// Of some rows, and then their flags.
    Compact,
    /// The inclusive sum of one column.
    Scan,
    /// The sum of each operand, which is a column.
    Sums,
    /// The minimum and the maximum of each operand, which is a column.
    Extents,
}

impl Step {
    /// Whether a generated kernel computes it.
    pub fn is_fused(&self) -> bool {
        matches!(self.work, Work::Map(_) | Work::Copy | Work::Flags)
    }

    /// The operands of which it needs only the matching row.
    pub fn row_operands(&self) -> &[usize] {
        &self.operands[..self.split()]
    }

    /// The operands that must be complete, and in memory, before it starts.
    pub fn whole_operands(&self) -> &[usize] {
        &self.operands[self.split()..]
    }

    fn split(&self) -> usize {
        match self.work {
            Work::Map(Call::Gather | Call::SegmentedMap { .. }) => self.operands.len() - 1,
            _ if self.is_fused() => self.operands.len(),
            _ => 0,
        }
    }

    /// About how many scalar steps it adds to a kernel, which is what compiling takes time for.
    pub fn cost(&self, steps: &[Self]) -> usize {
        let Work::Map(call) = &self.work else { return 0 };
        let (size, element_type) = (self.shape.format.size, self.shape.format.element_type);
        match call {
            Call::Swizzle(_) => 0,
            Call::Arithmetic("divide") if element_type != F32 => 4 * size,
            Call::Function("pow") => 16 * size,
            Call::Function(_) => 3 * size,
            Call::Dot | Call::Norm | Call::EqualAll => 2 * steps[self.operands[0]].shape.format.size,
            Call::Fround => 40 * size,
            Call::SegmentedMap { .. } => 40,
            Call::Gather => 4 + size,
            Call::Custom(custom) => size + custom.expression.len() / 4,
            _ => size,
        }
    }
}

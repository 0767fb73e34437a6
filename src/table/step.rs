//! An expression as a flat list, in which each step comes after its operands.
//!
//! A step stands for one table of rows. A [`Pass`] that gives several is the step of the first, and
//! has a step of [`Work::Further`] for each of the others.

use super::calls::formula::{Formula, Glsl};
use super::element::ElementType::F32;
use super::shape::Shape;
use super::stored::Stored;
use crate::graph::Explain;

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
    /// A constant from the CPU, as the words of each lane.
    Literal(Vec<u32>),
    /// What a kernel computes row by row.
    Map(Formula),
    /// The operand's elements as they are stored, clamped if this step's type is narrower.
    Copy,
    /// Whether the operand is nonzero, stored as one bit for each row.
    Flags,
    /// The bytes of the first operand, from an offset on and at another stride. A second is its GPU-side length.
    Reinterpret { offset: u64, stride: u64 },
    /// The first output of built-in operations. Their further outputs are the next steps.
    Pass(Pass),
    /// A further output of the pass that is its operand.
    Further,
}

/// What built-in operations compute between kernels. They read views, and write views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Pass {
    /// From flags and rows, to the rows that are kept and their number. Without rows it keeps their indices.
    Compact,
    /// The rows of all operands, and their number if only the GPU knows that.
    Concat,
    /// The inclusive scan of one column, which restarts at the flags that may follow.
    Scan(Combine),
    /// One element for each operand, which is a column.
    Reduce(Combine),
    /// The index of a column's least element, or of its greatest.
    Find { greatest: bool },
    /// From the parts of keys and rows, to the rows in order. Without rows it gives their indices.
    Sort(Sorting),
    /// From sorted keys and needles, to the needles' positions.
    Search { upper: bool },
    /// Counts a column: in the range with these bits, or among the edges that follow, or else as ids.
    Histogram(Option<[u32; 2]>),
    /// From a target, ids and values, to the changed target.
    Scatter(Option<Combine>),
    /// The sum of one column of integers, as three words.
    WideSum,
    /// The minimum of the first operand, the maximum of the second, and so on. Each is a column.
    Extents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Combine {
    Sum,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sorting {
    /// The keys' operands, from the most significant on.
    pub parts: usize,
    /// How many low bits of the first part count, unless all do.
    pub bits: Option<u32>,
    pub descending: bool,
    /// How many rows are wanted, unless all are.
    pub top: Option<u32>,
}

impl Pass {
    /// Passes that are ready together are one operation if they agree in so many first operands.
    pub fn shared_operands(self) -> Option<usize> {
        match self {
            Self::Compact => Some(1),
            Self::Sort(sorting) => Some(sorting.parts),
            Self::Concat | Self::Scan(_) | Self::Reduce(_) | Self::WideSum | Self::Extents => None,
            Self::Find { .. } | Self::Search { .. } | Self::Histogram(_) | Self::Scatter(_) => None,
        }
    }
}

impl Step {
    /// Whether a generated kernel computes it.
    pub fn is_fused(&self) -> bool {
        match self.work {
            Work::Map(_) | Work::Copy | Work::Flags => true,
            Work::Given | Work::Literal(_) | Work::Reinterpret { .. } | Work::Pass(_) | Work::Further => false,
        }
    }

    /// The operands that it need not wait for: it takes only the matching row, or is made with them.
    pub fn row_operands(&self) -> &[usize] {
        &self.operands[..self.split()]
    }

    /// The operands that must be complete, and in memory, before it starts.
    pub fn whole_operands(&self) -> &[usize] {
        &self.operands[self.split()..]
    }

    fn split(&self) -> usize {
        match &self.work {
            Work::Map(formula) => self.operands.len() - usize::from(formula.glsl.looks_up()),
            Work::Copy | Work::Flags | Work::Further => self.operands.len(),
            Work::Given | Work::Literal(_) | Work::Reinterpret { .. } | Work::Pass(_) => 0,
        }
    }

    /// About how many scalar steps it adds to a kernel, which is what compiling takes time for.
    pub fn cost(&self, steps: &[Self]) -> usize {
        let Work::Map(Formula { cost, glsl, .. }) = &self.work else { return 0 };
        let sizes = self.row_operands().iter().map(|&operand| steps[operand].shape.format.size);
        let lanes = sizes.fold(self.shape.format.size, usize::max);
        let text = if let Glsl::Custom(custom) = glsl { custom.expression.len() / 4 } else { 0 };
        let own = self.shape.format.element_type;
        let types = || self.operands.iter().map(|&operand| steps[operand].shape.format.value_type()).chain([own]);
        // Dividing 64 bits takes as many turns of a loop, of which lavapipe has only so many.
        let each = match (types().any(|one| one.words() > 1), types().any(|one| one.is_float())) {
            (false, _) if own == F32 => cost.floats,
            (false, _) => cost.integers,
            (true, false) => cost.integers * 8,
            // Between these, each operand goes by way of `Exact`.
            (true, true) => cost.floats + cost.floats.min(1) * 20 * self.operands.len(),
        };
        text + lanes * each
    }

    /// What the run's error says, if this step can fail.
    pub fn explain(&self) -> Option<Explain> {
        if let Work::Map(formula) = &self.work { formula.glsl.explain() } else { None }
    }
}

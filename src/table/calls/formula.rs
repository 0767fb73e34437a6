//! What a kernel needs to know of a call that fuses.

use std::sync::Arc;

use super::custom::Custom;
use crate::table::format::ElementType;

/// One step of a kernel, with the types settled.
#[derive(Clone, Debug)]
pub(in crate::table) struct Formula {
    pub conversion: Conversion,
    pub cost: Cost,
    pub glsl: Glsl,
}

/// What becomes of the operands' elements before the GLSL sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::table) enum Conversion {
    /// They stay as they are stored.
    None,
    /// Their values, as Rust's `as` would convert them.
    To(ElementType),
    /// A `bool` for the first operand, and the values of the others.
    Choice(ElementType),
    /// A `bool` for each: whether it is nonzero.
    Truths,
    /// Two sides that are in the same order as the exact values.
    Comparable,
}

/// About how many scalar steps one lane adds to a kernel, which is what compiling takes time for.
#[derive(Clone, Copy, Debug)]
pub(in crate::table) struct Cost {
    pub floats: usize,
    pub integers: usize,
}

#[derive(Clone, Debug)]
pub(in crate::table) enum Glsl {
    /// An expression for each lane. `$0`, `$1` and `$2` are the operands' elements, and `$T` is their
    /// type, widened to 32 bits. Its value wraps to the result's width.
    Each(&'static str),
    /// Such an expression, and one that combines its values from the first lane to the last.
    Folded(&'static str, &'static str),
    /// All lanes of all operands.
    Joined,
    Columns(Arc<[usize]>),
    Norm,
    Fround,
    Custom(Arc<Custom>),
    Sequence {
        start: i32,
        step: i32,
    },
    /// The row of the last operand that the first one numbers.
    Gather,
    /// The last row of the operand that is at most this row's number, and the difference.
    Search,
}

impl Cost {
    pub const fn of(steps: usize) -> Self {
        Self { floats: steps, integers: steps }
    }

    pub const fn integers(self, integers: usize) -> Self {
        Self { integers, ..self }
    }
}

impl Glsl {
    /// Whether it reads its last operand in any order, rather than row by row.
    pub fn looks_up(&self) -> bool {
        match self {
            Self::Gather | Self::Search => true,
            Self::Each(_) | Self::Folded(..) | Self::Joined | Self::Columns(_) => false,
            Self::Norm | Self::Fround | Self::Custom(_) | Self::Sequence { .. } => false,
        }
    }
}

//! What a kernel needs to know of a call that fuses.

use std::sync::Arc;

use super::custom::Custom;
use crate::graph::Explain;
use crate::table::element::ElementType;

/// One step of a kernel, with the types settled.
#[derive(Clone)]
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
    /// One value for both: `LESS`, `EQUAL`, `GREATER`, or 0 if either is NaN.
    Order,
}

/// About how many scalar steps one lane adds to a kernel, which is what compiling takes time for.
#[derive(Clone, Copy, Debug)]
pub(in crate::table) struct Cost {
    pub floats: usize,
    pub integers: usize,
}

#[derive(Clone)]
pub(in crate::table) enum Glsl {
    /// An expression for each lane. `$0`, `$1` and `$2` are the operands' elements, `$T` is their
    /// type and `$R` the result's, both widened to 32 bits. `$G` is the result's greatest value. Its value wraps to the result's width.
    Each(&'static str),
    /// Such an expression, and one that combines its values from the first lane to the last.
    Folded(&'static str, &'static str),
    /// Such an expression of one lane, which fails the run where the check says so.
    Checked(&'static str, Check),
    /// The first operand as `u32`. It fails the run unless it is the starts of segments among so
    /// many rows. The last operand is the same table.
    Starts(u32),
    /// All lanes of all operands.
    Joined,
    Columns(Arc<[usize]>),
    Norm,
    Normalize,
    Cross,
    /// All lanes as one unsigned integer, in whose order the rows are. NaN is last either way.
    Key {
        descending: bool,
    },
    Random {
        seed: u32,
    },
    Fround,
    Custom(Arc<Custom>),
    Sequence {
        start: i32,
        step: i32,
    },
    /// The row of the last operand that the first one numbers.
    Gather,
    /// The last row of the operand that is at most this row's number, and the difference. It fails
    /// the run if a GPU-side length leaves no rows.
    Search,
}

#[derive(Clone)]
pub(in crate::table) struct Check {
    /// A `bool`, written as in [`Glsl::Each`].
    pub fails: &'static str,
    pub explain: Explain,
}

impl Check {
    /// For `what`, which is a sum of this type.
    pub fn of_sum(what: String, element_type: ElementType, fails: &'static str) -> Self {
        let remedy = match element_type.words() {
            1 => format!("cast the table to {}64 bits first", if element_type.is_signed() { "signed " } else { "" }),
            _ => "no integer type is wider, so sum parts of it, or cast it to f32 for a rounded sum".to_owned(),
        };
        Self { fails, explain: Arc::new(move |_| format!("{what} does not fit {element_type}; {remedy}")) }
    }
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
    /// The message, if it can fail the run.
    pub fn explain(&self) -> Option<Explain> {
        match *self {
            Self::Checked(_, ref check) => Some(check.explain.clone()),
            Self::Starts(count) => Some(Arc::new(move |[row, start]| {
                let found = if start == u32::MAX {
                    format!("row {row} is out of range")
                } else {
                    format!("row {row} holds {start}")
                };
                format!(
                    "the starts of segmented_map must begin at 0, never fall and not exceed {count}, but {found}; \
                     for segments of given lengths, they are lengths.cumsum() - lengths"
                )
            })),
            Self::Search => Some(Arc::new(|_| "segmented_map was given no starts".to_owned())),
            _ => None,
        }
    }

    /// Whether it reads its last operand in any order, rather than row by row.
    pub fn looks_up(&self) -> bool {
        match self {
            Self::Gather | Self::Search | Self::Starts(_) => true,
            Self::Each(_) | Self::Folded(..) | Self::Checked(..) | Self::Joined | Self::Columns(_) => false,
            Self::Norm | Self::Fround | Self::Custom(_) | Self::Sequence { .. } => false,
            Self::Normalize | Self::Cross | Self::Key { .. } | Self::Random { .. } => false,
        }
    }
}

//! The parts that composed calls are made of, besides the public calls. Whoever makes one gives its shape.

use super::formula::{Cost, Glsl};
use crate::table::step::Pass;

#[derive(Clone)]
pub(in crate::table) enum Inner {
    /// A public call, with its name and its arguments that are not tables. The last operand computes
    /// it, and the others are the user's.
    Composed(&'static str, Option<String>),
    /// GLSL on the operands' elements as they are stored.
    Fused(Cost, Glsl),
    /// The first operand's elements as they are stored, clamped to this type. A constant fills any rows.
    Copy,
    /// The number of the operand's rows.
    Count,
    /// The first operand's rows from this one on. If their number is on the GPU, the second operand gives it.
    Slice(u32),
    /// The numbers of the rows in which the operand is nonzero.
    Nonzero,
    /// The second operand in the order of the first, or without one the rows' numbers.
    Sort { descending: bool, top: Option<u32> },
    /// Its operands are whole words. The second of a scan is a mask.
    Pass(Pass),
}

//! The types and operators of scans and reductions.

use bytemuck::Pod;

pub(crate) use crate::graph::glsl::lib::operator::{OPERATOR_MAX, OPERATOR_MIN, OPERATOR_SUM, Variant as Operator};
use crate::graph::glsl::lib::operator::{SCALAR_F32, SCALAR_I32, SCALAR_U32};

/// The element types of [`Scan`](crate::Scan) and [`Reduce`](crate::Reduce): `u32`, `i32` and
/// `f32`. The trait is sealed.
pub trait Scalar: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        /// One of the `SCALAR_` numbers.
        const SCALAR: u32;
    }
}

macro_rules! scalars {
    ($($type:ty = $id:expr;)*) => {$(
        impl Scalar for $type {}

        impl sealed::Sealed for $type {
            const SCALAR: u32 = $id;
        }
    )*};
}

scalars! { u32 = SCALAR_U32; i32 = SCALAR_I32; f32 = SCALAR_F32; }

/// How two values combine: the constants of `glsl/lib/operator.glsl`.
impl Operator {
    /// What counts are added with.
    pub const COUNT: Self = Self { operator: OPERATOR_SUM, scalar: SCALAR_U32, segmented: false };

    /// `operator` is one of the `OPERATOR_` numbers.
    pub fn new<T: Scalar>(operator: u32) -> Self {
        // Signed sums wrap as unsigned ones do, so they share their pipelines.
        let scalar = if (operator, T::SCALAR) == (OPERATOR_SUM, SCALAR_I32) { SCALAR_U32 } else { T::SCALAR };
        Self { operator, scalar, segmented: false }
    }

    /// Words in a stored sum.
    pub fn sum_words(self) -> u32 {
        1 + u32::from(self.segmented)
    }
}

//! The types and operators of scans and reductions.

use bytemuck::Pod;

use crate::abi::{constant, operator, scalar};
use crate::graph::Shader;

/// The element types of [`Scan`](crate::Scan) and [`Reduce`](crate::Reduce): `u32`, `i32` and
/// `f32`. The trait is sealed.
pub trait Scalar: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        /// One of `abi::scalar`.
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

scalars! { u32 = scalar::U32; i32 = scalar::I32; f32 = scalar::F32; }

/// How two values combine: the specialization of `glsl/include/operator.glsl`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operator {
    operator: u32,
    scalar: u32,
    pub segmented: bool,
}

impl Operator {
    /// What counts are added with.
    pub const COUNT: Self = Self { operator: operator::SUM, scalar: scalar::U32, segmented: false };

    /// `operator` is one of `abi::operator`.
    pub fn new<T: Scalar>(operator: u32) -> Self {
        // Signed sums wrap as unsigned ones do, so they share their pipelines.
        let scalar = if (operator, T::SCALAR) == (operator::SUM, scalar::I32) { scalar::U32 } else { T::SCALAR };
        Self { operator, scalar, segmented: false }
    }

    /// Whether the result is the same in whichever order the values combine.
    pub fn is_exact(self) -> bool {
        (self.operator, self.scalar) != (operator::SUM, scalar::F32)
    }

    /// Words in a stored sum.
    pub fn sum_words(self) -> u32 {
        1 + u32::from(self.segmented)
    }

    pub fn specialize(self, shader: Shader) -> Shader {
        shader
            .with(constant::OPERATOR, self.operator)
            .with(constant::SCALAR, self.scalar)
            .with(constant::SEGMENTED, self.segmented)
    }
}

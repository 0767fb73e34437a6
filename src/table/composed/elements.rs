//! The row-wise calls that are made of others.

use super::{composed, map, typed};
use crate::error::Error;
use crate::table::calls::Call;
use crate::table::calls::typing::{Takes, require};
use crate::table::element::ElementType::{self, F32, F64};
use crate::table::handle::Table;
use crate::table::operand::Operand;

/// # Bits and geometry
impl Table {
    /// Whether each element is NaN.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from(vec![1.0, f32::NAN]).is_nan().to_vec::<u32>(&gpu)?, [0, 1]);
    #[doc = example!(end)]
    pub fn is_nan(&self) -> Self {
        composed("is_nan", &[self], None, |_| Ok(self.ne(self)))
    }

    /// Whether each element is neither infinite nor NaN.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from(vec![1.0, f32::INFINITY]).is_finite().to_vec::<u32>(&gpu)?, [1, 0]);
    #[doc = example!(end)]
    pub fn is_finite(&self) -> Self {
        composed("is_finite", &[self], None, |_| Ok(self.gt(f32::NEG_INFINITY) & self.lt(f32::INFINITY)))
    }

    /// The bits that each element is stored as, in the unsigned type of its width.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::constant(1.0f32).to_bits().item::<u32>(&gpu)?, 0x3f80_0000);
    #[doc = example!(end)]
    pub fn to_bits(&self) -> Self {
        composed("to_bits", &[self], None, |of| {
            let bytes = of[0].format.element_type.bytes();
            Ok(map("$0", &[self], ElementType::INTEGERS[2 * bytes.ilog2() as usize]))
        })
    }

    /// The `f32` that has the bits of each 32-bit integer, or the `f64` of each 64-bit one.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::constant(0x3f80_0000u32).from_bits().item::<f32>(&gpu)?, 1.0);
    #[doc = example!(end)]
    #[allow(clippy::wrong_self_convention, reason = "it undoes to_bits, under the name that Rust's floats use")]
    pub fn from_bits(&self) -> Self {
        composed("from_bits", &[self], None, |of| {
            let from = of[0].format.value_type();
            require(!from.is_float() && from.bits() >= 32, "it takes integers of 32 or 64 bits")?;
            Ok(map("$0 ^ unseen", &[self], if from.bits() == 32 { F32 } else { F64 }))
        })
    }

    /// Each row times a square `matrix`, as `f32`. That is one row of its **columns** one after another, as GLSL and
    /// glam store it: a literal, a [constant](Self::constant), a [parameter](Self::from_parameter), or one for each row.
    ///
    /// If the matrix has a column more than the rows have elements, they are points: each gains a 1, and the result
    /// is divided by its last element, which an affine matrix leaves 1. For directions, give the smaller matrix.
    ///
    #[doc = example!(start)]
    /// let turn_and_move = [[0, 1, 0], [-1, 0, 0], [10, 20, 1]];
    /// assert_eq!(Table::constant([2, 3]).transform(turn_and_move).item::<[f32; 2]>(&gpu)?, [7.0, 22.0]);
    #[doc = example!(end)]
    pub fn transform(&self, matrix: impl Into<Operand>) -> Self {
        let matrix = typed("transform", Call::Norm, vec![matrix.into().into_row()]).remove(0);
        composed("transform", &[self, &matrix], None, |of| {
            Takes::Floats.conversion(of)?;
            of[0].rows.paired_with(of[1].rows)?;
            let (size, elements) = (of[0].format.size, of[1].format.size);
            let order = [size, size + 1].into_iter().find(|order| order * order == elements).ok_or_else(|| {
                let (linear, affine) = (size * size, (size + 1) * (size + 1));
                Error::invalid(format!("the matrix must have {linear} elements, or {affine} to move points"))
            })?;
            let (rows, matrix) = (self.values_as(F32), matrix.values_as(F32));
            let term = |at: usize| {
                let column = matrix.swizzle(&Vec::from_iter(at * order..(at + 1) * order));
                if at < size { column * rows.swizzle(&[at]) } else { column }
            };
            let product = (1..order).fold(term(0), |sum, at| sum + term(at));
            Ok(match order == size {
                true => product,
                false => product.swizzle(&Vec::from_iter(0..size)) / product.swizzle(&[size]),
            })
        })
    }
}

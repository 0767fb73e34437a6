//! The types that a call takes, and the one that it works in.

use std::sync::Arc;

use super::custom::Custom;
use super::formula::Conversion;
use crate::error::{Error, Result};
use crate::table::element::ElementType::{self, F32, F64};
use crate::table::shape::Shape;

pub(in crate::table) enum Takes {
    /// The promoted type.
    Numbers,
    /// The promoted type, of at least 32 bits.
    Widened,
    /// The promoted type, which must be an integer.
    Integers,
    Floats,
    /// The promoted type, which may be f64.
    Values,
    /// A condition, and then the same.
    Choice,
    As(ElementType),
    Comparable,
    Truths,
    /// The elements as they are stored.
    Moved,
    Doubles,
    Named(Arc<Custom>),
}

impl Takes {
    /// The first of the operands that are promoted together, if any are.
    pub fn promotes_from(&self) -> Option<usize> {
        match self {
            Self::Numbers | Self::Widened | Self::Integers | Self::Values => Some(0),
            Self::Choice => Some(1),
            Self::Floats
            | Self::As(_)
            | Self::Comparable
            | Self::Truths
            | Self::Moved
            | Self::Doubles
            | Self::Named(_) => None,
        }
    }

    pub fn conversion(&self, operands: &[Shape]) -> Result<Conversion> {
        let types = || operands.iter().map(|shape| shape.format.value_type());
        if matches!(self, Self::Numbers | Self::Widened | Self::Floats | Self::Named(_)) {
            let advice = "f64 data must go through fround or a cast first; if the table was meant to hold f32, write 1.0f32 in its rows";
            require(types().all(|own| own != F64), advice)?;
        }
        let common = || Ok::<_, Error>(promoted(types().skip(self.promotes_from().unwrap_or(0)))?.unwrap_or(F32));
        Ok(match self {
            Self::Numbers | Self::Values => Conversion::To(common()?),
            Self::Widened => Conversion::To(common()?.widened()),
            Self::Integers => {
                require(types().all(|own| !own.is_float()), "it takes integers; cast floats, or take their to_bits")?;
                Conversion::To(common()?)
            }
            Self::Floats => Conversion::To(F32),
            Self::Choice => Conversion::Choice(common()?),
            Self::As(to) => Conversion::To(*to),
            Self::Comparable => Conversion::Order,
            Self::Truths => Conversion::Truths,
            Self::Moved => Conversion::None,
            Self::Doubles => require(types().eq([F64]), "the table must hold f64 data").map(|()| Conversion::None)?,
            Self::Named(custom) => {
                let is_narrow = types().chain([custom.format.element_type]).all(|own| own.words() == 1);
                require(
                    is_narrow,
                    "GLSL has no 64-bit type on every device; cast, or lay pairs of u32 over the table",
                )?;
                custom.check().map(|()| Conversion::None)?
            }
        })
    }
}

/// `None` if there are no types. A float among them settles any clash of the integers.
pub(in crate::table) fn promoted(types: impl Iterator<Item = ElementType> + Clone) -> Result<Option<ElementType>> {
    let Some(first) = types.clone().max_by_key(|own| own.is_float()) else { return Ok(None) };
    let clash = || Error::invalid("no integer type holds both u64 and a signed type; cast one of them first");
    types.into_iter().try_fold(first, ElementType::promoted_with).map(Some).ok_or_else(clash)
}

pub(in crate::table) fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(otherwise)) }
}

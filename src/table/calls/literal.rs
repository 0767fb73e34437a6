//! The type that a literal takes in a call.

use crate::error::{Error, Result};
use crate::table::format::ElementType::{self, F32};

/// A number or a row of numbers, as the user wrote it.
#[derive(Clone, Debug)]
pub(in crate::table) struct Literal {
    /// Its own 32-bit type.
    pub own: ElementType,
    /// f64 holds them exactly.
    pub values: Vec<f64>,
}

/// How a call types its literals.
#[derive(Clone, Copy, Debug)]
pub(in crate::table) enum Literals {
    /// An integer takes the tables' type, and wraps to it.
    Wrapping,
    /// An integer takes the tables' type, and is clamped to it.
    Clamped,
    /// An integer takes the tables' type, which must hold it.
    Fitting,
    /// It keeps its value beside integers.
    Compared,
    /// It keeps its value.
    Id,
    Float,
}

impl Literals {
    /// The type of `literal` beside tables that promote to `tables`, and its bytes in that.
    pub fn typed(self, literal: &Literal, tables: ElementType) -> Result<(ElementType, Vec<u8>)> {
        let element_type = match self {
            Self::Wrapping | Self::Clamped | Self::Fitting if literal.own != F32 => tables,
            Self::Compared if tables != F32 => literal.own,
            Self::Id => literal.own,
            Self::Wrapping | Self::Clamped | Self::Fitting | Self::Compared | Self::Float => F32,
        };
        let mut bytes = Vec::new();
        for &value in &literal.values {
            let word = if element_type == F32 { (value as f32).to_bits() } else { self.fitted(value, element_type)? };
            bytes.extend(&word.to_le_bytes()[..element_type.bytes()]);
        }
        Ok((element_type, bytes))
    }

    fn fitted(self, value: f64, element_type: ElementType) -> Result<u32> {
        let (value, (least, greatest)) = (value as i64, element_type.bounds());
        match self {
            Self::Clamped => Ok(value.clamp(least, greatest) as u32),
            Self::Fitting if !(least..=greatest).contains(&value) => {
                Err(Error::invalid(format!("{value} does not fit {element_type}; cast the table first")))
            }
            Self::Wrapping | Self::Fitting | Self::Compared | Self::Id | Self::Float => Ok(value as u32),
        }
    }
}

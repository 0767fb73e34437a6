//! The type that a literal takes in a call.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::table::element::ElementType::{self, F32, F64, I32, I64, U32, U64};

/// A number or a row of numbers, as the user wrote it.
#[derive(Clone, Debug)]
pub(in crate::table) enum Literal {
    Integers(Vec<i128>),
    Floats(Vec<f64>),
}

/// How a call types its literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::table) enum Literals {
    /// An integer takes the tables' type, which must hold it.
    Fitting,
    /// The same, or an unsigned type holds its magnitude.
    Wrapping,
    /// An integer takes the narrowest type that holds it and the tables'.
    Widening,
    /// It keeps its value, except that a float beside f32 is the nearest f32.
    Compared,
    Exact,
    Float,
}

impl Literal {
    pub fn len(&self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Floats(values) => values.len(),
        }
    }

    pub fn integers(&self) -> &[i128] {
        if let Self::Integers(values) = self { values } else { &[] }
    }

    /// The first value, if it is a whole number that an integer type may hold.
    pub fn whole(&self) -> Option<i128> {
        let of_float = || Some(self.float()).filter(|value| value.fract() == 0.0 && value.abs() < 1e20);
        self.integers().first().copied().or_else(|| of_float().map(|value| value as i128))
    }

    /// The nearest to the first value.
    pub fn float(&self) -> f64 {
        match self {
            Self::Integers(values) => values[0] as f64,
            Self::Floats(values) => values[0],
        }
    }

    /// Integers wrap to `to`, and a float needs a float type.
    pub fn bytes(&self, to: ElementType) -> Vec<u8> {
        let bits = |at: usize| match (self, to) {
            (Self::Integers(values), F32) => (values[at] as f32).to_bits().into(),
            (Self::Integers(values), F64) => (values[at] as f64).to_bits(),
            (Self::Integers(values), _) => values[at] as u64,
            (Self::Floats(values), F64) => values[at].to_bits(),
            (Self::Floats(values), _) => (values[at] as f32).to_bits().into(),
        };
        (0..self.len()).flat_map(|at| bits(at).to_le_bytes().into_iter().take(to.bytes())).collect()
    }

    /// Whether f32 has each of its values.
    fn suits_f32(&self) -> bool {
        match self {
            Self::Integers(values) => values.iter().all(|&value| value as f32 as i128 == value),
            Self::Floats(values) => values.iter().all(|&value| f64::from(value as f32) == value || value.is_nan()),
        }
    }
}

/// From the least of `values` and 0 to the greatest.
pub(in crate::table) fn span_of<'a>(values: impl IntoIterator<Item = &'a i128>) -> RangeInclusive<i128> {
    values.into_iter().fold(0..=0, |span, value| *value.min(span.start())..=*value.max(span.end()))
}

impl Literals {
    /// The type of `literal` beside tables that promote to `tables`. `all` spans the call's integer literals.
    pub fn type_of(
        self,
        literal: &Literal,
        all: &RangeInclusive<i128>,
        tables: Option<ElementType>,
    ) -> Result<ElementType> {
        let (own, integers) = (span_of(literal.integers()), tables.filter(|tables| !tables.is_float()));
        let first_to_hold = |types: &[ElementType], spans: &[&RangeInclusive<i128>]| {
            let found = types.iter().copied().find(|wide| spans.iter().all(|span| wide.holds(span)));
            found.ok_or_else(|| {
                let (least, greatest) = span_of(spans.iter().flat_map(|span| [span.start(), span.end()])).into_inner();
                let remedy = if tables.is_some() { "; cast the table first" } else { "" };
                Error::invalid(format!("no integer type holds both {least} and {greatest}{remedy}"))
            })
        };
        match (self, literal, integers) {
            (Self::Compared, Literal::Floats(_), _) if tables == Some(F32) => Ok(F32),
            (Self::Compared | Self::Exact, Literal::Floats(_), _) => Ok(if literal.suits_f32() { F32 } else { F64 }),
            (Self::Compared, _, None) if tables == Some(F32) && literal.suits_f32() => Ok(F32),
            (Self::Compared, _, Some(tables)) if tables.widened().holds(&own) => Ok(tables.widened()),
            (Self::Compared | Self::Exact, ..) => first_to_hold(&[I32, U32, I64, U64], &[&own]),

            (Self::Widening, ..) if tables == Some(F64) => Ok(F64),
            (Self::Widening, Literal::Integers(_), _) if tables.is_none() => {
                first_to_hold(&[I32, U32, I64, U64], &[all])
            }
            (Self::Float, ..) | (_, Literal::Floats(_), _) | (_, _, None) => Ok(F32),
            (Self::Widening, _, Some(tables)) => first_to_hold(&ElementType::INTEGERS, &[&tables.range(), all]),
            (Self::Fitting | Self::Wrapping, _, Some(tables)) => {
                let is_magnitude = self == Self::Wrapping && !tables.is_signed();
                let fits = |value: &&i128| tables.range().contains(&if is_magnitude { value.abs() } else { **value });
                match literal.integers().iter().find(|value| !fits(value)) {
                    Some(value) => Err(Error::invalid(format!("{value} does not fit {tables}; cast the table first"))),
                    None => Ok(tables),
                }
            }
        }
    }
}

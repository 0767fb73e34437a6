//! Tables and literals as the operands of calls, and Rust's operators.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use super::ElementType::{self, F32, I32, U32};
use super::call::{Call, blame, promoted};
use super::node::{Content, HostRows, Node};
use super::shape::{Rows, Shape};
use super::{Format, Table};
use crate::error::{Error, Result};

/// What a call takes: a [`Table`], or a literal number or row of numbers.
///
/// In `+`, `-`, `*`, `/`, [`minimum`](Table::minimum) and [`maximum`](Table::maximum), an integer
/// literal takes the table's type, and a float literal makes the result `f32`. An integer literal
/// that is compared with integers, or is an id, keeps its exact value. Any other literal is `f32`.
/// For a constant of a type of your choice, use [`Table::constant`].
///
/// A literal that the table's type cannot hold wraps in `+`, `-` and `*`, as the result does. It is
/// clamped in `minimum` and `maximum`, and refused in `/`.
///
#[doc = example!(start)]
/// let counts = Table::from_rows(&[7u8, 200]);
/// assert_eq!((&counts / 2 * 2).to_vec::<u8>(&gpu)?, [6, 200]);
/// assert_eq!((&counts + 100).to_vec::<u8>(&gpu)?, [107, 44]);
/// assert_eq!((0.5 * &counts - [0, 1]).to_vec::<[f32; 2]>(&gpu)?, [[3.5, 2.5], [100.0, 99.0]]);
#[doc = example!(end)]
#[derive(Clone, Debug)]
pub struct Operand(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Table(Table),
    /// Its own 32-bit type, and its values, which f64 holds exactly.
    Literal(ElementType, Vec<f64>),
}

/// Gives each literal its type, as a constant table.
pub(super) fn resolve(call: &Call, operands: Vec<Operand>) -> Result<Vec<Arc<Node>>> {
    let mut formats = Vec::new();
    for operand in &operands {
        if let Kind::Table(table) = &operand.0 {
            formats.push(table.node()?.shape.format);
        }
    }
    let tables = promoted(&formats);
    let node = |operand: Operand| match operand.0 {
        Kind::Table(table) => table.node().cloned(),
        Kind::Literal(own, mut values) => {
            let element_type = match call {
                Call::Arithmetic(_) if own != F32 => tables,
                Call::Comparison(..) | Call::EqualAll if tables != F32 => own,
                Call::Gather => own,
                _ => F32,
            };
            let fitted = fit(call, element_type, &mut values);
            let culprit = |error| blame(&format!("a literal of {} numbers in {}", values.len(), call.name()), error);
            fitted.and_then(|()| literal(element_type, &values)).map(Arc::new).map_err(culprit)
        }
    };
    operands.into_iter().map(node).collect()
}

/// Deals with numbers beyond an integer type's range, in the calls whose result wrapping would falsify.
fn fit(call: &Call, element_type: ElementType, values: &mut [f64]) -> Result<()> {
    if element_type == F32 {
        return Ok(());
    }
    let (least, greatest) = element_type.bounds();
    for value in values {
        let nearest = value.clamp(least as f64, greatest as f64);
        match call {
            Call::Arithmetic("minimum" | "maximum") => *value = nearest,
            Call::Arithmetic("divide") if nearest != *value => {
                return Err(Error::invalid(format!("{value} does not fit {element_type}; cast the table first")));
            }
            _ => {}
        }
    }
    Ok(())
}

fn literal(element_type: ElementType, values: &[f64]) -> Result<Node> {
    let format = Format::new(element_type, values.len());
    format.check()?;
    let word = |value: f64| if element_type == F32 { (value as f32).to_bits() } else { value as i64 as u32 };
    let bytes: Vec<u8> =
        values.iter().flat_map(|&value| word(value).to_le_bytes().into_iter().take(element_type.bytes())).collect();
    let rows = HostRows { stride: bytes.len(), data: Arc::new(bytes), offset: 0 };
    Ok(Node::new(Shape { format, rows: Rows::CONSTANT }, Content::Host(rows)))
}

impl From<Table> for Operand {
    fn from(table: Table) -> Self {
        Self(Kind::Table(table))
    }
}

impl From<&Table> for Operand {
    fn from(table: &Table) -> Self {
        table.clone().into()
    }
}

/// A literal alone is a constant of `f32`.
impl From<Operand> for Table {
    fn from(operand: Operand) -> Self {
        match operand.0 {
            Kind::Table(table) => table,
            Kind::Literal(_, values) => Self::from_result(literal(F32, &values)),
        }
    }
}

macro_rules! literals {
    ($($type:ty: $element_type:ident),*) => {$(
        impl From<&[$type]> for Operand {
            fn from(row: &[$type]) -> Self {
                Self(Kind::Literal($element_type, row.iter().map(|&value| value.into()).collect()))
            }
        }

        impl<const N: usize> From<[$type; N]> for Operand {
            fn from(row: [$type; N]) -> Self {
                row.as_slice().into()
            }
        }

        impl From<$type> for Operand {
            fn from(value: $type) -> Self {
                [value].into()
            }
        }
    )*};
}

literals!(u8: U32, i8: I32, u16: U32, i16: I32, u32: U32, i32: I32, f32: F32, f64: F32);

/// On the left there is one type for each kind of literal, so that Rust can infer the result's.
/// Any other goes through `Operand::from`.
macro_rules! operators {
    ($($trait:ident, $method:ident, $name:literal;)*) => {$(
        operators!(@one $trait, $method, $name, [R: Into<Operand>] Table, R);
        operators!(@one $trait, $method, $name, [R: Into<Operand>] &Table, R);
        operators!(@one $trait, $method, $name, [R: Into<Operand>] Operand, R);
        operators!(@left $trait, $method, $name, Table);
        operators!(@left $trait, $method, $name, &Table);
    )*};
    (@left $trait:ident, $method:ident, $name:literal, $right:ty) => {
        operators!(@one $trait, $method, $name, [] f32, $right);
        operators!(@one $trait, $method, $name, [] i32, $right);
        operators!(@one $trait, $method, $name, [const N: usize] [f32; N], $right);
        operators!(@one $trait, $method, $name, [const N: usize] [i32; N], $right);
    };
    (@one $trait:ident, $method:ident, $name:literal, [$($generics:tt)*] $left:ty, $right:ty) => {
        impl<$($generics)*> $trait<$right> for $left {
            type Output = Table;

            fn $method(self, right: $right) -> Table {
                Table::call(Call::Arithmetic($name), [self.into(), right.into()])
            }
        }
    };
}

operators! {
    Add, add, "add";
    Sub, sub, "subtract";
    Mul, mul, "multiply";
    Div, div, "divide";
}

impl Neg for &Table {
    type Output = Table;

    fn neg(self) -> Table {
        self * -1
    }
}

impl Neg for Table {
    type Output = Self;

    fn neg(self) -> Self {
        -&self
    }
}

//! Tables and literals as the operands of calls, and Rust's operators.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use super::calls::Call;
use super::calls::literal::{Literal, Literals};
use super::calls::rule::{Rule, promoted};
use super::describe::{self, blame};
use super::format::ElementType::{self, F32, I32, U32};
use super::format::Format;
use super::handle::Table;
use super::node::{Content, HostRows, Node};
use super::shape::{Rows, Shape};
use crate::error::Result;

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
    Literal(Literal),
}

impl Table {
    /// Applies `call`, or passes on the error of the first ill-formed operand.
    pub(super) fn call(call: Call, operands: impl IntoIterator<Item = Operand>) -> Self {
        Self::call_if(call, operands, |_| Ok(()))
    }

    /// Like [`call`](Self::call), with a further check of operands whose shapes fit.
    pub(super) fn call_if(
        call: Call,
        operands: impl IntoIterator<Item = Operand>,
        check: impl FnOnce(&[Arc<Node>]) -> Result<()>,
    ) -> Self {
        let rule = call.rule();
        Self::from_result(resolve(&rule, operands.into_iter().collect()).and_then(|operands| {
            let (shapes, serials): (Vec<_>, Vec<_>) = operands.iter().map(|node| (node.shape, node.serial)).unzip();
            let shape = rule.shape(&shapes, &serials).and_then(|shape| check(&operands).map(|()| shape));
            let shape = shape.map_err(|error| {
                let arguments: Vec<_> =
                    operands.iter().map(|node| describe::operand(node)).chain(rule.settings).collect();
                blame(&format!("{}({})", rule.name, arguments.join(", ")), error)
            })?;
            Ok(Node::new(shape, Content::Call(call, operands)))
        }))
    }
}

/// Gives each literal its type, as a constant table.
fn resolve(rule: &Rule, operands: Vec<Operand>) -> Result<Vec<Arc<Node>>> {
    let mut shapes = Vec::new();
    for operand in &operands {
        if let Kind::Table(table) = &operand.0 {
            shapes.push(table.node()?.shape);
        }
    }
    let node = |operand: Operand| match operand.0 {
        Kind::Table(table) => table.node().cloned(),
        Kind::Literal(literal) => constant(&literal, rule.literals, promoted(&shapes))
            .map(Arc::new)
            .map_err(|error| blame(&format!("a literal of {} numbers in {}", literal.values.len(), rule.name), error)),
    };
    operands.into_iter().map(node).collect()
}

fn constant(literal: &Literal, literals: Literals, tables: ElementType) -> Result<Node> {
    let (element_type, bytes) = literals.typed(literal, tables)?;
    let format = Format::new(element_type, literal.values.len());
    format.check()?;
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
            Kind::Literal(literal) => Self::from_result(constant(&literal, Literals::Float, F32)),
        }
    }
}

macro_rules! literals {
    ($($type:ty: $element_type:ident),*) => {$(
        impl From<&[$type]> for Operand {
            fn from(row: &[$type]) -> Self {
                Self(Kind::Literal(Literal { own: $element_type, values: row.iter().map(|&value| value.into()).collect() }))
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
    ($($trait:ident, $method:ident, $call:ident;)*) => {$(
        operators!(@one $trait, $method, $call, [R: Into<Operand>] Table, R);
        operators!(@one $trait, $method, $call, [R: Into<Operand>] &Table, R);
        operators!(@one $trait, $method, $call, [R: Into<Operand>] Operand, R);
        operators!(@left $trait, $method, $call, Table);
        operators!(@left $trait, $method, $call, &Table);
    )*};
    (@left $trait:ident, $method:ident, $call:ident, $right:ty) => {
        operators!(@one $trait, $method, $call, [] f32, $right);
        operators!(@one $trait, $method, $call, [] i32, $right);
        operators!(@one $trait, $method, $call, [const N: usize] [f32; N], $right);
        operators!(@one $trait, $method, $call, [const N: usize] [i32; N], $right);
    };
    (@one $trait:ident, $method:ident, $call:ident, [$($generics:tt)*] $left:ty, $right:ty) => {
        impl<$($generics)*> $trait<$right> for $left {
            type Output = Table;

            fn $method(self, right: $right) -> Table {
                Table::call(Call::$call, [self.into(), right.into()])
            }
        }
    };
}

operators! {
    Add, add, Add;
    Sub, sub, Subtract;
    Mul, mul, Multiply;
    Div, div, Divide;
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

//! Tables and literals as the operands of calls.

use std::sync::Arc;

use super::calls::Call;
use super::calls::literal::{Literal, Literals, span_of};
use super::calls::rule::{Gives, Rule};
use super::calls::typing::{Takes, promoted};
use super::describe::{self, blame, blame_call};
use super::element::ElementType::{self, F32, I32, U32};
use super::format::Format;
use super::handle::Table;
use super::node::{Content, HostRows, Node};
use super::shape::{Rows, Shape};
use crate::error::{Error, Result};

/// What a call takes: a [`Table`], or a literal number or row of numbers.
///
/// Beside integers, a float literal makes the result `f32`, and an integer literal keeps its value:
///
/// - In arithmetic, [`minimum`](Table::minimum) and [`maximum`](Table::maximum) it takes the table's
///   type, and is refused if that cannot hold it. In `+`, `-` and `*`, an unsigned type need only hold
///   its magnitude, so `x + -1` is `x - 1`. Arithmetic on literals alone is `f32`.
/// - In [`select`](Table::select), [`interleave`](Table::interleave) and [`dot`](Table::dot) the type
///   widens to hold it. Integer literals alone give `i32`, or else `u32`, `i64` or `u64`.
/// - A comparison uses any literal's exact value, except that a float beside `f32` is the nearest `f32`.
///
/// For a constant of a type of your choice, use [`Table::constant`].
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
    /// Only `transform` takes one, since any other call would pad a vector to its size.
    Matrix(Literal),
}

impl Operand {
    fn into_matrix(self) -> Self {
        if let Kind::Literal(literal) = self.0 { Self(Kind::Matrix(literal)) } else { self }
    }

    pub(super) fn into_row(self) -> Self {
        if let Kind::Matrix(literal) = self.0 { Self(Kind::Literal(literal)) } else { self }
    }

    pub(super) fn literal(&self) -> Option<&Literal> {
        if let Kind::Literal(literal) = &self.0 { Some(literal) } else { None }
    }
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
            let shape = shape.map_err(|error| blame_call(rule.name, &operands, rule.settings.clone(), error))?;
            let is_truth = match (&rule.gives, &rule.takes) {
                (Gives::Truth, _) => true,
                (Gives::Kept(operand), _) => operands[*operand].is_truth,
                (Gives::Bitwise, _) | (_, Takes::Values | Takes::Choice) => {
                    operands[first_promoted(&rule)..].iter().all(|own| own.is_truth)
                }
                _ => false,
            };
            Ok(Node::new(shape, Content::Call(call, operands)).with_truth(is_truth))
        }))
    }
}

fn first_promoted(rule: &Rule) -> usize {
    rule.takes.promotes_from().unwrap_or(0)
}

/// Gives each literal its type, as a constant table, and the results of comparisons that of the integers beside them.
pub(super) fn resolve(rule: &Rule, operands: Vec<Operand>) -> Result<Vec<Arc<Node>>> {
    let (mut tables, mut integers) = (Vec::new(), Vec::<i128>::new());
    for (at, operand) in operands.iter().enumerate() {
        match &operand.0 {
            Kind::Table(table) => tables.extend(Some(table.node()?.clone()).filter(|_| at >= first_promoted(rule))),
            Kind::Literal(literal) => integers.extend(literal.integers()),
            Kind::Matrix(_) => {
                let reason =
                    format!("{} takes no matrix or rotation; to apply one to each row, call transform", rule.name);
                return Err(Error::invalid(reason));
            }
        }
    }
    let (all, may_cast) = (span_of(&integers), rule.takes.promotes_from().is_some());
    let numbers = tables.iter().filter(|node| !node.is_truth).map(|node| node.shape.format.value_type());
    // Types that clash are refused with the call's shape.
    let of_truths = if *all.start() < 0 && rule.literals == Literals::Widening { I32 } else { U32 };
    let common = promoted(numbers).unwrap_or(Some(F32)).or((!tables.is_empty()).then_some(of_truths));

    let node = |(at, operand): (usize, Operand)| match (operand.0, common) {
        (Kind::Table(table), Some(to))
            if may_cast && at >= first_promoted(rule) && table.node()?.is_truth && to != U32 =>
        {
            Table::call(Call::Cast(to), [table.into()]).node().cloned()
        }
        (Kind::Table(table), _) => table.node().cloned(),
        (Kind::Literal(literal) | Kind::Matrix(literal), _) => {
            let constant = rule.literals.type_of(&literal, &all, common).and_then(|to| constant(&literal, to));
            constant.map(Arc::new).map_err(|error| {
                let beside = tables.first().map(|table| format!(", beside {}", describe::operand(table)));
                blame(&format!("a literal in {}{}", rule.name, beside.unwrap_or_default()), error)
            })
        }
    };
    operands.into_iter().enumerate().map(node).collect()
}

fn constant(literal: &Literal, element_type: ElementType) -> Result<Node> {
    let (format, bytes) = (Format::new(element_type, literal.len()), literal.bytes(element_type));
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
            Kind::Literal(literal) | Kind::Matrix(literal) => Self::from_result(constant(&literal, F32)),
        }
    }
}

macro_rules! literals {
    ($($type:ty: $kind:ident),*) => {$(
        impl From<&[$type]> for Operand {
            fn from(row: &[$type]) -> Self {
                Self(Kind::Literal(Literal::$kind(row.iter().map(|&value| value as _).collect())))
            }
        }

        impl<const N: usize> From<[$type; N]> for Operand {
            fn from(row: [$type; N]) -> Self {
                row.as_slice().into()
            }
        }

        /// A matrix for [`Table::transform`], as its columns.
        impl<const N: usize, const M: usize> From<[[$type; N]; M]> for Operand {
            fn from(columns: [[$type; N]; M]) -> Self {
                Self::from(columns.as_flattened()).into_matrix()
            }
        }

        impl From<$type> for Operand {
            fn from(value: $type) -> Self {
                [value].into()
            }
        }
    )*};
}

literals!(u8: Integers, i8: Integers, u16: Integers, i16: Integers, u32: Integers, i32: Integers);
literals!(u64: Integers, i64: Integers, usize: Integers, isize: Integers, f32: Floats, f64: Floats);

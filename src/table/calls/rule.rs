//! The columns of the table of calls, and the shape that follows from them.

use std::fmt::Display;
use std::sync::Arc;

use super::formula::{Conversion, Cost, Glsl};
use super::literal::Literals;
use super::typing::{Takes, require};
use crate::error::{Error, Result};
use crate::table::element::ElementType::{self, U32};
use crate::table::format::Format;
use crate::table::shape::{Limit, Rows, Shape, next_serial};

pub(in crate::table) const IDS_OF_SIZE_1: &str = "the ids must have size 1, which is one column; an array literal is one row, so give several as Table::from(vec![..])";

pub(in crate::table) struct Rule {
    pub name: &'static str,
    /// The arguments that are not tables, as text.
    pub settings: Option<String>,
    pub takes: Takes,
    pub literals: Literals,
    pub gives: Gives,
    size: Size,
    length: Length,
    pub method: Method,
}

/// The result's type.
pub(in crate::table) enum Gives {
    /// That which the call works in.
    Same,
    /// The same, and the results of comparisons stay such.
    Bitwise,
    /// 1 or 0.
    Truth,
    Is(ElementType),
    Normalized(ElementType),
    /// That of this operand, normalized if it is.
    Kept(usize),
    Declared(Format),
}

/// The elements in a row of the result.
pub(in crate::table) enum Size {
    Largest,
    /// One, from two operands of equal size.
    Folded,
    /// The larger of the operands after the first. Each operand has that size, or size 1.
    Branches,
    /// That which every operand must have.
    AllOf(usize),
    Total,
    Doubled,
    Columns(Arc<[usize]>),
    Of(usize),
    Exactly(usize),
}

/// The result's rows.
pub(in crate::table) enum Length {
    /// Those of the operands, one by one.
    Paired,
    Steps {
        count: usize,
        step: i32,
    },
    /// This many, for an operand that holds the starts of segments.
    Segments(usize),
    /// Those of the first operand, which numbers rows.
    Ids,
    /// Those that the second operand keeps.
    Masked,
    /// One for each of the operand's columns.
    Columns,
    One,
}

/// How it is computed.
pub(in crate::table) enum Method {
    Fused(Cost, Glsl),
    Passes(Passes),
}

/// The calls that take passes of their own. `lower/expand.rs` has a function for each.
pub(in crate::table) enum Passes {
    Filter,
    Extent,
    Sum,
    Cumsum,
}

/// A row so far, which lacks its [`Method`].
pub(in crate::table) struct Signature(&'static str, Takes, Literals, Gives);

impl Signature {
    pub fn each(self, cost: Cost, expression: &'static str) -> Rule {
        self.fused(cost, Glsl::Each(expression))
    }

    pub fn folded(self, cost: Cost, expression: &'static str, fold: &'static str) -> Rule {
        self.fused(cost, Glsl::Folded(expression, fold)).size(Size::Folded)
    }

    pub fn fused(self, cost: Cost, glsl: Glsl) -> Rule {
        self.with(Method::Fused(cost, glsl))
    }

    pub fn passes(self, passes: Passes) -> Rule {
        self.with(Method::Passes(passes))
    }

    fn with(self, method: Method) -> Rule {
        let Self(name, takes, literals, gives) = self;
        Rule { name, settings: None, takes, literals, gives, size: Size::Largest, length: Length::Paired, method }
    }
}

/// Starts a row. Its result has the largest operand's size and the operands' rows, unless it goes on to say otherwise.
pub(in crate::table) fn call(name: &'static str, takes: Takes, literals: Literals, gives: Gives) -> Signature {
    Signature(name, takes, literals, gives)
}

impl Rule {
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub fn size(self, size: Size) -> Self {
        Self { size, ..self }
    }

    pub fn length(self, length: Length) -> Self {
        Self { length, ..self }
    }

    pub fn showing(self, settings: impl Display) -> Self {
        Self { settings: Some(settings.to_string()), ..self }
    }

    /// The result's shape. `serials` are those of the operands.
    pub fn shape(&self, operands: &[Shape], serials: &[u64]) -> Result<Shape> {
        let (conversion, size) = (self.takes.conversion(operands)?, self.size.of(operands)?);
        let format = match (&self.gives, conversion) {
            (Gives::Same | Gives::Bitwise, Conversion::To(same) | Conversion::Choice(same)) => Format::new(same, size),
            (Gives::Same | Gives::Bitwise, Conversion::None) => operands[0].format.resized(size),
            (Gives::Same | Gives::Bitwise, Conversion::Truths | Conversion::Order) | (Gives::Truth, _) => {
                Format::new(U32, size)
            }
            (Gives::Is(element_type), _) => Format::new(*element_type, size),
            (Gives::Normalized(element_type), _) => Format::new(*element_type, size).normalized(),
            (Gives::Kept(operand), _) => operands[*operand].format.resized(size),
            (Gives::Declared(format), _) => *format,
        };
        format.check()?;
        Ok(Shape { format, rows: self.length.of(operands, serials)? })
    }
}

impl Size {
    fn of(&self, operands: &[Shape]) -> Result<usize> {
        let sizes: Vec<_> = operands.iter().map(|shape| shape.format.size).collect();
        let largest = |sizes: &[usize]| sizes.iter().copied().max().unwrap_or(0);
        match self {
            Self::Largest => Ok(largest(&sizes)),
            Self::Folded => require(sizes[0] == sizes[1], "the row sizes differ").map(|()| 1),
            Self::Branches => {
                let size = largest(&sizes[1..]);
                let fits = sizes.iter().all(|&own| own == size || own == 1);
                require(fits, &format!("each operand must have size 1 or that of the larger branch, {size}"))?;
                Ok(size)
            }
            Self::AllOf(size) => {
                require(sizes.iter().all(|own| own == size), &format!("the rows must have size {size}")).map(|()| *size)
            }
            Self::Total => require(!sizes.is_empty(), "there is nothing to interleave").map(|()| sizes.iter().sum()),
            Self::Columns(columns) => match columns.iter().find(|&&column| column >= sizes[0]) {
                Some(column) => Err(Error::invalid(format!("there is no column {column}"))),
                None => Ok(columns.len()),
            },
            Self::Doubled => Ok(2 * sizes[0]),
            Self::Of(operand) => Ok(sizes[*operand]),
            Self::Exactly(size) => Ok(*size),
        }
    }
}

impl Length {
    fn of(&self, operands: &[Shape], serials: &[u64]) -> Result<Rows> {
        let paired = || operands.iter().try_fold(Rows::CONSTANT, |rows, shape| rows.paired_with(shape.rows));
        match *self {
            Self::Paired => paired(),
            Self::Steps { count, step } => require(step != 0, "the step is 0").and(Rows::exactly(count as u64)),
            Self::Segments(count) => {
                let Shape { format, rows } = operands[0];
                require(
                    !format.value_type().is_float() && format.size == 1,
                    "the starts must be one column of integers",
                )?;
                require(rows.len > 0, "there are no starts").and(Rows::exactly(count as u64))
            }
            Self::Ids => require(operands[0].format.size == 1, IDS_OF_SIZE_1).map(|()| operands[0].rows),
            Self::Masked => {
                require(operands[1].format.size == 1, "the mask must have size 1")?;
                let rows = paired()?;
                // The count is the mask's own only if the mask alone says which rows there are.
                let serial = if operands[1].rows == rows { serials[1] } else { next_serial() };
                Ok(Rows { len: rows.len, constant: false, limit: Some(Limit::counted(serial)) })
            }
            Self::Columns => {
                let Shape { format, rows } = operands[0];
                require(rows.len > 0 || rows.limit.is_some(), "there are no rows")?;
                Rows::exactly(format.size as u64)
            }
            Self::One => Ok(Rows { constant: operands[0].rows.constant, ..Rows::CONSTANT }),
        }
    }
}

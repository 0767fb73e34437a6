//! The calls on tables, and the shape that each gives.

use std::sync::Arc;

use super::ElementType::{self, F32, I32, U32};
use super::node::{Content, Node};
use super::shape::{Limit, Rows, Shape, next_serial};
use super::{Format, Operand, Table, describe, operand, read};
use crate::error::{Error, Result};
use crate::kernel::check_identifier;

/// The most operands that one step of a kernel reads, which leaves it bindings to spare.
pub(super) const MAX_OPERANDS: usize = 12;

/// The most bytes in a custom expression.
const MAX_EXPRESSION_BYTES: usize = 16 << 10;

#[derive(Clone, Debug)]
pub(super) enum Call {
    /// Lane by lane, in the promoted type.
    Arithmetic(&'static str),
    /// Lane by lane, in f32.
    Function(&'static str),
    /// Its name, and GLSL's operator.
    Comparison(&'static str, &'static str),
    Logic(&'static str),
    Cast(ElementType),
    Dot,
    Norm,
    EqualAll,
    Select,
    Interleave,
    Swizzle(Arc<[usize]>),
    Fround,
    Custom(Arc<Custom>),
    Sequence {
        count: usize,
        start: i32,
        step: i32,
    },
    SegmentedMap {
        count: usize,
    },
    /// Of the ids, and then the source.
    Gather,
    Extent,
    Sum,
    Cumsum,
    Filter,
}

#[derive(Debug)]
pub(super) struct Custom {
    pub format: Format,
    pub expression: String,
    /// Of the operands.
    pub names: Vec<String>,
}

impl Table {
    /// Applies `call`, or passes on the error of the first ill-formed operand.
    pub(super) fn call(call: Call, operands: impl IntoIterator<Item = Operand>) -> Self {
        Self::from_result(operand::resolve(&call, operands.into_iter().collect()).and_then(|operands| {
            let shape = call.shape(&operands).map_err(|error| call.blame(&operands, error))?;
            Ok(Node::new(shape, Content::Call(call, operands)))
        }))
    }
}

impl Call {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Arithmetic(name) | Self::Function(name) | Self::Comparison(name, _) | Self::Logic(name) => name,
            Self::Cast(_) => "cast",
            Self::Dot => "dot",
            Self::Norm => "norm",
            Self::EqualAll => "equal_all",
            Self::Select => "select",
            Self::Interleave => "interleave",
            Self::Swizzle(_) => "swizzle",
            Self::Fround => "fround",
            Self::Custom(_) => "custom",
            Self::Sequence { .. } => "sequence",
            Self::SegmentedMap { .. } => "segmented_map",
            Self::Gather => "gather",
            Self::Extent => "extent",
            Self::Sum => "sum",
            Self::Cumsum => "cumsum",
            Self::Filter => "filter",
        }
    }

    /// The arguments that are not tables.
    pub fn settings(&self) -> Option<String> {
        match self {
            Self::Cast(element_type) => Some(element_type.to_string()),
            Self::Swizzle(columns) => Some(format!("{columns:?}")),
            Self::Custom(custom) => Some(format!("{:?}", custom.expression.chars().take(60).collect::<String>())),
            Self::Sequence { count, start, step } => Some(format!("{count}, {start}, {step}")),
            Self::SegmentedMap { count } => Some(count.to_string()),
            _ => None,
        }
    }

    /// Puts the call and its operands' shapes before the error's reason.
    fn blame(&self, operands: &[Arc<Node>], error: Error) -> Error {
        let arguments: Vec<_> = operands.iter().map(|node| describe::operand(node)).chain(self.settings()).collect();
        blame(&format!("{}({})", self.name(), arguments.join(", ")), error)
    }

    fn shape(&self, operands: &[Arc<Node>]) -> Result<Shape> {
        let formats: Vec<_> = operands.iter().map(|node| node.shape.format).collect();
        let computes_with_doubles = |(index, format): (usize, &Format)| format.doubles && !self.takes_doubles(index);
        require(
            !formats.iter().enumerate().any(computes_with_doubles),
            "f64 data must go through fround first; for f32 data, write 1.0f32 rather than 1.0",
        )?;
        let format = self.format(&formats)?;
        format.check()?;
        Ok(Shape { format, rows: self.rows(operands)? })
    }

    /// Whether the operand at `index` may be f64 data, whose halves are no numbers by themselves.
    fn takes_doubles(&self, index: usize) -> bool {
        matches!((self, index), (Self::Fround | Self::Custom(_), _) | (Self::Filter, 0) | (Self::Gather, 1))
    }

    fn format(&self, operands: &[Format]) -> Result<Format> {
        let largest = |formats: &[Format]| formats.iter().map(|format| format.size).max().unwrap_or(0);
        let same_sizes = || require(operands[0].size == operands[1].size, "the row sizes differ");
        let is_integer = |format: Format| format.value_type() != F32;
        Ok(match self {
            Self::Arithmetic(_) => Format::new(promoted(operands), largest(operands)),
            Self::Function(_) => Format::new(F32, largest(operands)),
            Self::Comparison(..) | Self::Logic(_) => Format::new(U32, largest(operands)),
            Self::Cast(element_type) => Format::new(*element_type, largest(operands)),
            Self::Dot => same_sizes().map(|()| Format::new(F32, 1))?,
            Self::Norm => Format::new(F32, 1),
            Self::EqualAll => same_sizes().map(|()| Format::new(U32, 1))?,
            Self::Select => {
                let size = largest(&operands[1..]);
                let fits = operands.iter().all(|format| format.size == size || format.size == 1);
                require(fits, &format!("each operand must have size 1 or that of the larger branch, {size}"))?;
                Format::new(promoted(&operands[1..]), size)
            }
            Self::Interleave => {
                require(!operands.is_empty(), "there is nothing to interleave")?;
                Format::new(promoted(operands), operands.iter().map(|format| format.size).sum())
            }
            Self::Swizzle(columns) => {
                if let Some(column) = columns.iter().find(|&&column| column >= operands[0].size) {
                    return Err(Error::invalid(format!("there is no column {column}")));
                }
                operands[0].resized(columns.len())
            }
            Self::Fround => {
                let doubles = operands[0].value_type() == U32 && operands[0].size.is_multiple_of(2);
                require(doubles, "the table must hold f64 data, as pairs of u32")?;
                Format::new(F32, operands[0].size)
            }
            Self::Custom(custom) => custom.check().map(|()| custom.format)?,
            Self::Sequence { step, .. } => require(*step != 0, "the step is 0").map(|()| Format::new(I32, 1))?,
            Self::SegmentedMap { .. } => {
                require(is_integer(operands[0]) && operands[0].size == 1, "the starts must be one column of integers")?;
                Format::new(U32, 2)
            }
            Self::Gather => require(operands[0].size == 1, "the ids must have size 1").map(|()| operands[1])?,
            Self::Extent => operands[0].resized(2),
            Self::Sum | Self::Cumsum => Format::new(operands[0].value_type().widened(), operands[0].size),
            Self::Filter => require(operands[1].size == 1, "the mask must have size 1").map(|()| operands[0])?,
        })
    }

    fn rows(&self, operands: &[Arc<Node>]) -> Result<Rows> {
        let paired = || operands.iter().try_fold(Rows::CONSTANT, |rows, node| rows.paired_with(node.shape.rows));
        match self {
            Self::Sequence { count, .. } => Rows::exactly(*count as u64),
            Self::SegmentedMap { count } => {
                check_starts(&operands[0], *count)?;
                Rows::exactly(*count as u64)
            }
            Self::Gather => Ok(operands[0].shape.rows),
            Self::Extent => {
                let Shape { format, rows } = operands[0].shape;
                require(rows.len > 0 || rows.limit.is_some(), "there are no rows")?;
                Rows::exactly(format.size as u64)
            }
            Self::Sum => Ok(Rows { constant: operands[0].shape.rows.constant, ..Rows::CONSTANT }),
            Self::Filter => {
                let (rows, mask) = (paired()?, &operands[1]);
                // The count is the mask's own only if the mask alone says which rows there are.
                let serial = if mask.shape.rows == rows { mask.serial } else { next_serial() };
                Ok(Rows { len: rows.len, constant: false, limit: Some(Limit::Mask(serial)) })
            }
            _ => paired(),
        }
    }
}

impl Custom {
    fn check(&self) -> Result<()> {
        if self.names.len() > MAX_OPERANDS {
            let reason = format!("there are {} operands, but it takes at most {MAX_OPERANDS}", self.names.len());
            return Err(Error::too_large(reason));
        }
        if self.expression.len() > MAX_EXPRESSION_BYTES {
            let bytes = self.expression.len();
            return Err(Error::too_large(format!("the text has {bytes} bytes, but may have {MAX_EXPRESSION_BYTES}")));
        }
        require(!self.expression.contains('\0'), "the text holds a NUL character")?;
        for (index, name) in self.names.iter().enumerate() {
            check_identifier(name, "an operand")?;
            require(!self.names[..index].contains(name), &format!("two operands are named {name:?}"))?;
        }
        Ok(())
    }
}

/// Puts `culprit` before the error's reason.
pub(super) fn blame(culprit: &str, mut error: Error) -> Error {
    if let Error::Invalid { reason, .. } | Error::TooLarge { reason, .. } = &mut error {
        *reason = format!("{culprit}: {reason}");
    }
    error
}

pub(super) fn promoted(formats: &[Format]) -> ElementType {
    formats.iter().map(|format| format.value_type()).reduce(ElementType::promoted_with).unwrap_or(F32)
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(otherwise)) }
}

/// Checks the starts of segments, as far as the CPU knows them.
fn check_starts(starts: &Arc<Node>, count: usize) -> Result<()> {
    let Shape { format, rows } = starts.shape;
    require(rows.len > 0, "there are no starts")?;
    let Some(values) = read::given_rows(starts) else { return Ok(()) };
    let mut previous = 0;
    for (row, bytes) in values.bytes().chunks(values.stride).take(rows.len as usize).enumerate() {
        let word = read::word_of(format.element_type, bytes);
        let start = if format.element_type.is_signed() { i64::from(word as i32) } else { i64::from(word) };
        let reason = match start {
            _ if row == 0 && start != 0 => format!("the first start is {start}, not 0"),
            _ if start < previous => format!("the starts fall from {previous} to {start} in row {row}"),
            _ if start as u64 > count as u64 => format!("the start {start} in row {row} exceeds the count"),
            _ => {
                previous = start;
                continue;
            }
        };
        return Err(Error::invalid(reason));
    }
    Ok(())
}

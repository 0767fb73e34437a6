//! How many rows a table has, and of what.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use super::format::Format;
use crate::error::{Error, Result};
use crate::graph::Range;

/// Where a length that only the GPU knows comes from. Equal ones give equal lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    /// The count of a filter, by the serial number of its mask.
    Mask(u64),
    /// The count of a graph's limited view.
    Word(Range),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rows {
    /// The capacity, if there is a limit.
    pub len: u32,
    pub constant: bool,
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub format: Format,
    pub rows: Rows,
}

/// A number that is unique in the process.
pub(super) fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Rows {
    pub const CONSTANT: Self = Self { len: 1, constant: true, limit: None };

    pub fn exactly(len: u64) -> Result<Self> {
        match u32::try_from(len) {
            Ok(len) => Ok(Self { len, constant: false, limit: None }),
            Err(_) => Err(Error::too_large(format!("there are {len} rows, but a table holds at most {}", u32::MAX))),
        }
    }

    /// The rows of a call that pairs these with `other`, one by one.
    pub fn paired_with(self, other: Self) -> Result<Self> {
        if self.constant || other.constant {
            return Ok(if self.constant { other } else { self });
        }
        let is_one = |rows: Self| rows.len == 1 && rows.limit.is_none();
        let one_row = (is_one(self) || is_one(other)).then_some("; to use one row for all, call broadcast() on it");
        let limit = match (self.limit, other.limit) {
            (one, other) if one == other => one,
            // As in any operation, a view's count limits the other views too.
            (word @ Some(Limit::Word(_)), None) | (None, word @ Some(Limit::Word(_))) => word,
            (Some(Limit::Word(_)), Some(Limit::Word(_))) => {
                return Err(Error::invalid("the operands are limited by different counts"));
            }
            _ => {
                let advice = one_row.unwrap_or(match self.limit.and(other.limit) {
                    Some(_) => "; equal masks are not enough, so make one and use it for all",
                    None => "; filter both, or combine them first",
                });
                return Err(Error::invalid(format!("the operands are not filtered by the same mask{advice}")));
            }
        };
        if self.len != other.len {
            return Err(Error::invalid(format!(
                "the lengths {} and {} differ{}",
                self.len,
                other.len,
                one_row.unwrap_or("")
            )));
        }
        Ok(Self { limit, ..self })
    }

    /// The bytes from the start of the first row to the end of the last.
    pub fn byte_len(self, stride: u64, row_bytes: usize) -> u64 {
        u64::from(self.len).checked_sub(1).map_or(0, |gaps| gaps * stride + row_bytes as u64)
    }
}

impl Shape {
    /// That of a GPU-side length.
    pub const COUNT: Self = Self { format: Format::of::<u32>(), rows: Rows::CONSTANT };

    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// The same numbers as are stored, in at least 32 bits each.
    pub fn widened(self) -> Self {
        self.with_format(Format::new(self.format.element_type.widened(), self.format.size))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rows {
            Rows { constant: true, .. } => write!(f, "constant {}", self.format),
            Rows { len, limit: None, .. } => write!(f, "{}[{len}]", self.format),
            Rows { len, .. } => write!(f, "{}[at most {len}]", self.format),
        }
    }
}

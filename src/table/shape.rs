//! How many rows a table has, and of what.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicU64, Ordering};

use super::format::Format;
use crate::error::{Error, Result};
use crate::graph::Range;

/// Where a length that only the GPU knows comes from. Equal ones give equal lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Limit {
    pub origin: Origin,
    /// After a slice: how many of those rows it skips, and how many it keeps at most.
    pub part: Option<[u32; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// What the expression counts. For a filter it is the serial number of the mask.
    Counted(u64),
    /// That of a concatenation, by a hash of its parts' lengths.
    Joined(u64),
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

impl Limit {
    pub fn counted(serial: u64) -> Self {
        Self { origin: Origin::Counted(serial), part: None }
    }

    pub fn joined(parts: &[Rows]) -> Self {
        let lengths: Vec<_> = parts.iter().map(|part| (part.len, part.limit)).collect();
        Self { origin: Origin::Joined(BuildHasherDefault::<DefaultHasher>::new().hash_one(lengths)), part: None }
    }

    pub fn of_view(word: Range) -> Self {
        Self { origin: Origin::Word(word), part: None }
    }

    /// The view's count, if the length is just that.
    pub fn word(self) -> Option<Range> {
        if let (Origin::Word(word), None) = (self.origin, self.part) { Some(word) } else { None }
    }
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
            (Some(limit), None) | (None, Some(limit)) if limit.word().is_some() => Some(limit),
            (Some(_), Some(_)) if self.word().and(other.word()).is_some() => {
                return Err(Error::invalid("the operands are limited by different counts"));
            }
            (Some(one), Some(other)) if one.origin == other.origin => {
                return Err(Error::invalid(
                    "the operands are sliced differently, so the GPU may find their lengths to differ; \
                     to shift rows, gather them by row_numbers() - 1",
                ));
            }
            _ => {
                let advice = one_row.unwrap_or(match self.limit.and(other.limit) {
                    Some(_) => "; equal masks or groupings are not enough, so make one and use it for all",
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

    /// The count of the view that limits them, if one does.
    pub fn word(self) -> Option<Range> {
        self.limit?.word()
    }

    /// Whether the expression itself finds their number.
    pub fn are_counted(self) -> bool {
        self.limit.is_some() && self.word().is_none()
    }

    /// The same rows, which pair only with as many.
    pub fn varying(self) -> Self {
        Self { constant: false, ..self }
    }

    /// `len` of them from `first` on, which the capacity must hold.
    pub fn part(self, first: u32, len: u32) -> Self {
        let part = |limit: Limit| Some([first + limit.part.map_or(0, |[skipped, _]| skipped), len]);
        let limit = self.limit.map(|limit| if len == self.len { limit } else { Limit { part: part(limit), ..limit } });
        Self { len, constant: false, limit }
    }

    /// The bytes from the start of the first row to the end of the last.
    pub fn byte_len(self, stride: u64, row_bytes: usize) -> u64 {
        u64::from(self.len).checked_sub(1).map_or(0, |gaps| gaps * stride + row_bytes as u64)
    }
}

impl Shape {
    /// That of a GPU-side length.
    pub const COUNT: Self = Self { format: Format::of::<u32>(), rows: Rows::CONSTANT };

    pub fn with_rows(self, rows: Rows) -> Self {
        Self { rows, ..self }
    }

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

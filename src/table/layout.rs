//! Where a table's rows lie in the data that it stands on.

use super::format::Format;
use super::shape::Rows;
use crate::error::{Error, Result};

/// Keeps a shader's byte addresses, and the product with any length, from overflowing.
const MAX_STRIDE: u64 = 1 << 30;

/// Where rows lie in some bytes, for [`Table::new`](super::Table::new).
///
/// By default they are packed from the first byte on, and there are as many as fit. A [`Format`]
/// converts to that default. Offset and stride must be multiples of an element's size, or of 4 bytes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Layout {
    pub(super) format: Format,
    pub(super) name: Option<String>,
    pub(super) offset: u64,
    stride: Option<u64>,
    len: Option<u64>,
    constant: bool,
}

impl Layout {
    /// Packed rows of `format`.
    pub fn new(format: Format) -> Self {
        Self { format, name: None, offset: 0, stride: None, len: None, constant: false }
    }

    /// Names the table, for `Display`, errors and debugging tools.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// Sets where the first row starts.
    pub fn byte_offset(self, bytes: usize) -> Self {
        Self { offset: bytes as u64, ..self }
    }

    /// Sets the distance between the starts of two rows. The last row needs no padding after it.
    pub fn byte_stride(self, bytes: usize) -> Self {
        Self { stride: Some(bytes as u64), ..self }
    }

    /// Sets the number of rows.
    pub fn len(self, rows: usize) -> Self {
        Self { len: Some(rows as u64), ..self }
    }

    /// Takes one row, which every row of the other operands of a call shares.
    pub fn constant(self) -> Self {
        Self { constant: true, ..self }
    }

    pub(super) fn stride(&self) -> u64 {
        self.stride.unwrap_or(self.format.row_bytes() as u64)
    }

    /// Checks the layout against `bytes` of data that start at byte `start` of their buffer.
    pub(super) fn rows_in(&self, start: u64, bytes: u64) -> Result<Rows> {
        self.format.check()?;
        self.check_spacing(start)?;
        let len = match (self.len, self.constant) {
            (Some(len), true) if len != 1 => {
                return Err(Error::invalid(format!("a constant table has 1 row, not {len}")));
            }
            (_, true) => 1,
            (Some(len), false) => len,
            (None, false) => self.inferred_len(bytes)?,
        };
        let rows = Rows { constant: self.constant, ..Rows::exactly(len)? };
        let end = self.offset.saturating_add(rows.byte_len(self.stride(), self.format.row_bytes()));
        if end > bytes {
            return Err(Error::invalid(format!(
                "{len} rows of {}, from byte {} on and {} bytes apart, end at byte {end}, but the data has {bytes}",
                self.format,
                self.offset,
                self.stride()
            )));
        }
        Ok(rows)
    }

    fn check_spacing(&self, start: u64) -> Result<()> {
        let (format, stride) = (self.format, self.stride());
        if stride < format.row_bytes() as u64 {
            return Err(Error::invalid(format!(
                "a stride of {stride} bytes is less than a row of {format}, which takes {}",
                format.row_bytes()
            )));
        }
        if stride > MAX_STRIDE {
            return Err(Error::too_large(format!("the stride is {stride} bytes, but can be at most {MAX_STRIDE}")));
        }
        let (first, element) = (start.wrapping_add(self.offset), format.element_type.bytes().min(4) as u64);
        if !first.is_multiple_of(element) || !stride.is_multiple_of(element) {
            return Err(Error::invalid(format!(
                "rows of {format} start at byte {first} and are {stride} bytes apart, but both must be multiples of {element}"
            )));
        }
        Ok(())
    }

    fn inferred_len(&self, bytes: u64) -> Result<u64> {
        let (rest, row) = (bytes.saturating_sub(self.offset), self.format.row_bytes() as u64);
        if self.stride() == row && !rest.is_multiple_of(row) {
            return Err(Error::invalid(format!(
                "{rest} bytes are no whole number of {row}-byte rows of {}; give a length to leave the rest out",
                self.format
            )));
        }
        Ok(rest.checked_sub(row).map_or(0, |after_first| after_first / self.stride() + 1))
    }
}

impl From<Format> for Layout {
    fn from(format: Format) -> Self {
        Self::new(format)
    }
}

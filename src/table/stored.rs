//! Rows in a graph's memory.

use super::format::Format;
use crate::error::{Error, Result};
use crate::graph::{Clearing, Elements, Graph, Range};

/// Rows that lie a fixed distance apart in the bytes of a view.
#[derive(Clone, Debug)]
pub(super) struct Stored {
    base: Elements,
    offset: u64,
    row_bytes: u64,
    /// One element for each row, with its padding. The last padding of a chunk need not exist,
    /// so ranges come from [`range`](Self::range).
    pub rows: Elements,
}

impl Stored {
    /// `len` rows from byte `offset` of `base` on. The caller has checked that they lie within it.
    pub fn over(base: &Elements, offset: u64, stride: u64, format: Format, len: u32) -> Result<Self> {
        let (element_bytes, row_bytes) = (base.bits / 8, format.row_bytes() as u64);
        let rows_before = |byte: u64| byte.saturating_sub(offset).div_ceil(stride).min(len.into());
        let mut runs = Vec::new();
        for span in base.spans.iter() {
            let start = u64::from(span.first) * element_bytes;
            let end = start + u64::from(span.len) * element_bytes;
            let rows = rows_before(start)..rows_before(end);
            if rows.is_empty() {
                continue;
            }
            if offset + (rows.end - 1) * stride + row_bytes > end {
                let row = rows.end - 1;
                return Err(Error::invalid(format!("row {row} of {format} crosses the end of a chunk at byte {end}")));
            }
            let bit_offset = span.bit_offset + (offset + rows.start * stride - start) * 8;
            runs.push((span.resource, bit_offset, (rows.end - rows.start) as u32));
        }
        let base = Elements { limit: None, ..base.clone() };
        Ok(Self { base, offset, row_bytes, rows: Elements::from_runs(stride * 8, runs) })
    }

    /// Rows in the bytes of one range, which may be more words than a view can have.
    pub fn in_range(range: Range, offset: u64, stride: u64, format: Format, len: u32) -> Result<Self> {
        let base = Elements::from_runs(range.bytes.max(4) * 8, [(range.resource, range.offset * 8, 1)]);
        Self::over(&base, offset, stride, format, len)
    }

    /// One `u32`.
    pub fn word(word: Range) -> Result<Self> {
        Self::in_range(word, 0, 4, Format::of::<u32>(), 1)
    }

    /// Packed rows in scratch memory.
    pub fn transient(graph: &mut Graph, format: Format, len: u32) -> Result<Self> {
        let row_bytes = format.row_bytes() as u32;
        // Four rows are always whole words.
        let together = if row_bytes.is_multiple_of(4) { 1 } else { 4 };
        let base = graph.transient_elements("rows", row_bytes * together, len.div_ceil(together), Clearing::Never)?;
        Self::over(&base, 0, row_bytes.into(), format, len)
    }

    /// Other rows in the same bytes, from `further` into the first of these on.
    pub fn reinterpreted(&self, further: u64, stride: u64, format: Format, len: u32) -> Result<Self> {
        Self::over(&self.base, self.offset + further, stride, format, len)
    }

    pub fn stride(&self) -> u64 {
        self.rows.bits / 8
    }

    pub fn is_packed(&self) -> bool {
        self.stride() == self.row_bytes
    }

    /// Whether every row starts a word.
    pub fn is_aligned(&self) -> bool {
        self.stride().is_multiple_of(4) && self.rows.spans.iter().all(|span| span.bit_offset.is_multiple_of(32))
    }

    /// Whether [`rows`](Self::rows) can serve as a view.
    pub fn is_view(&self) -> bool {
        self.is_packed() && self.is_aligned()
    }

    /// The words that hold `len` rows of one chunk from `first` on, and the byte of the first word
    /// at which they start. `None` if there are no rows.
    pub fn range(&self, first: u32, len: u32) -> Option<(Range, u32)> {
        let (resource, bit) = self.rows.locate(first).filter(|_| len > 0)?;
        let (start, offset) = (bit / 8, bit / 32 * 4);
        let end = start + u64::from(len - 1) * self.stride() + self.row_bytes;
        Some((Range { resource, offset, bytes: end.next_multiple_of(4) - offset }, (start % 4) as u32))
    }

    /// The words of each chunk.
    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        self.rows.spans.iter().filter_map(|span| Some(self.range(span.first, span.len)?.0))
    }
}

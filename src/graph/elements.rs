//! The untyped sequence behind every view and every set of flags.

use std::ops::RangeBounds;
use std::sync::Arc;

use super::{Held, Range, ResourceId};
use crate::bounds;
use crate::error::{Error, Result};

/// Elements that lie one after another in one resource. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub resource: ResourceId,
    /// Counted in bits, because packed flags start anywhere.
    pub bit_offset: u64,
    /// Its first element, counted in the whole sequence.
    pub first: u32,
    pub len: u32,
}

/// A sequence of elements of one size, made of spans.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Elements {
    /// Bits in one element: 1 for packed flags.
    pub bits: u64,
    pub spans: Arc<[Span]>,
    /// The word that holds a GPU-side length.
    pub limit: Option<Range>,
    pub held: Held,
}

impl Elements {
    /// `range`, as elements of `size` bytes.
    pub fn of(range: Range, size: u32) -> Self {
        let len = (range.bytes / u64::from(size)) as u32;
        Self::from_runs(u64::from(size) * 8, [(range.resource, range.offset * 8, len)])
    }

    /// Builds a sequence from runs of `(resource, bit offset, length)`. It drops empty runs and
    /// joins those that touch, so that equal sequences have equal spans.
    pub fn from_runs(bits: u64, runs: impl IntoIterator<Item = (ResourceId, u64, u32)>) -> Self {
        let mut spans: Vec<Span> = Vec::new();
        let mut first = 0;
        for (resource, bit_offset, len) in runs.into_iter().filter(|run| run.2 > 0) {
            match spans.last_mut() {
                Some(last)
                    if last.resource == resource && last.bit_offset + u64::from(last.len) * bits == bit_offset =>
                {
                    last.len += len
                }
                _ => spans.push(Span { resource, bit_offset, first, len }),
            }
            first += len;
        }
        Self { bits, spans: spans.into(), limit: None, held: Held::default() }
    }

    /// The same, which keeps the buffers of `other` alive.
    pub fn holding(self, other: &Self) -> Self {
        Self { held: other.held.clone(), ..self }
    }

    pub fn len(&self) -> u32 {
        self.spans.last().map_or(0, |span| span.first + span.len)
    }

    pub fn is_chunked(&self) -> bool {
        self.spans.len() > 1
    }

    /// Words in one element; 0 for packed flags.
    pub fn width(&self) -> u32 {
        (self.bits / 32) as u32
    }

    pub fn concat<'a>(bits: u64, parts: impl IntoIterator<Item = &'a Self> + Clone) -> Result<Self> {
        let mut len = 0u64;
        for part in parts.clone() {
            part.check_unlimited("concatenated")?;
            len += u64::from(part.len());
        }
        check_len(len)?;
        let held = Held::joined(parts.clone().into_iter().map(|part| &part.held));
        let spans = parts.into_iter().flat_map(|part| part.spans.iter());
        Ok(Self { held, ..Self::from_runs(bits, spans.map(|span| (span.resource, span.bit_offset, span.len))) })
    }

    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.check_unlimited("sliced")?;
        let range = bounds::within(range, self.len() as usize, "a view")?;
        Ok(self.part(range.start as u32, range.len() as u32))
    }

    /// `len` elements from `first` on, without the limit.
    pub fn part(&self, first: u32, len: u32) -> Self {
        let end = first + len;
        let spans = self.spans[self.span_index(first)..].iter().take_while(|span| span.first < end);
        Self::from_runs(
            self.bits,
            spans.map(|span| {
                let skipped = first.saturating_sub(span.first);
                (
                    span.resource,
                    span.bit_offset + u64::from(skipped) * self.bits,
                    span.len.min(end - span.first) - skipped,
                )
            }),
        )
        .holding(self)
    }

    /// The same memory as elements of another size. Every span must divide evenly.
    pub fn recut(&self, bits: u64) -> Result<Self> {
        if bits == self.bits {
            return Ok(self.clone());
        }
        self.check_unlimited("cast to elements of another size")?;
        let span_bits = |span: &Span| u64::from(span.len) * self.bits;
        if let Some(span) = self.spans.iter().find(|span| !span_bits(span).is_multiple_of(bits)) {
            let (chunk, element) = (span_bits(span) / 8, bits / 8);
            return Err(Error::invalid(format!(
                "a chunk of {chunk} bytes is no whole number of {element}-byte elements"
            )));
        }
        check_len(self.spans.iter().map(|span| span_bits(span) / bits).sum())?;
        Ok(Self::from_runs(
            bits,
            self.spans.iter().map(|span| (span.resource, span.bit_offset, (span_bits(span) / bits) as u32)),
        )
        .holding(self))
    }

    pub fn limited_by(&self, count: &Self) -> Result<Self> {
        self.check_unlimited("limited again")?;
        if count.len() != 1 || count.limit.is_some() {
            let limited = if count.limit.is_some() { " and a limit of its own" } else { "" };
            return Err(Error::invalid(format!(
                "a count is one u32, but this view has {} elements{limited}",
                count.len()
            )));
        }
        Ok(Self { limit: count.range(0, 1), held: Held::joined([&self.held, &count.held]), ..self.clone() })
    }

    fn check_unlimited(&self, verb: &str) -> Result<()> {
        match self.limit {
            Some(_) => {
                Err(Error::invalid(format!("a view with a GPU-side length cannot be {verb}; apply limited_by last")))
            }
            None => Ok(()),
        }
    }

    /// The index of the span that holds `element`, or the number of spans if none does.
    fn span_index(&self, element: u32) -> usize {
        self.spans.partition_point(|span| span.first + span.len <= element)
    }

    /// Where `element` starts: its resource, and its offset in bits.
    pub fn locate(&self, element: u32) -> Option<(ResourceId, u64)> {
        let span = self.spans.get(self.span_index(element))?;
        Some((span.resource, span.bit_offset + u64::from(element - span.first) * self.bits))
    }

    /// The whole words that hold `len` elements from `first` on, which must lie in one span.
    /// `None` if there are no elements.
    pub fn range(&self, first: u32, len: u32) -> Option<Range> {
        let (resource, start) = self.locate(first).filter(|_| len > 0)?;
        debug_assert_eq!(self.span_index(first), self.span_index(first + len - 1));
        let offset = start / 32 * 4;
        Some(Range { resource, offset, bytes: (start + u64::from(len) * self.bits).div_ceil(32) * 4 - offset })
    }

    /// The words of each span.
    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        self.spans.iter().filter_map(|span| self.range(span.first, span.len))
    }
}

fn check_len(len: u64) -> Result<()> {
    match u32::try_from(len) {
        Ok(_) => Ok(()),
        Err(_) => {
            Err(Error::too_large(format!("the view would have {len} elements, but one holds at most {}", u32::MAX)))
        }
    }
}

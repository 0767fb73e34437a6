//! Views in one span, for the passes that reach anywhere in them.

use super::{Clearing, Elements, Extent, Graph, Range};
use crate::error::{Error, Result};

/// What messages call a view whose address a shader finds in its data.
pub(crate) const REACHED: &str = "a view that is also reached";

/// The elements of an output that an operation writes.
#[derive(Clone, Copy)]
pub(crate) struct Written {
    pub extent: Extent,
    /// The word that holds the first of them, if that is not 0.
    pub start: Option<Range>,
}

impl Elements {
    /// Its own length and limit.
    pub fn extent(&self) -> Extent {
        Extent { len: self.len(), limit: self.limit }
    }

    /// The words of a view that is not chunked.
    pub fn whole(&self) -> Option<Range> {
        self.ranges().next()
    }

    /// For code of a user's, which is given all of a limited view: checks that its count lies in one of the `others`.
    pub fn check_count_is_among<'a>(&self, name: &str, others: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let Some(count) = self.limit else { return Ok(()) };
        let holds =
            |range: Range| range.resource == count.resource && (range.offset..range.end()).contains(&count.offset);
        if others.into_iter().flat_map(Self::ranges).any(holds) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "{name:?} has a GPU-side length, which your code is not given; state View::limit too"
        )))
    }

    /// Whether `output` starts with these very elements.
    pub fn is_replaced_by(&self, output: &Self) -> bool {
        self.len() > 0 && output.len() >= self.len() && output.part(0, self.len()).spans == self.spans
    }
}

impl Graph {
    /// Refuses a view that is more than one descriptor reaches.
    pub(crate) fn check_reach(&self, name: &str, view: &Elements) -> Result<()> {
        let (most, bytes) = (self.capabilities.array_bytes() / (view.bits / 8), view.bits / 8);
        if u64::from(view.len()) <= most {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "{name:?} has {} elements of {bytes} bytes, but must fit one descriptor, which holds {most}",
            view.len()
        )))
    }

    /// The bytes of a view that has one address, or one buffer and offset. `None` if it is empty.
    pub(crate) fn contiguous(&self, name: &str, view: &Elements) -> Result<Option<Range>> {
        let problem = if view.is_chunked() {
            format!("it has {} chunks; copy it to a transient", view.spans.len())
        } else if view.whole().is_some_and(|range| self.crosses_seam(&range)) {
            format!("its transient is larger than one buffer, which holds {} bytes", self.capabilities.buffer_bytes)
        } else {
            return Ok(view.whole());
        };
        Err(Error::invalid(format!("{name:?} must lie in one place, but {problem}")))
    }

    /// Checks a view that is reached by address. If that is passed, the view has a `name`, and must have only one.
    pub(crate) fn check_addressed(&self, name: Option<&str>, view: &Elements) -> Result<()> {
        match name {
            Some(name) => self.contiguous(name, view).map(drop),
            None => view.ranges().try_for_each(|range| self.contiguous(REACHED, &Elements::of(range, 4)).map(drop)),
        }
    }

    /// Scratch for `len` elements like those of `view`.
    pub(crate) fn scratch_like(&mut self, name: &str, view: &Elements, len: u32) -> Result<Elements> {
        self.transient_elements(name, view.width() * 4, len, Clearing::Never)
    }

    /// `input`, or a copy of its `extent` if it has chunks or `needs_copy`.
    pub(crate) fn in_one_span(&mut self, input: &Elements, extent: Extent, needs_copy: bool) -> Result<Elements> {
        let copy = self.when(needs_copy || input.is_chunked(), |graph| {
            let copy = graph.scratch_like("joined", input, extent.len)?;
            graph.copy_elements(input, &copy, extent, None).map(|()| copy)
        })?;
        Ok(copy.unwrap_or_else(|| input.part(0, extent.len)))
    }

    /// Has `build` write to `output`, or if that has chunks to one span, which is then copied there.
    pub(crate) fn through_one_span(
        &mut self,
        output: Option<&Elements>,
        written: Written,
        build: impl FnOnce(&mut Self, Option<&Elements>) -> Result<()>,
    ) -> Result<()> {
        let Some(output) = output.map(|output| output.part(0, written.extent.len)) else { return build(self, None) };
        let staged = self.when(output.is_chunked(), |graph| graph.scratch_like("staged", &output, output.len()))?;
        let span = staged.as_ref().unwrap_or(&output);
        build(self, Some(span))?;
        self.when(staged.is_some(), |graph| graph.copy_elements(span, &output, written.extent, written.start)).map(drop)
    }
}

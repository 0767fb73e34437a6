//! Transients that are larger than a buffer.
//!
//! Such a transient is one resource to its views, so that they can be sliced and cast like any
//! other, and lies in several *parts*. Pieces end at the *seams* between those. What still crosses
//! one, such as an element of a cast view, passes through scratch.

use super::{Clearing, Dispatch, Elements, Extent, Graph, Placement, Range, ResourceKind, Shader, TRANSIENT_ALIGNMENT};
use crate::error::{Error, Result};

/// Each is an allocation of every job.
const MAX_PARTS: u64 = 1 << 16;

impl Graph {
    /// A transient of `len` elements of `size` bytes, in as many buffers as that takes.
    pub(crate) fn transient_elements(
        &mut self,
        name: &str,
        size: u32,
        len: u32,
        clearing: Clearing,
    ) -> Result<Elements> {
        let (bytes, limit) = (u64::from(size) * u64::from(len), self.capabilities.buffer_bytes);
        let kind = ResourceKind::Transient(clearing);
        if bytes <= limit || u64::from(size) > limit || self.is_rehearsing {
            return Ok(Elements::of(self.add_resource(name, bytes, kind)?, size));
        }
        // If it can be helped, no element of its own type crosses a seam.
        let whole_elements = u64::from(size) * (TRANSIENT_ALIGNMENT >> size.trailing_zeros()).max(1);
        let part_bytes = limit - limit % if whole_elements <= limit { whole_elements } else { TRANSIENT_ALIGNMENT };
        if bytes.div_ceil(part_bytes) > MAX_PARTS {
            let reason =
                format!("{name:?} takes {bytes} bytes, but a transient fills at most {MAX_PARTS} buffers of {limit}");
            return Err(Error::too_large(reason).at(&self.place()));
        }
        let whole = self.add_resource(name, 0, kind)?;
        let resource = &mut self.resources[whole.resource.index];
        (resource.bytes, resource.placement) = (bytes, Placement::Parts(part_bytes));
        for offset in (0..bytes.div_ceil(part_bytes)).map(|part| part * part_bytes) {
            self.add_resource(name, part_bytes.min(bytes - offset), ResourceKind::Transient(Clearing::Never))?;
        }
        Ok(Elements::of(Range { bytes, ..whole }, size))
    }

    /// The elements of `view` before which a piece must end: those at a seam, and those after one that crosses it.
    pub(super) fn seams(&self, view: &Elements) -> Vec<u32> {
        let mut seams = Vec::new();
        for span in view.spans.iter() {
            let Placement::Parts(part_bytes) = self.resource(span.resource).placement else { continue };
            let (start, step) = (span.bit_offset, part_bytes * 8);
            for part in start / step + 1..(start + u64::from(span.len) * view.bits).div_ceil(step) {
                let before = part * step - start;
                seams.extend([before / view.bits, before.div_ceil(view.bits)].map(|within| span.first + within as u32));
            }
        }
        seams
    }

    pub(super) fn crosses_seam(&self, range: &Range) -> bool {
        let placement = self.resource(range.resource).placement;
        matches!(placement, Placement::Parts(bytes) if range.offset % bytes + range.bytes > bytes)
    }

    /// Adds `dispatch` as a node of its own, with scratch in place of each range that crosses a seam.
    pub(super) fn add_across_seams(&mut self, name: &str, shader: Shader, mut dispatch: Dispatch) -> Result<()> {
        let mut written = Vec::new();
        for (slot, range) in shader.slots.iter().zip(&mut dispatch.ranges) {
            let Some(own) = range.filter(|range| self.crosses_seam(range)) else { continue };
            let stand_in = self.add_resource("across a seam", own.bytes, ResourceKind::Transient(Clearing::Never))?;
            self.copy_words(own, stand_in)?;
            written.extend(slot.access.writes().then_some((stand_in, own)));
            *range = Some(stand_in);
        }
        self.add_dispatches(name, shader, vec![dispatch])?;
        written.into_iter().try_for_each(|(stand_in, own)| self.copy_words(stand_in, own))
    }

    pub(crate) fn copy_words(&mut self, source: Range, target: Range) -> Result<()> {
        let [source, target] = [source, target].map(|range| Elements::of(range, 4));
        self.copy_elements(&source, &target, Extent { len: source.len(), limit: None }, None)
    }
}

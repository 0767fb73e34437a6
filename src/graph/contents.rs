//! What operations do to the contents of their arguments. From this the planner tells which reads
//! can reach memory that the run has not written.

use super::{Checkpoint, Elements, Graph, Range, ResourceId, ResourceKind};
use crate::error::{Error, Result};

/// A view's limit applies as it stands at that point of the run.
#[derive(Clone, Debug)]
pub(crate) enum Event {
    /// Any of the elements may be read.
    Read(Elements),
    /// Any of the words may be written.
    Change(Range),
    /// All of the elements have been written.
    Define(Elements),
    /// Offsets have been written from this word on, with the number of their segments in `count`.
    Offsets {
        first: Range,
        count: Range,
    },
    /// A loop's body begins. It may never run, so what it defines is forgotten where it ends.
    Enter,
    Leave,
}

impl Event {
    pub(super) fn resources(&self) -> impl Iterator<Item = ResourceId> {
        let spans = if let Self::Read(view) | Self::Define(view) = self { &view.spans[..] } else { &[] };
        spans.iter().map(|span| span.resource)
    }
}

impl Graph {
    /// Notes that the open operation writes all of `view`, up to its limit. Without this, or
    /// [`Arguments`](super::Arguments) doing it, a transient is cleared for whoever reads it next.
    pub(crate) fn define(&mut self, view: Elements) {
        self.events.push(Event::Define(view));
    }

    /// Whether the words are a transient's, and nothing so far may write them.
    pub(crate) fn is_never_written(&self, words: Range) -> bool {
        matches!(self.resource(words.resource).kind, ResourceKind::Transient(_))
            && self.changes(Checkpoint::default(), words) == 0
    }

    /// How many arguments since `start` may write any of the words.
    pub(crate) fn changes(&self, start: Checkpoint, words: Range) -> usize {
        self.events[start.events..]
            .iter()
            .filter(|event| matches!(event, Event::Change(range) if range.overlaps(&words)))
            .count()
    }

    /// Notes that `offsets` has one more entry than `count` says.
    pub(crate) fn note_offsets(&mut self, offsets: &Elements, count: Range) {
        self.events.extend(offsets.range(0, 1).map(|first| Event::Offsets { first, count }));
    }

    /// Refuses offsets that are limited by the number of their segments, which would lose the last.
    pub(crate) fn check_offsets(&self, offsets: &Elements) -> Result<()> {
        let (Some(own), Some(limit)) = (offsets.range(0, 1), offsets.limit) else { return Ok(()) };
        let is_mistaken = self.events.iter().rev().find_map(|event| match *event {
            Event::Offsets { first, count } if (first, count) == (own, limit) => Some(true),
            Event::Change(range) if range.resource == limit.resource => {
                (range.offset..range.end()).contains(&limit.offset).then_some(false)
            }
            _ => None,
        });
        match is_mistaken {
            Some(true) => Err(Error::invalid(
                "\"offsets\" is limited by the number of its segments, but has one more entry, so the last segment would be lost; \
                 limit it by what RunLengths::with_offset_count writes",
            )),
            _ => Ok(()),
        }
    }
}

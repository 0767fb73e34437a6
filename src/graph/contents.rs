//! What operations do to the contents of their arguments. From this the planner tells which reads
//! can reach memory that the run has not written.

use super::{Elements, Graph, Range, ResourceId};

/// A view's limit applies as it stands at that point of the run.
#[derive(Clone, Debug)]
pub(crate) enum Event {
    /// Any of the elements may be read.
    Read(Elements),
    /// Any of the words may be written.
    Change(Range),
    /// All of the elements have been written.
    Define(Elements),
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
}

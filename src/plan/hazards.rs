//! Remembers, for every byte, the last batch that used it in each way.

use std::collections::BTreeMap;

use crate::graph::{Graph, Node, Range, ResourceKind, Use};

/// The ways in which a node can touch memory.
pub(super) const KINDS: [Use; 4] = [Use::COMPUTE_WRITE, Use::COMPUTE_READ, Use::COMPUTE_UNIFORM, Use::INDIRECT_COMMAND];
const WRITE: usize = 0;

/// For each of [`KINDS`], a batch.
pub(super) type Latest = [Option<usize>; KINDS.len()];

/// Bytes of one address space, touched in one of [`KINDS`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Touch {
    pub kind: usize,
    space: usize,
    start: u64,
    end: u64,
}

/// What `node` touches, merged, with writes first. `locate` gives a resource's address space and
/// its offset there.
pub(super) fn touches(graph: &Graph, node: &Node, locate: impl Fn(usize) -> (usize, u64)) -> Vec<Touch> {
    let mut touches = Vec::new();
    for (range, uses) in node.accesses() {
        let Some(start) = descriptor_start(graph, &range) else { continue };
        let (space, base) = locate(range.resource.index);
        let kinds = (0..KINDS.len()).filter(|&kind| uses.contains(KINDS[kind]));
        touches.extend(kinds.map(|kind| Touch { kind, space, start: base + start, end: base + range.end() }));
    }
    touches.sort_unstable();
    touches.dedup_by(|next, kept| {
        let joins = (next.kind, next.space) == (kept.kind, kept.space) && next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    touches
}

/// The earliest byte that the range's descriptor may cover, which is what validation layers judge
/// by. `None` for a parameter, which nothing writes.
fn descriptor_start(graph: &Graph, range: &Range) -> Option<u64> {
    let alignment = graph.capabilities().descriptor_alignment();
    match graph.resources[range.resource.index].kind {
        // An import can be bound at any multiple of 4 bytes.
        ResourceKind::Import { .. } => Some(range.offset.saturating_sub(alignment - 4)),
        ResourceKind::Transient { .. } => Some(range.offset / alignment * alignment),
        ResourceKind::Parameter { .. } => None,
    }
}

/// Each space is cut into intervals. One runs from its key to the next, and bytes before the first
/// key are untouched.
pub(super) struct History(Vec<BTreeMap<u64, Latest>>);

impl History {
    pub fn new(spaces: usize) -> Self {
        Self(vec![BTreeMap::new(); spaces])
    }

    /// The last batches whose accesses conflict with `touch`.
    pub fn conflicts(&self, touch: &Touch) -> Latest {
        let intervals = &self.0[touch.space];
        let mut latest = at(intervals, touch.start);
        for (_, other) in intervals.range(touch.start..touch.end) {
            latest = std::array::from_fn(|kind| latest[kind].max(other[kind]));
        }
        std::array::from_fn(|kind| latest[kind].filter(|_| kind == WRITE || touch.kind == WRITE))
    }

    pub fn record(&mut self, touch: &Touch, batch: usize) {
        let intervals = &mut self.0[touch.space];
        intervals.insert(touch.end, at(intervals, touch.end));
        if touch.kind == WRITE {
            // A write comes after all that went before, so later nodes need only come after it.
            while let Some((&inner, _)) = intervals.range(touch.start..touch.end).next() {
                intervals.remove(&inner);
            }
            intervals.insert(touch.start, Latest::default());
        } else {
            intervals.insert(touch.start, at(intervals, touch.start));
        }
        for (_, latest) in intervals.range_mut(touch.start..touch.end) {
            latest[touch.kind] = latest[touch.kind].max(Some(batch));
        }
    }
}

fn at(intervals: &BTreeMap<u64, Latest>, byte: u64) -> Latest {
    intervals.range(..=byte).next_back().map(|(_, latest)| *latest).unwrap_or_default()
}

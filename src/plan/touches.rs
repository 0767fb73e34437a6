//! What each node touches, in one flat list, so that the later passes need not walk the graph.

use crate::graph::{Graph, Range, ResourceKind, Use};

/// Bytes of one address space, touched in one of [`Touches::kinds`].
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub kind: usize,
    pub space: usize,
    pub start: u64,
    pub end: u64,
}

pub(super) struct Touches {
    /// The single uses that the graph has.
    pub kinds: Vec<Use>,
    /// Node by node. Each resource is a space, and parameters are left out because nothing writes them.
    pub all: Vec<Touch>,
    /// Where each node's touches start, and then where the last one's end.
    starts: Vec<usize>,
    /// For each resource, all that the graph does with it.
    pub uses: Vec<Use>,
}

impl Touches {
    pub fn new(graph: &Graph) -> Self {
        let accesses = graph.nodes.iter().flat_map(|node| &node.accesses);
        let kinds: Vec<_> = accesses.fold(Use::NONE, |all, access| all | access.uses).singles().collect();
        let (mut all, mut starts) =
            (Vec::with_capacity(2 * graph.nodes.len()), Vec::with_capacity(graph.nodes.len() + 1));
        let mut uses = vec![Use::NONE; graph.resources.len()];
        for node in &graph.nodes {
            starts.push(all.len());
            for access in &node.accesses {
                let range = graph.resolve(access.range);
                let space = range.resource.index;
                uses[graph.index(access.range.resource)] |= access.uses;
                uses[space] |= access.uses;
                let Some(start) = descriptor_start(graph, &range) else { continue };
                let own = (0..kinds.len()).filter(|&kind| access.uses.contains(kinds[kind]));
                all.extend(own.map(|kind| Touch { kind, space, start, end: range.end() }));
            }
        }
        starts.push(all.len());
        Self { kinds, all, starts, uses }
    }

    /// The positions of a node's touches in `all`.
    pub fn of(&self, node: usize) -> std::ops::Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }
}

/// The earliest byte that the range's descriptor may cover, which is what validation layers judge
/// by. `None` for a parameter.
fn descriptor_start(graph: &Graph, range: &Range) -> Option<u64> {
    let alignment = graph.capabilities().descriptor_alignment();
    match graph.resources[range.resource.index].kind {
        // An import can be bound at any multiple of 4 bytes.
        ResourceKind::Import { .. } => Some(range.offset.saturating_sub(alignment - 4)),
        ResourceKind::Image(_) => Some(range.offset),
        ResourceKind::Parameter { .. } => None,
        _ => Some(range.offset / alignment * alignment),
    }
}

//! What each node touches, in one flat list, so that the later passes need not walk the graph.

use crate::graph::{Graph, Range, ResourceKind, Use};

/// The ways in which a node can touch memory.
pub(super) const KINDS: [Use; 4] = [Use::COMPUTE_WRITE, Use::COMPUTE_READ, Use::COMPUTE_UNIFORM, Use::INDIRECT_COMMAND];
pub(super) const WRITE: usize = 0;

/// Bytes of one address space, touched in one of [`KINDS`].
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub kind: usize,
    pub space: usize,
    pub start: u64,
    pub end: u64,
}

pub(super) struct Touches {
    /// Node by node. Each resource is a space, and parameters are left out because nothing writes them.
    pub all: Vec<Touch>,
    /// Where each node's touches start, and then where the last one's end.
    starts: Vec<usize>,
    /// For each resource, all that the graph does with it.
    pub uses: Vec<Use>,
}

impl Touches {
    pub fn new(graph: &Graph) -> Self {
        let (mut all, mut starts) =
            (Vec::with_capacity(2 * graph.nodes.len()), Vec::with_capacity(graph.nodes.len() + 1));
        let mut uses = vec![Use::NONE; graph.resources.len()];
        for node in &graph.nodes {
            starts.push(all.len());
            for (range, access) in node.accesses() {
                let space = range.resource.index;
                uses[space] |= access;
                let Some(start) = descriptor_start(graph, &range) else { continue };
                let kinds = (0..KINDS.len()).filter(|&kind| access.contains(KINDS[kind]));
                all.extend(kinds.map(|kind| Touch { kind, space, start, end: range.end() }));
            }
        }
        starts.push(all.len());
        Self { all, starts, uses }
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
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
        ResourceKind::Transient { .. } | ResourceKind::Lasting => Some(range.offset / alignment * alignment),
        ResourceKind::Parameter { .. } => None,
    }
}

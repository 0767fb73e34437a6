//! From a graph to a plan, in small passes over plain data: clear the transients that need it, order
//! the nodes into batches, lay out memory, and derive the barriers.

mod barriers;
mod batches;
mod hazards;
mod loops;
mod memory;
mod print;
#[cfg(test)]
mod tests;
mod touches;

use std::fmt;
use std::sync::OnceLock;

pub(crate) use self::barriers::Barrier;
use self::loops::LoopBatches;
pub(crate) use self::memory::{Home, MemoryMap};
use self::touches::Touches;
use crate::error::Result;
use crate::graph::{Checkpoint, Graph, Import, Node, Range, ResourceKind, Use};
use crate::usage::BufferUsage;

/// How a graph will run: its passes in batches, the barriers between those, and its scratch memory.
///
/// A [`Program`](crate::Program) makes its own. Making one directly needs no device. It prints
/// as text, whose form may change between releases.
///
/// ```
/// use ashsift::{Capabilities, FlagOffsets, Graph, Plan};
///
/// let mut graph = Graph::new("example", Capabilities::floor());
/// let flags = graph.import::<u32>("flags", 1 << 20)?;
/// let (offsets, count) = (graph.import("offsets", 1 << 20)?, graph.import("count", 1)?);
/// graph.add(FlagOffsets::new(flags, offsets, count))?;
///
/// let plan = Plan::new(graph)?;
/// assert!(plan.scratch_bytes() < (4 << 20) / 25);
/// println!("{plan}");
/// # Ok::<(), ashsift::Error>(())
/// ```
pub struct Plan {
    pub(crate) graph: Graph,
    pub(crate) batches: Vec<Batch>,
    pub(crate) loops: Vec<LoopBatches>,
    pub(crate) memory: MemoryMap,
    /// For each resource, all that the graph does with it.
    pub(crate) uses: Vec<Use>,
    /// For each resource, what its buffer needs for that. Boxed, so that a plan itself has no interior mutability.
    usages: Box<OnceLock<Vec<BufferUsage>>>,
}

/// Nodes that may run at the same time.
pub(crate) struct Batch {
    /// Empty for the first batch.
    pub barrier: Barrier,
    pub nodes: Vec<usize>,
    /// The number of loops that repeat it.
    pub depth: usize,
}

impl Plan {
    /// Plans a graph.
    ///
    /// # Errors
    /// If its parameters and constants together exceed one buffer.
    pub fn new(mut graph: Graph) -> Result<Self> {
        graph.check_whole()?;
        graph.copy_logs()?;
        let fills = graph.add_fills(Checkpoint::default(), false)?;
        let touches = Touches::new(&graph);
        let (order, loops) = batches::order(&graph, &touches, fills);
        let memory = MemoryMap::new(&graph, &touches, &order, &loops).map_err(|error| error.at(graph.name()))?;
        let barriers = barriers::between(&touches, &order, &loops, &memory);
        let depths = loops::depths(&loops, order.len());
        let batches = barriers.into_iter().zip(order).zip(depths);
        let batches = batches.map(|((barrier, nodes), depth)| Batch { barrier, nodes, depth }).collect();
        Ok(Self { graph, batches, loops, memory, uses: touches.uses, usages: Box::default() })
    }

    /// The dispatches in one run. Those of a [loop](crate::Repeat) count once, or twice if it swaps views.
    pub fn dispatches(&self) -> usize {
        self.graph.dispatches
    }

    /// The barriers between batches. A run has up to two more, on entry and on exit.
    pub fn barriers(&self) -> usize {
        self.batches.iter().filter(|batch| !batch.barrier.is_empty()).count()
    }

    /// The device memory that each job takes for transients.
    pub fn scratch_bytes(&self) -> u64 {
        self.memory.scratch.iter().sum()
    }

    /// The graph's name.
    pub fn name(&self) -> &str {
        self.graph.name()
    }

    /// The name of `import`, unless it is another graph's.
    pub fn name_of<T>(&self, import: Import<T>) -> Option<&str> {
        self.graph.find(import.id).map(|own| &*own.name)
    }

    /// The usage that a buffer bound to `import` must have been created with. It is empty for an
    /// import that no operation of this graph touches, which need not be bound.
    pub fn usage<T>(&self, import: Import<T>) -> BufferUsage {
        self.graph.find(import.id).map_or(BufferUsage::NONE, |_| self.usages()[import.id.index])
    }

    pub(crate) fn usages(&self) -> &[BufferUsage] {
        self.usages.get_or_init(|| {
            let mut usages = vec![BufferUsage::NONE; self.uses.len()];
            for access in self.graph.nodes.iter().flat_map(|node| &node.accesses) {
                usages[self.graph.index(access.range.resource)] |= access.usage();
            }
            usages
        })
    }

    /// All that the graph does with its transients.
    pub(crate) fn scratch_uses(&self) -> Use {
        let own = self.graph.resources.iter().zip(&self.uses);
        own.filter(|own| matches!(own.0.kind, ResourceKind::Transient(_))).fold(Use::NONE, |all, own| all | *own.1)
    }

    /// The buffer and the offset at which `range` starts.
    pub(crate) fn locate(&self, range: Range) -> (Home, u64) {
        let range = self.graph.resolve(range);
        let (home, base) = self.memory.place(range.resource.index);
        (home, base + range.offset)
    }

    /// The nodes outside loops' bodies, in the order in which they are recorded.
    pub(crate) fn outer_nodes(&self) -> impl Iterator<Item = &Node> {
        self.batches
            .iter()
            .filter(|batch| batch.depth == 0)
            .flat_map(|batch| &batch.nodes)
            .map(|&node| &self.graph.nodes[node])
    }

    /// The barriers on entry and on exit, for a queue that lacks the uses in `lacking`. Unless
    /// `trusted`, declarations are ignored. `shared` is what other programs do with the scratch.
    pub(crate) fn boundary(&self, trusted: bool, lacking: Use, shared: Use) -> (Barrier, Barrier) {
        let mut declared = vec![(Use::ANY, Use::ANY); self.uses.len()];
        for (id, before, after) in self.graph.declarations.iter().filter(|_| trusted) {
            declared[id.index] = (before.without(lacking), after.without(lacking));
        }
        let (mut entry, mut exit) = (Barrier::EMPTY, Barrier::EMPTY);
        let mut scratch = Use::NONE;
        for ((resource, &uses), (before, after)) in self.graph.resources.iter().zip(&self.uses).zip(declared) {
            match resource.kind {
                ResourceKind::Import { .. } | ResourceKind::Image(_) => {
                    entry.enter(before, uses);
                    exit.leave(uses, after);
                }
                ResourceKind::Parameter { .. } => {}
                _ => scratch |= uses,
            }
        }
        // The job's previous run used the same scratch, and no run reads a command before it has written one.
        entry.order(scratch | shared, scratch.without(Use::INDIRECT_COMMAND | Use::COMPUTE_UNIFORM));
        (entry, exit)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("graph", &self.graph.name())
            .field("dispatches", &self.dispatches())
            .field("barriers", &self.barriers())
            .field("scratch_bytes", &self.scratch_bytes())
            .finish()
    }
}

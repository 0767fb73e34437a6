//! [`FlagOffsets`].

mod passes;

pub(super) use self::passes::Offsets;
use crate::error::Result;
use crate::graph::{Arguments, Flags, Graph, Operation, View};

/// Gives each slot the number of flags before it, and counts them all.
///
/// `offsets[i]` is the sum of `flags[0..i]`: where slot `i`'s value lies among those that are
/// present. Flags should be 0 or 1. Larger ones are summed as they are, more slowly.
///
/// ```
/// use ashsift::{FlagOffsets, Gpu, Graph, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let flags = graph.constant("flags", &[1, 0, 1, 1, 0, 1])?;
/// let (offsets, count) = (graph.import("offsets", 6)?, graph.import("count", 1)?);
/// graph.add(FlagOffsets::new(flags, offsets, count))?;
///
/// let results = (gpu.buffer(6)?, gpu.buffer(1)?);
/// Program::new(&gpu, graph)?.job()?.bind(offsets, &results.0)?.bind(count, &results.1)?.run()?;
/// assert_eq!(results.0.read()?, [0, 1, 1, 2, 3, 3]);
/// assert_eq!(results.1.read()?, [4]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct FlagOffsets {
    flags: Flags,
    offsets: View<u32>,
    count: View<u32>,
    start: Option<View<u32>>,
}

impl FlagOffsets {
    /// Writes one offset for each flag, and their sum to `count`.
    pub fn new(flags: impl Into<Flags>, offsets: impl Into<View<u32>>, count: impl Into<View<u32>>) -> Self {
        Self { flags: flags.into(), offsets: offsets.into(), count: count.into(), start: None }
    }

    /// Adds the value in `start` to every offset and to the count. It may be the count itself,
    /// which chains one page of a column to the next.
    pub fn starting_at(self, start: impl Into<View<u32>>) -> Self {
        Self { start: Some(start.into()), ..self }
    }
}

impl Operation for FlagOffsets {
    fn name(&self) -> &str {
        "flag_offsets"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let mut arguments = Arguments::new(graph);
        arguments.input("flags", &self.flags.elements)?;
        arguments.output("offsets", &self.offsets.elements)?;
        let count = arguments.result("count", &self.count)?;
        let mut start = self.start.as_ref().map(|start| arguments.start("start", start, count)).transpose()?;
        let extent = arguments.finish()?;

        if start == Some(count) {
            start = Some(graph.snapshot("start", count)?);
        }
        let offsets = Offsets { offsets: &self.offsets.elements, inclusive: false, start, total: Some(count) };
        offsets.add_for_flags(graph, &self.flags.elements, extent)
    }
}

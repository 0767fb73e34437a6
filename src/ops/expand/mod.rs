//! [`Expand`].

mod passes;

use self::passes::Passes;
use crate::error::Result;
use crate::graph::{Arguments, Elements, Extent, Graph, Operation, View};

/// Gives element `i` so many outputs as `counts[i]` says, in order, and writes `i` to each.
///
/// The time follows the elements and the outputs, however those are divided. If the outputs have too
/// little room, they get what fits, the count is clamped to that, and the run [fails](crate::Job::status).
///
/// ```
/// use ashsift::{Expand, Gpu, Graph, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (tiles_touched, count) = (graph.constant("tiles touched", &[2, 0, 1])?, graph.transient("count", 1)?);
/// let (splats, nth_tiles) = (graph.import("splats", 3)?, graph.import("nth tiles", 3)?);
/// graph.add(Expand::new(tiles_touched, splats, count).with_ranks(nth_tiles))?;
///
/// let results = (gpu.buffer(3)?, gpu.buffer(3)?);
/// Program::new(&gpu, graph)?.job()?.bind(splats, &results.0)?.bind(nth_tiles, &results.1)?.run()?;
/// assert_eq!((results.0.read()?, results.1.read()?), (vec![0, 0, 2], vec![0, 1, 0]));
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Expand {
    counts: Elements,
    sources: Elements,
    ranks: Option<Elements>,
    count: View<u32>,
    needed: Option<View<u32>>,
    bounded: bool,
}

impl Expand {
    /// Writes each output's element to `sources`, and their number to `count`.
    pub fn new(counts: impl Into<View<u32>>, sources: impl Into<View<u32>>, count: impl Into<View<u32>>) -> Self {
        let (counts, sources) = (counts.into().elements, sources.into().elements);
        Self { counts, sources, ranks: None, count: count.into(), needed: None, bounded: false }
    }

    /// Also writes which of its element's outputs each is, from 0. The shorter output says how much room there is.
    pub fn with_ranks(self, ranks: impl Into<View<u32>>) -> Self {
        Self { ranks: Some(ranks.into().elements), ..self }
    }

    /// Drops the outputs that don't fit, without failing the run.
    pub fn bounded(self) -> Self {
        Self { bounded: true, ..self }
    }

    /// The same, and also writes how many outputs there would have been, or `u32::MAX` if more.
    pub fn with_needed_count(self, needed: impl Into<View<u32>>) -> Self {
        Self { needed: Some(needed.into()), ..self.bounded() }
    }
}

impl Operation for Expand {
    fn name(&self) -> &str {
        "expand"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let mut arguments = Arguments::new(graph);
        arguments.input("counts", &self.counts)?;
        arguments.touch("sources", &self.sources, true)?;
        self.ranks.iter().try_for_each(|ranks| arguments.touch("ranks", ranks, true))?;
        let count = arguments.result("count", &self.count)?;
        let needed = self.needed.as_ref().map(|needed| arguments.result("needed count", needed)).transpose()?;
        let extent = arguments.finish()?;

        let room = self.ranks.iter().map(Elements::len).fold(self.sources.len(), u32::min);
        for output in self.ranks.iter().chain([&self.sources]) {
            graph.define(Elements { limit: Some(count), ..output.clone() });
        }
        let status = (!self.bounded).then(|| graph.status(move |[needed, _]| overflow(needed, room))).transpose()?;
        let outputs = Extent { len: room, limit: Some(count) };
        Passes { counts: &self.counts, extent, outputs, needed, status }.add_to(
            graph,
            &self.sources,
            self.ranks.as_ref(),
        )
    }
}

fn overflow(needed: u32, room: u32) -> String {
    format!(
        "the counts add up to {needed}{}, but the outputs hold {room}; make them longer, or call bounded() to drop those that don't fit",
        if needed == u32::MAX { " or more" } else { "" }
    )
}

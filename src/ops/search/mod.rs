//! [`Search`] and [`KeyRanges`].

use super::key::{Key, KeyType};
use crate::error::Result;
use crate::graph::glsl::search::bound;
use crate::graph::{Arguments, Elements, Graph, Operation, Spread, Tiling, View};

/// Finds where each needle would go among sorted [keys](Key), as NumPy's `searchsorted` does.
///
/// The keys and the needles may each have a GPU-side length of their own. The keys must fit one
/// descriptor. If they are not sorted, the positions are unspecified, but never beyond the keys' end.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, Search};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (keys, needles) = (graph.constant("keys", &[1.0f32, 2.0, 2.0])?, graph.constant("needles", &[2.0, 9.0])?);
/// let positions = graph.import("positions", 2)?;
/// graph.add(Search::lower_bound(keys, needles, positions))?;
///
/// let result = gpu.buffer(2)?;
/// Program::new(&gpu, graph)?.job()?.bind(positions, &result)?.run()?;
/// assert_eq!(result.read()?, [1, 3]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Search {
    key: KeyType,
    keys: Elements,
    /// `None` for 0, 1, 2 and so on.
    needles: Option<Elements>,
    positions: Elements,
    upper: bool,
    descending: bool,
}

impl Search {
    /// Writes for each needle how many keys come before it.
    pub fn lower_bound<K: Key>(
        sorted_keys: impl Into<View<K>>,
        needles: impl Into<View<K>>,
        positions: impl Into<View<u32>>,
    ) -> Self {
        Self::of_elements(
            KeyType::of::<K>(),
            sorted_keys.into().elements,
            Some(needles.into().elements),
            positions.into().elements,
            false,
        )
    }

    /// Writes for each needle how many keys come before it or equal it.
    pub fn upper_bound<K: Key>(
        sorted_keys: impl Into<View<K>>,
        needles: impl Into<View<K>>,
        positions: impl Into<View<u32>>,
    ) -> Self {
        Self { upper: true, ..Self::lower_bound(sorted_keys, needles, positions) }
    }

    pub(crate) fn of_elements(
        key: KeyType,
        keys: Elements,
        needles: Option<Elements>,
        positions: Elements,
        upper: bool,
    ) -> Self {
        Self { key, keys, needles, positions, upper, descending: false }
    }

    /// Says that the keys are sorted from the greatest on.
    pub fn descending(self) -> Self {
        Self { descending: true, ..self }
    }
}

impl Operation for Search {
    fn name(&self) -> &str {
        "search"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        graph.check_reach("sorted keys", &self.keys)?;
        let mut arguments = Arguments::new(graph);
        self.needles.iter().try_for_each(|needles| arguments.input("needles", needles))?;
        arguments.output(if self.needles.is_some() { "positions" } else { "offsets" }, &self.positions)?;
        arguments.source("sorted keys", &self.keys)?;
        let extent = arguments.finish()?;

        let (keys, threads) =
            (graph.in_one_span(&self.keys, self.keys.extent(), false)?, graph.tuning().gather.threads);
        let views: Vec<_> = self.needles.iter().chain([&self.positions]).collect();
        let (tiling, variant) =
            (Tiling::new(graph, &views, extent, threads)?, bound::Variant { threads, key: self.key });
        tiling.add_pass(graph, "bounds", (variant, Spread::EVEN), |piece| bound::Call {
            keys: keys.whole(),
            live_keys: self.keys.limit,
            needles: self.needles.as_ref().and_then(|needles| piece.of(needles)),
            positions: piece.of(&self.positions),
            len_of_keys: keys.len(),
            upper: self.upper,
            descending: self.descending,
        })
    }
}

/// Finds the range of each id among sorted ids, such as each tile's or cell's after a sort.
///
/// `offsets[k]` becomes the number of keys below `k`, so those that equal `k` are `offsets[k]..offsets[k + 1]`.
/// For ids in `0..n`, give it `n + 1` offsets. The keys are as for [`Search`].
///
/// ```
/// use ashsift::{Gpu, Graph, KeyRanges, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (cells, offsets) = (graph.constant("cells", &[0, 0, 2])?, graph.import("offsets", 4)?);
/// graph.add(KeyRanges::new(cells, offsets))?;
///
/// let result = gpu.buffer(4)?;
/// Program::new(&gpu, graph)?.job()?.bind(offsets, &result)?.run()?;
/// assert_eq!(result.read()?, [0, 2, 2, 3]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct KeyRanges(Search);

impl KeyRanges {
    /// Writes all of `offsets`.
    pub fn new(sorted_keys: impl Into<View<u32>>, offsets: impl Into<View<u32>>) -> Self {
        Self(Search::of_elements(
            KeyType::of::<u32>(),
            sorted_keys.into().elements,
            None,
            offsets.into().elements,
            false,
        ))
    }
}

impl Operation for KeyRanges {
    fn name(&self) -> &str {
        "key_ranges"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        self.0.add_to(graph)
    }
}

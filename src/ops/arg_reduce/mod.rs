//! [`ArgMin`] and [`ArgMax`].

use super::key::{Key, KeyType};
use crate::error::Result;
use crate::graph::glsl::arg_reduce::{tiles, total};
use crate::graph::{Arguments, Elements, Graph, Operation, Spread, Tiling, View};

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident, $label:literal, $greatest:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[must_use = "an operation does nothing until it is added to a graph"]
        pub struct $name(ArgReduce);

        impl $name {
            /// Writes that index to `index`, or `u32::MAX` if there is no value but NaN.
            pub fn new<K: Key>(values: impl Into<View<K>>, index: impl Into<View<u32>>) -> Self {
                Self(ArgReduce { key: KeyType::of::<K>(), greatest: $greatest, values: values.into().elements, index: index.into() })
            }
        }

        impl Operation for $name {
            fn name(&self) -> &str {
                $label
            }

            fn add_to(&self, graph: &mut Graph) -> Result<()> {
                self.0.add_to(graph)
            }
        }
    )*};
}

operations! {
    /// Finds the first index of the least value, in the order of [`Key`]. NaN is ignored.
    ///
    /// ```
    /// use ashsift::{ArgMax, ArgMin, Gpu, Graph, Program};
    ///
    /// let gpu = Gpu::headless()?;
    /// let mut graph = Graph::new("example", gpu.capabilities());
    /// let (depths, found) = (graph.constant("depths", &[f32::NAN, 2.5, -1.0, -1.0])?, graph.import("found", 2)?);
    /// graph.add(ArgMin::new(&depths, found.slice(..1)?))?;
    /// graph.add(ArgMax::new(&depths, found.slice(1..)?))?;
    ///
    /// let result = gpu.buffer(2)?;
    /// Program::new(&gpu, graph)?.job()?.bind(found, &result)?.run()?;
    /// assert_eq!(result.read()?, [2, 1]);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    ArgMin, "arg_min", false;
    /// Finds the first index of the greatest value, as [`ArgMin`] does that of the least.
    ArgMax, "arg_max", true;
}

#[derive(Clone, Debug)]
pub(crate) struct ArgReduce {
    pub key: KeyType,
    pub greatest: bool,
    pub values: Elements,
    pub index: View<u32>,
}

impl ArgReduce {
    pub fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let mut arguments = Arguments::new(graph);
        arguments.input("values", &self.values)?;
        let index = arguments.result("index", &self.index)?;
        let extent = arguments.finish()?;

        let (tuning, key) = (graph.tuning().tally, self.key);
        let (threads, tile) = (tuning.threads, tuning.threads * tiles::THREAD_ELEMENTS / key.key_words);
        let tiling = Tiling::joined(graph, &[&self.values], extent, tile, tuning.groups)?;
        let (bests, used) = (graph.scratch("bests", tiling.tiles() * 3)?, Some(graph.scratch("used", 1)?));
        tiling.add_pass(graph, "tiles", (tiles::Variant { threads, key }, Spread::EVEN), |piece| tiles::Call {
            values: piece.of(&self.values),
            bests: Some(bests.words(piece.first_tile * 3, piece.tiles * 3)),
            used: used.filter(|_| piece.may_end),
            first_group: piece.first_tile,
            greatest: self.greatest,
        })?;
        graph.add_single(
            "total",
            total::Variant { threads },
            total::Call { bests: Some(bests), used, index: Some(index) },
        )
    }
}

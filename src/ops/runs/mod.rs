//! [`RunLengths`] and [`ReduceByKey`].

mod passes;

pub(crate) use self::passes::Runs;
use super::key::{Key, KeyType};
use super::operator::{OPERATOR_MAX, OPERATOR_MIN, OPERATOR_SUM, Operator, Scalar};
use crate::error::Result;
use crate::graph::{Graph, Operation, View};

/// Finds the runs of adjacent equal [keys](Key), and counts them. On sorted keys, the runs' keys are the distinct ones.
///
/// Each output needs room for a run for each key.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, RunLengths};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (keys, count) = (graph.constant("keys", &[7u32, 7, 3, 7])?, graph.transient("count", 1)?);
/// let (run_keys, lengths) = (graph.import::<u32>("run keys", 4)?, graph.import("lengths", 4)?);
/// graph.add(RunLengths::new(keys, count).with_keys(run_keys).with_lengths(lengths))?;
///
/// let results = (gpu.buffer(4)?, gpu.buffer(4)?);
/// Program::new(&gpu, graph)?.job()?.bind(run_keys, &results.0)?.bind(lengths, &results.1)?.run()?;
/// assert_eq!((results.0.read()?, results.1.read()?), (vec![7, 3, 7, 0], vec![2, 1, 1, 0]));
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct RunLengths<K>(Runs, std::marker::PhantomData<fn() -> K>);

impl<K: Key> RunLengths<K> {
    /// Writes the number of runs to `count`.
    pub fn new(keys: impl Into<View<K>>, count: impl Into<View<u32>>) -> Self {
        Self(Runs::new(KeyType::of::<K>(), keys.into().elements, count.into()), Default::default())
    }

    /// Also writes each run's first key.
    pub fn with_keys(mut self, run_keys: impl Into<View<K>>) -> Self {
        self.0.run_keys = Some(run_keys.into().elements);
        self
    }

    /// Also writes each run's length.
    pub fn with_lengths(mut self, lengths: impl Into<View<u32>>) -> Self {
        self.0.sums = Some(lengths.into().elements);
        self
    }

    /// Also writes where each run starts, and then where the last ends. It needs room for one more than there are keys.
    pub fn with_offsets(mut self, offsets: impl Into<View<u32>>) -> Self {
        self.0.offsets = Some(offsets.into().elements);
        self
    }

    /// Also writes how many such offsets there are, which is one more than the runs. Limit them by this
    /// for [`Sort::within`](crate::Sort::within) and [`SegmentedReduce`](crate::SegmentedReduce).
    pub fn with_offset_count(mut self, offset_count: impl Into<View<u32>>) -> Self {
        self.0.offset_count = Some(offset_count.into());
        self
    }
}

impl<K> Operation for RunLengths<K> {
    fn name(&self) -> &str {
        "run_lengths"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        self.0.add_to(graph)
    }
}

/// Combines the values of each run of adjacent equal [keys](Key), as [`Reduce`](crate::Reduce) combines all.
///
/// It writes each run's first key, its result, and the number of runs. The outputs need room for a run for each key.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, ReduceByKey};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (cells, masses) = (graph.constant("cells", &[4u32, 4, 9])?, graph.constant("masses", &[0.5f32, 1.0, 2.0])?);
/// let (occupied, count) = (graph.transient("occupied", 3)?, graph.transient("count", 1)?);
/// let totals = graph.import("totals", 3)?;
/// graph.add(ReduceByKey::sum(cells, masses, occupied, totals, count))?;
///
/// let result = gpu.buffer(3)?;
/// Program::new(&gpu, graph)?.job()?.bind(totals, &result)?.run()?;
/// assert_eq!(result.slice(..2)?.read()?, [1.5, 2.0]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct ReduceByKey(Runs);

macro_rules! constructors {
    ($($(#[$doc:meta])* $name:ident = $operator:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name<K: Key, T: Scalar>(
            keys: impl Into<View<K>>,
            values: impl Into<View<T>>,
            run_keys: impl Into<View<K>>,
            results: impl Into<View<T>>,
            count: impl Into<View<u32>>,
        ) -> Self {
            Self(Runs {
                values: Some((values.into().elements, Operator::new::<T>($operator))),
                run_keys: Some(run_keys.into().elements),
                sums: Some(results.into().elements),
                ..Runs::new(KeyType::of::<K>(), keys.into().elements, count.into())
            })
        }
    )*};
}

impl ReduceByKey {
    constructors! {
        /// Each run's sum.
        sum = OPERATOR_SUM;
        /// Each run's least value.
        min = OPERATOR_MIN;
        /// Each run's greatest value.
        max = OPERATOR_MAX;
    }
}

impl Operation for ReduceByKey {
    fn name(&self) -> &str {
        "reduce_by_key"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        self.0.add_to(graph)
    }
}

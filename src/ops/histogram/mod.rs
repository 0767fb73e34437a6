//! [`Histogram`].

mod range;

use super::key::{Key, KeyType};
use super::operator::Scalar;
use crate::error::{Error, Result};
use crate::graph::glsl::histogram::check_edges;
use crate::graph::glsl::histogram::count::{self, FROM_EDGES, FROM_IDS, FROM_RANGE, SLOTS, THREAD_ELEMENTS};
use crate::graph::{Arguments, Elements, Extent, Graph, Operation, Spread, Tiling, View, Written};

/// Counts the `u32`, `i32` or `f32` values that fall in each of `counts.len()` bins, and overwrites the counts.
///
/// A bin includes its lower edge, and the last one its upper edge too. NaN and values outside the bins
/// are ignored. The counts must fit one descriptor.
///
/// ```
/// use ashsift::{Gpu, Graph, Histogram, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (values, counts) = (graph.constant("values", &[0.0f32, 0.3, 0.25, 1.0, 7.0])?, graph.import("counts", 4)?);
/// graph.add(Histogram::even(values, 0.0, 1.0, counts))?;
///
/// let result = gpu.buffer(4)?;
/// Program::new(&gpu, graph)?.job()?.bind(counts, &result)?.run()?;
/// assert_eq!(result.read()?, [1, 2, 0, 1]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Histogram {
    key: KeyType,
    values: Elements,
    bins: Bins,
    counts: Elements,
}

#[derive(Clone, Debug)]
pub(crate) enum Bins {
    Ids,
    /// The bits of the lowest edge and the highest.
    Even([u32; 2]),
    Edges(Elements),
}

impl Histogram {
    /// Each integer is its own bin's number, as in NumPy's `bincount`.
    pub fn of_ids<T: Scalar + Key + Ord>(ids: impl Into<View<T>>, counts: impl Into<View<u32>>) -> Self {
        Self::of_elements(KeyType::of::<T>(), ids.into().elements, Bins::Ids, counts.into().elements)
    }

    /// The bins divide `low..=high` evenly.
    ///
    /// An integer's bin is exactly `(value - low) * bins / (high - low)`, rounded down. Floats fall as
    /// among the edges `low + (high - low) * i / bins`, computed in `f64` and rounded to `f32`.
    pub fn even<T: Scalar + Key>(values: impl Into<View<T>>, low: T, high: T, counts: impl Into<View<u32>>) -> Self {
        let bins = Bins::Even([low, high].map(bytemuck::cast));
        Self::of_elements(KeyType::of::<T>(), values.into().elements, bins, counts.into().elements)
    }

    /// A value's bin is that of the last of `edges` at or below it. There is one more edge than bins.
    /// If they ever fall, or one is NaN, the [run fails](crate::Error::Run).
    pub fn with_edges<T: Scalar + Key>(
        values: impl Into<View<T>>,
        edges: impl Into<View<T>>,
        counts: impl Into<View<u32>>,
    ) -> Self {
        let bins = Bins::Edges(edges.into().elements);
        Self::of_elements(KeyType::of::<T>(), values.into().elements, bins, counts.into().elements)
    }

    pub(crate) fn of_elements(key: KeyType, values: Elements, bins: Bins, counts: Elements) -> Self {
        Self { key, values, bins, counts }
    }

    fn check(&self, graph: &mut Graph) -> Result<Extent> {
        let edges = if let Bins::Edges(edges) = &self.bins { Some(edges) } else { None };
        if self.counts.limit.or(edges.and_then(|edges| edges.limit)).is_some() {
            return Err(Error::invalid(
                "the number of bins is fixed, so neither counts nor edges can have a GPU-side length",
            ));
        }
        if let Some(edges) = edges.filter(|edges| edges.len().checked_sub(1) != Some(self.counts.len())) {
            let (edges, bins) = (edges.len(), u64::from(self.counts.len()));
            return Err(Error::invalid(format!("\"edges\" has {edges} elements, but {bins} counts need {}", bins + 1)));
        }
        graph.check_reach("counts", &self.counts)?;
        edges.map_or(Ok(()), |edges| graph.check_reach("edges", edges))?;
        let mut arguments = Arguments::new(graph);
        arguments.input("values", &self.values)?;
        edges.map_or(Ok(()), |edges| arguments.source("edges", edges))?;
        arguments.touch("counts", &self.counts, true)?;
        let extent = arguments.finish()?;
        graph.define(self.counts.clone());
        Ok(extent)
    }
}

impl Operation for Histogram {
    fn name(&self) -> &str {
        "histogram"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let (extent, key, bins) = (self.check(graph)?, self.key, self.counts.len());
        let (binning, call) = match &self.bins {
            Bins::Ids => (FROM_IDS, count::Call::default()),
            Bins::Even(ends) if key.key_float => (FROM_EDGES, range::of_floats(graph, *ends, bins)?),
            Bins::Even(ends) => (FROM_RANGE, range::of_integers(key, *ends, bins)?),
            Bins::Edges(edges) => {
                let edges = graph.in_one_span(edges, edges.extent(), false)?;
                add_check_of_edges(graph, key, &edges)?;
                (FROM_EDGES, count::Call { edges: edges.whole(), ..Default::default() })
            }
        };
        graph.through_one_span(
            Some(&self.counts),
            Written { extent: self.counts.extent(), start: None },
            |graph, counts| {
                let (counts, tuning) = (counts.unwrap_or(&self.counts), graph.tuning().tally);
                graph.fill_elements(counts, counts.extent(), &[0])?;
                let extent = Extent { len: if bins == 0 { 0 } else { extent.len }, ..extent };
                let tiling =
                    Tiling::joined(graph, &[&self.values], extent, tuning.threads * THREAD_ELEMENTS, tuning.groups)?;
                graph.choose([false, true], bins > SLOTS, |graph, claimed| {
                    let variant = count::Variant { threads: tuning.threads, binning, claimed, key };
                    tiling.add_pass(graph, "count", (variant, Spread::EVEN), |piece| count::Call {
                        values: piece.of(&self.values),
                        counts: counts.whole(),
                        bins,
                        ..call
                    })
                })
            },
        )
    }
}

/// No other pass waits for this one, so it adds no barrier between them.
fn add_check_of_edges(graph: &mut Graph, key: KeyType, edges: &Elements) -> Result<()> {
    let status = Some(graph.status(move |[index, bits]| {
        let edge = match (key.key_float, key.key_signed) {
            (true, _) => format!("{:?}", f32::from_bits(bits)),
            (_, true) => (bits as i32).to_string(),
            _ => bits.to_string(),
        };
        format!("the edges must never fall, and none may be NaN, but edge {index} is {edge}")
    })?);
    let threads = graph.tuning().gather.threads;
    let (tiling, variant) = (Tiling::new(graph, &[], edges.extent(), threads)?, check_edges::Variant { threads, key });
    let call = |_: &_| check_edges::Call { edges: edges.whole(), status };
    tiling.add_pass(graph, "check_edges", (variant, Spread::EVEN), call)
}

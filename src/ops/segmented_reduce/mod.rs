//! [`SegmentedReduce`].

use super::operator::{OPERATOR_MAX, OPERATOR_MIN, OPERATOR_SUM, Operator, Scalar};
use super::scan::Scan;
use crate::error::{Error, Result};
use crate::graph::glsl::segmented_reduce::{last, mark, segment};
use crate::graph::{Arguments, Elements, Extent, Flags, Graph, Operation, Piece, Spread, Tiling, View, windows};

/// Combines the values of each segment `offsets[i]..offsets[i + 1]`, as [`Reduce`](crate::Reduce) combines all.
///
/// An empty segment gives the identity, and the offsets need not start at 0. The time follows the
/// values and the segments, however those are divided. It takes scratch of the values' size.
///
/// Each argument may have a GPU-side length of its own. That of the results is a number of segments, and
/// offsets are clamped to that of the values. If they fall, or exceed the values' capacity, the run
/// [fails](crate::Job::status).
///
/// ```
/// use ashsift::{Gpu, Graph, Program, SegmentedReduce};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (values, offsets) = (graph.constant("values", &[1, 2, 3, -4])?, graph.constant("offsets", &[0, 3, 3, 4])?);
/// let sums = graph.import::<i32>("sums", 3)?;
/// graph.add(SegmentedReduce::sum(values, offsets, sums))?;
///
/// let result = gpu.buffer(3)?;
/// Program::new(&gpu, graph)?.job()?.bind(sums, &result)?.run()?;
/// assert_eq!(result.read()?, [6, 0, -4]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct SegmentedReduce {
    pub(crate) operator: Operator,
    pub(crate) values: Elements,
    pub(crate) offsets: Elements,
    pub(crate) results: Elements,
}

impl SegmentedReduce {
    /// Writes each segment's sum to `results`.
    pub fn sum<T: Scalar>(
        values: impl Into<View<T>>,
        offsets: impl Into<View<u32>>,
        results: impl Into<View<T>>,
    ) -> Self {
        let (values, offsets, results) = (values.into().elements, offsets.into().elements, results.into().elements);
        Self { operator: Operator::new::<T>(OPERATOR_SUM), values, offsets, results }
    }

    /// Writes each segment's least value to `results`.
    pub fn min<T: Scalar>(
        values: impl Into<View<T>>,
        offsets: impl Into<View<u32>>,
        results: impl Into<View<T>>,
    ) -> Self {
        Self { operator: Operator::new::<T>(OPERATOR_MIN), ..Self::sum(values, offsets, results) }
    }

    /// Writes each segment's greatest value to `results`.
    pub fn max<T: Scalar>(
        values: impl Into<View<T>>,
        offsets: impl Into<View<u32>>,
        results: impl Into<View<T>>,
    ) -> Self {
        Self { operator: Operator::new::<T>(OPERATOR_MAX), ..Self::sum(values, offsets, results) }
    }

    /// Gives the extent of the segments.
    fn check(&self, graph: &mut Graph) -> Result<Extent> {
        let (segments, most) = (self.offsets.len().saturating_sub(1), graph.capabilities().most_bits());
        if self.results.len() < segments {
            let room = self.results.len();
            return Err(Error::invalid(format!(
                "\"results\" holds {room} elements, but \"offsets\" has {segments} segments"
            )));
        }
        if u64::from(self.values.len()) > most {
            let reason = format!(
                "\"values\" has {} elements, but one descriptor holds a bit for only {most}",
                self.values.len()
            );
            return Err(Error::too_large(reason));
        }
        graph.check_offsets(&self.offsets)?;
        let mut arguments = Arguments::new(graph);
        arguments.source("values", &self.values)?;
        arguments.source("offsets", &self.offsets)?;
        arguments.touch("results", &self.results, true)?;
        let limit = arguments.finish()?.limit;
        if self.offsets.limit.is_none() {
            graph.define(Elements { limit, ..self.results.part(0, segments) });
        }
        // Where the offsets alone are limited, their length is one too many, which does no harm.
        Ok(Extent { len: segments, limit: limit.or(self.offsets.limit) })
    }
}

impl Operation for SegmentedReduce {
    fn name(&self) -> &str {
        "segmented_reduce"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let (extent, values, threads) = (self.check(graph)?, self.values.len(), graph.tuning().gather.threads);
        let [starts, ends] = [0, 1].map(|first| self.offsets.part(first.min(extent.len), extent.len));
        let tiling = Tiling::new(graph, &[&starts, &ends, &self.results], extent, threads)?;
        let segment = |piece: &Piece| segment::Call {
            starts: piece.of(&starts),
            ends: piece.of(&ends),
            live_offsets: self.offsets.limit,
            live_values: self.values.limit,
            values,
        };

        let marks = graph.zeroed_scratch("marks", u64::from(values.div_ceil(32)) * 4)?;
        let status = Some(graph.status_of_offsets("values", values)?);
        let call = |piece: &Piece| mark::Call { marks: Some(marks), status, segment: segment(piece) };
        tiling.add_pass(graph, "mark", (mark::Variant { threads }, Spread::EVEN), call)?;

        let (sums, flags) = (
            graph.scratch_like("sums", &self.values, values)?,
            Flags::packed(View::of_words(marks), 0, values as usize)?,
        );
        let scan = Scan::of_elements(self.operator, self.values.clone(), sums.clone());
        graph.add(scan.inclusive().segmented(flags))?;

        let (launches, windows) = (tiling.launches(graph, Spread::EVEN)?, windows(graph, &[&sums])?);
        let variant = last::Variant { threads, operator: self.operator };
        graph.add_windowed_pass("last", variant, &launches, &windows, |piece, window| last::Call {
            sums: window.of(&sums),
            results: piece.of(&self.results),
            window_first: window.first,
            window_len: window.len,
            segment: segment(piece),
        })
    }
}

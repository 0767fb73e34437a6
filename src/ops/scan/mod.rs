//! [`Scan`].

mod passes;

use self::passes::Passes;
use super::operator::{OPERATOR_MAX, OPERATOR_MIN, OPERATOR_SUM, Operator, Scalar};
use crate::error::{Error, Result};
use crate::graph::{Arguments, Elements, Flags, Graph, Operation, Range, View};

/// Gives each element the sum, minimum or maximum of those before it.
///
/// A scan is exclusive unless you make it [`inclusive`](Self::inclusive): it starts from the
/// identity, which [`Reduce`](crate::Reduce) lists along with the rules for floats. Input and
/// output may be the same view, but may not otherwise overlap.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, Scan};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let values = graph.import::<u32>("values", 5)?;
/// let starts = graph.constant("starts", &[0, 0, 0, 1, 0])?;
/// graph.add(Scan::sum(values, values).inclusive().segmented(starts))?;
///
/// let buffer = gpu.upload(&[1, 2, 3, 4, 5])?;
/// Program::new(&gpu, graph)?.job()?.bind(values, &buffer)?.run()?;
/// assert_eq!(buffer.read()?, [1, 3, 6, 4, 9]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Scan<T> {
    operator: Operator,
    input: View<T>,
    output: View<T>,
    inclusive: bool,
    monotonic: bool,
    segment_flags: Option<Flags>,
    total: Option<View<T>>,
}

impl<T: Scalar> Scan<T> {
    /// Writes the running sum of `input` to `output`.
    pub fn sum(input: impl Into<View<T>>, output: impl Into<View<T>>) -> Self {
        Self::new(OPERATOR_SUM, input.into(), output.into())
    }

    /// Writes the running minimum of `input` to `output`.
    pub fn min(input: impl Into<View<T>>, output: impl Into<View<T>>) -> Self {
        Self::new(OPERATOR_MIN, input.into(), output.into())
    }

    /// Writes the running maximum of `input` to `output`.
    pub fn max(input: impl Into<View<T>>, output: impl Into<View<T>>) -> Self {
        Self::new(OPERATOR_MAX, input.into(), output.into())
    }

    fn new(operator: u32, input: View<T>, output: View<T>) -> Self {
        Self {
            operator: Operator::new::<T>(operator),
            input,
            output,
            inclusive: false,
            monotonic: false,
            segment_flags: None,
            total: None,
        }
    }

    /// Makes each result include its own element.
    pub fn inclusive(self) -> Self {
        Self { inclusive: true, ..self }
    }

    /// Restarts the scan at every element whose flag is nonzero.
    pub fn segmented(mut self, segment_flags: impl Into<Flags>) -> Self {
        self.operator.segmented = true;
        Self { segment_flags: Some(segment_flags.into()), ..self }
    }

    /// Also writes the combination of all elements, or the identity if there are none. In a
    /// segmented scan it covers the last segment.
    pub fn with_total(self, total: impl Into<View<T>>) -> Self {
        Self { total: Some(total.into()), ..self }
    }
}

impl Scan<u32> {
    /// For words of whichever type `operator` says.
    pub(crate) fn of_elements(operator: Operator, input: Elements, output: Elements) -> Self {
        Self { operator, ..Self::sum(View::from_elements(input), View::from_elements(output)) }
    }

    pub(crate) fn of_scratch(operator: Operator, input: Range, output: Range) -> Self {
        Self::of_elements(operator, Elements::of(input, 4), Elements::of(output, 4))
    }
}

impl Scan<f32> {
    /// Makes a sum of weights fit for sampling: it never falls, stays level at a zero, and its
    /// [total](Self::with_total) is its last inclusive value. In a plain sum, rounding can break all three.
    ///
    /// It takes about twice the time, and scratch of the input's size. An element that is negative
    /// or NaN [fails the run](crate::Job::status). A sum beyond `f32::MAX` is infinite, as in a plain one.
    ///
    /// ```
    /// # use ashsift::{Gpu, Graph, Program, Scan};
    /// # let gpu = Gpu::headless()?;
    /// let mut graph = Graph::new("example", gpu.capabilities());
    /// let (weights, cdf) = (graph.constant("weights", &[0.5, 0.0, 1.5])?, graph.import("cdf", 3)?);
    /// graph.add(Scan::sum(weights, cdf).inclusive().monotonic())?;
    ///
    /// let buffer = gpu.buffer(3)?;
    /// Program::new(&gpu, graph)?.job()?.bind(cdf, &buffer)?.run()?;
    /// assert_eq!(buffer.read()?, [0.5, 0.5, 2.0]);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    pub fn monotonic(self) -> Self {
        Self { monotonic: true, ..self }
    }
}

impl<T: Scalar> Operation for Scan<T> {
    fn name(&self) -> &str {
        "scan"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        if self.monotonic && self.operator.operator != OPERATOR_SUM {
            return Err(Error::invalid("only a sum can be made monotonic; a running minimum or maximum is exact"));
        }
        let (input, output) = (&self.input.elements, &self.output.elements);
        let flags = self.segment_flags.as_ref().map(|flags| &flags.elements);
        let in_place = input.is_replaced_by(output);

        let mut arguments = Arguments::new(graph);
        if in_place {
            arguments.in_place(["input", "output"], input, output)?;
        } else {
            arguments.input("input", input)?;
            arguments.output("output", output)?;
        }
        if let Some(flags) = flags {
            arguments.input("segment_flags", flags)?;
        }
        let total = self.total.as_ref().map(|total| arguments.result("total", total)).transpose()?;
        let extent = arguments.finish()?;

        let Self { operator, inclusive, .. } = *self;
        let passes = Passes { operator, input, output, flags, extent, total, inclusive, in_place, weights: None };
        if self.monotonic { passes.add_monotonic(graph) } else { passes.add_to(graph) }
    }
}

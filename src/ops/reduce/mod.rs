//! [`Reduce`].

mod passes;
mod wide;

use self::passes::Passes;
pub(crate) use self::wide::wide_sum;
use super::operator::{OPERATOR_MAX, OPERATOR_MIN, OPERATOR_SUM, Operator, Scalar};
use crate::error::Result;
use crate::graph::{Arguments, Elements, Graph, Operation, View};

/// Combines all elements into one: their sum, minimum or maximum.
///
/// Integer sums wrap. Float sums repeat bit for bit for one program on one device, and are within
/// (1024 + n / 1024 + chunks) × 2⁻²⁴ of the sum of their n elements' magnitudes. Float minima
/// and maxima ignore NaN, and order -0 before +0. No elements give the identity: +0, or the type's greatest value for a
/// minimum and its least for a maximum, which for floats are the infinities.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, Reduce};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let depths = graph.constant("depths", &[2.5, f32::NAN, -1.0])?;
/// let range = graph.import::<f32>("range", 2)?;
/// graph.add(Reduce::min(&depths, range.slice(..1)?))?;
/// graph.add(Reduce::max(&depths, range.slice(1..)?))?;
///
/// let result = gpu.buffer(2)?;
/// Program::new(&gpu, graph)?.job()?.bind(range, &result)?.run()?;
/// assert_eq!(result.read()?, [-1.0, 2.5]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Reduce<T> {
    operator: Operator,
    input: View<T>,
    result: View<T>,
}

impl<T: Scalar> Reduce<T> {
    /// Writes the sum of `input` to `result`.
    pub fn sum(input: impl Into<View<T>>, result: impl Into<View<T>>) -> Self {
        Self::new(OPERATOR_SUM, input.into(), result.into())
    }

    /// Writes the least element of `input` to `result`.
    pub fn min(input: impl Into<View<T>>, result: impl Into<View<T>>) -> Self {
        Self::new(OPERATOR_MIN, input.into(), result.into())
    }

    /// Writes the greatest element of `input` to `result`.
    pub fn max(input: impl Into<View<T>>, result: impl Into<View<T>>) -> Self {
        Self::new(OPERATOR_MAX, input.into(), result.into())
    }

    fn new(operator: u32, input: View<T>, result: View<T>) -> Self {
        Self { operator: Operator::new::<T>(operator), input, result }
    }
}

impl Reduce<u32> {
    /// For words of whichever type `operator` says.
    pub(crate) fn of_elements(operator: Operator, input: Elements, result: Elements) -> Self {
        Self { operator, input: View::from_elements(input), result: View::from_elements(result) }
    }
}

impl<T: Scalar> Operation for Reduce<T> {
    fn name(&self) -> &str {
        "reduce"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let input = &self.input.elements;
        let mut arguments = Arguments::new(graph);
        arguments.input("input", input)?;
        let result = arguments.result("result", &self.result)?;
        let extent = arguments.finish()?;
        Passes { operator: self.operator, input, extent, result }.add_to(graph)
    }
}

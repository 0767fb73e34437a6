//! [`Scatter`].

use bytemuck::Pod;

use super::columns::check_size;
use super::operator::{OPERATOR_MAX, OPERATOR_MIN, OPERATOR_SUM, Operator, Scalar};
use crate::error::Result;
use crate::graph::glsl::scatter::{combine, indices, place};
use crate::graph::{Arguments, Elements, Extent, Graph, Operation, Piece, Range, Spread, Tiling, View};

/// Writes each of `values` to the slot of `target` that its index names, or combines it with what is there.
///
/// An index beyond the target is dropped, and other slots keep their values. The target may have a
/// GPU-side length of its own, and must fit one descriptor.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, Scatter};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (values, indices) = (graph.constant("values", &[1u32, 2, 3, 4])?, graph.constant("indices", &[2, 0, 2, 9])?);
/// let (last, sums) = (graph.import("last", 3)?, graph.import("sums", 3)?);
/// graph.add(Scatter::new(&values, &indices, last))?;
/// graph.add(Scatter::sum(&values, &indices, sums))?;
///
/// let results = (gpu.upload(&[10; 3])?, gpu.upload(&[10; 3])?);
/// Program::new(&gpu, graph)?.job()?.bind(last, &results.0)?.bind(sums, &results.1)?.run()?;
/// assert_eq!((results.0.read()?, results.1.read()?), (vec![2, 10, 3], vec![12, 10, 14]));
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Scatter {
    values: Elements,
    indices: Elements,
    target: Elements,
    operator: Option<Operator>,
    distinct: bool,
}

impl Scatter {
    /// Replaces the slots. Of equal indices the last wins, on every device. Elements are of any `Pod`
    /// type whose size is a multiple of 4 bytes, up to 256.
    pub fn new<T: Pod>(values: impl Into<View<T>>, indices: impl Into<View<u32>>, target: impl Into<View<T>>) -> Self {
        Self::of_elements(None, [values.into().elements, indices.into().elements, target.into().elements])
    }

    pub(crate) fn of_elements(operator: Option<Operator>, [values, indices, target]: [Elements; 3]) -> Self {
        Self { values, indices, target, operator, distinct: false }
    }

    /// Adds `u32` or `i32` values to the slots. Sums wrap.
    pub fn sum<T: Scalar + Ord>(
        values: impl Into<View<T>>,
        indices: impl Into<View<u32>>,
        target: impl Into<View<T>>,
    ) -> Self {
        Self { operator: Some(Operator::new::<T>(OPERATOR_SUM)), ..Self::new(values, indices, target) }
    }

    /// Lowers the slots to the values.
    pub fn min<T: Scalar + Ord>(
        values: impl Into<View<T>>,
        indices: impl Into<View<u32>>,
        target: impl Into<View<T>>,
    ) -> Self {
        Self { operator: Some(Operator::new::<T>(OPERATOR_MIN)), ..Self::new(values, indices, target) }
    }

    /// Raises the slots to the values.
    pub fn max<T: Scalar + Ord>(
        values: impl Into<View<T>>,
        indices: impl Into<View<u32>>,
        target: impl Into<View<T>>,
    ) -> Self {
        Self { operator: Some(Operator::new::<T>(OPERATOR_MAX)), ..Self::new(values, indices, target) }
    }

    /// Promises that no two indices within the target are equal, which saves the two passes and the word
    /// for each slot that find the last. If two are, their slot gets words of either.
    pub fn distinct(self) -> Self {
        Self { distinct: true, ..self }
    }

    fn indices_call(&self, piece: &Piece) -> indices::Call {
        indices::Call { indices: piece.of(&self.indices), live_slots: self.target.limit, slots: self.target.len() }
    }

    /// Without `values`, it combines the elements' own indices. Without an operator, it clears the slots.
    fn combine(
        &self,
        graph: &mut Graph,
        extent: Extent,
        operator: Option<Operator>,
        values: Option<&Elements>,
        target: Option<Range>,
    ) -> Result<()> {
        let tuning = graph.tuning().gather;
        let tiling = Tiling::new(
            graph,
            &[&self.indices, values.unwrap_or(&self.indices)],
            extent,
            tuning.threads * tuning.words,
        )?;
        let (resets, operator) = (operator.is_none(), operator.unwrap_or(Operator::COUNT));
        let variant = combine::Variant {
            threads: tuning.threads,
            resets,
            operator,
            indices: indices::Variant { words: tuning.words },
        };
        tiling.add_pass(graph, "combine", (variant, Spread::EVEN), |piece| combine::Call {
            values: values.and_then(|values| piece.of(values)),
            target,
            indices: self.indices_call(piece),
        })
    }

    fn replace(&self, graph: &mut Graph, extent: Extent, target: Option<Range>) -> Result<()> {
        let owners = (!self.distinct).then(|| graph.scratch("owners", self.target.len())).transpose()?;
        for operator in [None, Some(Operator::new::<u32>(OPERATOR_MAX))].into_iter().filter(|_| !self.distinct) {
            self.combine(graph, extent, operator, None, owners)?;
        }
        let (tuning, width) = (graph.tuning().gather, self.values.width());
        let tiling =
            Tiling::scaled(graph, &[&self.indices, &self.values], extent, tuning.threads * tuning.words, width)?;
        let variant =
            place::Variant { threads: tuning.threads, width, indices: indices::Variant { words: tuning.words } };
        tiling.add_pass(graph, "place", (variant, Spread::EVEN), |piece| place::Call {
            values: piece.of(&self.values),
            owners,
            target,
            indices: self.indices_call(piece),
        })
    }
}

impl Operation for Scatter {
    fn name(&self) -> &str {
        "scatter"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        check_size("values", &self.values, "Scatter")?;
        self.values.check_fits(&self.target, ["values", "target"])?;
        graph.check_reach("target", &self.target)?;
        let mut arguments = Arguments::new(graph);
        arguments.input("values", &self.values)?;
        arguments.input("indices", &self.indices)?;
        arguments.target("target", &self.target)?;
        let extent = arguments.finish()?;

        let span = graph.in_one_span(&self.target, self.target.extent(), false)?;
        match self.operator {
            None => self.replace(graph, extent, span.whole()),
            operator => self.combine(graph, extent, operator, Some(&self.values), span.whole()),
        }?;
        graph
            .when(self.target.is_chunked(), |graph| {
                graph.copy_elements(&span, &self.target, self.target.extent(), None)
            })
            .map(drop)
    }
}

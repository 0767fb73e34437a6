//! [`Reduce`].

use super::direct::Direct;
use super::operator::{Operator, Scalar};
use super::prefix::{Prefix, TileSums};
use crate::abi::{operator, option};
use crate::error::Result;
use crate::graph::{Arguments, Builtin, Graph, Operation, Spread, Tiling, View, slot};
use crate::tuning::Tuning;

/// The most tiles for one workgroup. It bounds the loop, which lavapipe ends after 65,535 turns.
const MAX_TILES_PER_GROUP: u32 = 32;

/// Combines all elements into one: their sum, minimum or maximum.
///
/// Integer sums wrap. Float sums repeat bit for bit for one program on one device. Float minima
/// and maxima ignore NaN. No elements give the identity: 0, or the type's greatest value for a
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
        Self::new(operator::SUM, input.into(), result.into())
    }

    /// Writes the least element of `input` to `result`.
    pub fn min(input: impl Into<View<T>>, result: impl Into<View<T>>) -> Self {
        Self::new(operator::MIN, input.into(), result.into())
    }

    /// Writes the greatest element of `input` to `result`.
    pub fn max(input: impl Into<View<T>>, result: impl Into<View<T>>) -> Self {
        Self::new(operator::MAX, input.into(), result.into())
    }

    fn new(operator: u32, input: View<T>, result: View<T>) -> Self {
        Self { operator: Operator::new::<T>(operator), input, result }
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

        let capabilities = graph.capabilities();
        let tuning = capabilities.tuning();
        let direct = Direct::new(&tuning, self.operator.is_exact());
        let shader = |builtin: Builtin, tuning: &Tuning| self.operator.specialize(builtin.shader(tuning));
        let [sum_tiles, sum_all] = [Builtin::TileSums, Builtin::ReduceTotal].map(|builtin| shader(builtin, &tuning));
        let sum_at_once = match direct.tuning.board {
            Some(_) => direct.specialize(shader(Builtin::TileSums, &direct.tuning)),
            None => sum_tiles.clone(),
        };
        let tiling_for = |tuning: &Tuning, groups: u32| {
            let per_group = extent.len.div_ceil(tuning.tile()).div_ceil(groups).clamp(1, MAX_TILES_PER_GROUP);
            Tiling::new(&capabilities, &[input], extent, tuning.tile() * per_group)
        };

        let (groups, tiles) =
            direct.tuning.board.map_or((1, tuning.direct_tiles), |own| (own.groups, own.reduce_tiles));
        let tiling = tiling_for(&direct.tuning, groups);
        if extent.len.div_ceil(direct.tuning.tile()) <= tiles && (tiling.fits(1) || direct.has_board(&tiling)) {
            let mut dispatches = tiling.dispatches(graph, Spread::of_tiles(&direct.tuning), |piece, dispatch| {
                dispatch.bind(slot::INPUT, piece.of(input)).bind_optional(slot::TOTAL, option::TOTAL, Some(result));
            })?;
            direct.attach(graph, &tiling, &mut dispatches)?;
            graph.add_pass("total", sum_at_once, dispatches);
            graph.reserve(sum_tiles);
            graph.reserve(sum_all);
            Prefix::reserve(graph, self.operator);
            return Ok(());
        }

        graph.reserve(sum_at_once);
        let tiling = tiling_for(&tuning, tuning.reduce_groups);
        let sums = TileSums::new(graph, &tiling, self.operator)?;
        let dispatches = tiling.dispatches(graph, Spread::of_tiles(&tuning), |piece, dispatch| {
            dispatch.bind(slot::INPUT, piece.of(input)).bind(slot::SUMS, sums.of(piece));
        })?;
        graph.add_pass("tile sums", sum_tiles, dispatches);
        // Only one workgroup reads the sums, so it can afford many more than a scan's can.
        let prefix = sums.into_prefix(graph, tuning.reduce_groups * 2)?;
        let dispatches = tiling.end_dispatches(|piece, dispatch| {
            prefix.bind(piece, dispatch);
            dispatch.bind(slot::TOTAL, result);
        });
        graph.add_pass("total", sum_all, dispatches);
        Ok(())
    }
}

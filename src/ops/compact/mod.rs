//! [`Compact`].

mod passes;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bytemuck::Pod;

pub(super) use self::passes::Placement;
use super::columns::{Column, names_of};
use super::mask::{Counting, Source};
use crate::error::{Error, Result};
use crate::graph::{Arguments, Elements, Flags, Graph, Operation, View};
use crate::kernel::{Kernel, Predicate};

/// Keeps, in order, the elements whose flag is nonzero, and counts them.
///
/// Elements are of any `Pod` type whose size is a multiple of 4 bytes, up to 256. The count can go
/// straight into an indirect command, or limit the views of later operations.
///
/// ```
/// use ashsift::{Compact, Gpu, Graph, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let values = graph.constant("values", &[0.5f32, 1.5, 2.5, 3.5])?;
/// let flags = graph.constant("flags", &[0, 1, 0, 1])?;
/// let (kept, count) = (graph.import("kept", 4)?, graph.import("count", 1)?);
/// graph.add(Compact::new(values, flags, kept, count))?;
///
/// let results = (gpu.buffer(4)?, gpu.buffer(1)?);
/// Program::new(&gpu, graph)?.job()?.bind(kept, &results.0)?.bind(count, &results.1)?.run()?;
/// assert_eq!(results.1.read()?, [2]);
/// assert_eq!(results.0.slice(..2)?.read()?, [1.5, 3.5]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Compact {
    keeps: Keeps,
    columns: Vec<Column>,
    count: View<u32>,
    start: Option<View<u32>>,
    passed: Option<View<u32>>,
    bounded: bool,
}

#[derive(Clone, Debug)]
enum Keeps {
    Flagged(Flags),
    Chosen(Arc<AssertUnwindSafe<Kernel>>),
}

impl Compact {
    /// Writes the kept elements of `input` to `output`, and their number to `count`.
    pub fn new<T: Pod>(
        input: impl Into<View<T>>,
        flags: impl Into<Flags>,
        output: impl Into<View<T>>,
        count: impl Into<View<u32>>,
    ) -> Self {
        Self::without_columns(flags.into(), count.into()).with_column(input, output)
    }

    /// Writes the indices of the nonzero flags to `indices`, and their number to `count`.
    pub fn indices(flags: impl Into<Flags>, indices: impl Into<View<u32>>, count: impl Into<View<u32>>) -> Self {
        Self::without_columns(flags.into(), count.into()).with_indices(indices)
    }

    /// Like [`new`](Self::new), with GLSL in place of flags. The `predicate` has a cell for each element, and a
    /// `bool keep` that starts as `false`. It takes any arguments, and what it outputs can be a column.
    ///
    /// On a desktop GPU it moves the elements itself, so they are read once. `docs/operations.md` says when.
    ///
    #[cfg_attr(feature = "shaderc", doc = "```")]
    #[cfg_attr(not(feature = "shaderc"), doc = "```no_run")]
    /// use ashsift::{Compact, Gpu, Kernel};
    ///
    /// let gpu = Gpu::headless()?;
    /// let (ages, young, count) = (gpu.upload(&[0.5f32, 7.0, 2.5])?, gpu.buffer(3)?, gpu.buffer(1)?);
    /// let is_young = Kernel::new("is young", 3, "keep = age < 5.0;").input("age", &ages);
    /// gpu.run(Compact::filter(&ages, is_young, &young, &count))?;
    /// assert_eq!((count.read()?, young.slice(..2)?.read()?), (vec![2], vec![0.5, 2.5]));
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    pub fn filter<T: Pod>(
        input: impl Into<View<T>>,
        predicate: Kernel,
        output: impl Into<View<T>>,
        count: impl Into<View<u32>>,
    ) -> Self {
        Self::of(Keeps::Chosen(Arc::new(AssertUnwindSafe(predicate))), count.into()).with_column(input, output)
    }

    /// Writes the indices of the cells that the [`predicate`](Self::filter) keeps, and their number.
    pub fn filter_indices(predicate: Kernel, indices: impl Into<View<u32>>, count: impl Into<View<u32>>) -> Self {
        Self::of(Keeps::Chosen(Arc::new(AssertUnwindSafe(predicate))), count.into()).with_indices(indices)
    }

    pub(crate) fn without_columns(flags: Flags, count: View<u32>) -> Self {
        Self::of(Keeps::Flagged(flags), count)
    }

    fn of(keeps: Keeps, count: View<u32>) -> Self {
        Self { keeps, columns: Vec::new(), count, start: None, passed: None, bounded: false }
    }

    /// Compacts another input by the same flags, which are scanned only once.
    pub fn with_column<T: Pod>(self, input: impl Into<View<T>>, output: impl Into<View<T>>) -> Self {
        self.with(Column { input: Some(input.into().elements), output: output.into().elements })
    }

    /// Also writes the index that each kept element had.
    pub fn with_indices(self, indices: impl Into<View<u32>>) -> Self {
        self.with(Column { input: None, output: indices.into().elements })
    }

    pub(crate) fn with(mut self, column: Column) -> Self {
        self.columns.push(column);
        self
    }

    /// Allows outputs that are shorter than the input. They receive the first elements that fit
    /// the shortest of them, and the count is clamped to match.
    ///
    /// ```
    /// # use ashsift::{Compact, Gpu, Graph, Program};
    /// # let gpu = Gpu::headless()?;
    /// let mut graph = Graph::new("example", gpu.capabilities());
    /// let flags = graph.constant("flags", &[0, 1, 0, 1, 1])?;
    /// let results = graph.import::<u32>("results", 4)?;
    /// let (indices, count, passed) = (results.slice(..2)?, results.slice(2..3)?, results.slice(3..)?);
    /// graph.add(Compact::indices(flags, indices, count).bounded().with_passed_count(passed))?;
    ///
    /// let buffer = gpu.buffer(4)?;
    /// Program::new(&gpu, graph)?.job()?.bind(results, &buffer)?.run()?;
    /// assert_eq!(buffer.read()?, [1, 3, 2, 3]);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    pub fn bounded(self) -> Self {
        Self { bounded: true, ..self }
    }

    /// Also writes how many flags were nonzero, whether or not their elements fitted. It does
    /// not include the position of [`starting_at`](Self::starting_at).
    pub fn with_passed_count(self, passed: impl Into<View<u32>>) -> Self {
        Self { passed: Some(passed.into()), ..self }
    }

    /// Appends: the kept elements go from the position in `start` on, and the count includes
    /// that position. It may be the count itself. If they don't all fit, the run
    /// [fails](crate::Job::status), unless the outputs are [`bounded`](Self::bounded).
    pub fn starting_at(self, start: impl Into<View<u32>>) -> Self {
        Self { start: Some(start.into()), ..self }
    }
}

impl Operation for Compact {
    fn name(&self) -> &str {
        "compact"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let names = names_of(&self.columns, "Compact")?;
        let inputs: Vec<_> = self.columns.iter().filter_map(|column| column.input.as_ref()).collect();
        let (lead, flags, predicate) = match &self.keeps {
            Keeps::Flagged(flags) => ("flags", flags.elements.clone(), None),
            Keeps::Chosen(kernel) => {
                let limited = inputs.iter().copied().find(|input| input.limit.is_some());
                let predicate = graph.scope(kernel.name(), |graph| Predicate::new(graph, kernel, limited))?;
                ("the predicate's grid", predicate.flags.clone(), Some(predicate))
            }
        };
        let mut arguments = Arguments::new(graph);
        arguments.input(lead, &flags)?;
        predicate.iter().try_for_each(|own| own.note_views(&mut arguments))?;
        for (column, (input_name, output_name)) in self.columns.iter().zip(&names) {
            if let Some(input) = &column.input {
                arguments.input(input_name, input)?;
            }
            if self.bounded {
                arguments.touch(output_name, &column.output, true)?;
            } else {
                arguments.room(output_name, &column.output, 0).map_err(|mut error| {
                    if let (Error::Invalid { reason, .. }, true) = (&mut error, column.output.len() < flags.len()) {
                        *reason += "; to drop what doesn't fit, call bounded()";
                    }
                    error
                })?;
            }
        }
        let count = arguments.result("count", &self.count)?;
        let passed = self.passed.as_ref().map(|passed| arguments.result("passed count", passed)).transpose()?;
        let mut start = self.start.as_ref().map(|start| arguments.start("start", start, count)).transpose()?;
        // An append keeps what lies before its start.
        let outputs = |limit| self.columns.iter().map(move |column| Elements { limit, ..column.output.clone() });
        outputs(start).filter(|_| start.is_some()).for_each(|earlier| arguments.reads(&earlier));
        let extent = arguments.finish()?;
        outputs(Some(count)).for_each(|kept| graph.define(kept));

        if start == Some(count) {
            start = Some(graph.snapshot("start", count)?);
        }
        let furthest = if start.is_some() { u32::MAX } else { extent.len };
        let room = self.columns.iter().map(|column| column.output.len()).fold(furthest, u32::min);

        let (tuning, is_narrow) = (graph.tuning(), inputs.iter().all(|input| input.width() == 1));
        let threads = if is_narrow { tuning.compact.threads } else { tuning.tiles.threads };
        let can_overflow = start.is_some() && !self.bounded;
        let status = can_overflow.then(|| graph.status(move |numbers| overflow(numbers, room))).transpose()?;
        let placement = Placement { room, start, count, passed, status };
        let source = Source { flags: &flags, counting: Counting::Nonzero, views: &inputs, extent, threads };
        let by_flags =
            |graph: &mut Graph| source.with_mask(graph, |graph, mask| placement.keep(graph, mask, &self.columns));
        let Some(predicate) = predicate else { return by_flags(graph) };
        let columns: Vec<_> = self.columns.iter().map(|column| (column.input.as_ref(), &column.output)).collect();
        predicate.add(graph, (start.is_none() && passed.is_none()).then_some((&columns, count)), by_flags)
    }
}

fn overflow([start, kept]: [u32; 2], room: u32) -> String {
    format!(
        "{kept} elements were to be appended after {start}, but the output holds {room}; \
         make it longer, or call bounded() to drop those that don't fit"
    )
}

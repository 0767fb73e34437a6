//! [`Partition`].

mod passes;

use bytemuck::Pod;

use self::passes::Passes;
use super::columns::{Column, names_of};
use crate::error::{Error, Result};
use crate::graph::{Arguments, DrawCommand, Elements, Graph, Operation, View};

/// Moves each element to the bucket that its id names, and keeps the order within each.
///
/// There are `offsets.len() - 1` buckets, and bucket `b` gets `offsets[b]..offsets[b + 1]` of the output.
/// An element whose id names no bucket is dropped. Elements are as for [`Compact`](crate::Compact). With
/// more than four buckets, the ids must fit one descriptor.
///
/// ```
/// use ashsift::{DrawIndirectCommand, Gpu, Graph, Partition, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (rocks, levels) = (graph.constant("rocks", &[10u32, 11, 12, 13])?, graph.constant("levels", &[1, 0, 9, 1])?);
/// let (grouped, offsets) = (graph.import("grouped", 4)?, graph.transient("offsets", 3)?);
/// let draws = graph.import::<DrawIndirectCommand>("draws", 2)?;
/// graph.add(Partition::new(rocks, levels, grouped, offsets).with_draws(draws))?;
///
/// let results = (gpu.buffer(4)?, gpu.buffer(2)?);
/// Program::new(&gpu, graph)?.job()?.bind(grouped, &results.0)?.bind(draws, &results.1)?.run()?;
/// assert_eq!(results.0.slice(..3)?.read()?, [11, 10, 13]);
/// let second = results.1.read()?[1];
/// assert_eq!((second.first_instance, second.instance_count), (1, 2));
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Partition {
    ids: Elements,
    columns: Vec<Column>,
    offsets: Elements,
    draws: Option<Elements>,
}

impl Partition {
    /// Writes the elements of `input` to `output`, by their `ids`.
    pub fn new<T: Pod>(
        input: impl Into<View<T>>,
        ids: impl Into<View<u32>>,
        output: impl Into<View<T>>,
        offsets: impl Into<View<u32>>,
    ) -> Self {
        Self::without_columns(ids.into(), offsets.into()).with_column(input, output)
    }

    /// Writes the index of each id to `indices`, by bucket.
    pub fn indices(ids: impl Into<View<u32>>, indices: impl Into<View<u32>>, offsets: impl Into<View<u32>>) -> Self {
        Self::without_columns(ids.into(), offsets.into()).with_indices(indices)
    }

    fn without_columns(ids: View<u32>, offsets: View<u32>) -> Self {
        Self { ids: ids.elements, columns: Vec::new(), offsets: offsets.elements, draws: None }
    }

    /// Moves another input by the same ids.
    pub fn with_column<T: Pod>(mut self, input: impl Into<View<T>>, output: impl Into<View<T>>) -> Self {
        self.columns.push(Column { input: Some(input.into().elements), output: output.into().elements });
        self
    }

    /// Also writes the index that each element had.
    pub fn with_indices(mut self, indices: impl Into<View<u32>>) -> Self {
        self.columns.push(Column { input: None, output: indices.into().elements });
        self
    }

    /// Also writes each bucket's start and length to the `first_instance` and `instance_count` of its
    /// command, and leaves the other fields alone. To draw those, a device needs `drawIndirectFirstInstance`.
    pub fn with_draws<C: DrawCommand>(self, draws: impl Into<View<C>>) -> Self {
        Self { draws: Some(draws.into().elements), ..self }
    }

    fn buckets(&self) -> Result<u32> {
        if self.offsets.limit.or(self.draws.as_ref().and_then(|draws| draws.limit)).is_some() {
            return Err(Error::invalid(
                "the number of buckets is fixed, so neither offsets nor draws can have a GPU-side length",
            ));
        }
        let buckets = self.offsets.len().saturating_sub(1);
        match self.draws.as_ref().map(Elements::len) {
            _ if buckets == 0 => Err(Error::invalid(format!(
                "\"offsets\" holds {} elements, but even one bucket needs 2",
                self.offsets.len()
            ))),
            Some(draws) if draws < buckets => {
                Err(Error::invalid(format!("\"draws\" holds {draws} commands, but there are {buckets} buckets")))
            }
            _ => Ok(buckets),
        }
    }
}

impl Operation for Partition {
    fn name(&self) -> &str {
        "partition"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let (names, buckets) = (names_of(&self.columns, "Partition")?, self.buckets()?);
        graph.check_reach("offsets", &self.offsets)?;
        let mut arguments = Arguments::new(graph);
        arguments.input("ids", &self.ids)?;
        for (column, (input_name, output_name)) in self.columns.iter().zip(&names) {
            column.input.iter().try_for_each(|input| arguments.input(input_name, input))?;
            arguments.room(output_name, &column.output, 0)?;
        }
        arguments.touch("offsets", &self.offsets, true)?;
        self.draws.iter().try_for_each(|draws| arguments.touch("draws", draws, true))?;
        let extent = arguments.finish()?;
        graph.define(self.offsets.clone());
        for column in &self.columns {
            graph.define(Elements { limit: self.offsets.range(buckets, 1), ..column.output.clone() });
        }

        let starts = Passes { ids: &self.ids, columns: &self.columns, extent, buckets }.add_to(graph)?;
        starts.hand_out(graph, &self.offsets, buckets + 1)?;
        self.draws.iter().try_for_each(|draws| starts.hand_out(graph, draws, buckets))
    }
}

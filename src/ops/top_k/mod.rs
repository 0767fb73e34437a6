//! [`TopK`].

mod passes;

use bytemuck::Pod;

use self::passes::Passes;
use super::columns::{Column, names_of};
use super::gather::gather;
use super::key::{Key, KeyType};
use super::sort::Sort;
use crate::error::{Error, Result};
use crate::graph::{Arguments, Clearing, Elements, Extent, Graph, Operation, Range, View, Written};

/// Gives the first `k` elements of a stable [`Sort`], in order, in a fraction of its time.
///
/// The count is `k`, or the number of keys if that is less. So many must fit each output, and one descriptor.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, TopK};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let scores = graph.constant("scores", &[0.5f32, 9.0, f32::NAN, 4.0, 4.0])?;
/// let (best, which, count) = (graph.transient::<f32>("best", 2)?, graph.import("which", 2)?, graph.transient("count", 1)?);
/// graph.add(TopK::largest(scores, 2, best, count).with_indices(which))?;
///
/// let result = gpu.buffer(2)?;
/// Program::new(&gpu, graph)?.job()?.bind(which, &result)?.run()?;
/// assert_eq!(result.read()?, [1, 3]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct TopK {
    key: KeyType,
    descending: bool,
    keys: Elements,
    k: usize,
    top: Elements,
    count: View<u32>,
    columns: Vec<Column>,
}

impl TopK {
    /// Writes the `k` greatest `keys` to `top`, from the greatest on, and their number to `count`.
    pub fn largest<K: Key>(
        keys: impl Into<View<K>>,
        k: usize,
        top: impl Into<View<K>>,
        count: impl Into<View<u32>>,
    ) -> Self {
        Self { descending: true, ..Self::smallest(keys, k, top, count) }
    }

    /// Writes the `k` least `keys` to `top`, from the least on, and their number to `count`.
    pub fn smallest<K: Key>(
        keys: impl Into<View<K>>,
        k: usize,
        top: impl Into<View<K>>,
        count: impl Into<View<u32>>,
    ) -> Self {
        Self::of_elements(KeyType::of::<K>(), false, [keys.into().elements, top.into().elements], k, count.into())
    }

    pub(crate) fn of_elements(
        key: KeyType,
        descending: bool,
        [keys, top]: [Elements; 2],
        k: usize,
        count: View<u32>,
    ) -> Self {
        Self { key, descending, keys, k, top, count, columns: Vec::new() }
    }

    /// Also writes the element of `input` that belongs to each of those keys, as [`Sort::with_column`] does.
    pub fn with_column<T: Pod>(self, input: impl Into<View<T>>, output: impl Into<View<T>>) -> Self {
        self.with(Column { input: Some(input.into().elements), output: output.into().elements })
    }

    /// Also writes the index that each of those keys has.
    pub fn with_indices(self, indices: impl Into<View<u32>>) -> Self {
        self.with(Column { input: None, output: indices.into().elements })
    }

    pub(crate) fn with(mut self, column: Column) -> Self {
        self.columns.push(column);
        self
    }

    /// Gives the keys' extent, and the word of the count.
    fn check(&self, graph: &mut Graph, k: u32) -> Result<(Extent, Range)> {
        let names = names_of(&self.columns, "TopK")?;
        let outputs = self.columns.iter().zip(&names).map(|(column, names)| (&*names.1, &column.output));
        let outputs: Vec<_> = [("top", &self.top)].into_iter().chain(outputs).collect();
        if let Some((name, short)) = outputs.iter().find(|(_, output)| output.len() < k) {
            return Err(Error::invalid(format!("{name:?} holds {} elements, but k asks for {k}", short.len())));
        }
        graph.check_reach("top", &self.top.part(0, k))?;

        let mut arguments = Arguments::new(graph);
        arguments.input("keys", &self.keys)?;
        for (column, names) in self.columns.iter().zip(&names) {
            column.input.iter().try_for_each(|input| arguments.input(&names.0, input))?;
        }
        outputs.iter().try_for_each(|(name, output)| arguments.touch(name, output, true))?;
        let count = arguments.result("count", &self.count)?;
        let extent = arguments.finish()?;
        for (_, output) in outputs {
            graph.define(Elements { limit: extent.limit.map(|_| count), ..output.part(0, k) });
        }
        Ok((extent, count))
    }
}

impl Operation for TopK {
    fn name(&self) -> &str {
        "top_k"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let k = self.k.min(self.keys.len() as usize) as u32;
        let (extent, count) = self.check(graph, k)?;
        let keys = graph.scratch_like("keys", &self.top, k)?;
        let indices = graph.transient_elements("indices", 4, k, Clearing::Never)?;
        let Self { key, descending, .. } = *self;
        Passes { key, descending, keys: &self.keys, extent, k }.collect(graph, [&keys, &indices], count)?;

        let (limit, first) = (extent.limit.map(|_| count), |output: &Elements| output.part(0, k));
        let mut sort = Sort::of_elements(self.key, Elements { limit, ..keys }, Some(first(&self.top)));
        let wanted = self.columns.iter().filter(|column| column.input.is_none());
        for output in wanted.map(|column| first(&column.output)) {
            sort = sort.with(Column { input: Some(indices.clone()), output });
        }
        let order = graph.scratch_like("order", &indices, k)?;
        let columns: Vec<_> = self.columns.iter().filter_map(|own| Some((own.input.as_ref()?, &own.output))).collect();
        if !columns.is_empty() {
            sort = sort.with(Column { input: Some(indices), output: order.clone() });
        }
        graph.add(if self.descending { sort.descending() } else { sort })?;
        let written = Written { extent: Extent { len: k, limit }, start: None };
        columns.into_iter().try_for_each(|(input, output)| gather(graph, (input, extent), &order, (output, written)))
    }
}

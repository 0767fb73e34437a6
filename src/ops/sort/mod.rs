//! [`Sort`].

mod digits;
mod ids;
mod order;
mod passes;
mod segments;
mod shape;

use std::ops::Range;

use bytemuck::Pod;

pub(super) use self::ids::by_ids;
use self::order::Order;
use self::passes::{Moved, Passes};
use self::segments::Segments;
use super::columns::{Column, names_of};
use super::gather::gather;
use super::key::{Key, KeyType};
use crate::error::{Error, Result};
use crate::graph::{Arguments, Clearing, Elements, Extent, Graph, Operation, View, Written};

/// Puts [keys](Key) in order, and moves any number of columns with them.
///
/// It is stable in both directions: equal keys keep their order. Under a GPU-side length its time
/// follows that length. The keys must fit one descriptor.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, Sort};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let depths = graph.constant("depths", &[2.5f32, -1.0, 7.0, 2.5])?;
/// let ids = graph.constant("ids", &[10u32, 11, 12, 13])?;
/// let (sorted, sorted_ids) = (graph.import("sorted", 4)?, graph.import("sorted ids", 4)?);
/// graph.add(Sort::new(depths, sorted).with_column(ids, sorted_ids).descending())?;
///
/// let results = (gpu.buffer(4)?, gpu.buffer(4)?);
/// Program::new(&gpu, graph)?.job()?.bind(sorted, &results.0)?.bind(sorted_ids, &results.1)?.run()?;
/// assert_eq!(results.0.read()?, [7.0, 2.5, 2.5, -1.0]);
/// assert_eq!(results.1.read()?, [12, 10, 13, 11]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Sort {
    key: KeyType,
    keys: Elements,
    sorted: Option<Elements>,
    columns: Vec<Column>,
    descending: bool,
    bits: Option<Range<u32>>,
    offsets: Option<Elements>,
}

impl Sort {
    /// Writes `keys` to `sorted`, from the least on.
    pub fn new<K: Key>(keys: impl Into<View<K>>, sorted: impl Into<View<K>>) -> Self {
        Self::of_elements(KeyType::of::<K>(), keys.into().elements, Some(sorted.into().elements))
    }

    /// Sorts `keys` where they are.
    pub fn in_place<K: Key>(keys: impl Into<View<K>>) -> Self {
        let keys = keys.into();
        Self::new(&keys, &keys)
    }

    /// Writes only the order: `indices[0]` is where the first key is, and so on.
    pub fn indices<K: Key>(keys: impl Into<View<K>>, indices: impl Into<View<u32>>) -> Self {
        Self::of_elements(KeyType::of::<K>(), keys.into().elements, None).with_indices(indices)
    }

    pub(crate) fn of_elements(key: KeyType, keys: Elements, sorted: Option<Elements>) -> Self {
        Self { key, keys, sorted, columns: Vec::new(), descending: false, bits: None, offsets: None }
    }

    /// Moves each element of `input` as its key moves. `output` may be the same view. Elements are of
    /// any `Pod` type whose size is a multiple of 4 bytes, up to 256.
    pub fn with_column<T: Pod>(self, input: impl Into<View<T>>, output: impl Into<View<T>>) -> Self {
        self.with(Column { input: Some(input.into().elements), output: output.into().elements })
    }

    /// Also writes the index that each key had.
    pub fn with_indices(self, indices: impl Into<View<u32>>) -> Self {
        self.with(Column { input: None, output: indices.into().elements })
    }

    pub(crate) fn with(mut self, column: Column) -> Self {
        self.columns.push(column);
        self
    }

    /// Sorts from the greatest key on. NaNs still come last.
    pub fn descending(self) -> Self {
        Self { descending: true, ..self }
    }

    /// Orders unsigned keys by these of their bits alone, where 0 is the lowest. Every 8 take a pass.
    /// With an empty range nothing changes places.
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// Sorts each of the segments `offsets[i]..offsets[i + 1]` on its own. They may be empty, or of any
    /// length. Indices count from the start of the whole view, and nothing outside the segments is written.
    ///
    /// The offsets may have a GPU-side length of their own, and are clamped to that of the keys. If they
    /// fall, or exceed the keys' capacity, nothing is written and the run [fails](crate::Job::status).
    ///
    /// ```
    /// # use ashsift::{Gpu, Graph, Program, Sort};
    /// # let gpu = Gpu::headless()?;
    /// let mut graph = Graph::new("example", gpu.capabilities());
    /// let (keys, offsets) = (graph.import::<u32>("keys", 6)?, graph.constant("offsets", &[1, 4, 4, 6])?);
    /// graph.add(Sort::in_place(keys).within(offsets))?;
    ///
    /// let buffer = gpu.upload(&[9, 8, 7, 6, 5, 4])?;
    /// Program::new(&gpu, graph)?.job()?.bind(keys, &buffer)?.run()?;
    /// assert_eq!(buffer.read()?, [9, 6, 7, 8, 4, 5]);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    pub fn within(self, offsets: impl Into<View<u32>>) -> Self {
        Self { offsets: Some(offsets.into().elements), ..self }
    }

    fn order(&self) -> Result<Order> {
        let (key, width) = (self.key, self.key.bits());
        let Range { start, end } = self.bits.clone().unwrap_or(0..width);
        if self.bits.is_some() && (key.key_signed || key.key_float) {
            return Err(Error::invalid(
                "only unsigned keys can be sorted by some of their bits; if none is negative, cast the view to unsigned",
            ));
        }
        if start > end || end > width {
            return Err(Error::invalid(format!("the bits {start}..{end} are no range within a key's 0..{width}")));
        }
        Ok(Order {
            key,
            descending: self.descending,
            low_bit: start % width,
            bits: end - start,
            has_keys: self.sorted.is_some(),
            has_values: !self.columns.is_empty(),
            last_id: None,
        })
    }

    fn check(&self, graph: &mut Graph) -> Result<Extent> {
        let names = names_of(&self.columns, "Sort")?;
        graph.check_reach("keys", &self.keys)?;
        self.offsets.iter().try_for_each(|offsets| graph.check_reach("offsets", offsets))?;
        self.offsets.iter().try_for_each(|offsets| graph.check_offsets(offsets))?;

        let columns = self.columns.iter().zip(&names);
        let columns = columns.map(|(own, names)| (own.input.as_ref(), Some(&own.output), [&*names.0, &*names.1]));
        let mut arguments = Arguments::new(graph);
        for (input, output, names) in
            [(Some(&self.keys), self.sorted.as_ref(), ["keys", "sorted"])].into_iter().chain(columns)
        {
            if let Some((input, output)) = input.zip(output).filter(|(input, output)| input.is_replaced_by(output)) {
                arguments.in_place(names, input, output)?;
                continue;
            }
            input.map_or(Ok(()), |input| arguments.input(names[0], input))?;
            match output {
                Some(output) if self.offsets.is_some() => arguments.room(names[1], output, 0)?,
                Some(output) => arguments.output(names[1], output)?,
                None => {}
            }
        }
        self.offsets.iter().try_for_each(|offsets| arguments.source("offsets", offsets))?;
        arguments.finish()
    }
}

impl Operation for Sort {
    fn name(&self) -> &str {
        "sort"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let (order, extent) = (self.order()?, self.check(graph)?);
        let segments =
            self.offsets.as_ref().map(|offsets| Segments::find(graph, offsets, order, extent)).transpose()?;
        let written = segments.as_ref().map_or(Written { extent, start: None }, |segments| segments.written(extent));
        let passes = Passes { order, extent, written, segments };
        let keys = Moved { input: Some(&self.keys), output: self.sorted.as_ref() };

        // One word goes along with each key. Anything more follows its index, once, at the end.
        match &self.columns[..] {
            [] => passes.add_to(graph, keys, None),
            [only] if only.output.width() == 1 => {
                passes.add_to(graph, keys, Some(Moved { input: only.input.as_ref(), output: Some(&only.output) }))
            }
            columns => {
                let own = columns.iter().position(|column| column.input.is_none());
                let indices = match own {
                    Some(own) => columns[own].output.clone(),
                    None => graph.transient_elements("order", 4, extent.len, Clearing::Never)?,
                };
                passes.add_to(graph, keys, Some(Moved { input: None, output: Some(&indices) }))?;
                let mut others = columns.iter().enumerate().filter(|(at, _)| Some(*at) != own);
                others.try_for_each(|(_, Column { input, output })| match input {
                    Some(input) => gather(graph, (input, extent), &indices, (output, written)),
                    None => graph.copy_elements(&indices, output, written.extent, written.start),
                })
            }
        }
    }
}

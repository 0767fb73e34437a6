//! [`WriteTable`].

use bytemuck::Pod;

use super::construct::limited;
use super::describe::blame;
use super::element::ElementType;
use super::format::{Format, Row};
use super::handle::Table;
use super::layout::Layout;
use super::lower::roots::Target;
use super::lower::{Lowering, Purpose};
use super::shape::{Limit, Rows};
use super::stored::Stored;
use crate::error::{Error, Result};
use crate::graph::{Elements, Graph, Operation, View};

/// The operation that computes a [`Table`] into a view of your graph, in every run.
/// [`Table::write_to`] and [`Table::write_strided`] make one.
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct WriteTable(Vec<Write>);

#[derive(Clone, Debug)]
struct Write {
    table: Table,
    target: Elements,
    spacing: Spacing,
    count: Option<View<u32>>,
}

#[derive(Clone, Copy, Debug)]
enum Spacing {
    /// In a view of this format.
    Packed(Format),
    Strided {
        offset: usize,
        stride: usize,
    },
}

/// # In a graph
impl Table {
    /// An operation that writes the rows, packed, to the start of `target`. It needs no queue.
    ///
    /// `R` is the row, or an element or other equal part of it. For 8- and 16-bit elements it may
    /// also be `u32`. The target must have room for the table's capacity, and must not overlap
    /// what the table reads. Evaluated tables and borrowed buffers in the expression are bound for
    /// you. CPU data becomes a [constant](Graph::constant) of the graph.
    ///
    #[doc = example!(start)]
    /// use ashsift::{Graph, Program};
    ///
    /// let mut graph = Graph::new("frame", gpu.capabilities());
    /// let (depths, far) = (graph.import::<f32>("depths", 3)?, graph.parameter::<f32>("far")?);
    /// let (visible, count) = (graph.import::<f32>("visible", 3)?, graph.import("count", 1)?);
    /// let table = Table::from_view(depths);
    /// let near = table.filter(&table.lt(Table::from_parameter(far)));
    /// graph.add(near.write_to(visible).with_count(count))?;
    ///
    /// let (input, output, number) = (gpu.upload(&[1.0, 9.0, 2.0])?, gpu.buffer(3)?, gpu.buffer(1)?);
    /// let mut job = Program::new(&gpu, graph)?.job()?;
    /// job.bind(depths, &input)?.bind(visible, &output)?.bind(count, &number)?.set(far, &5.0)?.run()?;
    /// assert_eq!((output.read()?, number.read()?), (vec![1.0, 2.0, 0.0], vec![2]));
    #[doc = example!(end)]
    pub fn write_to<R: Row>(&self, target: impl Into<View<R>>) -> WriteTable {
        let spacing = Spacing::Packed(Format::of::<R>());
        WriteTable(vec![Write { table: self.clone(), target: target.into().elements, spacing, count: None }])
    }

    /// Like [`write_to`](Self::write_to), for a view of any type: row i goes to its byte
    /// `byte_offset + i * byte_stride`. The bytes in between stay as they are.
    ///
    #[doc = example!(start)]
    /// use ashsift::{Graph, Program};
    ///
    /// let mut graph = Graph::new("ids", gpu.capabilities());
    /// let vertices = graph.import::<[i32; 2]>("vertices", 2)?;
    /// graph.add(Table::sequence(2).write_strided(vertices, 4, 8))?;
    ///
    /// let buffer = gpu.upload(&[[7, 7], [7, 7]])?;
    /// Program::new(&gpu, graph)?.job()?.bind(vertices, &buffer)?.run()?;
    /// assert_eq!(buffer.read()?, [[7, 0], [7, 1]]);
    #[doc = example!(end)]
    pub fn write_strided<T: Pod>(
        &self,
        target: impl Into<View<T>>,
        byte_offset: usize,
        byte_stride: usize,
    ) -> WriteTable {
        let spacing = Spacing::Strided { offset: byte_offset, stride: byte_stride };
        WriteTable(vec![Write { table: self.clone(), target: target.into().elements, spacing, count: None }])
    }
}

impl WriteTable {
    /// Also writes the number of rows, which may go straight into an indirect command. After [`and`](Self::and)
    /// it is that of the last table.
    pub fn with_count(mut self, count: impl Into<View<u32>>) -> Self {
        let last = self.0.len() - 1;
        self.0[last].count = Some(count.into());
        self
    }

    /// Both as one operation, in which what they share is computed once, such as a filter's mask or a grouping's sort.
    /// The targets may not reach into each other, so [interleave](Table::interleave) the attributes of one vertex.
    ///
    #[doc = example!(start)]
    /// let (keys, sums, count) = (gpu.buffer::<i32>(3)?, gpu.buffer::<i32>(3)?, gpu.buffer::<u32>(1)?);
    /// let groups = Table::from(vec![1, 5, 2]).group_by(&Table::from(vec![7, 3, 7]));
    /// gpu.run(groups.keys().write_to(&keys).and(groups.sum().write_to(&sums)).with_count(&count))?;
    /// assert_eq!((keys.read()?, sums.read()?, count.read()?), (vec![3, 7, 0], vec![5, 3, 0], vec![2]));
    #[doc = example!(end)]
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

impl Write {
    fn layout(&self, format: Format) -> Result<Layout> {
        match self.spacing {
            Spacing::Strided { offset, stride } => Ok(Layout::new(format).byte_offset(offset).byte_stride(stride)),
            Spacing::Packed(part) => {
                if part != Format::new(ElementType::U32, 1) || format.element_type.bytes() == 4 {
                    format.check_made_of(part)?;
                }
                Ok(Layout::new(format))
            }
        }
    }

    /// The rows that are written, and where they go.
    fn place(&self, format: Format, rows: Rows) -> Result<(Rows, Stored)> {
        let (layout, element_bytes) = (self.layout(format)?.len(rows.len as usize), self.target.bits / 8);
        let bytes = u64::from(self.target.len()) * element_bytes;
        let room = layout.rows_in(0, bytes).map_err(|mut error| {
            if let (Error::Invalid { reason, .. }, true) =
                (&mut error, rows.limit.is_some() && bytes < layout.stride() * u64::from(rows.len))
            {
                *reason += "; it needs room for all rows that there may be, so slice the table to keep fewer";
            }
            error
        })?;
        let rows = match limited(room, &layout, self.target.limit.map(Limit::of_view), element_bytes)? {
            Rows { limit: None, .. } => rows,
            Rows { .. } if rows.are_counted() => {
                return Err(Error::invalid("it has a GPU-side length, but so has the filtered table"));
            }
            room => rows.paired_with(room)?,
        };
        Ok((rows, Stored::over(&self.target, layout.offset, layout.stride(), format, rows.len)?))
    }
}

impl Operation for WriteTable {
    fn name(&self) -> &str {
        self.0[0].table.name().unwrap_or("table")
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let mut targets = Vec::new();
        for write in &self.0 {
            graph.adopt(&write.target)?;
            let node = write.table.node()?;
            let culprit = |error| blame(&format!("the target of {}", node.shape), error);
            let (rows, place) = write.place(node.shape.format, node.shape.rows).map_err(culprit)?;
            targets.push(Target { node, rows, place, count: write.count.as_ref() });
        }
        let mut lowering = Lowering::new(graph, Purpose::Graph);
        lowering.write(targets)?;
        lowering.finish().map(drop)
    }
}

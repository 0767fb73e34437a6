//! Tables over data.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use super::describe::blame;
use super::format::{Format, Row};
use super::handle::Table;
use super::layout::Layout;
use super::node::{Content, HostData, HostRows, Node};
use super::shape::{Limit, Rows, Shape};
use super::vector::Vector;
use crate::error::{Error, Result};
use crate::gpu::Buffer;
use crate::graph::{Elements, Import, Parameter, View};

/// The bytes that [`Table::new`] lays rows over. Each of these converts to it:
///
/// - CPU data of any `Pod` type. A `Vec` is taken over, and a slice is copied.
/// - A [`Buffer`], which is borrowed: never written, and never freed while you hold it.
/// - Another [`Table`], from the start of its first row to the end of its last.
/// - A graph's [`View`], [`Import`] or [`Parameter`]. A row may not cross from one chunk to the next.
#[derive(Clone)]
pub struct Source(Bytes);

#[derive(Clone)]
enum Bytes {
    Host(Arc<dyn HostData>),
    Buffer(Buffer<u8>),
    Table(Table),
    View(Elements),
}

/// # Constructors
impl Table {
    /// Rows of any layout, such as one attribute of interleaved vertices.
    ///
    #[doc = example!(start)]
    /// // Two vertices, each a position of two f32 and a colour of four bytes.
    /// let vertices = gpu.upload(&[[0, 0, 0xff00_00ffu32], [0, 0, 0xff00_ff00]])?;
    /// let layout = Layout::new(Format::of::<[u8; 4]>().normalized()).byte_offset(8).byte_stride(12);
    /// let colours = Table::new(&vertices, layout)?;
    /// assert_eq!(colours.dot([1, 2, 0, 0]).to_vec::<f32>(&gpu)?, [1.0, 2.0]);
    #[doc = example!(end)]
    ///
    /// # Errors
    /// If the layout is misaligned or reaches past the data. Also if the data has a GPU-side
    /// length, but its elements are not the layout's rows one for one.
    pub fn new(source: impl Into<Source>, layout: impl Into<Layout>) -> Result<Self> {
        let (Source(bytes), layout) = (source.into(), layout.into());
        if let Bytes::Table(parent) = &bytes {
            parent.check()?;
        }
        let culprit = |error| match &layout.name {
            Some(name) => blame(&format!("the table {name:?}"), error),
            None => error,
        };
        Ok(Self(Ok(Arc::new(lay_over(bytes, &layout).map_err(culprit)?))))
    }

    /// Rows on the CPU: scalars, arrays or other [`Row`]s. A `Vec` is taken over, and a slice copied.
    ///
    /// ```
    /// let table = ashsift::Table::from_rows(&[[1u16, 2], [3, 4], [5, 6]]);
    /// assert_eq!(table.to_string(), "u16x2[3]");
    /// ```
    pub fn from_rows<'a, R: Row + Send + Sync>(rows: impl Into<Cow<'a, [R]>>) -> Self {
        Self::deferring(rows.into().into_owned(), Format::of::<R>().into())
    }

    /// One row, which every row of the other operands of a call shares. Its values are not
    /// compiled into kernels, so other values compile nothing new.
    ///
    #[doc = example!(start)]
    /// let sums = Table::from_rows(&[1u8, 2]) + Table::constant(1000u16);
    /// assert_eq!(sums.to_vec::<u16>(&gpu)?, [1001, 1002]);
    #[doc = example!(end)]
    pub fn constant<R: Row + Send + Sync>(row: R) -> Self {
        Self::deferring(vec![row], Layout::new(Format::of::<R>()).constant())
    }

    /// Borrows a buffer of packed rows. It is read when a table that needs it is evaluated.
    ///
    #[doc = example!(start)]
    /// let buffer = gpu.upload(&[1, 2])?;
    /// assert_eq!((Table::from_buffer(&buffer) * 3).to_vec::<i32>(&gpu)?, [3, 6]);
    #[doc = example!(end)]
    pub fn from_buffer<R: Row>(buffer: &Buffer<R>) -> Self {
        Self::deferring(buffer, Format::of::<R>().into())
    }

    /// Borrows a vector, with its name and its GPU-side length if it has them.
    ///
    #[doc = example!(start)]
    /// let vector = Table::sequence(3).evaluate(&gpu)?;
    /// assert_eq!(Table::from_vector(&vector)?.sum().to_vec::<i32>(&gpu)?, [3]);
    #[doc = example!(end)]
    ///
    /// # Errors
    /// If it has more than one chunk, or its rows are not packed.
    pub fn from_vector(vector: &Vector) -> Result<Self> {
        vector.packed_chunk()?;
        let node = Node::new(vector.shape, Content::Borrowed(vector.clone()));
        Ok(Self(Ok(Arc::new(node.laid_out(vector.name.clone(), 0, vector.stride)))))
    }

    /// Stands on a graph's view, which may be chunked or limited. Such a table, and any made from
    /// it, can only be [written](Self::write_to) into that graph. See there for an example.
    pub fn from_view<R: Row>(view: impl Into<View<R>>) -> Self {
        Self::deferring(view.into(), Format::of::<R>().into())
    }

    /// A [constant](Self::constant) whose row is a graph's parameter, so that it can change from
    /// run to run. See [`write_to`](Self::write_to) for an example.
    pub fn from_parameter<R: Row>(parameter: Parameter<R>) -> Self {
        Self::deferring(parameter, Layout::new(Format::of::<R>()).constant())
    }

    /// Like [`new`](Self::new), but an error makes the table ill-formed.
    fn deferring(source: impl Into<Source>, layout: Layout) -> Self {
        let culprit = |error| blame(&format!("a table of {}", layout.format), error);
        Self::from_result(lay_over(source.into().0, &layout).map_err(culprit))
    }
}

fn lay_over(bytes: Bytes, layout: &Layout) -> Result<Node> {
    let (mut offset, stride) = (layout.offset, layout.stride());
    let (rows, content) = match bytes {
        Bytes::Host(data) => {
            let rows = layout.rows_in(0, data.bytes().len() as u64)?;
            (rows, Content::Host(HostRows { data, offset: offset as usize, stride: stride as usize }))
        }
        Bytes::Buffer(buffer) => {
            let vector = Vector::over(&buffer, layout)?;
            (vector.shape.rows, Content::Borrowed(vector))
        }
        Bytes::Table(parent) => {
            let parent = parent.node()?;
            let rows = layout.rows_in(parent.misalignment(), parent.byte_len())?;
            offset += parent.offset;
            let rows = limited(rows, layout, parent.shape.rows.limit, parent.stride)?;
            (rows, Content::Shared(parent.clone(), layout.offset))
        }
        Bytes::View(view) => {
            let rows = layout.rows_in(0, u64::from(view.len()) * view.bits / 8)?;
            (limited(rows, layout, view.limit.map(Limit::of_view), view.bits / 8)?, Content::View(view))
        }
    };
    Ok(Node::new(Shape { format: layout.format, rows }, content).laid_out(layout.name.clone(), offset, stride))
}

/// Passes on the GPU-side length of data whose elements are `spacing` bytes apart.
pub(super) fn limited(rows: Rows, layout: &Layout, limit: Option<Limit>, spacing: u64) -> Result<Rows> {
    let row_for_row =
        !rows.constant && layout.stride() == spacing && layout.offset + layout.format.row_bytes() as u64 <= spacing;
    if limit.is_some() && !row_for_row {
        return Err(Error::invalid(format!(
            "the data has a GPU-side length, so each of its {spacing}-byte elements must hold one row"
        )));
    }
    Ok(Rows { limit, ..rows })
}

impl Node {
    /// How many bytes past a word the first row starts, once it is on the GPU.
    fn misalignment(self: &Arc<Self>) -> u64 {
        let (owner, further) = self.owner();
        let start = match owner.content() {
            Content::Borrowed(vector) | Content::Evaluated(vector) => vector.chunks[0].offset,
            Content::View(_) => owner.offset,
            _ => 0,
        };
        (start + further) % 4
    }
}

/// As [`Table::from_rows`].
impl<R: Row + Send + Sync> From<Vec<R>> for Table {
    fn from(rows: Vec<R>) -> Self {
        Self::from_rows(rows)
    }
}

impl<R: Row + Send + Sync> From<&[R]> for Table {
    fn from(rows: &[R]) -> Self {
        Self::from_rows(rows)
    }
}

impl<R: Row + Send + Sync> FromIterator<R> for Table {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        Vec::from_iter(rows).into()
    }
}

/// A mask, of the type that comparisons give.
impl From<Vec<bool>> for Table {
    fn from(mask: Vec<bool>) -> Self {
        let words: Vec<_> = mask.into_iter().map(u32::from).collect();
        let node = lay_over(Source::from(words).0, &Format::of::<u32>().into());
        Self::from_result(node.map(|node| node.with_truth(true)))
    }
}

impl Source {
    pub(super) fn of_host(data: Arc<dyn HostData>) -> Self {
        Self(Bytes::Host(data))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").finish_non_exhaustive()
    }
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Source {
    fn from(data: Vec<T>) -> Self {
        Self::of_host(Arc::new(data))
    }
}

impl<T: Pod + Send + Sync> From<&[T]> for Source {
    fn from(data: &[T]) -> Self {
        data.to_vec().into()
    }
}

impl<T: Pod + Send + Sync> From<&Vec<T>> for Source {
    fn from(data: &Vec<T>) -> Self {
        data.clone().into()
    }
}

impl<T: Pod + Send + Sync, const N: usize> From<&[T; N]> for Source {
    fn from(data: &[T; N]) -> Self {
        data.to_vec().into()
    }
}

impl<T: Pod> From<&Buffer<T>> for Source {
    fn from(buffer: &Buffer<T>) -> Self {
        Self(Bytes::Buffer(buffer.reshaped(buffer.offset, buffer.bytes() as usize)))
    }
}

impl From<Table> for Source {
    fn from(table: Table) -> Self {
        Self(Bytes::Table(table))
    }
}

impl From<&Table> for Source {
    fn from(table: &Table) -> Self {
        table.clone().into()
    }
}

impl<T: Pod> From<View<T>> for Source {
    fn from(view: View<T>) -> Self {
        Self(Bytes::View(view.elements))
    }
}

macro_rules! sources_through_views {
    ($($handle:ty),*) => {$(
        impl<T: Pod> From<$handle> for Source {
            fn from(handle: $handle) -> Self {
                View::<T>::from(handle).into()
            }
        }
    )*};
}

sources_through_views!(&View<T>, Import<T>, &Import<T>, Parameter<T>, &Parameter<T>);

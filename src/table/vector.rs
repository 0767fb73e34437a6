//! [`Vector`].

use std::fmt;

use bytemuck::Pod;

use super::format::Format;
use super::layout::Layout;
use super::shape::{Rows, Shape};
use crate::error::{Error, Result};
use crate::gpu::Buffer;

/// Rows in GPU memory, with their format: what a [`Table`](super::Table) evaluates to.
///
/// Its buffers are read-only, and stay alive as long as it does. Bind one to a graph's import, or
/// draw from its [raw handle](Buffer::raw_handle). Cloning is cheap.
///
#[doc = example!(start)]
/// let squares = (Table::sequence(4) * Table::sequence(4)).evaluate(&gpu)?;
/// assert_eq!(squares.buffer::<i32>()?.read()?, [0, 1, 4, 9]);
#[doc = example!(end)]
#[derive(Clone)]
pub struct Vector {
    pub(super) name: Option<String>,
    pub(super) shape: Shape,
    pub(super) stride: u64,
    /// At least one. Each runs from the start of its first row to the end of its last.
    pub(super) chunks: Vec<Buffer<u8>>,
    /// There if the shape has a limit.
    pub(super) count: Option<Buffer<u32>>,
    /// Whether an evaluation made its buffer, which then never changes.
    pub(super) is_snapshot: bool,
}

impl Vector {
    /// The rows that `layout` finds in each of `chunks`, one chunk after another.
    ///
    /// ```
    /// # use ashsift::table::{Format, Vector};
    /// # let gpu = ashsift::Gpu::headless()?;
    /// let pages = [gpu.buffer::<f32>(6)?, gpu.buffer(9)?];
    /// assert_eq!(Vector::new(&pages, Format::of::<[f32; 3]>())?.len(), 5);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no chunk, the layout does not fit one, or they are of different `Gpu`s.
    pub fn new<'a, T: Pod>(chunks: impl IntoIterator<Item = &'a Buffer<T>>, layout: impl Into<Layout>) -> Result<Self> {
        let layout = layout.into();
        let mut parts = chunks.into_iter().map(|chunk| Self::over(chunk, &layout));
        let first = parts.next().unwrap_or_else(|| Err(Error::invalid("a vector needs at least one chunk")))?;
        parts.try_fold(first, |mut whole, part| {
            let part = part?;
            if !part.chunks[0].gpu.is(&whole.chunks[0].gpu) {
                return Err(Error::invalid(format!("chunk {} belongs to another Gpu", whole.chunks.len())));
            }
            whole.shape.rows = Rows::exactly(whole.len() as u64 + part.len() as u64)?;
            whole.chunks.extend(part.chunks);
            Ok(whole)
        })
    }

    pub(super) fn over<T: Pod>(buffer: &Buffer<T>, layout: &Layout) -> Result<Self> {
        let (rows, stride) = (layout.rows_in(buffer.offset, buffer.bytes())?, layout.stride());
        let bytes = rows.byte_len(stride, layout.format.row_bytes());
        let chunks = vec![read_only(buffer.reshaped(buffer.offset + layout.offset, bytes as usize))];
        Ok(Self {
            name: layout.name.clone(),
            shape: Shape { format: layout.format, rows },
            stride,
            chunks,
            count: None,
            is_snapshot: false,
        })
    }

    /// The name from the options of the evaluation, or else the table's.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The type and the size of a row.
    pub fn format(&self) -> Format {
        self.shape.format
    }

    /// The number of rows. If there is a [`count`](Self::count), this is the capacity.
    pub fn len(&self) -> usize {
        self.shape.rows.len as usize
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The distance between the starts of two rows.
    pub fn byte_stride(&self) -> usize {
        self.stride as usize
    }

    /// The bytes of each chunk, from the start of its first row to the end of its last. An
    /// evaluated table has one chunk.
    pub fn chunks(&self) -> &[Buffer<u8>] {
        &self.chunks
    }

    /// The one word that holds the length of a filtered table. Rows past that are zeros.
    pub fn count(&self) -> Option<&Buffer<u32>> {
        self.count.as_ref()
    }

    /// The rows' bytes as elements of `T`, to bind to an import. Nothing is converted, and `T` need
    /// not match the [format](Self::format). If `T` is one word and the rows end within a word,
    /// the rest of that is included, which in a result is zeros.
    ///
    /// # Errors
    /// If there is more than one chunk, or the rows are not packed or are no whole number of `T`.
    pub fn buffer<T: Pod>(&self) -> Result<Buffer<T>> {
        let chunk = self.packed_chunk()?;
        if size_of::<T>() == 4 && chunk.offset.is_multiple_of(4) {
            return Ok(chunk.reshaped(chunk.offset, chunk.len().div_ceil(4)));
        }
        chunk.cast()
    }

    pub(super) fn packed_chunk(&self) -> Result<&Buffer<u8>> {
        let [chunk] = &self.chunks[..] else {
            return Err(Error::invalid(format!("the vector has {} chunks, but must have one", self.chunks.len())));
        };
        let format = self.format();
        if self.stride != format.row_bytes() as u64 && self.len() > 1 {
            return Err(Error::invalid(format!(
                "the vector's rows are not packed: a row of {format} takes {} bytes, but they are {} apart",
                format.row_bytes(),
                self.stride
            )));
        }
        Ok(chunk)
    }
}

pub(super) fn read_only<T>(mut buffer: Buffer<T>) -> Buffer<T> {
    buffer.read_only = true;
    buffer
}

impl fmt::Debug for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vector")
            .field("name", &self.name)
            .field("shape", &format_args!("{}", self.shape))
            .field("chunks", &self.chunks.len())
            .finish_non_exhaustive()
    }
}

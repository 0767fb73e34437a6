//! A table's rows, on the CPU.

use std::ops::RangeBounds;
use std::sync::Arc;

use super::describe;
use super::format::{Format, Row};
use super::handle::Table;
use super::node::{Content, HostRows, Node};
use super::shape::Shape;
use super::vector::Vector;
use crate::bounds;
use crate::error::{Error, Result};
use crate::gpu::Gpu;

/// # Reading
impl Table {
    /// Copies `rows` to the CPU, packed, and transfers no others. Both ends clamp to the length,
    /// and an end before the start gives nothing.
    ///
    /// `R` is the row, or an element or other equal part of it. Normalized rows are read as stored.
    ///
    /// ```
    /// let table = ashsift::Table::from_rows(&[[1, 2], [3, 4], [5, 6]]);
    /// assert_eq!(table.read::<i32>(1..9)?, [3, 4, 5, 6]);
    /// assert_eq!(table.read::<[i32; 2]>(..1)?, [[1, 2]]);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `R` has another element type, or the table is computed and has not been evaluated.
    pub fn read<R: Row>(&self, rows: impl RangeBounds<usize>) -> Result<Vec<R>> {
        let node = self.node()?;
        node.shape.format.check_made_of(Format::of::<R>())?;
        let Fetched { rows, len, .. } = fetch(node, rows)?;
        pack(node, &rows, len)
    }

    /// Computes a table of one row, such as a sum, and gives that row, which `R` must be all of.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from(vec![1, 2, 6]).mean().item::<f32>(&gpu)?, 3.0);
    #[doc = example!(end)]
    pub fn item<R: Row>(&self, gpu: &Gpu) -> Result<R> {
        let (node, wanted) = (self.node()?, Format::of::<R>());
        let Shape { format, rows } = node.shape;
        let refusal = |reason: String| Error::invalid(format!("the table {} {reason}", describe::quoted(node)));
        let not_one = |len: usize| refusal(format!("has {len} rows, but an item is the only row; use to_vec"));
        if (wanted.element_type, wanted.size) != (format.element_type, format.size) {
            return Err(refusal(format!("has rows of {format}, but the item was asked for as {wanted}")));
        }
        if rows.len != 1 && rows.limit.is_none() {
            return Err(not_one(rows.len as usize));
        }
        <[R; 1]>::try_from(self.to_vec(gpu)?).map(|[row]| row).map_err(|rows| not_one(rows.len()))
    }

    /// The rows, if the CPU has them: because they were given, or are a result that has all
    /// been [read](Self::read) at once. It never touches the GPU.
    ///
    /// # Errors
    /// If `R` has another element type.
    pub fn values<R: Row>(&self) -> Result<Option<Vec<R>>> {
        let node = self.node()?;
        node.shape.format.check_made_of(Format::of::<R>())?;
        let Some(known) = node.given_rows().or_else(|| node.values()) else { return Ok(None) };
        // A filtered table has as many rows as were read.
        let len = known.bytes().len().div_ceil(known.stride).min(node.shape.rows.len as usize);
        pack(node, &known, len).map(Some)
    }
}

/// `len` rows on the CPU, `of` so many in all.
pub(super) struct Fetched {
    pub rows: HostRows,
    pub len: usize,
    pub of: usize,
}

pub(super) fn fetch(node: &Arc<Node>, rows: impl RangeBounds<usize>) -> Result<Fetched> {
    if let Some(given) = node.given_rows() {
        let of = node.shape.rows.len as usize;
        let rows = bounds::clamped(rows, of);
        return Ok(Fetched {
            len: rows.len(),
            rows: HostRows { offset: given.offset + rows.start * given.stride, ..given },
            of,
        });
    }
    let vector = stored_vector(node)?;
    let of = match &vector.count {
        Some(count) => vector.len().min(count.read()?[0] as usize),
        None => vector.len(),
    };
    let (rows, stride) = (bounds::clamped(rows, of), vector.byte_stride());
    let bytes = match rows.len() {
        0 => Vec::new(),
        _ => {
            let end = (rows.end - 1) * stride + node.shape.format.row_bytes();
            vector.chunks[0].slice(rows.start * stride..end)?.read()?
        }
    };
    let read = HostRows { data: Arc::new(bytes), offset: 0, stride };
    if rows.len() == of && vector.is_snapshot {
        node.keep_values(read.clone());
    }
    Ok(Fetched { rows: read, len: rows.len(), of })
}

/// The rows, if they are on the GPU.
pub(super) fn stored_vector(node: &Arc<Node>) -> Result<Vector> {
    let (owner, further) = node.owner();
    let (Content::Borrowed(whole) | Content::Evaluated(whole)) = owner.content() else {
        return Err(not_evaluated(&owner));
    };
    let chunk = &whole.chunks[0];
    // An empty table has no bytes for its columns to start in.
    let chunks = vec![chunk.reshaped(chunk.offset + further.min(chunk.bytes()), node.byte_len() as usize)];
    Ok(Vector { name: node.name.clone(), shape: node.shape, stride: node.stride, chunks, ..whole })
}

pub(super) fn not_evaluated(node: &Node) -> Error {
    match node.content() {
        Content::Destroyed => describe::destroyed(node),
        _ => {
            Error::invalid(format!("the table {} has not been evaluated; call evaluate first", describe::quoted(node)))
        }
    }
}

fn pack<R: Row>(node: &Node, from: &HostRows, len: usize) -> Result<Vec<R>> {
    if len == 0 {
        return Ok(Vec::new());
    }
    let row_bytes = node.shape.format.row_bytes();
    let bytes = len * row_bytes;
    let mut values: Vec<R> = bytemuck::try_zeroed_vec(bytes / size_of::<R>())
        .map_err(|()| Error::OutOfMemory { reason: format!("{bytes} bytes of host memory for a table's rows") })?;
    let (source, target) = (from.bytes(), bytemuck::cast_slice_mut(&mut values));
    if from.stride == row_bytes {
        target.copy_from_slice(&source[..bytes]);
    } else {
        for (target, source) in target.chunks_mut(row_bytes).zip(source.chunks(from.stride)) {
            target.copy_from_slice(&source[..row_bytes]);
        }
    }
    Ok(values)
}

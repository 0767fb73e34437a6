//! [`Table`].

use std::sync::Arc;

use super::format::Format;
use super::node::Node;
use crate::error::{Error, Result};

/// An immutable, lazy array of rows, each of up to 64 elements of one type.
///
/// Calls and operators only build an expression. Nothing touches the GPU until you
/// [`evaluate`](Self::evaluate) it, or [write it](Self::write_to) into a graph of your own. A
/// chain of row-wise calls then runs as one kernel. Cloning is cheap, and shares the table.
///
#[doc = example!(start)]
/// let positions = Table::from_rows(&[[0.0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
/// let moved = &positions + [1.0, 2.0, 3.0];
/// let near = moved.filter(&moved.norm().lt(4.0));
/// near.evaluate(&gpu)?;
/// assert_eq!(near.read::<f32>(..)?, [1.0, 2.0, 3.0]);
#[doc = example!(end)]
///
/// # Operands
/// Operands that are not [constant](Self::constant) must have equal lengths. One of size 1 fills
/// every lane, and any other narrower one is padded with zeros. [`ElementType`](super::ElementType) says how types
/// combine, and [`Operand`](super::Operand) what type a literal has.
///
/// # Errors
/// A call whose operands don't fit gives an *ill-formed* table, as does every call on that. It
/// holds the first error, which [`check`](Self::check) and all else that returns a `Result` report.
///
/// ```
/// # use ashsift::Table;
/// let (a, b) = (Table::from_rows(&[[1.0f32; 3]; 6]), Table::from_rows(&[[1u8; 2]; 6]));
/// let error = (a.dot(&b) + 1.0).check().unwrap_err();
/// assert_eq!(error.to_string(), "dot(f32x3[6], u8x2[6]): the row sizes differ");
/// ```
#[derive(Clone)]
#[must_use = "a table does nothing until it is evaluated or written into a graph"]
pub struct Table(pub(super) Result<Arc<Node>, Arc<Error>>);

/// What is known of a [`Table`] without evaluating it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// The type and the size of a row.
    pub format: Format,
    /// The number of rows. For a [`limited`](Self::limited) table this is its capacity.
    pub len: usize,
    /// Whether its one row is shared by every row of the other operands of a call.
    pub constant: bool,
    /// Whether only the GPU knows the length, as after [`Table::filter`].
    pub limited: bool,
    /// Where the first row starts in the data that the table stands on.
    pub byte_offset: usize,
    /// The distance between the starts of two rows.
    pub byte_stride: usize,
    /// The bytes from the start of the first row to the end of the last.
    pub byte_len: usize,
}

impl Table {
    /// Gives the error of an ill-formed table.
    pub fn check(&self) -> Result<()> {
        self.node().map(drop)
    }

    /// The table's format, length and layout.
    ///
    /// ```
    /// # use ashsift::Table;
    /// let heights = Table::from_rows(&[[0.0f32; 3]; 10]).swizzle(&[1]).properties()?;
    /// assert_eq!((heights.len, heights.byte_offset, heights.byte_stride), (10, 4, 12));
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    pub fn properties(&self) -> Result<Properties> {
        let node = self.node()?;
        let rows = node.shape.rows;
        Ok(Properties {
            format: node.shape.format,
            len: rows.len as usize,
            constant: rows.constant,
            limited: rows.limit.is_some(),
            byte_offset: node.offset as usize,
            byte_stride: node.stride as usize,
            byte_len: node.byte_len() as usize,
        })
    }

    /// The name from [`named`](Self::named) or [`Layout::name`](super::Layout::name), if there is one.
    pub fn name(&self) -> Option<&str> {
        self.0.as_ref().ok()?.name.as_deref()
    }

    pub(super) fn node(&self) -> Result<&Arc<Node>> {
        self.0.as_ref().map_err(|error| Error::clone(error))
    }

    pub(super) fn from_result(node: Result<Node>) -> Self {
        Self(node.map(Arc::new).map_err(Arc::new))
    }
}

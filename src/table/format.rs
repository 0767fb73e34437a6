//! The types of rows.

use std::fmt;

use bytemuck::Pod;

use super::element::ElementType;
use crate::error::{Error, Result};

/// The most elements in a row.
pub(super) const MAX_SIZE: usize = 64;
/// What Compact moves.
const MAX_BYTES: usize = 256;

/// What one row holds: from 1 to 64 elements of one type, or to 32 of a 64-bit type. It prints as `f32x3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub(super) element_type: ElementType,
    pub(super) size: usize,
    pub(super) normalized: bool,
}

impl Format {
    /// Rows of `size` elements.
    pub const fn new(element_type: ElementType, size: usize) -> Self {
        Self { element_type, size, normalized: false }
    }

    /// The format of `R`, such as `[f32; 3]`.
    pub const fn of<R: Row>() -> Self {
        const { assert!(size_of::<R>().is_multiple_of(R::ELEMENT_TYPE.bytes()), "a Row is made of whole elements") };
        Self::new(R::ELEMENT_TYPE, size_of::<R>() / R::ELEMENT_TYPE.bytes())
    }

    /// Makes each integer stand for itself divided by its type's maximum, and no less than −1.
    #[must_use]
    pub const fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// The type that the elements are stored as.
    pub const fn element_type(self) -> ElementType {
        self.element_type
    }

    /// The elements in a row.
    pub const fn size(self) -> usize {
        self.size
    }

    /// Whether it is [`normalized`](Self::normalized).
    pub const fn is_normalized(self) -> bool {
        self.normalized
    }

    /// The bytes in a row.
    pub const fn row_bytes(self) -> usize {
        self.size.saturating_mul(self.element_type.bytes())
    }

    /// The type of the values that the elements stand for.
    pub(super) fn value_type(self) -> ElementType {
        if self.normalized { ElementType::F32 } else { self.element_type }
    }

    pub(super) fn resized(self, size: usize) -> Self {
        Self { size, ..self }
    }

    pub(super) fn check(self) -> Result<()> {
        if self.size == 0 {
            return Err(Error::invalid("a row needs at least one element"));
        }
        let (size, most) = (self.size, MAX_SIZE.min(MAX_BYTES / self.element_type.bytes()));
        if size > most {
            return Err(Error::too_large(format!(
                "a row would have {size} elements, but one holds at most {most} of {}",
                self.element_type
            )));
        }
        if self.normalized && (self.element_type.is_float() || self.element_type.words() > 1) {
            return Err(Error::invalid("only integers can be normalized, of up to 32 bits"));
        }
        Ok(())
    }

    /// Checks that a row is a whole number of `part`.
    pub(super) fn check_made_of(self, part: Self) -> Result<()> {
        if part.element_type == self.element_type && part.size > 0 && self.size.is_multiple_of(part.size) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the table's rows are {self}, which is not made of {part}; ask for that type, or cast the table"
        )))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, size) = (self.element_type, self.size);
        write!(f, "{}{name}", if self.normalized { "normalized " } else { "" })?;
        if size == 1 { Ok(()) } else { write!(f, "x{size}") }
    }
}

/// A Rust type that is a row of a table: an element, or an array of rows.
///
/// Implement it for a struct of yours whose fields have one type. For any other `Pod` type, give
/// [`Table::new`](super::Table::new) a layout.
///
/// Rust takes `[1.0, 2.0]` for `f64` unless it has a suffix, and arithmetic on that is refused.
pub trait Row: Pod {
    /// The type of all its elements.
    const ELEMENT_TYPE: ElementType;
}

macro_rules! rows {
    ($($type:ty: $element_type:ident),*) => {$(
        impl Row for $type {
            const ELEMENT_TYPE: ElementType = ElementType::$element_type;
        }
    )*};
}

rows!(u8: U8, i8: I8, u16: U16, i16: I16, u32: U32, i32: I32, f32: F32, u64: U64, i64: I64, f64: F64);

impl<R: Row, const N: usize> Row for [R; N] {
    const ELEMENT_TYPE: ElementType = R::ELEMENT_TYPE;
}

//! The types of elements and rows.

use std::fmt;

use bytemuck::Pod;

use crate::error::{Error, Result};

/// The most elements in a row.
pub(super) const MAX_SIZE: usize = 64;

/// The type of a table's elements.
///
/// Where a call *promotes* its operands, any `F32` or normalized one gives `F32`. Integers of
/// equal signedness give the wider type. Mixed signedness gives the narrowest signed type that
/// holds both, or `F32` if there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// `u8`.
    U8,
    /// `i8`.
    I8,
    /// `u16`.
    U16,
    /// `i16`.
    I16,
    /// `u32`.
    U32,
    /// `i32`.
    I32,
    /// `f32`.
    F32,
}

impl ElementType {
    /// The bytes in one element.
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
        }
    }

    pub(super) fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    pub(super) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32)
    }

    /// The least and the greatest value of an integer type.
    pub(super) fn bounds(self) -> (i64, i64) {
        let values = 1i64 << self.bits();
        if self.is_signed() { (-values / 2, values / 2 - 1) } else { (0, values - 1) }
    }

    /// The element that `bytes` start with, extended to 32 bits.
    pub(super) fn word_of(self, bytes: &[u8]) -> u32 {
        let (mut word, spare) = ([0; 4], 32 - self.bits());
        word[..self.bytes()].copy_from_slice(&bytes[..self.bytes()]);
        let word = u32::from_le_bytes(word);
        if self.is_signed() { ((word << spare) as i32 >> spare) as u32 } else { word }
    }

    /// The 32-bit type of the same kind.
    pub(super) fn widened(self) -> Self {
        match self {
            Self::U8 | Self::U16 => Self::U32,
            Self::I8 | Self::I16 => Self::I32,
            wide => wide,
        }
    }

    pub(super) fn promoted_with(self, other: Self) -> Self {
        if self == Self::F32 || other == Self::F32 {
            return Self::F32;
        }
        if self.is_signed() == other.is_signed() {
            return if self.bits() >= other.bits() { self } else { other };
        }
        let signed_bits = |one: Self| if one.is_signed() { one.bits() } else { 2 * one.bits() };
        match signed_bits(self).max(signed_bits(other)) {
            16 => Self::I16,
            32 => Self::I32,
            _ => Self::F32,
        }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self {
            Self::F32 => 'f',
            _ if self.is_signed() => 'i',
            _ => 'u',
        };
        write!(f, "{kind}{}", self.bits())
    }
}

/// What one row holds: from 1 to 64 elements of one type. It prints as `f32x3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub(super) element_type: ElementType,
    pub(super) size: usize,
    pub(super) normalized: bool,
    /// Whether each pair of `u32` is an `f64`.
    pub(super) doubles: bool,
}

impl Format {
    /// Rows of `size` elements.
    pub const fn new(element_type: ElementType, size: usize) -> Self {
        Self { element_type, size, normalized: false, doubles: false }
    }

    /// The format of `R`, such as `[f32; 3]`.
    pub const fn of<R: Row>() -> Self {
        const { assert!(size_of::<R>().is_multiple_of(R::ELEMENT_TYPE.bytes()), "a Row is made of whole elements") };
        Self { doubles: R::DOUBLES, ..Self::new(R::ELEMENT_TYPE, size_of::<R>() / R::ELEMENT_TYPE.bytes()) }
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
        if self.size > MAX_SIZE {
            return Err(Error::too_large(format!(
                "a row would have {} elements, but one holds at most {MAX_SIZE}",
                self.size
            )));
        }
        if self.normalized && (self.element_type == ElementType::F32 || self.doubles) {
            return Err(Error::invalid("only integers can be normalized, not floats"));
        }
        Ok(())
    }

    /// Checks that a row is a whole number of `part`.
    pub(super) fn check_made_of(self, part: Self) -> Result<()> {
        if part.element_type == self.element_type && part.size > 0 && self.size.is_multiple_of(part.size) {
            return Ok(());
        }
        Err(Error::invalid(format!("the table's rows are {self}, which is not made of {part}")))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, size) =
            if self.doubles { ("f64".to_owned(), self.size / 2) } else { (self.element_type.to_string(), self.size) };
        write!(f, "{}{name}", if self.normalized { "normalized " } else { "" })?;
        if size == 1 { Ok(()) } else { write!(f, "x{size}") }
    }
}

/// A Rust type that is a row of a table: an element, or an array of rows.
///
/// Implement it for a struct of yours whose fields have one type. For any other `Pod` type, give
/// [`Table::new`](super::Table::new) a layout.
///
/// An `f64` is stored as two `u32`, for [`Table::fround`](super::Table::fround). Until then its rows
/// can only be filtered, gathered or passed to a custom expression. That catches `[1.0, 2.0]`, which
/// Rust takes for `f64` unless it has a suffix.
pub trait Row: Pod {
    /// The type of all its elements.
    const ELEMENT_TYPE: ElementType;

    #[doc(hidden)]
    const DOUBLES: bool = false;
}

macro_rules! rows {
    ($($type:ty: $element_type:ident),*) => {$(
        impl Row for $type {
            const ELEMENT_TYPE: ElementType = ElementType::$element_type;
        }
    )*};
}

rows!(u8: U8, i8: I8, u16: U16, i16: I16, u32: U32, i32: I32, f32: F32);

impl Row for f64 {
    const ELEMENT_TYPE: ElementType = ElementType::U32;
    const DOUBLES: bool = true;
}

impl<R: Row, const N: usize> Row for [R; N] {
    const ELEMENT_TYPE: ElementType = R::ELEMENT_TYPE;
    const DOUBLES: bool = R::DOUBLES;
}

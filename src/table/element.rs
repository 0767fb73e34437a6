//! [`ElementType`].

use std::fmt;
use std::ops::RangeInclusive;

/// The type of a table's elements. None needs a feature of the device.
///
/// Where a call *promotes* its operands, integers give the narrowest type that holds both, so `U32`
/// with a signed type gives `I64`, and `U64` with one is refused. Any `F32` or normalized operand
/// gives `F32`. The result of a comparison takes the type of the integer beside it.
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
    /// `u64`.
    U64,
    /// `i64`.
    I64,
    /// `f64`. It can be moved, compared and cast, but arithmetic on it is refused.
    F64,
}

impl ElementType {
    /// From the narrowest on.
    pub(super) const INTEGERS: [Self; 8] =
        [Self::U8, Self::I8, Self::U16, Self::I16, Self::U32, Self::I32, Self::U64, Self::I64];

    /// The bytes in one element.
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub(super) fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    /// The words that a kernel holds one in.
    pub(super) fn words(self) -> usize {
        self.bytes().div_ceil(4)
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it is a signed integer.
    pub(super) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The values of an integer type.
    pub(super) fn range(self) -> RangeInclusive<i128> {
        let values = 1i128 << self.bits();
        if self.is_signed() { -values / 2..=values / 2 - 1 } else { 0..=values - 1 }
    }

    /// Whether an integer type has all of `values`.
    pub(super) fn holds(self, values: &RangeInclusive<i128>) -> bool {
        self.range().contains(values.start()) && self.range().contains(values.end())
    }

    /// The integer that `bytes` start with, or a float's bits.
    pub(super) fn read(self, bytes: &[u8]) -> i128 {
        let (mut all, spare) = ([0; 16], 128 - self.bits());
        all[..self.bytes()].copy_from_slice(&bytes[..self.bytes()]);
        let number = i128::from_le_bytes(all);
        if self.is_signed() { number << spare >> spare } else { number }
    }

    /// The type of the same kind with at least 32 bits.
    pub(super) fn widened(self) -> Self {
        match self {
            Self::U8 | Self::U16 => Self::U32,
            Self::I8 | Self::I16 => Self::I32,
            wide => wide,
        }
    }

    /// `None` for `U64` and a signed type.
    pub(super) fn promoted_with(self, other: Self) -> Option<Self> {
        let float = [Self::F64, Self::F32].into_iter().find(|float| [self, other].contains(float));
        float
            .or_else(|| Self::INTEGERS.into_iter().find(|both| both.holds(&self.range()) && both.holds(&other.range())))
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self {
            _ if self.is_float() => 'f',
            _ if self.is_signed() => 'i',
            _ => 'u',
        };
        write!(f, "{kind}{}", self.bits())
    }
}

//! The calls that work on each element, or on each row, by itself.

use std::sync::Arc;

use super::calls::Call;
use super::calls::custom::Custom;
use super::element::ElementType;
use super::format::Format;
use super::handle::Table;
use super::operand::Operand;

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident: $call:ident, $example:literal;)*) => {$(
        $(#[$doc])*
        ///
        #[doc = example!(start)]
        #[doc = $example]
        #[doc = example!(end)]
        pub fn $name(&self) -> Self {
            Self::call(Call::$call, [self.into()])
        }
    )*};
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident: $call:ident, $example:literal;)*) => {$(
        $(#[$doc])*
        ///
        #[doc = example!(start)]
        #[doc = $example]
        #[doc = example!(end)]
        pub fn $name(&self, other: impl Into<Operand>) -> Self {
            Self::call(Call::$call, [self.into(), other.into()])
        }
    )*};
}

/// # Arithmetic
/// `+`, `-`, `*` and `/` promote their operands. Integers wrap at their own width, their division
/// truncates toward zero, and dividing them by zero gives 0. Fusing never changes such a result.
/// `-x` is `x * -1`. `x % y` is what that division leaves, with the sign of `x`, so for integers `x % 0` is `x`.
///
/// `&`, `|`, `^`, `<<` and `>>` promote integers too. A shift by the type's width or more, or by less than
/// 0, moves every bit out. `>>` keeps the sign.
///
/// On `f32`, `%` is exact, the other operators and `sqrt` are correctly rounded, and the other functions are within 4 units
/// in the last place for every input. A denormal may count as zero.
impl Table {
    unary! {
        /// The absolute value. The least signed integer wraps to itself.
        abs: Abs, "assert_eq!(Table::from_rows(&[-3, 4]).abs().to_vec::<i32>(&gpu)?, [3, 4]);";
        /// The nearest whole number that is not above. Integers stay as they are.
        floor: Floor, "assert_eq!(Table::from_rows(&[-0.5f32, 1.5]).floor().to_vec::<f32>(&gpu)?, [-1.0, 1.0]);";
        /// The nearest whole number that is not below.
        ceil: Ceil, "assert_eq!(Table::from_rows(&[-1.5f32, 1.5]).ceil().to_vec::<f32>(&gpu)?, [-1.0, 2.0]);";
        /// The nearest whole number, and of two the even one.
        round: Round, "assert_eq!(Table::from_rows(&[1.5f32, 2.5]).round().to_vec::<f32>(&gpu)?, [2.0, 2.0]);";
        /// The square root, as `f32`. That of a negative number is NaN.
        sqrt: Sqrt, "assert!((Table::constant(9).sqrt().to_vec::<f32>(&gpu)?[0] - 3.0).abs() < 1e-5);";
        /// The sine, as `f32`.
        sin: Sin, "assert!((Table::constant(0.5f32).sin().to_vec::<f32>(&gpu)?[0] - 0.479).abs() < 1e-2);";
        /// The cosine, as `f32`.
        cos: Cos, "assert!((Table::constant(0.5f32).cos().to_vec::<f32>(&gpu)?[0] - 0.878).abs() < 1e-2);";
        /// The tangent, as `f32`.
        tan: Tan, "assert!((Table::constant(0.5f32).tan().to_vec::<f32>(&gpu)?[0] - 0.546).abs() < 1e-2);";
        /// The hyperbolic tangent, as `f32`.
        tanh: Tanh, "assert!((Table::constant(0.5f32).tanh().item::<f32>(&gpu)? - 0.462).abs() < 1e-3);";
        /// Each row divided by its [`norm`](Self::norm), as `f32`, even where that overflows. A row of zeros gives NaN.
        normalize: Normalize, "assert_eq!(Table::constant([3, 4]).normalize().item::<[f32; 2]>(&gpu)?, [0.6, 0.8]);";
        /// e to the power of each element, as `f32`.
        exp: Exp, "assert!((Table::constant(2).exp().to_vec::<f32>(&gpu)?[0] - 7.389).abs() < 1e-3);";
        /// The natural logarithm, as `f32`. That of 0 is −∞, and that of a negative number NaN.
        log: Log, "assert!((Table::constant(2).log().to_vec::<f32>(&gpu)?[0] - 0.693).abs() < 1e-3);";
    }

    binary! {
        /// Each element to the power of `other`, as `f32`. Signs, zeros and infinities are as in `f32::powf`.
        /// A power that `f32` holds is exact.
        pow: Pow, "assert_eq!(Table::from_rows(&[-2, 3]).pow(3).to_vec::<f32>(&gpu)?, [-8.0, 27.0]);";
        /// The angle of the point (`other`, `self`), from −π to π, as `f32::atan2` gives it.
        atan2: Atan2, "assert!((Table::constant(1).atan2(-1).item::<f32>(&gpu)? - 2.356).abs() < 1e-3);";
        /// The cross product of rows of size 3, promoted to at least 32 bits.
        cross: Cross, "assert_eq!(Table::constant([1, 0, 0]).cross([0, 2, 0]).to_vec::<i32>(&gpu)?, [0, 0, 2]);";
        /// The lesser of two elements, promoted. If one is NaN it is the other.
        minimum: Minimum, "assert_eq!(Table::from_rows(&[1, 5]).minimum(3).to_vec::<i32>(&gpu)?, [1, 3]);";
        /// The greater of two elements, promoted. If one is NaN it is the other.
        maximum: Maximum, "assert_eq!(Table::from_rows(&[1, 5]).maximum(3).to_vec::<i32>(&gpu)?, [3, 5]);";
    }

    /// Each element within `low..=high`, promoted. If any of the three is NaN, so is the result. Where `low` is
    /// above `high`, it is `high`.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from_rows(&[-5, 1, 9]).clamp(0, 3).to_vec::<i32>(&gpu)?, [0, 1, 3]);
    #[doc = example!(end)]
    pub fn clamp(&self, low: impl Into<Operand>, high: impl Into<Operand>) -> Self {
        Self::call(Call::Clamp, [self.into(), low.into(), high.into()])
    }

    /// The nearest [normalized](Format::normalized) integer of this type, so from 0 or −1 to 1. Halves round away
    /// from zero, and NaN gives 0.
    ///
    #[doc = example!(start)]
    /// let bytes = Table::from_rows(&[-1.0f32, 0.5, 7.0]).quantize(ElementType::U8);
    /// assert_eq!(bytes.to_vec::<u8>(&gpu)?, [0, 128, 255]);
    #[doc = example!(end)]
    pub fn quantize(&self, element_type: ElementType) -> Self {
        Self::call(Call::Quantize(element_type), [self.into()])
    }

    /// Converts each value as Rust's `as` does: integers wrap, and floats truncate and saturate,
    /// with NaN giving 0. A normalized element is the float that it stands for.
    ///
    /// To see the same bytes as another type, as [`View::cast`](crate::View::cast) does, lay a
    /// [`new`](Self::new) table over this one.
    ///
    #[doc = example!(start)]
    /// let bytes = Table::from_rows(&[-1.5f32, 2.9, 300.0]).cast(ElementType::U8);
    /// assert_eq!(bytes.to_vec::<u8>(&gpu)?, [0, 2, 255]);
    #[doc = example!(end)]
    pub fn cast(&self, element_type: ElementType) -> Self {
        Self::call(Call::Cast(element_type), [self.into()])
    }

    /// The dot product of each pair of rows, promoted to at least 32 bits. The sizes must match.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from_rows(&[[1, 2], [3, 4]]).dot([10, 1]).to_vec::<i32>(&gpu)?, [12, 34]);
    #[doc = example!(end)]
    pub fn dot(&self, other: impl Into<Operand>) -> Self {
        Self::call(Call::Dot, [self.into(), other.into()])
    }

    /// The Euclidean length of each row, as `f32`, even where its square would overflow.
    ///
    #[doc = example!(start)]
    /// assert!((Table::from_rows(&[[3, 4]]).norm().to_vec::<f32>(&gpu)?[0] - 5.0).abs() < 1e-5);
    #[doc = example!(end)]
    pub fn norm(&self) -> Self {
        Self::call(Call::Norm, [self.into()])
    }

    /// Splits `f64` data into two `f32` each: the nearest one, and the one nearest to what that
    /// leaves. A row gives its high parts and then its low parts. It needs no `f64` on the device.
    /// Where the high part is not finite, the low part is 0.
    ///
    #[doc = example!(start)]
    /// let split = Table::from_rows(&[[16_777_217.0f64, 0.5]]).fround();
    /// assert_eq!(split.to_vec::<f32>(&gpu)?, [16_777_216.0, 0.5, 1.0, 0.0]);
    #[doc = example!(end)]
    pub fn fround(&self) -> Self {
        Self::call(Call::Fround, [self.into()])
    }

    /// A GLSL expression over the rows of up to 12 named operands, fused like any other call.
    ///
    /// An operand's values are `float` (normalized ones too), `int` or `uint`. A row of 2 to 4 is
    /// a vector, and a longer one an array. The same goes for the result, which is converted to
    /// `format` as by a GLSL constructor and then wraps to its width. For a normalized format it is
    /// `float`, and is clamped and rounded. No operand or result has a 64-bit type.
    ///
    /// The GLSL is trusted code, and is compiled on evaluation. Its arithmetic is GLSL's own, so `/`,
    /// `sqrt` and `sin` are only as exact as the driver makes them.
    ///
    #[doc = example!(start)]
    /// let (x, y) = (Table::from_rows(&[[1.0f32, 0.0, 0.0]]), Table::constant([0.0f32, 2.0, 0.0]));
    /// let z = Table::custom(Format::of::<[f32; 3]>(), "cross(x, y)", &[("x", &x), ("y", &y)]);
    /// assert_eq!(z.to_vec::<f32>(&gpu)?, [0.0, 0.0, 2.0]);
    #[doc = example!(end)]
    pub fn custom(format: Format, expression: &str, operands: &[(&str, &Self)]) -> Self {
        let names = operands.iter().map(|(name, _)| (*name).to_owned()).collect();
        let custom = Custom { format, expression: crate::kernel::text::cleaned(expression).to_owned(), names };
        Self::call(Call::Custom(Arc::new(custom)), operands.iter().map(|(_, table)| (*table).into()))
    }
}

/// # Comparisons and logic
/// These give `u32`: 1 for true and 0 for false. They compare exact values, whatever the types.
/// NaN is unequal to everything. Any nonzero value counts as true, NaN included.
impl Table {
    binary! {
        /// `self < other` in each lane.
        lt: Lt, "assert_eq!(Table::from_rows(&[1, 2, 3]).lt(2).to_vec::<u32>(&gpu)?, [1, 0, 0]);";
        /// `self <= other` in each lane.
        le: Le, "assert_eq!(Table::from_rows(&[1, 2, 3]).le(2).to_vec::<u32>(&gpu)?, [1, 1, 0]);";
        /// `self > other` in each lane.
        gt: Gt, "assert_eq!(Table::from_rows(&[1, 2, 3]).gt(2).to_vec::<u32>(&gpu)?, [0, 0, 1]);";
        /// `self >= other` in each lane.
        ge: Ge, "assert_eq!(Table::from_rows(&[1, 2, 3]).ge(2).to_vec::<u32>(&gpu)?, [0, 1, 1]);";
        /// `self == other` in each lane.
        eq: Eq, "assert_eq!(Table::from_rows(&[1, 2, 3]).eq(2).to_vec::<u32>(&gpu)?, [0, 1, 0]);";
        /// `self != other` in each lane.
        ne: Ne, "assert_eq!(Table::from_rows(&[1, 2, 3]).ne(2).to_vec::<u32>(&gpu)?, [1, 0, 1]);";
        /// Whether both are nonzero, in each lane.
        and: And, "assert_eq!(Table::constant([0, 2, 2]).and([1, 0, 1]).to_vec::<u32>(&gpu)?, [0, 0, 1]);";
        /// Whether either is nonzero, in each lane.
        or: Or, "assert_eq!(Table::constant([0, 0, 2]).or([0, 1, 0]).to_vec::<u32>(&gpu)?, [0, 1, 1]);";
    }

    unary! {
        /// Whether each element is zero.
        not: Not, "assert_eq!(Table::from_rows(&[0, 2]).not().to_vec::<u32>(&gpu)?, [1, 0]);";
    }

    /// Whether two rows are equal in every lane. The sizes must match.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from_rows(&[[1, 2], [1, 3]]).equal_all([1, 2]).to_vec::<u32>(&gpu)?, [1, 0]);
    #[doc = example!(end)]
    pub fn equal_all(&self, other: impl Into<Operand>) -> Self {
        Self::call(Call::EqualAll, [self.into(), other.into()])
    }

    /// `a` where this table is nonzero and `b` elsewhere, promoted. Each of the three has size 1,
    /// or the size of the larger of `a` and `b`.
    ///
    #[doc = example!(start)]
    /// let x = Table::from_rows(&[-1.0f32, 2.0]);
    /// assert_eq!(x.lt(0.0).select(0.0, &x).to_vec::<f32>(&gpu)?, [0.0, 2.0]);
    #[doc = example!(end)]
    pub fn select(&self, a: impl Into<Operand>, b: impl Into<Operand>) -> Self {
        Self::call(Call::Select, [self.into(), a.into(), b.into()])
    }
}

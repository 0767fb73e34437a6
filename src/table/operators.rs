//! Rust's operators on tables.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use super::calls::Call;
use super::handle::Table;
use super::operand::Operand;

/// On the left there is one type for each kind of literal, so that Rust can infer the result's.
/// Any other goes through `Operand::from`.
macro_rules! operators {
    ($($trait:ident, $method:ident, $call:ident;)*) => {$(
        operators!(@one $trait, $method, $call, [R: Into<Operand>] Table, R);
        operators!(@one $trait, $method, $call, [R: Into<Operand>] &Table, R);
        operators!(@one $trait, $method, $call, [R: Into<Operand>] Operand, R);
        operators!(@left $trait, $method, $call, Table);
        operators!(@left $trait, $method, $call, &Table);
    )*};
    (@left $trait:ident, $method:ident, $call:ident, $right:ty) => {
        operators!(@one $trait, $method, $call, [] f32, $right);
        operators!(@one $trait, $method, $call, [] i32, $right);
        operators!(@one $trait, $method, $call, [const N: usize] [f32; N], $right);
        operators!(@one $trait, $method, $call, [const N: usize] [i32; N], $right);
    };
    (@one $trait:ident, $method:ident, $call:ident, [$($generics:tt)*] $left:ty, $right:ty) => {
        impl<$($generics)*> $trait<$right> for $left {
            type Output = Table;

            fn $method(self, right: $right) -> Table {
                Table::call(Call::$call, [self.into(), right.into()])
            }
        }
    };
}

operators! {
    Add, add, Add;
    Sub, sub, Subtract;
    Mul, mul, Multiply;
    Div, div, Divide;
    Rem, rem, Remainder;
    BitAnd, bitand, BitAnd;
    BitOr, bitor, BitOr;
    BitXor, bitxor, BitXor;
    Shl, shl, ShiftLeft;
    Shr, shr, ShiftRight;
}

impl Neg for &Table {
    type Output = Table;

    fn neg(self) -> Table {
        self * -1
    }
}

impl Neg for Table {
    type Output = Self;

    fn neg(self) -> Self {
        -&self
    }
}

/// Whether each element is zero, as [`Table::not`]. To flip every bit, write `x ^ !0`.
impl Not for &Table {
    type Output = Table;

    fn not(self) -> Table {
        Table::not(self)
    }
}

impl Not for Table {
    type Output = Self;

    fn not(self) -> Self {
        !&self
    }
}

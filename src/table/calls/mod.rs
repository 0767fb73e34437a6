//! The calls on tables: one row for each, which says all that the other files need to know of it.
//!
//! A row-wise call is its row here and its public method. `rule.rs` explains the columns. The calls
//! in `composed/` have no row, since they are made of these and of the parts in `inner.rs`.

pub(super) mod custom;
pub(super) mod formula;
pub(super) mod inner;
pub(super) mod literal;
pub(super) mod rule;
pub(super) mod typing;

use std::sync::Arc;

use self::custom::Custom;
use self::formula::{Cost, Glsl};
use self::literal::Literals::{Compared, Exact, Fitting, Float, Widening, Wrapping};
use self::rule::Gives::{Bitwise, Is, Kept, Same, Truth};
use self::rule::{Gives, Length, Passes, Rule, Size, call};
use self::typing::Takes::{
    As, Choice, Comparable, Doubles, Floats, Integers, Moved, Named, Numbers, Truths, Values, Widened,
};
use super::element::ElementType::{self, F32, I32, U32};

macro_rules! calls {
    ($($call:ident $(($($setting:ident: $type:ty),*))? => $rule:expr;)*) => {
        #[derive(Clone, Debug)]
        pub(super) enum Call {
            $($call $(($($type),*))?,)*
        }

        impl Call {
            pub fn rule(&self) -> Rule {
                match self {
                    $(Self::$call $(($($setting),*))? => $rule,)*
                }
            }
        }
    };
}

const CHEAP: Cost = Cost::of(1);

calls! {
    Add => call("add", Numbers, Wrapping, Same).each(CHEAP, "add_$T($0, $1)");
    Subtract => call("subtract", Numbers, Wrapping, Same).each(CHEAP, "subtract_$T($0, $1)");
    Multiply => call("multiply", Numbers, Wrapping, Same).each(CHEAP, "multiply_$T($0, $1)");
    Divide => call("divide", Numbers, Fitting, Same).each(Cost::of(10).integers(4), "divide_$T($0, $1)");
    Remainder => call("remainder", Numbers, Fitting, Same).each(Cost::of(30).integers(6), "remainder_$T($0, $1)");
    Abs => call("abs", Numbers, Fitting, Same).each(CHEAP, "abs_$T($0)");
    Minimum => call("minimum", Numbers, Fitting, Same).each(CHEAP, "minimum_$T($0, $1)");
    Maximum => call("maximum", Numbers, Fitting, Same).each(CHEAP, "maximum_$T($0, $1)");
    Clamp => call("clamp", Numbers, Fitting, Same).each(Cost::of(3), "clamp_$T($0, $1, $2)");
    Floor => call("floor", Numbers, Fitting, Same).each(CHEAP, "floor_$T($0)");
    Ceil => call("ceil", Numbers, Fitting, Same).each(CHEAP, "ceil_$T($0)");
    Round => call("round", Numbers, Fitting, Same).each(CHEAP, "round_$T($0)");

    BitAnd => call("bitwise_and", Integers, Wrapping, Bitwise).each(CHEAP, "$0 & $1");
    BitOr => call("bitwise_or", Integers, Wrapping, Bitwise).each(CHEAP, "$0 | $1");
    BitXor => call("bitwise_xor", Integers, Wrapping, Bitwise).each(CHEAP, "$0 ^ $1");
    ShiftLeft => call("shift_left", Integers, Fitting, Same).each(CHEAP, "shift_left_$T($0, $1)");
    ShiftRight => call("shift_right", Integers, Fitting, Same).each(CHEAP, "shift_right_$T($0, $1)");

    Sqrt => call("sqrt", Floats, Float, Same).each(Cost::of(8), "sqrt_f32($0)");
    Sin => call("sin", Floats, Float, Same).each(Cost::of(24), "sin_f32($0)");
    Cos => call("cos", Floats, Float, Same).each(Cost::of(24), "cos_f32($0)");
    Tan => call("tan", Floats, Float, Same).each(Cost::of(36), "tan_f32($0)");
    Atan2 => call("atan2", Floats, Float, Same).each(Cost::of(24), "atan2_f32($0, $1)");
    Tanh => call("tanh", Floats, Float, Same).each(Cost::of(20), "tanh_f32($0)");
    Exp => call("exp", Floats, Float, Same).each(Cost::of(12), "exp_f32($0)");
    Log => call("log", Floats, Float, Same).each(Cost::of(12), "log_f32($0)");
    Pow => call("pow", Floats, Float, Same).each(Cost::of(80), "pow_f32($0, $1)");

    Lt => call("lt", Comparable, Compared, Truth).each(CHEAP, "uint($0 == LESS)");
    Le => call("le", Comparable, Compared, Truth).each(CHEAP, "uint(($0 & (LESS | EQUAL)) != 0u)");
    Gt => call("gt", Comparable, Compared, Truth).each(CHEAP, "uint($0 == GREATER)");
    Ge => call("ge", Comparable, Compared, Truth).each(CHEAP, "uint($0 >= EQUAL)");
    Eq => call("eq", Comparable, Compared, Truth).each(CHEAP, "uint($0 == EQUAL)");
    Ne => call("ne", Comparable, Compared, Truth).each(CHEAP, "uint($0 != EQUAL)");
    And => call("and", Truths, Exact, Truth).each(CHEAP, "uint($0) & uint($1)");
    Or => call("or", Truths, Exact, Truth).each(CHEAP, "uint($0) | uint($1)");
    Not => call("not", Truths, Exact, Truth).each(CHEAP, "uint(!$0)");
    Select => call("select", Choice, Widening, Same).each(CHEAP, "$0 ? $1 : $2").size(Size::Branches);
    Cast(to: ElementType) => call("cast", As(*to), Float, Same).each(CHEAP, "$0").showing(to);
    Quantize(to: ElementType) => call("quantize", Floats, Float, Gives::Normalized(*to))
        .each(Cost::of(8), "stored_$R($0, $G)")
        .showing(to);

    Dot => call("dot", Widened, Widening, Same).folded(Cost::of(2), "multiply_$T($0, $1)", "add_$T($0, $1)");
    EqualAll => call("equal_all", Comparable, Compared, Truth).folded(Cost::of(2), "uint($0 == EQUAL)", "$0 & $1");
    Norm => call("norm", Floats, Float, Same).fused(Cost::of(6), Glsl::Norm).size(Size::Exactly(1));
    Normalize => call("normalize", Floats, Float, Same).fused(Cost::of(16), Glsl::Normalize);
    Cross => call("cross", Widened, Widening, Same).fused(Cost::of(3), Glsl::Cross).size(Size::AllOf(3));
    Fround => call("fround", Doubles, Float, Is(F32)).fused(Cost::of(20), Glsl::Fround).size(Size::Doubled);
    Interleave => call("interleave", Values, Widening, Same).fused(CHEAP, Glsl::Joined).size(Size::Total);
    Swizzle(columns: Arc<[usize]>) => call("swizzle", Moved, Float, Kept(0))
        .fused(Cost::of(0), Glsl::Columns(columns.clone()))
        .size(Size::Columns(columns.clone()))
        .showing(format_args!("{columns:?}"));
    Custom(custom: Arc<Custom>) => call("custom", Named(custom.clone()), Float, Gives::Declared(custom.format))
        .fused(CHEAP, Glsl::Custom(custom.clone()))
        .size(Size::Exactly(custom.format.size))
        .showing(format_args!("{:?}", custom.expression.chars().take(60).collect::<String>()));

    Sequence(count: usize, start: i32, step: i32) => call("sequence", Numbers, Float, Is(I32))
        .fused(CHEAP, Glsl::Sequence { start: *start, step: *step })
        .size(Size::Exactly(1))
        .length(Length::Steps { count: *count, step: *step })
        .showing(format_args!("{count}, {start}, {step}"));
    Random(count: usize, seed: u32) => call("random", Numbers, Float, Is(F32))
        .fused(Cost::of(20), Glsl::Random { seed: *seed })
        .size(Size::Exactly(1))
        .length(Length::Steps { count: *count, step: 1 })
        .showing(format_args!("{count}, {seed}"));
    SegmentedMap(count: usize) => call("segmented_map", Moved, Float, Is(U32))
        .fused(Cost::of(20), Glsl::Search)
        .size(Size::Exactly(2))
        .length(Length::Segments(*count))
        .showing(count);
    // Of the ids, and then the source.
    Gather => call("gather", Moved, Exact, Kept(1))
        .fused(Cost::of(2), Glsl::Gather)
        .size(Size::Of(1))
        .length(Length::Ids);

    Filter => call("filter", Moved, Float, Kept(0))
        .passes(Passes::Filter)
        .size(Size::Of(0))
        .length(Length::Masked);
    Extent => call("extent", Moved, Float, Kept(0))
        .passes(Passes::Extent)
        .size(Size::Exactly(2))
        .length(Length::Columns);
    Sum => call("sum", Widened, Float, Same).passes(Passes::Sum).length(Length::One);
    Cumsum => call("cumsum", Widened, Float, Same).passes(Passes::Cumsum);
}

//! The float calls against f64, over their whole range.

use ashsift::{Gpu, Table};
use fastrand::Rng;

use crate::support::{effort, seed, with_gpu};

const SPECIAL: [f32; 16] = [
    0.0,
    0.5,
    1.0,
    2.0,
    2.5,
    3.0,
    13.0,
    39.0,
    16_777_215.0,
    16_777_216.0,
    2e38,
    1.000_000_1,
    f32::MIN_POSITIVE,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

struct Floats(Rng);

impl Floats {
    fn new() -> Self {
        Self(Rng::with_seed(seed()))
    }

    fn special() -> impl Iterator<Item = f32> + Clone {
        SPECIAL.into_iter().flat_map(|value| [value, -value])
    }

    fn many<T>(&mut self, one: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..effort(200_000)).map(|_| one(self)).collect()
    }

    /// Any bits, an everyday size, or the neighbours of 1 or of a multiple of pi / 2.
    fn any(&mut self) -> f32 {
        let near = match self.0.u8(..5) {
            0 | 1 => return f32::from_bits(self.0.u32(..)),
            2 => return (self.0.f32() - 0.5) * 2f32.powi(self.0.i32(-4..9)),
            3 => 1.0,
            _ => (f64::from(self.0.i32(..) >> self.0.u32(..31) | 1) * std::f64::consts::FRAC_PI_2) as f32,
        };
        f32::from_bits(near.to_bits().wrapping_add_signed(self.0.i32(..) >> self.0.u32(10..32)))
    }

    /// Every pairing of special values, and then many of `one`.
    fn pairs(&mut self, one: impl Fn(&mut Self) -> [f32; 2]) -> Vec<[f32; 2]> {
        Self::special().flat_map(|a| Self::special().map(move |b| [a, b])).chain(self.many(one)).collect()
    }
}

fn flushed(value: f32) -> f32 {
    if value.is_subnormal() { 0f32.copysign(value) } else { value }
}

/// Whether `got` is within so many units in the last place. With none it must be the nearest.
fn is_within(got: f32, exact: f64, units: f64) -> bool {
    let nearest = exact as f32;
    let is_same = |want: f32| got.to_bits() == want.to_bits() || (got.is_nan() && want.is_nan());
    let unit = 2f64.powi(exact.abs().log2().floor().clamp(-126.0, 127.0) as i32 - 23);
    // The ends of the range stand for what lies just beyond them.
    let reached = match got.abs() {
        f32::INFINITY => 2f64.powi(128).max(exact.abs()),
        0.0 => f64::from(f32::MIN_POSITIVE).min(exact.abs()),
        magnitude => magnitude.into(),
    };
    let is_near = units > 0.0 && exact.is_normal() && (reached.copysign(got.into()) - exact).abs() <= units * unit;
    is_same(nearest) || (exact.abs() < f32::MIN_POSITIVE.into() && is_same(0f32.copysign(nearest))) || is_near
}

/// A denormal operand may count as itself or as zero.
#[track_caller]
fn check(gpu: &Gpu, pairs: &[[f32; 2]], call: fn(Table, Table) -> Table, exact: fn(f64, f64) -> f64, units: f64) {
    let both = Table::from_rows(pairs);
    let table = call(both.swizzle(&[0]), both.swizzle(&[1]));
    for (&[a, b], got) in pairs.iter().zip(table.to_vec::<f32>(gpu).unwrap()) {
        let operands = [[a, b], [flushed(a), b], [a, flushed(b)], [a, b].map(flushed)];
        let is_right = operands.into_iter().any(|[a, b]| is_within(got, exact(a.into(), b.into()), units));
        assert!(is_right, "{table} of {a:e} and {b:e} is {got:e}, not {:e}", exact(a.into(), b.into()));
    }
}

#[test]
fn arithmetic_and_roots_are_correctly_rounded() {
    with_gpu(|gpu| {
        let mut floats = Floats::new();
        let mut pairs = floats.pairs(|floats| [floats.any(), floats.any()]);
        pairs.extend(floats.many(|floats| [floats.0.u16(..), floats.0.u8(..).into()].map(f32::from)));
        // f64 has so many more digits that rounding twice changes nothing.
        check(gpu, &pairs, |x, y| x + y, |a, b| a + b, 0.0);
        check(gpu, &pairs, |x, y| x - y, |a, b| a - b, 0.0);
        check(gpu, &pairs, |x, y| x * y, |a, b| a * b, 0.0);
        check(gpu, &pairs, |x, y| x / y, |a, b| a / b, 0.0);
        check(gpu, &pairs, |x, _| x.sqrt(), |a, _| a.sqrt(), 0.0);
        check(gpu, &pairs, |x, y| x % y, |a, b| a % b, 0.0);
        check(gpu, &pairs, |x, _| x.floor(), |a, _| a.floor(), 0.0);
        check(gpu, &pairs, |x, _| x.ceil(), |a, _| a.ceil(), 0.0);
        check(gpu, &pairs, |x, _| x.round(), |a, _| a.round_ties_even(), 0.0);
    });
}

#[test]
fn functions_are_within_four_units_in_the_last_place() {
    with_gpu(|gpu| {
        let pairs = Floats::new().pairs(|floats| [floats.any(), 0.0]);
        check(gpu, &pairs, |x, _| x.sin(), |a, _| a.sin(), 4.0);
        check(gpu, &pairs, |x, _| x.cos(), |a, _| a.cos(), 4.0);
        check(gpu, &pairs, |x, _| x.tan(), |a, _| a.tan(), 4.0);
        check(gpu, &pairs, |x, _| x.exp(), |a, _| a.exp(), 4.0);
        check(gpu, &pairs, |x, _| x.log(), |a, _| a.ln(), 4.0);
        check(gpu, &pairs, |x, _| x.tanh(), |a, _| a.tanh(), 4.0);
        check(gpu, &Floats::new().pairs(|floats| [floats.any(), floats.any()]), |x, y| x.atan2(y), f64::atan2, 4.0);
    });
}

#[test]
fn powers_are_within_four_units_and_exact_where_f32_holds_them() {
    with_gpu(|gpu| {
        let pairs = Floats::new().pairs(|floats| {
            let base = floats.any();
            let in_range = (floats.0.f32() - 0.5) * 260.0 / base.abs().log2();
            [base, [in_range, in_range, in_range.round(), floats.any()][floats.0.usize(..4)]]
        });
        check(gpu, &pairs, |x, y| x.pow(y), f64::powf, 4.0);

        let bases =
            (-4200..4200i16).flat_map(|base| [f32::from(base), f32::from(base) / 64.0, f32::from(base).powi(2)]);
        let mut exact: Vec<_> =
            bases.flat_map(|base| (-8..50i8).map(move |twice| [base, f32::from(twice) / 2.0])).collect();
        exact.retain(|&[a, b]| {
            let power = f64::from(a).powf(b.into());
            f64::from(power as f32) == power
        });
        assert!(exact.len() > 50_000);
        check(gpu, &exact, |x, y| x.pow(y), f64::powf, 0.0);
    });
}

#[test]
fn a_norm_is_right_wherever_it_fits() {
    with_gpu(|gpu| {
        let pairs = Floats::new().pairs(|floats| {
            let first = floats.any();
            [first, if floats.0.bool() { floats.any() } else { first * floats.0.f32() }]
        });
        check(gpu, &pairs, |x, y| Table::interleave([x, y]).norm(), |a, b| (a * a + b * b).sqrt(), 2.0);
        let first = |x, y| Table::interleave([x, y]).normalize().swizzle(&[0]);
        check(gpu, &pairs, first, |a, b| a / (a * a + b * b).sqrt(), 4.0);
    });
}

#[test]
fn results_do_not_depend_on_what_a_compiler_can_fold() {
    with_gpu(|gpu| {
        let pairs = Floats::new().pairs(|floats| [floats.any(), floats.any()]);
        fn padding(y: &Table) -> [Table; 2] {
            [Table::interleave([y, y, y]), Table::interleave([y, y])]
        }
        fn zero(y: &Table) -> Table {
            let whole = y.cast(ashsift::table::ElementType::U32);
            &whole - &whole
        }
        let pairs = &pairs[..2000];
        check(
            gpu,
            pairs,
            |x, _| padding(&x).into_iter().reduce(|a, b| a / b).unwrap().swizzle(&[2]),
            |a, _| a / 0.0,
            0.0,
        );
        check(
            gpu,
            pairs,
            |x, _| padding(&x).into_iter().reduce(|a, b| a * b).unwrap().swizzle(&[2]),
            |a, _| a * 0.0,
            0.0,
        );
        check(
            gpu,
            pairs,
            |x, _| padding(&x).into_iter().reduce(|a, b| a + b).unwrap().swizzle(&[2]),
            |a, _| a + 0.0,
            0.0,
        );
        check(gpu, pairs, |x, y| x * zero(&y), |a, _| a * 0.0, 0.0);
        check(gpu, pairs, |x, y| x / zero(&y), |a, _| a / 0.0, 0.0);
        check(gpu, pairs, |x, y| zero(&y) / x, |a, _| 0.0 / a, 0.0);
        check(gpu, pairs, |x, y| x * y.lt(&y), |a, _| a * 0.0, 0.0);
        check(gpu, pairs, |x, _| &x - &x, |a, _| a + -a, 0.0);
        check(gpu, pairs, |x, _| &x / &x, |a, _| -a / -a, 0.0);
    });
}

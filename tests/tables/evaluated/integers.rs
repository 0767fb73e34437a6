//! Integers stay integers: their types beside literals and each other, and sums that overflow.

use ashsift::table::ElementType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use ashsift::table::Format;
use ashsift::{Error, Table};

use super::number::{Float, Integer, Number, TYPES, is_float, range};
use crate::support::{assert_refused, assert_same, with_gpu};

fn of(element_type: ElementType, values: &[Number]) -> Table {
    Table::new(Vec::from_iter(values.iter().flat_map(|value| value.bytes(element_type))), Format::new(element_type, 1))
        .unwrap()
}

/// The numbers of a type at and beside which some type ends or starts to round.
fn edges(element_type: ElementType) -> Vec<Number> {
    let powers = [0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64].map(|power| 1i128 << power);
    let near = |power: i128| [power - 1, power, power + 1, power + (power >> 24) + 1, power + (power >> 53)];
    let integers = powers.into_iter().flat_map(near).flat_map(|value| [value, -value]).map(Integer);
    let floats =
        [-0.0, 0.1, -0.5, 255.5, 1e300, 4_294_967_295.5, f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(Float);
    integers.chain(floats).map(|value| value.cast(element_type)).collect()
}

#[test]
fn every_cast_is_rusts() {
    with_gpu(|gpu| {
        for from in TYPES {
            let (values, source) = (edges(from), of(from, &edges(from)));
            let casts = TYPES.map(|to| source.cast(to));
            Table::evaluate_all(gpu, &casts).unwrap();
            for (table, to) in casts.iter().zip(TYPES) {
                let want: Vec<_> = values.iter().map(|value| value.cast(to)).collect();
                assert_same(&table.to_string(), &Number::all_of(table), &want);
            }
        }
    });
}

#[test]
fn comparisons_are_exact_whatever_the_types() {
    with_gpu(|gpu| {
        let types = [I16, U32, I32, U64, I64, F32, F64];
        for (left, right) in (0..types.len()).flat_map(|at| types[at..].iter().map(move |&other| (types[at], other))) {
            let pairs = edges(left).into_iter().flat_map(|a| edges(right).into_iter().map(move |b| (a, b)));
            let (a, b): (Vec<_>, Vec<_>) = pairs.unzip();
            let (x, y) = (of(left, &a), of(right, &b));
            let all = Table::interleave([x.lt(&y), x.le(&y), y.lt(&x), x.ge(&y), x.eq(&y), x.ne(&y)]);
            let tests = |(a, b): (Number, Number)| match a.order(b) {
                Some(order) => {
                    [order.is_lt(), order.is_le(), order.is_gt(), order.is_ge(), order.is_eq(), order.is_ne()]
                }
                None => [false, false, false, false, false, true],
            };
            let want: Vec<_> = a.into_iter().zip(b).map(|pair| tests(pair).map(u32::from)).collect();
            assert_same(&all.to_string(), &all.to_vec(gpu).unwrap(), &want);
        }
    });
}

#[test]
fn a_literal_is_compared_as_it_was_written() {
    with_gpu(|gpu| {
        let (ids, floats) = (Table::from_rows(&[16_777_216u32, 16_777_217]), Table::from_rows(&[16_777_216f32, 0.1]));
        let doubles = Table::from_rows(&[0.1f32.into(), 0.1f64]);
        let tests =
            [ids.eq(16_777_217), ids.gt(16_777_216.5), floats.eq(0.1), doubles.eq(0.1), floats.lt(16_777_217).ne(1)];
        let all = Table::interleave(tests.into_iter().chain([ids.gt(-1), ids.lt(u64::MAX)]));
        assert_eq!(all.to_vec::<[u32; 7]>(gpu).unwrap(), [[0, 0, 0, 0, 0, 1, 1], [1, 1, 1, 1, 0, 1, 1]]);
    });
}

#[test]
fn only_a_float_makes_a_float() {
    let one = |element_type| of(element_type, &[Integer(1).cast(element_type)]);
    let (mask, bytes) = (one(F32).gt(0), Table::from_rows(&[[1u8, 2, 3]]));
    for (table, want) in [
        (one(U32) + one(I8), I64),
        (one(U16) * one(I16), I32),
        (one(U64) - one(U8), U64),
        (Table::interleave([one(U64), one(I8), one(F32)]), F32),
        (one(I8) * &mask, I8),
        (&mask * one(U64), U64),
        (&mask + &mask, U32),
        (&mask - 1, U32),
        (&mask * -1, U32),
        (mask.select(&mask, -1), I32),
        (one(U8) + -255, U8),
        (one(U8) * 0.5, F32),
        (mask.select(one(U32), 0), U32),
        (mask.select(one(U32), -1), I64),
        (mask.select(one(U8), 256), U16),
        (mask.select(one(F64), 0.1), F64),
        (mask.select(1, 0), I32),
        (mask.select(u32::MAX, 0), U32),
        (mask.select(u32::MAX, -1), I64),
        (mask.select(u64::MAX, 0), U64),
        (bytes.dot(&bytes), U32),
        (bytes.dot([-1, 0, 1]), I32),
        (one(U32).dot(-1), I64),
        (one(U8).sum(), U32),
        (one(I64).cumsum(), I64),
        (one(I64).sqrt(), F32),
    ] {
        assert_eq!(table.properties().unwrap().format.element_type(), want, "{table}");
    }
    for (table, message) in [
        (one(U64) + one(I8), "no integer type holds both u64 and a signed type"),
        (mask.select(one(U64), -1), "no integer type holds"),
        (one(U8) * 256, "256 does not fit u8"),
        (one(U8) + -256, "-256 does not fit u8"),
        (one(I8) + 128, "128 does not fit i8"),
        (one(U8).minimum(300), "300 does not fit u8"),
        (one(U32).maximum(-1), "-1 does not fit u32"),
        (one(F64).abs(), "fround or a cast"),
    ] {
        assert_refused(table.check(), &[message]);
    }
}

#[test]
fn arithmetic_wraps_and_divides_alike_on_every_driver() {
    with_gpu(|gpu| {
        for own in TYPES.into_iter().filter(|own| !is_float(*own)) {
            let pairs = edges(own).into_iter().flat_map(|a| edges(own).into_iter().map(move |b| (a, b)));
            let (a, b): (Vec<_>, Vec<_>) = pairs.unzip();
            let (x, y) = (of(own, &a), of(own, &b));
            let all =
                Table::interleave([&x + &y, &x - &y, &x * &y, &x / &y, x.minimum(&y), x.maximum(&y), x.abs(), -&x]);
            let each = |pair| {
                let (Integer(a), Integer(b)) = pair else { unreachable!() };
                [a + b, a - b, a.wrapping_mul(b), a.checked_div(b).unwrap_or(0), a.min(b), a.max(b), a.abs(), -a]
            };
            let want: Vec<_> = a.into_iter().zip(b).flat_map(each).map(|value| Integer(value).cast(own)).collect();
            all.evaluate(gpu).unwrap();
            assert_same(&all.to_string(), &Number::all_of(&all), &want);
        }
    });
}

#[test]
fn a_sum_is_exact_or_an_error() {
    super::with_each_tuning(|gpu| {
        let fives = Table::from_rows(vec![5000u16; 1_000_000]);
        for sums in [fives.sum(), fives.cumsum()] {
            assert_refused(sums.evaluate(gpu), &["does not fit u32", "cast the table to 64 bits"]);
        }
        assert_eq!(fives.cast(U64).sum().to_vec::<u64>(gpu).unwrap(), [5_000_000_000]);
        let want: Vec<_> = (1..=1_000_000).map(|rows| rows * 5000).collect();
        assert_same("running sums", &fives.cast(I64).cumsum().to_vec::<i64>(gpu).unwrap(), &want);

        for own in [U32, I32, U64, I64] {
            let (least, greatest) = range(own);
            let sum = |values: [i128; 3]| {
                let sum = of(own, &values.map(Integer)).sum();
                sum.evaluate(gpu).map(|_| Number::all_of(&sum)[0])
            };
            assert_eq!(sum([greatest - 2, 1, 1]).unwrap(), Integer(greatest));
            assert!(matches!(sum([greatest - 1, 1, 1]), Err(Error::Run { .. })), "{own}");
            assert!(matches!(sum([greatest; 3]), Err(Error::Run { .. })), "{own}");
            if least < 0 {
                // Only the true result counts, not a sum on the way.
                assert_eq!(sum([greatest, greatest, least]).unwrap(), Integer(greatest - 1));
                assert!(matches!(sum([least, 0, -1]), Err(Error::Run { .. })), "{own}");
                assert_refused(of(own, &[greatest, 1, -1].map(Integer)).cumsum().evaluate(gpu), &["does not fit"]);
            }
        }
    });
}

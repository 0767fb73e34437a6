//! The cases of tables.

use anyhow::{Result, ensure};
use ashsift::table::Row;
use ashsift::{ReduceByKey, Scalar, Sort, Table};

use crate::Build;
use crate::case::{Case, Setup, expect};
use crate::data::Kind;

pub fn find(name: &str) -> Option<Build> {
    let build: fn(Setup) -> Result<Case> = match name {
        "table_chain" => chain,
        "table_filter" => filter,
        "table_sine" => |setup| sine(setup, 1e3),
        "table_sine_far" => |setup| sine(setup, 1e9),
        "table_sum" => sum,
        "table_sort_by" => |setup| sort_by(setup, false),
        "table_sort_by_by_hand" => |setup| sort_by(setup, true),
        "table_group_sum" => |setup| group_sum::<f32>(setup, Kind::Weights, false),
        "table_group_sum_by_hand" => |setup| group_sum::<f32>(setup, Kind::Weights, true),
        "table_group_sum_u32" => |setup| group_sum::<u32>(setup, Kind::Bytes, false),
        "table_group_sum_u32_by_hand" => |setup| group_sum::<u32>(setup, Kind::Bytes, true),
        _ => return None,
    };
    Some(Box::new(build))
}

/// Eight row-wise calls, over the elements as rows of three.
fn chain(mut setup: Setup) -> Result<Case> {
    const SCALE: [f32; 3] = [2.0, 0.5, 3.0];
    const SHIFT: [f32; 3] = [0.25, -1.0, 0.5];

    let rows = setup.len / 3;
    let ((input, points), (output, results)) = (setup.input::<[f32; 3]>(Kind::Floats, rows)?, setup.output(rows)?);
    let x = Table::from_view(input);
    let moved = (&x * SCALE + SHIFT).abs();
    let chain = ((&moved * &moved - &x).minimum(4.0) * 0.5) + moved;
    setup.graph.add(chain.write_to::<[f32; 3]>(output))?;
    setup.finish(rows * 24, move || {
        let lane = |x: f32, lane: usize| {
            let moved = (x * SCALE[lane] + SHIFT[lane]).abs();
            (moved * moved - x).min(4.0) * 0.5 + moved
        };
        expect(&results, points.get::<[f32; 3]>().iter().map(|x| [0, 1, 2].map(|at| lane(x[at], at)))).map(drop)
    })
}

/// Keeps the words in the lower half of their range.
fn filter(mut setup: Setup) -> Result<Case> {
    const HALF: u32 = 1 << 31;

    let len = setup.len;
    let ((input, words), kept, count) = (setup.input::<u32>(Kind::Words, len)?, setup.output(len)?, setup.output(1)?);
    let x = Table::from_view(input);
    setup.graph.add(x.filter(&x.lt(HALF)).write_to::<u32>(kept.0).with_count(count.0))?;
    setup.finish(len * 6, move || {
        let passed = expect(&kept.1, words.get::<u32>().iter().copied().filter(|&word| word < HALF))?;
        expect(&count.1, [passed as u32]).map(drop)
    })
}

/// `sin(x * scale) / y`. Angles beyond 6,400 take a longer way.
fn sine(mut setup: Setup, scale: f32) -> Result<Case> {
    let len = setup.len;
    let ((x, angles), (y, divisors)) =
        (setup.input::<f32>(Kind::Floats, len)?, setup.input::<f32>(Kind::Weights, len)?);
    let (output, results) = setup.output::<f32>(len)?;
    setup.graph.add(((Table::from_view(x) * scale).sin() / Table::from_view(y)).write_to(output))?;
    setup.finish(len * 12, move || {
        for ((x, y), got) in angles.get::<f32>().iter().zip(divisors.get::<f32>()).zip(results.read()?) {
            let want = (x * scale).sin() / y;
            let is_ordinary = y.is_normal() && want.abs() > 1e-37 && want.abs() < 1e38;
            ensure!(!is_ordinary || (got / want - 1.0).abs() < 1e-6, "sin({x}) / {y} is {got}, but should be {want}");
        }
        Ok(())
    })
}

/// A sum of integers, which is checked for overflow.
fn sum(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((input, flags), (output, total)) = (setup.input::<u32>(Kind::Flags { permille: 500 }, len)?, setup.output(1)?);
    setup.graph.add(Table::from_view(input).sum().write_to::<u32>(output))?;
    setup.finish(len * 4, move || expect(&total, [flags.get::<u32>().iter().sum()]).map(drop))
}

/// Words in the order of random keys, which nobody wants themselves.
fn sort_by(mut setup: Setup, by_hand: bool) -> Result<Case> {
    let len = setup.len;
    let ((keys, own_keys), (values, _)) =
        (setup.input::<u32>(Kind::Words, len)?, setup.input::<u32>(Kind::Indices, len)?);
    let (output, sorted) = setup.output::<u32>(len)?;
    if by_hand {
        let sorted_keys = setup.graph.transient("sorted keys", len)?;
        setup.graph.add(Sort::new(keys, sorted_keys).with_column(values, output))?;
    } else {
        setup.graph.add(Table::from_view(values).sort_by(&Table::from_view(keys)).write_to(output))?;
    }
    setup.finish(len * 12, move || {
        let mut order: Vec<_> = (0..len as u32).collect();
        order.sort_by_key(|&index| own_keys.get::<u32>()[index as usize]);
        expect(&sorted, order).map(drop)
    })
}

/// The keys and the sums of groups of about 16 rows, in no order.
fn group_sum<T: Row + Scalar + Into<f64> + Send>(mut setup: Setup, kind: Kind, by_hand: bool) -> Result<Case> {
    let (len, mut random) = (setup.len, fastrand::Rng::with_seed(0));
    let own_keys: Vec<_> = (0..len).map(|_| random.u32(..=len as u32 / 16).wrapping_mul(0x9e37_79b9)).collect();
    let (keys, (values, own_values)) = (setup.upload(&own_keys)?, setup.input::<T>(kind, len)?);
    let (distinct, sums, count) = (setup.output::<u32>(len)?, setup.output::<T>(len)?, setup.output::<u32>(1)?);
    if by_hand {
        let sorted = (setup.graph.transient("keys", len)?, setup.graph.transient("values", len)?);
        setup.graph.add(Sort::new(keys, &sorted.0).with_column(values, &sorted.1))?;
        setup.graph.add(ReduceByKey::sum(sorted.0, sorted.1, distinct.0, sums.0, count.0))?;
    } else {
        let groups = Table::from_view(values).group_by(&Table::from_view(keys));
        setup.graph.add(groups.sum().write_to(sums.0).with_count(count.0).and(groups.keys().write_to(distinct.0)))?;
    }
    setup.finish(len * 8, move || {
        let mut want = std::collections::BTreeMap::<_, f64>::new();
        own_keys
            .iter()
            .zip(own_values.get::<T>())
            .for_each(|(key, &value)| *want.entry(*key).or_default() += value.into());
        for (got, want) in sums.1.read()?.into_iter().map(Into::<f64>::into).zip(want.values()) {
            ensure!((got - want).abs() <= want * 1e-5, "a sum is {got}, but should be {want}");
        }
        expect(&count.1, [want.len() as u32]).and(expect(&distinct.1, want.into_keys())).map(drop)
    })
}

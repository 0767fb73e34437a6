//! Seeded random expressions, against the model. They keep to steps whose results are exact.

use ashsift::table::ElementType::{self, F32, I32};
use ashsift::table::{Format, Layout};
use ashsift::{Gpu, Table};
use fastrand::Rng;

use super::model::{self, Model, TYPES};
use crate::support::{assert_same, lowered, read_numbers, with_gpu};

#[derive(Clone)]
struct Pair {
    table: Table,
    model: Model,
}

struct Expression {
    random: Rng,
    len: usize,
    pairs: Vec<Pair>,
    /// Masks are few, so that filtered tables meet others that they can be combined with.
    masks: Vec<Pair>,
}

impl Expression {
    fn value(&mut self, element_type: ElementType) -> f64 {
        match element_type {
            F32 => f64::from(self.random.i32(-40..40)) / 4.0,
            _ if self.random.u8(..4) == 0 => model::wrapped(element_type, self.random.u32(..).into()),
            _ => model::wrapped(element_type, self.random.i128(-2..12)),
        }
    }

    /// Random rows amid garbage, on the CPU or in a buffer.
    fn input(&mut self, gpu: &Gpu) -> Pair {
        let (element_type, size) = (TYPES[self.random.usize(..7)], [1, 1, 2, 3, 4, 5][self.random.usize(..6)]);
        let constant = self.random.u8(..5) == 0;
        let len = if constant { 1 } else { self.len };
        let rows: Vec<Vec<_>> = (0..len).map(|_| (0..size).map(|_| self.value(element_type)).collect()).collect();

        let [offset, gap] = [(); 2].map(|()| self.random.usize(..6).saturating_sub(2) * element_type.bytes());
        let mut bytes = vec![0xab; offset];
        for row in &rows {
            bytes.extend(row.iter().flat_map(|&value| model::bytes_of(element_type, value)).chain(vec![0xab; gap]));
        }
        let format = Format::new(element_type, size);
        let layout = Layout::new(format).byte_offset(offset).byte_stride(format.row_bytes() + gap).len(len);
        let layout = if constant { layout.constant() } else { layout };
        let table = match self.random.bool() {
            true => Table::new(bytes, layout),
            false => Table::new(&gpu.upload(&bytes).unwrap(), layout),
        };
        Pair { table: table.unwrap(), model: Model { element_type, size, constant, rows } }
    }

    /// Mostly a recent table, which makes expressions deep.
    fn any(&mut self) -> Pair {
        let back = if self.random.bool() { 2 } else { self.pairs.len() };
        self.pairs[self.pairs.len() - 1 - self.random.usize(..back)].clone()
    }

    fn column(&mut self) -> Pair {
        let pair = self.any();
        let column = [self.random.usize(..pair.model.size)];
        Pair { table: pair.table.swizzle(&column), model: pair.model.swizzle(&column) }
    }

    /// A random call, unless it is ill-formed or inexact.
    fn call(&mut self) -> Option<Pair> {
        let (Pair { table: x, model: a }, Pair { table: y, model: b }) = (self.any(), self.any());
        let pair =
            |table: Table, model: &dyn Fn() -> Model| table.check().is_ok().then(|| Pair { table, model: model() });
        let integers = model::promoted(a.element_type, b.element_type) != F32;
        let sums_exactly = a.element_type != F32
            || a.rows.iter().flatten().all(|value| (value * 16.0).fract() == 0.0 && value.abs() < 100.0);
        match self.random.u8(..24) {
            0 | 1 => pair(&x + &y, &|| a.arithmetic(&b, |a, b| a + b, |a, b| a + b)),
            2 => pair(&x - &y, &|| a.arithmetic(&b, |a, b| a - b, |a, b| a - b)),
            3 => pair(&x * &y, &|| a.arithmetic(&b, |a, b| a * b, |a, b| a * b)),
            4 if integers => pair(&x / &y, &|| a.arithmetic(&b, |a, b| a.checked_div(b).unwrap_or(0), |_, _| 0.0)),
            5 => pair(x.minimum(&y), &|| a.arithmetic(&b, i128::min, f32::min)),
            6 => pair(x.maximum(&y), &|| a.arithmetic(&b, i128::max, f32::max)),
            7 => pair(x.abs(), &|| a.arithmetic(&a, |a, _| a.abs(), |a, _| a.abs())),
            8 => {
                let literal = self.random.i32(-300..300);
                let typed = Model::scalar(I32, literal.into()).cast(a.element_type);
                pair(literal - &x, &|| typed.arithmetic(&a, |a, b| a - b, |a, b| a - b))
            }
            9 => pair(&x * 0.5, &|| a.arithmetic(&Model::scalar(F32, 0.5), |_, _| 0, |a, b| a * b)),
            10 | 11 => self.test(&Pair { table: x, model: a }, &Pair { table: y, model: b }),
            12 => pair(x.dot(&y), &|| a.dot(&b)),
            13 => {
                let to = TYPES[self.random.usize(..7)];
                pair(x.cast(to), &|| a.cast(to))
            }
            14 => {
                let condition = self.any();
                pair(condition.table.select(&x, &y), &|| condition.model.select(&a, &b))
            }
            15 if a.size + b.size < 10 => pair(Table::interleave([&x, &y]), &|| a.interleave(&b)),
            16 => {
                let columns: Vec<_> = (0..self.random.usize(1..5)).map(|_| self.random.usize(..a.size)).collect();
                pair(x.swizzle(&columns), &|| a.swizzle(&columns))
            }
            17 => {
                let ids = self.column();
                pair(x.gather(&ids.table), &|| a.gather(&ids.model))
            }
            18 | 19 => {
                if self.masks.is_empty() || self.random.u8(..3) == 0 {
                    let (column, bound) = (self.column(), Model::scalar(F32, 2.5));
                    self.masks
                        .push(Pair { table: column.table.gt(2.5), model: column.model.test(&bound, |a, b| a > b) });
                }
                let mask = self.masks.last()?;
                pair(x.filter(&mask.table), &|| a.filter(&mask.model))
            }
            20 if sums_exactly => pair(x.cumsum(), &|| a.cumsum()),
            21 if sums_exactly => pair(x.sum().broadcast(), &|| Model { constant: true, ..a.sum() }),
            22 => pair(x.extent(), &|| a.extent()),
            _ => None,
        }
    }

    fn test(&mut self, a: &Pair, b: &Pair) -> Option<Pair> {
        let (x, y) = (&a.table, &b.table);
        let (table, holds): (_, fn(f64, f64) -> bool) = match self.random.u8(..10) {
            0 => (x.lt(y), |a, b| a < b),
            1 => (x.le(y), |a, b| a <= b),
            2 => (x.gt(y), |a, b| a > b),
            3 => (x.ge(y), |a, b| a >= b),
            4 => (x.eq(y), |a, b| a == b),
            5 => (x.ne(y), |a, b| a != b),
            6 => (x.and(y), |a, b| a != 0.0 && b != 0.0),
            7 => (x.or(y), |a, b| a != 0.0 || b != 0.0),
            8 => return Some(Pair { table: x.not(), model: a.model.test(&a.model, |a, _| a == 0.0) }),
            _ => {
                return x
                    .equal_all(y)
                    .check()
                    .ok()
                    .map(|()| Pair { table: x.equal_all(y), model: a.model.equal_all(&b.model) });
            }
        };
        table.check().ok().map(|()| Pair { table, model: a.model.test(&b.model, holds) })
    }
}

fn check(gpu: &Gpu, seed: u64) {
    const CALLS: usize = 16;

    let len = [700, 0, 37, 1, 2500, 300][seed as usize % 6];
    let mut expression = Expression { random: Rng::with_seed(seed), len, pairs: Vec::new(), masks: Vec::new() };
    expression.pairs = (0..4).map(|_| expression.input(gpu)).collect();
    while expression.pairs.len() < 4 + CALLS {
        // Devices differ in what they make of denormals.
        let is_ordinary = |value: &f64| *value == 0.0 || (1e-15..1e15).contains(&value.abs());
        let next = expression.call().filter(|pair| pair.model.rows.iter().flatten().all(is_ordinary));
        expression.pairs.extend(next);
    }
    // One table on the way is evaluated first, so that the others stand on a result too.
    let early = expression.any();
    let roots: Vec<_> = expression.pairs.iter().rev().step_by(2).take(4).collect();
    for roots in [vec![&early], roots] {
        Table::evaluate_all(gpu, roots.iter().map(|pair| &pair.table))
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        for Pair { table, model } in roots {
            let (what, properties) = (format!("seed {seed}, {table}"), table.properties().unwrap());
            let shape = (Format::new(model.element_type, model.size), model.constant);
            assert_eq!((properties.format, properties.constant), shape, "{what}");
            assert_same(&what, &read_numbers(table, ..), &model.rows.concat());
        }
    }
}

/// `ASHSIFT_TEST_SEEDS` asks for more than the usual few.
fn seeds(first: u64, usual: u64) -> std::ops::Range<u64> {
    first..first + std::env::var("ASHSIFT_TEST_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_expressions_match_the_model() {
    with_gpu(|gpu| seeds(0, 30).for_each(|seed| check(gpu, seed)));
}

#[test]
fn random_expressions_match_the_model_in_many_pieces_and_with_either_tuning() {
    super::with_each_tuning(|gpu| {
        let small = lowered(gpu, |capabilities| capabilities.with_group_count(1));
        seeds(1_000_002, 6).for_each(|seed| check(&small, seed));
    });
}

//! Seeded random expressions, against the model. `random_calls.rs` has more calls.

use std::cmp::Ordering::{Equal, Greater, Less};

use ashsift::table::ElementType::{self, F32, F64};
use ashsift::table::{Format, Layout};
use ashsift::{Error, Gpu, Graph, Program, Table};
use fastrand::Rng;

use super::model::{ADD, Arithmetic, DIVIDE, MULTIPLY, Model, SUBTRACT};
use super::number::{Float, Integer, Number, TYPES, is_float, range};
use crate::support::{assert_same, effort, lowered, seed, with_gpu};

const GARBAGE: u8 = 0xab;

#[derive(Clone)]
pub struct Pair {
    pub table: Table,
    pub model: Model,
}

pub struct Expression<'a> {
    pub gpu: &'a Gpu,
    pub random: Rng,
    pub len: usize,
    pairs: Vec<Pair>,
    /// Masks are few, so that filtered tables meet others that they can be combined with.
    masks: Vec<Pair>,
}

/// Both, unless the call is ill-formed. Its types must be refused if the model refuses them.
pub fn pair(table: Table, model: impl FnOnce() -> Option<Model>) -> Option<Pair> {
    table.check().ok()?;
    Some(Pair { model: model().unwrap_or_else(|| panic!("{table} should be refused")), table })
}

impl Expression<'_> {
    /// Mostly small, unless it is to be `wild`.
    fn value(&mut self, element_type: ElementType, wild: bool) -> Number {
        const SPECIAL: [f64; 6] = [0.0, -0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 16_777_217.0];
        let (least, greatest) = range(element_type);
        let value = match (is_float(element_type), if wild { self.random.u8(..6) } else { 5 }) {
            (true, 0) => Float(SPECIAL[self.random.usize(..SPECIAL.len())]),
            (true, 1 | 2) => Float((self.random.f64() - 0.5) * 2f64.powi(self.random.i32(-8..66))),
            (true, _) => Float(f64::from(self.random.i32(-40..40)) / 4.0),
            (false, 0) => Integer([least, greatest][self.random.usize(..2)]),
            (false, 1 | 2) => Integer(self.random.i128(..) >> self.random.u32(63..128)),
            (false, _) => Integer(self.random.i128(least.max(-2)..12)),
        };
        value.cast(element_type)
    }

    /// Random rows amid garbage, on the CPU or in a buffer.
    fn input(&mut self) -> Pair {
        let element_type = if self.random.u8(..4) == 0 { F32 } else { self.any_type() };
        let (size, constant) = ([1, 1, 2, 3, 4, 5][self.random.usize(..6)], self.random.u8(..5) == 0);
        let (len, wild) = (if constant { 1 } else { self.len }, self.random.u8(..4) != 0);
        let rows: Vec<Vec<_>> = (0..len).map(|_| (0..size).map(|_| self.value(element_type, wild)).collect()).collect();

        let [offset, gap] = [(); 2].map(|()| self.random.usize(..6).saturating_sub(2) * element_type.bytes());
        let mut bytes = vec![GARBAGE; offset];
        for row in &rows {
            bytes.extend(row.iter().flat_map(|value| value.bytes(element_type)).chain(vec![GARBAGE; gap]));
        }
        let format = Format::new(element_type, size);
        let layout = Layout::new(format).byte_offset(offset).byte_stride(format.row_bytes() + gap).len(len);
        let layout = if constant { layout.constant() } else { layout };
        let table = match self.random.bool() {
            true => Table::new(bytes, layout),
            false => Table::new(&self.gpu.upload(&bytes).unwrap(), layout),
        };
        Pair { table: table.unwrap(), model: Model { element_type, size, constant, is_truth: false, rows } }
    }

    fn any_type(&mut self) -> ElementType {
        TYPES[self.random.usize(..TYPES.len())]
    }

    /// Mostly a recent table, which makes expressions deep, and often gives a call the same one twice.
    pub fn any(&mut self) -> Pair {
        let back = if self.random.bool() { 2 } else { self.pairs.len() };
        self.pairs[self.pairs.len() - 1 - self.random.usize(..back)].clone()
    }

    pub fn column(&mut self) -> Pair {
        let pair = self.any();
        let column = [self.random.usize(..pair.model.size)];
        Pair { table: pair.table.swizzle(&column), model: pair.model.swizzle(&column) }
    }

    /// A random call, unless it is ill-formed or inexact.
    fn call(&mut self) -> Option<Pair> {
        let (Pair { table: x, model: a }, Pair { table: y, model: b }) = (self.any(), self.any());
        let sums_exactly = a.sums_exactly();
        match self.random.u8(..26) {
            0 | 1 => pair(&x + &y, || a.arithmetic(&b, ADD)),
            2 => pair(&x - &y, || a.arithmetic(&b, SUBTRACT)),
            3 => pair(&x * &y, || a.arithmetic(&b, MULTIPLY)),
            4 | 5 => pair(&x / &y, || a.arithmetic(&b, DIVIDE)),
            6 => pair(x.minimum(&y), || a.extreme(&b, Less)),
            7 => pair(x.maximum(&y), || a.extreme(&b, Greater)),
            8 => pair(x.abs(), || a.arithmetic(&a, Arithmetic(|a, _| a.abs(), |a, _| a.abs()))),
            9 if !a.is_truth => {
                let literal = self.random.i32(-300..300);
                pair(literal - &x, || Model::scalar(a.element_type, Integer(literal.into())).arithmetic(&a, SUBTRACT))
            }
            10 => pair(&x * 0.5, || a.arithmetic(&Model::scalar(F32, Float(0.5)), MULTIPLY)),
            11 | 12 => self.test(&Pair { table: x, model: a }, &Pair { table: y, model: b }),
            13 => pair(x.dot(&y), || a.dot(&b)),
            14 | 15 => {
                let to = self.any_type();
                pair(x.cast(to), || Some(a.cast(to)))
            }
            16 => {
                let condition = self.any();
                pair(condition.table.select(&x, &y), || condition.model.select(&a, &b))
            }
            17 if a.size + b.size < 10 => pair(Table::interleave([&x, &y]), || a.interleave(&b)),
            18 => {
                let columns: Vec<_> = (0..self.random.usize(1..5)).map(|_| self.random.usize(..a.size)).collect();
                pair(x.swizzle(&columns), || Some(a.swizzle(&columns)))
            }
            19 => {
                let ids = self.column();
                pair(x.gather(&ids.table), || Some(a.gather(&ids.model)))
            }
            20 | 21 => {
                if self.masks.is_empty() || self.random.u8(..3) == 0 {
                    let (column, bound) = (self.column(), Model::scalar(F64, Float(2.5)));
                    let model = column.model.test(&bound, |a, b| a.order(b) == Some(Greater));
                    self.masks.push(Pair { table: column.table.gt(2.5), model });
                }
                let mask = self.masks.last()?;
                pair(x.filter(&mask.table), || Some(a.filter(&mask.model)))
            }
            22 if sums_exactly => self.fitting(pair(x.cumsum(), || a.cumsum())?),
            23 if sums_exactly => {
                self.fitting(pair(x.sum().broadcast(), || Some(Model { constant: true, ..a.sum()? }))?)
            }
            24 => pair(x.extent(), || Some(a.extent())),
            25 => pair(x.sqrt(), || a.cast(F32).arithmetic(&a, Arithmetic(|_, _| 0, |a, _| a.sqrt()))),
            _ => None,
        }
    }

    /// The sums, if their type holds them. Otherwise they must fail.
    pub fn fitting(&self, sums: Pair) -> Option<Pair> {
        if sums.model.rows.iter().flatten().all(|sum| sum.cast(sums.model.element_type) == *sum) {
            return Some(sums);
        }
        let outcome = sums.table.evaluate(self.gpu);
        assert!(matches!(outcome, Err(Error::Run { .. })), "{} overflows, but gave {outcome:?}", sums.table);
        None
    }

    fn test(&mut self, a: &Pair, b: &Pair) -> Option<Pair> {
        let (x, y) = (&a.table, &b.table);
        let (table, holds): (_, fn(Number, Number) -> bool) = match self.random.u8(..10) {
            0 => (x.lt(y), |a, b| a.order(b) == Some(Less)),
            1 => (x.le(y), |a, b| matches!(a.order(b), Some(Less | Equal))),
            2 => (x.gt(y), |a, b| a.order(b) == Some(Greater)),
            3 => (x.ge(y), |a, b| matches!(a.order(b), Some(Greater | Equal))),
            4 => (x.eq(y), |a, b| a.order(b) == Some(Equal)),
            5 => (x.ne(y), |a, b| a.order(b) != Some(Equal)),
            6 => (x.and(y), |a, b| a.is_true() && b.is_true()),
            7 => (x.or(y), |a, b| a.is_true() || b.is_true()),
            8 => return pair(x.not(), || Some(a.model.test(&a.model, |a, _| !a.is_true()))),
            _ => return pair(x.equal_all(y), || Some(a.model.equal_all(&b.model))),
        };
        pair(table, || Some(a.model.test(&b.model, holds)))
    }
}

/// The elements that `table` leaves in a buffer full of garbage, which must stay as it is after `len` of them.
fn written(gpu: &Gpu, table: &Table, len: usize) -> Vec<Number> {
    let properties = table.properties().unwrap();
    let (format, words) = (properties.format, (properties.len * properties.format.row_bytes()).div_ceil(4) + 1);
    let (mut graph, buffer) =
        (Graph::new("random", gpu.capabilities()), gpu.upload(&vec![[GARBAGE; 4]; words]).unwrap());
    let target = graph.import::<[u8; 4]>("target", words).unwrap();
    graph.add(table.write_strided(target, 0, format.row_bytes())).unwrap();
    let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
    job.bind(target, &buffer).unwrap();
    job.run().unwrap();
    let bytes = buffer.read().unwrap().concat();
    let (rows, rest) = bytes.split_at(len * format.element_type().bytes());
    assert!(rest.iter().all(|&byte| byte == GARBAGE), "{table} wrote past its rows");
    Number::all_in(rows, format.element_type())
}

/// Draws a call.
type Calls = fn(&mut Expression) -> Option<Pair>;

fn check(gpu: &Gpu, seed: u64, calls: Calls) {
    const CALLS: usize = 16;

    let len = [700, 0, 37, 1, 2500, 300][seed as usize % 6];
    let mut expression = Expression { gpu, random: Rng::with_seed(seed), len, pairs: Vec::new(), masks: Vec::new() };
    expression.pairs = (0..4).map(|_| expression.input()).collect();
    while expression.pairs.len() < 4 + CALLS {
        // Devices differ in what they make of denormals, which no product of two others is.
        let is_tiny = |value: &Number| matches!(value, Float(value) if *value != 0.0 && value.abs() < 1e-15);
        let next = calls(&mut expression).filter(|pair| !pair.model.rows.iter().flatten().any(is_tiny));
        expression.pairs.extend(next);
    }
    let (early, (last, others)) = (expression.any(), expression.pairs.split_last().unwrap());
    let want = last.model.rows.concat();
    assert_same(&format!("seed {seed}, {}", last.table), &written(gpu, &last.table, want.len()), &want);
    // One table on the way is evaluated first, so that the others stand on a result too.
    for roots in [vec![&early], others.iter().rev().step_by(2).take(4).collect()] {
        Table::evaluate_all(gpu, roots.iter().map(|pair| &pair.table))
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        for Pair { table, model } in roots {
            let (what, properties) = (format!("seed {seed}, {table}"), table.properties().unwrap());
            let shape = (Format::new(model.element_type, model.size), model.constant);
            assert_eq!((properties.format, properties.constant), shape, "{what}");
            assert_same(&what, &Number::all_of(table), &model.rows.concat());
        }
    }
}

fn seeds(first: u64, usual: u32) -> impl Iterator<Item = u64> {
    (first + (seed() << 32)..).take(effort(usual) as usize)
}

fn row_wise(expression: &mut Expression) -> Option<Pair> {
    if expression.random.u8(..3) == 0 { expression.element_call() } else { expression.call() }
}

fn analysing(expression: &mut Expression) -> Option<Pair> {
    if expression.random.bool() { expression.rows_call() } else { row_wise(expression) }
}

#[test]
fn random_expressions_match_the_model() {
    with_gpu(|gpu| seeds(0, 30).for_each(|seed| check(gpu, seed, row_wise)));
}

#[test]
fn random_analyses_match_the_model() {
    with_gpu(|gpu| seeds(500_000, 24).for_each(|seed| check(gpu, seed, analysing)));
}

#[test]
fn random_expressions_match_the_model_in_many_pieces_and_with_either_tuning() {
    super::with_each_tuning(|gpu| {
        let small = lowered(gpu, |capabilities| capabilities.with_group_count(1));
        seeds(1_000_002, 6).for_each(|seed| check(&small, seed, [row_wise, analysing][seed as usize / 2 % 2]));
    });
}

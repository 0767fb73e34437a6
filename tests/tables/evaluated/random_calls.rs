//! Random calls on bits and vectors, and those that order, group, pick or count rows.

use std::cmp::Ordering::{Greater, Less};

use ashsift::Table;
use ashsift::table::ElementType::{F32, F64, I8, I16, U8, U16, U32, U64};

use super::model::{ADD, Arithmetic, Model, REMAINDER};
use super::number::{Float, Integer, Number, is_float};
use super::random::{Expression, Pair, pair};

impl Expression<'_> {
    /// A random row-wise call, unless it is ill-formed.
    pub fn element_call(&mut self) -> Option<Pair> {
        let (Pair { table: x, model: a }, Pair { table: y, model: b }) = (self.any(), self.any());
        let keeps_truth = |model: Model| Model { is_truth: a.is_truth && b.is_truth, ..model };
        let whole = |round: fn(f32, f32) -> f32| a.arithmetic(&a, Arithmetic(|a, _| a, round));
        let (floats, bytes) = (a.cast(F32), a.element_type.bytes());
        let of_floats = |size, each: &dyn Fn(usize, usize) -> f64| {
            Some(Model::build(&[&a], F32, size, |row, lane| Float(each(row, lane))))
        };
        match self.random.u8(..21) {
            0 | 1 => pair(&x % &y, || a.arithmetic(&b, REMAINDER)),
            2 => pair(x.floor(), || whole(|a, _| a.floor())),
            3 => pair(x.ceil(), || whole(|a, _| a.ceil())),
            4 => pair(x.round(), || whole(|a, _| a.round_ties_even())),
            5 => {
                let high = self.any();
                pair(x.clamp(&y, &high.table), || a.clamp(&b, &high.model))
            }
            6 => pair(&x & &y, || a.bitwise(&b, |a, b, _| a & b).map(keeps_truth)),
            7 => pair(&x | &y, || a.bitwise(&b, |a, b, _| a | b).map(keeps_truth)),
            8 => pair(&x ^ &y, || a.bitwise(&b, |a, b, _| a ^ b).map(keeps_truth)),
            9 => pair(&x << &y, || a.bitwise(&b, |a, by, bits| if (0..bits).contains(&by) { a << by } else { 0 })),
            10 => pair(&x >> &y, || a.bitwise(&b, |a, by, bits| a >> if (0..bits).contains(&by) { by } else { bits })),
            11 => pair(x.is_nan(), || Some(a.test(&a, |a, _| a.float().is_nan()))),
            12 => pair(!x.is_finite(), || Some(a.test(&a, |a, _| !a.float().is_finite()))),
            // The model does not know the bits of a NaN.
            13 if a.rows.iter().flatten().all(|own| !own.float().is_nan()) => {
                pair(x.to_bits(), || Some(a.reread([U8, U16, U32, U64][bytes.ilog2() as usize])))
            }
            14 => pair(x.from_bits(), || Some(a.reread(if bytes == 4 { F32 } else { F64 }))),
            15 => {
                let to = [U8, I8, U16, I16][self.random.usize(..4)];
                pair(x.quantize(to).to_bits().cast(to), || Some(a.quantize(to)))
            }
            16 => {
                let ([own, theirs], mut three) = ([a.size, b.size], |size| [(); 3].map(|()| self.random.usize(..size)));
                let (own, theirs) = (three(own), three(theirs));
                pair(x.swizzle(&own).cross(y.swizzle(&theirs)), || a.swizzle(&own).cross(&b.swizzle(&theirs)))
            }
            17 if a.size < 4 => {
                let order = a.size + self.random.usize(..2);
                let columns: Vec<_> = (0..order * order).map(|_| self.random.usize(..b.size)).collect();
                pair(x.transform(y.swizzle(&columns)), || Some(a.transform(&b.swizzle(&columns))))
            }
            18 => {
                self.near(pair(x.tanh(), || of_floats(a.size, &|row, lane| floats.at(row, lane).float().tanh()))?, 0.0)
            }
            19 => self.near(pair(x.atan2(&y), || floats.arithmetic(&b, Arithmetic(|_, _| 0, f32::atan2)))?, 0.0),
            20 => {
                let norm = |row: usize| floats.rows[row].iter().map(|own| own.float().powi(2)).sum::<f64>().sqrt();
                self.near(
                    pair(x.normalize(), || of_floats(a.size, &|row, lane| floats.at(row, lane).float() / norm(row)))?,
                    0.0,
                )
            }
            _ => None,
        }
    }

    /// Checks a call that rounds, to a part of each result and of `scale`. The model goes on with what the GPU gave.
    fn near(&self, Pair { table, model }: Pair, scale: f64) -> Option<Pair> {
        table.evaluate(self.gpu).unwrap_or_else(|error| panic!("{table}: {error}"));
        let (all, want) = (Number::all_of(&table), model.rows.concat());
        assert_eq!(all.len(), want.len(), "{table}");
        for (got, want) in all.iter().zip(want) {
            let is_near = (got.float() - want.float()).abs() <= 2e-5 * (want.float().abs() + scale) + 1e-37;
            assert!(is_near || *got == want.cast(F32), "{table} has {got:?}, not {want:?}");
        }
        Some(Pair { table, model: Model { rows: all.chunks(model.size).map(<[_]>::to_vec).collect(), ..model } })
    }

    /// A random call of the other kind, unless it is ill-formed or inexact.
    pub fn rows_call(&mut self) -> Option<Pair> {
        let (Pair { table: x, model: a }, Pair { table: y, model: b }) = (self.any(), self.any());
        let (k, other, way) =
            (self.random.usize(..=self.len + 1), self.random.usize(..=self.len + 1), self.random.bool());
        let sorted = |keys: &Model, k: usize| {
            let order = keys.spread(&a).order(way);
            Some(a.spread(keys).picked(&order[..k.min(order.len())]))
        };
        let one_column = |rows: Vec<usize>| Some(Model::of_counts(rows.into_iter().map(|row| vec![row]), 1));
        match self.random.u8(..22) {
            0 => pair(if way { x.sort_descending() } else { x.sort() }, || sorted(&a, usize::MAX)),
            1 | 2 => pair(if way { x.sort_by_descending(&y) } else { x.sort_by(&y) }, || sorted(&b, usize::MAX)),
            3 => pair(if way { x.top_k(k) } else { x.bottom_k(k) }, || sorted(&a, k)),
            4 => pair(if way { x.top_k_by(&y, k) } else { x.bottom_k_by(&y, k) }, || sorted(&b, k)),
            5 => pair(if way { x.argsort_descending() } else { x.argsort() }, || one_column(a.order(way))),
            6 => pair(x.unique(), || Some(a.picked(&Vec::from_iter(a.groups().iter().map(|group| group[0]))))),
            7..=10 => self.grouped(&Pair { table: x, model: a }, &Pair { table: y, model: b }),
            11 | 12 => self.statistic(&Pair { table: x, model: a }),
            13 => pair(x.slice(k / 4..other), || Some(a.with_rows(a.rows.iter().take(other).skip(k / 4).cloned()))),
            14 if a.rows.len() < 3000 => {
                let columns: Vec<_> = (0..a.size).map(|_| self.random.usize(..b.size)).collect();
                let joined =
                    || a.alike(&b.swizzle(&columns)).map(|[a, b]| a.with_rows([&a.rows[..], &b.rows].concat()));
                pair(Table::concat([&x, &y.swizzle(&columns)]), joined)
            }
            15 if way => pair(x.packed(), || Some(a.clone())),
            15 => pair(x.repeat(self.len), || Some(a.picked(&vec![0; self.len]))),
            16 => {
                let Pair { table, model } = self.column();
                pair(table.nonzero(), || {
                    one_column((0..model.rows.len()).filter(|&row| model.rows[row][0].is_true()).collect())
                })
            }
            17 | 18 => {
                let Pair { table: at, model: ids } = self.column();
                let numbers = |model: Model| Model { is_truth: false, ..model };
                match self.random.u8(..6) {
                    0 => pair(x.scatter_add(&at, &y), || a.scatter(&ids, &b, |a, b| ADD.apply(a, b)).map(numbers)),
                    1 => pair(x.scatter_min(&at, &y), || a.scatter(&ids, &b, |a, b| a.extreme(b, Less)).map(numbers)),
                    2 => {
                        pair(x.scatter_max(&at, &y), || a.scatter(&ids, &b, |a, b| a.extreme(b, Greater)).map(numbers))
                    }
                    _ => pair(x.scatter(&at, &y), || a.scatter(&ids, &b, |_, new| new)),
                }
            }
            19 => {
                let (keys, needles) = (self.column(), self.column());
                let sorted = keys.table.sort();
                let table =
                    if way { sorted.searchsorted_right(&needles.table) } else { sorted.searchsorted(&needles.table) };
                pair(table, || Some(keys.model.search(&needles.model, way)))
            }
            _ => self.counted(&Pair { table: x, model: a }),
        }
    }

    fn counted(&mut self, Pair { table: x, model: a }: &Pair) -> Option<Pair> {
        let (bins, low) = (self.random.usize(1..20), self.random.i32(-2..3).max(0) * self.random.i32(-3..3));
        let high = low + self.random.i32(1..30);
        let (span, steps) = (i128::from(high - low), bins as i128);
        let edge = |at: usize| f64::from(low) + f64::from(high - low) * (at as f64 / bins as f64);
        match self.random.u8(..4) {
            0 => pair(x.bincount(bins), || Some(a.histogram(bins, |id| id.integer().try_into().ok()))),
            1 => {
                let edges: Vec<_> = (0..=bins).map(|at| edge(at) as f32).collect();
                let exact: Vec<_> = edges.iter().map(|&edge| Float(edge.into())).collect();
                pair(x.histogram_by(&edges.into()), || Some(a.histogram_by(&exact)))
            }
            _ if is_float(a.element_type) => {
                let edges: Vec<_> = (0..=bins).map(|at| Float(edge(at)).cast(a.element_type)).collect();
                pair(x.histogram(bins, low..=high), || Some(a.histogram_by(&edges)))
            }
            _ => {
                let from_low =
                    |value: Number| Some(value.integer() - i128::from(low)).filter(|own| (0..=span).contains(own));
                let bin = |value| from_low(value).map(|own| (own * steps / span).min(steps - 1) as usize);
                pair(x.histogram(bins, low..=high), || Some(a.histogram(bins, bin)))
            }
        }
    }

    fn statistic(&mut self, Pair { table: x, model: a }: &Pair) -> Option<Pair> {
        let truths = |holds: &dyn Fn(usize) -> bool| {
            Some(Model { element_type: U32, is_truth: true, ..a.one_row(|lane| Integer(holds(lane).into())) })
        };
        let Pair { table, model } = match self.random.u8(..9) {
            0 => pair(x.count(), || Some(Model { constant: a.constant, ..Model::of_counts([vec![a.rows.len()]], 1) })),
            1 if !a.is_truth => pair(x.min(), || Some(a.best(Less))),
            2 => pair(x.max(), || Some(a.best(Greater))),
            3 => pair(x.argmin(), || Some(a.best_row(Less))),
            4 => pair(x.argmax(), || Some(a.best_row(Greater))),
            5 => pair(x.any(), || truths(&|lane| a.column(lane).any(Number::is_true))),
            6 => pair(x.all(), || truths(&|lane| a.column(lane).all(Number::is_true))),
            7 => self.near(pair(x.mean(), || Some(a.mean()))?, greatest_float(a)),
            _ if greatest_float(a) < 1e15 && a.element_type.bytes() < 8 => {
                self.near(pair(x.variance(), || Some(a.variance()))?, 0.0)
            }
            _ => None,
        }?;
        Some(if self.random.bool() {
            Pair { table, model }
        } else {
            Pair { table: table.broadcast(), model: Model { constant: true, ..model } }
        })
    }

    /// An aggregate, mostly beside another table of the same grouping.
    fn grouped(&mut self, values: &Pair, keys: &Pair) -> Option<Pair> {
        let groups = values.table.group_by(&keys.table);
        groups.keys().check().ok()?;
        let (a, b) = (values.model.spread(&keys.model), keys.model.spread(&values.model));
        let members = b.groups();
        let each = |aggregate: &dyn Fn(&Model) -> Option<Model>| {
            let rows = members.iter().map(|group| Some(aggregate(&a.picked(group))?.rows.remove(0)));
            Some(aggregate(&a)?.with_rows(rows.collect::<Option<Vec<_>>>()?))
        };
        let result = match self.random.u8(..7) {
            0 => pair(groups.count(), || each(&|own| Some(Model::of_counts([vec![own.rows.len()]], 1)))),
            1 => pair(groups.min(), || each(&|own| Some(own.best(Less)))),
            2 => pair(groups.max(), || each(&|own| Some(own.best(Greater)))),
            3 => self.near(pair(groups.mean(), || each(&|own| Some(own.mean())))?, greatest_float(&a)),
            4 if greatest_float(&a) < 1e15 && a.element_type.bytes() < 8 => {
                self.near(pair(groups.variance(), || each(&|own| Some(own.variance())))?, 0.0)
            }
            _ if a.sums_exactly() => self.fitting(pair(groups.sum(), || each(&Model::sum))?),
            _ => None,
        }?;
        let distinct = b.picked(&Vec::from_iter(members.iter().map(|group| group[0])));
        let both = pair(Table::interleave([&groups.keys(), &result.table]), || distinct.interleave(&result.model));
        both.filter(|both| both.model.size < 10 && self.random.bool()).or(Some(result))
    }
}

/// What a sum of floats is rounded by. One of integers is exact.
fn greatest_float(model: &Model) -> f64 {
    let floats =
        model.rows.iter().flatten().filter_map(|own| if let Float(own) = own { Some(own.abs()) } else { None });
    floats.filter(|own| own.is_finite()).fold(0.0, f64::max)
}

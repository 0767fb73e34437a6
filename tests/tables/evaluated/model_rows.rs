//! The model's calls that order, group, pick or count rows.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use ashsift::table::ElementType::{F32, U32};

use super::model::{Model, promoted};
use super::number::{Float, Integer, Number, is_float, range};

fn is_nan(value: Number) -> bool {
    value.order(value).is_none()
}

fn key_order(a: &[Number], b: &[Number], descending: bool) -> Ordering {
    let each = a.iter().zip(b).map(|(a, b)| match a.order(*b) {
        Some(order) if descending => order.reverse(),
        Some(order) => order,
        None => is_nan(*a).cmp(&is_nan(*b)),
    });
    each.fold(Equal, Ordering::then)
}

impl Model {
    pub fn of_counts(rows: impl IntoIterator<Item = Vec<usize>>, size: usize) -> Self {
        let rows = rows.into_iter().map(|row| row.into_iter().map(|count| Integer(count as i128)).collect());
        Self { element_type: U32, size, constant: false, is_truth: false, rows: rows.collect() }
    }

    pub fn with_rows(&self, rows: impl IntoIterator<Item = Vec<Number>>) -> Self {
        Self { constant: false, rows: rows.into_iter().collect(), ..self.clone() }
    }

    /// With a row for each that it has together with `other`.
    pub fn spread(&self, other: &Self) -> Self {
        Self { constant: false, ..self.moved(&[self, other], self.size, |row, lane| self.at(row, lane)) }
    }

    pub fn order(&self, descending: bool) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.rows.len());
        order.sort_by(|&a, &b| key_order(&self.rows[a], &self.rows[b], descending));
        order
    }

    pub fn picked(&self, rows: &[usize]) -> Self {
        self.with_rows(rows.iter().map(|&row| self.rows[row].clone()))
    }

    /// The numbers of each group's rows.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        self.order(false)
            .chunk_by(|&a, &b| key_order(&self.rows[a], &self.rows[b], false) == Equal)
            .map(<[_]>::to_vec)
            .collect()
    }

    pub fn column(&self, lane: usize) -> impl Iterator<Item = Number> + Clone {
        self.rows.iter().map(move |row| row[lane])
    }

    pub fn one_row(&self, each: impl Fn(usize) -> Number) -> Self {
        Self { rows: vec![(0..self.size).map(each).collect()], ..self.clone() }
    }

    pub fn best(&self, wanted: Ordering) -> Self {
        let (least, greatest) = range(self.element_type);
        let none = if is_float(self.element_type) {
            Float(f64::NAN)
        } else {
            Integer(if wanted == Less { greatest } else { least })
        };
        self.one_row(|lane| self.column(lane).fold(none, |a, b| a.extreme(b, wanted)))
    }

    pub fn best_row(&self, wanted: Ordering) -> Self {
        let best = self.best(wanted);
        let found = |lane| self.column(lane).position(|own| own.order(best.rows[0][lane]) == Some(Equal));
        Self {
            constant: self.constant,
            ..Self::of_counts(
                [(0..self.size).map(|lane| found(lane).unwrap_or(u32::MAX as usize)).collect()],
                self.size,
            )
        }
    }

    /// In f64, with the sums of integers exact.
    pub fn mean(&self) -> Self {
        let sum = |lane| match is_float(self.element_type) {
            true => self.column(lane).map(Number::float).sum(),
            false => self.column(lane).map(Number::integer).sum::<i128>() as f64,
        };
        Self { element_type: F32, is_truth: false, ..self.one_row(|lane| Float(sum(lane) / self.rows.len() as f64)) }
    }

    pub fn variance(&self) -> Self {
        let least = self.best(Less);
        let from_least = |(value, least): (&Number, &Number)| match (value, least) {
            (Integer(value), Integer(least)) => Float((value - least) as f64),
            _ => *value,
        };
        let rows = self.rows.iter().map(|row| row.iter().zip(&least.rows[0]).map(from_least).collect()).collect();
        let moved = Self { element_type: F32, rows, ..self.clone() };
        let mean = moved.mean();
        let square = |(value, mean): (&Number, &Number)| Float((value.float() - mean.float()).powi(2));
        let rows = moved.rows.iter().map(|row| row.iter().zip(&mean.rows[0]).map(square).collect()).collect();
        Self { rows, ..moved }.mean()
    }

    /// Both in one type.
    pub fn alike(&self, other: &Self) -> Option<[Self; 2]> {
        let (to, is_truth) = (promoted(self, other)?, self.is_truth && other.is_truth);
        Some([self, other].map(|own| Self { is_truth, ..own.cast(to) }))
    }

    pub fn scatter(&self, ids: &Self, values: &Self, combine: impl Fn(Number, Number) -> Number) -> Option<Self> {
        let [mut target, values] = self.alike(values)?;
        for row in 0..ids.spread(&values).rows.len() {
            let slot = (0..target.rows.len()).find(|&slot| ids.at(row, 0).order(Integer(slot as i128)) == Some(Equal));
            for (slot, lane) in slot.into_iter().flat_map(|slot| (0..self.size).map(move |lane| (slot, lane))) {
                target.rows[slot][lane] =
                    combine(target.rows[slot][lane], values.at(row, lane)).cast(target.element_type);
            }
        }
        Some(Self { constant: false, ..target })
    }

    pub fn search(&self, needles: &Self, upper: bool) -> Self {
        let comes_before =
            |key: &[Number], needle| key_order(key, &[needle], false) < if upper { Greater } else { Equal };
        let position =
            |row, _| Integer(self.rows.iter().filter(|key| comes_before(key, needles.at(row, 0))).count() as i128);
        Self::build(&[needles], U32, 1, position)
    }

    pub fn histogram(&self, bins: usize, bin_of: impl Fn(Number) -> Option<usize>) -> Self {
        let count = |bin, lane| self.column(lane).filter(|&value| bin_of(value) == Some(bin)).count();
        Self::of_counts((0..bins).map(|bin| (0..self.size).map(|lane| count(bin, lane)).collect()), self.size)
    }

    pub fn histogram_by(&self, edges: &[Number]) -> Self {
        let (bins, at_most) = (edges.len() - 1, |a: Number, b| matches!(a.order(b), Some(Less | Equal)));
        self.histogram(bins, |value| (0..bins).rfind(|&bin| at_most(edges[bin], value) && at_most(value, edges[bins])))
    }
}

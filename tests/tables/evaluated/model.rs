//! Tables on the CPU, written to be plainly right. A call gives `None` where its types are refused.

use std::cmp::Ordering;

use ashsift::table::ElementType::{self, F32, F64, I8, I16, I32, U8, U16, U32};

use super::number::{Float, Integer, Number, TYPES, is_float, range};

#[derive(Clone, Debug)]
pub struct Model {
    pub element_type: ElementType,
    pub size: usize,
    pub constant: bool,
    /// Whether it holds the results of comparisons, which have no type of their own beside another.
    pub is_truth: bool,
    pub rows: Vec<Vec<Number>>,
}

pub fn promoted(a: &Model, b: &Model) -> Option<ElementType> {
    let (own, other) = (a.element_type, b.element_type);
    let holds = |wide, narrow| range(wide).0 <= range(narrow).0 && range(narrow).1 <= range(wide).1;
    match (a.is_truth, b.is_truth) {
        (true, _) => Some(other),
        (_, true) => Some(own),
        _ if own == F64 || other == F64 => Some(F64),
        _ if own == F32 || other == F32 => Some(F32),
        _ => TYPES[..8].iter().copied().find(|&wide| holds(wide, own) && holds(wide, other)),
    }
}

pub fn widened(element_type: ElementType) -> ElementType {
    match element_type {
        U8 | U16 => U32,
        I8 | I16 => I32,
        wide => wide,
    }
}

/// How two integers and how two floats combine.
#[derive(Clone, Copy)]
pub struct Arithmetic(pub fn(i128, i128) -> i128, pub fn(f32, f32) -> f32);

pub const ADD: Arithmetic = Arithmetic(|a, b| a + b, |a, b| a + b);
pub const SUBTRACT: Arithmetic = Arithmetic(|a, b| a - b, |a, b| a - b);
pub const MULTIPLY: Arithmetic = Arithmetic(i128::wrapping_mul, |a, b| a * b);
pub const DIVIDE: Arithmetic = Arithmetic(|a, b| a.checked_div(b).unwrap_or(0), |a, b| a / b);
pub const REMAINDER: Arithmetic = Arithmetic(|a, b| a.checked_rem(b).unwrap_or(a), |a, b| a % b);

impl Arithmetic {
    /// An integer is not wrapped yet.
    pub fn apply(self, a: Number, b: Number) -> Number {
        match (a, b) {
            (Integer(a), Integer(b)) => Integer(self.0(a, b)),
            (Float(a), Float(b)) => Float(self.1(a as f32, b as f32).into()),
            _ => unreachable!("both have one type"),
        }
    }
}

impl Model {
    pub fn scalar(element_type: ElementType, value: Number) -> Self {
        Self { element_type, size: 1, constant: true, is_truth: false, rows: vec![vec![value.cast(element_type)]] }
    }

    pub fn at(&self, row: usize, lane: usize) -> Number {
        let row = &self.rows[if self.constant { 0 } else { row }];
        row.get(if self.size == 1 { 0 } else { lane }).copied().unwrap_or(Integer(0).cast(self.element_type))
    }

    pub fn build(operands: &[&Self], to: ElementType, size: usize, element: impl Fn(usize, usize) -> Number) -> Self {
        let len = operands.iter().find(|operand| !operand.constant).map(|operand| operand.rows.len());
        let rows = (0..len.unwrap_or(1)).map(|row| (0..size).map(|lane| element(row, lane).cast(to)).collect());
        Self { element_type: to, size, constant: len.is_none(), is_truth: false, rows: rows.collect() }
    }

    pub fn moved(&self, operands: &[&Self], size: usize, element: impl Fn(usize, usize) -> Number) -> Self {
        Self { is_truth: self.is_truth, ..Self::build(operands, self.element_type, size, element) }
    }

    fn combined(&self, other: &Self, combine: impl Fn(Number, Number) -> Number) -> Option<Self> {
        let to = promoted(self, other).filter(|to| *to != F64)?;
        let element = |row, lane| combine(self.at(row, lane).cast(to), other.at(row, lane).cast(to));
        Some(Self::build(&[self, other], to, self.size.max(other.size), element))
    }

    pub fn arithmetic(&self, other: &Self, arithmetic: Arithmetic) -> Option<Self> {
        self.combined(other, |a, b| arithmetic.apply(a, b))
    }

    pub fn extreme(&self, other: &Self, wanted: Ordering) -> Option<Self> {
        self.combined(other, |a, b| a.extreme(b, wanted))
    }

    /// `combine` also gets the type's width.
    pub fn bitwise(&self, other: &Self, combine: fn(i128, i128, i128) -> i128) -> Option<Self> {
        let bits = promoted(self, other).filter(|to| !is_float(*to))?.bytes() as i128 * 8;
        self.combined(other, |a, b| Integer(combine(a.integer(), b.integer(), bits)))
    }

    pub fn clamp(&self, low: &Self, high: &Self) -> Option<Self> {
        let (all, is_nan) = ([self, low, high], |value: Number| value.order(value).is_none());
        let mut numbers = all.into_iter().filter(|own| !own.is_truth).map(|own| own.element_type);
        let first = numbers.clone().find(|own| is_float(*own)).or(numbers.clone().next()).unwrap_or(U32);
        let typed = |to| Self::scalar(to, Integer(0));
        let to = numbers.try_fold(first, |to, own| promoted(&typed(to), &typed(own))).filter(|to| *to != F64)?;
        Some(Self::build(&all, to, self.size.max(low.size).max(high.size), |row, lane| {
            let [x, low, high] = all.map(|own| own.at(row, lane).cast(to));
            let clamped = x.extreme(low, Ordering::Greater).extreme(high, Ordering::Less);
            [x, low, high].into_iter().find(|own| is_nan(*own)).unwrap_or(clamped)
        }))
    }

    /// Each element's bytes, as another type.
    pub fn reread(&self, to: ElementType) -> Self {
        Self::build(&[self], to, self.size, |row, lane| {
            Number::all_in(&self.at(row, lane).bytes(self.element_type), to)[0]
        })
    }

    /// As the integers that are stored.
    pub fn quantize(&self, to: ElementType) -> Self {
        let (least, greatest) = range(to);
        let stored = |value: f64| Float((value.clamp(least.signum() as f64, 1.0) * greatest as f64).round());
        Self::build(&[self], to, self.size, |row, lane| stored(self.at(row, lane).cast(F32).float()))
    }

    pub fn cross(&self, other: &Self) -> Option<Self> {
        let to = widened(promoted(self, other)?);
        let product =
            |own: [usize; 3], theirs| self.cast(to).swizzle(&own).arithmetic(&other.cast(to).swizzle(theirs), MULTIPLY);
        product([1, 2, 0], &[2, 0, 1])?.arithmetic(&product([2, 0, 1], &[1, 2, 0])?, SUBTRACT)
    }

    pub fn transform(&self, matrix: &Self) -> Self {
        let (order, float) = (matrix.size.isqrt(), |value: Number| value.cast(F32).float() as f32);
        let product = |row, lane| {
            let factor = |at| if at < self.size { float(self.at(row, at)) } else { 1.0 };
            (0..order).map(|at| float(matrix.at(row, at * order + lane)) * factor(at)).reduce(|a, b| a + b).unwrap()
        };
        let divisor = |row| if order == self.size { 1.0 } else { product(row, self.size) };
        Self::build(&[self, matrix], F32, self.size, |row, lane| Float((product(row, lane) / divisor(row)).into()))
    }

    pub fn test(&self, other: &Self, holds: fn(Number, Number) -> bool) -> Self {
        let element = |row, lane| Integer(holds(self.at(row, lane), other.at(row, lane)).into());
        Self { is_truth: true, ..Self::build(&[self, other], U32, self.size.max(other.size), element) }
    }

    pub fn equal_all(&self, other: &Self) -> Self {
        let each = self.test(other, |a, b| a.order(b) == Some(Ordering::Equal));
        each.moved(&[&each], 1, |row, _| Integer(each.rows[row].iter().all(|lane| lane.is_true()).into()))
    }

    pub fn dot(&self, other: &Self) -> Option<Self> {
        let to = widened(promoted(self, other)?);
        let products = self.cast(to).arithmetic(&other.cast(to), MULTIPLY)?;
        let sum = |row: usize, _| products.rows[row].iter().copied().reduce(|a, b| ADD.apply(a, b)).unwrap();
        Some(Self::build(&[&products], to, 1, sum))
    }

    pub fn cast(&self, to: ElementType) -> Self {
        Self::build(&[self], to, self.size, |row, lane| self.at(row, lane))
    }

    pub fn select(&self, a: &Self, b: &Self) -> Option<Self> {
        let pick = |row, lane| if self.at(row, lane).is_true() { a } else { b }.at(row, lane);
        let picked = Self::build(&[self, a, b], promoted(a, b)?, a.size.max(b.size), pick);
        Some(Self { is_truth: a.is_truth && b.is_truth, ..picked })
    }

    pub fn interleave(&self, other: &Self) -> Option<Self> {
        let element = |row, lane: usize| match lane.checked_sub(self.size) {
            None => self.at(row, lane),
            Some(lane) => other.at(row, lane),
        };
        let joined = Self::build(&[self, other], promoted(self, other)?, self.size + other.size, element);
        Some(Self { is_truth: self.is_truth && other.is_truth, ..joined })
    }

    pub fn swizzle(&self, columns: &[usize]) -> Self {
        self.moved(&[self], columns.len(), |row, lane| self.at(row, columns[lane]))
    }

    pub fn gather(&self, ids: &Self) -> Self {
        self.moved(&[ids], self.size, |row, lane| {
            let id = ids.at(row, 0);
            let Integer(whole) = id.cast(U32) else { unreachable!() };
            let found = self.rows.get(whole as usize).filter(|_| id.order(Integer(whole)) == Some(Ordering::Equal));
            found.map_or(Integer(0), |found| found[lane])
        })
    }

    pub fn filter(&self, mask: &Self) -> Self {
        let mut all = self.moved(&[self, mask], self.size, |row, lane| self.at(row, lane));
        let mut row = 0..;
        all.rows.retain(|_| mask.at(row.next().unwrap(), 0).is_true());
        Self { constant: false, ..all }
    }

    pub fn sums_exactly(&self) -> bool {
        let is_small = |value: f64| !value.is_finite() || ((value * 16.0).fract() == 0.0 && value.abs() < 100.0);
        self.rows.iter().flatten().all(|value| !matches!(value, Float(value) if !is_small(*value)))
    }

    /// Integers neither wrap nor fail. It is exact for floats only while no sum needs rounding.
    pub fn cumsum(&self) -> Option<Self> {
        let mut sums = self.cast(Some(widened(self.element_type)).filter(|to| *to != F64)?);
        for (row, lane) in (1..self.rows.len()).flat_map(|row| (0..self.size).map(move |lane| (row, lane))) {
            sums.rows[row][lane] = ADD.apply(sums.rows[row - 1][lane], self.rows[row][lane]);
        }
        Some(sums)
    }

    pub fn sum(&self) -> Option<Self> {
        let mut sums = self.cumsum()?;
        let last = sums.rows.pop().unwrap_or(vec![Integer(0).cast(sums.element_type); self.size]);
        Some(Self { rows: vec![last], ..sums })
    }

    pub fn extent(&self) -> Self {
        let (least, greatest) = match range(self.element_type) {
            _ if is_float(self.element_type) => (Float(f64::NEG_INFINITY), Float(f64::INFINITY)),
            (least, greatest) => (Integer(least), Integer(greatest)),
        };
        let fold =
            |lane: usize, from, wanted| self.rows.iter().fold(from, |a: Number, row| a.extreme(row[lane], wanted));
        let bounds = |lane| vec![fold(lane, greatest, Ordering::Less), fold(lane, least, Ordering::Greater)];
        Self { size: 2, constant: false, rows: (0..self.size).map(bounds).collect(), ..self.clone() }
    }
}

//! Tables on the CPU, written to be plainly right. Every stored value is an exact `f64`.

use ashsift::table::ElementType::{self, F32, I8, I16, I32, U8, U16, U32};

pub const TYPES: [ElementType; 7] = [U8, I8, U16, I16, U32, I32, F32];

#[derive(Clone, Debug)]
pub struct Model {
    pub element_type: ElementType,
    pub size: usize,
    pub constant: bool,
    pub rows: Vec<Vec<f64>>,
}

fn range(element_type: ElementType) -> (i64, i64) {
    let values = 1i64 << (8 * element_type.bytes());
    if matches!(element_type, I8 | I16 | I32) { (-values / 2, values / 2 - 1) } else { (0, values - 1) }
}

/// The first type that holds both, in the order of `TYPES`.
pub fn promoted(a: ElementType, b: ElementType) -> ElementType {
    let holds = |wide, narrow| narrow != F32 && range(wide).0 <= range(narrow).0 && range(narrow).1 <= range(wide).1;
    TYPES.into_iter().find(|&wide| wide == F32 || (holds(wide, a) && holds(wide, b))).unwrap()
}

pub fn wrapped(element_type: ElementType, value: i128) -> f64 {
    let (least, greatest) = range(element_type);
    ((value - i128::from(least)).rem_euclid(i128::from(greatest - least + 1)) + i128::from(least)) as f64
}

/// Rust's `as`.
pub fn converted(value: f64, from: ElementType, to: ElementType) -> f64 {
    match (from, to) {
        (_, F32) => f64::from(value as f32),
        (F32, _) => (value as i64).clamp(range(to).0, range(to).1) as f64,
        _ => wrapped(to, value as i128),
    }
}

pub fn bytes_of(element_type: ElementType, value: f64) -> Vec<u8> {
    let word = if element_type == F32 { (value as f32).to_bits() } else { value as i64 as u32 };
    word.to_le_bytes()[..element_type.bytes()].to_vec()
}

impl Model {
    pub fn scalar(element_type: ElementType, value: f64) -> Self {
        Self { element_type, size: 1, constant: true, rows: vec![vec![value]] }
    }

    fn at(&self, row: usize, lane: usize) -> f64 {
        let row = &self.rows[if self.constant { 0 } else { row }];
        row.get(if self.size == 1 { 0 } else { lane }).copied().unwrap_or(0.0)
    }

    fn at_as(&self, row: usize, lane: usize, to: ElementType) -> f64 {
        converted(self.at(row, lane), self.element_type, to)
    }

    fn build(
        operands: &[&Self],
        element_type: ElementType,
        size: usize,
        element: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let len = operands.iter().find(|operand| !operand.constant).map(|operand| operand.rows.len());
        let rows = (0..len.unwrap_or(1)).map(|row| (0..size).map(|lane| element(row, lane)).collect()).collect();
        Self { element_type, size, constant: len.is_none(), rows }
    }

    pub fn arithmetic(&self, other: &Self, integers: fn(i128, i128) -> i128, floats: fn(f32, f32) -> f32) -> Self {
        let to = promoted(self.element_type, other.element_type);
        Self::build(&[self, other], to, self.size.max(other.size), |row, lane| {
            let (a, b) = (self.at_as(row, lane, to), other.at_as(row, lane, to));
            if to == F32 { floats(a as f32, b as f32).into() } else { wrapped(to, integers(a as i128, b as i128)) }
        })
    }

    pub fn test(&self, other: &Self, holds: fn(f64, f64) -> bool) -> Self {
        let size = self.size.max(other.size);
        Self::build(&[self, other], U32, size, |row, lane| holds(self.at(row, lane), other.at(row, lane)).into())
    }

    pub fn equal_all(&self, other: &Self) -> Self {
        Self::build(&[self, other], U32, 1, |row, _| {
            (0..self.size).all(|lane| self.at(row, lane) == other.at(row, lane)).into()
        })
    }

    pub fn dot(&self, other: &Self) -> Self {
        let product = |row, lane| self.at(row, lane) as f32 * other.at(row, lane) as f32;
        Self::build(&[self, other], F32, 1, |row, _| (0..self.size).map(|lane| product(row, lane)).sum::<f32>().into())
    }

    pub fn cast(&self, to: ElementType) -> Self {
        Self::build(&[self], to, self.size, |row, lane| self.at_as(row, lane, to))
    }

    pub fn select(&self, a: &Self, b: &Self) -> Self {
        let to = promoted(a.element_type, b.element_type);
        let pick = |row, lane| if self.at(row, lane) != 0.0 { a } else { b }.at_as(row, lane, to);
        Self::build(&[self, a, b], to, a.size.max(b.size), pick)
    }

    pub fn interleave(&self, other: &Self) -> Self {
        let to = promoted(self.element_type, other.element_type);
        Self::build(&[self, other], to, self.size + other.size, |row, lane| match lane.checked_sub(self.size) {
            None => self.at_as(row, lane, to),
            Some(lane) => other.at_as(row, lane, to),
        })
    }

    pub fn swizzle(&self, columns: &[usize]) -> Self {
        Self::build(&[self], self.element_type, columns.len(), |row, lane| self.at(row, columns[lane]))
    }

    pub fn gather(&self, ids: &Self) -> Self {
        Self::build(&[ids], self.element_type, self.size, |row, lane| {
            let id = ids.at(row, 0);
            self.rows.get(id as usize).filter(|_| id >= 0.0 && id.fract() == 0.0).map_or(0.0, |found| found[lane])
        })
    }

    pub fn filter(&self, mask: &Self) -> Self {
        let mut all = Self::build(&[self, mask], self.element_type, self.size, |row, lane| self.at(row, lane));
        let mut row = 0..;
        all.rows.retain(|_| mask.at(row.next().unwrap(), 0) != 0.0);
        Self { constant: false, ..all }
    }

    /// Exact for floats only while no sum needs rounding.
    pub fn cumsum(&self) -> Self {
        let to = match self.element_type {
            U8 | U16 => U32,
            I8 | I16 => I32,
            wide => wide,
        };
        let mut sums = Self { element_type: to, ..self.clone() };
        for (row, lane) in (1..self.rows.len()).flat_map(|row| (0..self.size).map(move |lane| (row, lane))) {
            sums.rows[row][lane] = converted(sums.rows[row - 1][lane] + self.rows[row][lane], to, to);
        }
        sums
    }

    pub fn sum(&self) -> Self {
        let mut sums = self.cumsum();
        Self { rows: vec![sums.rows.pop().unwrap_or(vec![0.0; self.size])], ..sums }
    }

    pub fn extent(&self) -> Self {
        let (least, greatest) = match self.element_type {
            F32 => (f64::NEG_INFINITY, f64::INFINITY),
            integer => (range(integer).0 as f64, range(integer).1 as f64),
        };
        let column = |lane: usize| self.rows.iter().map(move |row| row[lane]);
        let bounds = |lane| vec![column(lane).fold(greatest, f64::min), column(lane).fold(least, f64::max)];
        Self { element_type: self.element_type, size: 2, constant: false, rows: (0..self.size).map(bounds).collect() }
    }
}

//! One element of any type, exactly.

use std::cmp::Ordering;

use ashsift::Table;
use ashsift::table::ElementType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use ashsift::table::Row;

pub use self::Number::{Float, Integer};

/// The integers from the narrowest on, and then the floats.
pub const TYPES: [ElementType; 10] = [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

/// All NaNs are the same, and the two zeros are not.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Integer(a), Integer(b)) => a == b,
            (Float(a), Float(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            _ => false,
        }
    }
}

pub fn is_float(element_type: ElementType) -> bool {
    matches!(element_type, F32 | F64)
}

pub fn range(element_type: ElementType) -> (i128, i128) {
    let values = 1i128 << (8 * element_type.bytes());
    if matches!(element_type, I8 | I16 | I32 | I64) { (-values / 2, values / 2 - 1) } else { (0, values - 1) }
}

impl Number {
    /// Rust's `as`.
    pub fn cast(self, to: ElementType) -> Self {
        let (least, greatest) = range(to);
        match (self, to) {
            (Integer(value), F32) => Float((value as f32).into()),
            (Integer(value), F64) => Float(value as f64),
            (Float(value), F32) => Float((value as f32).into()),
            (Float(_), F64) => self,
            (Float(value), _) => Integer((value as i128).clamp(least, greatest)),
            (Integer(value), _) => Integer(value.wrapping_sub(least).rem_euclid(greatest - least + 1) + least),
        }
    }

    pub fn integer(self) -> i128 {
        if let Integer(value) = self { value } else { panic!("{self:?} is a float") }
    }

    pub fn float(self) -> f64 {
        match self {
            Integer(value) => value as f64,
            Float(value) => value,
        }
    }

    pub fn is_true(self) -> bool {
        self.order(Integer(0)) != Some(Ordering::Equal)
    }

    pub fn order(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Integer(a), Integer(b)) => Some(a.cmp(&b)),
            (Float(a), Float(b)) => a.partial_cmp(&b),
            (Integer(a), Float(b)) => Some((a as f64).partial_cmp(&b)?.then(a.cmp(&(b as i128)))),
            (Float(_), Integer(_)) => other.order(self).map(Ordering::reverse),
        }
    }

    /// The one that is further in the direction `wanted`. NaN is ignored, and -0 is below +0.
    pub fn extreme(self, other: Self, wanted: Ordering) -> Self {
        let takes_other = match (self, other) {
            (Float(own), Float(other)) => own.is_nan() || (!other.is_nan() && other.total_cmp(&own) == wanted),
            _ => other.order(self) == Some(wanted),
        };
        if takes_other { other } else { self }
    }

    pub fn bytes(self, element_type: ElementType) -> Vec<u8> {
        let bits = match (self, element_type) {
            (Float(value), F32) => (value as f32).to_bits().into(),
            (Float(value), _) => value.to_bits(),
            (Integer(value), _) => value as u64,
        };
        bits.to_le_bytes()[..element_type.bytes()].to_vec()
    }

    pub fn all_in(bytes: &[u8], element_type: ElementType) -> Vec<Self> {
        let one = |bytes: &[u8]| {
            let bits = bytes.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
            match element_type {
                F32 => Float(f32::from_bits(bits as u32).into()),
                F64 => Float(f64::from_bits(bits)),
                _ => Integer(bits.into()).cast(element_type),
            }
        };
        bytes.chunks(element_type.bytes()).map(one).collect()
    }

    /// The elements of a table that has been evaluated.
    pub fn all_of(table: &Table) -> Vec<Self> {
        fn bytes<R: Row>(table: &Table) -> Vec<u8> {
            bytemuck::pod_collect_to_vec(&table.read::<R>(..).unwrap())
        }
        let element_type = table.properties().unwrap().format.element_type();
        let readers = [
            bytes::<u8>,
            bytes::<i8>,
            bytes::<u16>,
            bytes::<i16>,
            bytes::<u32>,
            bytes::<i32>,
            bytes::<u64>,
            bytes::<i64>,
            bytes::<f32>,
            bytes::<f64>,
        ];
        Self::all_in(&readers[TYPES.iter().position(|own| *own == element_type).unwrap()](table), element_type)
    }
}

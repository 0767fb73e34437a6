//! Keys on the CPU: their order, and random ones.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::Range;

use fastrand::Rng;

pub trait Key: ashsift::Key + PartialOrd + Debug + Send + Sync {
    /// Those at which other libraries have failed.
    const SPECIAL: &[Self];

    fn from_bits(bits: u64) -> Self {
        bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<Self>()])
    }

    fn bits(self) -> u64 {
        bytemuck::bytes_of(&self).iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    fn order(self, other: Self, descending: bool) -> Ordering {
        let numeric = self.partial_cmp(&other).map(|order| if descending { order.reverse() } else { order });
        numeric.unwrap_or_else(|| self.is_nan().cmp(&other.is_nan()))
    }
}

macro_rules! keys {
    ($($integer:ty),*; $($float:ty),*) => {
        $(impl Key for $integer {
            const SPECIAL: &[Self] = &[0, 1, !0, Self::MIN, Self::MAX, Self::MAX - 1, Self::MAX / 2 + 1];
        })*
        $(impl Key for $float {
            const SPECIAL: &[Self] = &[
                0.0, -0.0, Self::NAN, -Self::NAN, Self::from_bits(!0), Self::INFINITY, Self::NEG_INFINITY,
                Self::from_bits(1), -Self::from_bits(1), Self::MAX, Self::MIN,
            ];
        })*
    };
}

keys!(u32, i32, u64, i64; f32, f64);

/// Runs `$body` with `$key` as the type that `$name` names.
#[macro_export]
macro_rules! with_key_type {
    ($name:expr, $key:ident => $body:expr) => {
        $crate::with_key_type!($name, $key => $body; u32, i32, f32, u64, i64, f64)
    };
    ($name:expr, $key:ident => $body:expr; $($type:ident),*) => {
        match $name {
            $(stringify!($type) => {
                type $key = $type;
                $body
            })*
            other => panic!("{other:?} is no type of keys"),
        }
    };
}

pub const KEY_TYPES: [&str; 6] = ["u32", "i32", "f32", "u64", "i64", "f64"];

/// The seed also picks their kind: any bits, special ones, a few values, near neighbours, or a ramp.
pub fn random_keys<K: Key>(seed: u64, len: usize) -> Vec<K> {
    let mut random = Rng::with_seed(seed);
    let (kind, base, spread) = (random.u8(..7), random.u64(..), random.u32(..14));
    let key = |at: usize| match kind {
        0 => K::SPECIAL[random.usize(..K::SPECIAL.len())],
        1 if random.u32(..500) == 0 => K::SPECIAL[random.usize(..K::SPECIAL.len())],
        2 => K::from_bits(base.wrapping_mul(random.u64(..1 << (spread / 3)))),
        3 => K::from_bits(base.wrapping_add(random.u64(..1 << spread))),
        4 => K::from_bits(base.wrapping_sub((at as u64) << spread)),
        _ => K::from_bits(random.u64(..)),
    };
    (0..len).map(key).collect()
}

/// Where each key of the stable sort was.
pub fn stable_order<K: Key>(keys: &[K], descending: bool) -> Vec<u32> {
    let mut order: Vec<_> = (0..keys.len() as u32).collect();
    order.sort_by(|&a, &b| keys[a as usize].order(keys[b as usize], descending));
    order
}

pub fn gathered<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}

/// The same for each segment, and perhaps by some bits alone.
pub fn order_within<K: Key>(keys: &[K], offsets: &[u32], descending: bool, bits: &Option<Range<u32>>) -> Vec<u32> {
    let field = |key: &K, bits: &Range<u32>| ((u128::from(key.bits()) % (1 << bits.end)) >> bits.start) as u64;
    let segment = |ends: &[u32]| {
        let (first, keys) = (ends[0], &keys[ends[0] as usize..ends[1] as usize]);
        let order = match bits {
            Some(bits) => stable_order(&Vec::from_iter(keys.iter().map(|key| field(key, bits))), descending),
            None => stable_order(keys, descending),
        };
        order.into_iter().map(move |index| first + index)
    };
    offsets.windows(2).flat_map(segment).collect()
}

/// Offsets of segments. Some are empty and some very long, and they need not reach either end.
pub fn random_offsets(seed: u64, len: usize, usual: u32) -> Vec<u32> {
    let mut random = Rng::with_seed(seed);
    let mut step = |from: &u32| {
        let most = [1, len as u32, 2 * usual][random.usize(..30).min(2)];
        Some(from + random.u32(..=most)).filter(|&next| next <= len as u32)
    };
    let first = step(&0).filter(|_| seed.is_multiple_of(2)).unwrap_or(0);
    let mut offsets: Vec<_> = std::iter::successors(Some(first), step).take(1000).collect();
    offsets.extend(seed.is_multiple_of(3).then_some(len as u32));
    offsets
}

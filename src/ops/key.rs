//! The types of keys.

use bytemuck::Pod;

pub(crate) use crate::graph::glsl::lib::key::Variant as KeyType;

/// The types that can be sorted: `u32`, `i32`, `f32`, `u64`, `i64` and `f64`. None needs a feature
/// of the device. The trait is sealed.
///
/// Their order is numeric. -0 equals +0, and denormals keep their order. All NaNs are equal, and come
/// last in both directions. No operation changes a key's bits.
pub trait Key: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        const IS_SIGNED_INTEGER: bool;
        const IS_FLOAT: bool;
    }
}

macro_rules! keys {
    ($($type:ty: $signed:expr, $float:expr;)*) => {$(
        impl Key for $type {}

        impl sealed::Sealed for $type {
            const IS_SIGNED_INTEGER: bool = $signed;
            const IS_FLOAT: bool = $float;
        }
    )*};
}

keys! { u32: false, false; i32: true, false; f32: false, true; u64: false, false; i64: true, false; f64: false, true; }

/// The constants of `glsl/lib/key.glsl`.
impl KeyType {
    pub fn of<K: Key>() -> Self {
        Self { key_words: size_of::<K>() as u32 / 4, key_signed: K::IS_SIGNED_INTEGER, key_float: K::IS_FLOAT }
    }

    pub fn bits(self) -> u32 {
        self.key_words * 32
    }
}

//! What a sort orders by.

use crate::graph::glsl::sort::field::{self, RADIX};
use crate::ops::key::KeyType;

#[derive(Clone, Copy)]
pub(super) struct Order {
    pub key: KeyType,
    pub descending: bool,
    /// Which of the key's bits count.
    pub low_bit: u32,
    pub bits: u32,
    /// Whether the sorted keys are wanted, and whether a word moves with each.
    pub has_keys: bool,
    pub has_values: bool,
    /// For Partition: see `glsl/sort/field.glsl`.
    pub last_id: Option<u32>,
}

impl Order {
    /// With no bits, one pass still has to write the outputs.
    pub fn passes(self) -> u32 {
        self.bits.div_ceil(8).max(1)
    }

    /// See `BARE` in `glsl/sort/scatter.comp`.
    pub fn is_bare(self) -> bool {
        !self.has_values && self.key.key_words == 1 && self.bits == 32
    }

    pub fn histogram_words(self) -> u32 {
        self.passes() * RADIX
    }

    pub fn variant(self) -> field::Variant {
        field::Variant { ids: self.last_id.is_some() }
    }

    pub fn field(self) -> field::Call {
        let (Self { low_bit, descending, .. }, mask) = (self, (1u128 << self.bits) - 1);
        field::Call {
            low_bit,
            low_mask: mask as u32,
            high_mask: (mask >> 32) as u32,
            passes: self.passes(),
            last_id: self.last_id.unwrap_or(0),
            descending,
        }
    }
}

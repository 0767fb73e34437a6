//! The offsets of lists, from flags over slots.

mod layout;
mod offsets;
mod passes;

pub use self::layout::{SegmentedLayout, SegmentedLayoutOutputs};
pub use self::offsets::{SegmentOffsets, SegmentOffsetsOutputs};

//! The built-in operations. Each checks its arguments and adds passes; nothing here calls Vulkan.

mod compact;
mod direct;
mod flag_offsets;
mod gather;
mod mask;
mod operator;
mod prefix;
mod reduce;
mod scan;
mod segment_offsets;
mod segmented_layout;
mod segments;

pub use self::compact::Compact;
pub use self::flag_offsets::FlagOffsets;
pub use self::operator::Scalar;
pub use self::reduce::Reduce;
pub use self::scan::Scan;
pub use self::segment_offsets::{SegmentOffsets, SegmentOffsetsOutputs};
pub use self::segmented_layout::{SegmentedLayout, SegmentedLayoutOutputs};

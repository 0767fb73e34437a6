//! The built-in operations. Each checks its arguments and adds passes; nothing here calls Vulkan.
//! A folder's shaders are in the folder of the same name in `glsl/`.

mod columns;
mod compact;
mod flag_offsets;
mod gather;
mod key;
mod mask;
mod operator;
mod prefix;
mod reduce;
mod scan;
mod segments;
mod sort;
mod top_k;

pub use self::compact::Compact;
pub use self::flag_offsets::FlagOffsets;
pub use self::key::Key;
pub use self::operator::Scalar;
pub use self::reduce::Reduce;
pub(crate) use self::reduce::wide_sum;
pub use self::scan::Scan;
pub use self::segments::{SegmentOffsets, SegmentOffsetsOutputs, SegmentedLayout, SegmentedLayoutOutputs};
pub use self::sort::Sort;
pub use self::top_k::TopK;

//! The built-in operations. Each checks its arguments and adds passes; nothing here calls Vulkan.
//! A folder's shaders are in the folder of the same name in `glsl/`.

mod arg_reduce;
mod columns;
mod compact;
mod expand;
mod flag_offsets;
mod gather;
mod histogram;
mod key;
mod mask;
mod operator;
mod partition;
mod prefix;
mod reduce;
mod repeat;
mod runs;
mod scan;
mod scatter;
mod search;
mod segmented_reduce;
mod segments;
mod sort;
mod top_k;

pub use self::arg_reduce::{ArgMax, ArgMin};
pub use self::compact::Compact;
pub use self::expand::Expand;
pub use self::flag_offsets::FlagOffsets;
pub use self::gather::Gather;
pub use self::histogram::Histogram;
pub use self::key::Key;
pub use self::operator::Scalar;
pub use self::partition::Partition;
pub use self::reduce::Reduce;
pub(crate) use self::reduce::wide_sum;
pub use self::repeat::{Repeat, Round, Rounds};
pub use self::runs::{ReduceByKey, RunLengths};
pub use self::scan::Scan;
pub use self::scatter::Scatter;
pub use self::search::{KeyRanges, Search};
pub use self::segmented_reduce::SegmentedReduce;
pub use self::segments::{SegmentOffsets, SegmentOffsetsOutputs, SegmentedLayout, SegmentedLayoutOutputs};
pub use self::sort::Sort;
pub use self::top_k::TopK;

//! The built-in operations against their CPU versions.

mod board;
mod compact;
mod edges;
#[cfg(feature = "shaderc")]
mod filter;
mod flag_offsets;
mod floats;
mod histogram;
mod indexed;
mod key_order;
mod limited;
mod partition;
mod refusals;
mod runs;
mod scan;
mod segments;
mod sort;
mod strategies;
mod stress;
mod top_k;
mod transfer;

use ashsift_support as support;

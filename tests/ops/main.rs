//! The built-in operations against their CPU versions.

mod board;
mod compact;
mod edges;
mod flag_offsets;
mod floats;
mod limited;
mod refusals;
mod scan;
mod segments;
mod sort;
mod strategies;
mod stress;
mod top_k;
mod transfer;

use ashsift_support as support;

//! Buffers, graphs, jobs and the headless device, through the public API.

mod buffers;
mod graphs;
mod headless;
mod jobs;

use ashsift_support as support;

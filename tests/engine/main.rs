//! Buffers, graphs, jobs and the headless device, through the public API.

mod buffers;
mod direct;
mod graphs;
mod headless;
mod jobs;
mod loops;
mod transients;
mod untyped;

use ashsift_support as support;

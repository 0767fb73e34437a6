//! Buffers, graphs, jobs and the headless device, through the public API.

mod buffers;
mod graphs;
mod headless;
mod jobs;
#[path = "../support/mod.rs"]
mod support;

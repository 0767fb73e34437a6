//! Buffers, graphs, jobs and the headless device, through the public API.

mod buffers;
mod calibration;
mod direct;
mod graphs;
mod headless;
mod jobs;
mod loops;
mod profile_values;
mod profiles;
mod transients;
mod untyped;

use ashsift_support as support;

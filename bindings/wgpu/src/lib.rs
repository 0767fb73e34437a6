//! Runs [`ashsift`]'s graphs on a [`wgpu`] device, between wgpu's own passes.
//!
//! Make a [`Context`] from the device, build programs for its [`gpu`](Context::gpu), and [record](Job::record) a [`Job`]
//! in every frame. `docs/wgpu.md` has a whole program.

mod binding;
mod context;
mod job;

pub use crate::context::Context;
pub use crate::job::Job;

/// Runs the manual's programs as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/wgpu.md")]
struct Manual;

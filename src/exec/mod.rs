//! Runs plans: programs, their jobs, descriptor sets, command buffers and timestamps.

mod bindings;
mod boards;
mod descriptors;
mod job;
mod program;
mod record;
mod script;
mod status;
#[cfg(test)]
mod tests;
mod timer;

pub use self::bindings::{Bindable, Span};
pub use self::job::Job;
pub use self::program::Program;
pub use self::timer::Timings;

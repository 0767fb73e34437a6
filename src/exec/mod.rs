//! Runs plans: programs, their jobs, descriptor sets, command buffers and timestamps.

mod bindings;
mod boards;
mod descriptors;
mod images;
mod inspect;
mod job;
mod pipelines;
mod program;
mod raw;
mod record;
mod resources;
mod rounds;
mod scratch;
mod script;
mod status;
mod stopwatch;
#[cfg(test)]
mod tests;
mod timer;

pub use self::bindings::{Bindable, Span};
pub use self::images::{BindableImage, HostImage};
pub use self::job::Job;
pub use self::program::Program;
pub use self::raw::{Pass, Recording, Region};
pub use self::scratch::SharedScratch;
pub(crate) use self::stopwatch::Stopwatch;
pub use self::timer::Timings;

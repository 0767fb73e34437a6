//! The planner, without a device.

mod checker;
mod examples;
mod random;

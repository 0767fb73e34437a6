//! The C interface of ashsift, over its public Rust API alone. `docs/c.md` is the manual.
//!
//! `include/ashsift.h` is made from the items here and their comments, in this order.
//!
//! A struct that has a `struct_size` grows only by fields that start at or after its old `sizeof`, since an old caller's
//! padding holds anything, and whose zero means what the struct meant without them. They leave no padding of their own,
//! which an older library would take for a field that is set. No other struct ever changes.

#![expect(non_camel_case_types, reason = "the names are those of C")]
#![expect(
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "every function has the one contract at the top of the header, and passes it on to `foreign` and to ashsift"
)]
#![expect(
    missing_docs,
    missing_debug_implementations,
    reason = "no Rust uses this, and a struct's comment covers its fields"
)]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("the C interface needs a 64-bit target, where every Vulkan handle is a pointer");

mod foreign;
mod remedies;

// The blank lines keep rustfmt from sorting these.
pub mod status;

pub mod gpu;

pub mod borrowed;

pub mod calibration;

pub mod buffer;

pub mod image;

pub mod types;

pub mod graph;

pub mod handles;

pub mod resources;

pub mod views;

pub mod uses;

pub mod ops;

pub mod kernel;

pub mod spirv;

pub mod repeat;

pub mod pass;

pub mod program;

pub mod job;

pub mod results;

//! Users' own shaders as nodes: grid and workgroup kernels from GLSL, and unmodified SPIR-V.

mod advice;
mod alarms;
mod argument;
mod arrays;
mod blocks;
mod cells;
mod codec;
mod debug_calls;
mod element;
mod generate;
mod grid;
mod group_frame;
mod images;
mod includes;
mod interface;
mod log;
mod module;
mod names;
mod passes;
mod patch_frame;
mod predicate;
mod provided;
mod reach;
mod resolve;
mod review;
pub(crate) mod selection;
mod selection_frame;
mod shape;
mod shared_memory;
mod source;
mod spirv;
mod spirv_images;
mod spirv_node;
pub(crate) mod text;
mod tile;
mod workgroup;

pub use self::element::{Element, GlslType, Rgba8};
pub use self::grid::Kernel;
pub(crate) use self::names::check_identifier;
pub(crate) use self::predicate::Predicate;
pub use self::shape::Shape;
pub use self::spirv::SpirvKernel;
pub use self::workgroup::WorkgroupKernel;

/// Runs the manual's examples as doc tests.
#[cfg(all(doctest, feature = "shaderc"))]
#[doc = include_str!("../../docs/kernels.md")]
struct Manual;
pub(crate) use self::provided::{PHILOX_ROUND, PHILOX_ROUNDS};

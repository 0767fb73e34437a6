//! Users' own shaders as nodes: grid kernels from GLSL, and unmodified SPIR-V.

mod argument;
mod arrays;
mod cells;
mod codec;
mod element;
mod grid;
mod interface;
mod names;
mod passes;
mod shape;
mod source;

pub use self::element::{Element, GlslType, Rgba8};
pub use self::grid::Kernel;
pub use self::shape::Shape;

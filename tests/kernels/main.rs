//! Grid kernels and users' SPIR-V, against plain CPU versions.

#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "shaderc")]
mod grid;
mod spirv;

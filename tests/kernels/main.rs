//! Grid kernels and users' SPIR-V, against plain CPU versions.

use ashsift_support as support;

#[cfg(feature = "shaderc")]
mod grid;
mod spirv;

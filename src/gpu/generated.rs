//! Compiles generated GLSL. It needs no device.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::graph::Glsl;

/// Compilers recurse over an expression's terms. This holds the longest statement's, and only the
/// pages that are touched take memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a stack that is deep enough for any GLSL that [`to_spirv`] takes.
pub(super) fn with_deep_stack<R: Send>(work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("ashsift compiler".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Error::OutOfMemory { reason: format!("a thread to compile on: {error}") })?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(feature = "shaderc")]
pub(super) fn to_spirv(glsl: &Glsl) -> Result<Arc<[u32]>> {
    use super::glslang;

    const INCLUDES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));
    /// The longest statement, with its macros expanded and a space after each token.
    const MAX_STATEMENT_BYTES: usize = 512 << 10;

    let include = |name: &str| match glsl.is_kernel() {
        true => glsl.files.iter().find(|file| file.0 == name).map(|file| file.1.as_str()),
        false => INCLUDES.iter().find(|file| file.0 == name).map(|file| file.1),
    };
    // The compiler reports a mistake in the directives again.
    let expanded = glslang::preprocess("generated", &glsl.source, include).unwrap_or_default();
    if let Some(bytes) = expanded.split(';').map(str::len).max().filter(|bytes| *bytes > MAX_STATEMENT_BYTES) {
        return Err(Error::too_large(format!(
            "with its macros expanded, a statement of the GLSL has {bytes} bytes, but may have {MAX_STATEMENT_BYTES}"
        )));
    }
    Ok(glsl.finish(glslang::compile("generated", &glsl.source, include)).map_err(Error::shader)?.into())
}

#[cfg(not(feature = "shaderc"))]
pub(super) fn to_spirv(_: &Glsl) -> Result<Arc<[u32]>> {
    Err(Error::unsupported("compiling GLSL needs ashsift's `shaderc` feature; kernels can also come from a Bundle"))
}

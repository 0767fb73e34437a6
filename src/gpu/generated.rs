//! Compiles generated GLSL, and refuses it if a user's part of it needs more than the device has.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use spirv::{Capability, Op};

use super::{Device, glslang};
use crate::error::{Error, Result};
use crate::graph::Glsl;
use crate::spirv::{instructions, string};

const INCLUDES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// What every supported device has.
const FLOOR: [Capability; 4] = [
    Capability::Shader,
    Capability::GroupNonUniform,
    Capability::GroupNonUniformArithmetic,
    Capability::GroupNonUniformBallot,
];

/// The capabilities of scalar types, each with its device feature.
const OPTIONAL_TYPES: [(Capability, &str); 5] = [
    (Capability::Float16, "shaderFloat16"),
    (Capability::Float64, "shaderFloat64"),
    (Capability::Int64, "shaderInt64"),
    (Capability::Int16, "shaderInt16"),
    (Capability::Int8, "shaderInt8"),
];

/// The longest statement, with its macros expanded and a space after each token.
const MAX_STATEMENT_BYTES: usize = 512 << 10;

/// Compilers recurse over an expression's terms. This holds the longest statement's, and only the
/// pages that are touched take memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a stack that is deep enough for any GLSL that [`compile`] takes.
pub(super) fn with_deep_stack<R: Send>(work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("ashsift compiler".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Error::OutOfMemory { reason: format!("a thread to compile on: {error}") })?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub(super) fn compile(device: &Device, glsl: &Glsl) -> Result<Arc<[u32]>> {
    let refusal = |log: String| Error::Shader { place: String::new(), log };
    let include = |name: &str| INCLUDES.iter().find(|file| file.0 == name).map(|file| file.1);
    // The compiler reports a mistake in the directives again.
    let expanded = glslang::preprocess("generated", &glsl.source, include).unwrap_or_default();
    if let Some(bytes) = expanded.split(';').map(str::len).max().filter(|bytes| *bytes > MAX_STATEMENT_BYTES) {
        return Err(Error::too_large(format!(
            "with its macros expanded, a statement of the GLSL has {bytes} bytes, but may have {MAX_STATEMENT_BYTES}"
        )));
    }
    let words = glsl.finish(glslang::compile("generated", &glsl.source, include)).map_err(refusal)?;
    check_needs(device, &words).map_err(refusal)?;
    device.counters.shaders_compiled.fetch_add(1, Ordering::Relaxed);
    Ok(words.into())
}

/// A driver may crash on what was not enabled, and GLSL has `double` without being asked.
fn check_needs(device: &Device, words: &[u32]) -> Result<(), String> {
    let is_headless = device.owner.is_some();
    let mut lacking = Vec::new();
    for (_, opcode, operands) in instructions(words) {
        let name = match opcode {
            Op::Extension => string(operands),
            Op::Capability => {
                let capability = Capability::from_u32(operands[0]);
                match OPTIONAL_TYPES.iter().find(|row| Some(row.0) == capability) {
                    Some((_, feature)) if is_headless => {
                        return Err(format!(
                            "the GLSL needs the feature {feature}, which a headless Gpu lacks; use 32-bit types"
                        ));
                    }
                    // Only the host knows the features of a borrowed device.
                    Some(_) => continue,
                    None if capability.is_some_and(|own| FLOOR.contains(&own)) => continue,
                    None => capability.map_or(operands[0].to_string(), |own| format!("{own:?}")),
                }
            }
            _ => continue,
        };
        lacking.extend((!device.allowed_spirv.contains(&name)).then_some(name));
    }
    match (lacking.is_empty(), is_headless) {
        (true, _) => Ok(()),
        (false, true) => Err(format!("the GLSL needs the extension {lacking:?}, which a headless Gpu lacks")),
        (false, false) => Err(format!(
            "the GLSL needs an extension; if the device has it enabled, pass {lacking:?} to DeviceOptions::allow_spirv"
        )),
    }
}

//! Compiles generated GLSL, and refuses what a user's part of it may have added that would make
//! the pipeline invalid.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use spirv::{Capability, Decoration, Op, StorageClass};

use super::{Device, glslang};
use crate::error::{Error, Result};
use crate::graph::Slot;
use crate::spirv::instructions;

const INCLUDES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// The storage classes of images and samplers, and of uniform buffers.
const UNIFORM_CLASSES: [u32; 2] = [StorageClass::UniformConstant as u32, StorageClass::Uniform as u32];
/// The capabilities of scalar types, each with its device feature.
const OPTIONAL_TYPES: [(Capability, &str); 5] = [
    (Capability::Float16, "shaderFloat16"),
    (Capability::Float64, "shaderFloat64"),
    (Capability::Int64, "shaderInt64"),
    (Capability::Int16, "shaderInt16"),
    (Capability::Int8, "shaderInt8"),
];

pub(super) fn compile(device: &Device, source: &str, slots: &[Slot]) -> Result<Arc<[u32]>> {
    let refusal = |log: String| Error::Shader { place: String::new(), log };
    let include = |name: &str| INCLUDES.iter().find(|file| file.0 == name).map(|file| file.1);
    let words = glslang::compile("generated", source, include).map_err(refusal)?;

    if instructions(&words).any(|instruction| is_foreign_resource(instruction, slots)) {
        return Err(refusal("the GLSL declares a buffer, image or sampler of its own; pass it as an argument".into()));
    }
    // Only the host knows the features of a borrowed device.
    if let Some(feature) = instructions(&words).find_map(needed_feature).filter(|_| device.owner.is_some()) {
        return Err(refusal(format!(
            "the GLSL needs the feature {feature}, which a headless Gpu lacks; use 32-bit types"
        )));
    }
    device.counters.shaders_compiled.fetch_add(1, Ordering::Relaxed);
    Ok(words.into())
}

fn is_foreign_resource((_, opcode, operands): (usize, Op, &[u32]), slots: &[Slot]) -> bool {
    match (opcode, operands) {
        (Op::Variable, [_, _, class, ..]) => UNIFORM_CLASSES.contains(class),
        (Op::Decorate, &[_, decoration, value]) => match Decoration::from_u32(decoration) {
            Some(Decoration::Binding) => !slots.iter().any(|slot| slot.binding == value),
            Some(Decoration::DescriptorSet) => value != 0,
            _ => false,
        },
        _ => false,
    }
}

/// GLSL has `double` without being asked, and a driver may crash on a type that was not enabled.
fn needed_feature((_, opcode, operands): (usize, Op, &[u32])) -> Option<&'static str> {
    let (Op::Capability, [capability]) = (opcode, operands) else { return None };
    OPTIONAL_TYPES.iter().find(|row| row.0 as u32 == *capability).map(|row| row.1)
}

//! Adds to ashsift's own shaders what GLSL cannot say: float controls, and that buffers may
//! overlap. A user's SPIR-V never comes here.

use std::collections::HashSet;

use ash::vk;
use spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

use crate::spirv::{HEADER_WORDS, instructions, push};

/// The name of `SPV_KHR_float_controls`, with the zeros that end it and fill its last word.
const FLOAT_CONTROLS: &[u8; 24] = b"SPV_KHR_float_controls\0\0";

/// The guarantees for 32-bit floats that a shader may ask of a device.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FloatControls {
    /// Without this, a compiler may assume that there is no NaN, infinity or negative zero.
    pub keeps_special_values: bool,
    /// Without this, it may round towards zero.
    pub rounds_to_even: bool,
}

impl FloatControls {
    /// # Safety
    /// `physical` is a device of `instance`, and has Vulkan 1.2 or `VK_KHR_shader_float_controls`.
    pub(super) unsafe fn query(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Self {
        let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut controls);
        // SAFETY: the caller's promise.
        unsafe { instance.get_physical_device_properties2(physical, &mut chain) };
        Self {
            keeps_special_values: controls.shader_signed_zero_inf_nan_preserve_float32 == vk::TRUE,
            rounds_to_even: controls.shader_rounding_mode_rte_float32 == vk::TRUE,
        }
    }

    fn modes_for(self, module: &[u32]) -> Vec<(Capability, ExecutionMode)> {
        let widths: Vec<_> = operands_of(module, Op::TypeFloat).map(|operands| operands[1]).collect();
        let mut modes = Vec::new();
        if self.keeps_special_values && widths.contains(&32) {
            modes.push((Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve));
        }
        // Some devices must round all widths alike, and a custom expression may bring others.
        if self.rounds_to_even && widths == [32] {
            modes.push((Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE));
        }
        modes
    }
}

/// `module` must be valid SPIR-V from glslang, with one entry point.
pub(super) fn apply(module: &[u32], floats: FloatControls) -> Vec<u32> {
    let modes = floats.modes_for(module);
    let mut aliased = aliased_buffers(module);
    let mut words = module[..HEADER_WORDS].to_vec();
    for (capability, _) in &modes {
        push(&mut words, Op::Capability, &[*capability as u32]);
    }
    let mut lacks_extension = !modes.is_empty();
    // Each addition goes where its section of the module starts.
    for (at, opcode, operands) in instructions(module) {
        if opcode != Op::Capability && std::mem::take(&mut lacks_extension) {
            let name: Vec<_> = FLOAT_CONTROLS.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            push(&mut words, Op::Extension, &name);
        }
        if opcode == Op::Decorate {
            for variable in aliased.drain(..) {
                push(&mut words, Op::Decorate, &[variable, Decoration::Aliased as u32]);
            }
        }
        words.extend(&module[at..=at + operands.len()]);
        if opcode == Op::EntryPoint {
            for (_, mode) in &modes {
                push(&mut words, Op::ExecutionMode, &[operands[1], *mode as u32, 32]);
            }
        }
    }
    words
}

/// The storage buffers that can be written.
///
/// GLSL lets any two buffers overlap, but SPIR-V only two that are both `Aliased`, which glslang does
/// not say, and a binding is declared both as words and as vectors. No dispatch reads through one
/// binding what it writes through another: a scan in place has one binding, a count that is its own
/// start is copied first, and any other overlap is refused.
fn aliased_buffers(module: &[u32]) -> Vec<u32> {
    const NON_WRITABLE: u32 = Decoration::NonWritable as u32;
    const STORAGE_BUFFER: u32 = StorageClass::StorageBuffer as u32;

    // glslang decorates the variable or the members of its block, depending on its version.
    let mut read_only = HashSet::new();
    let mut buffers = Vec::new();
    for (_, opcode, operands) in instructions(module) {
        match (opcode, operands) {
            (Op::Decorate, &[id, NON_WRITABLE]) | (Op::MemberDecorate, &[id, _, NON_WRITABLE]) => {
                _ = read_only.insert(id)
            }
            (Op::TypePointer, &[id, _, block]) if read_only.contains(&block) => _ = read_only.insert(id),
            (Op::Variable, &[pointer, id, STORAGE_BUFFER]) if read_only.is_disjoint(&[pointer, id].into()) => {
                buffers.push(id);
            }
            _ => {}
        }
    }
    buffers
}

fn operands_of(module: &[u32], wanted: Op) -> impl Iterator<Item = &[u32]> {
    instructions(module).filter(move |instruction| instruction.1 == wanted).map(|instruction| instruction.2)
}

#[cfg(all(test, feature = "shaderc"))]
mod tests {
    use super::*;
    use crate::gpu::glslang;

    const BOTH: FloatControls = FloatControls { keeps_special_values: true, rounds_to_even: true };

    fn patched(body: &str, floats: FloatControls) -> Vec<u32> {
        let source = format!(
            "#version 450
            layout(binding = 0) readonly buffer A {{ uint a[]; }};
            layout(binding = 1) restrict readonly buffer B {{ uint b[]; }};
            layout(binding = 2) buffer C {{ uint c[]; }};
            void main() {{ c[0] = {body}; }}"
        );
        apply(&glslang::compile("test", &source, |_| None).unwrap(), floats)
    }

    #[test]
    fn a_shader_asks_for_the_controls_that_its_floats_need_and_the_device_has() {
        use ExecutionMode::{RoundingModeRTE, SignedZeroInfNanPreserve};

        let modes = |body, floats| -> Vec<_> {
            let module = patched(body, floats);
            let for_32_bits = operands_of(&module, Op::ExecutionMode).filter(|operands| operands[2..] == [32]);
            for_32_bits.map(|operands| ExecutionMode::from_u32(operands[1]).unwrap()).collect()
        };
        let single = "uint(a[0] * 0.3)";
        assert_eq!(modes(single, BOTH), [SignedZeroInfNanPreserve, RoundingModeRTE]);
        assert_eq!(modes(single, FloatControls { keeps_special_values: false, ..BOTH }), [RoundingModeRTE]);
        assert_eq!(modes(single, FloatControls::default()), []);
        assert_eq!(modes("uint(a[0] * 0.3 + b[0] * 0.3lf)", BOTH), [SignedZeroInfNanPreserve]);
        assert_eq!(modes("a[0]", BOTH), []);
    }

    #[test]
    fn every_buffer_that_can_be_written_is_aliased() {
        let module = patched("a[0] + b[0]", BOTH);
        let decorated = |wanted: Decoration| {
            operands_of(&module, Op::Decorate).filter(move |operands| operands[1] == wanted as u32)
        };
        let is_aliased = |binding: &&[u32]| decorated(Decoration::Aliased).any(|aliased| aliased[0] == binding[0]);
        let mut bindings: Vec<_> =
            decorated(Decoration::Binding).filter(is_aliased).map(|binding| binding[2]).collect();
        bindings.sort_unstable();
        assert_eq!(bindings, [2]);
    }
}

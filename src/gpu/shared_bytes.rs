//! How much shared memory a module declares.

use std::collections::HashMap;

use spirv::{Op, StorageClass};

use crate::spirv::instructions;

/// By the rules of a storage buffer, which is how Vulkan bounds it. An array whose length is computed counts as empty.
pub(super) fn shared_bytes(module: &[u32]) -> u64 {
    // Each type's size and alignment, where a pointer stands for what it points to.
    let (mut types, mut constants, mut end) = (HashMap::<u32, (u64, u64)>::new(), HashMap::new(), 0u64);
    let after =
        |end: u64, (size, alignment): (u64, u64)| end.next_multiple_of(alignment).saturating_add(size).min(1 << 40);
    for (_, opcode, operands) in instructions(module) {
        let of = |id: &u32| types.get(id).copied().unwrap_or((8, 8));
        let repeated =
            |id: &u32, times: u64| (of(id).0.next_multiple_of(of(id).1).saturating_mul(times).min(1 << 40), of(id).1);
        let layout = match (opcode, operands) {
            (Op::TypeBool, _) => (4, 4),
            (Op::TypeInt | Op::TypeFloat, [_, bits, ..]) => (u64::from(bits / 8), u64::from(bits / 8)),
            (Op::TypeVector, [_, scalar, len]) => {
                (of(scalar).0 * u64::from(*len), of(scalar).0 * u64::from(len.next_power_of_two()))
            }
            (Op::TypeMatrix, [_, column, len]) => repeated(column, u64::from(*len)),
            (Op::TypeArray, [_, element, len]) => repeated(element, constants.get(len).copied().unwrap_or(0)),
            (Op::TypeStruct, [_, members @ ..]) => {
                let (size, alignment) =
                    members.iter().map(of).fold((0, 1), |all, own| (after(all.0, own), own.1.max(all.1)));
                (size.next_multiple_of(alignment), alignment)
            }
            (Op::TypePointer, [_, class, pointee]) if *class == StorageClass::Workgroup as u32 => of(pointee),
            (Op::Constant, [_, id, value, ..]) => {
                constants.insert(*id, u64::from(*value));
                continue;
            }
            (Op::Variable, [pointer, _, class, ..]) if *class == StorageClass::Workgroup as u32 => {
                end = after(end, of(pointer));
                continue;
            }
            _ => continue,
        };
        types.insert(operands[0], layout);
    }
    end
}

//! Takes `[[unroll]]` out of ashsift's own shaders, for a driver that cannot cope with it.
//!
//! SwiftShader obeys the hint, and its compiler then takes minutes and tens of gigabytes over a
//! tile's unrolled loads and stores. With the loops kept, it takes a fraction of a second.

use std::sync::Arc;

use crate::spirv::{instructions, op};

const UNROLL: u32 = 1;

/// `module` must be valid SPIR-V.
pub(super) fn without_hints(module: &[u32]) -> Arc<[u32]> {
    let mut words = module.to_vec();
    for (at, opcode, _) in instructions(module) {
        // Its operands are the merge block, the continue target and the loop control.
        if opcode == op::LOOP_MERGE {
            words[at + 3] &= !UNROLL;
        }
    }
    words.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hint_is_cleared() {
        const DONT_UNROLL: u32 = 2;
        let merge = 4 << 16 | op::LOOP_MERGE;
        let header = [0x0723_0203, 0x0001_0300, 0, 9, 0];
        // A constant whose value looks like the start of an instruction, and what follows it.
        let others = [4 << 16 | 43, 1, 2, merge, 4 << 16 | 43, 1, 3, 1];
        let module = |control| [&header[..], &others, &[merge, 5, 7, control], &[merge, 5, 7, DONT_UNROLL]].concat();
        assert_eq!(*without_hints(&module(UNROLL)), module(0));
    }
}

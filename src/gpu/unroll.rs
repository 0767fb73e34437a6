//! Takes `[[unroll]]` out of ashsift's own shaders, for a driver that cannot cope with it.
//!
//! SwiftShader obeys the hint, and its compiler then takes minutes and tens of gigabytes over a
//! tile's unrolled loads and stores. With the loops kept, it takes a fraction of a second.

use std::sync::Arc;

use spirv::{LoopControl, Op};

use crate::spirv::instructions;

/// `module` must be valid SPIR-V.
pub(super) fn without_hints(module: &[u32]) -> Arc<[u32]> {
    let mut words = module.to_vec();
    for (at, opcode, _) in instructions(module) {
        // Its operands are the merge block, the continue target and the loop control.
        if opcode == Op::LoopMerge {
            words[at + 3] &= !LoopControl::UNROLL.bits();
        }
    }
    words.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hint_is_cleared() {
        let [unroll, dont_unroll] = [LoopControl::UNROLL, LoopControl::DONT_UNROLL].map(|hint| hint.bits());
        let [merge, constant] = [Op::LoopMerge, Op::Constant].map(|opcode| 4 << 16 | opcode as u32);
        let header = [spirv::MAGIC_NUMBER, 0x0001_0300, 0, 9, 0];
        // A constant whose value looks like the start of an instruction, and what follows it.
        let others = [constant, 1, 2, merge, constant, 1, 3, 1];
        let module = |control| [&header[..], &others, &[merge, 5, 7, control], &[merge, 5, 7, dont_unroll]].concat();
        assert_eq!(*without_hints(&module(unroll)), module(0));
    }
}

//! The walk over a SPIR-V module's instructions. Their numbers are the `spirv` crate's.

use ::spirv::Op;

pub(crate) const HEADER_WORDS: usize = 5;

/// The word of the header that is above all ids.
pub(crate) const BOUND: usize = 3;

/// Each instruction's first word in `module`, its opcode and its operands. An opcode that is
/// newer than the crate reads as `Nop`. The walk stops before an instruction that is cut short or
/// corrupt.
pub(crate) fn instructions(module: &[u32]) -> impl Iterator<Item = (usize, Op, &[u32])> {
    let mut next = HEADER_WORDS;
    std::iter::from_fn(move || {
        let (at, head) = (next, *module.get(next)?);
        let operands = module.get(at + 1..at + (head >> 16) as usize)?;
        next += 1 + operands.len();
        Some((at, Op::from_u32(head & 0xffff).unwrap_or(Op::Nop), operands))
    })
}

/// The string that `words` start with.
pub(crate) fn string(words: &[u32]) -> String {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Appends an instruction.
pub(crate) fn push(words: &mut Vec<u32>, opcode: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | opcode as u32);
    words.extend(operands);
}

//! Makes a workgroup kernel's shared memory start as zeros, whatever another shader left there.

use spirv::{Op, StorageClass};

use super::module::Module;
use super::names::PRIVATE_PREFIX;
use crate::spirv::{BOUND, HEADER_WORDS, instructions, push};

/// New instructions, and their ids.
struct Additions {
    bound: u32,
    uint: u32,
    globals: Vec<u32>,
    code: Vec<u32>,
}

impl Additions {
    fn id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn constant(&mut self, value: u32) -> u32 {
        let id = self.id();
        push(&mut self.globals, Op::Constant, &[self.uint, id, value]);
        id
    }

    fn by_constant(&mut self, opcode: Op, left: u32, right: u32) -> u32 {
        let (right, id) = (self.constant(right), self.id());
        push(&mut self.code, opcode, &[self.uint, id, left, right]);
        id
    }

    /// Stores zero to the element `at` of a variable, through all of its arrays, and from the start again once past
    /// their end. Gives the number of elements.
    fn zero(&mut self, module: &Module, [variable, mut of]: [u32; 2], mut at: u32) -> Option<u32> {
        let mut lengths = Vec::new();
        while let Some(&[_, element, len]) = module.all(Op::TypeArray).find(|array| array[0] == of) {
            lengths.push(module.value(len, &[])?);
            of = element;
        }
        let mut indices = Vec::new();
        for &len in lengths.iter().rev() {
            indices.insert(0, self.by_constant(Op::UMod, at, len));
            at = self.by_constant(Op::UDiv, at, len);
        }
        let [pointer_type, zero, pointer] = [(); 3].map(|()| self.id());
        push(&mut self.globals, Op::TypePointer, &[pointer_type, StorageClass::Workgroup as u32, of]);
        push(&mut self.globals, Op::ConstantNull, &[of, zero]);
        push(&mut self.code, Op::AccessChain, &[&[pointer_type, pointer, variable], &indices[..]].concat());
        push(&mut self.code, Op::Store, &[pointer, zero]);
        Some(lengths.into_iter().fold(1, u32::saturating_mul))
    }
}

/// Fills in the functions `$shared_len` and `$zero_shared`, whose ids are given.
pub(super) fn zeroed(words: &[u32], module: &Module, [shared_len, zero_shared]: [u32; 2]) -> Result<Vec<u32>, String> {
    let parameter = module.code(zero_shared).iter().find(|own| own.0 == Op::FunctionParameter).map(|own| own.1);
    let Some(&[uint, at]) = parameter else { return Err("the GLSL breaks what is generated around it".into()) };
    let (mut new, mut len) = (Additions { bound: words[BOUND], uint, globals: Vec::new(), code: Vec::new() }, 0);
    for variable in module.all(Op::Variable).filter(|own| own[2] == StorageClass::Workgroup as u32) {
        let (name, of) = (module.name(variable[1]), module.pointee(variable[0]));
        if !name.starts_with(PRIVATE_PREFIX) {
            let own = of.and_then(|of| new.zero(module, [variable[1], of], at));
            len = own
                .ok_or(format!(
                    "the size of the shared array {name:?} must be a number, or come from integer constants"
                ))?
                .max(len);
        }
    }

    let (len, mut current) = (new.constant(len), 0);
    let mut patched = words[..HEADER_WORDS].to_vec();
    patched[BOUND] = new.bound;
    for (at, opcode, operands) in instructions(words) {
        match opcode {
            Op::Function => {
                patched.append(&mut new.globals);
                current = operands[1];
            }
            Op::Return if current == zero_shared => patched.append(&mut new.code),
            Op::ReturnValue if current == shared_len => {
                push(&mut patched, opcode, &[len]);
                continue;
            }
            _ => {}
        }
        patched.extend(&words[at..=at + operands.len()]);
    }
    Ok(patched)
}

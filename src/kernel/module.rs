//! Reads from a SPIR-V module what its node must agree with. This is no validator: it catches a
//! wrong file or a misstated binding, and passes over whatever it does not understand.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::error::{Error, Result};
use crate::spirv::{HEADER_WORDS, class, decoration, instructions, op};

const MAGIC: u32 = 0x0723_0203;

const MODEL_GL_COMPUTE: u32 = 5;
const MODE_LOCAL_SIZE: u32 = 17;
const MODE_LOCAL_SIZE_ID: u32 = 38;
const BUILT_IN_WORKGROUP_SIZE: u32 = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Storage,
    Uniform,
    /// An image, a sampler, or an array of descriptors.
    Other,
}

/// What the code is seen to do with a variable.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Touched {
    pub read: bool,
    pub written: bool,
}

pub(super) struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub kind: Kind,
    pub touched: Touched,
}

/// What one entry point needs.
pub(super) struct Needs {
    /// Those that it or its callees use.
    pub descriptors: Vec<Descriptor>,
    /// The end of the first word of its last push constant.
    pub least_push_bytes: u64,
    /// `None` if it is computed from specialization constants.
    pub workgroup: Option<[u32; 3]>,
}

type Instruction<'a> = (u32, &'a [u32]);

#[derive(Default)]
pub(super) struct Module<'a> {
    /// The instructions before the first function.
    globals: Vec<Instruction<'a>>,
    functions: HashMap<u32, Vec<Instruction<'a>>>,
    /// The first operand, or 0, by target and decoration.
    decorations: HashMap<(u32, u32), u32>,
}

/// The words of a module's file, in either byte order.
pub(super) fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let (words, rest) = bytes.as_chunks();
    if !rest.is_empty() || words.len() < HEADER_WORDS {
        let len = bytes.len();
        return Err(Error::invalid(format!("the code is not SPIR-V: its {len} bytes are not 5 or more whole words")));
    }
    let orders: [fn([u8; 4]) -> u32; 2] = [u32::from_le_bytes, u32::from_be_bytes];
    let Some(order) = orders.into_iter().find(|order| order(words[0]) == MAGIC) else {
        let found = u32::from_le_bytes(words[0]);
        return Err(Error::invalid(format!("the code is not SPIR-V: it starts with {found:#010x}, not {MAGIC:#010x}")));
    };
    Ok(words.iter().copied().map(order).collect())
}

impl<'a> Module<'a> {
    /// Takes what [`words`] returned.
    pub fn parse(words: &'a [u32]) -> Result<Self> {
        let mut module = Self::default();
        let (mut at, mut function) = (HEADER_WORDS, None);
        for (start, opcode, operands) in instructions(words) {
            match (opcode, operands) {
                (op::FUNCTION, &[_, id, ..]) => function = Some(id),
                (op::DECORATE, &[target, decoration, ref values @ ..]) => {
                    module.decorations.insert((target, decoration), values.first().copied().unwrap_or(0));
                }
                _ => {}
            }
            function.map_or(&mut module.globals, |id| module.functions.entry(id).or_default()).push((opcode, operands));
            at = start + 1 + operands.len();
        }
        if at < words.len() {
            return Err(Error::invalid(format!("the SPIR-V is cut short or corrupt at word {at}")));
        }
        let last = function.and_then(|id| module.functions[&id].last());
        if last.is_none_or(|instruction| instruction.0 != op::FUNCTION_END) {
            return Err(Error::invalid(format!("the SPIR-V is cut short: its {at} words end in no whole function")));
        }
        Ok(module)
    }

    /// Whether it has a specialization constant of one word, or a boolean one, with this id.
    pub fn has_constant(&self, id: u32) -> bool {
        let has_other_width = |target: u32| {
            let Some(&[of, ..]) = self.all(op::SPEC_CONSTANT).find(|constant| constant.get(1) == Some(&target)) else {
                return false;
            };
            let mut scalars = self.all(op::TYPE_INT).chain(self.all(op::TYPE_FLOAT));
            !scalars.any(|scalar| scalar.starts_with(&[of, 32]))
        };
        self.decorations
            .iter()
            .any(|(&(target, kind), &value)| kind == decoration::SPEC_ID && value == id && !has_other_width(target))
    }

    pub fn needs(&self, entry: &str, constants: &[(u32, u32)]) -> Result<Needs> {
        let function = self.entry_point(entry)?;
        let touched = self.touched_from(function);
        let workgroup = self.workgroup(function, constants);
        let mut needs = Needs { descriptors: Vec::new(), least_push_bytes: 0, workgroup };
        for variable in self.all(op::VARIABLE) {
            let &[pointer, id, class, ..] = variable else { continue };
            let (Some(&touched), Some(block)) = (touched.get(&id), self.pointee(pointer)) else { continue };
            if class == class::PUSH_CONSTANT {
                needs.least_push_bytes = self.last_offset(block).map_or(0, |offset| u64::from(offset) + 4);
            } else if let Some(binding) = self.decoration(id, decoration::BINDING) {
                let set = self.decoration(id, decoration::DESCRIPTOR_SET).unwrap_or(0);
                needs.descriptors.push(Descriptor { set, binding, kind: self.kind(class, block), touched });
            }
        }
        Ok(needs)
    }

    /// The operands of each instruction of one kind outside functions.
    fn all(&self, opcode: u32) -> impl Iterator<Item = &'a [u32]> {
        self.globals.iter().filter(move |instruction| instruction.0 == opcode).map(|instruction| instruction.1)
    }

    fn decoration(&self, target: u32, decoration: u32) -> Option<u32> {
        self.decorations.get(&(target, decoration)).copied()
    }

    fn entry_point(&self, name: &str) -> Result<u32> {
        let mut entries = BTreeMap::new();
        for entry in self.all(op::ENTRY_POINT) {
            if let [MODEL_GL_COMPUTE, function, text @ ..] = entry {
                let bytes = text.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
                entries.insert(String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned(), *function);
            }
        }
        match entries.get(name) {
            Some(function) if self.functions.contains_key(function) => Ok(*function),
            Some(_) => Err(Error::invalid(format!("the SPIR-V is cut short before the code of {name:?}"))),
            None => {
                let names = entries.keys();
                Err(Error::invalid(format!(
                    "the SPIR-V has no compute entry point {name:?}; those it has are {names:?}"
                )))
            }
        }
    }

    fn pointee(&self, pointer: u32) -> Option<u32> {
        self.all(op::TYPE_POINTER).find(|operands| operands.first() == Some(&pointer))?.get(2).copied()
    }

    fn last_offset(&self, block: u32) -> Option<u32> {
        let offset = |operands: &[u32]| match *operands {
            [of, _, decoration::OFFSET, offset] if of == block => Some(offset),
            _ => None,
        };
        self.all(op::MEMBER_DECORATE).filter_map(offset).max()
    }

    fn kind(&self, class: u32, block: u32) -> Kind {
        match class {
            _ if !self.all(op::TYPE_STRUCT).any(|operands| operands.first() == Some(&block)) => Kind::Other,
            class::STORAGE_BUFFER => Kind::Storage,
            // The form that storage buffers had before SPIR-V 1.3.
            class::UNIFORM if self.decoration(block, decoration::BUFFER_BLOCK).is_some() => Kind::Storage,
            class::UNIFORM => Kind::Uniform,
            _ => Kind::Other,
        }
    }

    /// The variables that `entry` and its callees use, by id.
    fn touched_from(&self, entry: u32) -> HashMap<u32, Touched> {
        let mut touched: HashMap<u32, Touched> = HashMap::new();
        // The variable that each derived pointer leads into.
        let mut roots = HashMap::new();
        let (mut pending, mut seen) = (vec![entry], HashSet::from([entry]));
        while let Some(function) = pending.pop() {
            for &(opcode, operands) in self.functions.get(&function).into_iter().flatten() {
                let mut touch = |pointer: u32, read: bool, written: bool| {
                    let root = *roots.get(&pointer).unwrap_or(&pointer);
                    let known = touched.entry(root).or_default();
                    *known = Touched { read: known.read || read, written: known.written || written };
                    root
                };
                match (opcode, operands) {
                    (op::ACCESS_CHAIN..=op::ARRAY_LENGTH | op::IMAGE_TEXEL_POINTER, &[_, result, base, ..]) => {
                        let root = touch(base, false, false);
                        roots.insert(result, root);
                    }
                    (op::LOAD | op::ATOMIC_LOAD, &[_, _, pointer, ..]) => _ = touch(pointer, true, false),
                    (op::STORE | op::ATOMIC_STORE, &[pointer, ..]) => _ = touch(pointer, false, true),
                    (op::ATOMIC_EXCHANGE..=op::ATOMIC_XOR, &[_, _, pointer, ..]) => _ = touch(pointer, true, true),
                    (op::COPY_MEMORY, &[to, from, ..]) => _ = (touch(to, false, true), touch(from, true, false)),
                    (op::FUNCTION_CALL, &[_, _, callee, ref arguments @ ..]) => {
                        arguments.iter().for_each(|&argument| _ = touch(argument, false, false));
                        pending.extend(seen.insert(callee).then_some(callee));
                    }
                    _ => {}
                }
            }
        }
        touched
    }

    fn workgroup(&self, entry: u32, constants: &[(u32, u32)]) -> Option<[u32; 3]> {
        let value = |id: u32| {
            let spec_id = self.decoration(id, decoration::SPEC_ID);
            let given = constants.iter().find(|constant| Some(constant.0) == spec_id).map(|constant| constant.1);
            let mut defaults = self.all(op::CONSTANT).chain(self.all(op::SPEC_CONSTANT));
            given.or_else(|| defaults.find(|operands| operands.get(1) == Some(&id))?.get(2).copied())
        };
        // The built-in constant, if there is one, overrides the execution mode.
        for composite in self.all(op::CONSTANT_COMPOSITE).chain(self.all(op::SPEC_CONSTANT_COMPOSITE)) {
            if let &[_, id, x, y, z] = composite
                && self.decoration(id, decoration::BUILT_IN) == Some(BUILT_IN_WORKGROUP_SIZE)
            {
                return Some([value(x)?, value(y)?, value(z)?]);
            }
        }
        self.all(op::EXECUTION_MODE).chain(self.all(op::EXECUTION_MODE_ID)).find_map(|mode| match *mode {
            [of, MODE_LOCAL_SIZE, x, y, z] if of == entry => Some([x, y, z]),
            [of, MODE_LOCAL_SIZE_ID, x, y, z] if of == entry => Some([value(x)?, value(y)?, value(z)?]),
            _ => None,
        })
    }
}

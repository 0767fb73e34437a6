//! Reads from a SPIR-V module what its node must agree with. This is no validator: it catches a
//! wrong file or a misstated binding, and passes over whatever it does not understand.

use std::collections::{BTreeMap, HashMap, HashSet};

use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, GlslStd450Op, MAGIC_NUMBER, Op, StorageClass};

use crate::error::{Error, Result};
use crate::spirv::{HEADER_WORDS, instructions, string};

/// The functions of GLSL that write through a pointer.
const MODF: u32 = GlslStd450Op::Modf as u32;
const FREXP: u32 = GlslStd450Op::Frexp as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Storage,
    Uniform,
    /// An image, a sampler or both.
    Image,
    /// An array of descriptors, or an acceleration structure.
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
    pub variable: u32,
    pub block: u32,
}

/// What one entry point needs.
pub(super) struct Needs {
    /// Those that it or its callees use.
    pub descriptors: Vec<Descriptor>,
    pub function: u32,
    /// The variable of its push constants.
    pub push: Option<u32>,
    /// `None` if it is computed from specialization constants.
    pub workgroup: Option<[u32; 3]>,
}

type Instruction<'a> = (Op, &'a [u32]);

#[derive(Default)]
pub(super) struct Module<'a> {
    /// The instructions before the first function.
    globals: Vec<Instruction<'a>>,
    functions: HashMap<u32, Vec<Instruction<'a>>>,
    /// The first operand, or 0, by target and decoration.
    decorations: HashMap<(u32, u32), u32>,
    names: HashMap<u32, String>,
    /// The first word of each scalar constant, or of its default.
    values: HashMap<u32, u32>,
    pointees: HashMap<u32, u32>,
}

/// The words of a module's file, in either byte order.
pub(super) fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let (words, rest) = bytes.as_chunks();
    if !rest.is_empty() || words.len() < HEADER_WORDS {
        let len = bytes.len();
        return Err(Error::invalid(format!("the code is not SPIR-V: its {len} bytes are not 5 or more whole words")));
    }
    let orders: [fn([u8; 4]) -> u32; 2] = [u32::from_le_bytes, u32::from_be_bytes];
    let Some(order) = orders.into_iter().find(|order| order(words[0]) == MAGIC_NUMBER) else {
        let found = u32::from_le_bytes(words[0]);
        return Err(Error::invalid(format!(
            "the code is not SPIR-V: it starts with {found:#010x}, not {MAGIC_NUMBER:#010x}"
        )));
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
                (Op::Function, &[_, id, ..]) => function = Some(id),
                (Op::Name, &[target, ref name @ ..]) => drop(module.names.insert(target, string(name))),
                (Op::Constant | Op::SpecConstant, &[_, id, value, ..]) => _ = module.values.insert(id, value),
                (Op::TypePointer, &[id, _, pointee]) => _ = module.pointees.insert(id, pointee),
                (Op::Decorate, &[target, decoration, ref values @ ..]) => {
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
        if last.is_none_or(|instruction| instruction.0 != Op::FunctionEnd) {
            return Err(Error::invalid(format!("the SPIR-V is cut short: its {at} words end in no whole function")));
        }
        Ok(module)
    }

    /// Whether it has a specialization constant of one word, or a boolean one, with this id.
    pub fn has_constant(&self, id: u32) -> bool {
        let has_other_width = |target: u32| {
            let Some(&[of, ..]) = self.all(Op::SpecConstant).find(|constant| constant.get(1) == Some(&target)) else {
                return false;
            };
            let mut scalars = self.all(Op::TypeInt).chain(self.all(Op::TypeFloat));
            !scalars.any(|scalar| scalar.starts_with(&[of, 32]))
        };
        self.decorations.iter().any(|(&(target, kind), &value)| {
            kind == Decoration::SpecId as u32 && value == id && !has_other_width(target)
        })
    }

    pub fn has_float_constant(&self, id: u32) -> bool {
        let is_float = |of: u32| self.all(Op::TypeFloat).any(|float| float.first() == Some(&of));
        self.all(Op::SpecConstant).any(|own| matches!(*own, [of, target, ..] if is_float(of) && self.decoration(target, Decoration::SpecId) == Some(id)))
    }

    pub fn needs(&self, entry: &str, constants: &[(u32, u32)]) -> Result<Needs> {
        let function = self.entry_point(entry)?;
        let touched = self.touched_from(&[function]);
        let workgroup = self.workgroup(function, constants);
        let mut needs = Needs { descriptors: Vec::new(), function, push: None, workgroup };
        for variable in self.all(Op::Variable) {
            let &[pointer, id, class, ..] = variable else { continue };
            let (Some(&touched), Some(block)) = (touched.get(&id), self.pointee(pointer)) else { continue };
            if class == StorageClass::PushConstant as u32 {
                needs.push = Some(id);
            } else if let Some(binding) = self.decoration(id, Decoration::Binding) {
                let set = self.decoration(id, Decoration::DescriptorSet).unwrap_or(0);
                needs.descriptors.push(Descriptor {
                    set,
                    binding,
                    kind: self.kind(class, block),
                    touched,
                    variable: id,
                    block,
                });
            }
        }
        Ok(needs)
    }

    /// The operands of each instruction of one kind outside functions.
    pub fn all(&self, opcode: Op) -> impl Iterator<Item = &'a [u32]> {
        self.globals.iter().filter(move |instruction| instruction.0 == opcode).map(|instruction| instruction.1)
    }

    pub fn decoration(&self, target: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration as u32)).copied()
    }

    pub fn entry_point(&self, name: &str) -> Result<u32> {
        let mut entries = BTreeMap::new();
        for entry in self.all(Op::EntryPoint) {
            if let [model, function, text @ ..] = entry
                && *model == ExecutionModel::GLCompute as u32
            {
                entries.insert(string(text), *function);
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

    pub fn pointee(&self, pointer: u32) -> Option<u32> {
        self.pointees.get(&pointer).copied()
    }

    /// Empty if it has none.
    pub fn name(&self, id: u32) -> &str {
        self.names.get(&id).map_or("", String::as_str)
    }

    /// The value of a scalar constant, once `constants` have specialized the module.
    pub fn value(&self, id: u32, constants: &[(u32, u32)]) -> Option<u32> {
        let spec_id = self.decoration(id, Decoration::SpecId);
        let given = constants.iter().find(|constant| Some(constant.0) == spec_id).map(|constant| constant.1);
        given.or(self.values.get(&id).copied())
    }

    pub fn functions(&self) -> impl Iterator<Item = u32> {
        self.functions.keys().copied()
    }

    pub fn code(&self, function: u32) -> &[Instruction<'a>] {
        self.functions.get(&function).map_or(&[], Vec::as_slice)
    }

    /// The instructions of `roots` and their callees.
    pub fn reached_from(&self, roots: &[u32]) -> impl Iterator<Item = Instruction<'a>> + use<'_, 'a> {
        let (mut pending, mut seen) = (roots.to_vec(), HashSet::<u32>::from_iter(roots.iter().copied()));
        let next = move || {
            let code = self.code(pending.pop()?);
            let calls = code.iter().filter(|instruction| instruction.0 == Op::FunctionCall);
            pending.extend(calls.filter_map(|call| call.1.get(2).copied()).filter(|callee| seen.insert(*callee)));
            Some(code)
        };
        std::iter::from_fn(next).flatten().copied()
    }

    fn kind(&self, class: u32, block: u32) -> Kind {
        let mut opaque =
            [Op::TypeImage, Op::TypeSampledImage, Op::TypeSampler].into_iter().flat_map(|kind| self.all(kind));
        match StorageClass::from_u32(class) {
            _ if opaque.any(|operands| operands.first() == Some(&block)) => Kind::Image,
            _ if !self.all(Op::TypeStruct).any(|operands| operands.first() == Some(&block)) => Kind::Other,
            Some(StorageClass::StorageBuffer) => Kind::Storage,
            // The form that storage buffers had before SPIR-V 1.3.
            Some(StorageClass::Uniform) if self.decoration(block, Decoration::BufferBlock).is_some() => Kind::Storage,
            Some(StorageClass::Uniform) => Kind::Uniform,
            _ => Kind::Other,
        }
    }

    /// The variables that `functions` and their callees use, by id.
    pub fn touched_from(&self, functions: &[u32]) -> HashMap<u32, Touched> {
        let mut touched: HashMap<u32, Touched> = HashMap::new();
        // The variable that each derived pointer leads into.
        let mut roots = HashMap::new();
        let is_opaque = |variable: &&[u32]| variable.get(2) == Some(&(StorageClass::UniformConstant as u32));
        let opaque: HashSet<_> = self.all(Op::Variable).filter(is_opaque).map(|variable| variable[1]).collect();
        for (opcode, operands) in self.reached_from(functions) {
            let mut touch = |pointer: u32, read: bool, written: bool| {
                let root = *roots.get(&pointer).unwrap_or(&pointer);
                let known = touched.entry(root).or_default();
                *known = Touched { read: known.read || read, written: known.written || written };
                root
            };
            match (opcode, operands) {
                (
                    Op::AccessChain
                    | Op::InBoundsAccessChain
                    | Op::PtrAccessChain
                    | Op::ArrayLength
                    | Op::ImageTexelPointer,
                    &[_, result, base, ..],
                ) => {
                    let root = touch(base, false, false);
                    roots.insert(result, root);
                }
                (Op::Load, &[_, handle, variable, ..]) if opaque.contains(&variable) => {
                    let root = touch(variable, false, false);
                    roots.insert(handle, root);
                }
                (Op::ImageWrite, &[image, ..]) => _ = touch(image, false, true),
                (Op::Load | Op::AtomicLoad | Op::ImageRead, &[_, _, pointer, ..]) => _ = touch(pointer, true, false),
                (Op::Store | Op::AtomicStore, &[pointer, ..]) => _ = touch(pointer, false, true),
                (Op::ExtInst, &[_, _, _, MODF | FREXP, _, pointer]) => _ = touch(pointer, false, true),
                (_, &[_, _, pointer, ..])
                    if (Op::AtomicExchange..=Op::AtomicXor).contains(&opcode) || opcode == Op::AtomicFAddEXT =>
                {
                    _ = touch(pointer, true, true)
                }
                (Op::CopyMemory, &[to, from, ..]) => _ = (touch(to, false, true), touch(from, true, false)),
                (Op::FunctionCall, &[_, _, _, ref arguments @ ..]) => {
                    arguments.iter().for_each(|&argument| _ = touch(argument, false, false));
                }
                _ => {}
            }
        }
        touched
    }

    pub fn workgroup(&self, entry: u32, constants: &[(u32, u32)]) -> Option<[u32; 3]> {
        let value = |id: u32| self.value(id, constants);
        // The built-in constant, if there is one, overrides the execution mode.
        for composite in self.all(Op::ConstantComposite).chain(self.all(Op::SpecConstantComposite)) {
            if let &[_, id, x, y, z] = composite
                && self.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
            {
                return Some([value(x)?, value(y)?, value(z)?]);
            }
        }
        self.all(Op::ExecutionMode).chain(self.all(Op::ExecutionModeId)).find_map(|operands| {
            let &[of, mode, x, y, z] = operands else { return None };
            match ExecutionMode::from_u32(mode).filter(|_| of == entry)? {
                ExecutionMode::LocalSize => Some([x, y, z]),
                ExecutionMode::LocalSizeId => Some([value(x)?, value(y)?, value(z)?]),
                _ => None,
            }
        })
    }
}

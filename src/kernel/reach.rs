//! How far into its blocks a SPIR-V module reaches, and how it steps through their arrays.

use std::collections::HashMap;

use spirv::{Decoration, Op};

use super::module::Module;

/// No valid module nests its types deeper.
const MAX_DEPTH: u32 = 255;

/// The array that a block ends with.
#[derive(Clone, Copy)]
pub(super) struct Elements {
    pub stride: u64,
    /// Whether it is all of the block, and as long as the buffer makes it.
    pub is_bare: bool,
}

/// A value in a block.
#[derive(Clone, Copy)]
struct Place {
    variable: u32,
    of: u32,
    offset: u64,
    /// The bytes from one column of a matrix to the next, and from one component of a vector to the next.
    steps: [Option<u64>; 2],
}

pub(super) struct Layouts<'a> {
    module: &'a Module<'a>,
    constants: &'a [(u32, u32)],
    types: HashMap<u32, (Op, &'a [u32])>,
    /// The first operand, or 0, by struct, member and decoration.
    members: HashMap<[u32; 3], u32>,
}

impl<'a> Layouts<'a> {
    /// `constants` specialize the module.
    pub fn new(module: &'a Module<'a>, constants: &'a [(u32, u32)]) -> Self {
        let kinds = [Op::TypeInt, Op::TypeFloat, Op::TypePointer, Op::TypeVector, Op::TypeMatrix];
        let kinds = kinds.into_iter().chain([Op::TypeArray, Op::TypeRuntimeArray, Op::TypeStruct]);
        let types =
            kinds.flat_map(|kind| module.all(kind).filter_map(move |own| Some((*own.first()?, (kind, &own[1..])))));
        let member = |own: &[u32]| Some((*own.first_chunk()?, own.get(3).copied().unwrap_or(0)));
        Self {
            module,
            constants,
            types: types.collect(),
            members: module.all(Op::MemberDecorate).filter_map(member).collect(),
        }
    }

    /// For each variable that `entry` uses, the bytes that it can reach whatever the buffer's length.
    /// An index that is not constant counts as the last of a sized array, and not at all in another.
    pub fn reach(&self, entry: u32) -> HashMap<u32, u64> {
        let root = |variable: &[u32]| {
            let &[pointer, variable, ..] = variable else { return None };
            Some((variable, Place { variable, of: self.module.pointee(pointer)?, offset: 0, steps: [None; 2] }))
        };
        let mut places: HashMap<_, _> = self.module.all(Op::Variable).filter_map(root).collect();
        let lengths = self.module.reached_from(&[entry]).filter(|instruction| instruction.0 == Op::ArrayLength);
        let measured: Vec<_> = lengths.filter_map(|instruction| instruction.1.get(2).copied()).collect();

        let mut reach = HashMap::new();
        for (opcode, operands) in self.module.reached_from(&[entry]) {
            let pointers = match (opcode, operands) {
                (Op::AccessChain | Op::InBoundsAccessChain, &[_, result, base, ref indices @ ..]) => {
                    let step = |place: Place, index: &u32| self.step(place, *index, measured.contains(&place.variable));
                    let place = places.get(&base).and_then(|base| indices.iter().try_fold(*base, step));
                    places.extend(place.map(|place| (result, place)));
                    continue;
                }
                (Op::Store | Op::AtomicStore, [pointer, ..]) | (Op::Load, [_, _, pointer, ..]) => {
                    std::slice::from_ref(pointer)
                }
                (_, [_, _, pointer, ..]) if (Op::AtomicLoad..=Op::AtomicXor).contains(&opcode) => {
                    std::slice::from_ref(pointer)
                }
                (Op::CopyMemory, [_, _, ..]) => &operands[..2],
                _ => continue,
            };
            for place in pointers.iter().filter_map(|pointer| places.get(pointer)) {
                let known = reach.entry(place.variable).or_default();
                *known = self.end(*place, 0).max(*known);
            }
        }
        reach
    }

    /// The offsets of the pointers among the members of a variable's block.
    pub fn pointers(&self, variable: u32) -> impl Iterator<Item = u64> {
        let pointer = self.module.all(Op::Variable).find(|own| own.get(1) == Some(&variable));
        let block = pointer.and_then(|own| self.module.pointee(own[0])).map(|of| Place {
            variable,
            of,
            offset: 0,
            steps: [None; 2],
        });
        let members = block.into_iter().flat_map(move |block| {
            (0..self.len(block.of).unwrap_or(0)).filter_map(move |index| self.part(block, index))
        });
        members.filter(|member| self.module.pointee(member.of).is_some()).map(|member| member.offset)
    }

    /// The array that `block` ends with, if it is as long as the buffer or all that the block has.
    pub fn elements(&self, block: u32) -> Option<Elements> {
        let &(Op::TypeStruct, members @ &[.., last]) = self.types.get(&block)? else { return None };
        let (is_alone, is_open) = (members.len() == 1, self.types.get(&last)?.0 == Op::TypeRuntimeArray);
        let stride = self.module.decoration(last, Decoration::ArrayStride).filter(|stride| *stride > 0)?.into();
        (is_alone || is_open).then_some(Elements { stride, is_bare: is_alone && is_open })
    }

    /// `None` where the shader may know the length, or the module is not understood.
    fn step(&self, place: Place, index: u32, is_measured: bool) -> Option<Place> {
        let constant = self.module.value(index, self.constants);
        match self.types.get(&place.of)?.0 {
            Op::TypeRuntimeArray => self.part(place, constant.filter(|_| !is_measured)?),
            _ => self.part(place, constant.or_else(|| self.len(place.of)?.checked_sub(1))?),
        }
    }

    /// The number of parts in a composite type.
    fn len(&self, of: u32) -> Option<u32> {
        match *self.types.get(&of)? {
            (Op::TypeVector | Op::TypeMatrix, &[_, len]) => Some(len),
            (Op::TypeArray, &[_, len]) => self.module.value(len, self.constants),
            (Op::TypeStruct, members) => Some(members.len() as u32),
            _ => None,
        }
    }

    fn part(&self, place: Place, index: u32) -> Option<Place> {
        let &(kind, operands) = self.types.get(&place.of)?;
        let member =
            |decoration: Decoration| self.members.get(&[place.of, index, decoration as u32]).map(|own| u64::from(*own));
        if kind == Op::TypeStruct {
            let stride = member(Decoration::MatrixStride);
            let steps = if member(Decoration::RowMajor).is_some() { [None, stride] } else { [stride, None] };
            let offset = place.offset.saturating_add(member(Decoration::Offset)?);
            return Some(Place { of: *operands.get(index as usize)?, offset, steps, ..place });
        }
        let of = *operands.first()?;
        let step = match kind {
            Op::TypeVector => place.steps[1].or_else(|| self.scalar_bytes(of))?,
            Op::TypeMatrix => place.steps[0].or_else(|| self.scalar_bytes(*self.types.get(&of)?.1.first()?))?,
            _ => self.module.decoration(place.of, Decoration::ArrayStride)?.into(),
        };
        Some(Place { of, offset: place.offset.saturating_add(step * u64::from(index)), ..place })
    }

    fn scalar_bytes(&self, of: u32) -> Option<u64> {
        match *self.types.get(&of)? {
            (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => Some(u64::from(bits / 8)),
            (Op::TypePointer, _) => Some(8),
            _ => None,
        }
    }

    /// The byte after the value's last.
    fn end(&self, place: Place, depth: u32) -> u64 {
        let Some(len) = self.len(place.of).filter(|_| depth < MAX_DEPTH) else {
            return place.offset.saturating_add(self.scalar_bytes(place.of).unwrap_or(0));
        };
        // A struct's members may lie in any order.
        let first = if self.types[&place.of].0 == Op::TypeStruct { 0 } else { len.saturating_sub(1) };
        let last = (first..len).filter_map(|index| self.part(place, index)).max_by_key(|part| part.offset);
        last.map_or(place.offset, |last| self.end(last, depth + 1))
    }
}

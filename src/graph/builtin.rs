//! The shaders in `glsl/`.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Access, Code, Shader, Slot};
use crate::abi::LIMIT_BINDING;
use crate::tuning::Tuning;

/// What each file declares, as `build/rust.rs` writes it.
#[expect(clippy::module_inception, reason = "a file may be named as its folder is")]
pub(crate) mod glsl {
    include!(concat!(env!("OUT_DIR"), "/glsl.rs"));
}

/// One compiled file, which its name identifies.
#[derive(Clone, Copy, Eq)]
pub(crate) struct Module {
    pub name: &'static str,
    /// Little-endian.
    pub spirv: &'static [u8],
    #[cfg(feature = "unstable-tuning")]
    pub source: &'static str,
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Hash for Module {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

pub(crate) struct Builtin {
    pub module: Module,
    /// What does the same for a CPU. See `glsl/lib/serial.glsl`.
    pub twin: Option<Module>,
    /// For each binding after the limit's.
    pub accesses: &'static [Access],
}

impl Builtin {
    /// The shader, or its twin if `tuning` asks for that.
    pub fn shader(&self, tuning: &Tuning, constants: &[u32]) -> Shader {
        let module = self.twin.filter(|_| tuning.is_serial()).unwrap_or(self.module);
        let constants = (0..).zip(constants.iter().copied()).collect();
        let code = match tuning.pieces.emulated_lanes {
            #[cfg(feature = "unstable-tuning")]
            lanes @ 1.. => {
                let source = module.source.replacen('\n', &format!("\n#define EMULATED_LANES {lanes}u\n"), 1);
                super::Glsl::own(source)
            }
            _ => Code::Builtin(module),
        };
        Shader { code, slots: self.slots(), images: Vec::new(), constants }
    }

    fn slots(&self) -> Vec<Slot> {
        let own = (LIMIT_BINDING + 1..).zip(self.accesses).map(|(binding, access)| Slot::new(binding, *access));
        [Slot::LIMIT].into_iter().chain(own).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;

    use spirv::{Capability, Decoration, GroupOperation, Op};

    use super::*;
    use crate::spirv::instructions;

    fn words(spirv: &[u8]) -> Vec<u32> {
        let words: Vec<_> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let end = instructions(&words).last().map(|(at, _, operands)| at + 1 + operands.len());
        assert_eq!(end, Some(words.len()), "the module is cut short or corrupt");
        words
    }

    /// The `(binding, is written)` of each buffer that a module declares.
    fn declared_bindings(spirv: &[u8]) -> BTreeSet<(u32, bool)> {
        const BINDING: u32 = Decoration::Binding as u32;
        const NON_WRITABLE: u32 = Decoration::NonWritable as u32;

        let (mut bindings, mut read_only) = (Vec::new(), BTreeSet::new());
        for (_, opcode, operands) in instructions(&words(spirv)) {
            match (opcode, operands) {
                (Op::Decorate, &[variable, BINDING, number]) => bindings.push((variable, number)),
                (Op::MemberDecorate, &[block, _, NON_WRITABLE]) => read_only.extend([block]),
                (Op::TypePointer, &[id, _, inner]) | (Op::Variable, &[inner, id, _]) if read_only.contains(&inner) => {
                    read_only.extend([id])
                }
                _ => {}
            }
        }
        bindings.into_iter().map(|(variable, number)| (number, !read_only.contains(&variable))).collect()
    }

    fn modules() -> impl Iterator<Item = (&'static Builtin, Module)> {
        glsl::ALL.iter().flat_map(|builtin| builtin.twin.into_iter().chain([builtin.module]).map(|own| (*builtin, own)))
    }

    #[test]
    fn no_module_has_a_binding_that_was_not_declared() {
        for (builtin, module) in modules() {
            let listed: BTreeSet<_> = builtin.slots().iter().map(|slot| (slot.binding, slot.access.writes())).collect();
            assert_eq!(listed, declared_bindings(module.spirv), "{module:?}");
        }
    }

    /// `glsl/lib/subgroup_scan.glsl` says why reductions are left out.
    #[test]
    fn shaders_need_only_the_floor_and_use_no_subgroup_reduction() {
        const FLOOR: [u32; 4] = [
            Capability::Shader as u32,
            Capability::GroupNonUniform as u32,
            Capability::GroupNonUniformArithmetic as u32,
            Capability::GroupNonUniformBallot as u32,
        ];
        const SUBGROUP_ARITHMETIC: std::ops::RangeInclusive<Op> =
            Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor;

        let mut scans = 0;
        for (_, module) in modules() {
            for (_, opcode, operands) in instructions(&words(module.spirv)) {
                assert!(opcode != Op::Capability || FLOOR.contains(&operands[0]), "{module:?} needs {operands:?}");
                if SUBGROUP_ARITHMETIC.contains(&opcode) {
                    assert_ne!(operands[3], GroupOperation::Reduce as u32, "{module:?}");
                    scans += 1;
                }
            }
        }
        assert!(scans > 0);
    }

    #[test]
    fn stored_spirv_matches_its_sources() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/spirv");
        let stored = fs::read_to_string(format!("{folder}/sources.hash")).unwrap_or_default();
        let current = include_str!(concat!(env!("OUT_DIR"), "/spirv/sources.hash"));
        assert_eq!(stored.trim(), current.trim(), "spirv/ is out of date: run scripts/refresh-spirv.sh");
        for (_, module) in modules() {
            let stored = fs::read(format!("{folder}/{}.spv", module.name.replace('/', "."))).unwrap();
            assert_eq!(declared_bindings(&stored), declared_bindings(module.spirv), "{module:?}");
        }
    }
}

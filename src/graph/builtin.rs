//! The shaders in `glsl/`, and the bindings that each of them mentions.

use super::{Code, Shader, Slot};
use crate::abi::constant;
use crate::tuning::Tuning;

/// The roles of [`crate::abi::binding`], with the access that each has.
pub(crate) mod slot {
    use crate::abi::binding;
    use crate::graph::{Access, Slot};

    pub const LIMIT: Slot = Slot::new(binding::LIMIT, Access::Read);
    pub const INPUT: Slot = Slot::new(binding::INPUT, Access::Read);
    pub const OUTPUT: Slot = Slot::new(binding::OUTPUT, Access::Write);
    /// The output, when it is the input too.
    pub const IN_PLACE: Slot = Slot::new(binding::OUTPUT, Access::Update);
    pub const FLAGS: Slot = Slot::new(binding::FLAGS, Access::Read);
    pub const SUMS: Slot = Slot::new(binding::SUMS, Access::Write);
    pub const GROUP_SUMS: Slot = Slot::new(binding::GROUP_SUMS, Access::Read);
    pub const TILE_PREFIXES: Slot = Slot::new(binding::TILE_PREFIXES, Access::Read);
    pub const START: Slot = Slot::new(binding::START, Access::Read);
    pub const TOTAL: Slot = Slot::new(binding::TOTAL, Access::Write);
    pub const PASSED: Slot = Slot::new(binding::PASSED, Access::Write);
    pub const STATE: Slot = Slot::new(binding::STATE, Access::Update);
}

macro_rules! builtins {
    ($($variant:ident = $file:literal: $($slot:ident),*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Builtin {
            $($variant,)*
        }

        impl Builtin {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $file,)*
                }
            }

            /// Little-endian SPIR-V.
            pub fn spirv(self) -> &'static [u8] {
                match self {
                    $(Self::$variant => include_bytes!(concat!(env!("OUT_DIR"), "/", $file, ".spv")),)*
                }
            }

            fn slots(self) -> &'static [Slot] {
                match self {
                    $(Self::$variant => &[$(slot::$slot),*],)*
                }
            }
        }
    };
}

builtins! {
    CloseSegments = "close_segments": LIMIT, INPUT, OUTPUT, START, TOTAL;
    Copy = "copy": LIMIT, INPUT, OUTPUT, START;
    ElementTotal = "element_total": LIMIT, INPUT, FLAGS, TOTAL;
    Expand = "expand": LIMIT, INPUT, OUTPUT, FLAGS, GROUP_SUMS, TILE_PREFIXES, START, TOTAL, STATE;
    Fill = "fill": LIMIT, INPUT, OUTPUT;
    Gather = "gather": LIMIT, INPUT, OUTPUT, FLAGS, GROUP_SUMS, TILE_PREFIXES, START, TOTAL, PASSED, STATE;
    GroupCounts = "group_counts": LIMIT, OUTPUT;
    MaskBits = "mask_bits": LIMIT, FLAGS, SUMS;
    MaskWords = "mask_words": LIMIT, OUTPUT, FLAGS, SUMS;
    ReduceTotal = "reduce_total": LIMIT, GROUP_SUMS, TILE_PREFIXES, TOTAL;
    Scan = "scan": LIMIT, INPUT, OUTPUT, FLAGS, GROUP_SUMS, TILE_PREFIXES, TOTAL, STATE;
    ScanLookBack = "scan_look_back": LIMIT, INPUT, OUTPUT, FLAGS, TOTAL, STATE;
    SerialCopy = "serial_copy": LIMIT, INPUT, OUTPUT, START;
    SerialExpand = "serial_expand": LIMIT, INPUT, OUTPUT, FLAGS, GROUP_SUMS, TILE_PREFIXES, START, TOTAL;
    SerialFill = "serial_fill": LIMIT, INPUT, OUTPUT;
    SerialGather = "serial_gather": LIMIT, INPUT, OUTPUT, FLAGS, GROUP_SUMS, TILE_PREFIXES, START, TOTAL, PASSED;
    SerialMask = "serial_mask": LIMIT, OUTPUT, FLAGS, SUMS;
    SerialScan = "serial_scan": LIMIT, INPUT, OUTPUT, FLAGS, GROUP_SUMS, TILE_PREFIXES, TOTAL;
    SerialSums = "serial_sums": LIMIT, INPUT, FLAGS, SUMS, TOTAL;
    TilePrefixes = "tile_prefixes": INPUT, OUTPUT, SUMS;
    TileSums = "tile_sums": LIMIT, INPUT, FLAGS, SUMS, TOTAL, STATE;
}

impl Builtin {
    /// The shader, or the serial twin that `tuning` asks for, with its workgroup.
    pub fn shader(self, tuning: &Tuning) -> Shader {
        let code = if tuning.serial_tile.is_some() { self.serial() } else { self };
        let shader = Shader { code: Code::Builtin(code), slots: code.slots().to_vec(), constants: Vec::new() };
        let sized =
            |shader: Shader, threads: u32| shader.with(constant::LOCAL_SIZE, threads).with(constant::THREADS, threads);
        match self {
            Self::CloseSegments | Self::ElementTotal | Self::GroupCounts => shader,
            Self::Copy | Self::Fill => sized(shader, tuning.copy_threads).with(constant::COPY_QUADS, tuning.copy_quads),
            _ => sized(shader, tuning.threads),
        }
    }

    /// The shader that does the same for a CPU. See `glsl/include/serial.glsl`.
    fn serial(self) -> Self {
        match self {
            Self::Copy => Self::SerialCopy,
            Self::Expand => Self::SerialExpand,
            Self::Fill => Self::SerialFill,
            Self::Gather => Self::SerialGather,
            Self::MaskBits | Self::MaskWords => Self::SerialMask,
            Self::Scan => Self::SerialScan,
            Self::TileSums => Self::SerialSums,
            same => same,
        }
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

    #[test]
    fn slots_are_those_that_the_glsl_declares() {
        for builtin in Builtin::ALL {
            let listed: BTreeSet<_> = builtin.slots().iter().map(|slot| (slot.binding, slot.access.writes())).collect();
            assert_eq!(listed, declared_bindings(builtin.spirv()), "{builtin:?}");
        }
    }

    /// `glsl/include/operator.glsl` says why reductions are left out.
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
        for builtin in Builtin::ALL {
            for (_, opcode, operands) in instructions(&words(builtin.spirv())) {
                assert!(opcode != Op::Capability || FLOOR.contains(&operands[0]), "{builtin:?} needs {operands:?}");
                if SUBGROUP_ARITHMETIC.contains(&opcode) {
                    assert_ne!(operands[3], GroupOperation::Reduce as u32, "{builtin:?}");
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
        let current = include_str!(concat!(env!("OUT_DIR"), "/sources.hash"));
        assert_eq!(stored.trim(), current.trim(), "spirv/ is out of date: run scripts/refresh-spirv.sh");
        for builtin in Builtin::ALL {
            let stored = fs::read(format!("{folder}/{}.spv", builtin.name())).unwrap();
            assert_eq!(declared_bindings(&stored), declared_bindings(builtin.spirv()), "{builtin:?}");
        }
    }
}

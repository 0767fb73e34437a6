//! Judges a kernel by its SPIR-V, where macros and comments can hide nothing, and makes the user's
//! globals start afresh in each cell.

use std::collections::HashSet;

use spirv::{Capability, Op, StorageClass};

use super::argument::{ImageArgument, Role};
use super::module::Module;
use super::names::PRIVATE_PREFIX;
use super::{advice, shared_memory, text};
use crate::spirv::{BOUND, HEADER_WORDS, instructions, push};

/// What is needed of a kernel once its source has been compiled.
pub(super) struct Review {
    pub arguments: Vec<(String, Role)>,
    pub images: Vec<ImageArgument>,
    /// Those of a workgroup kernel.
    pub threads: Option<u32>,
    /// Whether the frame itself uses subgroups.
    pub selects: bool,
    /// The user's, each after what messages call it.
    pub texts: Vec<(String, String)>,
}

impl Review {
    pub fn finish(&self, source: &str, compiled: Result<Vec<u32>, String>) -> Result<Vec<u32>, String> {
        let mut words =
            compiled.map_err(|log| advice::explained(&log, source, &self.arguments, &self.images, &self.texts))?;
        move_initializers(&mut words)?;
        let module = parse(&words)?;
        let roots = [function(&module, "body")?, function(&module, "start_cell")?];
        check_declarations(&module, self.threads)?;
        if self.threads.is_none() {
            check_uses(&module, &roots, self.selects)?;
            self.check_shadows(&module, &roots)?;
            return with_globals_zeroed(&words, &module);
        }
        let (words, functions) = (
            with_globals_zeroed(&words, &module)?,
            [function(&module, "shared_len")?, function(&module, "zero_shared")?],
        );
        shared_memory::zeroed(&words, &parse(&words)?, functions)
    }

    /// A variable of the user's that has an output's name takes what was meant for the output.
    fn check_shadows(&self, module: &Module, roots: &[u32]) -> Result<(), String> {
        let touched = module.touched_from(roots);
        let locals: Vec<_> =
            module.reached_from(roots).filter(|own| own.0 == Op::Variable).map(|own| own.1[1]).collect();
        for (name, _) in self.arguments.iter().filter(|(_, role)| matches!(role, Role::Cell(mode) if mode.writes())) {
            let is_named = |id: &u32| module.name(*id).strip_prefix(PRIVATE_PREFIX).unwrap_or(module.name(*id)) == name;
            let mut globals = module.all(Op::Variable).map(|variable| variable[1]).filter(is_named);
            let is_written = globals.any(|id| touched.get(&id).is_some_and(|own| own.written));
            let is_unread = |id: u32| touched.get(&id).is_some_and(|own| !own.read);
            let is_declared = || self.texts.iter().any(|(_, own)| text::declares_const(own, name));
            if locals.iter().copied().filter(is_named).any(|id| !is_written || is_unread(id))
                || !is_written && is_declared()
            {
                return Err(format!(
                    "the GLSL declares a variable {name:?} of its own, which hides the argument that is stored; \
                     leave out the type, as in `{name} = ...`, or rename the variable"
                ));
            }
        }
        Ok(())
    }
}

fn parse(words: &[u32]) -> Result<Module<'_>, String> {
    Module::parse(words).map_err(|error| error.to_string())
}

/// One of the generated functions. Only text that closes the body's brace can make one go missing.
fn function(module: &Module, name: &str) -> Result<u32, String> {
    let start = format!("{PRIVATE_PREFIX}{name}(");
    module.functions().find(|id| module.name(*id).starts_with(&start)).ok_or(format!("the GLSL leaves no {name}"))
}

/// glslang puts the globals' initializers at the start of `main`, where the source only calls
/// `$thread_main`. Passing three functions' ids round makes that the entry point, the initializers
/// `$start_cell`, and their call one of an empty function.
fn move_initializers(words: &mut [u32]) -> Result<(), String> {
    let module = parse(words)?;
    let main = module.entry_point("main").map_err(|error| error.to_string())?;
    let round = [main, function(&module, "start_cell")?, function(&module, "thread_main")?];
    let definitions = instructions(words).filter(|instruction| instruction.1 == Op::Function);
    for at in definitions.map(|(at, ..)| at + 2).collect::<Vec<_>>() {
        if let Some(place) = round.iter().position(|id| *id == words[at]) {
            words[at] = round[(place + 1) % round.len()];
        }
    }
    Ok(())
}

fn check_declarations(module: &Module, threads: Option<u32>) -> Result<(), String> {
    for variable in module.all(Op::Variable) {
        let block = module.pointee(variable[0]).map_or("", |block| module.name(block));
        let is_plain = [StorageClass::Private, StorageClass::Workgroup, StorageClass::Input].map(|class| class as u32);
        if !is_plain.contains(&variable[2])
            && ![block, module.name(variable[1])].iter().any(|own| own.starts_with(PRIVATE_PREFIX))
        {
            return Err("the GLSL declares a buffer, image or sampler of its own; pass it as an argument".into());
        }
    }
    match module.entry_point("main").ok().and_then(|main| module.workgroup(main, &[])) {
        Some([x, 1, 1]) if threads.is_none_or(|own| own == x) => Ok(()),
        _ => Err("the GLSL sets the size of a workgroup, which only WorkgroupKernel::new can; remove that line".into()),
    }
}

/// Checks what the user's code reaches, whose `roots` are the body and the initializers.
fn check_uses(module: &Module, roots: &[u32], selects: bool) -> Result<(), String> {
    const ALONE: &str =
        "but cells run in no set order and share nothing; split the kernel in two, or use a WorkgroupKernel";

    let has_subgroups = module.all(Op::Capability).any(|own| own[0] == Capability::GroupNonUniform as u32);
    let subgroup_calls = Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap;
    if has_subgroups && (!selects || module.reached_from(roots).any(|own| subgroup_calls.contains(&own.0))) {
        return Err(format!("the GLSL uses subgroups, {ALONE}"));
    }
    let touched = module.touched_from(roots);
    for variable in module.all(Op::Variable).filter(|variable| touched.contains_key(&variable[1])) {
        let name = module.name(variable[1]);
        match StorageClass::from_u32(variable[2]) {
            Some(
                StorageClass::Private
                | StorageClass::StorageBuffer
                | StorageClass::PushConstant
                | StorageClass::UniformConstant,
            ) => {}
            Some(StorageClass::Workgroup) => return Err(format!("the GLSL uses the shared memory {name:?}, {ALONE}")),
            _ => {
                return Err(format!(
                    "the GLSL reads {name}, but a cell is not a thread; use `cell`, `index` or `grid`"
                ));
            }
        }
    }
    match module.reached_from(roots).any(|instruction| instruction.0 == Op::ControlBarrier) {
        true => Err(format!("the GLSL calls barrier(), {ALONE}")),
        false => Ok(()),
    }
}

fn holds_address(module: &Module, of: u32) -> bool {
    let parts = |opcode: Op| module.all(opcode).find(|own| own[0] == of).map_or(&[][..], |own| &own[1..]);
    module.pointee(of).is_some()
        || parts(Op::TypeStruct).iter().chain(parts(Op::TypeArray).first()).any(|part| holds_address(module, *part))
}

/// Fills in `$zero_globals`, for those that have no initializer.
fn with_globals_zeroed(words: &[u32], module: &Module) -> Result<Vec<u32>, String> {
    let setters = [function(module, "start_cell")?, function(module, "run_cell")?];
    let stores = setters.iter().flat_map(|&setter| module.code(setter)).filter(|own| own.0 == Op::Store);
    let set: HashSet<_> = stores.map(|store| store.1[0]).collect();
    let is_unset = |id: u32| !set.contains(&id) && !module.name(id).starts_with(PRIVATE_PREFIX);
    let unset = module.all(Op::Variable).filter(|own| own[2] == StorageClass::Private as u32 && is_unset(own[1]));

    let (mut bound, mut zeros, mut stores) = (words[BOUND], Vec::new(), Vec::new());
    for (variable, of) in unset.filter_map(|variable| Some((variable[1], module.pointee(variable[0])?))) {
        if holds_address(module, of) {
            return Err(format!(
                "the global {:?} holds an address, which has no zero; give it an initializer",
                module.name(variable)
            ));
        }
        push(&mut zeros, Op::ConstantNull, &[of, bound]);
        push(&mut stores, Op::Store, &[variable, bound]);
        bound += 1;
    }
    let (target, mut current) = (function(module, "zero_globals")?, 0);
    let mut patched = words[..HEADER_WORDS].to_vec();
    patched[BOUND] = bound;
    for (at, opcode, operands) in instructions(words) {
        match opcode {
            Op::Function => {
                patched.append(&mut zeros);
                current = operands[1];
            }
            Op::Return if current == target => patched.append(&mut stores),
            _ => {}
        }
        patched.extend(&words[at..=at + operands.len()]);
    }
    Ok(patched)
}

//! Compiles GLSL with shaderc. `build.rs` includes this file too, so that built-in shaders and
//! those compiled at run time get the same settings.

use std::cell::Cell;
use std::sync::OnceLock;

use shaderc::{CompilationArtifact, CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

/// Files without guards could otherwise include each other without end, or a great many times.
const MAX_DEPTH: usize = 64;
const MAX_INCLUDED_BYTES: usize = 64 << 20;

/// Compiles a compute shader for Vulkan 1.1. `include` gives the text of a file that is
/// included. An error is the compiler's log, with each message under its file and line.
pub(crate) fn compile<'a>(
    file: &str,
    source: &str,
    include: impl Fn(&str) -> Option<&'a str>,
) -> Result<Vec<u32>, String> {
    let compile = |compiler: &Compiler, options: &CompileOptions| {
        compiler.compile_into_spirv(source, ShaderKind::Compute, file, "main", Some(options))
    };
    Ok(run(file, source, include, compile)?.as_binary().to_vec())
}

/// Like [`compile`], but only expands the directives and macros.
#[allow(dead_code, reason = "build.rs does not need it")]
pub(crate) fn preprocess<'a>(
    file: &str,
    source: &str,
    include: impl Fn(&str) -> Option<&'a str>,
) -> Result<String, String> {
    let source = &ascii(source);
    Ok(run(file, source, include, |compiler, options| compiler.preprocess(source, file, "main", Some(options)))?
        .as_text())
}

/// The shaderc crate would panic on expanded text that is no longer UTF-8.
fn ascii(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii(), "?")
}

fn run<'a>(
    file: &str,
    source: &str,
    include: impl Fn(&str) -> Option<&'a str>,
    work: impl FnOnce(&Compiler, &CompileOptions) -> shaderc::Result<CompilationArtifact>,
) -> Result<CompilationArtifact, String> {
    // Kept for the life of the process, because glslang rebuilds its tables for each new compiler.
    static COMPILER: OnceLock<Result<Compiler, String>> = OnceLock::new();

    // The shaderc crate would panic.
    if source.contains('\0') || file.contains('\0') {
        return Err(format!("{file:?}: the source or its name holds a NUL character"));
    }
    let compiler = COMPILER.get_or_init(|| Compiler::new().map_err(|error| error.to_string())).as_ref()?;
    let mut options = CompileOptions::new().map_err(|error| error.to_string())?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
    let included = Cell::new(0);
    options.set_include_callback(move |name, _, _, depth| {
        let content = include(name).ok_or_else(|| format!("there is no file {name:?} to include"))?;
        // Even an empty file takes time.
        included.set(included.get() + content.len().max(1024));
        if depth > MAX_DEPTH || included.get() > MAX_INCLUDED_BYTES {
            included.set(MAX_INCLUDED_BYTES);
            return Err(format!("{name:?} is included again and again; give it a `#pragma once`"));
        }
        Ok(ResolvedInclude { resolved_name: name.to_owned(), content: ascii(content) })
    });
    work(compiler, &options).map_err(|error| match error {
        shaderc::Error::CompilationError(_, log) => log.trim_end().to_owned(),
        other => other.to_string(),
    })
}

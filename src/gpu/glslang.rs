//! Compiles GLSL with shaderc. `build.rs` includes this file too, so that built-in shaders and
//! those compiled at run time get the same settings.

use std::sync::OnceLock;

use shaderc::{CompilationArtifact, CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

/// Compiles a compute shader for Vulkan 1.1. `include` gives the text of a file in
/// `glsl/`. An error is the compiler's log, with each message under its file and line.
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
    // The shaderc crate would panic on text that is no longer UTF-8.
    let source = &source.replace(|c: char| !c.is_ascii(), "?");
    Ok(run(file, source, include, |compiler, options| compiler.preprocess(source, file, "main", Some(options)))?
        .as_text())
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
    options.set_include_callback(|name, _, _, _| {
        let content = include(name).ok_or_else(|| format!("there is no file {name:?} to include"))?;
        Ok(ResolvedInclude { resolved_name: format!("glsl/{name}"), content: content.to_owned() })
    });
    work(compiler, &options).map_err(|error| match error {
        shaderc::Error::CompilationError(_, log) => log.trim_end().to_owned(),
        other => other.to_string(),
    })
}

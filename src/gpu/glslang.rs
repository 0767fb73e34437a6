//! Compiles GLSL with shaderc. `build.rs` includes this file too, so that built-in shaders and
//! those compiled at run time get the same settings.

use std::sync::OnceLock;

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

/// Compiles a compute shader for Vulkan 1.1. `include` gives the text of a file in
/// `glsl/`. An error is the compiler's log, with each message under its file and line.
pub(crate) fn compile<'a>(
    file: &str,
    source: &str,
    include: impl Fn(&str) -> Option<&'a str>,
) -> Result<Vec<u32>, String> {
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
    match compiler.compile_into_spirv(source, ShaderKind::Compute, file, "main", Some(&options)) {
        Ok(artifact) => Ok(artifact.as_binary().to_vec()),
        Err(shaderc::Error::CompilationError(_, log)) => Err(log.trim_end().to_owned()),
        Err(other) => Err(other.to_string()),
    }
}

//! Shader modules from GLSL.

use anyhow::Result;
use ash::vk;

use super::{Context, Owned};

impl Context {
    pub fn shader(&self, kind: shaderc::ShaderKind, name: &str, source: &str) -> Result<Owned<'_, vk::ShaderModule>> {
        let spirv = shaderc::Compiler::new()?.compile_into_spirv(source, kind, name, "main", None)?;
        let info = vk::ShaderModuleCreateInfo::default().code(spirv.as_binary());
        // SAFETY: the code comes from the compiler.
        self.own(unsafe { self.device.create_shader_module(&info, None) }, ash::Device::destroy_shader_module)
    }
}

//! A kernel that copies an image, and the same as one would write it by hand.

use anyhow::{Result, ensure};
use ashsift::{ImageFormat, ImageInfo, Kernel, SpirvKernel};

use crate::Build;
use crate::case::{Case, Setup};
use crate::data::Kind;

const BY_HAND: &str = "#version 450
    layout(local_size_x = 16, local_size_y = 16) in;
    layout(binding = 0, FORMAT) restrict readonly uniform image2D source;
    layout(binding = 1, FORMAT) restrict writeonly uniform image2D target;
    void main() {
        ivec2 at = ivec2(gl_GlobalInvocationID);
        if (all(lessThan(at, imageSize(target)))) imageStore(target, at, imageLoad(source, at));
    }";

pub fn find(name: &str) -> Option<Build> {
    let (name, is_by_hand) = name.strip_suffix("_by_hand").map_or((name, false), |name| (name, true));
    let format = match name {
        "image_rgba8" => (ImageFormat::Rgba8Unorm, "rgba8", 1),
        "image_rgba32f" => (ImageFormat::Rgba32Float, "rgba32f", 4),
        _ => return None,
    };
    Some(Box::new(move |setup| copy(setup, format, is_by_hand)))
}

/// The image is about square, and has no more `words` in all its texels than the case has elements.
fn copy(mut setup: Setup, (format, glsl, words): (ImageFormat, &str, usize), is_by_hand: bool) -> Result<Case> {
    let width = (setup.len / words).isqrt().next_power_of_two();
    let size = [width, setup.len / words / width];
    let len = size[0] * size[1] * words;
    let (_, texels) = setup.input::<u32>(Kind::Floats, len)?;
    let info = ImageInfo::new_2d(format, size);
    let ((source, given), (target, result)) = (setup.image(info)?, setup.image(info)?);
    given.write(0, texels.get::<u32>())?;
    if is_by_hand {
        let source_text = BY_HAND.replace("FORMAT", glsl);
        let module = shaderc::Compiler::new()?.compile_into_spirv(
            &source_text,
            shaderc::ShaderKind::Compute,
            "copy",
            "main",
            None,
        )?;
        let [x, y] = size.map(|side| side.div_ceil(16) as u32);
        // SAFETY: shaderc made it, and it checks its coordinates.
        let shader = unsafe { SpirvKernel::new("copy", module.as_binary_u8(), [x, y, 1]) };
        setup.graph.add(shader.input_image(0, 0, source).output_image(0, 1, target))
    } else {
        let kernel = Kernel::new("copy", size, "target_set(cell, source(cell));");
        setup.graph.add(kernel.input_image("source", source).output_image("target", target))
    }?;
    setup.finish(len * 8, move || {
        ensure!(result.read::<u32>(0)? == texels.get::<u32>(), "the copy differs");
        Ok(())
    })
}

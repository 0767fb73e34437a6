//! Checks the images that are stated for a user's SPIR-V against its declarations.

use spirv::{Dim, Op};

use super::module::{Descriptor, Module};
use crate::graph::{Access, Dimensions, ImageAccess, ImageView};
use crate::image_format::Texel;

/// The kind of descriptor that `used` needs, given that it was `stated` as `view`, or what is wrong.
pub(super) fn resolve(
    module: &Module,
    used: &Descriptor,
    stated: ImageAccess,
    view: &ImageView,
) -> Result<ImageAccess, String> {
    let find = |opcode: Op, id: u32| module.all(opcode).find(|own| own.first() == Some(&id));
    let combined = find(Op::TypeSampledImage, used.block).and_then(|own| own.get(1).copied());
    let Some(&[_, scalar, dimensions, _, arrayed, multisampled, sampled, format, ..]) =
        find(Op::TypeImage, combined.unwrap_or(used.block))
    else {
        return if stated == ImageAccess::Sampler {
            Ok(stated)
        } else {
            Err("is a sampler, so state it with `sampler`".into())
        };
    };
    let access = match (stated, sampled == 2) {
        (ImageAccess::Stored(Access::Read), true) if used.touched.written => {
            return Err("is written, but was stated as an input".into());
        }
        (ImageAccess::Stored(Access::Write), true) if used.touched.read => {
            return Err("is read too, so state it with `update_image`".into());
        }
        (ImageAccess::Stored(_), true) => stated,
        (_, true) => {
            return Err("is a storage image, so state it with `input_image`, `output_image` or `update_image`".into());
        }
        (ImageAccess::Combined, false) if combined.is_some() => stated,
        (ImageAccess::Combined, false) => ImageAccess::Sampled,
        (_, false) => return Err("is a sampled image, so state it with `sampled_image`".into()),
    };

    let (info, traits) = (view.info(), view.info().format.traits());
    let dimensions = match (Dim::from_u32(dimensions), arrayed) {
        (Some(Dim::Dim2D), 0) => Dimensions::Flat,
        (Some(Dim::Dim2D), _) => Dimensions::Array,
        (Some(Dim::Dim3D), 0) => Dimensions::Volume,
        _ => return Err("is neither a 2D image, an array of those nor a 3D one; use a raw pass".into()),
    };
    let texel = match find(Op::TypeInt, scalar) {
        Some([_, _, 0]) => Texel::Unsigned,
        Some(_) => Texel::Signed,
        None => Texel::Float,
    };
    let format = spirv::ImageFormat::from_u32(format)
        .filter(|own| *own != spirv::ImageFormat::Unknown)
        .map(|own| format!("{own:?}"));
    let declared = if dimensions != info.dimensions {
        ["2D", "an array", "3D"][dimensions as usize].to_owned()
    } else if (multisampled != 0) != (info.samples > 1) {
        format!("{}multisampled", if multisampled == 0 { "not " } else { "" })
    } else if let Some(format) = format.filter(|own| own.to_lowercase() != traits.qualifier.replace('_', "")) {
        format
    } else if texel != traits.texel {
        ["of floats", "of unsigned integers", "of signed integers"][texel as usize].to_owned()
    } else {
        return Ok(access);
    };
    Err(format!("is {declared} in the shader, but the image is {info}"))
}

//! The GLSL accessors of images.

use super::argument::ImageArgument;
use super::arrays::ATOMICS;
use super::interface::Size;
use super::source::Source;
use crate::graph::{Access, Dimensions, ImageAccess, ImageInfo};
use crate::image_format::{ImageFormat, Texel};

/// What may follow an image's name and an underscore.
pub(super) fn suffixes(access: ImageAccess) -> Vec<&'static str> {
    match access {
        ImageAccess::Stored(Access::Read) => vec!["size"],
        ImageAccess::Stored(_) => ["size", "set"].into_iter().chain(ATOMICS.map(|atomic| atomic.0)).collect(),
        _ => vec!["size", "levels", "samples", "sample", "sampler"],
    }
}

pub(super) fn add(source: &mut Source, id: usize, argument: &ImageArgument) {
    let info = argument.view.info();
    let has_atomics = argument.access.writes() && matches!(info.format, ImageFormat::R32Uint | ImageFormat::R32Sint);
    let access = if has_atomics { ImageAccess::Stored(Access::Update) } else { argument.access };
    let binding = source.interface.image(access, argument.view.range());
    let size = source.interface.sizes(argument.view.size().map(|side| side as u32));
    source.text.machinery += &format!("uvec3 $size_{id};\n");
    source.text.prologue += &format!("    $size_{id} = {size};\n");

    let mut image = Image { source, id, name: &argument.name, info };
    let (place, sides) = (image.place(), image.sides());
    image.source.text.public += &format!("u{place} {}_size() {{ return $size_{id}{sides}; }}\n", image.name);
    match (access, argument.access) {
        (ImageAccess::Stored(declared), ImageAccess::Stored(wanted)) => image.add_stored(binding, declared, wanted),
        _ => image.add_sampled(binding, argument.view.levels.max(info.samples) as u32),
    }
    if has_atomics {
        image.add_atomics();
    }
}

struct Image<'a> {
    source: &'a mut Source,
    id: usize,
    name: &'a str,
    info: ImageInfo,
}

impl Image<'_> {
    /// The type of its coordinates, less the letter of their kind.
    fn place(&self) -> &'static str {
        if self.info.dimensions == Dimensions::Flat { "vec2" } else { "vec3" }
    }

    /// What takes those from a vector of three.
    fn sides(&self) -> &'static str {
        if self.info.dimensions == Dimensions::Flat { ".xy" } else { "" }
    }

    /// The letter that its vectors' and its own type's names start with, and its scalar.
    fn kind(&self) -> (&'static str, &'static str) {
        match self.info.format.traits().texel {
            Texel::Float => ("", "float"),
            Texel::Unsigned => ("u", "uint"),
            Texel::Signed => ("i", "int"),
        }
    }

    /// The type of a texel, and what takes it from a vector of four.
    fn texel(&self) -> (String, &'static str) {
        let (channels, (letter, scalar)) = (self.info.format.traits().channels as usize, self.kind());
        (if channels == 1 { scalar.to_owned() } else { format!("{letter}vec{channels}") }, &".xyzw"[..=channels])
    }

    /// `stem` is `sampler` or `image`.
    fn opaque_type(&self, stem: &str) -> String {
        let samples = if self.info.samples > 1 { "MS" } else { "" };
        let dimensions = match self.info.dimensions {
            Dimensions::Flat => format!("2D{samples}"),
            Dimensions::Array => format!("2D{samples}Array"),
            Dimensions::Volume => "3D".to_owned(),
        };
        format!("{}{stem}{dimensions}", self.kind().0)
    }

    /// `layers` are its levels, or else its samples.
    fn add_sampled(&mut self, binding: u32, layers: u32) {
        let (id, name, place, sides, (texel, channels)) =
            (self.id, self.name, self.place(), self.sides(), self.texel());
        let (opaque, layers) = (self.opaque_type("sampler"), self.source.interface.size(Size::Fixed(layers)));
        let halves = match self.info.dimensions {
            _ if self.info.samples > 1 => "0u",
            Dimensions::Array => "uvec3(1u, 1u, 0u) * min($nth, 31u)",
            _ => "min($nth, 31u)",
        };
        let text = &mut self.source.text;
        text.machinery += &format!(
            "layout(binding = {binding}) uniform {opaque} $image_{id};
uint $layers_{id};
uvec3 $size_of_{id}(uint $nth) {{ return max($size_{id} >> {halves}, 1u); }}
"
        );
        text.prologue += &format!("    $layers_{id} = {layers};\n");
        text.public += &format!("#define {name}_sampler $image_{id}\n");
        if self.info.samples > 1 {
            text.public += &format!("uint {name}_samples() {{ return $layers_{id}; }}\n");
        } else {
            text.machinery += &format!(
                "{texel} $sample_{id}({place} $at, float $level) {{ return textureLod($image_{id}, $at, $level){channels}; }}\n"
            );
            text.public += &format!(
                "uint {name}_levels() {{ return $layers_{id}; }}
u{place} {name}_size(uint $nth) {{ return $size_of_{id}($nth){sides}; }}
{texel} {name}_sample({place} $at, float $level) {{ return $sample_{id}($at, $level); }}
{texel} {name}_sample({place} $at) {{ return $sample_{id}($at, 0.0); }}
"
            );
        }
        let load = format!("texelFetch($image_{id}, i{place}($at * $inside), int($nth * $inside))");
        let is_inside = format!("all(lessThan(uvec4($at, $nth), uvec4($size_of_{id}($nth), $layers_{id})))");
        self.accessor(&texel, "", &[("uint", "$nth")], &self.read(&is_inside, &load));
        self.accessor(&texel, "", &[], &format!("return $texel_{id}($at, 0u);"));
    }

    fn add_stored(&mut self, binding: u32, declared: Access, wanted: Access) {
        let (id, place, (texel, _), (letter, _)) = (self.id, self.place(), self.texel(), self.kind());
        let (opaque, traits) = (self.opaque_type("image"), self.info.format.traits());
        let qualifier = match declared {
            Access::Read => "readonly",
            Access::Write => "writeonly",
            _ => "",
        };
        let format = if traits.qualifier.is_empty() { String::new() } else { format!(", {}", traits.qualifier) };
        if format.is_empty() && wanted != Access::Write {
            self.source.text.extensions += "#extension GL_EXT_shader_image_load_formatted : require\n";
        }
        self.source.text.machinery +=
            &format!("layout(binding = {binding}{format}) restrict {qualifier} uniform {opaque} $image_{id};\n");
        let is_inside = format!("all(lessThan($at, $size_{id}))");
        if wanted != Access::Write {
            let load = format!("imageLoad($image_{id}, i{place}($at * $inside))");
            self.accessor(&texel, "", &[], &self.read(&is_inside, &load));
        }
        if wanted.writes() {
            let store = format!("if ({is_inside}) imageStore($image_{id}, i{place}($at), $value);");
            self.accessor("void", "_set", &[(&format!("{letter}vec4"), "$value")], &store);
        }
        if wanted.writes() && traits.channels < 4 {
            let widened = format!("{letter}vec4($value{})", ", 0".repeat(4 - traits.channels as usize));
            self.accessor("void", "_set", &[(&texel, "$value")], &format!("$texel_{id}_set($at, {widened});"));
        }
    }

    /// A texel out of range is loaded from the origin, because a branch would keep loads from overlapping.
    fn read(&self, is_inside: &str, load: &str) -> String {
        let (texel, channels) = self.texel();
        format!(
            "uint $inside = uint({is_inside});\n    {texel} $value = {load}{channels};\n    return $inside != 0u ? $value : {texel}(0);"
        )
    }

    fn add_atomics(&mut self) {
        let (id, place, (_, scalar)) = (self.id, self.place(), self.kind());
        for (suffix, function, operands) in ATOMICS {
            let call = format!("imageA{}($image_{id}, i{place}($at), {})", &function[1..], operands.join(", "));
            let code =
                format!("{scalar} $old = 0;\n    if (all(lessThan($at, $size_{id}))) $old = {call};\n    return $old;");
            let operands: Vec<_> = operands.iter().map(|operand| (scalar, *operand)).collect();
            self.accessor(scalar, &format!("_{suffix}"), &operands, &code);
        }
    }

    /// Defines a private function of the coordinates `$at` and typed `operands`, and the user's overloads of it.
    fn accessor(&mut self, returns: &str, suffix: &str, operands: &[(&str, &str)], code: &str) {
        let typed: String = operands.iter().map(|(of, operand)| format!(", {of} {operand}")).collect();
        let passed: String = operands.iter().map(|(_, operand)| format!(", {operand}")).collect();
        let (name, private) = (self.name, format!("$texel_{}{suffix}", self.id));
        self.source.text.machinery += &format!("{returns} {private}(uvec3 $at{typed}) {{\n    {code}\n}}\n");

        let keyword = if returns == "void" { "" } else { "return " };
        let flat = (self.info.dimensions == Dimensions::Flat).then_some(("uvec2", "uvec3($at, 0u)"));
        for (place, at) in [("uvec3", "$at")].into_iter().chain(flat) {
            self.source.text.public +=
                &format!("{returns} {name}{suffix}({place} $at{typed}) {{ {keyword}{private}({at}{passed}); }}\n");
        }
    }
}

//! A shader's interface: what it and the files that it includes declare, numbered in that order.

use anyhow::{Context, Result, ensure};

use super::declarations::{Declaration, File, Kind};
use crate::{Files, abi};

pub struct Interface<'a> {
    pub shader: &'a File,
    /// What a CPU driver runs in its place, with the same interface.
    pub twin: Option<&'a File>,
    /// The shader, then all that it includes.
    pub parts: Vec<&'a File>,
}

impl<'a> Interface<'a> {
    pub fn all(files: &'a Files) -> Result<Vec<Self>> {
        for twin in files.keys().filter_map(|path| path.strip_suffix(".serial.comp")) {
            ensure!(files.contains_key(&format!("{twin}.comp")), "glsl/{twin}.serial.comp is the twin of no shader");
        }
        let shaders = files.values().filter(|file| file.path.ends_with(".comp") && !file.name().ends_with(".serial"));
        shaders.map(|shader| Self::new(shader, files).with_context(|| format!("in glsl/{}", shader.path))).collect()
    }

    fn new(shader: &'a File, files: &'a Files) -> Result<Self> {
        let twin = files.get(&format!("{}.serial.comp", shader.name()));
        ensure!(
            twin.is_some() != shader.has_no_twin,
            "a shader has either a twin for CPU drivers, {}.serial.comp, or `#pragma no_twin` with the reason",
            shader.name()
        );
        let interface = Self { shader, twin, parts: with_includes(shader, files)? };
        for part in twin.map_or(Ok(Vec::new()), |twin| with_includes(twin, files))? {
            let is_shared = interface.parts.iter().any(|own| own.path == part.path);
            ensure!(is_shared || part.declarations.is_empty(), "only its twin has the declarations of {}", part.path);
        }

        let bindings = interface.bindings();
        let words = abi::Common::FIELDS.len() + interface.names(Kind::Push).len() + abi::shift_words(bindings);
        ensure!(bindings <= abi::FLOOR_BINDINGS, "{bindings} bindings are more than every device has");
        ensure!(words <= abi::PUSH_WORDS, "{words} words of push constants are more than every device has");
        Ok(interface)
    }

    pub fn declarations(&self) -> impl Iterator<Item = (&'a File, &'a Declaration)> {
        self.parts.iter().flat_map(|&part| part.declarations.iter().map(move |declared| (part, declared)))
    }

    fn names(&self, kind: Kind) -> Vec<&str> {
        self.declarations().filter(|(_, own)| own.kind == kind).map(|(_, own)| own.name.as_str()).collect()
    }

    /// `LIMIT` is the first.
    fn bindings(&self) -> usize {
        1 + self.declarations().filter(|(_, declared)| declared.kind.is_buffer()).count()
    }

    /// The shader or its twin, under the GLSL side of the interface.
    pub fn source(&self, file: &File) -> String {
        // The first two constants are the workgroup's size. glslang cannot size an array by the former.
        let mut text = format!(
            "#version 450\n#extension GL_GOOGLE_include_directive : require\n{}\
             layout(local_size_x_id = 0) in;\nlayout(constant_id = 1) const uint THREADS = 1u;\n",
            abi::header(self.bindings(), &self.names(Kind::Push), &self.names(Kind::Option))
        );
        let (mut binding, mut id) = (abi::LIMIT_BINDING, 1);
        for (_, Declaration { kind, name }) in self.declarations() {
            binding += u32::from(kind.is_buffer());
            id += u32::from(kind.is_constant());
            text += &match kind {
                Kind::Buffer(declare, _) => format!("#define BINDING_{name} {binding}u\n{declare}({name})\n"),
                // It may size an array or a loop, which cannot be empty.
                Kind::UintConstant => format!("layout(constant_id = {id}) const uint {name} = 1u;\n"),
                Kind::BoolConstant => format!("layout(constant_id = {id}) const bool {name} = false;\n"),
                Kind::Number(value) => format!("#define {name} {value}u\n"),
                Kind::Push | Kind::Option => continue,
            };
        }
        text + "#line 1\n" + &file.text
    }
}

fn with_includes<'a>(file: &'a File, files: &'a Files) -> Result<Vec<&'a File>> {
    let (mut parts, mut next) = (vec![file], 0);
    while let Some(&part) = parts.get(next) {
        for name in &part.includes {
            let included =
                files.get(name).with_context(|| format!("{} includes {name}, which is missing", part.path))?;
            if !parts.iter().any(|known| known.path == *name) {
                parts.push(included);
            }
        }
        next += 1;
    }
    Ok(parts)
}

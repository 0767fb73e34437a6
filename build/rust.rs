//! Writes the Rust side of the declarations, which `src/graph/builtin.rs` includes.
//!
//! `glsl/FAMILY/STEM.*` becomes the module `FAMILY::STEM`, with the structs `Variant` for its
//! constants and `Call` for what each dispatch is given. A shader's structs also have a field for
//! each file that it includes, so Rust that leaves anything out does not compile.

use super::declarations::{Declaration, File, Kind};
use super::interface::Interface;
use crate::Files;

pub fn modules(files: &Files, interfaces: &[Interface]) -> String {
    let files: Vec<_> = files.values().filter(|file| !file.declarations.is_empty()).collect();
    let mut text = String::new();
    for family in files.chunk_by(|one, other| one.family_and_stem().0 == other.family_and_stem().0) {
        text += &format!("pub(crate) mod {} {{\n", family[0].family_and_stem().0);
        for file in family {
            let interface = interfaces.iter().find(|interface| interface.shader.path == file.path);
            text += &format!("pub(crate) mod {} {{\n{}}}\n", file.family_and_stem().1, module(file, interface));
        }
        text += "}\n";
    }
    let all: Vec<_> = interfaces.iter().map(|interface| format!("&{}::SHADER", path(interface.shader))).collect();
    text + &format!("#[cfg(test)]\npub(crate) const ALL: &[&crate::graph::Builtin] = &[{}];\n", all.join(", "))
}

fn path(file: &File) -> String {
    let (family, stem) = file.family_and_stem();
    format!("crate::graph::glsl::{family}::{stem}")
}

fn module(file: &File, interface: Option<&Interface>) -> String {
    let included = interface.map_or(&[][..], |interface| &interface.parts[1..]);
    let structure = |name: &str, holds: fn(Kind) -> bool, first: &str| {
        let own = file.declarations.iter().filter(|declared| holds(declared.kind));
        let own = own.map(|declared| format!("pub {}: {},\n", declared.name.to_lowercase(), rust_type(declared.kind)));
        let nested = included.iter().filter(|part| part.declares(holds));
        let nested = nested.map(|part| format!("pub {}: {}::{name},\n", part.family_and_stem().1, path(part)));
        let fields = first.to_owned() + &own.chain(nested).collect::<String>();
        let derive = "#[derive(Clone, Copy, Debug, Default)]";
        if fields.is_empty() { fields } else { format!("{derive}\npub(crate) struct {name} {{\n{fields}}}\n") }
    };
    let mut text = structure("Variant", Kind::is_constant, interface.map_or("", |_| "pub threads: u32,\n"));
    text += &structure("Call", Kind::is_called, "");
    for Declaration { kind, name } in &file.declarations {
        if let Kind::Number(value) = kind {
            text += &format!("pub(crate) const {name}: u32 = {value};\n");
        }
    }
    text + &interface.map(conversions).unwrap_or_default()
}

fn rust_type(kind: Kind) -> &'static str {
    match kind {
        Kind::Buffer(..) => "Option<crate::graph::Range>",
        Kind::Push | Kind::UintConstant | Kind::Number(_) => "u32",
        Kind::Option | Kind::BoolConstant => "bool",
    }
}

/// From a shader's structs to lists in the order of its interface.
fn conversions(interface: &Interface) -> String {
    let list = |of: &str, holds: fn(Kind) -> bool| -> String {
        let field = |(part, Declaration { kind, name }): (&File, &Declaration)| {
            let nested = part.path != interface.shader.path;
            let through = if nested { format!("{}.", part.family_and_stem().1) } else { String::new() };
            let convert = if *kind == Kind::BoolConstant { ".into()" } else { "" };
            format!("{of}.{through}{}{convert}, ", name.to_lowercase())
        };
        interface.declarations().filter(|(_, declared)| holds(declared.kind)).map(field).collect()
    };
    let access = |(_, declared): (_, &Declaration)| match declared.kind {
        Kind::Buffer(_, access) => Some(format!("crate::graph::Access::{access}, ")),
        _ => None,
    };
    let spirv = |file: &File| {
        let bytes = format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/spirv/{}\"))", file.module());
        let source = format!("#[cfg(feature = \"unstable-tuning\")] source: {:?}", interface.source(file));
        format!("crate::graph::Module {{ name: {:?}, spirv: {bytes}, {source} }}", file.name())
    };
    format!(
        "pub(crate) static SHADER: crate::graph::Builtin = crate::graph::Builtin {{
    module: {module},
    twin: {twin},
    accesses: &[{accesses}],
}};
impl crate::graph::Variant for Variant {{
    type Call = Call;
    fn shader(self, tuning: &crate::tuning::Tuning) -> crate::graph::Shader {{
        SHADER.shader(tuning, &[self.threads, self.threads, {constants}])
    }}
}}
impl From<Call> for crate::graph::Values {{
    fn from(call: Call) -> Self {{
        Self {{ ranges: vec![{ranges}], push: vec![{push}], options: vec![{options}], extras: None }}
    }}
}}
",
        module = spirv(interface.shader),
        twin = interface.twin.map_or("None".to_owned(), |twin| format!("Some({})", spirv(twin))),
        accesses = interface.declarations().filter_map(access).collect::<String>(),
        constants = list("self", Kind::is_constant),
        ranges = list("call", Kind::is_buffer),
        push = list("call", |kind| kind == Kind::Push),
        options = list("call", |kind| kind == Kind::Option),
    )
}

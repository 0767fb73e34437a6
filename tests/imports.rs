//! Imports point one way. These tests read `src/`, and need no device.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Plain data that any layer may use. Each may use those before it.
const LEAVES: [&str; 12] = [
    "abi",
    "features",
    "image_format",
    "messages",
    "overlap",
    "spirv",
    "text",
    "usage",
    "error",
    "bounds",
    "tuning",
    "capabilities",
];

/// Each layer, and the other layers and crates that it may use.
const LAYERS: [(&str, &[&str]); 9] = [
    ("graph", &[]),
    ("kernel", &["graph"]),
    ("ops", &["graph", "kernel"]),
    ("plan", &["graph"]),
    ("gpu", &["graph", "ash", "gpu_allocator", "shaderc"]),
    ("exec", &["graph", "plan", "gpu", "ash"]),
    ("table", &["graph", "ops", "kernel", "plan", "gpu", "exec"]),
    ("calibration", &["graph", "ops", "gpu", "exec"]),
    ("glam_types", &["kernel", "table"]),
];

const CONFINED_CRATES: [&str; 3] = ["ash", "gpu_allocator", "shaderc"];

fn allowed(module: &str) -> Vec<&'static str> {
    if let Some(index) = LEAVES.iter().position(|leaf| *leaf == module) {
        return LEAVES[..=index].to_vec();
    }
    let Some((layer, below)) = LAYERS.iter().find(|layer| layer.0 == module) else {
        panic!("src/{module} is neither a leaf nor a layer; give it its place in {}", file!());
    };
    [&LEAVES[..], below, &[*layer]].concat()
}

/// The lines that are neither comments nor unit tests.
fn code(source: &str) -> impl Iterator<Item = &str> {
    source.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim().starts_with("//"))
}

fn paths(source: &str) -> impl Iterator<Item = &str> {
    code(source).flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_:$".contains(c)))
}

/// What the code of a module `depth` levels down names at the crate's root, and the confined crates
/// that it uses. `crate::{..}` and `crate::*` give an empty name, which no module is allowed.
fn imports(source: &str, depth: usize) -> Vec<&str> {
    let up_to_root = "super::".repeat(depth);
    paths(source)
        .filter_map(|path| match path.strip_prefix("crate::").or(path.strip_prefix(&up_to_root)) {
            Some(rest) => rest.split("::").next(),
            None => path.split_once("::").map(|(first, _)| first).filter(|first| CONFINED_CRATES.contains(first)),
        })
        .collect()
}

/// The Rust files in `folder` and below, less unit tests, which may use anything.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.file_stem().is_some_and(|stem| stem != "tests"))
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

#[test]
fn each_module_uses_only_those_below_it() {
    let mut offences = Vec::new();
    for file in sources(Path::new("src")).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let stem = file.with_extension("");
        let modules: Vec<_> = stem.iter().skip(1).filter(|part| *part != "mod").collect();
        let (allowed, source) = (allowed(modules[0].to_str().unwrap()), fs::read_to_string(&file).unwrap());
        for name in imports(&source, modules.len()).into_iter().filter(|name| !allowed.contains(name)) {
            offences.push(format!("{} uses {name:?}", file.display()));
        }
    }
    assert!(offences.is_empty(), "{offences:#?}");
}

#[test]
fn every_way_to_reach_another_module_is_seen() {
    let source = "use crate::gpu::Gpu;
use crate::{exec, plan};
use super::sibling;
use super::super::table::Table;
use std::hash::Hash;
/// [`Job`](crate::Job)
pub(crate) fn handle(_: crate::Program) -> ash::vk::Buffer {}
mod tests {
    use crate::ops::Scan;
}";
    assert_eq!(imports(source, 2), ["gpu", "", "table", "Program", "ash"]);
}

type Module = Vec<String>;

fn module_of(file: &Path) -> Module {
    let stem = file.with_extension("");
    stem.iter().skip(1).filter(|part| *part != "mod").map(|part| part.to_str().unwrap().to_owned()).collect()
}

/// The paths from the crate's root that the `use` lines of `module` name.
fn used_by(module: &Module, source: &str) -> Vec<Module> {
    let text = code(source).collect::<Vec<_>>().join(" ");
    let trees = text.split(';').filter_map(|statement| Some(statement.rsplit_once("use ")?.1));
    let leaves = trees.flat_map(|tree| {
        let (stem, list) = tree.split_once('{').unwrap_or(("", tree));
        list.split(',').map(move |leaf| format!("{stem}{}", leaf.trim_matches([' ', '}'])))
    });
    let resolve = |leaf: String| {
        let mut path = if leaf.starts_with("self") || leaf.starts_with("super") { module.clone() } else { Vec::new() };
        for part in leaf.split("::") {
            match part {
                "super" => drop(path.pop()),
                "self" | "crate" => {}
                name => path.push(name.to_owned()),
            }
        }
        path
    };
    leaves.filter(|leaf| !leaf.ends_with(':')).map(resolve).collect()
}

/// The modules that are part of a circle of imports, or that lead to one.
fn tangled(sources: &BTreeMap<Module, String>) -> Vec<String> {
    let file_of = |path: Module| sources.keys().filter(|module| path.starts_with(module)).max_by_key(|own| own.len());
    let mut uses: BTreeMap<_, Vec<_>> = sources
        .iter()
        .map(|(module, source)| (module, used_by(module, source).into_iter().filter_map(file_of).collect()))
        .collect();
    while let Some(leaf) =
        uses.keys().copied().find(|&module| uses[module].iter().all(|&used| used == module || !uses.contains_key(used)))
    {
        uses.remove(leaf);
    }
    uses.keys().map(|module| module.join("::")).collect()
}

#[test]
fn the_files_of_tables_and_of_kernels_import_one_way() {
    for folder in ["src/table", "src/kernel"] {
        let read = |file: PathBuf| (module_of(&file), fs::read_to_string(file).unwrap());
        assert_eq!(tangled(&sources(Path::new(folder)).into_iter().map(read).collect()), [""; 0]);
    }
}

#[test]
fn a_circle_through_a_parent_or_a_list_is_seen() {
    let files = [
        ("src/a/mod.rs", "pub use self::b::B;"),
        ("src/a/b.rs", "use super::{c, d};"),
        ("src/a/c.rs", "use crate::a::B;"),
        ("src/a/d.rs", "use std::fmt;"),
    ];
    let files = files.map(|(file, source)| (module_of(Path::new(file)), source.to_owned()));
    assert_eq!(tangled(&files.into()), ["a", "a::b", "a::c"]);
}

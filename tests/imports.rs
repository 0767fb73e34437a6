//! Imports point one way. These tests read `src/`, and need no device.

use std::fs;
use std::path::{Path, PathBuf};

/// Plain data that any layer may use. Each may use those before it.
const LEAVES: [&str; 9] = ["abi", "overlap", "spirv", "text", "usage", "error", "bounds", "tuning", "capabilities"];

/// Each layer, and the other layers and crates that it may use.
const LAYERS: [(&str, &[&str]); 7] = [
    ("graph", &[]),
    ("ops", &["graph"]),
    ("kernel", &["graph"]),
    ("plan", &["graph"]),
    ("gpu", &["graph", "ash", "gpu_allocator", "shaderc"]),
    ("exec", &["graph", "plan", "gpu", "ash"]),
    ("table", &["graph", "ops", "kernel", "plan", "gpu", "exec"]),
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

/// What the code of a module `depth` levels down names at the crate's root, and the confined crates
/// that it uses. `crate::{..}` and `crate::*` give an empty name, which no module is allowed.
fn imports(source: &str, depth: usize) -> Vec<&str> {
    let code = source.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim().starts_with("//"));
    let paths = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_:$".contains(c)));
    let up_to_root = "super::".repeat(depth);
    paths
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

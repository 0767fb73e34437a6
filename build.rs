//! Gives the crate its shaders: their SPIR-V, compiled from `glsl/` with the `shaderc` feature and
//! otherwise copied from `spirv/`, and Rust types for what each of them declares.

#[expect(dead_code, reason = "only the crate fills in the push constants")]
#[path = "src/abi.rs"]
mod abi;
#[cfg(feature = "shaderc")]
#[path = "src/gpu/glslang.rs"]
mod glslang;

mod build {
    pub mod declarations;
    pub mod interface;
    pub mod rust;
}

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::build::declarations::File;
use crate::build::interface::Interface;

/// By their paths in `glsl/`.
type Files = BTreeMap<String, File>;

fn main() -> Result<()> {
    for path in ["glsl", "spirv"] {
        println!("cargo::rerun-if-changed={path}");
    }
    let out = PathBuf::from(std::env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    let files = read_all()?;
    let interfaces = Interface::all(&files)?;

    // Made afresh, so that it keeps no shader that has been deleted.
    let modules = out.join("spirv");
    if modules.exists() {
        fs::remove_dir_all(&modules)?;
    }
    fs::create_dir(&modules)?;
    let mut sources = Vec::new();
    for interface in &interfaces {
        for file in [interface.shader].into_iter().chain(interface.twin) {
            let source = interface.source(file);
            fs::write(modules.join(file.module()), spirv(file, &source, &files)?)?;
            sources.push(source);
        }
    }
    let texts = sources.iter().chain(files.values().map(|file| &file.text));
    fs::write(modules.join("sources.hash"), format!("{:016x}\n", hash(texts)))?;
    fs::write(out.join("glsl.rs"), build::rust::modules(&files, &interfaces))?;

    // Shaders that are compiled at run time see the same library. Tests also compile the families again.
    let is_needed = |path: &str| path.starts_with("lib/") || cfg!(feature = "unstable-tuning");
    let library = files.iter().filter(|(path, _)| is_needed(path)).map(|(path, file)| (path, &file.text));
    fs::write(out.join("includes.rs"), format!("&{:?}", library.collect::<Vec<_>>()))?;
    Ok(())
}

fn read_all() -> Result<Files> {
    let mut files = Files::new();
    for folder in fs::read_dir("glsl").context("cannot list glsl/")? {
        let folder = folder?;
        if !folder.path().is_dir() {
            continue;
        }
        for entry in fs::read_dir(folder.path())? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "comp" || extension == "glsl") {
                let path = format!("{}/{}", folder.file_name().display(), entry.file_name().display());
                let text = fs::read_to_string(entry.path()).with_context(|| format!("cannot read glsl/{path}"))?;
                // Git may check files out with either line ending.
                files.insert(path.clone(), File::parse(path, text.replace("\r\n", "\n"))?);
            }
        }
    }
    Ok(files)
}

/// FNV-1a, which unlike the standard library's hasher is the same in every Rust release.
fn hash<'a>(texts: impl Iterator<Item = &'a String>) -> u64 {
    texts
        .flat_map(|text| text.bytes().chain([0]))
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

#[cfg(feature = "shaderc")]
fn spirv(file: &File, source: &str, files: &Files) -> Result<Vec<u8>> {
    let path = Path::new("glsl").join(&file.path);
    let words = glslang::compile(&path.to_string_lossy(), source, |include| Some(files.get(include)?.text.as_str()))
        .map_err(|log| anyhow::anyhow!("a shader did not compile:\n{log}"))?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

#[cfg(not(feature = "shaderc"))]
fn spirv(file: &File, _source: &str, _files: &Files) -> Result<Vec<u8>> {
    let path = Path::new("spirv").join(file.module());
    fs::read(&path).with_context(|| format!("cannot read {}; scripts/refresh-spirv.sh writes it", path.display()))
}

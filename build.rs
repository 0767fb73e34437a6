//! Gives the crate its shaders as SPIR-V: compiled from `glsl/` with the `shaderc` feature, and
//! otherwise copied from `spirv/`.

#[path = "src/abi.rs"]
mod abi;
#[cfg(feature = "shaderc")]
#[path = "src/gpu/glslang.rs"]
mod glslang;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The text of files, by name.
type Sources = BTreeMap<String, String>;

fn main() -> Result<()> {
    for path in ["glsl", "spirv", "src/abi.rs", "src/gpu/glslang.rs"] {
        println!("cargo::rerun-if-changed={path}");
    }
    let out = PathBuf::from(std::env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    let shaders = read_all("glsl", "comp")?;
    let mut includes = read_all("glsl/include", "glsl")?;
    includes.insert("abi.glsl".into(), abi::glsl());

    for (name, source) in &shaders {
        let file = Path::new(name).with_extension("spv");
        fs::write(out.join(&file), spirv(name, source, &includes)?)?;
    }
    // Shaders that are compiled at run time see the same includes.
    fs::write(out.join("includes.rs"), format!("&{:?}", includes.iter().collect::<Vec<_>>()))?;
    fs::write(out.join("sources.hash"), format!("{:016x}\n", hash(shaders.iter().chain(&includes))))?;
    Ok(())
}

fn read_all(folder: &str, extension: &str) -> Result<Sources> {
    let mut sources = Sources::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {folder}/"))? {
        let entry = entry?;
        let path = entry.path();
        if path.extension().is_some_and(|found| found == extension) {
            let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            // Git may check files out with either line ending.
            sources.insert(entry.file_name().to_string_lossy().into_owned(), text.replace("\r\n", "\n"));
        }
    }
    Ok(sources)
}

/// FNV-1a, which unlike the standard library's hasher is the same in every Rust release.
fn hash<'a>(files: impl Iterator<Item = (&'a String, &'a String)>) -> u64 {
    files
        .flat_map(|(name, text)| name.bytes().chain([0]).chain(text.bytes()).chain([0]))
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

#[cfg(feature = "shaderc")]
fn spirv(name: &str, source: &str, includes: &Sources) -> Result<Vec<u8>> {
    let words = glslang::compile(&format!("glsl/{name}"), source, |include| includes.get(include).map(String::as_str))
        .map_err(|log| anyhow::anyhow!("a shader did not compile:\n{log}"))?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

#[cfg(not(feature = "shaderc"))]
fn spirv(name: &str, _source: &str, _includes: &Sources) -> Result<Vec<u8>> {
    let path = Path::new("spirv").join(name).with_extension("spv");
    fs::read(&path).with_context(|| format!("cannot read {}; scripts/refresh-spirv.sh writes it", path.display()))
}

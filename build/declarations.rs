//! Reads what a file in `glsl/` declares. Each line gives GLSL a name and Rust a field or a constant:
//!
//! | `#pragma` | GLSL | Rust |
//! |---|---|---|
//! | `reads NAME`, `writes NAME`, `updates NAME` | a buffer, for `lib/binding.glsl` | `Call::name`, a range or none |
//! | `shares NAME` | the same, coherent between workgroups | likewise |
//! | `push name` | `pc.name` | `Call::name`, a `u32` |
//! | `option NAME` | `has(NAME)` | `Call::name`, a `bool` |
//! | `constant uint NAME`, `constant bool NAME` | a specialization constant | `Variant::name` |
//! | `number NAME VALUE` | a `uint` literal | `NAME` |
//! | `no_twin` | | CPU drivers run this shader too, and there is no `NAME.serial.comp` |

use anyhow::{Context, Result, bail};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// With the macro that declares it, and its `Access`.
    Buffer(&'static str, &'static str),
    Push,
    Option,
    UintConstant,
    BoolConstant,
    Number(u32),
}

impl Kind {
    pub fn is_buffer(self) -> bool {
        matches!(self, Self::Buffer(..))
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::UintConstant | Self::BoolConstant)
    }

    /// Whether each dispatch has its own value.
    pub fn is_called(self) -> bool {
        matches!(self, Self::Buffer(..) | Self::Push | Self::Option)
    }
}

pub struct Declaration {
    pub kind: Kind,
    pub name: String,
}

pub struct File {
    /// Within `glsl/`, as `family/stem.extension`.
    pub path: String,
    pub text: String,
    pub includes: Vec<String>,
    pub declarations: Vec<Declaration>,
    pub has_no_twin: bool,
}

impl File {
    pub fn parse(path: String, text: String) -> Result<Self> {
        let (mut includes, mut declarations, mut has_no_twin) = (Vec::new(), Vec::new(), false);
        for (number, line) in (1..).zip(text.lines()) {
            let words: Vec<_> = line.split_whitespace().take_while(|word| *word != "//").collect();
            match words[..] {
                ["#include", name] => includes.push(name.trim_matches('"').to_owned()),
                ["#pragma", "no_twin"] => has_no_twin = true,
                ["#pragma", ref rest @ ..] => {
                    declarations.push(declaration(rest).with_context(|| format!("glsl/{path}:{number}"))?);
                }
                _ => {}
            }
        }
        if path.starts_with("lib/") && declarations.iter().any(|declared| declared.kind.is_called()) {
            bail!("glsl/{path} declares a buffer, a push constant or an option, which only a family may");
        }
        Ok(Self { path, text, includes, declarations, has_no_twin })
    }

    /// The path without its extension.
    pub fn name(&self) -> &str {
        self.path.rsplit_once('.').map_or(&self.path, |(name, _)| name)
    }

    /// The folder and the stem, which are the Rust modules of its declarations.
    pub fn family_and_stem(&self) -> (&str, &str) {
        self.name().split_once('/').unwrap_or_default()
    }

    /// The name of its SPIR-V file.
    pub fn module(&self) -> String {
        self.name().replace('/', ".") + ".spv"
    }

    pub fn declares(&self, which: fn(Kind) -> bool) -> bool {
        self.declarations.iter().any(|declared| which(declared.kind))
    }
}

fn declaration(words: &[&str]) -> Result<Declaration> {
    let (kind, name) = match *words {
        ["reads", name] => (Kind::Buffer("READS", "Read"), name),
        ["writes", name] => (Kind::Buffer("WRITES", "Write"), name),
        ["updates", name] => (Kind::Buffer("WRITES", "Update"), name),
        ["shares", name] => (Kind::Buffer("SHARES", "Update"), name),
        ["push", name] => (Kind::Push, name),
        ["option", name] => (Kind::Option, name),
        ["constant", "uint", name] => (Kind::UintConstant, name),
        ["constant", "bool", name] => (Kind::BoolConstant, name),
        ["number", name, value] => (Kind::Number(value.parse()?), name),
        _ => bail!("{:?} is none of the declarations in build/declarations.rs", words.join(" ")),
    };
    Ok(Declaration { kind, name: name.to_owned() })
}

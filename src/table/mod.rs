//! Lazy two-dimensional arrays, whose expressions fuse into kernels. Start at [`Table`].
//!
//! `docs/tables.md` is the manual.

/// The hidden first and last lines of an example that has a `gpu` and compiles GLSL.
macro_rules! example {
    (start) => {
        concat!(
            "```\n# use ashsift::table::*;\n# if cfg!(not(feature = \"shaderc\")) { return Ok(()); }\n",
            "# let gpu = ashsift::Gpu::headless()?;"
        )
    };
    (end) => {
        "# Ok::<(), ashsift::Error>(())\n```"
    };
}

#[cfg(feature = "arrow")]
mod arrow;
mod calls;
mod composed;
mod construct;
mod describe;
mod display;
mod element;
mod evaluate;
mod format;
mod handle;
mod lanewise;
mod layout;
mod lower;
mod node;
mod operand;
mod operators;
mod read;
mod reshape;
mod shader;
mod shape;
mod step;
mod stored;
mod vector;
mod write;

pub use self::composed::groups::Groups;
pub use self::construct::Source;
pub use self::element::ElementType;
pub use self::format::{Format, Row};
pub use self::handle::{Properties, Table};
pub use self::layout::Layout;
pub use self::operand::Operand;
pub use self::vector::Vector;
pub use self::write::WriteTable;

/// Runs the manual's examples as doc tests.
#[cfg(all(doctest, feature = "shaderc"))]
#[doc = include_str!("../../docs/tables.md")]
struct Manual;

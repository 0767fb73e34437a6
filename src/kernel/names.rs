//! Checks the names that go into a kernel's source. Nothing else of the user's, but for the code
//! itself, gets there.

use std::collections::HashMap;

use crate::error::{Error, Result};

/// What every generated name that is not public API starts with.
pub(super) const PRIVATE_PREFIX: &str = "ashsift_";

/// What each kernel has without asking.
const PROVIDED: [&str; 6] = ["cell", "grid", "index", "flatten", "unflatten", "main"];

/// Leaves room for an accessor's suffix within glslang's 1,024 characters.
const MAX_LEN: usize = 256;

/// The keywords and reserved words of GLSL 4.50 for Vulkan, less the families in [`is_type_name`].
const KEYWORDS: &str = "active asm atomic_uint attribute bool break buffer case cast centroid class coherent common \
    const continue default discard do double else enum extern external false filter fixed flat float for goto half \
    highp if in inline inout input int interface invariant layout long lowp mediump namespace noinline noperspective \
    out output partition patch precise precision public readonly resource restrict return sample sampler \
    samplerShadow shared short sizeof smooth static struct subroutine superp switch template this true typedef uint \
    uniform union unsigned using varying void volatile while writeonly \
    devicecoherent nonprivate queuefamilycoherent shadercallcoherent subgroupcoherent workgroupcoherent";

/// Whether `name` is a vector, a matrix or an opaque type.
pub(super) fn is_type_name(name: &str) -> bool {
    let is_in = |prefixes: &[&str], stem: &str, suffixes: &[&str]| {
        name.split_once(stem).is_some_and(|(prefix, suffix)| prefixes.contains(&prefix) && suffixes.contains(&suffix))
    };
    let dimensions = [
        "1D",
        "2D",
        "3D",
        "Cube",
        "Buffer",
        "2DRect",
        "3DRect",
        "2DMS",
        "1DArray",
        "2DArray",
        "CubeArray",
        "2DMSArray",
        "1DShadow",
        "2DShadow",
        "CubeShadow",
        "2DRectShadow",
        "1DArrayShadow",
        "2DArrayShadow",
        "CubeArrayShadow",
    ];
    is_in(&["", "i", "u", "b", "d", "h", "f"], "vec", &["2", "3", "4"])
        || is_in(&["", "d"], "mat", &["2", "3", "4", "2x2", "2x3", "2x4", "3x2", "3x3", "3x4", "4x2", "4x3", "4x4"])
        || is_in(&["", "i", "u"], "subpassInput", &["", "MS"])
        || ["sampler", "image", "texture"].iter().any(|stem| is_in(&["", "i", "u"], stem, &dimensions))
}

/// Checks that GLSL takes `name` for `what`.
pub(crate) fn check_identifier(name: &str, what: &str) -> Result<()> {
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let problem = if !is_identifier {
        "is not a GLSL identifier".to_owned()
    } else if name.len() > MAX_LEN {
        format!("is longer than {MAX_LEN} characters")
    } else if KEYWORDS.split(' ').any(|keyword| keyword == name)
        || is_type_name(name)
        || name == "VULKAN"
        || name.contains("__")
        || ["gl_", "GL_"].iter().any(|prefix| name.starts_with(prefix))
    {
        "is reserved in GLSL; choose another".to_owned()
    } else if name.starts_with(PRIVATE_PREFIX) {
        format!("starts with {PRIVATE_PREFIX:?}, which is reserved")
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("the name {name:?} of {what} {problem}")))
}

/// The global names of one kernel, each with what it stands for.
pub(super) struct Namespace(HashMap<String, String>);

impl Namespace {
    pub fn new() -> Self {
        Self(PROVIDED.iter().map(|name| (name.to_string(), "something that every kernel has".to_owned())).collect())
    }

    pub fn claim(&mut self, name: &str, what: &str) -> Result<()> {
        match self.0.insert(name.to_owned(), what.to_owned()) {
            Some(other) => Err(Error::invalid(format!("the name {name:?} is used twice: for {other} and for {what}"))),
            None => Ok(()),
        }
    }
}

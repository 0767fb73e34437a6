//! A shader as data: its code, its bindings and its specialization. Equal ones share a pipeline.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Module, Use};
use crate::abi::LIMIT_BINDING;
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Builtin(Module),
    /// Source that is compiled when the program is. It can include `glsl/lib/`, and takes its
    /// bindings and push constants as the built-in shaders do.
    Glsl(Arc<Glsl>),
    /// A user's module, which knows nothing of shifts: its descriptors start exactly where its
    /// ranges do, and its push constants are its own.
    Spirv {
        words: Arc<[u32]>,
        entry: Arc<str>,
    },
}

/// A module, or why there is none.
type Compiled = Result<Vec<u32>, String>;

/// Generated source, which identifies it, and what its generator does with the compiler's result.
pub(crate) struct Glsl {
    pub source: String,
    /// The files that a kernel includes, by name. Other sources include `glsl/`.
    pub files: Vec<(String, String)>,
    /// Only a kernel has one.
    finish: Option<Box<Finish>>,
}

type Finish = dyn Fn(&str, Compiled) -> Compiled + Send + Sync;

impl Glsl {
    pub fn own(source: String) -> Code {
        Code::Glsl(Arc::new(Self { source, files: Vec::new(), finish: None }))
    }

    /// `finish` is given the source too. It may refuse or change the module, or explain the log.
    pub fn kernel(
        source: String,
        files: Vec<(String, String)>,
        finish: impl Fn(&str, Compiled) -> Compiled + Send + Sync + 'static,
    ) -> Code {
        Code::Glsl(Arc::new(Self { source, files, finish: Some(Box::new(finish)) }))
    }

    pub fn is_kernel(&self) -> bool {
        self.finish.is_some()
    }

    #[cfg_attr(not(feature = "shaderc"), expect(dead_code, reason = "nothing is compiled"))]
    pub fn finish(&self, compiled: Compiled) -> Compiled {
        match &self.finish {
            Some(finish) => finish(&self.source, compiled),
            None => compiled,
        }
    }
}

impl PartialEq for Glsl {
    fn eq(&self, other: &Self) -> bool {
        (&self.source, &self.files) == (&other.source, &other.files)
    }
}

impl Eq for Glsl {}

impl Hash for Glsl {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source.hash(state);
    }
}

impl fmt::Debug for Glsl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

/// What a dispatch does with a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Read,
    Write,
    /// Reads and writes, atomics included.
    Update,
    /// Reads it as a uniform buffer.
    Uniform,
}

impl Access {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Update)
    }

    pub fn uses(self) -> Use {
        match self {
            Self::Read => Use::COMPUTE_READ,
            Self::Write => Use::COMPUTE_WRITE,
            Self::Update => Use::COMPUTE,
            Self::Uniform => Use::COMPUTE_UNIFORM,
        }
    }
}

/// One of a shader's buffer bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub set: u32,
    pub binding: u32,
    pub access: Access,
}

impl Slot {
    /// The first slot of every shader but a user's SPIR-V.
    pub const LIMIT: Self = Self::new(LIMIT_BINDING, Access::Read);

    /// A binding of set 0.
    pub const fn new(binding: u32, access: Access) -> Self {
        Self { set: 0, binding, access }
    }
}

/// The kind of an image's descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageAccess {
    /// The image with its sampler.
    Combined,
    Sampled,
    Sampler,
    Stored(Access),
}

impl ImageAccess {
    pub fn writes(self) -> bool {
        self.uses().writes()
    }

    pub fn uses(self) -> Use {
        if let Self::Stored(access) = self { access.uses() } else { Use::COMPUTE_READ }
    }
}

/// One of a shader's bindings of an image or a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ImageSlot {
    pub set: u32,
    pub binding: u32,
    pub access: ImageAccess,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    pub code: Code,
    /// Every binding that the code mentions, even where a constant or an option switches it off.
    pub slots: Vec<Slot>,
    pub images: Vec<ImageSlot>,
    /// Specialization constants, as `(id, bits)`, in order so that equal sets compare equal.
    pub constants: Vec<(u32, u32)>,
}

impl Shader {
    /// The descriptor sets from 0 up to the highest that it uses.
    pub fn sets(&self) -> u64 {
        let sets = self.slots.iter().map(|slot| slot.set).chain(self.images.iter().map(|slot| slot.set));
        sets.max().map_or(0, |last| u64::from(last) + 1)
    }

    pub fn check_images(&self, capabilities: &Capabilities) -> Result<()> {
        let count = |is_one: fn(ImageAccess) -> bool| self.images.iter().filter(|slot| is_one(slot.access)).count();
        let demands = [
            (
                "sampled images",
                count(|own| matches!(own, ImageAccess::Combined | ImageAccess::Sampled)),
                capabilities.sampled_images,
            ),
            (
                "samplers",
                count(|own| matches!(own, ImageAccess::Combined | ImageAccess::Sampler)),
                capabilities.sampled_images,
            ),
            ("storage images", count(|own| matches!(own, ImageAccess::Stored(_))), capabilities.storage_images),
        ];
        demands.into_iter().find(|demand| demand.1 > demand.2 as usize).map_or(Ok(()), |(what, needed, limit)| {
            Err(Error::too_large(format!("the shader needs {needed} {what}, but the device allows {limit}")))
        })
    }

    /// Whether it follows `glsl/lib/binding.glsl`.
    pub fn takes_shifts(&self) -> bool {
        !matches!(self.code, Code::Spirv { .. })
    }
}

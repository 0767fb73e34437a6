//! The ways in which a buffer or an image can be used, which is what barriers are made of.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use crate::usage::BufferUsage;

/// A set of ways in which a buffer or an image is used, for [`Graph::declare_use`](crate::Graph::declare_use).
/// Combine them with `|`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use(u32);

macro_rules! uses {
    ($($(#[$doc:meta])* $name:ident = $bit:expr, $text:expr;)*) => {
        impl Use {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit);)*
            const NAMES: &[(Self, &str)] = &[$((Self::$name, $text)),*];
        }
    };
}

uses! {
    /// Read as a storage buffer, by address or as an image by a compute shader.
    COMPUTE_READ = 0, "compute read";
    /// Written by a compute shader.
    COMPUTE_WRITE = 1, "compute write";
    /// Read as a uniform buffer by a compute shader.
    COMPUTE_UNIFORM = 2, "compute uniform";
    /// Read as the arguments of an indirect draw or dispatch.
    INDIRECT_COMMAND = 3, "indirect command";
    /// Read as vertex or instance attributes.
    VERTEX_INPUT = 4, "vertex input";
    /// Read as indices.
    INDEX_INPUT = 5, "index input";
    /// Read in any way by a vertex shader.
    VERTEX_SHADER_READ = 6, "vertex shader read";
    /// Written by a vertex shader.
    VERTEX_SHADER_WRITE = 7, "vertex shader write";
    /// Read in any way by a fragment shader.
    FRAGMENT_SHADER_READ = 8, "fragment shader read";
    /// Written by a fragment shader.
    FRAGMENT_SHADER_WRITE = 9, "fragment shader write";
    /// The source of a copy command.
    TRANSFER_READ = 10, "transfer read";
    /// The target of a copy, fill or update command.
    TRANSFER_WRITE = 11, "transfer write";
    /// Read by the CPU through a mapping, after a fence.
    HOST_READ = 12, "host read";
    /// Written by the CPU through a mapping, before the submission or after its fence.
    HOST_WRITE = 13, "host write";
    /// Read by any command at all: for stages that have no name here, such as mesh shaders.
    DEVICE_READ = 14, "device read";
    /// Written by any command at all.
    DEVICE_WRITE = 15, "device write";
    /// Loaded or blended as a colour attachment.
    COLOR_ATTACHMENT_READ = 16, "color attachment read";
    /// Cleared, drawn, stored or resolved to as a colour attachment. Depth is resolved in this way too.
    COLOR_ATTACHMENT_WRITE = 17, "color attachment write";
    /// Loaded or tested as a depth or stencil attachment.
    DEPTH_ATTACHMENT_READ = 18, "depth attachment read";
    /// Cleared, drawn or stored to as a depth or stencil attachment.
    DEPTH_ATTACHMENT_WRITE = 19, "depth attachment write";
}

impl Use {
    /// No use that needs a barrier from ashsift, because you record your own, or a semaphore or
    /// a fence lies in between.
    pub const NONE: Self = Self(0);
    /// Read and written by compute shaders.
    pub const COMPUTE: Self = Self::COMPUTE_READ.union(Self::COMPUTE_WRITE);
    /// Read and written as a colour attachment.
    pub const COLOR_ATTACHMENT: Self = Self::COLOR_ATTACHMENT_READ.union(Self::COLOR_ATTACHMENT_WRITE);
    /// Read and written as a depth or stencil attachment.
    pub const DEPTH_ATTACHMENT: Self = Self::DEPTH_ATTACHMENT_READ.union(Self::DEPTH_ATTACHMENT_WRITE);
    /// Any use, on the device or by the host.
    pub const ANY: Self = Self::DEVICE_READ.union(Self::DEVICE_WRITE).union(Self::HOST_READ).union(Self::HOST_WRITE);

    /// The uses that only a graphics queue has.
    pub(crate) const GRAPHICS: Self = Self::VERTEX_INPUT
        .union(Self::INDEX_INPUT)
        .union(Self::VERTEX_SHADER_READ)
        .union(Self::VERTEX_SHADER_WRITE)
        .union(Self::FRAGMENT_SHADER_READ)
        .union(Self::FRAGMENT_SHADER_WRITE)
        .union(Self::COLOR_ATTACHMENT)
        .union(Self::DEPTH_ATTACHMENT);
    pub(crate) const HOST: Self = Self::HOST_READ.union(Self::HOST_WRITE);
    /// The uses by which a queue writes.
    pub(crate) const WRITES: Self = Self::COMPUTE_WRITE
        .union(Self::VERTEX_SHADER_WRITE)
        .union(Self::FRAGMENT_SHADER_WRITE)
        .union(Self::COLOR_ATTACHMENT_WRITE)
        .union(Self::DEPTH_ATTACHMENT_WRITE)
        .union(Self::TRANSFER_WRITE)
        .union(Self::DEVICE_WRITE);

    /// `self | other`, for constants.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether every flag in `other` is in `self`. A broad flag does not contain the narrow ones
    /// that it stands for, so [`ANY`](Self::ANY) does not contain [`COMPUTE`](Self::COMPUTE).
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn writes(self) -> bool {
        !self.only(Self::WRITES).is_empty()
    }

    /// What a buffer must have been created with, to be used by a node in these ways.
    pub(crate) fn usage(self) -> BufferUsage {
        [
            (Self::COMPUTE | Self::VERTEX_SHADER_WRITE | Self::FRAGMENT_SHADER_WRITE, BufferUsage::STORAGE),
            (Self::COMPUTE_UNIFORM, BufferUsage::UNIFORM),
            (Self::INDIRECT_COMMAND, BufferUsage::INDIRECT),
            (Self::VERTEX_INPUT, BufferUsage::VERTEX),
            (Self::INDEX_INPUT, BufferUsage::INDEX),
            (Self::TRANSFER_READ, BufferUsage::TRANSFER_SOURCE),
            (Self::TRANSFER_WRITE, BufferUsage::TRANSFER_TARGET),
        ]
        .into_iter()
        .filter(|(which, _)| !self.only(*which).is_empty())
        .fold(BufferUsage::NONE, |all, (_, usage)| all | usage)
    }

    /// Each of its flags on its own.
    pub(crate) fn singles(self) -> impl Iterator<Item = Self> {
        Self::NAMES.iter().map(|(one, _)| *one).filter(move |one| self.contains(*one))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl BitOr for Use {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for Use {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.union(other);
    }
}

impl fmt::Debug for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Self::NAMES.iter().filter(|(one, _)| self.contains(*one)).map(|(_, name)| *name).collect();
        f.write_str(&if names.is_empty() { "none".to_owned() } else { names.join(" + ") })
    }
}

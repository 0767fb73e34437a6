//! What a buffer may be used for.

use std::ops::{BitOr, BitOrAssign};

/// A set of Vulkan buffer usages. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BufferUsage(pub(crate) u32);

// The values are those of `VkBufferUsageFlagBits`.
impl BufferUsage {
    /// No usage.
    pub const NONE: Self = Self(0);
    /// `VK_BUFFER_USAGE_TRANSFER_SRC_BIT`.
    pub const TRANSFER_SOURCE: Self = Self(0x1);
    /// `VK_BUFFER_USAGE_TRANSFER_DST_BIT`.
    pub const TRANSFER_TARGET: Self = Self(0x2);
    /// `VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT`.
    pub const UNIFORM: Self = Self(0x10);
    /// `VK_BUFFER_USAGE_STORAGE_BUFFER_BIT`.
    pub const STORAGE: Self = Self(0x20);
    /// `VK_BUFFER_USAGE_INDEX_BUFFER_BIT`.
    pub const INDEX: Self = Self(0x40);
    /// `VK_BUFFER_USAGE_VERTEX_BUFFER_BIT`.
    pub const VERTEX: Self = Self(0x80);
    /// `VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT`.
    pub const INDIRECT: Self = Self(0x100);
    /// `VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT`. With [`Features::DEVICE_ADDRESSES`](crate::Features::DEVICE_ADDRESSES)
    /// every [`Buffer`](crate::Buffer) has it.
    pub const DEVICE_ADDRESS: Self = Self(0x2_0000);

    /// `self | other`, for constants.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether every usage in `other` is in `self`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for BufferUsage {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for BufferUsage {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.union(other);
    }
}

//! A device's limits, as plain data.

use crate::abi::{FLOOR_BINDINGS, LINE_WORDS};
use crate::error::{Error, Result};
use crate::tuning::{DeviceKind, Tuning};

/// The limits that a graph is built for.
///
/// Take them from [`Gpu::capabilities`](crate::Gpu::capabilities). They can be lowered but never
/// raised, which lets a test reach the paths for large inputs with small ones:
///
/// ```
/// # use ashsift::Capabilities;
/// let small = Capabilities::floor().with_descriptor_bytes(8192).with_group_count(4);
/// assert_eq!(small.with_descriptor_bytes(1 << 30).descriptor_bytes(), 8192);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub(crate) descriptor_bytes: u64,
    pub(crate) buffer_bytes: u64,
    pub(crate) offset_alignment: u64,
    pub(crate) group_count: [u32; 3],
    pub(crate) invocations: u32,
    pub(crate) shared_bytes: u32,
    pub(crate) storage_buffers: u32,
    pub(crate) sampled_images: u32,
    pub(crate) storage_images: u32,
    // These matter only to users' own SPIR-V.
    pub(crate) uniform_bytes: u64,
    pub(crate) uniform_alignment: u64,
    pub(crate) uniform_buffers: u32,
    pub(crate) descriptor_sets: u32,
    pub(crate) push_bytes: u32,
    /// Whether the driver may end a thread's loops early, as lavapipe does.
    pub(crate) cuts_loops: bool,
    pub(crate) tuning: Tuning,
}

impl Capabilities {
    /// The least that a device must offer. A graph built for it runs on every supported device.
    pub fn floor() -> Self {
        Self {
            descriptor_bytes: 1 << 27,
            buffer_bytes: 1 << 30,
            offset_alignment: 256,
            group_count: [65_535; 3],
            invocations: 128,
            shared_bytes: 16 << 10,
            storage_buffers: FLOOR_BINDINGS as u32,
            sampled_images: 16,
            storage_images: 4,
            uniform_bytes: 16 << 10,
            uniform_alignment: 256,
            uniform_buffers: 12,
            descriptor_sets: 4,
            push_bytes: 128,
            cuts_loops: true,
            tuning: Tuning::of(DeviceKind::Other),
        }
    }

    /// The lower of each limit here and in `other`. The shaders stay tuned for this device.
    #[must_use]
    pub fn lowered_to(self, other: Self) -> Self {
        Self {
            descriptor_bytes: self.descriptor_bytes.min(other.descriptor_bytes),
            buffer_bytes: self.buffer_bytes.min(other.buffer_bytes),
            offset_alignment: self.offset_alignment.max(other.offset_alignment),
            group_count: [0, 1, 2].map(|axis| self.group_count[axis].min(other.group_count[axis])),
            invocations: self.invocations.min(other.invocations),
            shared_bytes: self.shared_bytes.min(other.shared_bytes),
            storage_buffers: self.storage_buffers.min(other.storage_buffers),
            sampled_images: self.sampled_images.min(other.sampled_images),
            storage_images: self.storage_images.min(other.storage_images),
            uniform_bytes: self.uniform_bytes.min(other.uniform_bytes),
            uniform_alignment: self.uniform_alignment.max(other.uniform_alignment),
            uniform_buffers: self.uniform_buffers.min(other.uniform_buffers),
            descriptor_sets: self.descriptor_sets.min(other.descriptor_sets),
            push_bytes: self.push_bytes.min(other.push_bytes),
            cuts_loops: self.cuts_loops || other.cuts_loops,
            tuning: self.tuning,
        }
    }

    /// The most bytes that one storage buffer descriptor covers.
    pub fn descriptor_bytes(&self) -> u64 {
        self.descriptor_bytes
    }

    /// The most bytes in one buffer.
    pub fn buffer_bytes(&self) -> u64 {
        self.buffer_bytes
    }

    /// What a storage buffer descriptor's offset must be a multiple of.
    pub fn offset_alignment(&self) -> u64 {
        self.offset_alignment
    }

    /// The most workgroups in one dispatch, along each axis.
    pub fn group_count(&self) -> [u32; 3] {
        self.group_count
    }

    /// The most invocations in one workgroup.
    pub fn invocations(&self) -> u32 {
        self.invocations
    }

    /// The most bytes of shared memory in one workgroup.
    pub fn shared_bytes(&self) -> u32 {
        self.shared_bytes
    }

    /// The most storage buffers that one shader can use.
    pub fn storage_buffers(&self) -> u32 {
        self.storage_buffers
    }

    /// The most sampled images, and the most samplers, that one shader can use.
    pub fn sampled_images(&self) -> u32 {
        self.sampled_images
    }

    /// The most storage images that one shader can use.
    pub fn storage_images(&self) -> u32 {
        self.storage_images
    }

    /// Lowers [`descriptor_bytes`](Self::descriptor_bytes), to no less than 4 KiB.
    #[must_use]
    pub fn with_descriptor_bytes(self, bytes: u64) -> Self {
        self.lowered_to(Self { descriptor_bytes: bytes.max(4 << 10), ..self })
    }

    /// Lowers [`buffer_bytes`](Self::buffer_bytes), to no less than 64 KiB.
    #[must_use]
    pub fn with_buffer_bytes(self, bytes: u64) -> Self {
        self.lowered_to(Self { buffer_bytes: bytes.max(64 << 10), ..self })
    }

    /// Lowers [`group_count`](Self::group_count) on every axis, to no less than 1.
    #[must_use]
    pub fn with_group_count(self, groups: u32) -> Self {
        self.lowered_to(Self { group_count: [groups.max(1); 3], ..self })
    }

    /// Replaces the column of the tuning table. Nothing checks that its settings are as their docs ask.
    #[cfg(any(test, feature = "unstable-tuning"))]
    #[doc(hidden)]
    #[must_use]
    pub fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// The column of the tuning table, fitted to these limits.
    #[cfg(feature = "unstable-tuning")]
    #[doc(hidden)]
    pub fn fitted_tuning(&self) -> Tuning {
        self.tuning()
    }

    pub(crate) fn tuning(&self) -> Tuning {
        self.tuning.fitted(self.invocations, self.shared_bytes)
    }

    /// The same with kernels shaped as on the smallest device of the kind, so that a bundle has their source.
    pub(crate) fn for_bundles(mut self) -> Self {
        let (grid, floor) = (&mut self.tuning.grid, Self::floor());
        (grid.threads, grid.shared_bytes) = (grid.threads.min(floor.invocations), floor.shared_bytes);
        self.tuning.select.threads = self.tuning.select.threads.min(floor.invocations);
        self
    }

    /// Where descriptors start. Shaders line their accesses up from there, so it is at least a
    /// cache line even where the device would allow a finer offset.
    pub(crate) fn descriptor_alignment(&self) -> u64 {
        self.offset_alignment.max(u64::from(LINE_WORDS) * 4)
    }

    /// The most bytes that one descriptor is sure to reach, wherever they start.
    pub(crate) fn window_bytes(&self) -> u64 {
        (self.descriptor_bytes - self.descriptor_alignment()) & !3
    }

    /// The most bytes in data that a shader reaches at any index, and so must have in one piece.
    pub(crate) fn array_bytes(&self) -> u64 {
        self.window_bytes().min(self.buffer_bytes)
    }

    /// The most flags in one descriptor of scratch. Every device reaches as far as the floor, however it is lowered.
    pub(crate) fn most_bits(&self) -> u64 {
        self.array_bytes().max(Self::floor().array_bytes()) * 8
    }

    pub(crate) fn check_shared_bytes(&self, bytes: u64) -> Result<()> {
        if bytes <= self.shared_bytes.into() {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "the kernel takes {bytes} bytes of shared memory, but the device allows {}",
            self.shared_bytes
        )))
    }

    /// Checks that work built for these limits can run within those of `device`.
    pub(crate) fn check_within(&self, device: &Self) -> Result<()> {
        if self.lowered_to(*device) == *self {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the capabilities ({}) exceed those of this Gpu ({}); start from Gpu::capabilities",
            self.summary(),
            device.summary()
        )))
    }

    fn summary(&self) -> String {
        format!(
            "{} bytes in a descriptor, {} in a buffer, offsets aligned to {}, {:?} groups of {} invocations, {} shared bytes, {} storage buffers",
            self.descriptor_bytes,
            self.buffer_bytes,
            self.offset_alignment,
            self.group_count,
            self.invocations,
            self.shared_bytes,
            self.storage_buffers
        )
    }
}

//! What a host lends with its device, and what it can ask back.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::Allocator;
use super::headless::OwnedDevice;
use crate::features::Features;

/// What you lend to [`Gpu::from_raw`](crate::Gpu::from_raw) besides the device. All of it is optional.
#[derive(Default)]
#[must_use]
pub struct DeviceOptions {
    pub(super) queue: Option<Arc<Mutex<vk::Queue>>>,
    pub(super) allocator: Option<Box<dyn Allocator>>,
    pub(super) pipeline_cache: vk::PipelineCache,
    pub(super) debug_utils: bool,
    pub(super) vulkan: Option<(u32, u32)>,
    pub(super) features: Option<Features>,
    pub(super) allowed_spirv: Vec<String>,
    pub(super) poison_scratch: bool,
    #[cfg(feature = "unstable-tuning")]
    pub(super) inspector: Option<super::inspect::Inspector>,
    pub(super) kept: Vec<Box<dyn Any + Send + Sync>>,
    /// Set when ashsift created the device itself.
    pub(super) owner: Option<Arc<OwnedDevice>>,
}

impl DeviceOptions {
    /// Lends nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lends a queue of the device's queue family, for uploads, read-backs and
    /// [`Job::submit`](crate::Job::submit). Hold the lock whenever you use that queue yourself,
    /// `vkDeviceWaitIdle` included, but not while you call ashsift. The handle is read once, when
    /// the `Gpu` is made.
    ///
    /// Without a queue ashsift submits nothing, and its [`Buffer`](crate::Buffer)s live in
    /// host-visible memory.
    pub fn queue(self, queue: Arc<Mutex<vk::Queue>>) -> Self {
        Self { queue: Some(queue), ..self }
    }

    /// Takes all device memory from `allocator`. Otherwise ashsift allocates blocks of its own,
    /// starting at 4 MiB each.
    pub fn allocator(self, allocator: impl Allocator) -> Self {
        Self { allocator: Some(Box::new(allocator)), ..self }
    }

    /// Holds `owner` until the `Gpu` and all that was made from it are gone. If that owns your device, as an
    /// `Arc` of a wrapper does, the device cannot be destroyed too early.
    pub fn keep_alive(mut self, owner: impl Any + Send + Sync) -> Self {
        self.kept.push(Box::new(owner));
        self
    }

    /// Creates pipelines through `cache`, which must not have been created as externally
    /// synchronized. Don't merge other caches into it while a program is being created.
    pub fn pipeline_cache(self, cache: vk::PipelineCache) -> Self {
        Self { pipeline_cache: cache, ..self }
    }

    /// Names objects and labels passes, for RenderDoc and Nsight. The instance must have
    /// `VK_EXT_debug_utils` enabled.
    pub fn debug_utils(self, enabled: bool) -> Self {
        Self { debug_utils: enabled, ..self }
    }

    /// Says which version of Vulkan the instance was created for, so that [your SPIR-V](crate::SpirvKernel) is refused if it
    /// is too new, and [float controls](Features::FLOAT_CONTROLS) are used from 1.2 on. Otherwise ashsift takes the latest
    /// whose functions the driver gives, which may be later than the instance's.
    pub fn vulkan(self, major: u32, minor: u32) -> Self {
        Self { vulkan: Some((major, minor)), ..self }
    }

    /// Says which of these features the device has enabled. A kernel or a module of yours that needs another is then
    /// refused. If you don't say, your SPIR-V and kernels' scalar types are taken on trust, and nothing that needs enabling is used.
    pub fn features(self, features: Features) -> Self {
        Self { features: Some(features), ..self }
    }

    /// Says that the device has enabled what these extensions and capabilities of SPIR-V need, such as
    /// `"SPV_KHR_shader_clock"` and `"ShaderClockKHR"`. A shader that needs any other is refused, with the names to pass
    /// here. For `VK_KHR_spirv_1_4`, pass `"SPIR-V 1.4"`.
    pub fn allow_spirv(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.allowed_spirv.extend(names.into_iter().map(Into::into));
        self
    }

    /// Fills a job's scratch with garbage before every run, so that tests catch a kernel that
    /// relies on what an [uninitialized transient](crate::Graph::uninitialized_transient) held. It costs time, and adds barriers.
    pub fn poison_scratch(self, enabled: bool) -> Self {
        Self { poison_scratch: enabled, ..self }
    }
}

impl fmt::Debug for DeviceOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceOptions")
            .field("queue", &self.queue.is_some())
            .field("allocator", &self.allocator.is_some())
            .field("pipeline_cache", &self.pipeline_cache)
            .field("debug_utils", &self.debug_utils)
            .field("vulkan", &self.vulkan)
            .field("features", &self.features)
            .field("allowed_spirv", &self.allowed_spirv)
            .field("poison_scratch", &self.poison_scratch)
            .finish()
    }
}

/// The Vulkan handles behind a [`Gpu`](crate::Gpu). Don't destroy those of a headless one.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Handles<'a> {
    /// The instance.
    pub instance: &'a ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: &'a ash::Device,
    /// The queue family that command buffers must be for.
    pub queue_family: u32,
    /// The queue, if there is one. Hold the lock while you use it.
    pub queue: Option<&'a Arc<Mutex<vk::Queue>>>,
}

impl fmt::Debug for Handles<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handles")
            .field("device", &self.device.handle())
            .field("queue_family", &self.queue_family)
            .finish_non_exhaustive()
    }
}

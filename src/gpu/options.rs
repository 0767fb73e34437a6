//! What a host lends with its device, and what it can ask back.

use std::fmt;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::Allocator;
use super::headless::OwnedDevice;

/// What you lend to [`Gpu::from_raw`](crate::Gpu::from_raw) besides the device. All of it is optional.
#[derive(Default)]
#[must_use]
pub struct DeviceOptions {
    pub(super) queue: Option<Arc<Mutex<vk::Queue>>>,
    pub(super) allocator: Option<Box<dyn Allocator>>,
    pub(super) pipeline_cache: vk::PipelineCache,
    pub(super) debug_utils: bool,
    pub(super) float_controls: bool,
    pub(super) allowed_spirv: Vec<String>,
    pub(super) poison_scratch: bool,
    #[cfg(feature = "unstable-tuning")]
    pub(super) inspector: Option<super::inspect::Inspector>,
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

    /// Lets ashsift's shaders and your kernels ask that floats keep their NaNs, infinities and
    /// negative zeros, where the device can promise that. The former also ask to round to the nearest. Metal's
    /// compiler otherwise assumes that there are none. The device must have
    /// `VK_KHR_shader_float_controls` enabled, or it and the instance be for Vulkan 1.2 or later.
    pub fn float_controls(self, enabled: bool) -> Self {
        Self { float_controls: enabled, ..self }
    }

    /// Lets kernels use these SPIR-V extensions and capabilities, such as `"SPV_KHR_shader_clock"` and
    /// `"ShaderClockKHR"`. The device must have what each needs enabled. A kernel that needs any
    /// other is refused, with the names to pass here.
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
            .field("float_controls", &self.float_controls)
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

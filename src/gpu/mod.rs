//! The device, borrowed or headless: its memory, buffers, submissions and caches.

mod barrier;
mod blocks;
mod buffer;
mod buffer_view;
mod bundle;
mod cache;
mod device;
mod enabled;
mod generated;
#[cfg(feature = "shaderc")]
mod glslang;
mod headless;
mod image;
#[cfg(feature = "unstable-tuning")]
mod inspect;
mod kind;
mod limits;
mod memory;
mod options;
mod patch;
mod pipeline;
mod profiles;
mod samplers;
mod shared_bytes;
mod storage;
mod submitter;
pub(crate) mod transfer;
mod unroll;
mod validation;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

pub(crate) use self::barrier::VulkanBarrier;
pub use self::buffer::{Buffer, BufferOptions};
pub use self::bundle::Bundle;
pub(crate) use self::device::{Check, Device, Owned, lock};
pub use self::headless::HeadlessOptions;
pub use self::image::Image;
#[cfg(feature = "unstable-tuning")]
pub use self::inspect::Inspected;
pub use self::memory::{Allocation, AllocationRequest, Allocator, MemoryLocation};
pub use self::options::{DeviceOptions, Handles};
pub(crate) use self::pipeline::Pipeline;
use self::pipeline::Pipelines;
pub(crate) use self::samplers::SamplerPair;
use self::samplers::Samplers;
pub(crate) use self::storage::Storage;
pub(crate) use self::submitter::Submitter;
pub use self::validation::ValidationLog;
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::features::Features;
use crate::graph::{Code, Shader};
use crate::tuning::Profile;

/// A Vulkan device, with ashsift's memory and pipelines on it.
///
/// Make one with [`headless`](Self::headless), or borrow your renderer's with
/// [`from_raw`](Self::from_raw). Clones are cheap and share everything. Whatever is made from a
/// `Gpu` keeps it alive, so things can be dropped in any order.
#[derive(Clone)]
pub struct Gpu {
    pipelines: Arc<Pipelines>,
    samplers: Arc<Samplers>,
    bundle: Option<Arc<Bundle>>,
    pub(crate) device: Arc<Device>,
    capabilities: Arc<Capabilities>,
    /// If a profile has been lent, one that undoes it.
    unprofiled: Option<Arc<Profile>>,
}

/// What a [`Gpu`] holds and has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Allocations that are alive now.
    pub allocations: u64,
    /// The bytes in those.
    pub allocated_bytes: u64,
    /// Allocations that have ever been made.
    pub allocations_made: u64,
    /// Pipelines that the cache holds now.
    pub cached_pipelines: u64,
    /// Pipelines that have ever been created.
    pub pipelines_created: u64,
    /// GLSL sources that have ever been compiled at run time.
    pub shaders_compiled: u64,
    /// Queue submissions that have ever been made, uploads and read-backs included.
    pub submissions: u64,
}

impl Gpu {
    /// Borrows a device that you created. `docs/embedding.md` has the whole contract.
    ///
    /// The device needs no feature or extension. ashsift never destroys it, and never waits for
    /// it or for a queue to go idle.
    ///
    /// # Errors
    /// If the device is below the floor: Vulkan 1.1, with basic, ballot and arithmetic subgroup
    /// operations in compute shaders and 16 storage buffers in a stage. Also if `queue_family`
    /// cannot compute, or the device lacks the version that `options` states.
    ///
    /// # Safety
    /// - `instance` was created for Vulkan 1.1 or later, and `device` from its `physical_device`.
    /// - If `device` has `vulkanMemoryModel` enabled, it has `vulkanMemoryModelDeviceScope` too.
    /// - These, and all that `options` lends, stay valid until the `Gpu` and everything made from
    ///   it have been dropped.
    /// - What `options` says is true: see each of its methods.
    pub unsafe fn from_raw(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        queue_family: u32,
        options: DeviceOptions,
    ) -> Result<Self> {
        // SAFETY: the caller's promises are the ones that `Device::new` asks for.
        let device = Arc::new(unsafe { Device::new(instance, physical_device, device, queue_family, options) }?);
        let capabilities = Arc::new(device.limits.capabilities);
        Ok(Self {
            capabilities,
            pipelines: Arc::default(),
            samplers: Arc::default(),
            bundle: None,
            unprofiled: None,
            device,
        })
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.device.limits.name
    }

    /// The features that the device is known to have enabled.
    pub fn features(&self) -> Features {
        self.device.enabled.known()
    }

    /// The limits to build graphs for.
    pub fn capabilities(&self) -> Capabilities {
        *self.capabilities
    }

    /// Another handle to the same device, whose limits are lowered to `capabilities`. Tests use
    /// it to run code that asks the `Gpu` for its limits as it would on a smaller device.
    ///
    /// # Errors
    /// If a limit would be raised, or they are tuned for a device whose shaders this one cannot run.
    pub fn with_capabilities(&self, capabilities: Capabilities) -> Result<Self> {
        self.check_runs(&capabilities)?;
        Ok(Self { capabilities: Arc::new(capabilities), ..self.clone() })
    }

    /// Whether a graph that was built for `capabilities` can run here.
    pub(crate) fn check_runs(&self, capabilities: &Capabilities) -> Result<()> {
        let has_long_loops = !capabilities.cuts_loops || capabilities.tuning.has_long_loops();
        if self.device.limits.capabilities.cuts_loops && has_long_loops {
            return Err(Error::invalid(
                "the capabilities are tuned for a GPU, with loops that a CPU driver may cut short; start from Gpu::capabilities",
            ));
        }
        capabilities.check_within(&self.capabilities)
    }

    /// Counts of memory, pipelines and submissions.
    pub fn stats(&self) -> Stats {
        let counters = &self.device.counters;
        Stats {
            allocations: counters.allocations.load(Ordering::Relaxed),
            allocated_bytes: counters.allocated_bytes.load(Ordering::Relaxed),
            allocations_made: counters.allocations_made.load(Ordering::Relaxed),
            cached_pipelines: self.pipelines.len() as u64,
            pipelines_created: counters.pipelines_created.load(Ordering::Relaxed),
            shaders_compiled: counters.shaders_compiled.load(Ordering::Relaxed),
            submissions: counters.submissions.load(Ordering::Relaxed),
        }
    }

    /// The validation layers' messages, if [`HeadlessOptions::validation`] turned them on.
    pub fn validation_log(&self) -> Option<ValidationLog> {
        self.device.owner.as_ref()?.validation_log()
    }

    /// The Vulkan handles behind this `Gpu`.
    pub fn raw_handles(&self) -> Handles<'_> {
        let device = &*self.device;
        Handles {
            instance: &device.instance,
            physical_device: device.physical,
            device: &device.raw,
            queue_family: device.queue_family,
            queue: device.queue.as_ref(),
        }
    }

    /// Whether both are handles to one `Gpu`.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.device, &other.device)
    }

    /// The shader's pipeline, from the cache if it is there. `label` names it if it is new and
    /// has no name of its own.
    pub(crate) fn pipeline(&self, shader: &Arc<Shader>, label: &str) -> Result<Arc<Pipeline>> {
        let bundled = match (&shader.code, &self.bundle) {
            (Code::Glsl(glsl), Some(bundle)) if glsl.is_kernel() => Some(bundle.find(glsl, label)?),
            _ => None,
        };
        self.pipelines.get(&self.device, shader, label, bundled)
    }

    /// Whether the cache has it, or another thread is making it.
    pub(crate) fn has_pipeline(&self, shader: &Arc<Shader>) -> bool {
        self.pipelines.has(shader)
    }

    pub(crate) fn samplers(&self) -> Result<SamplerPair> {
        self.samplers.get(&self.device)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu").field("name", &self.name()).finish_non_exhaustive()
    }
}

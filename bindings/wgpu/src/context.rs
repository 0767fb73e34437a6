//! [`Context`].

use ashsift::raw::DeviceOptions;
use ashsift::raw::ash::{ext, vk};
use ashsift::{Error, Features, Gpu, Program, Result, SharedScratch};
use wgpu::hal::api::Vulkan;

use crate::binding::Announcer;
use crate::job::Job;

/// The features of wgpu's that make it enable each of ashsift's, any one being enough.
const FEATURES: [(wgpu::Features, Features); 7] = {
    use wgpu::Features as Wgpu;
    [
        (Wgpu::SHADER_I16, Features::INT16),
        (Wgpu::SHADER_INT64, Features::INT64),
        (Wgpu::SHADER_F16, Features::FLOAT16),
        (Wgpu::SHADER_F64, Features::FLOAT64),
        (Wgpu::SHADER_I16.union(Wgpu::SHADER_F16), Features::STORAGE_16BIT),
        (Wgpu::SHADER_INT64_ATOMIC_ALL_OPS.union(Wgpu::SHADER_INT64_ATOMIC_MIN_MAX), Features::INT64_ATOMICS),
        (Wgpu::SHADER_FLOAT32_ATOMIC, Features::FLOAT_ATOMICS),
    ]
};

/// ashsift on a wgpu device. Clones share it, and it keeps the device alive.
#[derive(Clone, Debug)]
pub struct Context {
    gpu: Gpu,
    announcer: Announcer,
}

impl Context {
    /// Borrows `device`, with the shader features that it has enabled. The queue stays wgpu's alone.
    ///
    /// # Errors
    /// If the device is on another backend than Vulkan, or is below [ashsift's floor](Gpu::from_raw).
    ///
    /// # Safety
    /// For every [`Job`] that comes from this context:
    /// - The two command buffers of a [recording](Job::record) go into one `Queue::submit`, in their order and with
    ///   nothing between them, or both are dropped.
    /// - Its buffers come from the device's own `wgpu::Instance`, since wgpu cannot tell another instance's from its
    ///   own. No other thread destroys one during a call of the job.
    /// - Each [use that its graph declares](ashsift::Graph::declare_use) includes `Use::COMPUTE`. None has to be declared.
    /// - If its graph holds an [`ashsift::Buffer`], you neither read nor write that while a run is in flight.
    pub unsafe fn new(device: &wgpu::Device) -> Result<Self> {
        // SAFETY: the handles are only borrowed, and nothing here destroys them.
        let hal = unsafe { device.as_hal::<Vulkan>() }.ok_or_else(|| {
            Error::invalid(format!(
                "ashsift needs wgpu's Vulkan backend, but the device is on {:?}; create the instance with Backends::VULKAN",
                device.adapter_info().backend
            ))
        })?;
        let (shared, physical) = (hal.shared_instance(), hal.raw_physical_device());
        let instance = shared.raw_instance();
        // SAFETY: the physical device is this instance's.
        let supported = unsafe { instance.get_physical_device_properties(physical) }.api_version;
        // wgpu asks for 1.3, however new the loader is.
        let minor = vk::api_version_minor(supported.min(shared.instance_api_version())).min(3);
        if minor == 0 {
            return Err(Error::invalid("ashsift needs Vulkan 1.1, but the device or its loader has only 1.0"));
        }

        let enabled = FEATURES.iter().filter(|row| device.features().intersects(row.0));
        let features: Features = enabled.map(|row| row.1).collect();
        let options = DeviceOptions::new()
            .vulkan(1, minor)
            .features(features)
            .debug_utils(shared.extensions().contains(&ext::debug_utils::NAME))
            .keep_alive(device.clone());
        // SAFETY: the handles belong together, are for Vulkan 1.1 or later, and live as long as the clone in `options`,
        // which states only what wgpu has enabled. wgpu enables the memory model only together with its device scope.
        let gpu = unsafe { Gpu::from_raw(instance, physical, hal.raw_device(), hal.queue_family_index(), options) }?;
        Ok(Self { gpu, announcer: Announcer::new(device)? })
    }

    /// What to build graphs and programs for. It has no queue, so it runs nothing by itself.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Makes a job, with one scratch for all its frames in flight.
    ///
    /// # Errors
    /// If the program was built for another `Gpu`, or memory runs out.
    pub fn job(&self, program: &Program) -> Result<Job> {
        self.jobs([program]).map(|[job]| job)
    }

    /// Like [`job`](Self::job) for each program, with one scratch between them all, of the largest one's size.
    pub fn jobs<const N: usize>(&self, programs: [&Program; N]) -> Result<[Job; N]> {
        let scratch = SharedScratch::new(&self.gpu, programs)?;
        Ok(programs.map(|program| Job::new(self.announcer.clone(), program.clone(), scratch.clone())))
    }
}

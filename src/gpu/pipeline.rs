//! Compiles shaders into pipelines, and caches both.

use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::cache::Cache;
use super::generated::{to_spirv, with_deep_stack};
use super::patch::FloatControls;
use super::shared_bytes::shared_bytes;
use super::{Device, Owned, patch, unroll};
use crate::abi::PUSH_WORDS;
use crate::error::{Error, Result};
use crate::graph::{Access, Code, Glsl, ImageAccess, ImageSlot, Shader, Slot};

/// Programs keep their own pipelines alive, so these bound only what is kept for later.
const CACHED_PIPELINES: usize = 512;
const CACHED_MODULES: usize = 256;

pub(crate) struct Pipeline {
    pub pipeline: Owned<vk::Pipeline>,
    pub layout: Owned<vk::PipelineLayout>,
    /// For each set from 0 up to the highest that the shader uses.
    pub set_layouts: Vec<Owned<vk::DescriptorSetLayout>>,
    /// 0 unless it is a kernel's.
    pub shared_bytes: u64,
}

#[derive(Default)]
pub(super) struct Pipelines {
    pipelines: Cache<Arc<Shader>, Arc<Pipeline>, CACHED_PIPELINES>,
    /// SPIR-V by its source, which pipelines with different constants share.
    modules: Cache<Arc<Glsl>, Arc<[u32]>, CACHED_MODULES>,
}

impl Pipelines {
    pub fn len(&self) -> usize {
        self.pipelines.len()
    }

    pub fn has(&self, shader: &Arc<Shader>) -> bool {
        self.pipelines.has(shader)
    }

    /// `bundled` is the module of a kernel that is not to be compiled.
    pub fn get(
        &self,
        device: &Arc<Device>,
        shader: &Arc<Shader>,
        label: &str,
        bundled: Option<Arc<[u32]>>,
    ) -> Result<Arc<Pipeline>> {
        let make = || self.make(device, shader, label, bundled).map(Arc::new);
        self.pipelines
            .get_or_make(shader, || if let Code::Glsl(_) = shader.code { with_deep_stack(make) } else { make() })
    }

    fn make(
        &self,
        device: &Arc<Device>,
        shader: &Shader,
        label: &str,
        bundled: Option<Arc<[u32]>>,
    ) -> Result<Pipeline> {
        let (words, entry, name): (Arc<[u32]>, &str, &str) = match &shader.code {
            Code::Builtin(module) => {
                let words = module.spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes);
                (words.collect(), "main", module.name)
            }
            Code::Glsl(glsl) => {
                let compile =
                    || to_spirv(glsl).inspect(|_| _ = device.counters.shaders_compiled.fetch_add(1, Ordering::Relaxed));
                let words = bundled.map_or_else(|| self.modules.get_or_make(glsl, compile), Ok)?;
                device.enabled.check_glsl(&words).map_err(Error::shader)?;
                (words, "main", label)
            }
            Code::Spirv { words, entry } => {
                device.enabled.check_spirv(words).map_err(Error::shader)?;
                (words.clone(), entry, label)
            }
        };
        // A kernel keeps GLSL's own arithmetic. Asking for its rounding costs one on pixels 8% on an H100.
        let is_kernel = matches!(&shader.code, Code::Glsl(glsl) if glsl.is_kernel());
        let floats = FloatControls { rounds_to_even: device.floats.rounds_to_even && !is_kernel, ..device.floats };
        let words = if shader.takes_shifts() { patch::apply(&words, floats).into() } else { words };
        let words = if device.limits.unrolls || !shader.takes_shifts() { words } else { unroll::without_hints(&words) };
        let shared_bytes = if is_kernel { shared_bytes(&words) } else { 0 };
        device.limits.capabilities.check_shared_bytes(shared_bytes)?;
        Ok(Pipeline { shared_bytes, ..Pipeline::new(device, shader, &words, entry, name)? })
    }
}

impl Pipeline {
    pub fn descriptor_type(slot: &Slot) -> vk::DescriptorType {
        if slot.access == Access::Uniform {
            vk::DescriptorType::UNIFORM_BUFFER
        } else {
            vk::DescriptorType::STORAGE_BUFFER
        }
    }

    pub fn image_descriptor_type(slot: &ImageSlot) -> vk::DescriptorType {
        match slot.access {
            ImageAccess::Combined => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            ImageAccess::Sampled => vk::DescriptorType::SAMPLED_IMAGE,
            ImageAccess::Sampler => vk::DescriptorType::SAMPLER,
            ImageAccess::Stored(_) => vk::DescriptorType::STORAGE_IMAGE,
        }
    }

    fn new(device: &Arc<Device>, shader: &Shader, words: &[u32], entry: &str, name: &str) -> Result<Self> {
        let sets = shader.sets() as u32;
        let set_layouts = (0..sets).map(|set| set_layout(device, shader, set, name)).collect::<Result<Vec<_>>>()?;

        // A user's shader may take any number of push constants, and a range may be larger.
        let push_bytes =
            if shader.takes_shifts() { PUSH_WORDS as u32 * 4 } else { device.limits.capabilities.push_bytes & !3 };
        let push_ranges =
            [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::COMPUTE, offset: 0, size: push_bytes }];
        let handles: Vec<_> = set_layouts.iter().map(|layout| layout.handle).collect();
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&handles).push_constant_ranges(&push_ranges);
        // SAFETY: the sets, their bindings and the range are within the device's limits, which
        // the graph was checked against.
        let layout = device.own(unsafe { device.raw.create_pipeline_layout(&info, None) }, name)?;

        // SAFETY: the words come from shaderc, or from a user who promised that they are valid.
        let module = device.own(
            unsafe { device.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) },
            name,
        )?;
        let entry = CString::new(entry)
            .map_err(|_| Error::invalid(format!("the entry point {entry:?} holds a NUL character")))?;
        let values: Vec<u32> = shader.constants.iter().map(|constant| constant.1).collect();
        let places: Vec<_> = (0..)
            .zip(&shader.constants)
            .map(|(index, constant)| vk::SpecializationMapEntry { constant_id: constant.0, offset: index * 4, size: 4 })
            .collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&places).data(bytemuck::cast_slice(&values));
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module.handle)
            .name(&entry)
            .specialization_info(&specialization);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.handle);
        #[cfg(feature = "unstable-tuning")]
        let info = device.inspector.as_ref().map_or(info, |inspector| info.flags(inspector.flags()));
        // SAFETY: the layout covers the shader's bindings, and the host's cache, if any, does its
        // own locking. The one pipeline is null if the call fails, so nothing leaks.
        let created = unsafe { device.raw.create_compute_pipelines(device.pipeline_cache, &[info], None) };
        let pipeline = device.own(created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error), name)?;
        #[cfg(feature = "unstable-tuning")]
        if let Some(inspector) = &device.inspector {
            // SAFETY: the pipeline was created with its flags.
            unsafe { inspector.note(pipeline.handle, name, words, &shader.constants) }?;
        }

        device.counters.pipelines_created.fetch_add(1, Ordering::Relaxed);
        Ok(Self { pipeline, layout, set_layouts, shared_bytes: 0 })
    }
}

fn set_layout(device: &Arc<Device>, shader: &Shader, set: u32, name: &str) -> Result<Owned<vk::DescriptorSetLayout>> {
    let binding = |(_, binding, kind)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    let buffers = shader.slots.iter().map(|slot| (slot.set, slot.binding, Pipeline::descriptor_type(slot)));
    let images = shader.images.iter().map(|slot| (slot.set, slot.binding, Pipeline::image_descriptor_type(slot)));
    let bindings: Vec<_> = buffers.chain(images).filter(|slot| slot.0 == set).map(binding).collect();
    // SAFETY: a shader lists each of its bindings once.
    device.own(
        unsafe {
            device
                .raw
                .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None)
        },
        name,
    )
}

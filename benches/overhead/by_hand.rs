//! The chain of copies in plain Vulkan, with nothing checked and all that can be prepared.

use anyhow::Result;
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use ashsift_support::vulkan::{Context, Owned};

use crate::chain::{BYTES, DISPATCHES, RANGES, Recorder, WORDS};

const COPY: &str = "#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
layout(push_constant) uniform Push { uint len; };
void main() {
    if (gl_GlobalInvocationID.x < len) target[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x];
}";

const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

pub struct ByHand<'a> {
    context: &'a Context,
    sets: Vec<vk::DescriptorSet>,
    pipeline: Owned<'a, vk::Pipeline>,
    layout: Owned<'a, vk::PipelineLayout>,
    _pool: Owned<'a, vk::DescriptorPool>,
    _set_layout: Owned<'a, vk::DescriptorSetLayout>,
}

impl<'a> ByHand<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let spirv =
            shaderc::Compiler::new()?.compile_into_spirv(COPY, shaderc::ShaderKind::Compute, "copy", "main", None)?;
        let (device, module) = (&context.device, context.shader(spirv.as_binary())?);
        let binding =
            vk::DescriptorSetLayoutBinding::default().descriptor_type(STORAGE).descriptor_count(1).stage_flags(COMPUTE);
        let bindings = [binding.binding(0), binding.binding(1)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the bindings differ.
        let set_layout = context.own(
            unsafe { device.create_descriptor_set_layout(&info, None) },
            ash::Device::destroy_descriptor_set_layout,
        )?;

        let (set_layouts, push) =
            ([set_layout.handle; DISPATCHES], [vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size: 4 }]);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts[..1]).push_constant_ranges(&push);
        // SAFETY: one set and one word are within every device's limits.
        let layout =
            context.own(unsafe { device.create_pipeline_layout(&info, None) }, ash::Device::destroy_pipeline_layout)?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(module.handle).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.handle);
        // SAFETY: the layout is the shader's.
        let pipeline = context
            .own_pipeline(unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) })?;

        let sizes = [vk::DescriptorPoolSize { ty: STORAGE, descriptor_count: 2 * DISPATCHES as u32 }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(DISPATCHES as u32).pool_sizes(&sizes);
        // SAFETY: no size is 0.
        let pool =
            context.own(unsafe { device.create_descriptor_pool(&info, None) }, ash::Device::destroy_descriptor_pool)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.handle).set_layouts(&set_layouts);
        // SAFETY: the pool was sized for these.
        let sets = unsafe { device.allocate_descriptor_sets(&info) }?;
        Ok(Self { context, sets, pipeline, layout, _pool: pool, _set_layout: set_layout })
    }
}

impl Recorder for ByHand<'_> {
    unsafe fn rebind(&mut self, buffer: vk::Buffer, offsets: &[u64; RANGES]) -> Result<()> {
        let infos = offsets.map(|offset| vk::DescriptorBufferInfo { buffer, offset, range: BYTES });
        let writes: [_; 2 * DISPATCHES] = std::array::from_fn(|write| {
            let (copy, binding) = (write / 2, write % 2);
            let write = vk::WriteDescriptorSet::default().dst_set(self.sets[copy]).dst_binding(binding as u32);
            write.descriptor_type(STORAGE).buffer_info(std::slice::from_ref(&infos[copy + binding]))
        });
        // SAFETY: the caller's promise, and the offsets are multiples of 256.
        unsafe { self.context.device.update_descriptor_sets(&writes, &[]) };
        Ok(())
    }

    unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result<()> {
        let (context, device, layout) = (self.context, &self.context.device, self.layout.handle);
        let written = (Stage::COMPUTE_SHADER, Access::SHADER_WRITE);
        // SAFETY: the caller's promise, and the sets and the constant suit the pipeline.
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, self.pipeline.handle);
            for (copy, &set) in self.sets.iter().enumerate() {
                let first_writes = if copy == 0 { Access::SHADER_WRITE } else { Access::empty() };
                context.barrier(commands, written, (Stage::COMPUTE_SHADER, Access::SHADER_READ | first_writes));
                device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &[set], &[]);
                device.cmd_push_constants(commands, layout, COMPUTE, 0, &(WORDS as u32).to_ne_bytes());
                device.cmd_dispatch(commands, 1, 1, 1);
            }
            context.barrier(commands, written, (Stage::HOST, Access::HOST_READ));
        }
        Ok(())
    }
}

//! vulkano's own passes, which know nothing of ashsift.

use std::sync::Arc;

use anyhow::{Context, Result};
use shaderc::ShaderKind;
use vulkano::buffer::Subbuffer;
use vulkano::command_buffer::{
    AutoCommandBufferBuilder, CommandBufferUsage, CopyImageToBufferInfo, DrawIndirectCommand, PrimaryAutoCommandBuffer,
    RenderPassBeginInfo,
};
use vulkano::descriptor_set::allocator::StandardDescriptorSetAllocator;
use vulkano::descriptor_set::{DescriptorSet, WriteDescriptorSet};
use vulkano::device::Device;
use vulkano::format::{ClearValue, Format};
use vulkano::image::view::ImageView;
use vulkano::image::{Image, ImageCreateInfo, ImageUsage};
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::graphics::GraphicsPipelineCreateInfo;
use vulkano::pipeline::graphics::color_blend::ColorBlendState;
use vulkano::pipeline::graphics::input_assembly::{InputAssemblyState, PrimitiveTopology};
use vulkano::pipeline::graphics::vertex_input::{
    VertexInputAttributeDescription, VertexInputBindingDescription, VertexInputRate, VertexInputState,
};
use vulkano::pipeline::graphics::viewport::{Viewport, ViewportState};
use vulkano::pipeline::layout::PipelineDescriptorSetLayoutCreateInfo;
use vulkano::pipeline::{
    ComputePipeline, GraphicsPipeline, PipelineBindPoint, PipelineLayout, PipelineShaderStageCreateInfo,
};
use vulkano::render_pass::{Framebuffer, FramebufferCreateInfo, RenderPass};
use vulkano::shader::{ShaderModule, ShaderModuleCreateInfo};

use crate::host::Host;
use crate::{KEYS, SIDE};

const FILL: &str = "
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Keys { uint keys[]; };
    layout(binding = 1) buffer Flags { uint flags[]; };
    void main() {
        uint index = gl_GlobalInvocationID.x, key = (index + 1) * 2654435761u;
        keys[index] = key;
        flags[index] = uint(key % 3 == 0);
    }";
/// The nth instance colours the nth pixel with its key.
const PLACE: &str = "
    layout(location = 0) in uint key;
    layout(location = 0) flat out uint colour;
    void main() {
        gl_Position = vec4((vec2(gl_InstanceIndex % SIDE, gl_InstanceIndex / SIDE) + 0.5) / SIDE * 2 - 1, 0, 1);
        gl_PointSize = 1;
        colour = key;
    }";
const PAINT: &str = "
    layout(location = 0) flat in uint colour;
    layout(location = 0) out uint pixel;
    void main() { pixel = colour; }";

/// Writes the keys, and flags those that are to be drawn.
pub fn fill(host: &Host, keys: &Subbuffer<[u32]>, flags: &Subbuffer<[u32]>) -> Result<Arc<PrimaryAutoCommandBuffer>> {
    let device = host.queue.device();
    let stage = compile(device, ShaderKind::Compute, FILL)?;
    let layout = PipelineDescriptorSetLayoutCreateInfo::from_stages([&stage]);
    let layout = PipelineLayout::new(device.clone(), layout.into_pipeline_layout_create_info(device.clone())?)?;
    let pipeline =
        ComputePipeline::new(device.clone(), None, ComputePipelineCreateInfo::stage_layout(stage, layout.clone()))?;
    let sets = Arc::new(StandardDescriptorSetAllocator::new(device.clone(), Default::default()));
    let writes = [WriteDescriptorSet::buffer(0, keys.clone()), WriteDescriptorSet::buffer(1, flags.clone())];
    let set = DescriptorSet::new(sets, layout.set_layouts()[0].clone(), writes, [])?;

    let mut commands = begin(host)?;
    commands.bind_pipeline_compute(pipeline)?.bind_descriptor_sets(PipelineBindPoint::Compute, layout, 0, set)?;
    // SAFETY: each invocation writes one element of its own, and both buffers hold them all.
    unsafe { commands.dispatch([KEYS as u32 / 64, 1, 1]) }?;
    Ok(commands.build()?)
}

/// Draws as many of `keys` as `command` says, a pixel each, and copies the picture to `pixels`.
pub fn draw(
    host: &Host,
    keys: &Subbuffer<[u32]>,
    command: &Subbuffer<[DrawIndirectCommand]>,
    pixels: &Subbuffer<[u32]>,
) -> Result<Arc<PrimaryAutoCommandBuffer>> {
    let (device, format) = (host.queue.device(), Format::R32_UINT);
    let usage = ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_SRC;
    let info = ImageCreateInfo { format, extent: [SIDE, SIDE, 1], usage, ..Default::default() };
    let picture = Image::new(host.memory.clone(), info, Default::default())?;
    let pass = vulkano::single_pass_renderpass!(
        device.clone(),
        attachments: { picture: { format: format, samples: 1, load_op: Clear, store_op: Store } },
        pass: { color: [picture], depth_stencil: {} },
    )?;
    let attachments = vec![ImageView::new_default(picture.clone())?];
    let target = Framebuffer::new(pass.clone(), FramebufferCreateInfo { attachments, ..Default::default() })?;
    let clear_values = vec![Some(ClearValue::Uint([0; 4]))];

    let mut commands = begin(host)?;
    commands
        .begin_render_pass(
            RenderPassBeginInfo { clear_values, ..RenderPassBeginInfo::framebuffer(target) },
            Default::default(),
        )?
        .bind_pipeline_graphics(points(device, pass)?)?
        .bind_vertex_buffers(0, keys.clone())?;
    // SAFETY: the command counts no more instances than there are keys.
    unsafe { commands.draw_indirect(command.clone()) }?;
    commands.end_render_pass(Default::default())?;
    commands.copy_image_to_buffer(CopyImageToBufferInfo::image_buffer(picture, pixels.clone()))?;
    Ok(commands.build()?)
}

fn points(device: &Arc<Device>, pass: Arc<RenderPass>) -> Result<Arc<GraphicsPipeline>> {
    let stages = vec![compile(device, ShaderKind::Vertex, PLACE)?, compile(device, ShaderKind::Fragment, PAINT)?];
    let input_rate = VertexInputRate::Instance { divisor: 1 };
    let keys = VertexInputState::new()
        .binding(0, VertexInputBindingDescription { stride: 4, input_rate, ..Default::default() })
        .attribute(0, VertexInputAttributeDescription { format: Format::R32_UINT, ..Default::default() });
    let viewport = Viewport { extent: [SIDE as f32; 2], ..Default::default() };
    let info = GraphicsPipelineCreateInfo {
        stages: stages.into(),
        vertex_input_state: Some(keys),
        input_assembly_state: Some(InputAssemblyState { topology: PrimitiveTopology::PointList, ..Default::default() }),
        viewport_state: Some(ViewportState { viewports: [viewport].into(), ..Default::default() }),
        rasterization_state: Some(Default::default()),
        multisample_state: Some(Default::default()),
        color_blend_state: Some(ColorBlendState::with_attachment_states(1, Default::default())),
        subpass: Some(pass.first_subpass().into()),
        ..GraphicsPipelineCreateInfo::layout(PipelineLayout::new(device.clone(), Default::default())?)
    };
    Ok(GraphicsPipeline::new(device.clone(), None, info)?)
}

fn compile(device: &Arc<Device>, kind: ShaderKind, source: &str) -> Result<PipelineShaderStageCreateInfo> {
    let source = format!("#version 450\nconst int SIDE = {SIDE};\n{source}");
    let code = shaderc::Compiler::new()?.compile_into_spirv(&source, kind, "shader", "main", None)?;
    // SAFETY: shaderc gives valid SPIR-V.
    let module = unsafe { ShaderModule::new(device.clone(), ShaderModuleCreateInfo::new(code.as_binary())) }?;
    Ok(PipelineShaderStageCreateInfo::new(module.entry_point("main").context("the shader has no main")?))
}

fn begin(host: &Host) -> Result<AutoCommandBufferBuilder<PrimaryAutoCommandBuffer>> {
    let (allocator, family) = (host.commands.clone(), host.queue.queue_family_index());
    Ok(AutoCommandBufferBuilder::primary(allocator, family, CommandBufferUsage::OneTimeSubmit)?)
}

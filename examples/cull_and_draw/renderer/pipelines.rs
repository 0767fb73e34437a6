//! The two graphics pipelines.

use std::mem::offset_of;

use anyhow::Result;
use ash::vk;
use ashsift_support::vulkan::{Context, Owned};
use glam::Vec3;
use shaderc::ShaderKind;

use super::target::SAMPLES;
use crate::scene::{self, Camera, Rock};

pub const STAGES: vk::ShaderStageFlags =
    vk::ShaderStageFlags::from_raw(vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw());

pub struct Pipelines<'a> {
    pub sky: Owned<'a, vk::Pipeline>,
    pub rocks: Owned<'a, vk::Pipeline>,
    pub layout: Owned<'a, vk::PipelineLayout>,
}

impl<'a> Pipelines<'a> {
    pub fn new(context: &'a Context, pass: vk::RenderPass) -> Result<Self> {
        let camera = [vk::PushConstantRange { stage_flags: STAGES, offset: 0, size: size_of::<Camera>() as u32 }];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&camera);
        // SAFETY: the camera is smaller than the 128 bytes that every device has.
        let created = unsafe { context.device.create_pipeline_layout(&info, None) };
        let layout = context.own(created, ash::Device::destroy_pipeline_layout)?;

        let buffers = [
            (0, size_of::<Vec3>(), vk::VertexInputRate::VERTEX),
            (1, size_of::<Rock>(), vk::VertexInputRate::INSTANCE),
        ]
        .map(|(binding, stride, input_rate)| vk::VertexInputBindingDescription {
            binding,
            stride: stride as u32,
            input_rate,
        });
        let attributes = [
            (0, 0, vk::Format::R32G32B32_SFLOAT, 0),
            (1, 1, vk::Format::R32G32B32A32_SFLOAT, offset_of!(Rock, center)),
            (2, 1, vk::Format::R32G32B32_SFLOAT, offset_of!(Rock, color)),
            (3, 1, vk::Format::R32_UINT, offset_of!(Rock, seed)),
        ]
        .map(|(location, binding, format, at)| vk::VertexInputAttributeDescription {
            location,
            binding,
            format,
            offset: at as u32,
        });
        let no_input = vk::PipelineVertexInputStateCreateInfo::default();
        let instances = no_input.vertex_binding_descriptions(&buffers).vertex_attribute_descriptions(&attributes);

        let base = vk::GraphicsPipelineCreateInfo::default().layout(layout.handle).render_pass(pass);
        let sky = [include_str!("../shaders/sky.vert"), include_str!("../shaders/sky.frag")];
        let rocks = [include_str!("../shaders/rock.vert"), include_str!("../shaders/rock.frag")];
        Ok(Self {
            sky: pipeline(context, base.vertex_input_state(&no_input), sky, false)?,
            rocks: pipeline(context, base.vertex_input_state(&instances), rocks, true)?,
            layout,
        })
    }
}

/// What is `solid` is tested for depth, and has its back faces culled. The sky writes its depth untested.
fn pipeline<'a>(
    context: &'a Context,
    base: vk::GraphicsPipelineCreateInfo<'_>,
    [vertex, fragment]: [&str; 2],
    solid: bool,
) -> Result<Owned<'a, vk::Pipeline>> {
    let prelude = format!("#version 450\n{}{}#line 1\n", scene::glsl(), include_str!("../shaders/common.glsl"));
    let compiler = shaderc::Compiler::new()?;
    let module = |kind, name, source| {
        context
            .shader(compiler.compile_into_spirv(&format!("{prelude}{source}"), kind, name, "main", None)?.as_binary())
    };
    let vertex = module(ShaderKind::Vertex, "vertex shader", vertex)?;
    let fragment = module(ShaderKind::Fragment, "fragment shader", fragment)?;
    let stages = [(vk::ShaderStageFlags::VERTEX, &vertex), (vk::ShaderStageFlags::FRAGMENT, &fragment)].map(
        |(stage, module)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.handle).name(c"main"),
    );

    let triangles = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let cull_mode = if solid { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE };
    let raster = vk::PipelineRasterizationStateCreateInfo::default().cull_mode(cull_mode).line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(SAMPLES);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
    let depth = depth.depth_compare_op(if solid { vk::CompareOp::LESS } else { vk::CompareOp::ALWAYS });
    let opaque = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
    let info = base.stages(&stages).input_assembly_state(&triangles).viewport_state(&viewport).dynamic_state(&dynamic);
    let info = info
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend);
    // SAFETY: the states suit the shaders and the render pass.
    context.own_pipeline(unsafe { context.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) })
}

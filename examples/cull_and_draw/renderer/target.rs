//! The images that are drawn to, and the render passes that do it.

use anyhow::Result;
use ash::vk::{
    self, AccessFlags as Access, ImageLayout as Layout, ImageUsageFlags as Usage, PipelineStageFlags as Stage,
};
use ashsift_support::vulkan::{Context, Image, Owned, image_info};

use super::PHASES;

pub const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;
const COLOR: vk::Format = vk::Format::R8G8B8A8_SRGB;
const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

pub struct Target<'a> {
    pub framebuffer: Owned<'a, vk::Framebuffer>,
    /// The first clears, and the second goes on from there.
    pub passes: [Owned<'a, vk::RenderPass>; PHASES],
    /// Colour samples, depth samples, and the picture that the colour is resolved to.
    images: [Image<'a>; 3],
    /// Each side is the picture's, rounded down to a power of two.
    pub pyramid: Image<'a>,
}

impl<'a> Target<'a> {
    pub fn new(context: &'a Context, size: vk::Extent2D) -> Result<Self> {
        let images = [
            Image::new(context, image_info(COLOR, size, Usage::COLOR_ATTACHMENT).samples(SAMPLES))?,
            Image::new(
                context,
                image_info(DEPTH, size, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED).samples(SAMPLES),
            )?,
            Image::new(context, image_info(COLOR, size, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC))?,
        ];
        let base = vk::Extent2D { width: 1 << size.width.ilog2(), height: 1 << size.height.ilog2() };
        let pyramid = image_info(vk::Format::R32_SFLOAT, base, Usage::STORAGE | Usage::SAMPLED);
        let pyramid =
            Image::new(context, pyramid.mip_levels(base.width.max(base.height).ilog2() + 1))?.into_general(context)?;

        let (passes, views) =
            ([render_pass(context, true)?, render_pass(context, false)?], images.each_ref().map(Image::view));
        let info = vk::FramebufferCreateInfo::default().render_pass(passes[0].handle).attachments(&views);
        let info = info.width(size.width).height(size.height).layers(1);
        // SAFETY: the views match the pass's attachments.
        let created = unsafe { context.device.create_framebuffer(&info, None) };
        Ok(Self { framebuffer: context.own(created, ash::Device::destroy_framebuffer)?, passes, images, pyramid })
    }

    /// After a pass it can be copied from.
    pub fn picture(&self) -> vk::Image {
        self.images[2].handle()
    }

    /// After a pass its layout is `GENERAL`.
    pub fn depth(&self) -> &Image<'a> {
        &self.images[1]
    }
}

fn render_pass(context: &Context, clears: bool) -> Result<Owned<'_, vk::RenderPass>> {
    let samples = |format, final_layout| vk::AttachmentDescription {
        format,
        samples: SAMPLES,
        load_op: if clears { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD },
        store_op: vk::AttachmentStoreOp::STORE,
        stencil_load_op: vk::AttachmentLoadOp::DONT_CARE,
        stencil_store_op: vk::AttachmentStoreOp::DONT_CARE,
        initial_layout: if clears { Layout::UNDEFINED } else { final_layout },
        final_layout,
        ..Default::default()
    };
    let picture = samples(COLOR, Layout::TRANSFER_SRC_OPTIMAL).samples(vk::SampleCountFlags::TYPE_1);
    let picture = picture.load_op(vk::AttachmentLoadOp::DONT_CARE);
    let (for_color, for_depth) = (Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::GENERAL);
    let attachments = [samples(COLOR, for_color), samples(DEPTH, for_depth), picture];
    let [color, depth, resolved] = [(0, for_color), (1, for_depth), (2, for_color)]
        .map(|(attachment, layout)| [vk::AttachmentReference { attachment, layout }]);
    let subpass = vk::SubpassDescription::default().color_attachments(&color).resolve_attachments(&resolved);
    let subpasses = [subpass.depth_stencil_attachment(&depth[0])];

    // The frames in flight share the images. None of this covers what ashsift does with the depths or its buffers.
    let drawing = Stage::COLOR_ATTACHMENT_OUTPUT | Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
    let writes = Access::COLOR_ATTACHMENT_WRITE | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    let dependency = vk::SubpassDependency::default().src_stage_mask(drawing).src_access_mask(writes);
    let dependencies = [
        dependency
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(drawing | Stage::TRANSFER)
            .dst_stage_mask(drawing)
            .dst_access_mask(writes | Access::COLOR_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_READ),
        dependency
            .dst_subpass(vk::SUBPASS_EXTERNAL)
            .dst_stage_mask(drawing | Stage::TRANSFER)
            .dst_access_mask(Access::TRANSFER_READ),
    ];
    let info =
        vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses).dependencies(&dependencies);
    // SAFETY: the subpass refers to the three attachments.
    context.own(unsafe { context.device.create_render_pass(&info, None) }, ash::Device::destroy_render_pass)
}

//! The images that are drawn to, and the render pass that does it.

use anyhow::Result;
use ash::vk::{
    self, AccessFlags as Access, ImageLayout as Layout, ImageUsageFlags as Usage, PipelineStageFlags as Stage,
};
use ashsift_support::vulkan::{Context, Memory, Owned};
use gpu_allocator::MemoryLocation;

pub const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;
const COLOR: vk::Format = vk::Format::R8G8B8A8_SRGB;
const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

pub struct Target<'a> {
    pub framebuffer: Owned<'a, vk::Framebuffer>,
    pub pass: Owned<'a, vk::RenderPass>,
    /// Colour samples, depth samples, and the picture that the colour is resolved to.
    images: [Image<'a>; 3],
}

struct Image<'a> {
    view: Owned<'a, vk::ImageView>,
    image: Owned<'a, vk::Image>,
    _memory: Memory<'a>,
}

impl<'a> Target<'a> {
    pub fn new(context: &'a Context, size: vk::Extent2D) -> Result<Self> {
        let images = [
            Image::new(context, size, COLOR, SAMPLES, Usage::COLOR_ATTACHMENT)?,
            Image::new(context, size, DEPTH, SAMPLES, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            Image::new(
                context,
                size,
                COLOR,
                vk::SampleCountFlags::TYPE_1,
                Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC,
            )?,
        ];
        let (pass, views) = (render_pass(context)?, images.each_ref().map(|image| image.view.handle));
        let info = vk::FramebufferCreateInfo::default().render_pass(pass.handle).attachments(&views);
        let info = info.width(size.width).height(size.height).layers(1);
        // SAFETY: the views match the pass's attachments.
        let created = unsafe { context.device.create_framebuffer(&info, None) };
        Ok(Self { framebuffer: context.own(created, ash::Device::destroy_framebuffer)?, pass, images })
    }

    /// After the pass it can be copied from.
    pub fn picture(&self) -> vk::Image {
        self.images[2].image.handle
    }
}

impl<'a> Image<'a> {
    fn new(
        context: &'a Context,
        size: vk::Extent2D,
        format: vk::Format,
        samples: vk::SampleCountFlags,
        usage: Usage,
    ) -> Result<Self> {
        let device = &context.device;
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).extent(size.into());
        let info = info.mip_levels(1).array_layers(1).samples(samples).usage(usage);
        let aspect_mask = if format == DEPTH { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let whole = vk::ImageSubresourceRange { aspect_mask, level_count: 1, layer_count: 1, ..Default::default() };
        let view = vk::ImageViewCreateInfo::default()
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(whole);
        // SAFETY: the image is new, and its memory meets its requirements.
        unsafe {
            let image = context.own(device.create_image(&info, None), ash::Device::destroy_image)?;
            let needs = device.get_image_memory_requirements(image.handle);
            let memory = Memory::new(&context.heap, needs, MemoryLocation::GpuOnly, false)?;
            device.bind_image_memory(image.handle, memory.place().0, memory.place().1)?;
            let view = context
                .own(device.create_image_view(&view.image(image.handle), None), ash::Device::destroy_image_view)?;
            Ok(Self { view, image, _memory: memory })
        }
    }
}

fn render_pass(context: &Context) -> Result<Owned<'_, vk::RenderPass>> {
    let samples = |format, final_layout| vk::AttachmentDescription {
        format,
        samples: SAMPLES,
        load_op: vk::AttachmentLoadOp::CLEAR,
        store_op: vk::AttachmentStoreOp::DONT_CARE,
        stencil_load_op: vk::AttachmentLoadOp::DONT_CARE,
        stencil_store_op: vk::AttachmentStoreOp::DONT_CARE,
        final_layout,
        ..Default::default()
    };
    let picture = samples(COLOR, Layout::TRANSFER_SRC_OPTIMAL).samples(vk::SampleCountFlags::TYPE_1);
    let picture = picture.load_op(vk::AttachmentLoadOp::DONT_CARE).store_op(vk::AttachmentStoreOp::STORE);
    let (for_color, for_depth) = (Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
    let attachments = [samples(COLOR, for_color), samples(DEPTH, for_depth), picture];
    let [color, depth, resolved] = [(0, for_color), (1, for_depth), (2, for_color)]
        .map(|(attachment, layout)| [vk::AttachmentReference { attachment, layout }]);
    let subpass = vk::SubpassDescription::default().color_attachments(&color).resolve_attachments(&resolved);
    let subpasses = [subpass.depth_stencil_attachment(&depth[0])];

    // The frames in flight share the images. None of this covers the buffers that ashsift writes.
    let drawing = Stage::COLOR_ATTACHMENT_OUTPUT | Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
    let writes = Access::COLOR_ATTACHMENT_WRITE | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    let dependency = vk::SubpassDependency::default().src_stage_mask(drawing).src_access_mask(writes);
    let dependencies = [
        dependency
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .dst_stage_mask(drawing)
            .dst_access_mask(writes | Access::DEPTH_STENCIL_ATTACHMENT_READ),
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

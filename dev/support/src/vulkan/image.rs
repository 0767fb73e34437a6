//! A 2D image, with its memory and its views.

use anyhow::Result;
use ash::vk;
use gpu_allocator::MemoryLocation;

use super::{Commands, Context, Memory, Owned};

pub struct Image<'a> {
    /// Of all levels, and then of each.
    views: Vec<Owned<'a, vk::ImageView>>,
    image: Owned<'a, vk::Image>,
    _memory: Memory<'a>,
    pub info: vk::ImageCreateInfo<'static>,
}

/// One with a single level and a single sample.
pub fn image_info(format: vk::Format, size: vk::Extent2D, usage: vk::ImageUsageFlags) -> vk::ImageCreateInfo<'static> {
    let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).extent(size.into());
    info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1).usage(usage)
}

impl<'a> Image<'a> {
    pub fn new(context: &'a Context, info: vk::ImageCreateInfo<'static>) -> Result<Self> {
        let device = &context.device;
        // SAFETY: the image is new, its memory meets its requirements, and the views are of levels that it has.
        unsafe {
            let image = context.own(device.create_image(&info, None), ash::Device::destroy_image)?;
            let needs = device.get_image_memory_requirements(image.handle);
            let memory = Memory::new(&context.heap, needs, MemoryLocation::GpuOnly, false)?;
            device.bind_image_memory(image.handle, memory.place().0, memory.place().1)?;
            let mut own = Self { views: Vec::new(), image, _memory: memory, info };
            let view = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).format(info.format);
            for (first, count) in [(0, info.mip_levels)].into_iter().chain((0..info.mip_levels).map(|level| (level, 1)))
            {
                let view =
                    view.image(own.handle()).subresource_range(own.all().base_mip_level(first).level_count(count));
                own.views.push(context.own(device.create_image_view(&view, None), ash::Device::destroy_image_view)?);
            }
            Ok(own)
        }
    }

    pub fn handle(&self) -> vk::Image {
        self.image.handle
    }

    /// Of all levels.
    pub fn view(&self) -> vk::ImageView {
        self.views[0].handle
    }

    pub fn level_views(&self) -> Vec<vk::ImageView> {
        self.views[1..].iter().map(|view| view.handle).collect()
    }

    pub fn all(&self) -> vk::ImageSubresourceRange {
        let is_depth = self.info.format == vk::Format::D32_SFLOAT;
        let aspect_mask = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        vk::ImageSubresourceRange {
            aspect_mask,
            level_count: self.info.mip_levels,
            layer_count: 1,
            ..Default::default()
        }
    }

    /// Gives a new image the layout `GENERAL`, and waits for that.
    pub fn into_general(self, context: &Context) -> Result<Self> {
        let barrier = vk::ImageMemoryBarrier::default().image(self.handle()).subresource_range(self.all());
        let barrier = barrier
            .new_layout(vk::ImageLayout::GENERAL)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        Commands::new(context, &context.queue)?.run(|commands| {
            // SAFETY: it is recording, and the image outlives it.
            unsafe {
                context.device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier])
            };
            Ok(())
        })?;
        Ok(self)
    }
}

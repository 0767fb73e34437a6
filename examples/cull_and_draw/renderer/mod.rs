//! A small offscreen renderer, which knows nothing of ashsift.

mod arena;
mod pipelines;
mod target;

use anyhow::Result;
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use ashsift_support::vulkan::{Buffer, Commands, Context};

pub use self::arena::Arena;
use self::pipelines::{Pipelines, STAGES};
use self::target::Target;
use crate::picture::Picture;
use crate::scene::{Camera, LEVELS, Rock};

/// The most times that a frame draws rocks.
pub const PHASES: usize = 2;
/// The last frames, whose pictures can be read.
pub const KEPT_FRAMES: usize = 3;

pub struct Renderer<'a> {
    context: &'a Context,
    pipelines: Pipelines<'a>,
    pub target: Target<'a>,
    /// The pictures of the kept frames, and one more.
    pictures: Vec<Buffer<'a>>,
    pub arena: Arena<'a>,
}

/// The indirect commands that draw the visible rocks, one for each level.
#[derive(Clone, Copy)]
pub struct Instances {
    pub commands: vk::Buffer,
    pub offset: u64,
    pub phase: usize,
}

impl<'a> Renderer<'a> {
    /// It can draw pictures of up to `size`.
    pub fn new(context: &'a Context, size: vk::Extent2D, moments: &[Vec<Rock>]) -> Result<Self> {
        let target = Target::new(context, size)?;
        let pixels = vec![0u32; size.width as usize * size.height as usize];
        let pictures = (0..=KEPT_FRAMES).map(|_| Buffer::mapped(context, &pixels, vk::BufferUsageFlags::TRANSFER_DST));
        Ok(Self {
            pictures: pictures.collect::<Result<_>>()?,
            context,
            pipelines: Pipelines::new(context, target.passes[0].handle)?,
            target,
            arena: Arena::new(context, moments)?,
        })
    }

    /// Draws the rocks of a phase. The first starts afresh, with the sky.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and the instances are ready to be read.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, size: vk::Extent2D, camera: &Camera, instances: Instances) {
        let device = &self.context.device;
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let clear = [vk::ClearValue::default(), far];
        let pass = vk::RenderPassBeginInfo::default()
            .render_pass(self.target.passes[instances.phase].handle)
            .clear_values(&clear);
        let pass = pass.framebuffer(self.target.framebuffer.handle).render_area(size.into());
        let viewport = vk::Viewport::default().width(size.width as f32).height(size.height as f32).max_depth(1.0);
        // SAFETY: the caller's promise, and all state that the pipelines need is set.
        unsafe {
            device.cmd_begin_render_pass(commands, &pass, vk::SubpassContents::INLINE);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[size.into()]);
            device.cmd_push_constants(commands, self.pipelines.layout.handle, STAGES, 0, bytemuck::bytes_of(camera));
            if instances.phase == 0 {
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipelines.sky.handle);
                device.cmd_draw(commands, 3, 1, 0, 0);
            }
            self.draw_rocks(commands, instances);
            device.cmd_end_render_pass(commands);
        }
    }

    unsafe fn draw_rocks(&self, commands: vk::CommandBuffer, instances: Instances) {
        let (device, arena, buffer) = (&self.context.device, &self.arena, self.arena.buffer.handle());
        let stride = size_of::<vk::DrawIndexedIndirectCommand>() as u32;
        // SAFETY: `draw` has begun the pass, and the offsets are those of the arena's parts.
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipelines.rocks.handle);
            device.cmd_bind_vertex_buffers(
                commands,
                0,
                &[buffer; 2],
                &[arena.vertices, arena.visible[instances.phase]],
            );
            device.cmd_bind_index_buffer(commands, arena.indices.handle(), 0, vk::IndexType::UINT32);
            for offset in (instances.offset..).step_by(stride as usize).take(LEVELS) {
                device.cmd_draw_indexed_indirect(commands, instances.commands, offset, 1, stride);
            }
        }
    }

    fn buffer_for(&self, frame: Option<usize>) -> &Buffer<'a> {
        &self.pictures[frame.map_or(KEPT_FRAMES, |number| number % KEPT_FRAMES)]
    }

    /// Copies what was drawn last, as the picture of a frame or of none.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and has drawn a picture of `size`.
    pub unsafe fn keep(&self, commands: vk::CommandBuffer, size: vk::Extent2D, frame: Option<usize>) {
        let color = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(color).image_extent(size.into());
        let (image, layout, buffer) =
            (self.target.picture(), vk::ImageLayout::TRANSFER_SRC_OPTIMAL, self.buffer_for(frame).handle());
        // SAFETY: the render pass left the image ready for this, and the buffer has room.
        unsafe {
            self.context.device.cmd_copy_image_to_buffer(commands, image, layout, buffer, &[region]);
            self.context.barrier(commands, (Stage::TRANSFER, Access::TRANSFER_WRITE), (Stage::HOST, Access::HOST_READ));
        }
    }

    /// What was [kept](Self::keep), once its commands have ended.
    pub fn picture(&self, size: vk::Extent2D, frame: Option<usize>) -> Picture {
        Picture {
            width: size.width as usize,
            pixels: self.buffer_for(frame).read(0, size.width as usize * size.height as usize),
        }
    }

    /// Draws one picture by itself, and waits for it.
    pub fn snapshot(&self, size: vk::Extent2D, camera: &Camera, phases: &[Instances]) -> Result<Picture> {
        Commands::new(self.context, &self.context.queue)?.run(|commands| {
            // SAFETY: it is recording, and the frames that wrote the instances have been submitted.
            unsafe {
                phases.iter().for_each(|instances| self.draw(commands, size, camera, *instances));
                self.keep(commands, size, None);
            }
            Ok(())
        })?;
        Ok(self.picture(size, None))
    }
}

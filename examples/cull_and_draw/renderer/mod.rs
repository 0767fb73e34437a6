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

pub struct Renderer<'a> {
    context: &'a Context,
    pipelines: Pipelines<'a>,
    target: Target<'a>,
    pub arena: Arena<'a>,
}

/// The indirect commands that draw the visible rocks, one for each level: from this offset of this buffer on.
#[derive(Clone, Copy)]
pub struct Instances(pub vk::Buffer, pub u64);

impl<'a> Renderer<'a> {
    /// It can draw pictures of up to `size`.
    pub fn new(context: &'a Context, size: vk::Extent2D, moments: &[Vec<Rock>]) -> Result<Self> {
        let target = Target::new(context, size)?;
        Ok(Self {
            context,
            pipelines: Pipelines::new(context, target.pass.handle)?,
            target,
            arena: Arena::new(context, moments)?,
        })
    }

    /// Draws the sky and the rocks.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and the instances are ready to be read.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, size: vk::Extent2D, camera: &Camera, instances: Instances) {
        let device = &self.context.device;
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let clear = [vk::ClearValue::default(), far];
        let pass = vk::RenderPassBeginInfo::default().render_pass(self.target.pass.handle).clear_values(&clear);
        let pass = pass.framebuffer(self.target.framebuffer.handle).render_area(size.into());
        let viewport = vk::Viewport::default().width(size.width as f32).height(size.height as f32).max_depth(1.0);
        // SAFETY: the caller's promise, and all state that the pipelines need is set.
        unsafe {
            device.cmd_begin_render_pass(commands, &pass, vk::SubpassContents::INLINE);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[size.into()]);
            device.cmd_push_constants(commands, self.pipelines.layout.handle, STAGES, 0, bytemuck::bytes_of(camera));
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipelines.sky.handle);
            device.cmd_draw(commands, 3, 1, 0, 0);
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
            device.cmd_bind_vertex_buffers(commands, 0, &[buffer; 2], &[arena.vertices, arena.visible]);
            device.cmd_bind_index_buffer(commands, arena.indices.handle(), 0, vk::IndexType::UINT32);
            for offset in (instances.1..).step_by(stride as usize).take(LEVELS) {
                device.cmd_draw_indexed_indirect(commands, instances.0, offset, 1, stride);
            }
        }
    }

    /// Reads back what was drawn last.
    pub fn picture(&self, size: vk::Extent2D) -> Result<Picture> {
        let (context, len) = (self.context, size.width as usize * size.height as usize);
        let pixels = Buffer::mapped(context, &vec![0u32; len], vk::BufferUsageFlags::TRANSFER_DST)?;
        let color = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(color).image_extent(size.into());
        Commands::new(context, &context.queue)?.run(|commands| {
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            // SAFETY: the render pass left the image ready for this, and the buffer has room.
            unsafe {
                context.device.cmd_copy_image_to_buffer(
                    commands,
                    self.target.picture(),
                    layout,
                    pixels.handle(),
                    &[region],
                );
                context.barrier(commands, (Stage::TRANSFER, Access::TRANSFER_WRITE), (Stage::HOST, Access::HOST_READ));
            }
            Ok(())
        })?;
        Ok(Picture { width: size.width as usize, pixels: pixels.read(0, len) })
    }

    /// Draws one picture by itself, and waits for it.
    pub fn snapshot(&self, size: vk::Extent2D, camera: &Camera, instances: Instances) -> Result<Picture> {
        Commands::new(self.context, &self.context.queue)?.run(|commands| {
            // SAFETY: it is recording, and the frames that wrote the instances have been submitted.
            unsafe { self.draw(commands, size, camera, instances) };
            Ok(())
        })?;
        self.picture(size)
    }
}

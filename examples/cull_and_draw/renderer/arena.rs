//! One large buffer on the device, which holds the vertices and all instance data.

use std::ops::Range;

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as Usage};
use ashsift_support::vulkan::{Buffer, Commands, Context};
use gpu_allocator::MemoryLocation;

use super::{KEPT_FRAMES, PHASES};
use crate::scene::{self, LEVELS, Rock};

/// The offsets are in bytes.
pub struct Arena<'a> {
    pub buffer: Buffer<'a>,
    pub vertices: u64,
    /// Apart, because synchronization validation takes an indirect draw to read all of this buffer,
    /// and lavapipe 22.3 ignores an offset into it.
    pub indices: Buffer<'a>,
    /// Each level's part of those.
    pub levels: [Range<u32>; LEVELS],
    /// Each holds all the rocks, at a moment of its own.
    pub moments: Vec<u64>,
    /// A bit for each rock: before each frame that is kept, after the last, and to spare.
    pub histories: [u64; KEPT_FRAMES + 2],
    /// Room for all rocks again, for each phase.
    pub visible: [u64; PHASES],
}

impl<'a> Arena<'a> {
    pub fn new(context: &'a Context, moments: &[Vec<Rock>]) -> Result<Self> {
        let (vertices, indices) = scene::mesh();
        let mut contents: Vec<u8> = Vec::new();
        let mut place = |part: &[u8]| {
            // Any multiple of 4 will do. The gap is for synchronization validation, which takes
            // neighbours within 256 bytes for overlapping.
            contents.extend([0; 260]);
            contents.extend(part);
            (contents.len() - part.len()) as u64
        };
        let vertices = place(bytemuck::cast_slice(&vertices));
        let room = size_of_val(&moments[0][..]) as u64;
        let histories = std::array::from_fn(|_| place(&vec![0; moments[0].len().div_ceil(32) * 4]));
        let moments = moments.iter().map(|rocks| place(bytemuck::cast_slice(rocks))).collect();
        let first = place(&[]);
        let visible = [first, first + room + 260];

        let buffer = upload(context, &contents, visible[1] + room, Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER)?;
        let mut end = 0;
        let levels = indices.each_ref().map(|own| {
            end += own.len() as u32;
            end - own.len() as u32..end
        });
        let indices =
            upload(context, bytemuck::cast_slice(&indices.concat()), u64::from(end) * 4, Usage::INDEX_BUFFER)?;
        Ok(Self { buffer, vertices, indices, levels, moments, histories, visible })
    }
}

/// A buffer of `bytes` on the device, which starts with `contents`.
fn upload<'a>(context: &'a Context, contents: &[u8], bytes: u64, usage: Usage) -> Result<Buffer<'a>> {
    let target = Buffer::new(context, bytes, usage | Usage::TRANSFER_DST, MemoryLocation::GpuOnly)?;
    let staging = Buffer::mapped(context, contents, Usage::TRANSFER_SRC)?;
    let region = vk::BufferCopy::default().size(staging.bytes);
    Commands::new(context, &context.queue)?.run(|commands| {
        // SAFETY: the target is no smaller, and both outlive the commands.
        unsafe { context.device.cmd_copy_buffer(commands, staging.handle(), target.handle(), &[region]) };
        Ok(())
    })?;
    Ok(target)
}

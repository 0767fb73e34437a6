//! The frame loop: cull, then draw, with three frames in flight and nothing read back.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use ash::vk;
use ashsift::raw::Span;
use ashsift::{DrawIndexedIndirectCommand, Job, Timings};
use ashsift_support::vulkan::{Buffer, Commands, Context};

use crate::cull::{Culler, Inputs};
use crate::renderer::{Instances, Renderer};
use crate::scene::{Camera, Frustum, LEVELS};

const IN_FLIGHT: usize = 3;
/// Synchronization validation would take commands that lie closer for overlapping.
const DRAW_STRIDE: u64 = 256;

/// What one frame shows.
#[derive(Clone, Copy)]
pub struct Frame {
    pub camera: Camera,
    pub frustum: Frustum,
    /// Which of the arena's moments, and how many of its rocks.
    pub moment: usize,
    pub count: u32,
}

/// What culling one frame cost.
pub struct Cost {
    pub cpu: Duration,
    pub gpu: Timings,
}

/// Indirect commands for every frame, so that all counts can be looked at in the end.
pub struct Draws<'a>(Buffer<'a>);

impl<'a> Draws<'a> {
    pub fn new(context: &'a Context, frames: usize, levels: &[Range<u32>; LEVELS]) -> Result<Self> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::INDIRECT_BUFFER;
        let mut buffer = Buffer::mapped(context, &vec![[0u8; DRAW_STRIDE as usize]; frames], usage)?;
        let command = |own: &Range<u32>| DrawIndexedIndirectCommand {
            first_index: own.start,
            index_count: own.len() as u32,
            ..Default::default()
        };
        for frame in 0..frames as u64 {
            buffer.write(frame * DRAW_STRIDE, &levels.each_ref().map(command));
        }
        Ok(Self(buffer))
    }

    pub fn instances(&self, frame: usize) -> Instances {
        Instances(self.0.handle(), frame as u64 * DRAW_STRIDE)
    }

    /// For each level.
    pub fn instance_counts(&self, frame: usize) -> Vec<u32> {
        let commands = self.0.read::<DrawIndexedIndirectCommand>(frame as u64 * DRAW_STRIDE, LEVELS);
        commands.iter().map(|command| command.instance_count).collect()
    }
}

/// One frame in flight. The commands come first, because dropping them waits for the GPU.
struct Slot<'a> {
    commands: Commands<'a>,
    job: Job,
    /// Set while the slot holds a frame whose cost has not been collected.
    cpu: Option<Duration>,
}

impl Slot<'_> {
    /// Waits for the slot's last frame, as any renderer must before it reuses a command buffer.
    fn finish(&mut self) -> Result<Option<Cost>> {
        self.commands.wait()?;
        let Some(cpu) = self.cpu.take() else { return Ok(None) };
        Ok(Some(Cost { cpu, gpu: self.job.timings()?.context("the frame left no timestamps")? }))
    }
}

pub struct FrameLoop<'a> {
    pub context: &'a Context,
    pub renderer: &'a Renderer<'a>,
    pub culler: &'a Culler,
    pub draws: &'a Draws<'a>,
    pub size: vk::Extent2D,
}

impl FrameLoop<'_> {
    pub fn run(&self, frames: &[Frame]) -> Result<Vec<Cost>> {
        let slot = |_| {
            let commands = Commands::new(self.context, &self.context.queue)?;
            Ok(Slot { commands, job: self.culler.program.timed_job()?, cpu: None })
        };
        let mut slots = (0..IN_FLIGHT).map(slot).collect::<Result<Vec<_>>>()?;
        let mut costs = Vec::new();
        for (number, frame) in frames.iter().enumerate() {
            let slot = &mut slots[number % IN_FLIGHT];
            costs.extend(slot.finish()?);
            let inputs = self.inputs(number, frame);
            slot.commands.start(|commands| {
                let start = Instant::now();
                // SAFETY: the command buffer has just been begun, and the job's last frame has ended.
                unsafe { self.culler.record(&mut slot.job, commands, &inputs) }?;
                slot.cpu = Some(start.elapsed());
                // SAFETY: the job has recorded the barrier for the uses that the culler declared.
                unsafe { self.renderer.draw(commands, self.size, &frame.camera, self.draws.instances(number)) };
                Ok(())
            })?;
        }
        for number in frames.len()..frames.len() + IN_FLIGHT {
            costs.extend(slots[number % IN_FLIGHT].finish()?);
        }
        Ok(costs)
    }

    fn inputs(&self, number: usize, frame: &Frame) -> Inputs {
        let arena = &self.renderer.arena;
        // SAFETY: both are storage buffers that outlive the loop, and only its queue uses them.
        let span = |buffer: &Buffer<'_>, offset| unsafe { Span::new(buffer.handle(), offset, buffer.bytes - offset) };
        Inputs {
            rocks: span(&arena.buffer, arena.moments[frame.moment]),
            visible: span(&arena.buffer, arena.visible),
            draws: span(&self.draws.0, number as u64 * DRAW_STRIDE),
            frustum: frame.frustum,
            count: frame.count,
        }
    }
}

//! The frame loop: cull, then draw, with three frames in flight and nothing read back.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use ash::vk;
use ashsift::raw::{HostImage, Span};
use ashsift::{DrawIndexedIndirectCommand, Job, SharedScratch, Timings};
use ashsift_support::vulkan::{Buffer, Commands, Context, Image};

use crate::cull::{Culler, Inputs};
use crate::occlusion::{self, Occlusion};
use crate::renderer::{Instances, KEPT_FRAMES, PHASES, Renderer};
use crate::scene::{Camera, Frustum, LEVELS};

const IN_FLIGHT: usize = 3;
/// Synchronization validation would take commands that lie closer for overlapping.
const DRAW_STRIDE: u64 = 256;
/// A frame has commands for each phase, and then its count of removed rocks.
const FRAME_STRIDE: u64 = DRAW_STRIDE * (PHASES as u64 + 1);

/// What one frame shows.
#[derive(Clone, Copy)]
pub struct Frame {
    pub camera: Camera,
    pub frustum: Frustum,
    /// Which of the arena's moments, and how many of its rocks.
    pub moment: usize,
    pub count: u32,
    /// Its place in the flight.
    pub number: usize,
    /// Whether it is drawn again without culling, to compare with. It then leaves no trace for later frames.
    pub is_reference: bool,
}

/// What culling one frame cost.
pub struct Cost {
    pub cpu: Duration,
    /// Of each phase.
    pub gpu: Vec<Timings>,
}

/// Indirect commands for every frame, so that all counts can be looked at in the end. References share the first.
pub struct Draws<'a>(Buffer<'a>);

impl<'a> Draws<'a> {
    pub fn new(context: &'a Context, frames: usize, levels: &[Range<u32>; LEVELS]) -> Result<Self> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::INDIRECT_BUFFER;
        let mut buffer = Buffer::mapped(context, &vec![[0u8; FRAME_STRIDE as usize]; frames + 1], usage)?;
        let command = |own: &Range<u32>| DrawIndexedIndirectCommand {
            first_index: own.start,
            index_count: own.len() as u32,
            ..Default::default()
        };
        for frame in (0..buffer.bytes).step_by(FRAME_STRIDE as usize) {
            (0..PHASES as u64)
                .for_each(|phase| buffer.write(frame + phase * DRAW_STRIDE, &levels.each_ref().map(command)));
        }
        Ok(Self(buffer))
    }

    fn offset(frame: &Frame, phase: usize) -> u64 {
        (if frame.is_reference { 0 } else { frame.number as u64 + 1 }) * FRAME_STRIDE + phase as u64 * DRAW_STRIDE
    }

    pub fn instances(&self, frame: &Frame, phase: usize) -> Instances {
        Instances { commands: self.0.handle(), offset: Self::offset(frame, phase), phase }
    }

    /// For each level, in all phases.
    pub fn instance_counts(&self, frame: &Frame) -> [u32; LEVELS] {
        let phases = [0, 1].map(|phase| self.0.read::<DrawIndexedIndirectCommand>(Self::offset(frame, phase), LEVELS));
        std::array::from_fn(|level| phases.iter().map(|commands| commands[level].instance_count).sum())
    }

    /// The rocks that the pyramid hid.
    pub fn removed(&self, frame: &Frame) -> u32 {
        self.0.read(Self::offset(frame, PHASES), 1)[0]
    }
}

/// One frame in flight. The commands come first, because dropping them waits for the GPU.
struct Slot<'a> {
    commands: Commands<'a>,
    /// One for each phase.
    jobs: Vec<Job>,
    /// Set while the slot holds a frame whose cost has not been collected.
    cpu: Option<Duration>,
}

impl Slot<'_> {
    /// Waits for the slot's last frame, as any renderer must before it reuses a command buffer.
    fn finish(&mut self) -> Result<Option<Cost>> {
        self.commands.wait()?;
        let Some(cpu) = self.cpu.take() else { return Ok(None) };
        let gpu = self.jobs.iter_mut().map(|job| job.timings()?.context("the frame left no timestamps"));
        Ok(Some(Cost { cpu, gpu: gpu.collect::<Result<_>>()? }))
    }
}

pub struct FrameLoop<'a> {
    pub context: &'a Context,
    pub renderer: &'a Renderer<'a>,
    /// One, or the two of `occlusion`.
    pub phases: &'a [Culler],
    pub occlusion: Option<Occlusion>,
    /// For all phases of all frames.
    pub scratch: SharedScratch,
    pub draws: &'a Draws<'a>,
    pub size: vk::Extent2D,
}

impl FrameLoop<'_> {
    pub fn run(&self, frames: &[Frame]) -> Result<Vec<Cost>> {
        let slot = |_| {
            let commands = Commands::new(self.context, &self.context.queue)?;
            let jobs = self.phases.iter().map(|phase| self.scratch.timed_job(&phase.program));
            Ok(Slot { commands, jobs: jobs.collect::<ashsift::Result<_>>()?, cpu: None })
        };
        let mut slots = (0..IN_FLIGHT).map(slot).collect::<Result<Vec<_>>>()?;
        let mut costs = Vec::new();
        for (number, frame) in frames.iter().enumerate() {
            let slot = &mut slots[number % IN_FLIGHT];
            costs.extend(slot.finish()?);
            // SAFETY: the command buffer has just been begun, and the jobs' last frame has ended.
            slot.cpu = Some(slot.commands.start(|commands| unsafe { self.record(commands, &mut slot.jobs, frame) })?);
        }
        for number in frames.len()..frames.len() + IN_FLIGHT {
            costs.extend(slots[number % IN_FLIGHT].finish()?);
        }
        Ok(costs)
    }

    /// Gives the CPU time that ashsift took.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and the jobs' last frame has ended.
    unsafe fn record(&self, commands: vk::CommandBuffer, jobs: &mut [Job], frame: &Frame) -> Result<Duration> {
        let (arena, more, start) = (&self.renderer.arena, self.occlusion_inputs(frame), Instant::now());
        self.occlusion.as_ref().map_or(Ok(()), |occlusion| occlusion.bind(jobs, &more))?;
        let mut cpu = start.elapsed();
        for (phase, (culler, job)) in self.phases.iter().zip(jobs).enumerate() {
            let (rocks, visible) =
                (span(&arena.buffer, arena.moments[frame.moment]), span(&arena.buffer, arena.visible[phase]));
            let draws = span(&self.draws.0, Draws::offset(frame, phase));
            let start = Instant::now();
            // SAFETY: the caller's promise.
            unsafe {
                culler.record(
                    job,
                    commands,
                    &Inputs { rocks, visible, draws, frustum: frame.frustum, count: frame.count },
                )
            }?;
            cpu += start.elapsed();
            // SAFETY: the job has recorded the barrier for the uses that the culler declared.
            unsafe { self.renderer.draw(commands, self.size, &frame.camera, self.draws.instances(frame, phase)) };
        }
        // SAFETY: a picture of this size has just been drawn.
        unsafe { self.renderer.keep(commands, self.size, (!frame.is_reference).then_some(frame.number)) };
        Ok(cpu)
    }

    fn occlusion_inputs(&self, frame: &Frame) -> occlusion::Inputs {
        let (arena, target, ring) = (&self.renderer.arena, &self.renderer.target, KEPT_FRAMES + 1);
        // SAFETY: both images outlive the loop, are in this layout once the early phase is drawn, and only its queue uses them.
        let lend = |image: &Image<'_>| unsafe {
            HostImage::new(image.handle(), &image.info, vk::ImageLayout::GENERAL, image.view())
        };
        let histories = [frame.number % ring, if frame.is_reference { ring } else { (frame.number + 1) % ring }];
        occlusion::Inputs {
            depth: lend(target.depth()),
            pyramid: lend(&target.pyramid).with_levels(&target.pyramid.level_views()),
            camera: if frame.is_reference {
                Default::default()
            } else {
                frame.camera.view_projection.to_cols_array_2d()
            },
            histories: histories.map(|nth| span(&arena.buffer, arena.histories[nth])),
            removed: span(&self.draws.0, Draws::offset(frame, PHASES)),
        }
    }
}

fn span(buffer: &Buffer<'_>, offset: u64) -> Span {
    // SAFETY: the loop's are storage buffers that outlive it, and only its queue uses them.
    unsafe { Span::new(buffer.handle(), offset, buffer.bytes - offset) }
}

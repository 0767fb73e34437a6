//! The work of a frame: ten dependent copies, along eleven ranges that all move every time.

use std::time::Duration;

use anyhow::{Result, ensure};
use ash::vk;
use ashsift::raw::Span;
use ashsift::{Gpu, Graph, Import, Job, Program, Use};
use ashsift_support::vulkan::{Buffer, Commands, Context};

use crate::measure::timed;

pub const DISPATCHES: usize = 10;
pub const WORDS: usize = 64;
/// A range, which suits any device's alignment.
pub const BYTES: u64 = WORDS as u64 * 4;
pub const RANGES: usize = DISPATCHES + 1;

/// A way to put the copies in a command buffer.
pub trait Recorder {
    /// Copy `i` is to go from `offsets[i]` to the next.
    ///
    /// # Safety
    /// No recording is pending, and the storage buffer holds the ranges and outlives their use.
    unsafe fn rebind(&mut self, buffer: vk::Buffer, offsets: &[u64; RANGES]) -> Result<()>;

    /// The copies come after compute work, and before the host reads them.
    ///
    /// # Safety
    /// `commands` is recording, and there has been a `rebind`.
    unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result<()>;
}

pub struct Chain {
    pub graph: Graph,
    imports: Vec<Import<u32>>,
}

impl Chain {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let mut graph = Graph::new("chain", gpu.capabilities());
        let imports = (0..RANGES).map(|_| graph.import("range", WORDS)).collect::<Result<Vec<_>, _>>()?;
        imports.iter().try_for_each(|&import| graph.declare_use(import, Use::COMPUTE, Use::HOST_READ))?;
        imports.windows(2).try_for_each(|pair| graph.copy(pair[0], pair[1]))?;
        Ok(Self { graph, imports })
    }
}

pub struct WithJob {
    job: Job,
    imports: Vec<Import<u32>>,
}

impl WithJob {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let Chain { graph, imports } = Chain::new(gpu)?;
        let program = Program::new(gpu, graph)?;
        ensure!(program.plan().dispatches() == DISPATCHES, "the plan is not the one to compare:\n{}", program.plan());
        Ok(Self { job: program.job()?, imports })
    }

    /// Submits the job's own command buffer again. Waiting for it does not count.
    pub fn time_resubmit(&mut self) -> Result<Duration> {
        let time = timed(|| Ok(self.job.submit()?))?;
        self.job.wait()?;
        Ok(time)
    }
}

impl Recorder for WithJob {
    unsafe fn rebind(&mut self, buffer: vk::Buffer, offsets: &[u64; RANGES]) -> Result<()> {
        for (&import, &offset) in self.imports.iter().zip(offsets) {
            // SAFETY: the caller's promise.
            self.job.bind(import, unsafe { Span::new(buffer, offset, BYTES) })?;
        }
        Ok(())
    }

    unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.job.record(commands) }?)
    }
}

/// Moves a recorder's ranges round one buffer.
pub struct Ring<'a, R> {
    commands: Commands<'a>,
    pub recorder: R,
    buffer: Buffer<'a>,
    offsets: [u64; RANGES],
}

impl<'a, R: Recorder> Ring<'a, R> {
    pub fn new(context: &'a Context, recorder: R) -> Result<Self> {
        let buffer = Buffer::mapped(context, &[0u32; RANGES * WORDS], vk::BufferUsageFlags::STORAGE_BUFFER)?;
        // Out of order, as a renderer's allocations are.
        let offsets = std::array::from_fn(|range| (range * 4 % RANGES) as u64 * BYTES);
        Ok(Self { commands: Commands::new(context, &context.queue)?, recorder, buffer, offsets })
    }

    /// Runs a few frames, and checks that the first range's words reach the last.
    pub fn check(&mut self) -> Result<()> {
        for frame in 1..4 {
            self.time_frame(true)?;
            let words: Vec<u32> = (0..WORDS as u32).map(|word| frame * 1000 + word).collect();
            self.buffer.write(self.offsets[0], &words);
            self.time_resubmit()?;
            ensure!(self.buffer.read::<u32>(self.offsets[DISPATCHES], WORDS) == words, "the copies went wrong");
        }
        Ok(())
    }

    pub fn time_rebind(&mut self) -> Result<Duration> {
        self.offsets.rotate_left(1);
        // SAFETY: every submission has been waited for, and the buffer is dropped last.
        timed(|| unsafe { self.recorder.rebind(self.buffer.handle(), &self.offsets) })
    }

    /// Records, after moving the ranges on if `rebind`.
    pub fn time_frame(&mut self, rebind: bool) -> Result<Duration> {
        self.offsets.rotate_left(usize::from(rebind));
        self.commands.record(vk::CommandBufferUsageFlags::empty(), |commands| {
            // SAFETY: as in `time_rebind`, and the command buffer has been begun.
            timed(|| unsafe {
                if rebind {
                    self.recorder.rebind(self.buffer.handle(), &self.offsets)?;
                }
                self.recorder.record(commands)
            })
        })
    }

    /// Submits the last frame again. Waiting for it does not count.
    pub fn time_resubmit(&mut self) -> Result<Duration> {
        let time = timed(|| self.commands.submit(1))?;
        self.commands.wait()?;
        Ok(time)
    }
}

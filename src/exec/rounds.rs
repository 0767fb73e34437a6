//! Records a script's loops, whole or in stages.
//!
//! The rounds after a loop's end do nothing, but still cost their barriers. So a job that waits anyway submits a few at a
//! time, and looks whether more are needed.

use std::ops::{Range, RangeInclusive};

use ash::vk;

use super::resources::Resources;
use super::script::{Place, Script, Work};
use crate::error::{Error, Result};
use crate::gpu::VulkanBarrier;
use crate::graph::Use;

/// About as many idle commands take as long as a submission and its wait. So the first stage has the rounds that make these,
/// and each later one as many rounds as have run.
const FIRST_STAGE: u64 = 128;
const STAGE_ROUNDS: RangeInclusive<u32> = 4..=512;

/// The passes and dispatches of loops in one command buffer of a host's, and in one stage.
const MOST_RECORDED: u64 = 1 << 20;
const MOST_STAGED: u64 = 1 << 14;

/// A loop of a script.
pub(super) struct Rounds {
    pub label: String,
    /// Unless a parameter, of which this is the resource, gives it.
    pub bound: u32,
    pub parameter: Option<usize>,
    /// See [`Loop::going`](crate::graph::Loop::going).
    pub going: Option<[Place; 2]>,
    /// The passes of each.
    pub bodies: Vec<Range<usize>>,
    /// The pass that follows.
    pub end: usize,
}

/// Where a recording goes.
pub(super) struct Cursor<'a> {
    pub commands: vk::CommandBuffer,
    pub pipeline: vk::Pipeline,
    /// Runs what has been recorded, and begins the command buffer again.
    flush: Option<&'a mut dyn FnMut() -> Result<()>>,
    /// What loops have recorded since.
    staged: u64,
}

impl<'a> Cursor<'a> {
    pub fn new(commands: vk::CommandBuffer, flush: Option<&'a mut dyn FnMut() -> Result<()>>) -> Self {
        Self { commands, pipeline: vk::Pipeline::null(), flush, staged: 0 }
    }

    fn flush(&mut self) -> Result<()> {
        (self.pipeline, self.staged) = (vk::Pipeline::null(), 0);
        self.flush.as_mut().map_or(Ok(()), |flush| flush())
    }
}

impl Script {
    /// The passes and dispatches that recording `passes` takes, if each loop has so many rounds.
    fn cost(&self, mut passes: Range<usize>, bounds: &[u32]) -> u64 {
        let mut cost = 1u64;
        while let Some(pass) = passes.next() {
            cost = cost.saturating_add(match &self.passes[pass].work {
                Work::Shader { calls, .. } => calls.len() as u64,
                &Work::Loop(nth) => {
                    passes.start = self.loops[nth].end;
                    self.loop_cost(nth, bounds)
                }
                _ => 1,
            });
        }
        cost
    }

    fn first_stage(&self, nth: usize, bounds: &[u32]) -> u32 {
        ((FIRST_STAGE / self.cost(self.loops[nth].bodies[0].clone(), bounds)) as u32).max(*STAGE_ROUNDS.start())
    }

    fn loop_cost(&self, nth: usize, bounds: &[u32]) -> u64 {
        self.cost(self.loops[nth].bodies[0].clone(), bounds).saturating_mul(bounds[nth].into())
    }
}

impl Resources {
    fn loop_costs(&self) -> impl Iterator<Item = (&Rounds, u32, u64)> {
        let script = &self.program.0.script;
        script.loops.iter().enumerate().map(|(nth, own)| (own, self.bounds[nth], script.loop_cost(nth, &self.bounds)))
    }

    /// Whether a run gains by stages.
    pub fn wants_stages(&self) -> bool {
        let first_stage = |nth| self.program.0.script.first_stage(nth, &self.bounds);
        let mut loops = self.loop_costs().enumerate();
        loops.any(|(nth, (own, bound, cost))| cost > MOST_STAGED || own.going.is_some() && bound > first_stage(nth))
    }

    /// Checks that each loop fits one command buffer.
    pub fn check_rounds(&self) -> Result<()> {
        let Some((own, bound, cost)) = self.loop_costs().find(|own| own.2 > MOST_RECORDED) else { return Ok(()) };
        let reason = format!(
            "its {bound} rounds take {cost} commands, but a recording holds at most {MOST_RECORDED} for a loop; \
             lower the bound, or use Job::run on a job with scratch of its own, which has no such limit"
        );
        Err(Error::too_large(reason).at(&format!("{}/{}", self.program.plan().graph.name(), own.label)))
    }

    /// # Safety
    /// As for [`record`](Self::record).
    pub(super) unsafe fn record_rounds(&self, cursor: &mut Cursor, nth: usize) -> Result<()> {
        let script = &self.program.0.script;
        let (own, mut stage_end) = (&script.loops[nth], script.first_stage(nth, &self.bounds));
        for round in 0..self.bounds[nth] {
            if cursor.flush.is_some() && (cursor.staged > MOST_STAGED || own.going.is_some() && round == stage_end) {
                stage_end = round.saturating_add(round.clamp(*STAGE_ROUNDS.start(), *STAGE_ROUNDS.end()));
                // SAFETY: the caller's promise.
                if !unsafe { self.is_going(cursor, own.going) }? {
                    break;
                }
            }
            let body = own.bodies[round as usize % own.bodies.len()].clone();
            cursor.staged += body.len() as u64 + 1;
            // SAFETY: the caller's promise.
            unsafe { self.record_passes(cursor, body, None) }?;
        }
        Ok(())
    }

    /// Runs what has been recorded, and says whether the loop may need more rounds.
    unsafe fn is_going(&self, cursor: &mut Cursor, going: Option<[Place; 2]>) -> Result<bool> {
        let (device, script) = (&self.device().raw, &self.program.0.script);
        // SAFETY: the caller's promise. Scratch is a transfer source, and the status a target.
        unsafe {
            if let Some([source, target]) = going.map(|places| places.map(|place| self.place(place))) {
                let region = vk::BufferCopy { src_offset: source.offset, dst_offset: target.offset, size: 4 };
                VulkanBarrier::between(Use::COMPUTE_WRITE, Use::TRANSFER_READ).record(device, cursor.commands);
                device.cmd_copy_buffer(cursor.commands, source.buffer, target.buffer, &[region]);
                let copy = Use::TRANSFER_READ | Use::TRANSFER_WRITE;
                VulkanBarrier::between(copy, copy | Use::HOST_READ | Use::COMPUTE_WRITE)
                    .record(device, cursor.commands);
            }
            self.end_label(cursor.commands, &script.label);
            cursor.flush()?;
            self.begin_label(cursor.commands, &script.label);
            Ok(going.zip(self.status.as_ref()).is_none_or(|([_, (_, offset)], status)| status.read::<u32>(offset) != 0))
        }
    }
}

//! GPU timestamps around a job's passes.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use crate::error::{Error, Result};
use crate::gpu::{Device, MemoryLocation, Owned, Storage, VulkanBarrier};
use crate::graph::Use;
use crate::plan::Plan;
use crate::usage::BufferUsage;

/// How long one run of a job took on the GPU, from [`Job::timings`](crate::Job::timings).
///
/// ```
/// # use ashsift::{Gpu, Graph, Program, Scan};
/// # let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let words = graph.transient::<u32>("words", 10_000)?;
/// graph.fill(&words, 1)?;
/// graph.add_named("positions", Scan::sum(&words, &words))?;
///
/// let mut job = Program::new(&gpu, graph)?.timed_job()?;
/// job.run()?;
/// let timings = job.timings()?.expect("the run has finished");
/// let names: Vec<_> = timings.operations().map(|(name, _)| name).collect();
/// assert_eq!(names, ["fill", "positions"]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timings {
    operations: Vec<(String, Duration)>,
}

impl Timings {
    /// From the start of the first pass to the end of the last.
    pub fn total(&self) -> Duration {
        self.operations.iter().map(|(_, time)| *time).sum()
    }

    /// Each operation's name and time, in the order in which they were added. Clearing the zeroed
    /// transients comes last, as `clear`.
    ///
    /// The times add up to the total. Where passes run side by side, the time that they share
    /// goes to the one that was recorded first.
    pub fn operations(&self) -> impl ExactSizeIterator<Item = (&str, Duration)> {
        self.operations.iter().map(|(name, time)| (name.as_str(), *time))
    }
}

/// A timestamp, and whether it has been written.
type Stamp = [u64; 2];

/// Takes a timestamp before the first pass and after each. The run itself copies them to
/// host-visible memory, so reading them calls no Vulkan function and cannot stall.
pub(super) struct Timer {
    pool: Owned<vk::QueryPool>,
    results: Storage,
    count: u32,
}

impl Timer {
    pub fn new(device: &Arc<Device>, plan: &Plan) -> Result<Self> {
        if device.limits.timestamp_bits == 0 {
            return Err(Error::unsupported(format!(
                "queue family {} of {} has no timestamps",
                device.queue_family, device.limits.name
            )));
        }
        let (count, name) = (plan.outer_nodes().count() as u32 + 1, format!("{} timestamps", plan.graph.name()));
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
        // SAFETY: the count is not 0.
        let pool = device.own(unsafe { device.raw.create_query_pool(&info, None) }, &name)?;
        let bytes = count as usize * size_of::<Stamp>();
        let results =
            Storage::new(device, &name, bytes as u64, BufferUsage::TRANSFER_TARGET, MemoryLocation::ReadBack)?;
        // SAFETY: the storage is new.
        unsafe { results.with_mapped(0, bytes, |bytes| bytes.fill(0)) };
        Ok(Self { pool, results, count })
    }

    /// # Safety
    /// `commands` is recording outside a render pass. After this, the recording calls
    /// [`stamp`](Self::stamp) for every pass and then [`finish`](Self::finish).
    pub unsafe fn start(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise. Commands on one query are ordered without a barrier.
        unsafe {
            self.pool.device.raw.cmd_reset_query_pool(commands, self.pool.handle, 0, self.count);
            self.stamp(commands, 0);
        }
    }

    /// Marks the end of the first `passes` passes.
    ///
    /// # Safety
    /// See [`start`](Self::start).
    pub unsafe fn stamp(&self, commands: vk::CommandBuffer, passes: usize) {
        // SAFETY: the query has been reset, and the queue family has timestamps.
        unsafe {
            self.pool.device.raw.cmd_write_timestamp(
                commands,
                vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                self.pool.handle,
                passes as u32,
            )
        };
    }

    /// # Safety
    /// See [`start`](Self::start).
    pub unsafe fn finish(&self, commands: vk::CommandBuffer) {
        let device = &self.pool.device.raw;
        let flags =
            vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT | vk::QueryResultFlags::WITH_AVAILABILITY;
        // SAFETY: every query has been written in this recording, and the results have room.
        unsafe {
            device.cmd_copy_query_pool_results(
                commands,
                self.pool.handle,
                0,
                self.count,
                self.results.handle(),
                0,
                size_of::<Stamp>() as u64,
                flags,
            );
            // For the host, and for the next run's copy.
            VulkanBarrier::between(Use::TRANSFER_WRITE, Use::HOST_READ | Use::TRANSFER_WRITE).record(device, commands);
        }
    }

    /// The times of the last run, if there has been one.
    ///
    /// # Safety
    /// No run is in flight.
    pub unsafe fn read(&self, plan: &Plan) -> Option<Timings> {
        // SAFETY: the caller's promise, and `finish` made the results visible.
        let stamps: Vec<Stamp> = unsafe {
            self.results
                .with_mapped(0, self.count as usize * size_of::<Stamp>(), |bytes| bytemuck::pod_collect_to_vec(bytes))
        };
        if stamps.iter().any(|[_, available]| *available == 0) {
            return None;
        }
        let limits = &self.pool.device.limits;
        let mut operations: Vec<_> = plan.graph.operations.iter().map(|name| (name.clone(), Duration::ZERO)).collect();
        for (node, ticks) in plan.outer_nodes().zip(intervals(&stamps, limits.timestamp_bits)) {
            operations[node.operation].1 +=
                Duration::from_nanos((ticks as f64 * f64::from(limits.timestamp_period)) as u64);
        }
        Some(Timings { operations })
    }
}

/// The ticks from each stamp to the next, on a counter of `bits` bits. Nothing orders the stamps of
/// passes that run side by side, so one may lie before an earlier one. It then adds no time.
fn intervals(stamps: &[Stamp], bits: u32) -> impl Iterator<Item = u64> {
    let mask = u64::MAX >> (64 - bits.min(64));
    stamps[1..].iter().scan(stamps[0][0], move |latest, [stamp, _]| {
        let ticks = stamp.wrapping_sub(*latest) & mask;
        Some(if ticks > mask / 2 {
            0
        } else {
            *latest = *stamp;
            ticks
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counter_may_wrap_and_stamps_may_come_out_of_order() {
        for bits in [36, 64] {
            let last = u64::MAX >> (64 - bits);
            let stamps = [last - 9, last - 4, 20, 15, 30].map(|stamp| [stamp, 1]);
            assert_eq!(intervals(&stamps, bits).collect::<Vec<_>>(), [5, 25, 0, 10]);
        }
    }
}

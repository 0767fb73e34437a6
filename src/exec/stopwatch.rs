//! Times runs of a job that follow each other in one submission.

use std::time::Duration;

use ash::vk;

use super::Job;
use crate::error::{Error, Result};
use crate::gpu::{Check, Gpu, Owned, Submitter};

/// Unlike a [timed job](super::Program::timed_job), it puts no timestamp between passes, which would part them.
pub(crate) struct Stopwatch {
    /// First, because dropping it waits for the submission that uses the queries.
    submitter: Submitter,
    queries: Owned<vk::QueryPool>,
}

impl Stopwatch {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (device, limits) = (&gpu.device, &gpu.device.limits);
        let submitter = Submitter::new(device, "stopwatch")?;
        if limits.timestamp_bits == 0 {
            let family = device.queue_family;
            return Err(Error::unsupported(format!("queue family {family} of {} has no timestamps", limits.name)));
        }
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the count is not 0.
        let queries = device.own(unsafe { device.raw.create_query_pool(&info, None) }, "stopwatch")?;
        Ok(Self { submitter, queries })
    }

    /// The mean time of so many `runs`. An untimed one comes first, so that each follows a run of its own kind.
    ///
    /// The job is of the same device, and only compute passes use its imports meanwhile.
    pub fn time(&mut self, job: &mut Job, runs: u32) -> Result<Duration> {
        let (device, pool) = (&self.queries.device, self.queries.handle);
        let (commands, stage) = (self.submitter.begin()?, vk::PipelineStageFlags::BOTTOM_OF_PIPE);
        // SAFETY: the command buffer is recording, and the job stays borrowed until the submission has ended.
        unsafe {
            device.raw.cmd_reset_query_pool(commands, pool, 0, 2);
            job.record(commands)?;
            device.raw.cmd_write_timestamp(commands, stage, pool, 0);
            (0..runs).try_for_each(|_| job.record(commands))?;
            device.raw.cmd_write_timestamp(commands, stage, pool, 1);
            self.submitter.end()?;
            self.submitter.submit()?;
        }
        self.submitter.outwait()?;

        let (mut stamps, flags) = ([0u64; 2], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        // SAFETY: the submission wrote both queries.
        unsafe { device.raw.get_query_pool_results(pool, 0, &mut stamps, flags) }.check("vkGetQueryPoolResults")?;
        let ticks = stamps[1].wrapping_sub(stamps[0]) & u64::MAX >> (64 - device.limits.timestamp_bits.min(64));
        Ok(Duration::from_nanos((ticks as f64 * f64::from(device.limits.timestamp_period) / f64::from(runs)) as u64))
    }
}

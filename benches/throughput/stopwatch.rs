//! Times back-to-back runs of jobs by GPU timestamps, in command buffers of its own.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use ashsift::Gpu;
use ashsift::raw::ash::vk;

use crate::case::Case;

/// A GPU idles at a fraction of its clock rate, and takes this long to be sure of being back.
const WARM_UP: Duration = Duration::from_secs(2);
/// A sample holds as many runs as take about this long, within [`MOST_RUNS`].
const SAMPLE_US: f64 = 2000.0;
const MOST_RUNS: u32 = 100;
const SAMPLES: usize = 9;

pub struct Machine {
    gpu: Gpu,
    /// How much device memory the benchmark allows itself.
    pub memory_bytes: u64,
    pub is_software: bool,
    tick_us: f64,
    tick_mask: u64,
}

impl Machine {
    pub fn of(gpu: &Gpu) -> Result<Self> {
        let handles = gpu.raw_handles();
        let (instance, physical) = (handles.instance, handles.physical_device);
        // SAFETY: the handles are the `Gpu`'s own.
        let (properties, memory, families) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_memory_properties(physical),
                instance.get_physical_device_queue_family_properties(physical),
            )
        };
        let bits = families[handles.queue_family as usize].timestamp_valid_bits;
        ensure!(bits > 0, "{} has no timestamps", gpu.name());
        let heaps =
            memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        Ok(Self {
            gpu: gpu.clone(),
            memory_bytes: heaps.map(|heap| heap.size).max().unwrap_or(0) / 2,
            is_software: properties.device_type == vk::PhysicalDeviceType::CPU,
            tick_us: f64::from(properties.limits.timestamp_period) / 1000.0,
            tick_mask: u64::MAX >> (64 - bits),
        })
    }

    /// Each case's median time for one run, in microseconds.
    pub fn time(&self, cases: &mut [Case]) -> Result<Vec<f64>> {
        // Drivers may compile at the first run, so only the second says how long one takes.
        let single = Samples::record(self, cases, vec![1; cases.len()], false)?;
        single.take()?;
        let runs = single
            .take()?
            .into_iter()
            .map(|us| ((SAMPLE_US / us) as u32).clamp(if self.is_software { 1 } else { 4 }, MOST_RUNS))
            .collect();
        let samples = Samples::record(self, cases, runs, !self.is_software)?;

        let warm_until = Instant::now() + if self.is_software { Duration::ZERO } else { WARM_UP };
        while Instant::now() < warm_until {
            samples.take()?;
        }
        let taken = (0..SAMPLES).map(|_| samples.take()).collect::<Result<Vec<_>>>()?;
        let median = |case: usize| {
            let mut times: Vec<_> = taken.iter().map(|sample| sample[case]).collect();
            times.sort_by(f64::total_cmp);
            times[SAMPLES / 2]
        };
        Ok((0..cases.len()).map(median).collect())
    }
}

/// One command buffer that takes a sample of every case. The cases must outlive it unchanged.
struct Samples<'a> {
    machine: &'a Machine,
    runs: Vec<u32>,
    pool: vk::CommandPool,
    queries: vk::QueryPool,
    commands: vk::CommandBuffer,
}

impl<'a> Samples<'a> {
    /// With `lead_in`, an untimed run comes first, so that each timed one follows a run of its own kind.
    fn record(machine: &'a Machine, cases: &mut [Case], runs: Vec<u32>, lead_in: bool) -> Result<Self> {
        let handles = machine.gpu.raw_handles();
        let (device, count) = (handles.device, cases.len() as u32 * 2);
        let mut samples = Self {
            machine,
            runs,
            pool: vk::CommandPool::null(),
            queries: vk::QueryPool::null(),
            commands: vk::CommandBuffer::null(),
        };
        // SAFETY: all objects are made here for this device, and only compute passes, as
        // declared, touch the jobs' buffers within the command buffer.
        unsafe {
            samples.pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(handles.queue_family),
                None,
            )?;
            samples.queries = device.create_query_pool(
                &vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count),
                None,
            )?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(samples.pool).command_buffer_count(1),
            )?[0];
            samples.commands = commands;
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_reset_query_pool(commands, samples.queries, 0, count);
            for (index, (case, &runs)) in (0..).zip(cases.iter_mut().zip(&samples.runs)) {
                if lead_in {
                    case.job.record(commands)?;
                }
                device.cmd_write_timestamp(
                    commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    samples.queries,
                    index * 2,
                );
                (0..runs).try_for_each(|_| case.job.record(commands))?;
                device.cmd_write_timestamp(
                    commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    samples.queries,
                    index * 2 + 1,
                );
            }
            device.end_command_buffer(commands)?;
        }
        Ok(samples)
    }

    /// Runs the command buffer, and gives each case's time for one run.
    fn take(&self) -> Result<Vec<f64>> {
        let handles = self.machine.gpu.raw_handles();
        let queue = handles
            .queue
            .context("a headless Gpu has a queue")?
            .lock()
            .map_err(|_| anyhow!("the queue's lock is poisoned"))?;
        let mut stamps = vec![0u64; self.runs.len() * 2];
        // SAFETY: the queue is locked, the command buffer is not pending, and it writes every query.
        unsafe {
            handles.device.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
                vk::Fence::null(),
            )?;
            handles.device.queue_wait_idle(*queue)?;
            handles.device.get_query_pool_results(
                self.queries,
                0,
                &mut stamps,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            )?;
        }
        let per_run = |(pair, runs): (&[u64], &u32)| {
            (pair[1].wrapping_sub(pair[0]) & self.machine.tick_mask) as f64 * self.machine.tick_us / f64::from(*runs)
        };
        Ok(stamps.chunks(2).zip(&self.runs).map(per_run).collect())
    }
}

impl Drop for Samples<'_> {
    fn drop(&mut self) {
        let device = self.machine.gpu.raw_handles().device;
        // SAFETY: `take` waits for what it submits, and null handles are ignored.
        unsafe {
            device.destroy_query_pool(self.queries, None);
            device.destroy_command_pool(self.pool, None);
        }
    }
}

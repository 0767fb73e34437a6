//! Times ashsift's sort of random `u32` keys beside lampshade's, on one wgpu device, and verifies both.
//!
//! ```sh
//! cargo bench --package ashsift-wgpu --bench beside_lampshade -- 16 20 24
//! ```
//!
//! The arguments are powers of two. Both sorts read one buffer and write another, between the same two timestamps of
//! wgpu's, so ashsift's time includes what the adapter adds.

#[path = "../support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use ashsift::{Graph, Program, Sort};
use ashsift_wgpu::{Context, Job};
use wgpu::{BufferUsages, CommandBuffer, Features};

use crate::support::Host;

/// A GPU that has been idle takes this long to reach its full clock rate.
const WARM_UP: Duration = Duration::from_secs(2);
/// How often each sort runs in one submission. The two take turns.
const ROUNDS: u32 = 25;
const TIMESTAMPS: u32 = 4 * ROUNDS;

/// Both sorts, at one size.
struct Case {
    keys: Vec<u32>,
    input: wgpu::Buffer,
    outputs: [wgpu::Buffer; 2],
    job: Job,
    sorter: lampshade::Sorter,
    timestamps: wgpu::QuerySet,
}

fn main() -> Result<()> {
    let powers = powers()?;
    let adapter = support::adapter(false)?;
    ensure!(adapter.features().contains(Features::TIMESTAMP_QUERY), "the device has no timestamps");
    // lampshade's fast way needs subgroups, and more shared memory than wgpu's default.
    let host =
        Host::new(&adapter, Features::TIMESTAMP_QUERY | adapter.features() & Features::SUBGROUP, adapter.limits())?;
    // SAFETY: there is one instance and one thread, the graphs declare no use and hold no buffer, and recordings are
    // submitted whole.
    let context = unsafe { Context::new(&host.device) }?;
    let mut cases = powers.iter().map(|power| Case::new(&host, &context, 1 << power)).collect::<Result<Vec<_>>>()?;

    // The first submissions compile pipelines, and leave the GPU idle.
    cases.iter_mut().try_for_each(|case| case.submit(&host))?;
    host.wait()?;
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        cases.iter_mut().try_for_each(|case| case.submit(&host))?;
        host.wait()?;
    }
    cases.iter_mut().try_for_each(|case| case.submit(&host))?;

    let info = adapter.get_info();
    let subgroups = if host.device.features().contains(Features::SUBGROUP) { "with" } else { "without" };
    println!("{} ({:?}, {subgroups} wgpu's subgroups). Medians of {ROUNDS} runs:", info.name, info.device_type);
    println!("| Keys | ashsift, µs | lampshade, µs | lampshade / ashsift |\n|---|---|---|---|");
    for (power, case) in powers.iter().zip(&mut cases) {
        let [ours, theirs] = case.microseconds(&host)?;
        case.verify(&host)?;
        println!("| 2^{power} | {ours:.1} | {theirs:.1} | {:.2} |", theirs / ours);
    }
    Ok(())
}

fn powers() -> Result<Vec<u32>> {
    let parse = |argument: String| {
        let power = argument.parse().ok().filter(|power| *power <= 28);
        power.with_context(|| {
            format!("each argument is a power of two from 0 to 28, such as 20, but one is {argument:?}")
        })
    };
    let powers = std::env::args().skip(1).filter(|argument| argument != "--bench").map(parse);
    let powers = powers.collect::<Result<Vec<_>>>()?;
    Ok(if powers.is_empty() { vec![16, 20, 24] } else { powers })
}

impl Case {
    fn new(host: &Host, context: &Context, len: usize) -> Result<Self> {
        let mut graph = Graph::new("sort", context.gpu().capabilities());
        let (unsorted, sorted) = (graph.import::<u32>("keys", len)?, graph.import("sorted", len)?);
        graph.add(Sort::new(unsorted, sorted))?;
        let mut job = context.job(&Program::new(context.gpu(), graph)?)?;

        let mut random = fastrand::Rng::with_seed(1);
        let keys: Vec<_> = (0..len).map(|_| random.u32(..)).collect();
        let input = host.upload(&keys, BufferUsages::STORAGE);
        let outputs = [(); 2].map(|()| host.buffer(len, BufferUsages::STORAGE | BufferUsages::COPY_SRC));
        job.bind(unsorted, input.slice(..))?.bind(sorted, outputs[0].slice(..))?;
        let sorter = lampshade::Sorter::new_for_adapter(&host.device, &host.queue, &host.device.adapter_info());
        let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: TIMESTAMPS };
        Ok(Self { keys, input, outputs, job, sorter, timestamps: host.device.create_query_set(&queries) })
    }

    /// All rounds go into one submission, so that the CPU's speed does not count.
    fn submit(&mut self, host: &Host) -> Result<()> {
        let mut commands = Vec::new();
        for first in (0..TIMESTAMPS).step_by(4) {
            commands.push(self.stamp(host, first));
            commands.extend(self.job.record()?);
            commands.extend([self.stamp(host, first + 1), self.stamp(host, first + 2)]);
            let mut encoder = host.device.create_command_encoder(&Default::default());
            self.sorter.record_sort(&mut encoder, &self.input, &self.outputs[1], self.keys.len() as u32)?;
            commands.extend([encoder.finish(), self.stamp(host, first + 3)]);
        }
        host.queue.submit(commands);
        Ok(())
    }

    /// Takes the time when all earlier commands have ended.
    fn stamp(&self, host: &Host, index: u32) -> CommandBuffer {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.timestamps,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        });
        host.encode(|encoder| {
            drop(encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }))
        })
    }

    /// The median time of each sort in the last submission.
    fn microseconds(&self, host: &Host) -> Result<[f64; 2]> {
        let resolved = host.buffer(2 * TIMESTAMPS as usize, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        host.wait()?;
        host.queue
            .submit([host.encode(|encoder| encoder.resolve_query_set(&self.timestamps, 0..TIMESTAMPS, &resolved, 0))]);
        let rounds = host.read::<[[u64; 2]; 2]>(&resolved)?;
        Ok([0, 1].map(|sort| {
            let mut ticks: Vec<_> = rounds.iter().map(|round| round[sort][1].wrapping_sub(round[sort][0])).collect();
            ticks.sort_unstable();
            ticks[ticks.len() / 2] as f64 * f64::from(host.queue.get_timestamp_period()) / 1000.0
        }))
    }

    fn verify(&mut self, host: &Host) -> Result<()> {
        self.job.status()?;
        self.keys.sort_unstable();
        for (name, output) in ["ashsift", "lampshade"].iter().zip(&self.outputs) {
            ensure!(host.read::<u32>(output)? == self.keys, "{name} sorted {} keys wrongly", self.keys.len());
        }
        Ok(())
    }
}

//! Compiles candidates side by side, and then times them in turn.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::data::Data;
use super::probes::{Built, Probe};
use super::verdict::{Heat, Quartiles};
use crate::error::{Error, Result};
use crate::exec::{Job, SharedScratch, Stopwatch};
use crate::gpu::Gpu;
use crate::tuning::Tuning;

const SHORTEST: usize = 1 << 12;
/// It bounds the memory.
const LONGEST: usize = 1 << 24;
/// The longest input is one that sorts in about this time, on a GPU and on a CPU, which has fewer settings to try.
const SORT_TIMES: [Duration; 2] = [Duration::from_millis(8), Duration::from_millis(40)];
/// A GPU idles at a fraction of its clock rate, so it is kept busy for at least this long before any sample.
const WARM_UP: Duration = Duration::from_millis(500);
/// A sample holds as many runs as take about this long, within [`MOST_RUNS`].
const SAMPLE: Duration = Duration::from_micros(200);
const MOST_RUNS: u32 = 32;
const SAMPLES: usize = 7;
/// Each starts threads of its own, for a program's pipelines.
const MOST_COMPILERS: usize = 8;

/// Tunings to compare on some operations.
pub(super) struct Contest {
    pub probes: Vec<Probe>,
    pub tunings: Vec<Tuning>,
}

pub(super) struct Bench<'a> {
    gpu: Gpu,
    stopwatch: Stopwatch,
    data: Data,
    lens: Vec<usize>,
    /// What keeps a GPU busy. A CPU driver needs its cores to compile.
    ballast: Option<Job>,
    warm_at: Instant,
    progress: Progress<'a>,
}

struct Progress<'a> {
    callback: &'a mut dyn FnMut(f32) -> ControlFlow<()>,
    stages: usize,
    finished: usize,
}

impl Progress<'_> {
    /// `share` is of the present stage.
    fn report(&mut self, share: f32) -> Result<()> {
        (self.callback)((self.finished as f32 + share) / self.stages as f32).continue_value().ok_or(Error::Cancelled)
    }
}

impl<'a> Bench<'a> {
    /// Finds the lengths that suit the device's speed. [`run`](Self::run) is to be called `stages` times.
    pub fn new(gpu: Gpu, stages: usize, callback: &'a mut dyn FnMut(f32) -> ControlFlow<()>) -> Result<Self> {
        let (mut stopwatch, mut progress) = (Stopwatch::new(&gpu)?, Progress { callback, stages, finished: 0 });
        let (capabilities, is_cpu) = (gpu.capabilities(), gpu.cuts_loops());
        let mut len = SHORTEST;
        let (data, copy) = loop {
            progress.report(0.0)?;
            let data = Data::new(&gpu, len)?;
            let job = |probe: Probe| {
                let built = probe.build(&gpu, capabilities.tuning, &data, len)?;
                built.job(&SharedScratch::new(&gpu, [&built.program])?)
            };
            let has_room = len < LONGEST && len as u64 * 16 <= capabilities.array_bytes();
            if !has_room || quickest(&mut stopwatch, &mut job(Probe::Sort)?)? * 4 > SORT_TIMES[usize::from(is_cpu)] {
                let copy = (!is_cpu).then(|| job(Probe::Copy)).transpose()?;
                break (data, copy);
            }
            len *= 4;
        };
        let lens = [8, 4, 2, 0].into_iter().map(|shift| len >> shift).filter(|&own| own >= SHORTEST).collect();
        Ok(Self { gpu, stopwatch, data, lens, ballast: copy, warm_at: Instant::now() + WARM_UP, progress })
    }

    /// Gives each contest's heats: one for each of its probes at each length.
    pub fn run(&mut self, contests: &[Contest]) -> Result<Vec<Vec<Heat>>> {
        let lens = self.lens.clone();
        let heats = |probes: &[Probe]| {
            probes.iter().flat_map(|&probe| lens.iter().map(move |&len| (probe, len))).collect::<Vec<_>>()
        };
        let mut wanted = Vec::new();
        for Contest { probes, tunings } in contests {
            wanted.extend(
                heats(probes).iter().flat_map(|&(probe, len)| tunings.iter().map(move |own| (probe, len, *own))),
            );
        }
        let built = self.compile(&wanted)?;
        let scratch = SharedScratch::new(&self.gpu, built.iter().map(|own| &own.program))?;

        let (mut results, mut done) = (Vec::new(), 0);
        for Contest { probes, tunings } in contests {
            let time = |(probe, len)| {
                let jobs = built[done..][..tunings.len()].iter().map(|own| own.job(&scratch)).collect::<Result<_>>()?;
                done += tunings.len();
                Ok(Heat { probe, len, times: self.time(jobs, 0.5 + 0.5 * done as f32 / built.len() as f32)? })
            };
            results.push(heats(probes).into_iter().map(time).collect::<Result<_>>()?);
        }
        self.progress.finished += 1;
        Ok(results)
    }

    /// Builds on other threads, while this one keeps the GPU's clock up and reports.
    fn compile(&mut self, wanted: &[(Probe, usize, Tuning)]) -> Result<Vec<Built>> {
        let Self { gpu, stopwatch, data, ballast, warm_at, progress, .. } = self;
        // A probe has the same pipelines at every length, and most under every tuning. Threads that took it twice would
        // wait for each other.
        let mut order: Vec<_> = (0..wanted.len()).collect();
        let earlier = |at: usize| wanted[..at].iter().filter(|own| own.0 == wanted[at].0).count();
        order.sort_by_cached_key(|&at| (wanted[at].1, earlier(at)));
        let (built, next): (Vec<_>, _) = (wanted.iter().map(|_| OnceLock::new()).collect(), AtomicUsize::new(0));
        let build_next = || {
            let &at = order.get(next.fetch_add(1, Ordering::Relaxed))?;
            let (probe, len, tuning) = wanted[at];
            built[at].set(probe.build(gpu, tuning, data, len)).ok()
        };
        thread::scope(|scope| {
            let threads = (thread::available_parallelism().map_or(1, usize::from) / 2).clamp(1, MOST_COMPILERS);
            let spawn = |_| {
                let builder = thread::Builder::new().name("ashsift compiler".into()).stack_size(8 << 20);
                builder.spawn_scoped(scope, || while build_next().is_some() {}).ok()
            };
            let compilers: Vec<_> = (0..threads).filter_map(spawn).collect();
            let mut attend = || loop {
                // If no thread can be had, this one does it all.
                let is_compiling = match &compilers[..] {
                    [] => build_next().is_some(),
                    all => !all.iter().all(|compiler| compiler.is_finished()),
                };
                if !is_compiling && (ballast.is_none() || Instant::now() >= *warm_at) {
                    return Ok(());
                }
                progress.report(0.5 * built.iter().filter_map(OnceLock::get).count() as f32 / built.len() as f32)?;
                match ballast {
                    Some(job) => drop(stopwatch.time(job, MOST_RUNS)?),
                    None => thread::sleep(Duration::from_millis(10)),
                }
            };
            attend().inspect_err(|_: &Error| next.store(order.len(), Ordering::Relaxed))
        })?;
        built.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// The jobs take their samples in turn, so that a change of the clock rate meets them all.
    fn time(&mut self, mut jobs: Vec<Job>, share: f32) -> Result<Vec<Quartiles>> {
        let mut samples = vec![Vec::new(); jobs.len()];
        let mut runs = 1;
        // The first round clears the boards and finds the number of runs, and is left out.
        for round in 0..=SAMPLES {
            for (job, samples) in jobs.iter_mut().zip(&mut samples) {
                self.progress.report(share)?;
                samples.push(self.stopwatch.time(job, runs)?);
            }
            if round == 0 {
                let least = samples.iter_mut().filter_map(Vec::pop).min().unwrap_or(SAMPLE);
                runs = (SAMPLE.div_duration_f64(least) as u32).clamp(1, MOST_RUNS);
            }
        }
        Ok(samples.into_iter().map(Quartiles::of).collect())
    }
}

/// The time of one run, if it is not disturbed.
fn quickest(stopwatch: &mut Stopwatch, job: &mut Job) -> Result<Duration> {
    (0..3).try_fold(Duration::MAX, |least, _| Ok(least.min(stopwatch.time(job, 1)?)))
}

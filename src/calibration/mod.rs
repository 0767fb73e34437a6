//! Times a few candidates for each setting of a profile on the user's device, and keeps the fastest.

mod bench;
mod data;
mod probes;
mod report;
mod trials;
mod verdict;

use std::ops::ControlFlow;

use self::bench::{Bench, Contest};
use self::probes::Probe;
pub use self::report::{Calibration, Gain};
use self::trials::{STAGES, Trial};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::tuning::Tuning;

impl Gpu {
    /// Measures which settings are fastest on this device, starting from those that this handle has. Store the
    /// [`profile`](Calibration::profile), and lend it to [`with_profile`](Self::with_profile).
    ///
    /// It takes some seconds, in short submissions, and up to 512 MiB of device memory. Other work on the device
    /// disturbs it. `progress` is called often, on this thread, with a share that rises from 0 to 1, and cancels by
    /// breaking. `docs/calibration.md` has an example.
    ///
    /// # Errors
    /// [`Error::Cancelled`](crate::Error::Cancelled), or if the `Gpu` has no queue, its queue family has no timestamps,
    /// or memory runs out.
    pub fn calibrate(&self, mut progress: impl FnMut(f32) -> ControlFlow<()>) -> Result<Calibration> {
        let (start, cuts_loops) = (self.capabilities().tuning, self.cuts_loops());
        let applying = |stage: &'static [Trial]| stage.iter().filter(|own| own.applies(&start, cuts_loops)).collect();
        let stages: Vec<Vec<_>> = STAGES.into_iter().map(applying).filter(|stage: &Vec<_>| !stage.is_empty()).collect();
        let mut bench = Bench::new(self.with_own_cache(), stages.len() + 1, &mut progress)?;

        let mut best = start;
        for trials in &stages {
            best = improved(&mut bench, trials, best, cuts_loops)?;
        }

        // Timed afresh, since the samples that chose a winner flatter it.
        let is_tried = |probe: &Probe| stages.iter().flatten().any(|trial| trial.probes.contains(probe));
        let tunings = if best == start { vec![start] } else { vec![start, best] };
        let contest = Contest { probes: Probe::ALL.into_iter().filter(is_tried).collect(), tunings };
        let heats = bench.run(&[contest])?.into_iter().flatten();
        Ok(Calibration { profile: self.profile_of(best), gains: heats.map(Gain::of).collect() })
    }
}

/// `tuning`, with the winner of each of the `trials`.
fn improved(bench: &mut Bench, trials: &[&Trial], tuning: Tuning, cuts_loops: bool) -> Result<Tuning> {
    let candidates: Vec<_> = trials.iter().map(|trial| trial.candidates(tuning, cuts_loops)).collect();
    let contests = trials.iter().zip(&candidates).map(|(trial, candidates)| Contest {
        probes: trial.probes.to_vec(),
        tunings: candidates.iter().map(|candidate| candidate.applied(tuning)).collect(),
    });
    let results = bench.run(&contests.collect::<Vec<_>>())?;
    let winners = candidates.iter().zip(results).map(|(candidates, heats)| &candidates[verdict::winner(&heats)]);
    Ok(winners.fold(tuning, |tuning, winner| winner.applied(tuning)))
}

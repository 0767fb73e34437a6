//! Tells a gain from noise.

use std::time::Duration;

use super::probes::Probe;

/// Smaller differences come and go with where things lie in memory.
const LEAST_CHANGE: f64 = 0.02;

/// One operation at one length, timed with each candidate.
pub(super) struct Heat {
    pub probe: Probe,
    pub len: usize,
    pub times: Vec<Quartiles>,
}

#[derive(Clone, Copy)]
pub(super) struct Quartiles {
    low: Duration,
    pub median: Duration,
    high: Duration,
}

impl Quartiles {
    pub fn of(mut samples: Vec<Duration>) -> Self {
        samples.sort_unstable();
        let (len, quarter) = (samples.len(), samples.len() / 4);
        Self { low: samples[quarter], median: samples[len / 2], high: samples[len - 1 - quarter] }
    }

    /// The logarithm of how many times as fast as `old` this is. A gain counts only if the samples are well apart. A
    /// loss always does, so that noise keeps the old setting.
    fn gain_over(self, old: Self) -> f64 {
        let gain = old.median.div_duration_f64(self.median).ln();
        let counts = gain < -LEAST_CHANGE || (gain > LEAST_CHANGE && self.high < old.low);
        if counts && gain.is_finite() { gain } else { 0.0 }
    }
}

/// The candidate that gains most over the first in all `heats` together, or else the first.
pub(super) fn winner(heats: &[Heat]) -> usize {
    let gain = |at: usize| heats.iter().map(|heat| heat.times[at].gain_over(heat.times[0])).sum::<f64>();
    let rivals = 1..heats.first().map_or(0, |heat| heat.times.len());
    rivals.filter(|&at| gain(at) > LEAST_CHANGE).max_by(|&a, &b| gain(a).total_cmp(&gain(b))).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each candidate's samples lie up to `spread` around its median.
    fn winner_of(spread: u64, medians: &[&[u64]]) -> usize {
        let times = |&own: &u64| Quartiles::of([own - spread, own, own + spread].map(Duration::from_nanos).into());
        let heat = |own: &&[u64]| Heat { probe: Probe::Copy, len: 1, times: own.iter().map(times).collect() };
        winner(&medians.iter().map(heat).collect::<Vec<_>>())
    }

    #[test]
    fn the_largest_gain_over_all_heats_wins() {
        assert_eq!(winner_of(1, &[&[1000, 900, 800, 1100]]), 2);
        assert_eq!(winner_of(1, &[&[1000, 900, 800], &[50, 50, 60]]), 1);
        assert_eq!(winner_of(1, &[&[1000, 900], &[1000, 1200]]), 0);
    }

    #[test]
    fn a_gain_that_is_small_or_within_the_noise_changes_nothing() {
        assert_eq!(winner_of(1, &[&[1000, 985], &[1000, 985]]), 0);
        assert_eq!(winner_of(60, &[&[1000, 900]]), 0);
        assert_eq!(winner_of(0, &[&[1000, 0], &[0, 0]]), 0);
    }
}

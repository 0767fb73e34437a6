//! What calibration gives.

use std::fmt;
use std::time::Duration;

use super::verdict::Heat;
use crate::tuning::Profile;

/// The result of [`Gpu::calibrate`](crate::Gpu::calibrate). It displays as a table of the gains.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibration {
    /// What to store.
    pub profile: Profile,
    /// Each operation that was tried, at each length, measured once more after all settings had been chosen.
    pub gains: Vec<Gain>,
}

/// The GPU time of one operation, without the profile and with it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Gain {
    /// What ran, for people to read.
    pub operation: &'static str,
    /// The words in its input.
    pub len: usize,
    /// With the settings that calibration started from.
    pub before: Duration,
    /// With those that it found.
    pub after: Duration,
}

impl Gain {
    pub(super) fn of(Heat { probe, len, times }: Heat) -> Self {
        Self { operation: probe.name(), len, before: times[0].median, after: times[times.len() - 1].median }
    }

    /// How many times as fast it has become. It is 1 if calibration changed nothing. Otherwise other work on the device moves it.
    pub fn speedup(&self) -> f64 {
        if self.before.is_zero() || self.after.is_zero() { 1.0 } else { self.before.div_duration_f64(self.after) }
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = || self.gains.chunk_by(|a, b| a.operation == b.operation);
        write!(f, "{:24}", "times as fast, at")?;
        rows().take(1).flatten().try_for_each(|gain| write!(f, "{:>7}", format!("2^{}", gain.len.max(1).ilog2())))?;
        for row in rows() {
            write!(f, "\n{:24}", row[0].operation)?;
            row.iter().try_for_each(|gain| write!(f, "{:7.2}", gain.speedup()))?;
        }
        let logarithms: f64 = self.gains.iter().map(|gain| gain.speedup().ln()).sum();
        write!(f, "\n{:24}{:7.2}", "geometric mean", (logarithms / self.gains.len().max(1) as f64).exp())
    }
}

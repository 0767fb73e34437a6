//! Which settings are tried together, on which operations, and in what order.

use super::probes::Probe::{self, *};
use crate::tuning::{ProfileSetting, Tuning};

/// Settings that depend on each other, so that every combination of their values is tried.
pub(super) struct Trial {
    settings: &'static [&'static str],
    pub probes: &'static [Probe],
}

const fn trial(settings: &'static [&'static str], probes: &'static [Probe]) -> Trial {
    Trial { settings, probes }
}

/// A stage is compiled all at once, and starts from the winners of the one before.
pub(super) const STAGES: [&[Trial]; 3] = [
    &[
        trial(&["sort.chained", "sort.groups"], &[Sort, SortPairs]),
        trial(&["copy.words"], &[Copy]),
        trial(&["scan.threads"], &[Scan]),
        trial(&["scan.backwards", "chunks.tiles"], &[ScanOfChunks]),
        trial(&["compact.threads", "scan.flat_tiles"], &[Compact, FlagOffsets]),
        trial(&["reduce.groups", "reduce.one_pass_tiles"], &[Reduce]),
        trial(&["histogram.threads", "histogram.groups"], &[Histogram, ArgMin]),
        trial(&["runs.flat_tiles"], &[ReduceByKey]),
        trial(&["partition.threads", "partition.flat_tiles"], &[Partition]),
        trial(&["expand.threads"], &[Expand]),
        trial(&["cpu.copy_words"], &[Copy]),
        trial(&["cpu.tile"], &[Scan, Reduce, Compact, FlagOffsets]),
        trial(&["cpu.sort_keys"], &[Sort, SortPairs]),
    ],
    &[
        trial(&["sort.keys"], &[Sort]),
        trial(&["sort.pairs"], &[SortPairs]),
        trial(&["sort.wide_keys"], &[SortWidePairs]),
        trial(&["sort.short_threads"], &[SortSegments]),
        trial(&["top_k.groups"], &[TopK]),
        trial(&["flags.one_pass_tiles"], &[Compact, FlagOffsets]),
    ],
    &[
        // Once more, since the best number depends on the tiles.
        trial(&["sort.groups"], &[Sort, SortPairs, SortWidePairs]),
        trial(&["sort.count_groups"], &[Sort, SortPairs]),
        trial(&["limited.direct_groups"], &[Limited]),
    ],
];

/// Values for some settings.
#[derive(Clone, Default)]
pub(super) struct Candidate(Vec<(&'static ProfileSetting, u32)>);

impl Candidate {
    pub fn applied(&self, tuning: Tuning) -> Tuning {
        self.0.iter().fold(tuning, |tuning, (setting, value)| setting.applied(tuning, *value))
    }
}

impl Trial {
    fn settings(&self, tuning: &Tuning, cuts_loops: bool) -> impl Iterator<Item = &'static ProfileSetting> {
        let named = self.settings.iter().filter_map(|name| ProfileSetting::named(name));
        named.filter(move |setting| setting.applies(tuning, cuts_loops))
    }

    pub fn applies(&self, tuning: &Tuning, cuts_loops: bool) -> bool {
        self.settings(tuning, cuts_loops).next().is_some()
    }

    /// First the one that changes nothing, and then each that changes `tuning`.
    pub fn candidates(&self, tuning: Tuning, cuts_loops: bool) -> Vec<Candidate> {
        let combinations = self.settings(&tuning, cuts_loops).fold(vec![Candidate::default()], |partial, setting| {
            let with =
                |own: Candidate| setting.values.iter().map(move |&value| [&own.0[..], &[(setting, value)]].concat());
            partial.into_iter().flat_map(with).map(Candidate).collect()
        });
        let changing = combinations.into_iter().filter(|candidate| candidate.applied(tuning) != tuning);
        [Candidate::default()].into_iter().chain(changing).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tuning::{DeviceKind, PROFILE_SETTINGS};

    #[test]
    fn the_trials_name_every_setting_and_nothing_else() {
        let mut tried: Vec<_> = STAGES.into_iter().flatten().flat_map(|trial| trial.settings).copied().collect();
        let mut known: Vec<_> = PROFILE_SETTINGS.iter().map(|setting| setting.name).collect();
        tried.sort_unstable();
        tried.dedup();
        known.sort_unstable();
        assert_eq!(tried, known);
    }

    #[test]
    fn every_combination_is_tried_but_no_long_loop_where_loops_are_cut() {
        let tuning = Tuning::of(DeviceKind::Other);
        let tried = |cuts_loops| {
            let candidates = trial(&["sort.chained", "sort.pairs"], &[]).candidates(tuning, cuts_loops);
            candidates.iter().map(|own| own.applied(tuning).sort).map(|own| (own.chain, own.keys)).collect::<Vec<_>>()
        };
        assert_eq!(tried(false), [(1, 13), (1, 17), (256, 13), (256, 17)]);
        assert_eq!(tried(true), [(1, 13), (1, 17)]);
    }
}

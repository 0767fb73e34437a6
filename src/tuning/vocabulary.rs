//! The settings that a [`Profile`](crate::Profile) can hold, and what each does to the tuning table.
//!
//! Stored profiles use these names and values, so none is ever taken away: one whose fields have gone does nothing. A
//! new name or value needs a new version of the format. None may change the source of a kernel, which a bundle holds.

use self::Scope::{Cpu, Gpu, LongLoops};
use super::Tuning;

/// Where a setting has an effect. Elsewhere it is passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// With the shaders of a GPU, whichever driver runs them.
    Gpu,
    /// The same, unless the driver may end a thread's loops early.
    LongLoops,
    /// With their serial twins.
    Cpu,
}

/// One name of a profile.
#[derive(Debug)]
pub struct ProfileSetting {
    /// As it is stored.
    pub name: &'static str,
    /// Where it has an effect.
    pub scope: Scope,
    /// All that it may be. Each is right beside any values of the others.
    pub values: &'static [u32],
    /// Gives the table one of those.
    pub set: fn(&mut Tuning, u32),
}

const fn setting(
    name: &'static str,
    scope: Scope,
    values: &'static [u32],
    set: fn(&mut Tuning, u32),
) -> ProfileSetting {
    ProfileSetting { name, scope, values, set }
}

/// All of them, in the order in which they are written.
pub const PROFILE_SETTINGS: &[ProfileSetting] = &[
    setting("copy.words", Gpu, &[8, 16], |own, words| own.transfer.quads = words / 4),
    setting("chunks.tiles", Gpu, &[1, 2], |own, tiles| own.tiles.chunk_turns = tiles),
    setting("limited.direct_groups", Gpu, &[256, 512, 2048], |own, groups| own.pieces.indirect_groups = groups),
    setting("scan.threads", Gpu, &[256, 512], |own, threads| own.scan.threads = threads),
    setting("scan.backwards", Gpu, &[0, 1], |own, is_on| own.tiles.reverse = is_on != 0),
    setting("scan.flat_tiles", Gpu, &[1024, 8192], |own, tiles| own.prefix.flat_tiles = tiles),
    setting("flags.one_pass_tiles", Gpu, &[256, 512, 1024, 2048], |own, tiles| own.mask.board_tiles = tiles),
    setting("compact.threads", Gpu, &[64, 128, 256], |own, threads| own.compact.threads = threads),
    setting("reduce.groups", Gpu, &[256, 512], |own, groups| own.reduce.board_groups = groups),
    setting("reduce.one_pass_tiles", Gpu, &[1024, 2048, 4096, 8192], |own, tiles| own.reduce.board_tiles = tiles),
    setting("sort.chained", LongLoops, &[0, 1], |own, is_on| {
        (own.sort.chain, own.sort.looks, own.sort.polls) = if is_on != 0 { (256, 3, 1024) } else { (1, 2, 64) };
    }),
    setting("sort.groups", Gpu, &[32, 64, 132, 264], |own, groups| own.sort.busy_groups = groups),
    setting("sort.count_groups", Gpu, &[256, 264], |own, groups| own.sort.count_groups = groups),
    setting("sort.keys", Gpu, &[15, 19], |own, keys| own.sort.bare_keys = keys),
    setting("sort.pairs", Gpu, &[13, 17], |own, keys| own.sort.keys = keys),
    setting("sort.wide_keys", Gpu, &[9, 11], |own, keys| own.sort.wide_keys = keys),
    setting("sort.short_threads", Gpu, &[256, 512], |own, threads| {
        (own.local_sort.threads, own.local_sort.keys) = (threads, 4096 / threads);
    }),
    setting("top_k.groups", Gpu, &[256, 512], |own, groups| own.top_k.groups = groups),
    setting("histogram.threads", Gpu, &[256, 512], |own, threads| own.tally.threads = threads),
    setting("histogram.groups", Gpu, &[128, 264, 512], |own, groups| own.tally.groups = groups),
    setting("runs.flat_tiles", Gpu, &[512, 1024], |own, tiles| own.runs.flat_tiles = tiles),
    setting("partition.threads", Gpu, &[64, 128], |own, threads| own.partition.threads = threads),
    setting("partition.flat_tiles", Gpu, &[256, 512], |own, tiles| own.partition.flat_tiles = tiles),
    setting("expand.threads", Gpu, &[256, 1024], |own, threads| own.expand_starts.threads = threads),
    setting("cpu.copy_words", Cpu, &[256, 1024], |own, words| own.transfer.quads = words / 4),
    setting("cpu.tile", Cpu, &[256, 512, 1024], |own, len| own.tiles.serial = len),
    setting("cpu.sort_keys", Cpu, &[256, 512], |own, keys| {
        (own.sort.bare_keys, own.sort.keys, own.sort.wide_keys) = (keys, keys, keys);
    }),
];

impl ProfileSetting {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        PROFILE_SETTINGS.iter().find(|setting| setting.name == name)
    }

    /// Whether it has an effect on `tuning`, with a driver that `cuts_loops` or not.
    pub(crate) fn applies(&self, tuning: &Tuning, cuts_loops: bool) -> bool {
        match self.scope {
            Gpu => !tuning.is_serial(),
            LongLoops => !tuning.is_serial() && !cuts_loops,
            Cpu => tuning.is_serial(),
        }
    }

    pub(crate) fn applied(&self, mut tuning: Tuning, value: u32) -> Tuning {
        (self.set)(&mut tuning, value);
        tuning
    }

    /// The value that `tuning` has, if a profile can say it.
    pub(crate) fn value_in(&self, tuning: Tuning) -> Option<u32> {
        self.values.iter().copied().find(|&value| self.applied(tuning, value) == tuning)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tuning::DeviceKind;

    #[test]
    fn the_settings_lead_from_the_desktop_column_to_hoppers() {
        let (mut tuning, want) = (Tuning::of(DeviceKind::Desktop), Tuning::of(DeviceKind::Hopper));
        for setting in PROFILE_SETTINGS.iter().filter(|setting| setting.applies(&want, false)) {
            tuning = setting.applied(tuning, setting.value_in(want).expect(setting.name));
        }
        // Only a kernel could time this one.
        tuning.grid.min_groups = want.grid.min_groups;
        assert_eq!(tuning, want);
    }

    #[test]
    fn no_value_changes_a_kernel_or_lengthens_a_wait() {
        for kind in [DeviceKind::Other, DeviceKind::Desktop, DeviceKind::Hopper, DeviceKind::Software] {
            let fixed = |own: Tuning| (own.grid, own.select, own.board, own.is_serial(), own.has_long_loops());
            let tuning = Tuning::of(kind);
            for setting in PROFILE_SETTINGS.iter().filter(|setting| setting.applies(&tuning, false)) {
                for &value in setting.values {
                    assert_eq!(fixed(setting.applied(tuning, value)), fixed(tuning), "{}", setting.name);
                }
            }
        }
    }
}

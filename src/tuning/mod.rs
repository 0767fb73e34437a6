//! Workgroup sizes and choices of algorithm, by kind of device.
//!
//! No setting changes an integer result, and each is correct on every device that accepts it.

/// Defines [`Tuning`] and a struct for each family, from their fields' values for each [`DeviceKind`].
macro_rules! table {
    ($($(#[$family_doc:meta])* $family:ident: $name:ident {
        $($(#[$doc:meta])* $field:ident: $type:ty = $values:expr,)*
    })*) => {
        /// How the built-in shaders are shaped. A setting of `threads` is a power of two, and is
        /// lowered to what the device allows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Tuning {
            $($(#[$family_doc])* pub $family: $name,)*
        }

        $(
            $(#[$family_doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct $name {
                $($(#[$doc])* pub $field: $type,)*
            }
        )*

        impl Tuning {
            /// The table's column for `kind`.
            pub fn of(kind: DeviceKind) -> Self {
                Self { $($family: $name { $($field: $values[kind as usize],)* },)* }
            }

            /// Passes each setting through `change`, with its family's name and its own.
            pub(super) fn map(self, mut change: impl FnMut([&str; 2], u32) -> u32) -> Self {
                Self { $($family: $name { $(
                    $field: Setting::of(change([stringify!($family), stringify!($field)], self.$family.$field.into())),
                )* },)* }
            }
        }
    };
}

mod profile;
mod table;
mod vocabulary;

pub(crate) use self::profile::Identity;
pub use self::profile::Profile;
pub use self::table::*;
pub use self::vocabulary::*;

/// The columns of the tuning table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    /// Any GPU that has no column of its own, such as a phone's or Apple's. Its workgroups may start in any order.
    Other,
    /// A GPU of NVIDIA, AMD or Intel, whose workgroups start about in order and run side by side.
    Desktop,
    /// NVIDIA's large compute cards, with their large L2 cache. It was tuned on the H100 and the H200.
    Hopper,
    /// A driver that runs shaders on the CPU: lavapipe or SwiftShader.
    Software,
    /// For tests: so few threads that tens of thousands of elements reach every level of every algorithm.
    #[cfg_attr(not(feature = "unstable-tuning"), allow(dead_code, reason = "only tests ask for it"))]
    Tiny,
}

trait Setting: Into<u32> {
    fn of(number: u32) -> Self;
}

impl Setting for u32 {
    fn of(number: u32) -> Self {
        number
    }
}

impl Setting for bool {
    fn of(number: u32) -> Self {
        number != 0
    }
}

/// How a pass's elements are dealt out to its threads.
#[derive(Clone, Copy, Debug)]
pub struct TileShape {
    /// Threads in a workgroup.
    pub threads: u32,
    /// Elements in a tile.
    pub len: u32,
    /// Tiles for each workgroup: one, or for a serial twin one for each thread.
    pub per_group: u32,
}

/// The most shared memory that a tile shader takes for each thread.
const SHARED_BYTES_PER_THREAD: u32 = 33;

impl Tuning {
    /// Changes settings by name, as in `board.polls=0, tiles.reverse=1`.
    ///
    /// # Errors
    /// If a change is not of that form, or names no setting.
    #[cfg(any(test, feature = "unstable-tuning"))]
    pub fn with(self, changes: &str) -> crate::error::Result<Self> {
        changes.split(',').map(str::trim).try_fold(self, |tuning, change| {
            let parsed = change.split_once('=').and_then(|(name, value)| Some((name, value.parse().ok()?)));
            let mut names = Vec::new();
            let changed = tuning.map(|name, old| {
                let name = name.join(".");
                let new = parsed.filter(|parsed| parsed.0 == name).map(|parsed| parsed.1);
                names.push(name);
                new.unwrap_or(old)
            });
            match parsed {
                Some((name, _)) if names.iter().any(|known| known == name) => Ok(changed),
                _ => Err(crate::error::Error::invalid(format!(
                    "{change:?} is not SETTING=NUMBER; the settings are {}",
                    names.join(", ")
                ))),
            }
        })
    }

    /// Its time to compile a loop doubles with each branch in it, so a thread gets one row or cell.
    pub(crate) fn of_swiftshader() -> Self {
        let mut tuning = Self::of(DeviceKind::Software);
        (tuning.table.words, tuning.grid.cells, tuning.grid.threads) = (1, 1, 128);
        tuning
    }

    /// Only NVIDIA's own compiler is known to keep the column's keys in registers. Mesa's spill them.
    pub(crate) fn of_other_desktops() -> Self {
        let mut tuning = Self::of(DeviceKind::Desktop);
        tuning.sort.keys = Self::of(DeviceKind::Other).sort.keys;
        tuning
    }

    /// Its loads take four times as long as its stores, so a scan gains by holding what it has read.
    pub(crate) fn of_old_lavapipe() -> Self {
        let mut tuning = Self::of(DeviceKind::Software);
        tuning.scan.board_tiles = 4096;
        tuning
    }

    /// Shrinks the workgroups until they fit a device's limits.
    pub(crate) fn fitted(self, invocations: u32, shared_bytes: u32) -> Self {
        let most = invocations.min((shared_bytes - 64) / SHARED_BYTES_PER_THREAD);
        self.map(|[_, field], value| if field.ends_with("threads") { 1 << value.clamp(1, most).ilog2() } else { value })
    }

    /// Whether shaders give way to their twins for a CPU. See `glsl/lib/serial.glsl`.
    pub fn is_serial(&self) -> bool {
        self.tiles.serial != 0
    }

    /// Whether standing in for other workgroups could reach lavapipe's limit on loop turns.
    pub(crate) fn has_long_loops(&self) -> bool {
        let has_no_tickets = !self.is_serial() && !self.board.tickets;
        (has_no_tickets && self.tiles.threads > 8) || self.select.tiles * self.select.threads.max(8) > 5000
    }

    /// Tiles for each workgroup of a copy or a two-pass scan.
    pub(crate) fn turns(&self, is_chunked: bool) -> u32 {
        if is_chunked && !self.is_serial() { self.tiles.chunk_turns } else { 1 }
    }

    /// The tiles of a shader whose `threads` each hold `thread_elements`, or those of its twin.
    pub fn tile_shape(&self, threads: u32, thread_elements: u32) -> TileShape {
        if self.is_serial() {
            TileShape { threads, len: self.tiles.serial, per_group: threads }
        } else {
            TileShape { threads, len: threads * thread_elements, per_group: 1 }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_change_by_name_and_an_unknown_one_is_refused() {
        let mut want = Tuning::of(DeviceKind::Hopper);
        (want.board.polls, want.tiles.reverse) = (7, false);
        assert_eq!(Tuning::of(DeviceKind::Hopper).with("board.polls=7, tiles.reverse=0").unwrap(), want);
        for change in ["polls=7", "board.polls", "board.polls=many"] {
            assert!(want.with(change).unwrap_err().to_string().contains("board.polls"));
        }
    }
}

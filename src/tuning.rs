//! Workgroup sizes and choices of algorithm, by kind of device.
//!
//! No setting here changes an integer result, and each is correct on every device that accepts it.
//! The figures behind them are in `docs/performance.md`.

/// The rows of the tuning table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    /// NVIDIA's H100 and H200, with their large L2 cache and register file.
    Hopper,
    /// A driver that runs shaders on the CPU: lavapipe or SwiftShader.
    Software,
    /// Any other GPU.
    Other,
}

/// How the built-in shaders are shaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Threads in a workgroup of the tile shaders: a power of two, and at least 8.
    pub threads: u32,
    /// If set, each thread works through a tile of this many elements on its own, which suits a
    /// CPU. A multiple of 32, and at most 1,024 because of lavapipe's limit on loop turns.
    pub serial_tile: Option<u32>,
    /// Threads in a workgroup of a fill or a copy.
    pub copy_threads: u32,
    /// 16-byte accesses that each of those threads makes.
    pub copy_quads: u32,
    /// Tiles that a workgroup takes in turn when it copies or scans chunks. Longer workgroups
    /// bridge the gaps between their many dispatches. Serial tiles and segmented scans ignore it.
    pub chunk_turns: u32,
    /// Up to this many tiles take one dispatch, in which each workgroup re-reads the tiles
    /// before its own.
    pub direct_tiles: u32,
    /// Where there is one, it takes the place of that re-reading, and serves many more tiles.
    pub board: Option<Board>,
    /// Up to this many tile sums are added up by each workgroup that needs them, which saves
    /// the dispatch that would scan them. With segments it is a quarter, unless tiles are serial.
    pub flat_tiles: u32,
    /// Whether a second pass over the same data runs backwards, to start on what is still cached.
    pub reverse: bool,
    /// Above this many workgroups, a pass with a GPU-side length is dispatched indirectly.
    /// Below, the spare workgroups return at once.
    pub indirect_groups: u32,
    /// A reduction gives each workgroup more tiles rather than launch more workgroups than this.
    pub reduce_groups: u32,
    /// Threads in a workgroup that compacts single words, in place of `threads`.
    pub compact_threads: u32,
    /// The single-pass scan, where it pays.
    pub look_back: Option<LookBack>,
    /// The shape of users' grid kernels.
    pub grid: GridTuning,
    /// The shape of the kernels that tables fuse into.
    pub table: TableTuning,
}

/// Settings of tables' kernels. With a `Tuning::serial_tile`, a thread takes consecutive rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableTuning {
    /// Threads in a workgroup: a power of two, and at least 32.
    pub threads: u32,
    /// A thread takes as many rows, from 1 to 32, as read or write this many elements.
    pub words: u32,
    /// It takes fewer if they would come to more scalar steps than this. On a GPU, the
    /// expression is compiled once for each row.
    pub steps: u32,
}

/// Settings of grid kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridTuning {
    /// Threads in a workgroup: a power of two.
    pub threads: u32,
    /// The most cells for one thread, up to 32. The body is compiled once more for each.
    pub cells: u32,
    /// A thread takes fewer cells if their inputs would fill more registers than this.
    pub held_words: u32,
    /// A thread takes only one cell if the grid would otherwise have fewer workgroups than this.
    pub min_groups: u32,
    /// Whether elements of several words move as vectors where their address allows, and are
    /// otherwise stored through shared memory. A CPU would pay for both paths.
    pub wide: bool,
}

/// Settings of a dispatch whose workgroups post their sums for each other. It is only fast where
/// host-visible memory is on the device. Serial tiles don't use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    /// Threads in a workgroup, in place of [`Tuning::threads`].
    pub threads: u32,
    /// The most workgroups that it pays for.
    pub groups: u32,
    /// The most tiles that those share in a reduction, where only the last workgroup waits.
    pub reduce_tiles: u32,
    /// How often a workgroup looks at the board before it reads the earlier tiles itself. Tests
    /// force that with 0.
    pub polls: u32,
}

/// Settings of the single-pass scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LookBack {
    /// Threads in a workgroup, in place of [`Tuning::threads`].
    pub threads: u32,
    /// The fewest tiles that it pays for. A segmented scan uses it for fewer too.
    pub min_tiles: u32,
    /// The most tiles that a workgroup scans in turn. Above 1 it holds two in registers, and
    /// hardly waits. A segmented scan, which seldom waits anyway, takes one.
    pub chain: u32,
    /// Workgroups beyond those that full chains need, so that the device stays full to the end.
    pub spare_groups: u32,
    /// Whether a counter hands out single tiles, as it always does for chains. Without, they go by
    /// workgroup id, which saves a trip to memory, but falls back all the time unless workgroups
    /// start in order.
    pub tickets: bool,
    /// How often a workgroup looks at an earlier tile before it sums that tile itself.
    pub polls: u32,
    /// If not 0, one tile in this many never publishes, as if its workgroup had been
    /// descheduled. Tests force the fallback with it.
    pub withhold: u32,
}

/// The most shared memory that a tile shader takes for each thread.
const SHARED_BYTES_PER_THREAD: u32 = 33;

impl Tuning {
    /// The table's row for `kind`.
    pub fn of(kind: DeviceKind) -> Self {
        let other = Self {
            threads: 256,
            serial_tile: None,
            copy_threads: 256,
            copy_quads: 4,
            chunk_turns: 1,
            direct_tiles: 4,
            board: None,
            flat_tiles: 1024,
            reverse: false,
            indirect_groups: 256,
            reduce_groups: 4096,
            compact_threads: 256,
            look_back: Some(LookBack {
                threads: 128,
                min_tiles: 512,
                chain: 1,
                spare_groups: 0,
                tickets: true,
                polls: 32,
                withhold: 0,
            }),
            grid: GridTuning { threads: 256, cells: 8, held_words: 32, min_groups: 256, wide: true },
            table: TableTuning { threads: 256, words: 8, steps: 400 },
        };
        match kind {
            DeviceKind::Other => other,
            DeviceKind::Hopper => Self {
                copy_quads: 2,
                chunk_turns: 2,
                compact_threads: 64,
                direct_tiles: 8,
                board: Some(Board { threads: 128, groups: 384, reduce_tiles: 8192, polls: 1024 }),
                flat_tiles: 8192,
                indirect_groups: 2048,
                reverse: true,
                look_back: Some(LookBack {
                    threads: 128,
                    min_tiles: 2048,
                    chain: 256,
                    spare_groups: 1024,
                    tickets: false,
                    polls: 1024,
                    withhold: 0,
                }),
                grid: GridTuning { min_groups: 128, ..other.grid },
                ..other
            },
            DeviceKind::Software => Self {
                threads: 8,
                compact_threads: 8,
                serial_tile: Some(1024),
                copy_threads: 8,
                copy_quads: 256,
                direct_tiles: 4,
                flat_tiles: 32,
                indirect_groups: 4,
                reduce_groups: 16_384,
                // Without registers to hold a tile, it would read the input twice all the same.
                look_back: None,
                // One cell each, because lavapipe's limit on loop turns is for a whole thread.
                grid: GridTuning { threads: 128, cells: 1, wide: false, ..other.grid },
                table: TableTuning { threads: 32, words: 512, steps: u32::MAX },
                ..other
            },
        }
    }

    /// Shrinks the settings until they fit a device's limits.
    pub(crate) fn fitted(mut self, invocations: u32, shared_bytes: u32) -> Self {
        let fit = |threads: u32| 1 << threads.min(invocations).ilog2();
        let fit_tile = |threads: u32| fit(threads.min(shared_bytes / SHARED_BYTES_PER_THREAD));
        self.threads = fit_tile(self.threads);
        self.compact_threads = fit_tile(self.compact_threads);
        self.board = self.board.map(|own| Board { threads: fit_tile(own.threads), ..own });
        self.look_back = self.look_back.map(|own| LookBack { threads: fit_tile(own.threads), ..own });
        self.copy_threads = fit(self.copy_threads);
        self.grid.threads = fit(self.grid.threads);
        self.table.threads = fit(self.table.threads);
        self
    }

    /// Whether a thread's look-backs could together reach lavapipe's limit on loop turns.
    pub(crate) fn has_long_loops(&self) -> bool {
        self.look_back.is_some_and(|own| own.chain.saturating_mul(own.polls) > 256)
    }

    /// Tiles for each workgroup of a copy or a two-pass scan.
    pub(crate) fn turns(&self, is_chunked: bool) -> u32 {
        if is_chunked && self.serial_tile.is_none() { self.chunk_turns } else { 1 }
    }

    /// Elements in a tile.
    pub fn tile(&self) -> u32 {
        self.serial_tile.unwrap_or(self.threads * crate::abi::THREAD_ELEMENTS)
    }
}

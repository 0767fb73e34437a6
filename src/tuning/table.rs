//! The tuning table: a struct for each family of shaders, and a column for each [`DeviceKind`].
//! The figures behind it are in `docs/performance.md`.

use super::{DeviceKind, Setting};

table! {
    /// Settings of every pass.
    pieces: PieceTuning {
        /// Above this many workgroups, a pass with a GPU-side length is dispatched indirectly.
        /// Below, the spare workgroups return at once.
        indirect_groups: u32 = [256, 512, 2048, 4, 2],
        /// If not 0, shaders are compiled again with subgroups of this width emulated. Only tests can ask.
        emulated_lanes: u32 = [0, 0, 0, 0, 0],
    }

    /// Settings that the tile shaders share.
    tiles: TileTuning {
        /// Threads in a workgroup: at least 8.
        threads: u32 = [256, 256, 256, 8, 8],
        /// If not 0, the serial twins run, and each thread works through a tile of this many
        /// elements. A multiple of 32, and at most 1,024 because of lavapipe's limit on loop turns.
        serial: u32 = [0, 0, 0, 1024, 0],
        /// Tiles that a workgroup takes in turn when it copies or scans chunks. Longer workgroups
        /// bridge the gaps between their many dispatches. Serial tiles and segmented scans ignore it.
        chunk_turns: u32 = [1, 1, 2, 1, 2],
        /// Whether a second pass over the same data runs backwards, to start on what is still cached.
        reverse: bool = [false, false, true, false, true],
    }

    /// Settings of fills and copies.
    transfer: TransferTuning {
        /// Threads in a workgroup.
        threads: u32 = [256, 256, 256, 8, 8],
        /// 16-byte accesses that each of them makes.
        quads: u32 = [4, 4, 2, 256, 2],
    }

    /// How a workgroup finds the sum of the tiles before its own.
    prefix: PrefixTuning {
        /// Up to this many serial tiles take one dispatch, in which each thread re-reads the tiles
        /// before its own.
        direct_tiles: u32 = [4, 4, 4, 4, 3],
        /// Up to this many tile sums are added up by each workgroup that needs them, which saves
        /// the dispatch that would scan them. With segments it is a quarter, unless tiles are serial.
        flat_tiles: u32 = [1024, 1024, 8192, 32, 12],
    }

    /// Settings of a dispatch whose workgroups post their sums for each other. Serial twins don't use it.
    board: BoardTuning {
        /// Whether a counter numbers the workgroups as they start. Going by their ids saves a trip to
        /// memory, but they stand in for each other all the time unless they start in order.
        tickets: bool = [true, false, false, true, true],
        /// Threads in a workgroup of a scan or a mask, at the lengths where fewer than their own are faster.
        few_threads: u32 = [128, 128, 128, 8, 8],
        /// How often a workgroup looks for a post before it stands in for the one that owes it.
        polls: u32 = [64, 1024, 1024, 1024, 4],
        /// If not 0, one workgroup in this many seems never to post. Tests force standing in with it.
        withhold: u32 = [0, 0, 0, 0, 0],
    }

    /// Settings of a scan in one dispatch. Where tiles are serial, they are those of `scan/held.comp`.
    scan: ScanTuning {
        /// Threads in a workgroup: at least 8.
        threads: u32 = [256, 256, 256, 64, 8],
        /// The most tiles that it pays for. Two passes read the input twice.
        board_tiles: u32 = [u32::MAX, u32::MAX, u32::MAX, 0, 60],
    }

    /// Settings of the operations on flags, where they take one dispatch.
    mask: MaskTuning {
        /// Threads in a workgroup: at least 8.
        threads: u32 = [256, 256, 256, 8, 8],
        /// The most tiles that it pays for, or half as many of packed flags. In two passes, no workgroup waits for another.
        board_tiles: u32 = [256, 2048, 2048, 0, 20],
    }

    /// Settings of reductions.
    reduce: ReduceTuning {
        /// In two passes, each workgroup takes more tiles, rather than there be more workgroups than this.
        groups: u32 = [4096, 4096, 4096, 16_384, 20],
        /// Threads in a workgroup on a board.
        threads: u32 = [256, 256, 256, 8, 8],
        /// The most workgroups there.
        board_groups: u32 = [256, 256, 256, 0, 20],
        /// The most tiles that they share. Only the last workgroup waits.
        board_tiles: u32 = [2048, 2048, 4096, 0, 60],
    }

    /// Settings of a predicate or a table's filter that moves what it keeps in the same dispatch.
    select: SelectTuning {
        /// The most tiles that it pays for. With 0 there are always two passes. It takes no tickets.
        tiles: u32 = [0, 131_072, 131_072, 0, 150],
        /// Threads in a workgroup.
        threads: u32 = [256, 256, 256, 8, 8],
        /// The most rows for each, up to 32. The predicate is compiled once for each.
        rows: u32 = [24, 24, 24, 3, 3],
        /// It takes fewer if they would fill more registers than this.
        held_words: u32 = [32, 32, 32, 32, 32],
        /// Or if there would be fewer tiles than this.
        min_tiles: u32 = [128, 128, 128, 10, 10],
        /// The most words of all columns together. A thread stores its own, which suits narrow ones.
        moved_words: u32 = [16, 16, 16, 16, 16],
    }

    /// Settings of compaction.
    compact: CompactTuning {
        /// Threads in a workgroup that moves single words.
        threads: u32 = [256, 256, 64, 8, 8],
    }

    /// Settings of a sort's passes over each digit.
    sort: SortTuning {
        /// Threads in a workgroup: at least 8.
        threads: u32 = [512, 512, 512, 8, 16],
        /// The most keys that each holds if shared memory allows, where they are whole, of one word and
        /// alone: below 32 on a GPU. An odd number suits the banks. With fewer than 1,025 keys in a tile,
        /// segments' histograms could outgrow a descriptor.
        bare_keys: u32 = [19, 19, 19, 512, 5],
        /// The same for other keys of one word, which take more registers.
        keys: u32 = [13, 17, 17, 512, 5],
        /// And for those of two.
        wide_keys: u32 = [9, 9, 11, 512, 3],
        /// The narrowest subgroup that has counters of its own. Narrower ones take turns.
        lanes: u32 = [32, 32, 32, 8, 8],
        /// About how many workgroups the device runs at once. Up to so many small tiles are used, if that is enough.
        busy_groups: u32 = [64, 64, 132, 0, 6],
        /// The workgroups that share the counting of all digits.
        count_groups: u32 = [256, 256, 264, 16, 5],
        /// The most tiles that a workgroup takes in turn. Above 1 it holds two in registers.
        chain: u32 = [1, 1, 256, 1, 3],
        /// The earlier tiles that a thread looks at together.
        looks: u32 = [2, 2, 3, 1, 2],
        /// How often it looks at one before the workgroup counts that tile itself.
        polls: u32 = [64, 64, 1024, 32, 4],
        /// If not 0, one tile in this many seems never to publish, and most others only their own
        /// counts. Tests force the fallback with it.
        withhold: u32 = [0, 0, 0, 0, 0],
        /// Whether odd lanes are ranked before even ones. Tests make the check of the order fail with it.
        scrambled: bool = [false, false, false, false, false],
    }

    /// Settings of a sort within one workgroup.
    local_sort: LocalSortTuning {
        /// Threads in a workgroup: at least 8.
        threads: u32 = [256, 256, 512, 128, 16],
        /// The most keys that each holds, if shared memory allows. A workgroup needs at least 64.
        keys: u32 = [16, 16, 8, 8, 5],
    }

    /// Settings of TopK.
    top_k: TopKTuning {
        /// Threads in a workgroup.
        threads: u32 = [256, 256, 256, 32, 8],
        /// Each takes more keys, up to a bound, rather than there be more workgroups than this.
        groups: u32 = [256, 256, 512, 8, 4],
    }

    /// Settings of gathers, scatters and searches.
    gather: GatherTuning {
        /// Threads in a workgroup.
        threads: u32 = [256, 256, 256, 32, 32],
        /// The words that each moves. A workgroup needs at least 64.
        words: u32 = [8, 8, 8, 8, 2],
    }

    /// Settings of Histogram, ArgMin and ArgMax.
    tally: TallyTuning {
        /// Threads in a workgroup: at least 4.
        threads: u32 = [256, 256, 512, 64, 8],
        /// Each workgroup takes more tiles, up to a bound, rather than there be more workgroups than this.
        groups: u32 = [512, 512, 264, 16, 20],
    }

    /// Settings of RunLengths and ReduceByKey.
    runs: RunTuning {
        /// Threads in a workgroup that finds runs.
        threads: u32 = [256, 256, 256, 64, 8],
        /// And in one that moves them to their place: at most 128.
        place_threads: u32 = [128, 128, 128, 16, 8],
        /// Up to this many tiles are added up by each workgroup that needs them, which saves a dispatch.
        flat_tiles: u32 = [512, 512, 1024, 32, 12],
    }

    /// Settings of a partition into a few buckets.
    partition: PartitionTuning {
        /// Threads in a workgroup: at least 4.
        threads: u32 = [128, 64, 64, 64, 8],
        /// Up to this many tiles are added up by each workgroup that needs them, which saves a dispatch.
        /// Several workgroups then share each.
        flat_tiles: u32 = [256, 512, 512, 16, 6],
    }

    /// Settings of the one workgroup that adds up Expand's tiles.
    expand_starts: ExpandStartTuning {
        /// Its threads: at least 8. Fewer than 128 could reach lavapipe's limit on loop turns.
        threads: u32 = [256, 256, 1024, 256, 8],
    }

    /// Settings of Expand's other passes.
    expand: ExpandTuning {
        /// Threads in a workgroup: from 8 to 256.
        threads: u32 = [128, 128, 128, 128, 8],
    }

    /// Settings of grid kernels.
    grid: GridTuning {
        /// Threads in a workgroup.
        threads: u32 = [256, 256, 256, 32, 256],
        /// The most cells for one thread, up to 32.
        cells: u32 = [8, 8, 8, 32, 8],
        /// Whether their loads come first, for which the body is compiled once more for each. Otherwise it is in a loop.
        unrolled: bool = [true, true, true, false, true],
        /// A thread takes fewer cells if their inputs would fill more registers than this.
        held_words: u32 = [32, 32, 32, 32, 32],
        /// A thread takes only one cell if the grid would otherwise have fewer workgroups than this.
        min_groups: u32 = [256, 256, 128, 256, 256],
        /// Whether elements of several words move as vectors where their address allows, and are
        /// otherwise stored through shared memory. A CPU would pay for both paths.
        wide: bool = [true, true, true, false, true],
        /// The most shared memory for that, if the device has as much.
        shared_bytes: u32 = [u32::MAX; 5],
    }

    /// Settings of tables' kernels. Where tiles are serial, a thread takes consecutive rows.
    table: TableTuning {
        /// Threads in a workgroup: at least 32.
        threads: u32 = [256, 256, 256, 32, 256],
        /// A thread takes as many rows, from 1 to 32, as read or write this many elements.
        words: u32 = [8, 8, 8, 512, 8],
        /// It takes fewer if they would come to more scalar steps than this. On a GPU, the
        /// expression is compiled once for each row.
        steps: u32 = [400, 400, 400, u32::MAX, 400],
    }
}

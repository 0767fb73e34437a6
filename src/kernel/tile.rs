//! A workgroup takes a tile of a few rows, each with one cell for every thread. A thread loads
//! the inputs of all its rows before it runs the first, which keeps enough loads in flight to
//! fill a GPU's memory bus.

use super::argument::{Argument, Mode, Role};
use super::selection::Selection;
use crate::capabilities::Capabilities;

/// A thread keeps its packed flags in one word.
pub(super) const MAX_ROWS: u32 = 32;

/// How a kernel's cells are spread over threads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub threads: u32,
    /// Rows in a whole tile.
    pub rows: u32,
    /// Cells for a workgroup: a whole tile, or one row if that would leave the device idle. Only
    /// this depends on the grid, and it is not part of the source.
    pub cells: u32,
    /// See `GridTuning`, as for the next.
    pub unrolled: bool,
    pub wide: bool,
    /// The widest element whose stores are regrouped, and which shared memory has a row of.
    pub regrouped_words: u32,
}

impl Tile {
    /// A thread takes no more than `most_rows` of the grid's `cells`.
    pub fn new(capabilities: &Capabilities, arguments: &[Argument], cells: u32, most_rows: u32) -> Self {
        let tuning = capabilities.tuning().grid;
        let words = |wanted: fn(Mode) -> bool| {
            let own =
                arguments.iter().filter(move |argument| matches!(argument.role, Role::Cell(mode) if wanted(mode)));
            own.map(|argument| argument.of.words())
        };
        let rows =
            (if tuning.unrolled { tuning.held_words / words(Mode::reads).sum::<u32>().max(1) } else { MAX_ROWS })
                .min(tuning.cells)
                .clamp(1, most_rows);
        let used_rows = if cells / tuning.threads / rows >= tuning.min_groups { rows } else { 1 };
        let fits = |words: &u32| {
            tuning.wide && padded(tuning.threads * words) * 4 <= capabilities.shared_bytes.min(tuning.shared_bytes)
        };
        Self {
            threads: tuning.threads,
            rows,
            cells: tuning.threads * used_rows,
            unrolled: tuning.unrolled,
            wide: tuning.wide,
            regrouped_words: words(Mode::writes).filter(fits).max().unwrap_or(1),
        }
    }

    /// For a workgroup kernel, whose pass has so many `cells` for each group.
    pub fn of_group(capabilities: &Capabilities, threads: u32, cells: u32) -> Self {
        Self { threads, rows: 1, cells, unrolled: false, wide: capabilities.tuning().grid.wide, regrouped_words: 0 }
    }

    /// For a predicate that moves what it keeps of so many `cells`. `plain` is the tile that it would otherwise have.
    pub fn of_selection(selection: Selection, cells: u32, plain: Self) -> Self {
        let Selection { threads, rows, .. } = selection;
        Self { threads, rows, cells: selection.tile(cells), regrouped_words: 0, ..plain }
    }

    pub fn declarations(&self) -> String {
        let sizes = format!("const uint $THREADS = {}u, $ROWS = {}u;\n", self.threads, self.rows);
        match padded(self.threads * self.regrouped_words) {
            0 => sizes,
            words => {
                format!("{sizes}shared uint $exchange[{words}];\nuint $padded(uint i) {{ return i + i / 32u; }}\n")
            }
        }
    }

    /// Whether an element of `words` may be stored by other threads than its own.
    pub fn regroups(&self, words: u32) -> bool {
        (2..=self.regrouped_words).contains(&words)
    }

    /// Words in the widest access that an element of `words` allows.
    pub fn vector(&self, words: u32) -> u32 {
        if self.wide { 1 << words.trailing_zeros().min(2) } else { 1 }
    }
}

/// One spare word in 32 spreads a strided access over the banks of shared memory.
fn padded(words: u32) -> u32 {
    words + words / 32
}

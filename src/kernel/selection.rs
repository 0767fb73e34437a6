//! What kernels and tables share to compact rows in the dispatch that decides on them. See `selection.glsl`.

use crate::error::Result;
use crate::graph::{Elements, Extent, Graph, Range, Tiling};
use crate::tuning::Tuning;

pub(crate) const EXTENSIONS: &str = "#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_memory_scope_semantics : require
";

/// How such a kernel's rows are spread over threads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selection {
    pub threads: u32,
    /// For each thread, in a whole tile.
    pub rows: u32,
    tuning: Tuning,
}

impl Selection {
    /// For rows that are `held_words` in registers, of which `moved_words` are stored. `None` if two passes are faster.
    pub fn new(tuning: Tuning, held_words: u32, moved_words: u32, most_rows: u32) -> Option<Self> {
        let select = tuning.select;
        let rows = (select.held_words / held_words.max(1)).min(select.rows).min(most_rows).clamp(1, u32::BITS);
        (select.tiles > 0 && moved_words <= select.moved_words).then_some(Self {
            threads: select.threads,
            rows,
            tuning,
        })
    }

    /// The GLSL, whose names start with `$`. `board` is a word of the board, at the index `at`.
    pub fn source(&self, board: &str) -> String {
        let (polls, withhold) = (self.tuning.board.polls, self.tuning.board.withhold);
        let own = include_str!("selection.glsl");
        format!("const uint $POLLS = {polls}u, $WITHHOLD = {withhold}u;\n#define $BOARD(at) {board}\n{own}")
    }

    /// Rows in each of the tiles of `len`. A short input has short ones, which end sooner.
    pub fn tile(&self, len: u32) -> u32 {
        self.threads * (len / self.threads / self.tuning.select.min_tiles.max(1)).clamp(1, self.rows)
    }

    /// Whether one dispatch can cover these `views`, whether it reads or writes them.
    pub fn takes(&self, graph: &Graph, views: &[&Elements], extent: Extent) -> Result<bool> {
        Ok(Tiling::new(graph, views, extent, self.tile(extent.len))?.fits(self.tuning.select.tiles))
    }

    pub fn board(&self, graph: &mut Graph, tiling: &Tiling) -> Result<Option<Range>> {
        graph.board(tiling, u64::from(2 * tiling.tiles() + tiling.tiles() / self.threads))
    }
}

//! The sizes of a sort's tiles, fitted to the device's shared memory.

use super::order::Order;
use crate::graph::Graph;
use crate::graph::glsl::sort::field::RADIX;
use crate::graph::glsl::sort::{rank, rows};
use crate::ops::key::KeyType;

/// A tag of `glsl/sort/local.comp` has 12 bits for a place.
const MOST_LOCAL_KEYS: u32 = 4096;

/// Besides its tile and its counters, a shader has a word for each digit and fewer than this many more.
const SPARE_WORDS: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub threads: u32,
    pub rows: rows::Variant,
    pub rank: rank::Variant,
}

impl Shape {
    /// For the passes over each digit.
    pub fn of_passes(graph: &Graph, order: Order) -> Self {
        let tuning = graph.tuning().sort;
        let rows = match order.key.key_words {
            _ if order.is_bare() => tuning.bare_keys,
            1 => tuning.keys,
            _ => tuning.wide_keys,
        };
        let shape = Self::fitted(graph, tuning.threads, rows, 1);
        // On a CPU one thread has the whole tile, and no shared memory.
        if graph.tuning().is_serial() { Self { rows: rows::Variant { rows }, ..shape } } else { shape }
    }

    /// For a workgroup that sorts by all digits.
    pub fn local(graph: &Graph, key: KeyType) -> Self {
        let tuning = graph.tuning().local_sort;
        Self::fitted(graph, tuning.threads, tuning.keys.min(MOST_LOCAL_KEYS / tuning.threads), key.key_words + 1)
    }

    /// Each of up to `rows` keys of a thread takes so many `words` of shared memory.
    fn fitted(graph: &Graph, threads: u32, rows: u32, words: u32) -> Self {
        let tuning = graph.tuning().sort;
        let team_pairs = threads.div_ceil(2 * tuning.lanes);
        let free = graph.capabilities().shared_bytes() / 4 - (team_pairs + 1) * RADIX - SPARE_WORDS;
        Self {
            threads,
            rows: rows::Variant { rows: rows.min(free / (threads * words)) },
            rank: rank::Variant { team_pairs, scrambled: tuning.scrambled },
        }
    }

    /// The keys in a whole tile.
    pub fn len(self) -> u32 {
        self.threads * self.rows.rows
    }

    /// The keys in a window of `glsl/sort/window.glsl`, and in the longest short segment.
    pub fn window(self) -> u32 {
        self.len() / 64 * 32
    }
}

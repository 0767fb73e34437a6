//! Runs a pass in one dispatch, whose workgroups hand each other their sums on a board. See
//! `glsl/prefix/board.glsl`. A serial twin that has no board reads the earlier tiles again.

use crate::abi::LINE_WORDS;
use crate::error::Result;
use crate::graph::glsl::prefix::board;
use crate::graph::{Elements, Extent, Graph, Tiling};
use crate::tuning::{BoardTuning, TileShape, Tuning};

/// The settings for such a dispatch.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Direct {
    pub shape: TileShape,
    /// The most tiles that it takes.
    pub most_tiles: u32,
    is_short: bool,
    tuning: Tuning,
}

impl Direct {
    /// A board pays for `most_tiles`, each of `threads` that hold `thread_elements`.
    pub fn new(tuning: Tuning, threads: u32, thread_elements: u32, most_tiles: u32) -> Self {
        let shape = TileShape { threads, len: threads * thread_elements, per_group: 1 };
        Self { shape, most_tiles: most_tiles.min(threads.pow(2)), is_short: false, tuning }
    }

    /// On a CPU, the way of a twin for short inputs, which has no board.
    pub fn or_rereading(self) -> Self {
        let (shape, most_tiles) = (self.tuning.tile_shape(self.shape.threads, 0), self.tuning.prefix.direct_tiles);
        if self.tuning.is_serial() { Self { shape, most_tiles, ..self } } else { self }
    }

    /// Runs `build` if the input is small enough, and says so.
    pub fn try_with(
        self,
        graph: &mut Graph,
        views: &[&Elements],
        extent: Extent,
        build: impl Fn(&mut Graph, &Self, Tiling) -> Result<()>,
    ) -> Result<bool> {
        self.ways().try_fold(false, |is_done, way| {
            let tiling = Tiling::new(graph, views, extent, way.shape.len)?;
            let takes = !is_done && tiling.fits(way.most_tiles);
            graph.when(takes, |graph| build(graph, &way, tiling)).map(|_| is_done || takes)
        })
    }

    /// The first that fits is taken. Small tiles end sooner, but large ones can save the wait for a span.
    fn ways(self) -> impl Iterator<Item = Self> {
        let (own, few) = (self.shape, self.tuning.board.few_threads.min(self.shape.threads));
        let way = move |threads: u32, is_short: bool, most_tiles: u32| {
            let parts = (own.threads / threads) << u32::from(is_short);
            let shape = TileShape { threads, len: own.len / parts, ..own };
            Self { shape, is_short, most_tiles: most_tiles.min(self.most_tiles * parts), ..self }
        };
        // With many spans, each poll takes too long.
        let first = || [way(few, true, few), way(own.threads, false, own.threads), way(few, false, few * few / 4)];
        (self.most_tiles > 1 && !self.tuning.is_serial()).then(first).into_iter().flatten().chain([self])
    }

    pub fn variant(&self) -> board::Variant {
        let BoardTuning { tickets, polls, withhold, .. } = self.tuning.board;
        board::Variant { direct: true, short: self.is_short, tickets, polls, withhold }
    }

    /// A new board, if `tiling` needs one, for one dispatch with `layers` workgroups along y.
    pub fn call(&self, graph: &mut Graph, tiling: &Tiling, layers: u32) -> Result<board::Call> {
        if self.shape.per_group > 1 {
            return Ok(board::Call::default());
        }
        let slots = tiling.tiles() + tiling.tiles() / self.shape.threads;
        Ok(board::Call { board: graph.board(tiling, u64::from(LINE_WORDS + 4 * slots) * u64::from(layers))? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tuning::DeviceKind;

    #[test]
    fn each_shape_takes_the_lengths_that_it_suits() {
        let tile_for = |most_tiles, len: u32| {
            let mut ways = Direct::new(Tuning::of(DeviceKind::Hopper), 256, 32, most_tiles).ways();
            ways.find(|way| len.div_ceil(way.shape.len) <= way.most_tiles).map(|way| way.shape.len)
        };
        for (len, up_to, past) in [(1 << 18, 2048, 8192), (1 << 21, 8192, 4096), (1 << 24, 4096, 8192)] {
            assert_eq!([len, len + 1].map(|len| tile_for(u32::MAX, len)), [Some(up_to), Some(past)]);
        }
        assert_eq!([3 << 13, (3 << 13) + 1].map(|len| tile_for(3, len)), [Some(2048), None]);
    }
}

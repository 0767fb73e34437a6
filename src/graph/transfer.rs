//! Fills and copies. They are compute passes, so a buffer needs no transfer usage, and they
//! honour GPU-side lengths.

use bytemuck::Pod;

use super::glsl::transfer::{copy, fill};
use super::{Arguments, Elements, Extent, Graph, Piece, Range, Spread, Tiling, View, check_value};
use crate::error::{Error, Result};

impl Graph {
    /// Sets every element of `target` to `value`.
    ///
    /// ```
    /// # use ashsift::{Gpu, Graph, Program};
    /// # let gpu = Gpu::headless()?;
    /// let mut graph = Graph::new("example", gpu.capabilities());
    /// let points = graph.import::<[f32; 2]>("points", 3)?;
    /// graph.fill(points.slice(..1)?, [1.0, 2.0])?;
    /// graph.copy(points.slice(..1)?, points.slice(2..)?)?;
    ///
    /// let buffer = gpu.buffer(3)?;
    /// Program::new(&gpu, graph)?.job()?.bind(points, &buffer)?.run()?;
    /// assert_eq!(buffer.read()?, [[1.0, 2.0], [0.0, 0.0], [1.0, 2.0]]);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    pub fn fill<T: Pod>(&mut self, target: impl Into<View<T>>, value: T) -> Result<()> {
        self.fill_bytes(target, bytemuck::bytes_of(&value))
    }

    /// Like [`fill`](Self::fill), with the bytes of one element.
    pub fn fill_bytes<T: Pod>(&mut self, target: impl Into<View<T>>, value: &[u8]) -> Result<()> {
        let target = target.into().elements;
        self.scope("fill", |graph| {
            check_value("target", value.len(), target.width() as usize * 4)?;
            let mut arguments = Arguments::new(graph);
            arguments.output("target", &target)?;
            let extent = arguments.finish()?;
            graph.fill_elements(&target, extent, &bytemuck::pod_collect_to_vec(value))
        })
    }

    /// Copies `source` to the start of `target`, which must be no shorter and must not overlap it.
    /// See [`fill`](Self::fill) for an example.
    pub fn copy<T: Pod>(&mut self, source: impl Into<View<T>>, target: impl Into<View<T>>) -> Result<()> {
        let (source, target) = (source.into().elements, target.into().elements);
        self.scope("copy", |graph| {
            source.check_fits(&target, ["source", "target"])?;
            graph.copy_checked(&source, &target)
        })
    }

    pub(crate) fn copy_checked(&mut self, source: &Elements, target: &Elements) -> Result<()> {
        let mut arguments = Arguments::new(self);
        arguments.input("source", source)?;
        arguments.output("target", target)?;
        let extent = arguments.finish()?;
        self.copy_elements(source, target, extent, None)
    }

    pub(super) fn clear(&mut self, words: &Elements) -> Result<()> {
        self.fill_elements(words, Extent { len: words.len(), limit: None }, &[0])
    }

    pub(crate) fn clear_range(&mut self, range: Range) -> Result<()> {
        // It can have more words than a view holds.
        const MOST_BYTES: u64 = 1 << 33;
        (0..range.bytes.div_ceil(MOST_BYTES)).map(|part| part * MOST_BYTES).try_for_each(|done| {
            let part = Range { offset: range.offset + done, bytes: (range.bytes - done).min(MOST_BYTES), ..range };
            self.clear(&Elements::of(part, 4))
        })
    }

    /// Sets each element to the words of `value`.
    pub(crate) fn fill_elements(&mut self, target: &Elements, extent: Extent, value: &[u32]) -> Result<()> {
        let tiling = self.word_tiling(&[target], extent)?;
        let pattern = if value.iter().all(|word| *word == value[0]) {
            None
        } else {
            self.constant("value", value)?.elements.range(0, value.len() as u32)
        };
        let (tuning, element_words) = (self.tuning.transfer, target.width());
        let variant =
            fill::Variant { threads: tuning.threads, quads: tuning.quads, width: pattern.map_or(0, |_| element_words) };
        tiling.add_pass(self, "fill", (variant, Spread::EVEN), |piece| fill::Call {
            pattern,
            output: piece.of(target),
            element_words,
            word: value[0],
        })
    }

    /// Copies elements, leaving out those before the position in `start`.
    pub(crate) fn copy_elements(
        &mut self,
        source: &Elements,
        target: &Elements,
        extent: Extent,
        start: Option<Range>,
    ) -> Result<()> {
        let tuning = self.tuning;
        let tiling = self.word_tiling(&[source, target], extent)?;
        let call = |piece: &Piece| copy::Call {
            input: piece.of(source),
            start,
            output: piece.of(target),
            element_words: source.width(),
        };
        // At another size, a transient may have chunks, or lose them.
        let ways = [false, true].map(|is_chunked| tuning.turns(is_chunked));
        self.choose(ways, tuning.turns(source.is_chunked() || target.is_chunked()), |graph, turns| {
            let launches = tiling.launches(graph, Spread { tiles: turns, ..Spread::EVEN })?;
            // Pieces past a GPU-side length have nothing to do, so they are launched while others work.
            let launches = if extent.limit.is_some() { from_both_ends(launches) } else { launches };
            let variant = copy::Variant { threads: tuning.transfer.threads, quads: tuning.transfer.quads, turns };
            graph.add_pass("copy", variant, launches.into_iter().map(|launch| (launch, call(&launch.piece))))
        })
    }

    /// Copies one word to scratch, for a pass that reads it while another workgroup rewrites it.
    pub(crate) fn snapshot(&mut self, name: &str, word: Range) -> Result<Range> {
        let copy = self.scratch(name, 1)?;
        self.copy_elements(&Elements::of(word, 4), &Elements::of(copy, 4), Extent { len: 1, limit: None }, None)?;
        Ok(copy)
    }

    fn word_tiling(&self, views: &[&Elements], extent: Extent) -> Result<Tiling> {
        let tuning = self.tuning.transfer;
        let (tile, width) = (tuning.threads * tuning.quads * 4, views[0].width());
        let limit =
            self.capabilities.window_bytes().min(u64::from(self.capabilities.group_count[0]) * u64::from(tile) * 4);
        if u64::from(width) * 4 > limit && !self.is_rehearsing {
            return Err(Error::too_large(format!(
                "an element takes {} bytes, but one dispatch moves at most {limit}",
                u64::from(width) * 4
            )));
        }
        Tiling::scaled(self, views, extent, tile, width)
    }
}

/// The first, the last, the second, and so on.
fn from_both_ends<T>(items: Vec<T>) -> Vec<T> {
    let (len, mut items) = (items.len(), items.into_iter());
    (0..len).filter_map(|turn| if turn % 2 == 0 { items.next() } else { items.next_back() }).collect()
}

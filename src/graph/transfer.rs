//! Fills and copies. They are compute passes, so a buffer needs no transfer usage, and they
//! honour GPU-side lengths.

use bytemuck::Pod;

use super::{Arguments, Builtin, Elements, Extent, Graph, Range, Shader, Spread, Tiling, View, slot};
use crate::abi::{constant, option};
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
        let target = target.into().elements;
        self.scope("fill", |graph| {
            let mut arguments = Arguments::new(graph);
            arguments.in_place("target", &target)?;
            let extent = arguments.finish()?;
            graph.fill_elements(&target, extent, &bytemuck::pod_collect_to_vec(&[value]))
        })
    }

    /// Copies `source` to the start of `target`, which must be no shorter and must not overlap it.
    /// See [`fill`](Self::fill) for an example.
    pub fn copy<T: Pod>(&mut self, source: impl Into<View<T>>, target: impl Into<View<T>>) -> Result<()> {
        let (source, target) = (source.into().elements, target.into().elements);
        self.scope("copy", |graph| {
            let mut arguments = Arguments::new(graph);
            arguments.input("source", &source)?;
            arguments.output("target", &target, 0)?;
            let extent = arguments.finish()?;
            graph.copy_elements(&source, &target, extent, None)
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
        let dispatches = tiling.dispatches(self, Spread::EVEN, |piece, dispatch| {
            dispatch.push.value = value[0];
            dispatch.bind(slot::INPUT, pattern).bind(slot::OUTPUT, piece.of(target));
        })?;
        let width = pattern.map_or(0, |_| target.width());
        self.add_pass(
            "fill",
            Builtin::Fill.shader(&self.capabilities.tuning()).with(constant::WIDTH, width),
            dispatches,
        );
        Ok(())
    }

    /// Copies elements, leaving out those before the position in `start`.
    pub(crate) fn copy_elements(
        &mut self,
        source: &Elements,
        target: &Elements,
        extent: Extent,
        start: Option<Range>,
    ) -> Result<()> {
        let tuning = self.capabilities.tuning();
        let turns = tuning.turns(source.is_chunked() || target.is_chunked());
        let tiling = self.word_tiling(&[source, target], extent)?;
        let dispatches = tiling.dispatches(self, Spread { tiles: turns, ..Spread::EVEN }, |piece, dispatch| {
            dispatch.bind(slot::INPUT, piece.of(source)).bind(slot::OUTPUT, piece.of(target));
            dispatch.bind_optional(slot::START, option::START, start);
        })?;
        // Pieces past a GPU-side length have nothing to do, so they are launched while others work.
        let dispatches = if extent.limit.is_some() { from_both_ends(dispatches) } else { dispatches };
        self.add_pass("copy", self.copy_shader(turns), dispatches);
        if tuning.turns(true) != tuning.turns(false) {
            self.reserve_copies();
        }
        Ok(())
    }

    /// Reserves what any copy needs. At another size, a transient may have chunks, or lose them.
    pub(crate) fn reserve_copies(&mut self) {
        for is_chunked in [false, true] {
            self.reserve(self.copy_shader(self.capabilities.tuning().turns(is_chunked)));
        }
    }

    fn copy_shader(&self, turns: u32) -> Shader {
        Builtin::Copy.shader(&self.capabilities.tuning()).with(constant::TURNS, turns)
    }

    /// Copies one word to scratch, for a pass that reads it while another workgroup rewrites it.
    pub(crate) fn snapshot(&mut self, name: &str, word: Range) -> Result<Range> {
        let copy = self.scratch(name, 1)?;
        self.copy_elements(&Elements::of(word, 4), &Elements::of(copy, 4), Extent { len: 1, limit: None }, None)?;
        Ok(copy)
    }

    fn word_tiling(&self, views: &[&Elements], extent: Extent) -> Result<Tiling> {
        let tuning = self.capabilities.tuning();
        let (tile, width) = (tuning.copy_threads * tuning.copy_quads * 4, views[0].width());
        let limit =
            self.capabilities.window_bytes().min(u64::from(self.capabilities.group_count[0]) * u64::from(tile) * 4);
        if u64::from(width) * 4 > limit {
            return Err(Error::too_large(format!(
                "an element takes {} bytes, but one dispatch moves at most {limit}",
                u64::from(width) * 4
            )));
        }
        Ok(Tiling::scaled(&self.capabilities, views, extent, tile, width))
    }
}

/// The first, the last, the second, and so on.
fn from_both_ends<T>(items: Vec<T>) -> Vec<T> {
    let (len, mut items) = (items.len(), items.into_iter());
    (0..len).filter_map(|turn| if turn % 2 == 0 { items.next() } else { items.next_back() }).collect()
}

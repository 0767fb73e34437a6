//! The scan of a short input. See `glsl/scan/short.comp`.

use crate::error::Result;
use crate::graph::glsl::scan::short::{self, SHORT_RUN};
use crate::graph::{Elements, Extent, Graph, Range, Spread, Tiling};
use crate::ops::operator::Operator;
use crate::ops::prefix::Direct;

/// A scan without segments, whose output is not its input.
pub(in crate::ops) struct Short<'a> {
    pub operator: Operator,
    pub input: &'a Elements,
    pub output: &'a Elements,
    pub extent: Extent,
    /// Only for a sum of integers. Must not be `total`.
    pub start: Option<Range>,
    pub total: Option<Range>,
    pub inclusive: bool,
}

impl Short<'_> {
    /// Adds the pass if the input is short enough, and else what `otherwise` does.
    pub fn add_or(&self, graph: &mut Graph, otherwise: impl FnOnce(&mut Graph) -> Result<()>) -> Result<()> {
        let tuning = graph.tuning();
        if tuning.is_serial() {
            return otherwise(graph);
        }
        let direct = Direct::new(tuning, tuning.scan.short_threads, SHORT_RUN, tuning.scan.short_tiles);
        let tiling = Tiling::new(graph, &[self.input, self.output], self.extent, direct.shape.len)?;
        let is_short = direct.takes(&tiling);
        graph.when(is_short, |graph| {
            let variant =
                short::Variant { threads: direct.shape.threads, board: direct.variant(), operator: self.operator };
            let board = direct.call(graph, &tiling, 1)?;
            tiling.add_pass(graph, "scan", (variant, Spread::EVEN), |piece| short::Call {
                input: piece.of(self.input),
                start: self.start,
                output: piece.of(self.output),
                total: self.total,
                inclusive: self.inclusive,
                board,
            })
        })?;
        graph.when(!is_short, otherwise).map(drop)
    }
}

//! Moves the elements that indices name.

use crate::error::Result;
use crate::graph::glsl::gather::gather;
use crate::graph::{Elements, Extent, Graph, Spread, Tiling, Written, windows};

/// `read` is how much of `source` the indices can name. `output` may be `source` itself.
pub(super) fn gather(
    graph: &mut Graph,
    (source, read): (&Elements, Extent),
    indices: &Elements,
    (output, written): (&Elements, Written),
) -> Result<()> {
    let source = graph.in_one_span(source, read, source.is_replaced_by(output))?;
    let (tuning, width) = (graph.tuning().gather, source.width());
    let variant = gather::Variant { threads: tuning.threads, width, words: tuning.words };
    let tiling = Tiling::scaled(graph, &[indices, output], written.extent, tuning.threads * tuning.words, width)?;
    let (launches, windows) = (tiling.launches(graph, Spread::EVEN)?, windows(graph, &source)?);
    graph.check_dispatches(launches.len() as u64 * windows.len() as u64)?;
    let pairs = launches.into_iter().flat_map(|launch| windows.iter().map(move |window| (launch, window)));
    let calls = pairs.map(|(launch, window)| {
        let call = gather::Call {
            indices: launch.piece.of(indices),
            source: window.of(&source),
            start: written.start,
            output: launch.piece.of(output),
            window_first: window.first,
            window_len: window.len,
        };
        (launch, call)
    });
    graph.add_pass("gather", variant, calls)
}

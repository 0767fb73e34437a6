//! [`Gather`].

use bytemuck::Pod;

use super::columns::check_size;
use crate::error::Result;
use crate::graph::glsl::gather::gather;
use crate::graph::{Arguments, Elements, Extent, Graph, Operation, Spread, Tiling, View, Written, windows};

/// Looks elements up: `output[i]` becomes `source[indices[i]]`, or zeros if there is no such element.
///
/// Elements are of any `Pod` type whose size is a multiple of 4 bytes, up to 256. The source may have
/// a GPU-side length of its own.
///
/// ```
/// use ashsift::{Gather, Gpu, Graph, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (source, indices) = (graph.constant("source", &[0.5f32, 1.5])?, graph.constant("indices", &[1, 7, 0])?);
/// let output = graph.import("output", 3)?;
/// graph.add(Gather::new(source, indices, output))?;
///
/// let result = gpu.buffer(3)?;
/// Program::new(&gpu, graph)?.job()?.bind(output, &result)?.run()?;
/// assert_eq!(result.read()?, [1.5, 0.0, 0.5]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Gather {
    pub(crate) source: Elements,
    pub(crate) indices: Elements,
    pub(crate) output: Elements,
}

impl Gather {
    /// Writes an element to `output` for each of `indices`.
    pub fn new<T: Pod>(source: impl Into<View<T>>, indices: impl Into<View<u32>>, output: impl Into<View<T>>) -> Self {
        Self { source: source.into().elements, indices: indices.into().elements, output: output.into().elements }
    }
}

impl Operation for Gather {
    fn name(&self) -> &str {
        "gather"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        check_size("source", &self.source, "Gather")?;
        self.source.check_fits(&self.output, ["source", "output"])?;
        let mut arguments = Arguments::new(graph);
        arguments.input("indices", &self.indices)?;
        arguments.output("output", &self.output)?;
        arguments.source("source", &self.source)?;
        let written = Written { extent: arguments.finish()?, start: None };
        gather(graph, (&self.source, self.source.extent()), &self.indices, (&self.output, written))
    }
}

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
    let (launches, windows) = (tiling.launches(graph, Spread::EVEN)?, windows(graph, &[&source])?);
    graph.add_windowed_pass("gather", variant, &launches, &windows, |piece, window| gather::Call {
        indices: piece.of(indices),
        source: window.of(&source),
        live_source: read.limit,
        start: written.start,
        output: piece.of(output),
        window_first: window.first,
        window_len: window.len,
        source_len: read.len,
    })
}

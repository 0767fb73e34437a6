//! [`SegmentOffsets`].

use super::passes::Segments;
use crate::error::Result;
use crate::graph::glsl::segments::element_total;
use crate::graph::{Arguments, Flags, Graph, Operation, Piece, Tiling, View};
use crate::ops::mask::Bits;

/// Any length will do for a pass that reads one element.
const TILE: u32 = 1 << 14;

/// Builds the offsets of lists from flags over slots, where every list has a start flag.
///
/// A slot may hold an element, start a segment, both, or neither: an empty list is a start
/// without an element. Slots before the first start belong to no segment.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, SegmentOffsets, SegmentOffsetsOutputs};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let element_flags = graph.constant("element flags", &[1, 0, 1, 1, 0, 1])?;
/// let element_offsets = graph.constant("element offsets", &[0, 1, 1, 2, 3, 3])?;
/// let starts = graph.constant("starts", &[1, 0, 0, 1, 0, 1])?;
/// let results = graph.import::<u32>("results", 14)?;
/// let outputs = SegmentOffsetsOutputs {
///     segment_indices: results.slice(..6)?,
///     segment_offsets: results.slice(6..13)?,
///     segment_count: results.slice(13..)?,
/// };
/// graph.add(SegmentOffsets::new(element_flags, element_offsets, starts, outputs))?;
///
/// let buffer = gpu.buffer(14)?;
/// Program::new(&gpu, graph)?.job()?.bind(results, &buffer)?.run()?;
/// let results = buffer.read()?;
/// assert_eq!(results[..6], [0, 1, 1, 1, 2, 2]);
/// assert_eq!(results[6..10], [0, 2, 3, 4]);
/// assert_eq!(results[13], 3);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct SegmentOffsets {
    element_flags: Flags,
    element_offsets: View<u32>,
    segment_start_flags: Flags,
    outputs: SegmentOffsetsOutputs,
}

/// What [`SegmentOffsets`] writes.
#[derive(Clone, Debug)]
pub struct SegmentOffsetsOutputs {
    /// For each slot, the *exclusive* sum of the start flags.
    pub segment_indices: View<u32>,
    /// The element offset at each start, then the number of elements: `segment_count + 1`
    /// entries. It needs room for one more than there are slots.
    pub segment_offsets: View<u32>,
    /// The number of start flags.
    pub segment_count: View<u32>,
}

impl SegmentOffsets {
    /// `element_offsets` is what [`FlagOffsets`](crate::FlagOffsets) gives for `element_flags`.
    pub fn new(
        element_flags: impl Into<Flags>,
        element_offsets: impl Into<View<u32>>,
        segment_start_flags: impl Into<Flags>,
        outputs: SegmentOffsetsOutputs,
    ) -> Self {
        Self {
            element_flags: element_flags.into(),
            element_offsets: element_offsets.into(),
            segment_start_flags: segment_start_flags.into(),
            outputs,
        }
    }
}

impl Operation for SegmentOffsets {
    fn name(&self) -> &str {
        "segment_offsets"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let (element_flags, element_offsets) = (&self.element_flags.elements, &self.element_offsets.elements);
        let start_flags = &self.segment_start_flags.elements;
        let (indices, offsets) = (&self.outputs.segment_indices.elements, &self.outputs.segment_offsets.elements);
        let mut arguments = Arguments::new(graph);
        arguments.input("element_flags", element_flags)?;
        arguments.input("element_offsets", element_offsets)?;
        arguments.input("segment_start_flags", start_flags)?;
        arguments.output("segment_indices", indices)?;
        arguments.room("segment_offsets", offsets, 1)?;
        let count = arguments.result("segment_count", &self.outputs.segment_count)?;
        let extent = arguments.finish()?;

        let (element_total, bits) = (graph.scratch("element total", 1)?, Bits::given(element_flags));
        let tiling = Tiling::new(graph, &[element_flags, element_offsets], extent, TILE)?;
        let call = |piece: &Piece| element_total::Call {
            offsets: piece.of(element_offsets),
            total: Some(element_total),
            bits: bits.call(piece),
        };
        let variant = element_total::Variant { threads: 1, bits: bits.variant() };
        graph.add_pass("element total", variant, tiling.ends().map(|end| (end, call(&end.piece))))?;

        Segments { start_flags, element_offsets, element_total, implicit_first: false, indices, offsets, count }
            .add_to(graph, extent)
    }
}

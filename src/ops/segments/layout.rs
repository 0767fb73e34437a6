//! [`SegmentedLayout`].

use super::passes::Segments;
use crate::error::Result;
use crate::graph::{Arguments, Flags, Graph, Operation, View};
use crate::ops::flag_offsets::Offsets;

/// Lays out one depth of a nested column in one call: where its values lie, where its elements
/// lie, and the offsets of its lists.
///
/// Unlike in [`SegmentOffsets`](crate::SegmentOffsets), the first segment starts at slot 0
/// whatever its flag says.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, SegmentedLayout, SegmentedLayoutOutputs};
///
/// // The lists [7, null], [] and [8].
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let values = graph.constant("value flags", &[1, 0, 0, 1])?;
/// let elements = graph.constant("element flags", &[1, 1, 0, 1])?;
/// let starts = graph.constant("starts", &[0, 0, 1, 1])?;
/// let list_offsets = graph.import("list offsets", 5)?;
/// let outputs = SegmentedLayoutOutputs {
///     value_offsets: graph.transient("value offsets", 4)?,
///     element_offsets: graph.transient("element offsets", 4)?,
///     segment_indices: graph.transient("list indices", 4)?,
///     segment_offsets: list_offsets.view(),
///     value_count: graph.transient("values", 1)?,
///     element_count: graph.transient("elements", 1)?,
///     segment_count: graph.transient("lists", 1)?,
/// };
/// graph.add(SegmentedLayout::new(values, elements, starts, outputs))?;
///
/// let buffer = gpu.buffer(5)?;
/// Program::new(&gpu, graph)?.job()?.bind(list_offsets, &buffer)?.run()?;
/// assert_eq!(buffer.read()?[..4], [0, 2, 2, 3]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct SegmentedLayout {
    value_flags: Flags,
    element_flags: Flags,
    segment_start_flags: Flags,
    outputs: SegmentedLayoutOutputs,
}

/// What [`SegmentedLayout`] writes.
#[derive(Clone, Debug)]
pub struct SegmentedLayoutOutputs {
    /// For each slot, the sum of the value flags before it.
    pub value_offsets: View<u32>,
    /// For each slot, the sum of the element flags before it.
    pub element_offsets: View<u32>,
    /// For each slot, the *inclusive* sum of the start flags after the first slot's: the segment that it belongs to.
    pub segment_indices: View<u32>,
    /// 0, the element offset at each start, then the number of elements: `segment_count + 1`
    /// entries. It needs room for one more than there are slots.
    pub segment_offsets: View<u32>,
    /// The sum of the value flags.
    pub value_count: View<u32>,
    /// The sum of the element flags.
    pub element_count: View<u32>,
    /// The last segment index plus 1, or 0 if there are no slots.
    pub segment_count: View<u32>,
}

impl SegmentedLayout {
    /// All three sets of flags have one flag for each slot.
    pub fn new(
        value_flags: impl Into<Flags>,
        element_flags: impl Into<Flags>,
        segment_start_flags: impl Into<Flags>,
        outputs: SegmentedLayoutOutputs,
    ) -> Self {
        Self {
            value_flags: value_flags.into(),
            element_flags: element_flags.into(),
            segment_start_flags: segment_start_flags.into(),
            outputs,
        }
    }
}

impl Operation for SegmentedLayout {
    fn name(&self) -> &str {
        "segmented_layout"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let outputs = &self.outputs;
        let (start_flags, element_offsets) = (&self.segment_start_flags.elements, &outputs.element_offsets.elements);
        let (indices, offsets) = (&outputs.segment_indices.elements, &outputs.segment_offsets.elements);
        let mut arguments = Arguments::new(graph);
        arguments.input("value_flags", &self.value_flags.elements)?;
        arguments.input("element_flags", &self.element_flags.elements)?;
        arguments.input("segment_start_flags", start_flags)?;
        arguments.output("value_offsets", &outputs.value_offsets.elements)?;
        arguments.output("element_offsets", element_offsets)?;
        arguments.output("segment_indices", indices)?;
        arguments.room("segment_offsets", offsets, 1)?;
        let value_count = arguments.result("value_count", &outputs.value_count)?;
        let element_total = arguments.result("element_count", &outputs.element_count)?;
        let count = arguments.result("segment_count", &outputs.segment_count)?;
        let extent = arguments.finish()?;

        for (name, flags, offsets, total) in [
            ("values", &self.value_flags, &outputs.value_offsets.elements, value_count),
            ("elements", &self.element_flags, element_offsets, element_total),
        ] {
            let offsets = Offsets { offsets, inclusive: false, start: None, total: Some(total) };
            graph.scope(name, |graph| offsets.add_for_flags(graph, &flags.elements, extent))?;
        }
        graph.scope("segments", |graph| {
            Segments { start_flags, element_offsets, element_total, implicit_first: true, indices, offsets, count }
                .add_to(graph, extent)
        })
    }
}

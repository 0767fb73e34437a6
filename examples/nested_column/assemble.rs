//! From levels to Arrow's layout, in one graph.
//!
//! A slot is an *element* at depth `d` when its definition level reaches that depth's and its
//! repetition level is at most `d`. Every element at one depth starts a list at the next, be that
//! list null, empty or neither.

use std::time::Duration;

use anyhow::{Context, Result};
use ashsift::{
    Buffer, Compact, FlagOffsets, Flags, Gpu, Graph, Import, Kernel, Program, SegmentOffsets, SegmentOffsetsOutputs,
    View,
};

use crate::layout::{Depth, Layout};

/// A repetition level that no slot exceeds.
const ANY_REPETITION: u32 = 0xffff;

/// One word for each slot: the definition level in the low half, and the repetition level above.
pub fn level_words(definition: &[i16], repetition: &[i16]) -> Vec<u32> {
    let half = |level: &i16| u32::from(level.cast_unsigned());
    definition
        .iter()
        .zip(repetition)
        .map(|(definition, repetition)| half(definition) | half(repetition) << 16)
        .collect()
}

/// The layout of whole rows of one leaf column, and the GPU's time. `pages` are [`level_words`].
pub fn assemble(gpu: &Gpu, depths: &[Depth], pages: &[Vec<u32>]) -> Result<(Layout, Duration)> {
    let mut builder = Builder { gpu, graph: Graph::new("nested_column", gpu.capabilities()), bindings: Vec::new() };
    let pages: Result<Vec<_>> = pages.iter().map(|page| builder.import("page", gpu.upload(page)?)).collect();
    let levels = View::concat(pages?.into_iter().map(|page| page.view))?;
    let outputs = builder.add_column(&levels, depths)?;

    let mut job = Program::new(gpu, builder.graph)?.timed_job()?;
    for (import, buffer) in &builder.bindings {
        job.bind(*import, buffer)?;
    }
    job.run()?;
    Ok((outputs.read()?, job.timings()?.context("the run left no timings")?.total()))
}

/// A graph, and the buffers to bind to it.
struct Builder<'a> {
    gpu: &'a Gpu,
    graph: Graph,
    bindings: Vec<(Import<u32>, Buffer<u32>)>,
}

impl Builder<'_> {
    fn add_column(&mut self, levels: &View<u32>, depths: &[Depth]) -> Result<Outputs> {
        let slots = levels.len();
        let leaf = depths.last().context("a column has at least one depth")?;

        // The file stores a value for each slot that is defined all the way down.
        let stored = self.flag_slots(levels, *leaf.optional.last().unwrap_or(&leaf.level), ANY_REPETITION)?;
        let offset_of_slot = self.graph.transient("value offset of each slot", slots)?;
        let (value_offsets, values) = (self.output("value offsets", slots)?, self.output("values", 1)?);
        self.graph.add(FlagOffsets::new(stored, &offset_of_slot, &values.view))?;

        let (mut outputs, mut starts) = (Vec::new(), None);
        for (index, depth) in depths.iter().enumerate() {
            let elements = self.flag_slots(levels, depth.level, u32::try_from(index)?)?;
            let lists = starts.replace(elements.clone()).map(|starts| self.add_lists(&elements, starts)).transpose()?;

            // Bitmaps have one bit for each element, so the other slots go first.
            let (kept, count) = (self.graph.transient("levels of elements", slots)?, self.output("elements", 1)?);
            let mut compact = Compact::new(levels, elements, &kept, &count.view);
            if index + 1 == depths.len() {
                compact = compact.with_column(&offset_of_slot, &value_offsets.view);
            }
            self.graph.add(compact)?;
            let kept = kept.limited_by(&count.view)?;
            let bitmaps = depth.optional.iter().map(|&level| self.add_bitmap(&kept, level)).collect::<Result<_>>()?;
            outputs.push(DepthOutputs { elements: count, lists, bitmaps });
        }
        Ok(Outputs { depths: outputs, value_offsets, values })
    }

    /// The offsets of the lists that begin at `starts` and hold `elements`.
    fn add_lists(&mut self, elements: &Flags, starts: Flags) -> Result<Lists> {
        let slots = elements.len();
        let element_offsets = self.graph.transient("element offsets", slots)?;
        let total = self.graph.transient("element total", 1)?;
        self.graph.add(FlagOffsets::new(elements, &element_offsets, total))?;

        let lists = Lists { offsets: self.output("list offsets", slots + 1)?, count: self.output("lists", 1)? };
        let outputs = SegmentOffsetsOutputs {
            segment_indices: self.graph.transient("list of each slot", slots)?,
            segment_offsets: lists.offsets.view.clone(),
            segment_count: lists.count.view.clone(),
        };
        self.graph.add(SegmentOffsets::new(elements, element_offsets, starts, outputs))?;
        Ok(lists)
    }

    /// The validity of the optional node at `level`, from the levels of its depth's elements.
    fn add_bitmap(&mut self, levels: &View<u32>, level: u32) -> Result<Bound> {
        let bitmap = self.output("validity", levels.len().div_ceil(32))?;
        self.add_flags(levels, [level, ANY_REPETITION], &bitmap.view)?;
        Ok(bitmap)
    }

    /// Flags the slots that reach `definition` and don't exceed `repetition`.
    fn flag_slots(&mut self, levels: &View<u32>, definition: u32, repetition: u32) -> Result<Flags> {
        let words = self.graph.transient("flags", levels.len().div_ceil(32))?;
        self.add_flags(levels, [definition, repetition], &words)
    }

    fn add_flags(&mut self, levels: &View<u32>, bounds: [u32; 2], words: &View<u32>) -> Result<Flags> {
        let flags = Flags::packed(words, 0, levels.len())?;
        // As data and not as a kernel's constant, so that one pipeline serves every schema.
        let bounds = self.graph.constant("bounds", &[bounds])?;
        let body = "flag = (level & 0xffffu) >= bounds.x && (level >> 16) <= bounds.y;";
        let kernel = Kernel::new("flag_levels", levels.len(), body);
        self.graph.add(kernel.input("level", levels).parameter("bounds", bounds).output_flags("flag", &flags))?;
        Ok(flags)
    }

    fn output(&mut self, name: &str, len: usize) -> Result<Bound> {
        self.import(name, self.gpu.buffer(len)?)
    }

    fn import(&mut self, name: &str, buffer: Buffer<u32>) -> Result<Bound> {
        let import = self.graph.import(name, buffer.len())?;
        self.bindings.push((import, buffer.clone()));
        Ok(Bound { view: import.view(), buffer })
    }
}

/// A buffer, and the graph's view of it.
struct Bound {
    view: View<u32>,
    buffer: Buffer<u32>,
}

impl Bound {
    fn first(&self, len: usize) -> Result<Vec<u32>> {
        Ok(self.buffer.slice(..len)?.read()?)
    }

    fn count(&self) -> Result<u32> {
        Ok(self.first(1)?[0])
    }
}

struct Outputs {
    depths: Vec<DepthOutputs>,
    value_offsets: Bound,
    values: Bound,
}

struct DepthOutputs {
    elements: Bound,
    /// The lists that hold these elements. Rows are in none.
    lists: Option<Lists>,
    bitmaps: Vec<Bound>,
}

struct Lists {
    offsets: Bound,
    count: Bound,
}

impl Outputs {
    fn read(&self) -> Result<Layout> {
        let mut layout = Layout { values: self.values.count()?, ..Layout::default() };
        let mut elements = 0;
        for (index, depth) in self.depths.iter().enumerate() {
            elements = depth.elements.count()? as usize;
            match &depth.lists {
                Some(lists) => layout.list_offsets.push(lists.offsets.first(lists.count.count()? as usize + 1)?),
                None => layout.rows = u32::try_from(elements)?,
            }
            for bitmap in &depth.bitmaps {
                let words = bitmap.first(elements.div_ceil(32))?;
                layout.push_validity(index, (0..elements).map(|bit| words[bit / 32] >> (bit % 32) & 1 == 1).collect());
            }
        }
        layout.value_offsets = self.value_offsets.first(elements)?;
        Ok(layout)
    }
}

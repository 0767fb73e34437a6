//! The operations that are timed.

use super::data::{Data, RESULTS, SEGMENT};
use crate::capabilities::Capabilities;
use crate::error::Result;
use crate::exec::{Job, Program, SharedScratch};
use crate::gpu::{Buffer, Gpu};
use crate::graph::{Graph, Import, Use, View};
use crate::ops::{ArgMin, Compact, Expand, FlagOffsets, Histogram, Partition, Reduce, ReduceByKey, Scan, Sort, TopK};
use crate::tuning::Tuning;

const CHUNKS: usize = 32;

/// Defines [`Probe`] from its variants and their names.
macro_rules! probes {
    ($($probe:ident: $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Probe { $($probe,)* }

        impl Probe {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$probe),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

probes! {
    Copy: "copy",
    Scan: "Scan",
    ScanOfChunks: "Scan of chunks",
    Reduce: "Reduce",
    FlagOffsets: "FlagOffsets",
    Compact: "Compact",
    Sort: "Sort",
    SortPairs: "Sort of pairs",
    SortWidePairs: "Sort of 64-bit pairs",
    SortSegments: "Sort of segments",
    TopK: "TopK",
    Histogram: "Histogram",
    ArgMin: "ArgMin",
    ReduceByKey: "ReduceByKey",
    Partition: "Partition",
    Expand: "Expand",
    Limited: "under a GPU-side length",
}

/// A compiled probe, and the buffers that its jobs take.
pub(super) struct Built {
    pub program: Program,
    bindings: Vec<(Import<u32>, Buffer<u32>)>,
}

impl Built {
    pub fn job(&self, scratch: &SharedScratch) -> Result<Job> {
        let mut job = scratch.job(&self.program)?;
        self.bindings.iter().try_for_each(|(import, buffer)| job.bind(*import, buffer).map(drop))?;
        Ok(job)
    }
}

impl Probe {
    /// `len` is a power of two, and no less than [`SEGMENT`].
    pub fn build(self, gpu: &Gpu, tuning: Tuning, data: &Data, len: usize) -> Result<Built> {
        let (mut graph, mut bindings) =
            (Graph::new("calibration", Capabilities { tuning, ..gpu.capabilities() }), vec![]);
        // As a renderer declares them. Wider barriers would drown what a small run takes.
        let mut import = |buffer: &Buffer<u32>, len: usize| -> Result<View<u32>> {
            let import = graph.import("words", len)?;
            graph.declare_use(import, Use::COMPUTE, Use::COMPUTE)?;
            bindings.push((import, buffer.clone()));
            Ok(import.view())
        };
        let (words, flags, runs) = (import(&data.words, len)?, import(&data.flags, len)?, import(&data.runs, len)?);
        let (counts, offsets) = (import(&data.counts, len / 4)?, import(&data.offsets, len / SEGMENT)?);
        let (output, other) = (import(&data.outputs[0], len)?, import(&data.outputs[1], len)?);
        let results = import(&data.results, RESULTS)?;
        let (count, two_buckets) = (results.slice(..1)?, results.slice(..3)?);

        match self {
            Self::Copy => graph.copy(words, output),
            Self::Scan => graph.add(Scan::sum(words, output)),
            Self::ScanOfChunks => graph.add(Scan::sum(in_chunks(&words)?, in_chunks(&output)?)),
            Self::Reduce => graph.add(Reduce::sum(words, count)),
            Self::FlagOffsets => graph.add(FlagOffsets::new(flags, output, count)),
            Self::Compact => graph.add(Compact::new(words, flags, output, count)),
            Self::Sort => graph.add(Sort::new(words, output)),
            Self::SortPairs => graph.add(Sort::new(words, output).with_column(runs, other)),
            Self::SortWidePairs => {
                let sort = Sort::new(words.cast::<u64>()?, output.cast::<u64>()?);
                graph.add(sort.with_column(runs.slice(..len / 2)?, other.slice(..len / 2)?))
            }
            Self::SortSegments => graph.add(Sort::new(words, output).within(offsets)),
            Self::TopK => graph.add(TopK::smallest(words, SEGMENT, output.slice(..SEGMENT)?, count)),
            Self::Histogram => graph.add(Histogram::even(words, 0, u32::MAX, results)),
            Self::ArgMin => graph.add(ArgMin::new(words, count)),
            Self::ReduceByKey => graph.add(ReduceByKey::sum(runs, words, output, other, count)),
            Self::Partition => graph.add(Partition::new(words, flags, output, two_buckets)),
            Self::Expand => graph.add(Expand::new(counts, output, count).with_ranks(other).bounded()),
            Self::Limited => {
                let live = graph.transient("live", 1)?;
                graph.fill(&live, len as u32 / 10)?;
                let (words, output) = (words.limited_by(&live)?, output.limited_by(&live)?);
                graph.add(Sort::new(words, &output))?;
                graph.add(Partition::new(output, flags.limited_by(&live)?, other, two_buckets))
            }
        }?;
        Ok(Built { program: Program::new(gpu, graph)?, bindings })
    }
}

/// Last to first, so that they don't join up again.
fn in_chunks(view: &View<u32>) -> Result<View<u32>> {
    let len = view.len() / CHUNKS;
    View::concat((0..CHUNKS).rev().map(|nth| view.slice(nth * len..(nth + 1) * len)).collect::<Result<Vec<_>>>()?)
}

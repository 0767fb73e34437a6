#![doc = include_str!("../README.md")]

mod abi;
mod bounds;
mod capabilities;
mod error;
mod exec;
mod features;
#[cfg(feature = "glam")]
mod glam_types;
mod gpu;
mod graph;
mod image_format;
mod kernel;
mod messages;
mod ops;
mod overlap;
mod plan;
mod spirv;
pub mod table;
mod text;
mod tuning;
mod usage;

pub use crate::capabilities::Capabilities;
pub use crate::error::{Error, Result};
pub use crate::exec::{Bindable, BindableImage, Job, Program, SharedScratch, Timings};
pub use crate::features::Features;
pub use crate::gpu::{Buffer, BufferOptions, Bundle, Gpu, HeadlessOptions, Image, Stats, ValidationLog};
pub use crate::graph::{
    DispatchIndirectCommand, DrawCommand, DrawIndexedIndirectCommand, DrawIndirectCommand, Flags, Graph, ImageImport,
    ImageInfo, ImageView, Import, Operation, Parameter, Readout, Untyped, UntypedResource, Use, View,
};
pub use crate::image_format::ImageFormat;
pub use crate::kernel::{Element, GlslType, Kernel, Rgba8, Shape, SpirvKernel, WorkgroupKernel};
pub use crate::messages::{Message, Messages};
pub use crate::ops::{
    ArgMax, ArgMin, Compact, Expand, FlagOffsets, Gather, Histogram, Key, KeyRanges, Partition, Reduce, ReduceByKey,
    Repeat, Round, Rounds, RunLengths, Scalar, Scan, Scatter, Search, SegmentOffsets, SegmentOffsetsOutputs,
    SegmentedLayout, SegmentedLayoutOutputs, SegmentedReduce, Sort, TopK,
};
pub use crate::plan::Plan;
pub use crate::table::Table;
pub use crate::usage::BufferUsage;

/// What a host needs to run ashsift on its own device, in its own command buffers.
///
/// Start at [`Gpu::from_raw`], and end at [`Job::record`]. These, [`Gpu::raw_handles`],
/// [`Buffer::raw_handle`] and [`Image::raw_handle`] are the only other places where a Vulkan type appears.
pub mod raw {
    pub use ash;

    pub use crate::exec::{HostImage, Pass, Recording, Region, Span};
    pub use crate::gpu::{Allocation, AllocationRequest, Allocator, DeviceOptions, Handles, MemoryLocation};
}

/// Compiles the manual's example as a doc test.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingManual;

#[cfg(all(doctest, feature = "shaderc"))]
#[doc = include_str!("../docs/renderers.md")]
struct RenderersManual;

#[cfg(all(doctest, feature = "shaderc"))]
#[doc = include_str!("../docs/iteration.md")]
struct IterationManual;

#[cfg(all(doctest, feature = "shaderc"))]
#[doc = include_str!("../docs/debugging.md")]
struct DebuggingManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/install.md")]
struct InstallManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/operations.md")]
struct OperationsManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/architecture.md")]
struct ArchitectureManual;

/// The tuning table, for this repository's tests and benchmarks. It may change in any release.
#[cfg(feature = "unstable-tuning")]
#[doc(hidden)]
pub mod unstable {
    pub use crate::gpu::Inspected;
    pub use crate::tuning::*;
}

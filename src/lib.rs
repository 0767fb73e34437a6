//! Sort, scan, compaction, histograms and grouping for Vulkan: what CUB gives CUDA, on your own device and in your
//! own command buffer. It needs Vulkan 1.1 with subgroup operations, and also runs without a GPU, on lavapipe.
//!
//! Add operations to a [`Graph`], compile that once into a [`Program`], and run it as a [`Job`] on any buffers:
//!
//! ```
//! use ashsift::{Gpu, Graph, Program, Sort};
//!
//! let gpu = Gpu::headless()?;
//! let mut graph = Graph::new("example", gpu.capabilities());
//! let keys = graph.import::<u32>("keys", 3)?;
//! graph.add(Sort::in_place(keys))?;
//! let mut job = Program::new(&gpu, graph)?.job()?;
//!
//! let buffer = gpu.upload(&[30, 10, 20])?;
//! job.bind(keys, &buffer)?.run()?;
//! assert_eq!(buffer.read()?, [10, 20, 30]);
//! # Ok::<(), ashsift::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | run one operation, with no graph | [`Gpu::run`] |
//! | record into a renderer's command buffer | [`Gpu::from_raw`], [`Job::record`], [`raw`] |
//! | scan and reduce | [`Scan`], [`FlagOffsets`], [`Reduce`], [`SegmentedReduce`], [`ArgMin`], [`Histogram`] |
//! | pick and move elements | [`Compact`], [`Partition`], [`Expand`], [`Gather`], [`Scatter`] |
//! | order and group them | [`Sort`], [`TopK`], [`Search`], [`KeyRanges`], [`RunLengths`], [`ReduceByKey`] |
//! | lay out lists | [`SegmentOffsets`], [`SegmentedLayout`] |
//! | pass chunks, packed bits or a GPU-side length | [`View`], [`Flags`] |
//! | run shaders of your own | [`Kernel`], [`WorkgroupKernel`], [`SpirvKernel`] |
//! | loop until the GPU is done | [`Repeat`] |
//! | write array expressions that fuse | [`Table`] |
//! | see what a graph does | [`Graph::debug`], [`Plan`], [`Timings`] |
//!
//! | Feature | Gives |
//! |---|---|
//! | `shaderc`, the default | GLSL at run time. Tables need it, and so do kernels that are in no [`Bundle`]. |
//! | `glam` | glam's vectors and matrices as elements, parameters and rows |
//! | `arrow` | Arrow's arrays as tables and flags |
//!
//! The manual comes with the crate's source, in `docs/`. Its `README.md` lists the pages.

mod abi;
mod bounds;
mod calibration;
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

pub use crate::calibration::{Calibration, Gain};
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
pub use crate::tuning::Profile;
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

/// Runs the examples of the README and the manual as doc tests. Their relative links would not work in rustdoc.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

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

#[cfg(all(doctest, feature = "shaderc"))]
#[doc = include_str!("../docs/cub.md")]
struct CubManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/calibration.md")]
struct CalibrationManual;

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

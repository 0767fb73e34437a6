//! What to compute, as plain data: resources, views of them, and the nodes that work on those.

mod arguments;
mod builtin;
mod checkpoint;
mod commands;
mod contents;
mod elements;
mod flags;
mod groups;
mod held;
mod image;
mod launch;
mod loops;
mod node;
mod passes;
mod pieces;
mod readout;
mod resource;
mod seams;
mod shader;
mod staging;
mod status;
mod transfer;
mod untyped;
mod unwritten;
mod uses;
mod view;
mod zeroing;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

pub(crate) use self::arguments::Arguments;
pub(crate) use self::builtin::{Builtin, Module, glsl};
pub(crate) use self::checkpoint::Checkpoint;
pub use self::commands::{DispatchIndirectCommand, DrawCommand, DrawIndexedIndirectCommand, DrawIndirectCommand};
pub(crate) use self::contents::Event;
pub(crate) use self::elements::{Elements, Span};
pub use self::flags::Flags;
pub(crate) use self::groups::Wanted;
pub(crate) use self::held::{Held, HeldBuffer};
pub(crate) use self::image::{Dimensions, MAX_LEVELS};
pub use self::image::{ImageImport, ImageInfo, ImageView};
pub(crate) use self::launch::{Launch, Spread};
pub(crate) use self::loops::{Bound, Loop, Mark};
pub(crate) use self::node::{Command, Dispatch, Dispatches, Extras, Groups, Node, Pushed, RangeAccess, Via};
pub(crate) use self::passes::{Values, Variant};
pub(crate) use self::pieces::{Extent, Piece, Tiling, windows};
pub use self::readout::Readout;
pub(crate) use self::resource::{Clearing, Placement, Range, Resource, ResourceId, ResourceKind, TRANSIENT_ALIGNMENT};
pub(crate) use self::shader::{Access, Code, Glsl, ImageAccess, ImageSlot, Shader, Slot};
pub(crate) use self::staging::{REACHED, Written};
pub(crate) use self::status::{Explain, Log, STATUS_WORDS};
pub(crate) use self::untyped::check_value;
pub use self::untyped::{Untyped, UntypedResource};
pub use self::uses::Use;
pub use self::view::{Import, Parameter, View};
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::tuning::Tuning;

/// Something that adds work to a [`Graph`]: a built-in operation, a kernel, or one of your own
/// that is made of those.
///
/// An operation only describes work. It never compiles, submits or reads back.
///
/// ```
/// use ashsift::{Capabilities, FlagOffsets, Graph, Operation, Result, View};
///
/// /// Counts flags, and keeps the offsets to itself.
/// struct CountFlags {
///     flags: View<u32>,
///     count: View<u32>,
/// }
///
/// impl Operation for CountFlags {
///     fn name(&self) -> &str {
///         "count_flags"
///     }
///
///     fn add_to(&self, graph: &mut Graph) -> Result<()> {
///         let offsets = graph.transient::<u32>("offsets", self.flags.len())?;
///         graph.add(FlagOffsets::new(&self.flags, offsets, &self.count))
///     }
/// }
///
/// let mut graph = Graph::new("example", Capabilities::floor());
/// let flags = graph.import("flags", 1000)?.view();
/// let count = graph.import("count", 1)?.view();
/// graph.add(CountFlags { flags, count })?;
/// # Ok::<(), ashsift::Error>(())
/// ```
pub trait Operation {
    /// What errors, plans, timings and debug labels call the operation, unless it is added with
    /// [`Graph::add_named`].
    fn name(&self) -> &str;

    /// Adds the work. Call it through [`Graph::add`], which undoes everything if it fails.
    fn add_to(&self, graph: &mut Graph) -> Result<()>;
}

macro_rules! forward_operation {
    ($($pointer:ty),*) => {$(
        impl<O: Operation + ?Sized> Operation for $pointer {
            fn name(&self) -> &str {
                (**self).name()
            }

            fn add_to(&self, graph: &mut Graph) -> Result<()> {
                (**self).add_to(graph)
            }
        }
    )*};
}

forward_operation!(&O, &mut O, Box<O>);

/// A description of work on the GPU, to be compiled into a [`Program`](crate::Program).
///
/// Declare resources, then add operations on views of them. The result is always that of running
/// the operations in the order in which they were added.
///
/// ```
/// use ashsift::{Compact, Gpu, Graph, Program, Reduce};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (values, flags) = (graph.import::<u32>("values", 4)?, graph.import::<u32>("flags", 4)?);
/// let (kept, count) = (graph.transient::<u32>("kept", 4)?, graph.transient("count", 1)?);
/// let sum = graph.import::<u32>("sum", 1)?;
/// graph.add(Compact::new(values, flags, &kept, &count))?;
/// // The count sizes the next step without leaving the GPU.
/// graph.add(Reduce::sum(kept.limited_by(count)?, sum))?;
///
/// let (input, mask, result) = (gpu.upload(&[1, 2, 3, 4])?, gpu.upload(&[0, 1, 0, 1])?, gpu.buffer(1)?);
/// let mut job = Program::new(&gpu, graph)?.job()?;
/// job.bind(values, &input)?.bind(flags, &mask)?.bind(sum, &result)?.run()?;
/// assert_eq!(result.read()?, [6]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone)]
pub struct Graph {
    name: String,
    capabilities: Capabilities,
    /// That of the capabilities, fitted to them.
    tuning: Tuning,
    pub(crate) resources: Vec<Resource>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) events: Vec<Event>,
    /// In all nodes.
    pub(crate) dispatches: usize,
    /// The names of the outermost operations, which is what timings are given for.
    pub(crate) operations: Vec<String>,
    /// Those of the nodes, and those that other sizes would need, each with its first operation's name.
    pub(crate) shaders: Vec<(String, Arc<Shader>)>,
    /// The same, so that nodes share one copy of each.
    known_shaders: HashSet<Arc<Shader>>,
    /// Declared uses before and after the graph. The last for an import counts.
    pub(crate) declarations: Vec<(ResourceId, Use, Use)>,
    /// The operations that are being added, outermost first.
    open: Vec<String>,
    /// See [`when`](Self::when).
    is_rehearsing: bool,
    pub(crate) is_debug: bool,
    /// Where the import of each buffer that was passed directly lies, or lay, by its serial number.
    held: HashMap<u64, usize>,
}

impl Graph {
    /// Starts an empty graph for a device with the given limits.
    pub fn new(name: &str, capabilities: Capabilities) -> Self {
        Self {
            name: name.to_owned(),
            capabilities,
            tuning: capabilities.tuning(),
            resources: Vec::new(),
            nodes: Vec::new(),
            events: Vec::new(),
            dispatches: 0,
            operations: Vec::new(),
            shaders: Vec::new(),
            known_shaders: HashSet::new(),
            declarations: Vec::new(),
            open: Vec::new(),
            is_rehearsing: false,
            is_debug: false,
            held: HashMap::new(),
        }
    }

    /// Like [`new`](Self::new), for finding a fault. Its kernels print, assert and note accesses out of range, for
    /// [`Job::messages`](crate::Job::messages). Its transients share no memory, so [`Job::read`](crate::Job::read) can show them.
    pub fn debug(name: &str, capabilities: Capabilities) -> Self {
        Self { is_debug: true, ..Self::new(name, capabilities) }
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The limits that it is built for.
    pub fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    pub(crate) fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// Declares a slot for `len` elements of a buffer that you own and [bind](crate::Job::bind).
    ///
    /// # Errors
    /// Here and for the other resources, `T`'s size must be a multiple of 4 bytes, and `len` at
    /// most 2³² − 1. An import must also fit one buffer: for more, [concatenate](View::concat).
    pub fn import<T: Pod>(&mut self, name: &str, len: usize) -> Result<Import<T>> {
        let id = self.add_elements(name, size_of::<T>(), len, ResourceKind::import())?;
        Ok(Import::new(id, size_of::<T>(), len as u32))
    }

    /// Declares `len` elements of scratch memory. Whatever a run reads before it has written it is zero.
    ///
    /// That costs a fill only where the planner cannot tell that a read finds written elements:
    /// after writes at arbitrary indices, or past a GPU-side count. Transients whose lifetimes
    /// don't overlap share memory.
    pub fn transient<T: Pod>(&mut self, name: &str, len: usize) -> Result<View<T>> {
        self.transient_view(name, size_of::<T>(), len, Clearing::WhereRead)
    }

    /// Declares a [transient](Self::transient) of `len` [packed](Flags::packed) flags.
    pub fn transient_flags(&mut self, name: &str, len: usize) -> Result<Flags> {
        if u32::try_from(len).is_err() {
            return Err(
                Error::too_large(format!("{name:?} has {len} flags, but may have {}", u32::MAX)).at(&self.place())
            );
        }
        Flags::packed(self.transient(name, len.div_ceil(32))?, 0, len)
    }

    /// Like [`transient`](Self::transient), but all of it is cleared in every run.
    pub fn zeroed_transient<T: Pod>(&mut self, name: &str, len: usize) -> Result<View<T>> {
        self.transient_view(name, size_of::<T>(), len, Clearing::Always)
    }

    /// Like [`transient`](Self::transient), but never cleared, for when you know that every element
    /// is written before it is read. Any other shows what the memory held before.
    pub fn uninitialized_transient<T: Pod>(&mut self, name: &str, len: usize) -> Result<View<T>> {
        self.transient_view(name, size_of::<T>(), len, Clearing::Never)
    }

    /// Declares a read-only value that you [set](crate::Job::set) before a run.
    pub fn parameter<T: Pod>(&mut self, name: &str) -> Result<Parameter<T>> {
        self.untyped(size_of::<T>()).parameter(name)?.typed()
    }

    /// Declares read-only data that is the same in every run, such as a small look-up table.
    /// Each job keeps a copy in host-visible memory, so no queue is needed to upload it.
    pub fn constant<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<View<T>> {
        self.untyped(size_of::<T>()).constant(name, bytemuck::cast_slice(values))?.cast()
    }

    /// Says how the buffer bound to `import` is used before the graph and after it, so that
    /// [`Job::record`](crate::Job::record) emits only the barriers that those uses need.
    ///
    /// `before` is the last write and every read since. `after` is every read up to the next
    /// write, and that write. Both default to [`Use::ANY`]. The graph's own earlier and later runs
    /// can be left out if another use on the queue is declared between them.
    ///
    /// # Errors
    /// If the import is another graph's.
    pub fn declare_use<T>(&mut self, import: Import<T>, before: Use, after: Use) -> Result<()> {
        self.declare(import.id, before, after)
    }

    fn declare(&mut self, import: ResourceId, before: Use, after: Use) -> Result<()> {
        if self.find(import).is_none() {
            return Err(Error::invalid("declare_use was given an import of another graph").at(&self.place()));
        }
        self.declarations.push((import, before, after));
        Ok(())
    }

    /// Adds an operation. If that fails, the graph is as it was.
    ///
    /// Unless an operation says otherwise:
    /// - An output may be longer than needed, and the rest of it stays untouched. A count, or any
    ///   other single result, goes to the first element of its view.
    /// - Inputs may be empty, which gives counts of 0.
    /// - Integer sums wrap.
    ///
    /// # Errors
    /// If inputs differ in length, an output is too short, read-only or overlaps another argument,
    /// views are [limited](View::limited_by) by different counts, or one is another graph's.
    pub fn add(&mut self, operation: impl Operation) -> Result<()> {
        self.scope(operation.name(), |graph| operation.add_to(graph))
    }

    /// Like [`add`](Self::add), under a name of your choice.
    pub fn add_named(&mut self, name: &str, operation: impl Operation) -> Result<()> {
        self.scope(name, |graph| operation.add_to(graph))
    }

    /// Runs `build` as one operation: its errors say where they arose, and undo what it added.
    pub(crate) fn scope<R>(&mut self, name: &str, build: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let start = self.checkpoint();
        if self.open.is_empty() {
            self.operations.push(name.to_owned());
        }
        self.open.push(name.to_owned());
        let result = build(self).map_err(|error| error.at(&self.place()));
        self.open.pop();
        if result.is_err() {
            self.undo(start);
        }
        result
    }

    /// The graph and the operations that are being added, as `cull/visible`.
    fn place(&self) -> String {
        self.open.iter().fold(self.name.clone(), |place, name| place + "/" + name)
    }

    /// `name`, under the operations that are being added.
    fn path(&self, name: &str) -> String {
        self.open.iter().flat_map(|open| [open, "/"]).chain([name]).collect()
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("name", &self.name).field("operations", &self.operations).finish_non_exhaustive()
    }
}

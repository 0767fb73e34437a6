//! [`Pass`].

use std::fmt;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::graph::{Arguments, Elements, Graph, ImageView, Operation, Range, RangeAccess, Use, Via, View};

pub(super) type Record = dyn Fn(&Recording<'_>) + Send + Sync;

/// Commands of your own inside a graph, between the barriers that their stated uses need.
///
/// They can do anything that a command buffer allows: bind your pipelines and bindless sets, trace rays, copy, or
/// draw in a render pass of their own. Raw passes are recorded in the order in which they were added.
///
/// ```
/// use ashsift::raw::{Pass, Recording};
/// use ashsift::{Gpu, Graph, Program, Reduce, Use};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (words, sum) = (graph.transient::<u32>("words", 100)?, graph.import::<u32>("sum", 1)?);
/// let fill = |recording: &Recording<'_>| {
///     let words = recording.buffers[0];
///     // SAFETY: the command buffer is recording, and the region is a transfer target.
///     unsafe { recording.device.cmd_fill_buffer(recording.commands, words.buffer, words.offset, words.bytes, 3) };
/// };
/// // SAFETY: that is one valid command, which touches only what is stated.
/// graph.add(unsafe { Pass::new("threes", fill) }.buffer(&words, Use::TRANSFER_WRITE))?;
/// graph.add(Reduce::sum(&words, sum))?;
///
/// let result = gpu.buffer(1)?;
/// Program::new(&gpu, graph)?.job()?.bind(sum, &result)?.run()?;
/// assert_eq!(result.read()?, [300]);
/// # Ok::<(), ashsift::Error>(())
/// ```
///
/// # Errors
/// [`Graph::add`] refuses a view that is chunked, or is written and overlaps another, and a use that is empty or the
/// host's. A limited view is passed whole, so its [count](View::limit) must be stated too.
#[derive(Clone)]
#[must_use = "a pass does nothing until it is added to a graph"]
pub struct Pass {
    name: String,
    record: Arc<Record>,
    buffers: Vec<(Elements, Use, Via)>,
    images: Vec<(ImageView, Use)>,
}

/// What a [`Pass`] records with.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Recording<'a> {
    /// The device.
    pub device: &'a ash::Device,
    /// The command buffer, which is outside a render pass. Leave it so.
    pub commands: vk::CommandBuffer,
    /// Where each [buffer](Pass::buffer) and [address](Pass::address) lies in this job, in the order in which they were stated.
    pub buffers: &'a [Region],
    /// Likewise each [image](Pass::image), with the view of its levels, its layout and its sampler, as they were bound.
    pub images: &'a [(vk::Image, vk::DescriptorImageInfo)],
}

/// Where a view lies. For an empty one, all is 0 or null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// The view's first byte in it.
    pub offset: u64,
    /// The view's size.
    pub bytes: u64,
    /// The device address of its first byte, if it was stated with [`Pass::address`].
    pub address: u64,
}

/// A pass as its node keeps it.
pub(super) struct Commands {
    pub record: Arc<Record>,
    pub buffers: Vec<Option<Range>>,
    pub images: Vec<Range>,
}

impl Pass {
    /// `record` is called in every [`Job::record`](crate::Job::record) and [`Job::submit`](crate::Job::submit). Scratch
    /// differs from job to job, and imports from frame to frame, so take all handles from the [`Recording`].
    ///
    /// # Safety
    /// With all that the other methods go on to state:
    /// - `record` records valid commands for the `Gpu`'s queue family, on objects that outlive the work.
    /// - Of the graph's resources they touch only those that are stated, in the stated ways. They leave each image in the
    ///   layout that it was bound with.
    /// - They leave no render pass, conditional rendering or query open.
    pub unsafe fn new(name: &str, record: impl Fn(&Recording<'_>) + Send + Sync + 'static) -> Self {
        Self { name: name.to_owned(), record: Arc::new(record), buffers: Vec::new(), images: Vec::new() }
    }

    /// States a view and all that the commands do with it. For a stage that [`Use`] does not name, say
    /// [`DEVICE_READ`](Use::DEVICE_READ) or [`DEVICE_WRITE`](Use::DEVICE_WRITE). A transient has the usages of storage,
    /// uniform, indirect, vertex and index buffers, and of transfers.
    pub fn buffer<T: Pod>(mut self, view: impl Into<View<T>>, uses: Use) -> Self {
        self.buffers.push((view.into().elements, uses, Via::Offset));
        self
    }

    /// The same for a view that they reach by its [address](Region::address).
    pub fn address<T: Pod>(mut self, view: impl Into<View<T>>, uses: Use) -> Self {
        self.buffers.push((view.into().elements, uses, Via::Address));
        self
    }

    /// States an image or one of its levels, and all that the commands do with it. Changing its layout for a while is a write.
    pub fn image(mut self, view: impl Into<ImageView>, uses: Use) -> Self {
        self.images.push((view.into(), uses));
        self
    }
}

impl Operation for Pass {
    fn name(&self) -> &str {
        &self.name
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let buffers = self
            .buffers
            .iter()
            .enumerate()
            .map(|(nth, (view, uses, via))| (format!("buffer {nth}"), view.clone(), *uses, *via));
        let images = self
            .images
            .iter()
            .enumerate()
            .map(|(nth, (view, uses))| (format!("image {nth}"), view.elements(), *uses, Via::Offset));
        let stated: Vec<_> = buffers.chain(images).collect();
        let mut arguments = Arguments::new(graph);
        for (name, view, uses, _) in &stated {
            if uses.is_empty() || !uses.only(Use::HOST).is_empty() {
                return Err(Error::invalid(format!(
                    "{name:?} has the use {uses:?}, but needs one, and none by the host"
                )));
            }
            view.check_count_is_among(name, stated.iter().map(|other| &other.1))?;
            arguments.opaque(name, view, *uses)?;
        }
        arguments.finish()?;

        let ranges = stated.iter().map(|(name, view, ..)| graph.contiguous(name, view)).collect::<Result<Vec<_>>>()?;
        let accesses = stated
            .iter()
            .zip(&ranges)
            .filter_map(|(&(_, _, uses, via), range)| Some(RangeAccess { range: (*range)?, uses, via }));
        let commands = Commands {
            record: self.record.clone(),
            buffers: ranges[..self.buffers.len()].to_vec(),
            images: self.images.iter().map(|image| image.0.range()).collect(),
        };
        graph.add_raw(accesses.collect(), Arc::new(commands));
        Ok(())
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pass").field("name", &self.name).finish_non_exhaustive()
    }
}

impl fmt::Debug for Recording<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("buffers", &self.buffers)
            .field("images", &self.images)
            .finish_non_exhaustive()
    }
}

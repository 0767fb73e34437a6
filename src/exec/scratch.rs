//! The memory of a job's transients: its own, or shared.

use std::fmt;
use std::sync::Arc;

use super::{Job, Program};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, MemoryLocation, Storage};
use crate::graph::Use;
use crate::usage::BufferUsage;

/// What a node may do with any memory of the job's.
pub(super) const NODE_USAGE: BufferUsage = BufferUsage::STORAGE
    .union(BufferUsage::UNIFORM)
    .union(BufferUsage::INDIRECT)
    .union(BufferUsage::VERTEX)
    .union(BufferUsage::INDEX)
    .union(BufferUsage::TRANSFER_SOURCE)
    .union(BufferUsage::TRANSFER_TARGET);

/// What every graph without a raw pass keeps to.
pub(super) const SHADER_USES: Use = Use::COMPUTE.union(Use::COMPUTE_UNIFORM).union(Use::INDIRECT_COMMAND);

/// Scratch memory for several jobs, also of different programs, whose runs are all on one queue.
///
/// Nothing in scratch outlasts a run, and each run starts with a barrier against the last. So frames in flight need only one
/// pool, of the largest program's size. Clones share it, and it is freed when they and its jobs are gone.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, SharedScratch, Sort};
///
/// let gpu = Gpu::headless()?;
/// let sort = |len| {
///     let mut graph = Graph::new("sort", gpu.capabilities());
///     let keys = graph.import::<u32>("keys", len)?;
///     graph.add(Sort::in_place(keys))?;
///     Program::new(&gpu, graph)
/// };
/// let (few, many) = (sort(10_000)?, sort(1_000_000)?);
/// let scratch = SharedScratch::new(&gpu, [&few, &many])?;
/// let jobs = [scratch.job(&few)?, scratch.job(&many)?, scratch.job(&many)?];
/// assert_eq!(scratch.bytes(), many.plan().scratch_bytes());
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone)]
pub struct SharedScratch {
    gpu: Gpu,
    pub(super) buffers: Arc<[Storage]>,
    /// All that its jobs may do with it.
    pub(super) uses: Use,
}

pub(super) fn allocate(gpu: &Gpu, name: &str, sizes: &[u64]) -> Result<Arc<[Storage]>> {
    let allocate =
        |bytes: &u64| Storage::new(&gpu.device, &format!("{name} scratch"), *bytes, NODE_USAGE, MemoryLocation::Device);
    sizes.iter().map(allocate).collect()
}

impl SharedScratch {
    /// Allocates enough for any one of `programs`.
    ///
    /// # Errors
    /// If one is another `Gpu`'s.
    pub fn new<'a>(gpu: &Gpu, programs: impl IntoIterator<Item = &'a Program>) -> Result<Self> {
        let (mut sizes, mut uses) = (Vec::new(), SHADER_USES);
        for program in programs {
            check_gpu(gpu, program)?;
            let own = &program.plan().memory.scratch;
            sizes.resize(sizes.len().max(own.len()), 0);
            sizes.iter_mut().zip(own).for_each(|(size, own)| *size = *own.max(size));
            uses |= program.plan().scratch_uses();
        }
        Ok(Self { gpu: gpu.clone(), buffers: allocate(gpu, "shared", &sizes)?, uses })
    }

    /// Its size.
    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(Storage::bytes).sum()
    }

    /// Like [`Program::job`], with this scratch. If you [record](Job::record) such jobs, their runs must not overlap on
    /// different queues, just as one job's must not.
    ///
    /// # Errors
    /// If the program was not given to [`new`](Self::new), and needs more than those that were.
    pub fn job(&self, program: &Program) -> Result<Job> {
        self.check(program).and_then(|()| Job::new(program, false, Some(self)))
    }

    /// Likewise for [`Program::timed_job`].
    pub fn timed_job(&self, program: &Program) -> Result<Job> {
        self.check(program).and_then(|()| Job::new(program, true, Some(self)))
    }

    fn check(&self, program: &Program) -> Result<()> {
        check_gpu(&self.gpu, program)?;
        let (plan, remedy) = (program.plan(), "make a SharedScratch for this program too");
        let fits = |(index, bytes): (usize, &u64)| self.buffers.get(index).is_some_and(|own| own.bytes() >= *bytes);
        let error = if !plan.memory.scratch.iter().enumerate().all(fits) {
            Error::too_large(format!(
                "it needs {} bytes of scratch, but the pool has {}; {remedy}",
                plan.scratch_bytes(),
                self.bytes()
            ))
        } else if !self.uses.contains(plan.scratch_uses()) {
            let uses = plan.scratch_uses().without(self.uses);
            Error::invalid(format!(
                "it uses scratch for {uses:?}, which the pool's other jobs would not wait for; {remedy}"
            ))
        } else {
            return Ok(());
        };
        Err(error.at(plan.graph.name()))
    }
}

fn check_gpu(gpu: &Gpu, program: &Program) -> Result<()> {
    if gpu.is(&program.0.gpu) {
        return Ok(());
    }
    Err(Error::invalid("the program and the shared scratch belong to different Gpus").at(program.plan().graph.name()))
}

impl fmt::Debug for SharedScratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedScratch").field("bytes", &self.bytes()).finish_non_exhaustive()
    }
}

//! [`Job`].

use std::fmt;
use std::time::Duration;

use ash::vk;
use bytemuck::Pod;

use super::bindings::Bindable;
use super::boards::Boards;
use super::images::BindableImage;
use super::program::Program;
use super::resources::Resources;
use super::rounds::Cursor;
use super::scratch::SharedScratch;
use super::timer::Timings;
use crate::error::{Error, Result};
use crate::gpu::Submitter;
use crate::graph::{ImageImport, Import, Parameter, check_value};

/// One use of a [`Program`] in flight, with its own descriptor sets, scratch and parameters.
///
/// [Bind](Self::bind) buffers and [set](Self::set) parameters, then either [`run`](Self::run) it
/// on the `Gpu`'s queue or [`record`](Self::record) it into a command buffer of yours. Rebinding
/// compiles nothing and allocates nothing.
///
/// While a job is [submitted](Self::submit), whatever would disturb it waits for it first:
/// binding, setting, recording, submitting again, and dropping it. For work to overlap, use
/// several jobs.
pub struct Job {
    /// Dropping it waits for the submission that uses all the rest.
    submitter: Option<Submitter>,
    /// Whether the submitter's recording clears the boards.
    clears_boards: bool,
    pub(super) resources: Resources,
}

impl Job {
    pub(super) fn new(program: &Program, timed: bool, shared: Option<&SharedScratch>) -> Result<Self> {
        Ok(Self {
            submitter: None,
            clears_boards: false,
            resources: Resources::new(program, timed, shared).map_err(|error| error.at(program.plan().graph.name()))?,
        })
    }

    /// Binds `buffer` to `import`, until something else is. It may be longer than the import.
    ///
    /// Imports may share a buffer. Whether they overlap is checked when the job is submitted or
    /// recorded, so that two buffers can swap places.
    ///
    /// # Errors
    /// If the import is another graph's, or the buffer is another `Gpu`'s, is too short, is
    /// misaligned, or is read-only and would be written.
    pub fn bind<T: Pod>(&mut self, import: Import<T>, buffer: impl Bindable<T>) -> Result<&mut Self> {
        let (program, bound) = (&*self.resources.program.0, buffer.binding().0);
        let graph = &program.plan.graph;
        let import = graph.find(import.id).ok_or_else(|| Error::invalid("bind was given an import of another graph"));
        let slot = import
            .and_then(|import| self.resources.bindings.check(program, import, &bound))
            .map_err(|error| error.at(graph.name()))?;
        if let Some(slot) = slot {
            // Updating a descriptor set invalidates the recordings that use it.
            self.submitter.as_mut().map_or(Ok(()), Submitter::forget)?;
            self.resources.bindings.set(slot, bound);
        }
        Ok(self)
    }

    /// Binds `image` to `import`, until another is.
    ///
    /// # Errors
    /// If the import is another graph's. If the graph uses it, also if the image is another `Gpu`'s, differs from the
    /// import in format, size, levels or samples, or lacks a usage, a layout or a view that the graph needs.
    pub fn bind_image(&mut self, import: ImageImport, image: impl BindableImage) -> Result<&mut Self> {
        let (program, bound) = (&*self.resources.program.0, image.binding());
        let graph = &program.plan.graph;
        let import =
            graph.find(import.id).ok_or_else(|| Error::invalid("bind_image was given an import of another graph"));
        let slot = import
            .and_then(|import| self.resources.images.check(program, import, &bound))
            .map_err(|error| error.at(graph.name()))?;
        if let Some(slot) = slot {
            self.submitter.as_mut().map_or(Ok(()), Submitter::forget)?;
            self.resources.images.set(slot, bound);
        }
        Ok(self)
    }

    /// Gives `parameter` its value, for the next run and those after it. Nothing has to be recorded again, except
    /// that [push constants](crate::SpirvKernel::push_parameter) and numbers of [`Rounds`](crate::Rounds) keep the value that they were recorded with.
    ///
    /// # Errors
    /// If the parameter is another graph's.
    pub fn set<T: Pod>(&mut self, parameter: Parameter<T>, value: &T) -> Result<&mut Self> {
        self.set_bytes(parameter, bytemuck::bytes_of(value))
    }

    /// Like [`set`](Self::set), with exactly the bytes of one element.
    pub fn set_bytes<T>(&mut self, parameter: Parameter<T>, value: &[u8]) -> Result<&mut Self> {
        let graph = &self.resources.program.plan().graph;
        let Some(own) = graph.find(parameter.id) else {
            return Err(Error::invalid("set was given a parameter of another graph").at(graph.name()));
        };
        check_value(&own.name, value.len(), parameter.size).map_err(|error| error.at(graph.name()))?;
        self.finish(None)?;
        // SAFETY: the job's own submission has ended, and `record` makes a host promise the same.
        if unsafe { self.resources.set(parameter.id.index, value) } {
            self.submitter.as_mut().map_or(Ok(()), Submitter::forget)?;
        }
        Ok(self)
    }

    /// [Submits](Self::submit) the job and [waits](Self::wait) for it.
    ///
    /// A long [loop](crate::Repeat) is submitted in stages, which stop soon after it has ended. That needs scratch of the job's own.
    pub fn run(&mut self) -> Result<()> {
        if self.resources.wants_stages() && !self.resources.shares_scratch {
            self.run_in_stages()?;
        } else {
            self.submit()?;
        }
        self.wait()
    }

    fn run_in_stages(&mut self) -> Result<()> {
        self.wait()?;
        self.resources.prepare()?;
        let submitter = submitter_in(&mut self.submitter, &self.resources.program)?;
        let commands = submitter.begin()?;
        let run = |submitter: &mut Submitter| {
            submitter.end()?;
            // SAFETY: the job is borrowed until the submitter has waited, here or when it is dropped.
            unsafe { submitter.submit() }?;
            submitter.forget()
        };
        let mut flush = || run(submitter).and_then(|()| submitter.begin().map(drop));
        // SAFETY: the submitter has begun the command buffer, and `prepare` wrote the descriptors.
        let recorded = unsafe {
            self.resources.record(Cursor::new(commands, Some(&mut flush)), &self.resources.boundaries.distrustful)
        };
        let result = recorded.and_then(|()| run(submitter));
        if result.is_err() {
            // It may hold one stage, which is no run.
            self.submitter = None;
        }
        result
    }

    /// Starts a run on the `Gpu`'s queue, after all that was submitted to it before.
    ///
    /// The command buffer is recorded again only if a binding or a push constant has changed, after a first run, or
    /// for a [raw pass](crate::raw::Pass). It is safe for any use of the buffers, whatever [`Graph::declare_use`](crate::Graph::declare_use) said.
    ///
    /// ```
    /// # use ashsift::{Gpu, Graph, Program};
    /// # let gpu = Gpu::headless()?;
    /// let mut graph = Graph::new("example", gpu.capabilities());
    /// let words = graph.import::<u32>("words", 2)?;
    /// graph.fill(words, 7)?;
    ///
    /// let (mut job, buffer) = (Program::new(&gpu, graph)?.job()?, gpu.buffer(2)?);
    /// job.bind(words, &buffer)?.submit()?;
    /// while !job.poll()? {
    ///     std::thread::yield_now(); // Or do other work.
    /// }
    /// assert_eq!(buffer.read()?, [7, 7]);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an import is unbound, a parameter is unset, a written import overlaps another, a loop is too long for one command buffer, or the
    /// `Gpu` has no queue. Also with an earlier run's [failure](Self::status) that no call has
    /// returned yet. Nothing is submitted then.
    pub fn submit(&mut self) -> Result<()> {
        self.wait()?;
        self.resources.prepare()?;
        let program = &*self.resources.program.0;
        self.resources.check_rounds()?;
        let submitter = submitter_in(&mut self.submitter, &self.resources.program)?;
        let clears_boards = self.resources.boards.as_ref().is_some_and(Boards::need_clearing);
        if !submitter.is_recorded() || self.clears_boards != clears_boards || program.script.has_raw_pass {
            self.clears_boards = clears_boards;
            let cursor = Cursor::new(submitter.begin()?, None);
            // SAFETY: the submitter has begun the command buffer, and `prepare` wrote the descriptors.
            unsafe { self.resources.record(cursor, &self.resources.boundaries.distrustful) }?;
            submitter.end()?;
        }
        // SAFETY: `bind` throws the recording away before anything that it uses changes, and the
        // job keeps all of that alive until the submitter has waited.
        unsafe { submitter.submit() }
    }

    /// Whether the last [`submit`](Self::submit) has finished. It does not block.
    ///
    /// # Errors
    /// As for [`wait`](Self::wait).
    pub fn poll(&mut self) -> Result<bool> {
        has_ended(self.wait_timeout(Duration::ZERO))
    }

    /// Blocks until the last [`submit`](Self::submit) has finished.
    ///
    /// # Errors
    /// If the run [failed](Self::status), or with [`Error::DeviceLost`] if it never will finish.
    pub fn wait(&mut self) -> Result<()> {
        self.finish(None)?;
        self.resources.take_status()
    }

    /// Like [`wait`](Self::wait), but gives up with [`Error::Timeout`].
    pub fn wait_timeout(&mut self, timeout: Duration) -> Result<()> {
        self.finish(Some(timeout))?;
        self.resources.take_status()
    }

    /// Whether the runs that have ended met data that has no right result, such as an append that
    /// overflows. After the fence of a [recorded](Self::record) run, it calls no Vulkan function.
    ///
    /// Each failure is returned once: by this, by a wait, or else by the next `record` or `submit`. If the job is
    /// dropped first, it goes to the `log` crate.
    ///
    /// # Errors
    /// [`Error::Run`], for the first operation that failed.
    pub fn status(&mut self) -> Result<()> {
        self.poll().map(drop)
    }

    /// Waits for the last submission, and leaves its status for another call.
    pub(super) fn finish(&mut self, timeout: Option<Duration>) -> Result<()> {
        self.submitter.as_mut().map_or(Ok(()), |submitter| submitter.wait(timeout))
    }

    /// Records one run into a command buffer of yours, between the barriers that the
    /// [declared uses](crate::Graph::declare_use) need.
    ///
    /// It replaces the bound compute pipeline, the compute descriptor sets and the push
    /// constants. The recording may be thrown away, or submitted any number of times.
    ///
    /// # Errors
    /// As for [`submit`](Self::submit), but no queue is needed. Nothing is recorded then.
    ///
    /// # Safety
    /// - `commands` is of this device and its queue family, is recording outside a render pass
    ///   and outside conditional rendering, is not protected, and no other thread uses its pool meanwhile.
    /// - The declared uses are true, and runs of this job, and of those that [share its scratch](SharedScratch), don't
    ///   overlap on different queues.
    /// - Work on other queues, such as jobs [submitted](Self::submit) to the `Gpu`'s, is ordered
    ///   against the recording by you, if either writes bytes that the other uses.
    /// - While a submission of the recording is pending, you don't bind, set, submit or drop the
    ///   job or read its timings, readouts or messages, and you don't read or write its [`Buffer`](crate::Buffer)s
    ///   through ashsift. Reading one afterwards without a queue needs a declared host read.
    /// - Binding or dropping the job makes `commands` invalid, even while it is still recording.
    ///   From then on you only reset or free it.
    pub unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result<()> {
        self.wait()?;
        self.resources.prepare()?;
        self.resources.check_rounds()?;
        let known = &self.resources.boundaries;
        let barriers = if self.resources.writes_host_memory() { &known.declared_and_host } else { &known.declared };
        // SAFETY: the caller's promise, and `prepare` wrote the descriptors.
        unsafe { self.resources.record(Cursor::new(commands, None), barriers) }
    }

    /// The GPU times of the last run that finished. It never blocks: it gives `None` if no run
    /// has finished, or one that was [submitted](Self::submit) is still in flight.
    ///
    /// # Errors
    /// If the job was not made by [`Program::timed_job`].
    pub fn timings(&mut self) -> Result<Option<Timings>> {
        let finished = has_ended(self.finish(Some(Duration::ZERO)))?;
        let plan = self.resources.program.plan();
        let Some(timer) = &self.resources.timer else {
            return Err(
                Error::invalid("the job takes no timestamps; make it with Program::timed_job").at(plan.graph.name())
            );
        };
        // SAFETY: the job's own submission has ended, and `record` makes a host promise the same.
        Ok(finished.then(|| unsafe { timer.read(plan) }).flatten())
    }
}

fn submitter_in<'a>(place: &'a mut Option<Submitter>, program: &Program) -> Result<&'a mut Submitter> {
    match place {
        Some(submitter) => Ok(submitter),
        none => Ok(none.insert(Submitter::new(&program.0.gpu.device, program.plan().graph.name())?)),
    }
}

fn has_ended(waited: Result<()>) -> Result<bool> {
    match waited {
        Err(Error::Timeout) => Ok(false),
        waited => waited.map(|()| true),
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // This waits for the job's own submission, and `record` makes a host promise that its own have ended.
        self.submitter = None;
        if let Err(error) = self.resources.take_status() {
            log::error!("a run failed, and its job was dropped before it could say so: {error}");
        }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("graph", &self.resources.program.plan().graph.name()).finish_non_exhaustive()
    }
}

//! [`Job`].

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ashsift::{Error, Import, Parameter, Program, Readout, Result, SharedScratch, Untyped};
use bytemuck::Pod;
use wgpu::hal::api::Vulkan;

use crate::binding::{Announcer, Binding, Fault};

/// A [`Program`] with buffers and values, to [record](Self::record) in every frame. It comes from [`Context::job`](crate::Context::job).
///
/// Each recording keeps the buffers and values that it was made with. So you can bind, set and record again, or drop the
/// job and its buffers, with any number of frames in flight. No call waits for the GPU.
#[derive(Debug)]
pub struct Job {
    announcer: Announcer,
    program: Program,
    scratch: SharedScratch,
    bindings: HashMap<Import<Untyped>, (Binding, Vec<wgpu::BindGroup>)>,
    values: HashMap<Parameter<Untyped>, Vec<u8>>,
    idle: Vec<Slot>,
    /// Those whose runs have ended, and whose status is yet to be taken. wgpu's callbacks put them here.
    ended: Arc<Mutex<VecDeque<Slot>>>,
    /// The one that holds the last run's readouts, unless that failed.
    latest: Option<Slot>,
}

/// What one run in flight needs of its own.
type Slot = ashsift::Job;

/// A slot that wgpu holds. It is dropped while full only if wgpu never calls back.
struct InFlight(Option<Slot>);

impl InFlight {
    fn take(&mut self) -> Option<Slot> {
        self.0.take()
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        // A panic can leave `Queue::submit` after the work has started, and then nothing tells when it ends.
        if std::thread::panicking() {
            std::mem::forget(self.take());
        }
    }
}

impl Job {
    pub(crate) fn new(announcer: Announcer, program: Program, scratch: SharedScratch) -> Self {
        let (bindings, values, idle, ended, latest) = Default::default();
        Self { announcer, program, scratch, bindings, values, idle, ended, latest }
    }

    /// Binds `slice` to `import`, for the recordings from now on. It may be longer than the import.
    ///
    /// # Errors
    /// If the import is another graph's. If the slice is too short or starts at no multiple of 4, or its buffer is
    /// destroyed, is another device's, or lacks `STORAGE` or a [usage that the graph needs](ashsift::Plan::usage).
    pub fn bind<T: Pod>(&mut self, import: Import<T>, slice: wgpu::BufferSlice<'_>) -> Result<&mut Self> {
        let (import, usage) = (import.untyped(), self.program.plan().usage(import));
        let binding = Binding::new(slice, usage).map_err(self.refusal(import))?;
        // SAFETY: this is only for its checks. `record` binds anew all that is accepted below.
        let span = unsafe { binding.span() }.map_err(self.refusal(import))?;
        self.with_idle(|job| job.bind(import, span).map(drop))?;
        if self.bindings.get(&import).is_none_or(|old| old.0 != binding) {
            let bytes = import.view().len() as u64 * import.view().element_bytes() as u64;
            // The job that was tried must not be recorded with a buffer that wgpu refuses.
            let windows = self.announcer.windows(&binding, bytes).inspect_err(|_| self.idle.clear());
            let windows = windows.map_err(self.refusal(import))?;
            self.bindings.insert(import, (binding, windows));
        }
        Ok(self)
    }

    /// Gives `parameter` its value, for the recordings from now on.
    ///
    /// # Errors
    /// If the parameter is another graph's.
    pub fn set<T: Pod>(&mut self, parameter: Parameter<T>, value: &T) -> Result<&mut Self> {
        self.with_idle(|job| job.set(parameter, value).map(drop))?;
        self.values.insert(parameter.untyped(), bytemuck::bytes_of(value).to_vec());
        Ok(self)
    }

    /// Records one run. Pass both command buffers to one `Queue::submit`, in this order, between those of your own passes.
    ///
    /// There are two because an encoder holds either wgpu's commands or raw ones. The first shows wgpu the buffers,
    /// so that it keeps them alive and puts its barriers around the second.
    ///
    /// # Errors
    /// If an import is unbound, a parameter is unset, a written import overlaps another, a buffer has been destroyed or the
    /// device is lost. Also with an earlier run's [failure](Self::status) that no call has returned yet. Nothing is recorded then.
    pub fn record(&mut self) -> Result<[wgpu::CommandBuffer; 2]> {
        self.status()?;
        let mut slot = self.take_idle()?;
        let mut encoder = self.announcer.encoder();
        if let Err(error) = self.record_into(&mut slot, &mut encoder) {
            self.idle.push(slot);
            return Err(error);
        }
        let (mut run, ended) = (InFlight(Some(slot)), self.ended.clone());
        encoder.on_submitted_work_done(move || lock(&ended).extend(run.take()));
        Ok([self.announcer.announce(self.bindings.values().flat_map(|own| &own.1)), encoder.finish()])
    }

    fn record_into(&self, job: &mut ashsift::Job, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        for (&import, (binding, _)) in &self.bindings {
            // SAFETY: `record` announces the binding.
            job.bind(import, unsafe { binding.span() }.map_err(self.refusal(import))?)?;
        }
        for (&parameter, value) in &self.values {
            job.set_bytes(parameter, value)?;
        }
        // SAFETY: the encoder is new, is of the job's device and its one queue, and is neither ended nor used by wgpu
        // meanwhile. The job is out of reach until wgpu reports its run done. `Context::new`'s caller promises the rest.
        unsafe { encoder.as_hal_mut::<Vulkan, _, _>(|raw| job.record(raw.ok_or(Error::DeviceLost)?.raw_handle())) }
    }

    /// Whether the runs that have ended met data that has no right result, such as an append that overflows.
    ///
    /// wgpu notices that a run has ended in `Queue::submit` and `Device::poll`. Each failure is returned once: by this, by
    /// [`get`](Self::get) or by [`record`](Self::record). If the job is dropped first, it goes to the `log` crate.
    ///
    /// # Errors
    /// [`Error::Run`], for the earliest such run.
    pub fn status(&mut self) -> Result<()> {
        while let Some(mut slot) = lock(&self.ended).pop_front() {
            self.idle.extend(self.latest.take());
            if let Err(error) = slot.status() {
                self.idle.push(slot);
                return Err(error);
            }
            self.latest = Some(slot);
        }
        Ok(())
    }

    /// What the last run that has ended left in `readout`. It is `None` if none has ended, or the last one failed.
    ///
    /// # Errors
    /// As for [`status`](Self::status), or if the readout is another graph's.
    pub fn get<T: Pod>(&mut self, readout: Readout<T>) -> Result<Option<T>> {
        self.status()?;
        self.latest.as_mut().map(|slot| slot.get(readout)).transpose()
    }

    /// Makes an error that names the graph and the import.
    fn refusal(&self, import: Import<Untyped>) -> impl FnOnce(Fault) -> Error {
        let plan = self.program.plan();
        move |fault| {
            let reason = match plan.name_of(import) {
                Some(name) => format!("the buffer for {name:?} {fault}"),
                None => "bind was given an import of another graph".to_owned(),
            };
            Error::invalid(reason).at(plan.name())
        }
    }

    fn take_idle(&mut self) -> Result<Slot> {
        self.idle.pop().map_or_else(|| self.scratch.job(&self.program), Ok)
    }

    /// Tries a call on a job that is not in flight, so that a mistake is refused where it is made.
    fn with_idle(&mut self, call: impl FnOnce(&mut ashsift::Job) -> Result<()>) -> Result<()> {
        let mut slot = self.take_idle()?;
        let result = call(&mut slot);
        self.idle.push(slot);
        result
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

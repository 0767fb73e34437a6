//! The host that every test plays.

use ash::vk;
use ashsift::raw::{DeviceOptions, Span};
use ashsift::{Gpu, Job};
use bytemuck::Pod;

use crate::spy::{Call, Spy};
use crate::support;
use crate::vulkan::{Buffer, Commands, Context, Queue};

pub struct Host {
    pub spy: Spy,
    pub context: Context,
}

/// Runs `test` on a plain device under synchronization validation, and fails on any message.
pub fn with_host(test: impl FnOnce(&Host)) {
    let messages = messages_of(true, test);
    assert!(messages.is_empty(), "{} validation messages, the first being:\n{}", messages.len(), messages[0]);
}

/// Runs `test`, checks that ashsift has left the device as it found it, and returns what the
/// validation layer said, teardown included.
pub fn messages_of(validation: bool, test: impl FnOnce(&Host)) -> Vec<String> {
    let context = Context::new(validation).unwrap();
    let messages = context.instance.messages.clone();
    let host = Host { spy: Spy::new(&context), context };
    test(&host);
    host.assert_nothing_left();
    drop(host);
    std::mem::take(&mut messages.lock().unwrap())
}

impl Host {
    /// Lends the device through the spy, for command buffers of this queue family.
    pub fn lend(&self, family: u32, options: DeviceOptions) -> ashsift::Result<Gpu> {
        let Self { spy, context } = self;
        // SAFETY: the handles belong together, and `messages_of` checks that they outlive the `Gpu`.
        unsafe { Gpu::from_raw(&spy.instance, context.physical, &spy.device, family, options) }.map(support::as_asked)
    }

    pub fn gpu(&self, options: DeviceOptions) -> Gpu {
        self.lend(self.context.queue.family, options).unwrap()
    }

    /// Options that lend the queue.
    pub fn queue(&self) -> DeviceOptions {
        DeviceOptions::new().queue(self.context.queue.handle.clone())
    }

    /// A mapped buffer with no other usage than the built-in operations need.
    pub fn buffer<T: Pod>(&self, values: &[T]) -> Buffer<'_> {
        Buffer::mapped(&self.context, values, vk::BufferUsageFlags::STORAGE_BUFFER).unwrap()
    }

    pub fn commands(&self) -> Commands<'_> {
        Commands::new(&self.context, &self.context.queue).unwrap()
    }

    /// Records the job into a command buffer of the host's, runs that, and returns the calls.
    pub fn run_on(&self, queue: &Queue, job: &mut Job) -> Vec<Call> {
        self.spy.listen(|| Commands::new(&self.context, queue).unwrap().run(recording(job)).unwrap())
    }

    pub fn run(&self, job: &mut Job) -> Vec<Call> {
        self.run_on(&self.context.queue, job)
    }

    #[track_caller]
    pub fn assert_nothing_left(&self) {
        assert_eq!(self.spy.live_objects(), [], "Vulkan objects outlived the Gpu");
        assert_eq!(self.spy.held_submissions(), 0, "nobody waited for a submission");
        assert_eq!(self.spy.forbidden_calls(), [""; 0]);
        assert_eq!(self.lent_allocations(), [""; 0], "allocations outlived the Gpu");
    }

    /// The names of the allocations that ashsift holds from the host's heap, in order.
    pub fn lent_allocations(&self) -> Vec<String> {
        let all = self.context.heap.lock().generate_report().allocations;
        let mut names: Vec<_> = all.into_iter().map(|one| one.name).filter(|name| name != "host").collect();
        names.sort();
        names
    }
}

/// The buffer from byte `offset` on.
pub fn span(buffer: &Buffer<'_>, offset: u64) -> Span {
    // SAFETY: the tests keep their buffers until their work has ended, which validation checks.
    unsafe { Span::new(buffer.handle(), offset, buffer.bytes - offset) }
}

/// What [`Commands`] calls to record one run of the job.
pub fn recording(job: &mut Job) -> impl FnOnce(vk::CommandBuffer) -> anyhow::Result<()> {
    // SAFETY: the command buffer has been begun. The tests leave a job alone while it is pending,
    // which validation checks.
    |commands| Ok(unsafe { job.record(commands) }?)
}

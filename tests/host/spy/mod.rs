//! An instance and a device whose functions watch, fail or delay what ashsift asks of Vulkan.
//!
//! They stand above the validation layer, which sees whatever they pass on. The host's own calls
//! do not go through them.

mod functions;

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use ash::vk::{self, Handle};

use crate::vulkan::Context;

/// A call that tests look for.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// Any that can fail, by name.
    Fallible(&'static str),
    Barrier(Barrier),
    Dispatch,
    UpdateDescriptors,
    /// The cache that a pipeline was created through.
    Pipeline(vk::PipelineCache),
    Name(vk::ObjectType, String),
    BeginLabel(String),
    EndLabel,
}

/// The source and the destination of a `vkCmdPipelineBarrier`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Barrier {
    pub from: (vk::PipelineStageFlags, vk::AccessFlags),
    pub to: (vk::PipelineStageFlags, vk::AccessFlags),
}

/// Changes to what the physical device says about itself.
#[derive(Clone, Copy, Default)]
pub struct Disguise {
    pub properties: Option<fn(&mut vk::PhysicalDeviceProperties)>,
    pub subgroups: Option<fn(&mut vk::PhysicalDeviceSubgroupProperties<'_>)>,
    pub families: Option<fn(&mut vk::QueueFamilyProperties)>,
    pub max_buffer_size: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Driver {
    #[default]
    Real,
    /// As slow as Vulkan allows: submissions run only once somebody waits without a time limit.
    Lazy,
    /// Every submission and every wait reports a lost device.
    Lost,
}

#[derive(Default)]
struct State {
    disguise: Disguise,
    driver: Driver,
    /// `Some` while somebody listens.
    calls: Option<Vec<Call>>,
    /// How many fallible calls succeed before one fails, and how.
    fuse: Option<(usize, vk::Result)>,
    blown: Option<&'static str>,
    /// The objects that are alive, with the bytes of those that are memory.
    live: HashMap<(vk::ObjectType, u64), u64>,
    /// What the lazy driver has not run yet.
    held: Vec<(vk::Queue, Vec<vk::CommandBuffer>, vk::Fence)>,
    /// Calls that a guest on a device must never make.
    forbidden: Vec<&'static str>,
}

/// The real functions, and what has been seen of their use.
struct Watched {
    instance: ash::Instance,
    device: ash::Device,
    debug_utils: ash::ext::debug_utils::DeviceFn,
    state: Mutex<State>,
}

/// Vulkan's functions take no user data, so they find their spy here by [`key`].
static WATCHED: RwLock<Vec<(usize, Arc<Watched>)>> = RwLock::new(Vec::new());

/// The loader's dispatch table, which a device shares with its queues and command buffers, and an
/// instance with its physical devices.
fn key(dispatchable: impl Handle) -> usize {
    // SAFETY: the loader's interface makes every dispatchable handle point to that pointer.
    unsafe { *(dispatchable.as_raw() as *const usize) }
}

pub struct Spy {
    pub instance: ash::Instance,
    pub device: ash::Device,
    watched: Arc<Watched>,
}

impl Spy {
    pub fn new(context: &Context) -> Self {
        let (real, device) = (&context.instance, context.device.handle());
        let watched = Arc::new(Watched {
            instance: real.raw.clone(),
            device: context.device.clone(),
            debug_utils: ash::ext::debug_utils::Device::new(&real.raw, &context.device).fp().clone(),
            state: Mutex::default(),
        });
        WATCHED.write().unwrap().extend([key(context.physical), key(device)].map(|key| (key, watched.clone())));
        let load = |name: &CStr| {
            // SAFETY: the instance is valid.
            let real = || unsafe { real.entry.get_instance_proc_addr(real.raw.handle(), name.as_ptr()) };
            functions::named(name).or_else(real).map_or(std::ptr::null(), |function| function as *const _)
        };
        // SAFETY: each name gives the real function, or one of the same type. That includes
        // `vkGetDeviceProcAddr`, through which the device's functions are loaded.
        unsafe {
            let instance = ash::Instance::load_with(load, real.raw.handle());
            Self { device: ash::Device::load(instance.fp_v1_0(), device), instance, watched }
        }
    }

    /// The calls that were made during `action`.
    pub fn listen(&self, action: impl FnOnce()) -> Vec<Call> {
        self.watched.state().calls = Some(Vec::new());
        action();
        self.watched.state().calls.take().unwrap()
    }

    pub fn disguise(&self, disguise: Disguise) {
        self.watched.state().disguise = disguise;
    }

    pub fn act_as(&self, driver: Driver) {
        self.watched.state().driver = driver;
    }

    /// Lets `calls` fallible calls succeed, and makes the next one fail with `result`.
    pub fn fail_after(&self, calls: usize, result: vk::Result) {
        let mut state = self.watched.state();
        (state.fuse, state.blown) = (Some((calls, result)), None);
    }

    /// The function that was made to fail, if it has come to that.
    pub fn failed_call(&self) -> Option<&'static str> {
        self.watched.state().blown
    }

    /// The type of each object that is alive, in order.
    pub fn live_objects(&self) -> Vec<vk::ObjectType> {
        let mut types: Vec<_> = self.watched.state().live.keys().map(|key| key.0).collect();
        types.sort();
        types
    }

    /// The bytes from `vkAllocateMemory` that have not been freed.
    pub fn device_memory(&self) -> u64 {
        self.watched.state().live.values().sum()
    }

    /// Submissions that the lazy driver has not run.
    pub fn held_submissions(&self) -> usize {
        self.watched.state().held.len()
    }

    pub fn forbidden_calls(&self) -> Vec<&'static str> {
        self.watched.state().forbidden.clone()
    }
}

impl Drop for Spy {
    fn drop(&mut self) {
        WATCHED.write().unwrap().retain(|(_, watched)| !Arc::ptr_eq(watched, &self.watched));
    }
}

impl Watched {
    fn of(dispatchable: impl Handle) -> Arc<Self> {
        let key = key(dispatchable);
        WATCHED.read().unwrap().iter().find(|known| known.0 == key).expect("the spy outlives the Gpu").1.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, call: Call) {
        if let Some(calls) = &mut self.state().calls {
            calls.push(call);
        }
    }

    /// Notes a call that carries a name. Unless somebody listens, it allocates nothing.
    fn note_text(&self, text: Option<&CStr>, call: impl FnOnce(String) -> Call) {
        if let Some(calls) = &mut self.state().calls {
            calls.push(call(text.expect("there is a name").to_str().expect("names are UTF-8").to_owned()));
        }
    }

    /// Makes the real call, unless it is this one's turn to fail.
    fn fallible(&self, name: &'static str, real: impl FnOnce() -> vk::Result) -> vk::Result {
        self.note(Call::Fallible(name));
        let mut state = self.state();
        match state.fuse.take() {
            Some((0, result)) => {
                state.blown = Some(name);
                return result;
            }
            fuse => state.fuse = fuse.map(|(calls, result)| (calls - 1, result)),
        }
        drop(state);
        real()
    }

    /// Notes the object that `real` writes to `created`.
    ///
    /// # Safety
    /// `created` can be read once `real` has succeeded.
    unsafe fn create<H: Handle + Copy>(
        &self,
        name: &'static str,
        created: *mut H,
        bytes: u64,
        real: impl FnOnce() -> vk::Result,
    ) -> vk::Result {
        let result = self.fallible(name, real);
        if result == vk::Result::SUCCESS {
            // SAFETY: the caller's promise.
            self.state().live.insert((H::TYPE, unsafe { *created }.as_raw()), bytes);
        }
        result
    }

    fn forget<H: Handle>(&self, object: H) {
        self.state().live.remove(&(H::TYPE, object.as_raw()));
    }

    fn forbid(&self, name: &'static str) -> vk::Result {
        self.state().forbidden.push(name);
        vk::Result::SUCCESS
    }

    /// # Safety
    /// As for `vkQueueSubmit`.
    unsafe fn submit(&self, queue: vk::Queue, commands: &[vk::CommandBuffer], fence: vk::Fence) -> vk::Result {
        let driver = self.state().driver;
        match driver {
            // SAFETY: the caller's promise.
            Driver::Real => return unsafe { self.really_submit(queue, commands, fence) },
            Driver::Lazy => self.state().held.push((queue, commands.to_vec(), fence)),
            Driver::Lost => return vk::Result::ERROR_DEVICE_LOST,
        }
        vk::Result::SUCCESS
    }

    unsafe fn really_submit(&self, queue: vk::Queue, commands: &[vk::CommandBuffer], fence: vk::Fence) -> vk::Result {
        // SAFETY: as for `submit`.
        unsafe {
            (self.device.fp_v1_0().queue_submit)(queue, 1, &vk::SubmitInfo::default().command_buffers(commands), fence)
        }
    }

    /// # Safety
    /// As for `vkWaitForFences`. Unless the driver is the real one, only one thread uses the device.
    unsafe fn wait(&self, timeout: u64, real: impl FnOnce() -> vk::Result) -> vk::Result {
        if self.state().driver == Driver::Lost {
            // SAFETY: the caller's promise. A lost device has stopped, so the real one must too.
            unsafe { self.device.device_wait_idle() }.unwrap();
            return vk::Result::ERROR_DEVICE_LOST;
        }
        if timeout == u64::MAX {
            let held = std::mem::take(&mut self.state().held);
            for (queue, commands, fence) in held {
                // SAFETY: the caller's promise, and that of whoever submitted it.
                unsafe { self.really_submit(queue, &commands, fence) }.result().unwrap();
            }
        }
        real()
    }
}

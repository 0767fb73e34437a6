//! The CPU time of a frame's calls through the C interface, over that of the same calls in Rust.
//!
//! `cargo bench -p ashsift-c` measures. `cargo test -p ashsift-c --bench record` only checks that both do the same.

#![expect(
    unsafe_op_in_unsafe_fn,
    clippy::undocumented_unsafe_blocks,
    reason = "nearly every call is one of C or of Vulkan, on objects that live until the process ends"
)]

use std::error::Error;
use std::ffi::CStr;
use std::hint::black_box;
use std::mem::zeroed;
use std::time::{Duration, Instant};

use ashsift::raw::Span;
use ashsift::raw::ash::{self, vk};
use ashsift::{Buffer, Gpu, Graph, Import, Job, Parameter, Program, Scan, Sort};
use ashsift_c::handles::ashsift_view;
use ashsift_c::ops::{ASHSIFT_SUM, order, sums};
use ashsift_c::status::{ASHSIFT_OK, ashsift_last_error, ashsift_status};
use ashsift_c::types::ASHSIFT_U32;
use ashsift_c::{borrowed, gpu, graph, job, program, resources, views};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const LEN: usize = 1 << 16;
const BYTES: u64 = 4 * LEN as u64;
/// A sample is the mean of so many recordings.
const BATCH: usize = 16;

/// What is done in place to the live keys. A scan has few commands, so it shows a call's own cost most.
#[derive(Clone, Copy, Debug)]
enum Work {
    Scan,
    Sort,
}

trait Caller {
    unsafe fn bind_and_set(&mut self, keys: (vk::Buffer, u64), live: u32) -> Result;
    unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result;
}

struct InRust(Job, Import<u32>, Parameter<u32>);

impl InRust {
    fn new(gpu: &Gpu, work: Work) -> Result<Self> {
        let mut graph = Graph::new("frame", gpu.capabilities());
        let (keys, count) = (graph.import::<u32>("keys", LEN)?, graph.parameter("live")?);
        let live = keys.limited_by(count)?;
        match work {
            Work::Scan => graph.add(Scan::sum(&live, &live))?,
            Work::Sort => graph.add(Sort::in_place(&live))?,
        }
        Ok(Self(Program::new(gpu, graph)?.job()?, keys, count))
    }
}

impl Caller for InRust {
    unsafe fn bind_and_set(&mut self, (buffer, offset): (vk::Buffer, u64), live: u32) -> Result {
        self.0.bind(self.1, Span::new(buffer, offset, BYTES))?.set(self.2, &live)?;
        Ok(())
    }

    unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result {
        Ok(self.0.record(commands)?)
    }
}

unsafe fn check(status: ashsift_status) -> Result {
    if status == ASHSIFT_OK { Ok(()) } else { Err(CStr::from_ptr(ashsift_last_error()).to_string_lossy().into()) }
}

/// What a call leaves in its last argument.
unsafe fn given<T>(call: impl FnOnce(*mut T) -> ashsift_status) -> Result<T> {
    let mut result = zeroed();
    check(call(&mut result)).map(|()| result)
}

/// A struct with its size, these fields, and zeros.
macro_rules! info {
    ($kind:path { $($field:ident: $value:expr),* }) => {{
        use $kind as Kind;
        Kind { struct_size: size_of::<Kind>(), $($field: $value,)* ..zeroed() }
    }};
}

struct InC(*mut job::ashsift_job, ashsift_view, ashsift_view);

impl InC {
    unsafe fn new(gpu: *const gpu::ashsift_gpu, work: Work) -> Result<Self> {
        let graph = given(|to| graph::ashsift_graph_create(gpu, c"frame".as_ptr(), to))?;
        let keys = given(|to| resources::ashsift_graph_import(graph, c"keys".as_ptr(), ASHSIFT_U32, LEN, to))?;
        let count = given(|to| resources::ashsift_graph_parameter(graph, c"live".as_ptr(), ASHSIFT_U32, to))?;
        let live = given(|to| views::ashsift_view_limit(graph, keys, count, to))?;
        let scan = info!(sums::ashsift_scan { combine: ASHSIFT_SUM, input: live, output: live });
        check(match work {
            Work::Scan => sums::ashsift_add_scan(graph, &scan),
            Work::Sort => order::ashsift_add_sort(graph, &info!(order::ashsift_sort { keys: live, sorted: live })),
        })?;
        let program = given(|to| program::ashsift_program_create(gpu, graph, to))?;
        Ok(Self(given(|to| job::ashsift_job_create(program, std::ptr::null(), to))?, keys, count))
    }
}

/// Each call goes through a pointer that the compiler cannot see through, as one into a shared library does.
impl Caller for InC {
    unsafe fn bind_and_set(&mut self, (buffer, offset): (vk::Buffer, u64), live: u32) -> Result {
        let bind = black_box(job::ashsift_job_bind as unsafe extern "C" fn(_, _, _, _, _) -> _);
        let set = black_box(job::ashsift_job_set as unsafe extern "C" fn(_, _, _, _) -> _);
        check(bind(self.0, self.1, buffer, offset, BYTES))?;
        check(set(self.0, self.2, (&raw const live).cast(), size_of::<u32>()))
    }

    unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result {
        check(black_box(job::ashsift_job_record as unsafe extern "C" fn(_, _) -> _)(self.0, commands))
    }
}

/// The device, command buffers and keys that both callers use.
struct Host {
    gpu: Gpu,
    pool: vk::CommandPool,
    commands: Vec<vk::CommandBuffer>,
    /// They take turns, so that each bind changes something.
    keys: [Buffer<u32>; 2],
}

impl Host {
    unsafe fn new() -> Result<Self> {
        let gpu = Gpu::headless()?;
        let own = gpu.raw_handles();
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(own.queue_family);
        let pool = own.device.create_command_pool(&pool, None)?;
        let commands = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = own.device.allocate_command_buffers(&commands)?;
        Ok(Self { keys: [gpu.buffer(LEN)?, gpu.buffer(LEN)?], gpu, pool, commands })
    }

    unsafe fn lend(&self, entry: &ash::Entry) -> Result<*mut gpu::ashsift_gpu> {
        let own = self.gpu.raw_handles();
        let info = info!(borrowed::ashsift_device_info {
            get_instance_proc_addr: Some(entry.static_fn().get_instance_proc_addr),
            instance: own.instance.handle(),
            physical_device: own.physical_device,
            device: own.device.handle(),
            queue_family: own.queue_family
        });
        given(|to| borrowed::ashsift_gpu_create(&info, to))
    }

    /// The time of one of `times` recordings. Resetting, beginning and ending are the host's either way, and left out.
    unsafe fn time(&self, caller: &mut dyn Caller, binds: bool, times: usize) -> Result<Duration> {
        let (device, commands) = (self.gpu.raw_handles().device, self.commands[0]);
        let keys = self.keys.each_ref().map(Buffer::raw_handle);
        let mut total = Duration::ZERO;
        for turn in 0..times {
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            let start = Instant::now();
            if binds {
                caller.bind_and_set(keys[turn % 2], (LEN - turn) as u32)?;
            }
            caller.record(commands)?;
            total += start.elapsed();
            device.end_command_buffer(commands)?;
        }
        Ok(total / times as u32)
    }

    unsafe fn verify(&self, caller: &mut dyn Caller, work: Work) -> Result {
        let (own, len) = (self.gpu.raw_handles(), LEN as u32);
        let (keys, want): (Vec<_>, Vec<_>) = match work {
            Work::Scan => (vec![1; LEN], (0..len).collect()),
            Work::Sort => ((0..len).rev().collect(), (0..len).collect()),
        };
        self.keys[0].write(&keys)?;
        self.time(caller, true, 1)?;
        let queue = *own.queue.ok_or("no queue")?.lock().unwrap();
        let submit = vk::SubmitInfo::default().command_buffers(&self.commands);
        own.device.queue_submit(queue, &[submit], vk::Fence::null())?;
        own.device.queue_wait_idle(queue)?;
        if self.keys[0].read()? == want { Ok(()) } else { Err(format!("{work:?} gave a wrong result").into()) }
    }

    /// The tenth percentile of each caller's samples. They alternate, so that the machine's noise falls on both.
    unsafe fn compare(&self, callers: &mut [&mut dyn Caller; 2], binds: bool, samples: usize) -> Result<[f64; 2]> {
        let mut times = [Vec::new(), Vec::new()];
        for nth in (0..2 * samples).map(|turn| (turn ^ (turn >> 1)) & 1) {
            times[nth].push(self.time(callers[nth], binds, BATCH)?);
        }
        Ok(times.map(|mut times| times.select_nth_unstable(samples / 10).1.as_secs_f64() * 1e6))
    }
}

fn main() -> Result {
    let samples = if std::env::args().any(|argument| argument == "--bench") { 3000 } else { 10 };
    unsafe {
        let (host, entry) = (Box::leak(Box::new(Host::new()?)), ash::Entry::load()?);
        let lent = host.lend(&entry)?;
        println!("On {}:", host.gpu.name());
        for work in [Work::Scan, Work::Sort] {
            let mut callers: [&mut dyn Caller; 2] = [&mut InC::new(lent, work)?, &mut InRust::new(&host.gpu, work)?];
            callers.iter_mut().try_for_each(|caller| host.verify(*caller, work))?;
            for (calls, binds) in [("record", false), ("bind, set and record", true)] {
                let [c, rust] = host.compare(&mut callers, binds, samples)?;
                println!("{work:?}, {calls}: {c:.2} µs from C, {rust:.2} µs from Rust, a ratio of {:.3}", c / rust);
            }
        }
    }
    Ok(())
}

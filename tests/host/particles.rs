//! A particle system whose count never leaves the GPU.

use ash::vk;
use ashsift::raw::DeviceOptions;
use ashsift::{Compact, Gpu, Graph, Import, Job, Kernel, Parameter, Program, Result};
use bytemuck::{Pod, Zeroable};

use crate::host::{Host, recording, span, with_host};
use crate::spy::Call;
use crate::support::assert_same;
use crate::vulkan::{Buffer, Commands};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    height: i32,
    speed: i32,
    id: u32,
}

ashsift::impl_element!(Particle { height, speed, id });

const MOST_BIRTHS: usize = 4096;

/// Each pair is the particles and their count.
struct System {
    program: Program,
    old: (Import<Particle>, Import<u32>),
    new: (Import<Particle>, Import<u32>),
    /// The first new id, and how many are born.
    births: Parameter<[u32; 2]>,
}

impl System {
    fn new(gpu: &Gpu, capacity: usize) -> Result<Self> {
        let mut graph = Graph::new("particles", gpu.capabilities());
        let old = (graph.import("old", capacity)?, graph.import("old count", 1)?);
        let new = (graph.import("new", capacity)?, graph.import("new count", 1)?);
        let births = graph.parameter("births")?;

        let (living, alive) = (old.0.limited_by(old.1)?, graph.transient::<u32>("alive", capacity)?);
        let fall = Kernel::new("fall", capacity, "p.speed -= 1; p.height += p.speed; alive = p.height > 0;");
        graph.add(fall.update("p", &living).output_flags("alive", &alive))?;
        graph.add(Compact::new(living, alive, new.0, new.1))?;

        let (young, born) = (graph.transient("young", MOST_BIRTHS)?, graph.transient::<u32>("born", MOST_BIRTHS)?);
        let body = "uint id = births.x + index; p = Particle(0, int(id % 7u), id); born = index < births.y;";
        let spawn = Kernel::new("spawn", MOST_BIRTHS, body).parameter("births", births);
        graph.add(spawn.output("p", &young).output_flags("born", &born))?;
        graph.add(Compact::new(young, born, new.0, new.1).bounded().starting_at(new.1))?;
        Ok(Self { program: Program::new(gpu, graph)?, old, new, births })
    }

    fn bind(&self, job: &mut Job, [old, new]: [&Pool<'_>; 2], frame: u32) -> Result<()> {
        job.bind(self.old.0, span(&old.particles, 0))?.bind(self.old.1, span(&old.count, 0))?;
        job.bind(self.new.0, span(&new.particles, 0))?.bind(self.new.1, span(&new.count, 0))?;
        job.set(self.births, &births_in(frame)).map(drop)
    }
}

struct Pool<'a> {
    particles: Buffer<'a>,
    count: Buffer<'a>,
}

impl<'a> Pool<'a> {
    fn new(host: &'a Host, capacity: usize) -> Self {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST;
        let zeros = |words| Buffer::mapped(&host.context, &vec![0u32; words], usage).unwrap();
        Self { particles: zeros(capacity * 3), count: zeros(1) }
    }

    /// Carries the particles and their count over to a larger pool, on the GPU.
    fn copy_to(&self, host: &Host, larger: &Self) {
        let copy = |commands| {
            for (from, to) in [(&self.particles, &larger.particles), (&self.count, &larger.count)] {
                let region = vk::BufferCopy::default().size(from.bytes);
                // SAFETY: the target is no smaller, and both have the usage.
                unsafe { host.context.device.cmd_copy_buffer(commands, from.handle(), to.handle(), &[region]) };
            }
            Ok(())
        };
        host.commands().run(copy).unwrap();
    }

    fn read(&self) -> Vec<Particle> {
        self.particles.read(0, self.count.read::<u32>(0, 1)[0] as usize)
    }
}

fn births_in(frame: u32) -> [u32; 2] {
    [frame * MOST_BIRTHS as u32, frame * 1777 % (MOST_BIRTHS as u32 + 1)]
}

fn step_on_the_cpu(particles: &mut Vec<Particle>, frame: u32, capacity: usize) {
    particles.retain_mut(|particle| {
        particle.speed -= 1;
        particle.height += particle.speed;
        particle.height > 0
    });
    let [first, births] = births_in(frame);
    particles.extend((first..first + births).map(|id| Particle { height: 0, speed: (id % 7) as i32, id }));
    particles.truncate(capacity);
}

/// Runs an even number of frames, three at a time, so that the result is in the first pool.
fn run_frames(host: &Host, system: &System, mut pools: [&Pool<'_>; 2], frames: std::ops::Range<u32>) {
    let mut slots: [(Commands<'_>, Job); 3] = [(); 3].map(|()| (host.commands(), system.program.job().unwrap()));
    for frame in frames {
        let (commands, job) = &mut slots[frame as usize % 3];
        commands.wait().unwrap();
        system.bind(job, pools, frame).unwrap();
        commands.start(recording(job)).unwrap();
        pools.swap(0, 1);
    }
}

#[test]
fn particles_live_and_die_and_a_larger_pool_creates_no_pipeline() {
    const SMALL: usize = 3000;
    const LARGE: usize = 400_000;
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new().poison_scratch(true));
        let mut want = Vec::new();

        let small = [SMALL; 2].map(|capacity| Pool::new(host, capacity));
        run_frames(host, &System::new(&gpu, SMALL).unwrap(), small.each_ref(), 0..10);
        (0..10).for_each(|frame| step_on_the_cpu(&mut want, frame, SMALL));
        assert_eq!(want.len(), SMALL, "the small pool has filled up");
        assert_same("the small pool", &small[0].read(), &want);

        let large = [LARGE; 2].map(|capacity| Pool::new(host, capacity));
        small[0].copy_to(host, &large[0]);
        let compiled = gpu.stats().shaders_compiled;
        let calls = host.spy.listen(|| run_frames(host, &System::new(&gpu, LARGE).unwrap(), large.each_ref(), 10..18));
        assert!(!calls.iter().any(|call| matches!(call, Call::Pipeline(_))));
        assert_eq!((gpu.stats().shaders_compiled, gpu.stats().submissions), (compiled, 0));
        (10..18).for_each(|frame| step_on_the_cpu(&mut want, frame, LARGE));
        assert!(want.len() > 2 * SMALL && want[0].id < births_in(10)[0], "some have lived in both pools");
        assert_same("the large pool", &large[0].read(), &want);
    });
}

//! Two small programs for the tests to run, and what they should give.

use ashsift::{Compact, Gpu, Graph, Import, Job, Parameter, Program};

use crate::host::{Host, span};
use crate::support::{assert_same, random_flags, random_words};
use crate::vulkan::Buffer;

/// Keeps the nonzero ones of the first `live` values. It takes several passes, and scratch.
pub struct Sift {
    pub program: Program,
    pub values: Import<u32>,
    pub live: Parameter<u32>,
    pub kept: Import<u32>,
    pub count: Import<u32>,
}

/// The buffers of one run of [`Sift`], as parts of one buffer of the host's.
pub struct Arena<'a> {
    buffer: Buffer<'a>,
    values: Vec<u32>,
    /// Where the values, the kept ones and the count start.
    offsets: [u64; 3],
}

impl Sift {
    pub const LEN: usize = 70_001;

    pub fn new(gpu: &Gpu) -> Self {
        let mut graph = Graph::new("sift", gpu.capabilities());
        let (values, live) = (graph.import("values", Self::LEN).unwrap(), graph.parameter("live").unwrap());
        let (kept, count) = (graph.import("kept", Self::LEN).unwrap(), graph.import("count", 1).unwrap());
        let staged = graph.transient::<u32>("staged", Self::LEN).unwrap().limited_by(live).unwrap();
        graph.copy(values.limited_by(live).unwrap(), &staged).unwrap();
        graph.add_named("nonzero", Compact::new(&staged, &staged, kept, count)).unwrap();
        Self { program: Program::new(gpu, graph).unwrap(), values, live, kept, count }
    }

    /// Makes a job, bound to all of the arena's values.
    pub fn job(&self, arena: &Arena<'_>) -> Job {
        let mut job = self.program.job().unwrap();
        self.bind(&mut job, arena, Self::LEN);
        job
    }

    pub fn bind(&self, job: &mut Job, arena: &Arena<'_>, live: usize) {
        for (import, offset) in [self.values, self.kept, self.count].into_iter().zip(arena.offsets) {
            job.bind(import, span(&arena.buffer, offset)).unwrap();
        }
        job.set(self.live, &(live as u32)).unwrap();
    }
}

impl<'a> Arena<'a> {
    /// The seed chooses the values, and how far from an aligned address each part starts.
    pub fn new(host: &'a Host, seed: u64) -> Self {
        let (words, flags) = (random_words(seed, Sift::LEN), random_flags(!seed, Sift::LEN, 0.4));
        let values: Vec<_> = words.iter().zip(flags).map(|(word, flag)| word * flag).collect();
        let stride = (Sift::LEN as u64 * 4).next_multiple_of(256) + 512;
        let offsets = [0, 1, 2].map(|part| part * stride + (seed * 7 + part * 5) % 64 * 4);
        let mut buffer = host.buffer(&vec![u32::MAX; offsets[2] as usize / 4 + 1]);
        buffer.write(offsets[0], &values);
        Self { buffer, values, offsets }
    }

    pub fn is_untouched(&self) -> bool {
        self.buffer.read::<u32>(self.offsets[2], 1) == [u32::MAX]
    }

    #[track_caller]
    pub fn assert_sifted(&self, live: usize) {
        let want: Vec<_> = self.values[..live].iter().copied().filter(|&value| value != 0).collect();
        assert_eq!(self.buffer.read::<u32>(self.offsets[2], 1), [want.len() as u32]);
        assert_same("kept", &self.buffer.read(self.offsets[1], want.len()), &want);
    }
}

/// Copies four words by way of a transient: the least that has a barrier, and quick to compile.
pub struct Relay {
    pub program: Program,
    pub source: Import<u32>,
    pub target: Import<u32>,
}

impl Relay {
    pub fn new(gpu: &Gpu) -> ashsift::Result<Self> {
        let mut graph = Graph::new("relay", gpu.capabilities());
        let (source, target) = (graph.import("source", 4)?, graph.import("target", 4)?);
        let between = graph.transient("between", 4)?;
        graph.copy(source, &between)?;
        graph.copy(&between, target)?;
        Ok(Self { program: Program::new(gpu, graph)?, source, target })
    }

    pub fn job(&self, source: &ashsift::Buffer<u32>, target: &ashsift::Buffer<u32>) -> Job {
        let mut job = self.program.job().unwrap();
        job.bind(self.source, source).unwrap().bind(self.target, target).unwrap();
        job
    }
}

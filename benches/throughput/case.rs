//! What it takes to describe one timed case.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};
use ashsift::{Buffer, Gpu, Graph, Image, ImageImport, Import, Job, Program, Use, View};
use bytemuck::Pod;

use crate::data::{Data, Kind};

const CHUNKS: usize = 64;

/// A job that is ready to be timed.
pub struct Case {
    pub job: Job,
    /// What it must move: each input read once, and each output written once.
    pub bytes: u64,
    /// Checks what the last run left.
    verify: Box<dyn FnOnce() -> Result<()> + Send>,
}

/// How a case's views lie in their buffers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Aligned,
    Odd,
    Chunked,
}

impl Placement {
    /// Parses `NAME`, `NAME/odd` or `NAME/chunked`.
    pub fn split_off(op: &str) -> Result<(&str, Self)> {
        match op.split_once('/') {
            None => Ok((op, Self::Aligned)),
            Some((name, "odd")) => Ok((name, Self::Odd)),
            Some((name, "chunked")) => Ok((name, Self::Chunked)),
            Some((_, other)) => bail!("{other:?} is neither `odd` nor `chunked`"),
        }
    }
}

/// The host's copy of an input.
pub struct Host {
    all: Arc<Vec<u32>>,
    words: Range<usize>,
}

impl Host {
    pub fn get<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.all[self.words.clone()])
    }

    /// For elements that need more alignment than words have.
    pub fn to_vec<T: Pod>(&self) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.all[self.words.clone()])
    }
}

/// A graph under construction, whose imports are used by compute before and after it.
pub struct Setup<'a> {
    pub graph: Graph,
    /// The number of elements.
    pub len: usize,
    gpu: &'a Gpu,
    data: &'a Data,
    placement: Placement,
    bindings: Vec<(Import<u32>, Buffer<u32>)>,
    images: Vec<(ImageImport, Image)>,
}

impl<'a> Setup<'a> {
    pub fn new(gpu: &'a Gpu, data: &'a Data, len: usize, placement: Placement) -> Self {
        let len = if placement == Placement::Odd { (len - 2) | 1 } else { len };
        Self {
            graph: Graph::new("benchmark", gpu.capabilities()),
            len,
            gpu,
            data,
            placement,
            bindings: Vec::new(),
            images: Vec::new(),
        }
    }

    /// `len` random elements, which together take no more than `self.len` words.
    pub fn input<T: Pod>(&mut self, kind: Kind, len: usize) -> Result<(View<T>, Host)> {
        let input = self.data.get(kind)?;
        let words = self.words_of::<T>(len);
        Ok((self.place(&input.device.slice(words.clone())?.cast()?)?, Host { all: input.host, words }))
    }

    /// An input of the case's own, in one span.
    pub fn upload(&mut self, words: &[u32]) -> Result<View<u32>> {
        let import = self.graph.import("words", words.len())?;
        self.graph.declare_use(import, Use::COMPUTE, Use::COMPUTE)?;
        self.bindings.push((import, self.gpu.upload(words)?));
        Ok(import.view())
    }

    /// Room for `len` elements.
    pub fn output<T: Pod>(&mut self, len: usize) -> Result<(View<T>, Buffer<T>)> {
        let words = self.words_of::<T>(len);
        let buffer = self.gpu.buffer::<u32>(words.end)?.slice(words)?.cast()?;
        Ok((self.place(&buffer)?, buffer))
    }

    /// An image of zeros.
    #[cfg(feature = "shaderc")]
    pub fn image(&mut self, info: ashsift::ImageInfo) -> Result<(ImageImport, Image)> {
        let (import, image) = (self.graph.import_image("image", info)?, self.gpu.image(info)?);
        self.graph.declare_image_use(import, Use::COMPUTE, Use::COMPUTE)?;
        self.images.push((import, image.clone()));
        Ok((import, image))
    }

    /// Compiles the graph. `bytes` and `verify` are those of [`Case`].
    pub fn finish(self, bytes: usize, verify: impl FnOnce() -> Result<()> + Send + 'static) -> Result<Case> {
        let mut job = Program::new(self.gpu, self.graph)?.job()?;
        for (import, buffer) in &self.bindings {
            job.bind(*import, buffer)?;
        }
        for (import, image) in &self.images {
            job.bind_image(*import, image)?;
        }
        Ok(Case { job, bytes: bytes as u64, verify: Box::new(verify) })
    }

    /// Where views start in their buffers.
    pub fn first_word(&self) -> usize {
        usize::from(self.placement == Placement::Odd)
    }

    fn words_of<T>(&self, len: usize) -> Range<usize> {
        self.first_word()..self.first_word() + len * size_of::<T>() / 4
    }

    /// Imports `buffer`, in chunks if it is to be.
    fn place<T: Pod>(&mut self, buffer: &Buffer<T>) -> Result<View<T>> {
        let mut random = fastrand::Rng::with_seed(0);
        let inner = if self.placement == Placement::Chunked { CHUNKS - 1 } else { 0 };
        let mut cuts: Vec<_> =
            (0..inner).map(|_| (random.f64() * buffer.len() as f64) as usize).chain([0, buffer.len()]).collect();
        cuts.sort_unstable();

        let mut chunks = Vec::new();
        for cut in cuts.windows(2) {
            let words = buffer.slice(cut[0]..cut[1])?.cast::<u32>()?;
            let import = self.graph.import("chunk", words.len())?;
            self.graph.declare_use(import, Use::COMPUTE, Use::COMPUTE)?;
            self.bindings.push((import, words));
            chunks.push(import.view().cast::<T>()?);
        }
        Ok(View::concat(chunks)?)
    }
}

/// Checks that `buffer` starts with `want`, and returns how many elements that is.
pub fn expect<T: Pod + PartialEq + Debug>(buffer: &Buffer<T>, want: impl IntoIterator<Item = T>) -> Result<usize> {
    const PART: usize = 1 << 22;
    let mut want = want.into_iter().peekable();
    let mut checked = 0;
    while want.peek().is_some() {
        ensure!(checked < buffer.len(), "more is expected than the output holds");
        for (got, want) in buffer.slice(checked..buffer.len().min(checked + PART))?.read()?.into_iter().zip(&mut want) {
            ensure!(got == want, "element {checked} is {got:?}, but should be {want:?}");
            checked += 1;
        }
    }
    Ok(checked)
}

/// Verifies cases on all cores. Each comes with what to say if it fails.
pub fn verify_all(cases: Vec<(Case, String)>) -> Result<()> {
    let queue = Mutex::new(cases);
    let next = || queue.lock().ok()?.pop();
    let work = || std::iter::from_fn(next).try_for_each(|(case, failure)| (case.verify)().context(failure));
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..std::thread::available_parallelism()?.get()).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

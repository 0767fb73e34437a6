//! Builds a graph over chunked, misaligned arguments with guard words around them, runs it, and
//! checks every word of their buffers.

use std::ops::Range;

use ashsift::{Buffer, BufferOptions, Flags, Gpu, Graph, ImageImport, ImageInfo, Import, Program, View};
use bytemuck::Pod;

use super::{assert_same, reference};

/// What outputs and guards hold before a run.
pub const POISON: u32 = 0xdead_beef;

/// Validation judges whole aligned blocks, so chunks stay this many words apart.
const GUARD_WORDS: usize = 64;

/// Where an argument's elements lie.
#[derive(Clone, Debug, Default)]
pub struct Cut {
    /// The elements at which a new chunk starts, ascending. Those past the end make empty chunks.
    pub at: Vec<usize>,
    /// How many words past an aligned address the first chunk starts. The others vary from it.
    pub misalignment: usize,
    /// Whether each chunk is an import bound at its own offset, or all are slices of one import.
    /// Slices with a misalignment of 1, 4, 7 and so on are of a buffer that is passed directly.
    pub separate_imports: bool,
}

impl Cut {
    /// One aligned span.
    pub const WHOLE: Self = Self { at: Vec::new(), misalignment: 0, separate_imports: false };

    /// Chunks of these lengths.
    pub fn of_lengths(lengths: &[usize]) -> Self {
        let ends = lengths.iter().scan(0, |end, len| {
            *end += len;
            Some(*end)
        });
        Self { at: ends.take(lengths.len().saturating_sub(1)).collect(), misalignment: 0, separate_imports: true }
    }

    fn chunks(&self, len: usize) -> Vec<Range<usize>> {
        let bounds: Vec<_> = [0].into_iter().chain(self.at.iter().map(|&at| at.min(len))).chain([len]).collect();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}

/// One argument's buffer.
struct Argument {
    name: String,
    buffer: Buffer<u32>,
    /// What the run must leave.
    after: Vec<u32>,
    /// The words of each chunk, in the view's order.
    chunks: Vec<Range<usize>>,
    /// Each import, with the word that it is bound at.
    imports: Vec<(Import<u32>, usize)>,
    /// Whether its elements are the test's to judge.
    exempt: bool,
}

pub struct Rig {
    pub graph: Graph,
    gpu: Gpu,
    arguments: Vec<Argument>,
    images: Vec<ImageImport>,
}

/// What [`Rig::run`] read back.
pub struct Outcome {
    pub program: Program,
    elements: Vec<(String, Vec<u32>)>,
}

impl Rig {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            graph: Graph::new("test", gpu.capabilities()),
            gpu: gpu.clone(),
            arguments: Vec::new(),
            images: Vec::new(),
        }
    }

    /// A view that holds `values`, and must still do so after the run unless told otherwise.
    pub fn input<T: Pod>(&mut self, name: &str, values: &[T], cut: &Cut) -> View<T> {
        let chunks: Vec<_> =
            cut.chunks(values.len()).into_iter().map(|chunk| bytemuck::pod_collect_to_vec(&values[chunk])).collect();
        View::concat(self.add(name, &chunks, cut).iter().map(|chunk| chunk.cast::<T>().unwrap())).unwrap()
    }

    /// A view of `len` poisoned elements.
    pub fn output<T: Pod>(&mut self, name: &str, len: usize, cut: &Cut) -> View<T> {
        self.input(name, &bytemuck::pod_collect_to_vec::<u32, T>(&vec![POISON; len * size_of::<T>() / 4]), cut)
    }

    /// Flags as words, or packed from the given bit offset. Each later chunk has another offset.
    pub fn flags(&mut self, name: &str, flags: &[u32], packed_at: Option<usize>, cut: &Cut) -> Flags {
        let Some(packed_at) = packed_at else { return self.input(name, flags, cut).into() };
        let parts: Vec<_> = cut
            .chunks(flags.len())
            .into_iter()
            .enumerate()
            .map(|(index, chunk)| (packed_at + index * 13, chunk))
            .collect();
        let words: Vec<_> = parts.iter().map(|(bit, chunk)| reference::pack(&flags[chunk.clone()], *bit)).collect();
        let views = self.add(name, &words, cut);
        Flags::concat(
            views.into_iter().zip(parts).map(|(view, (bit, chunk))| Flags::packed(view, bit, chunk.len()).unwrap()),
        )
        .unwrap()
    }

    /// An image that starts as zeros.
    pub fn image(&mut self, info: ImageInfo) -> ImageImport {
        self.images.push(self.graph.import_image("image", info).unwrap());
        self.images[self.images.len() - 1]
    }

    /// Says that the run must leave `values` in the argument from element `first` on.
    pub fn expect_at<T: Pod>(&mut self, name: &str, first: usize, values: &[T]) {
        let argument = self.argument(name);
        let mut places = argument.chunks.iter().cloned().flatten().skip(first * size_of::<T>() / 4);
        for word in bytemuck::pod_collect_to_vec::<T, u32>(values) {
            argument.after[places.next().expect("more is expected than the argument holds")] = word;
        }
    }

    /// Says that the run must leave `values` at the start of the argument.
    pub fn expect<T: Pod>(&mut self, name: &str, values: &[T]) {
        self.expect_at(name, 0, values);
    }

    /// Leaves the argument's elements to the test. Its guards are still checked.
    pub fn exempt(&mut self, name: &str) {
        self.argument(name).exempt = true;
    }

    /// Runs the graph, and checks that nothing changed but what was expected to.
    #[track_caller]
    pub fn run(self) -> Outcome {
        let program = Program::new(&self.gpu, self.graph).unwrap_or_else(|error| panic!("{error}"));
        let mut job = program.job().unwrap();
        for argument in &self.arguments {
            for &(import, word) in &argument.imports {
                job.bind(import, &argument.buffer.slice(word..).unwrap()).unwrap();
            }
        }
        for import in &self.images {
            job.bind_image(*import, &self.gpu.image(import.info()).unwrap()).unwrap();
        }
        job.run().unwrap();

        let mut elements = Vec::new();
        for mut argument in self.arguments {
            let words = argument.buffer.read().unwrap();
            let gather = |words: &[u32]| {
                argument.chunks.iter().flat_map(|chunk| &words[chunk.clone()]).copied().collect::<Vec<_>>()
            };
            let got = gather(&words);
            if argument.exempt {
                for chunk in &argument.chunks {
                    argument.after[chunk.clone()].copy_from_slice(&words[chunk.clone()]);
                }
            }
            assert_same(&format!("words of {:?}", argument.name), &got, &gather(&argument.after));
            assert_same(&format!("guards around {:?}", argument.name), &words, &argument.after);
            elements.push((argument.name, got));
        }
        Outcome { program, elements }
    }

    fn argument(&mut self, name: &str) -> &mut Argument {
        self.arguments
            .iter_mut()
            .find(|argument| argument.name == name)
            .unwrap_or_else(|| panic!("no argument {name:?}"))
    }

    /// Lays the chunks out last to first, so that a write past one never lands in the next.
    fn add(&mut self, name: &str, chunks: &[Vec<u32>], cut: &Cut) -> Vec<View<u32>> {
        let mut words = Vec::new();
        let mut places = vec![0..0; chunks.len()];
        for (index, chunk) in chunks.iter().enumerate().rev() {
            words.resize(
                words.len().next_multiple_of(GUARD_WORDS) + GUARD_WORDS + (cut.misalignment + index * 7) % GUARD_WORDS,
                POISON,
            );
            places[index] = words.len()..words.len() + chunk.len();
            words.extend(chunk);
        }
        words.extend([POISON; GUARD_WORDS]);

        let (buffer, mut imports) =
            (self.gpu.upload_with(&words, &BufferOptions::new().name(name)).unwrap(), Vec::new());
        let is_direct = !cut.separate_imports && cut.misalignment % 3 == 1;
        if !cut.separate_imports && !is_direct {
            imports.push((self.graph.import(name, words.len()).unwrap(), 0));
        }
        let view = |place: &Range<usize>| {
            if is_direct {
                return buffer.slice(place.clone()).unwrap().view();
            }
            if !cut.separate_imports {
                return imports[0].0.slice(place.clone()).unwrap();
            }
            let import = self.graph.import(name, place.len()).unwrap();
            imports.push((import, place.start));
            import.view()
        };
        let views = places.iter().map(view).collect();
        self.arguments.push(Argument {
            name: name.to_owned(),
            buffer,
            after: words,
            chunks: places,
            imports,
            exempt: false,
        });
        views
    }
}

impl Outcome {
    /// All elements of an argument after the run.
    pub fn read<T: Pod>(&self, name: &str) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.elements.iter().find(|(known, _)| known == name).unwrap().1)
    }
}

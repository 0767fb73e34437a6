//! [`Kernel`].

use std::io;
use std::sync::Arc;

use bytemuck::Pod;

use super::argument::{Argument, ImageArgument, Mode, Reached, Role};
use super::element::{Element, GlslType, Type, Word};
use super::includes::Resolver;
use super::shape::Shape;
use super::text;
use crate::graph::{Access, Elements, Flags, ImageAccess, ImageView, View};

/// A few lines of GLSL that run once for each cell of a 1D, 2D or 3D grid.
///
/// ```
/// # #[cfg(feature = "shaderc")] {
/// use ashsift::{Gpu, Graph, Kernel, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let a = graph.import::<f32>("a", 512 * 512)?;
/// let b = graph.import::<f32>("b", 512 * 512)?;
/// graph.add(Kernel::new("double", [512, 512], "b = 2.0 * a;").input("a", a).output("b", b))?;
///
/// let (ones, twos) = (gpu.upload(&vec![1.0; 512 * 512])?, gpu.buffer(512 * 512)?);
/// Program::new(&gpu, graph)?.job()?.bind(a, &ones)?.bind(b, &twos)?.run()?;
/// assert!(twos.read()?.iter().all(|&value| value == 2.0));
/// # }
/// # Ok::<(), ashsift::Error>(())
/// ```
///
/// The GLSL sees its arguments by name, in the types that [`Element`] lists, and these:
///
/// | GLSL | Meaning |
/// |---|---|
/// | `uvec3 cell` | this cell's coordinates |
/// | `uvec3 grid` | the grid's width, height and depth |
/// | `uint index` | `cell.x + cell.y * grid.x + cell.z * grid.x * grid.y` |
/// | `uint flatten(at)`, `flatten(at, shape)` | the index of a 2D or 3D coordinate; `0xffffffff` outside the grid or `shape` |
/// | `uvec3 unflatten(i)`, `unflatten(i, shape)` | the coordinates of an index |
/// | `uint random_uint(seed)`, `float random_float(seed)` | the cell's next random number for a `uint` seed, the same on every device. A float is in [0, 1). |
/// | `debug_print(a, ...)`, `debug_assert(condition, ...)` | [messages](crate::Job::messages) in a [debug graph](crate::Graph::debug), and nothing in any other |
///
/// Cells run in no set order, so barriers, shared memory and subgroup operations are refused.
/// A [`WorkgroupKernel`](crate::WorkgroupKernel) has those.
/// The GLSL is trusted code: an endless loop hangs the device, and nothing checks an index into
/// a GLSL array, which on a CPU driver lies in your process. `docs/kernels.md` is the manual.
///
/// # Errors
/// [`Graph::add`](crate::Graph::add) refuses a bad name, a view that is too short, an array beyond one descriptor,
/// and a grid of more than 2³² − 1 cells. [`Program::new`](crate::Program::new) compiles the GLSL,
/// which needs the `shaderc` feature or a [`Bundle`](crate::Bundle), and reports mistakes by their line in the body or the functions.
#[derive(Clone, Debug)]
#[must_use = "a kernel does nothing until it is added to a graph"]
pub struct Kernel {
    pub(super) name: String,
    /// Of cells, or else of workgroups.
    pub(super) grid: Shape,
    pub(super) workgroup: Option<Workgroup>,
    pub(super) constant_grid: bool,
    pub(super) count: Option<Elements>,
    pub(super) body: String,
    pub(super) functions: String,
    pub(super) resolver: Option<Resolver>,
    /// What the texts include, once the kernel is being added.
    pub(super) files: Vec<(String, String)>,
    pub(super) arguments: Vec<Argument>,
    pub(super) images: Vec<ImageArgument>,
    pub(super) reached: Vec<Reached>,
    pub(super) types: Vec<(String, GlslType)>,
    pub(super) channels: Vec<(String, usize)>,
    pub(super) shapes: Vec<(String, Shape)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Workgroup {
    pub size: Shape,
    /// Whether the kernel's count is of threads, rather than of groups.
    pub counts_threads: bool,
}

impl Kernel {
    /// A kernel whose `body` is the statements that run for each cell. It may `return` early.
    pub fn new(name: &str, grid: impl Into<Shape>, body: &str) -> Self {
        Self {
            name: name.to_owned(),
            grid: grid.into(),
            workgroup: None,
            constant_grid: false,
            count: None,
            body: text::cleaned(body).to_owned(),
            functions: String::new(),
            resolver: None,
            files: Vec::new(),
            arguments: Vec::new(),
            images: Vec::new(),
            reached: Vec::new(),
            types: Vec::new(),
            channels: Vec::new(),
            shapes: Vec::new(),
        }
    }

    /// Adds GLSL functions, structs and constants for the body to use. They see all that it does.
    /// A global variable starts afresh in each cell.
    pub fn functions(mut self, glsl: &str) -> Self {
        if !self.functions.is_empty() && !self.functions.ends_with('\n') {
            self.functions.push('\n');
        }
        self.functions += text::cleaned(glsl);
        self
    }

    /// Lets the GLSL `#include` the files that `resolve` gives by name, as strings or bytes. They are read when the kernel is
    /// added. A name is tried beside the file that includes it, and if that is [not found](io::ErrorKind::NotFound), as it stands.
    ///
    /// ```no_run
    /// let kernel = ashsift::Kernel::new("shade", 100, "color = lit(normal);")
    ///     .functions(r#"#include "lighting.glsl""#)
    ///     .includes(|name| std::fs::read(format!("shaders/{name}")));
    /// ```
    pub fn includes<T: Into<Vec<u8>>>(self, resolve: impl Fn(&str) -> io::Result<T> + Send + Sync + 'static) -> Self {
        Self { resolver: Some(Resolver(Arc::new(move |name| resolve(name).map(Into::into)))), ..self }
    }

    /// A variable that holds the cell's own element of `view`.
    pub fn input<T: Element>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.view(name, Role::Cell(Mode::Input), view.into())
    }

    /// A variable that starts as zero, and is then stored to the cell's own element of `view`.
    pub fn output<T: Element>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.view(name, Role::Cell(Mode::Output), view.into())
    }

    /// A variable that starts as the cell's own element of `view`, and is then stored back.
    pub fn update<T: Element>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.view(name, Role::Cell(Mode::Update), view.into())
    }

    /// A `bool` that holds the cell's own flag.
    pub fn input_flags(self, name: &str, flags: impl Into<Flags>) -> Self {
        self.flags(name, Mode::Input, flags.into())
    }

    /// A `bool` that starts as `false`, and is then stored as the cell's own flag: a bit if
    /// `flags` are [packed](Flags::packed), and otherwise a word that is 0 or 1.
    pub fn output_flags(self, name: &str, flags: impl Into<Flags>) -> Self {
        self.flags(name, Mode::Output, flags.into())
    }

    /// A view that any cell can read anywhere, as `name(at)`. A read out of range gives zero.
    ///
    /// `at` is an index, or a 2D or 3D coordinate in the grid or in the array's own
    /// [shape](Self::shape). `name_len()` and `name_shape()` give its size. An array must fit
    /// [one descriptor](crate::Capabilities::descriptor_bytes).
    pub fn input_array<T: Element>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.view(name, Role::Array(Mode::Input), view.into())
    }

    /// An [array](Self::input_array) that any cell can write anywhere, with `name_set(at, value)`.
    /// A write out of range is dropped, and elements that no cell writes keep their values.
    ///
    /// For `u32` and `i32` there are atomics, which return the old value: `name_add(at, value)`,
    /// `_min`, `_max`, `_and`, `_or`, `_xor`, `_exchange` and `_compare_exchange(at, expected, value)`.
    /// Such a field of a struct has them too, and `_set`: `name_field_add(at, value)`.
    ///
    /// `f32` has `_add`, `_min` and `_max`, which return nothing and need no device feature. Sums are rounded in no set order, and
    /// minima and maxima ignore NaN. Within one kernel, an element that is added to must get nothing else.
    pub fn output_array<T: Element>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.view(name, Role::Array(Mode::Output), view.into())
    }

    /// An array that is both [read](Self::input_array) and [written](Self::output_array). No
    /// cell may read an element that another one writes, except through the atomics.
    pub fn update_array<T: Element>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.view(name, Role::Array(Mode::Update), view.into())
    }

    /// An image, or one of its levels, that is read through its sampler.
    ///
    /// | GLSL | Gives |
    /// |---|---|
    /// | `name(at)`, `name(at, level)` | a texel, or zero if out of range. In an image of several samples, `level` is the sample. |
    /// | `name_sample(uv)`, `name_sample(uv, level)` | a filtered value |
    /// | `name_size()`, `name_size(level)`, `name_levels()`, `name_samples()` | its sizes |
    /// | `name_sampler` | the `sampler2D` or its like, for `textureGather` and GLSL's other functions |
    ///
    /// A texel has the format's channels, so one of `R32Float` or of depth is a `float`. `at` and `uv` have two
    /// coordinates, or three in an array or a 3D image.
    pub fn sampled_image(self, name: &str, view: impl Into<ImageView>) -> Self {
        self.image(name, ImageAccess::Combined, view.into())
    }

    /// One level of a storage image, read as `name(at)`, with the size `name_size()`. A read out of range gives zero.
    pub fn input_image(self, name: &str, view: impl Into<ImageView>) -> Self {
        self.image(name, ImageAccess::Stored(Access::Read), view.into())
    }

    /// One level of a storage image, written with `name_set(at, texel)`. A write out of range is dropped. `R32Uint` and
    /// `R32Sint` have an [array's atomics](Self::output_array).
    pub fn output_image(self, name: &str, view: impl Into<ImageView>) -> Self {
        self.image(name, ImageAccess::Stored(Access::Write), view.into())
    }

    /// One that is both [read](Self::input_image) and [written](Self::output_image). No cell may read a texel that
    /// another one writes, except through the atomics.
    pub fn update_image(self, name: &str, view: impl Into<ImageView>) -> Self {
        self.image(name, ImageAccess::Stored(Access::Update), view.into())
    }

    /// A `uvec2` that holds the device address of `view`, which is only read. Convert it to a `buffer_reference` of your
    /// own. Nothing checks what you reach through that, so heed `name_len()`. It needs
    /// [`Features::DEVICE_ADDRESSES`](crate::Features::DEVICE_ADDRESSES), and a view that is not chunked.
    pub fn input_address<T: Pod>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.reach(Some(name), Access::Read, view.into())
    }

    /// The [address](Self::input_address) of a view that is only written.
    pub fn output_address<T: Pod>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.reach(Some(name), Access::Write, view.into())
    }

    /// The [address](Self::input_address) of a view that is read and written, or used with atomics.
    pub fn update_address<T: Pod>(self, name: &str, view: impl Into<View<T>>) -> Self {
        self.reach(Some(name), Access::Update, view.into())
    }

    /// Says that the GLSL reads `view` through an address that it finds in its data, so that the graph places the barriers.
    pub fn also_reads<T: Pod>(self, view: impl Into<View<T>>) -> Self {
        self.reach(None, Access::Read, view.into())
    }

    /// [Likewise](Self::also_reads) for a view that it writes, and may read.
    pub fn also_writes<T: Pod>(self, view: impl Into<View<T>>) -> Self {
        self.reach(None, Access::Update, view.into())
    }

    /// A variable that is the same in every cell and is read in each run: a
    /// [`Parameter`](crate::Parameter), a count, or any other view of one element.
    pub fn parameter<T: Element>(self, name: &str, value: impl Into<View<T>>) -> Self {
        self.view(name, Role::Parameter, value.into())
    }

    /// A value that the driver can fold into the code. Another value makes another pipeline, but
    /// compiles no GLSL unless a `case` label has a name in it. An integer can size an array, and must then be above 0. Give a literal
    /// its type: `3u32`, `0.5f32`.
    pub fn constant<T: Element>(self, name: &str, value: T) -> Self {
        self.constant_bytes(name, T::glsl_type(), bytemuck::bytes_of(&value))
    }

    /// A [constant](Self::constant) whose type is known only at run time.
    pub fn constant_bytes(self, name: &str, of: GlslType, value: &[u8]) -> Self {
        let no_view = Elements::from_runs(32, []);
        self.argument(name, Role::Constant(bytemuck::pod_collect_to_vec(value)), of.0, value.len(), no_view)
    }

    /// Says what GLSL sees of each element of the view `name`, which is [`Untyped`](crate::Untyped).
    pub fn element_type(mut self, name: &str, of: GlslType) -> Self {
        self.types.push((name.to_owned(), of));
        self
    }

    /// Gives each cell of the view `name` this many consecutive elements, from `index * channels`
    /// on. Above 1, GLSL sees them as it would `[T; channels]`: three `f32` are a `vec3`.
    pub fn channels(mut self, name: &str, channels: usize) -> Self {
        self.channels.push((name.to_owned(), channels));
        self
    }

    /// Gives the array `name` a shape of its own, in place of the grid's.
    pub fn shape(mut self, name: &str, shape: impl Into<Shape>) -> Self {
        self.shapes.push((name.to_owned(), shape.into()));
        self
    }

    /// Runs only the cells whose `index` is below `count`, which is read when the GPU gets there.
    /// In a 1D grid, `grid.x` is then the number of those cells.
    ///
    /// A [limited view](View::limited_by) among the cell's own arguments does the same. An array's
    /// limit applies only to that array.
    pub fn limited_by(mut self, count: impl Into<View<u32>>) -> Self {
        self.count = Some(count.into().elements);
        self
    }

    /// Lets the driver fold the grid's size into the code. Each size then makes a pipeline.
    pub fn constant_grid(mut self) -> Self {
        self.constant_grid = true;
        self
    }

    /// The user's GLSL, each part after what messages call it.
    pub(super) fn texts(&self) -> Vec<(&str, &str)> {
        let files = self.files.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        files.chain([("functions", self.functions.as_str()), ("body", &self.body)]).collect()
    }

    /// Whether it writes an image, or through an address.
    pub(super) fn writes_elsewhere(&self) -> bool {
        self.images.iter().any(|own| own.access.writes()) || self.reached.iter().any(|own| own.access.writes())
    }

    fn image(mut self, name: &str, access: ImageAccess, view: ImageView) -> Self {
        self.images.push(ImageArgument { name: name.to_owned(), view, access });
        self
    }

    fn reach<T>(mut self, name: Option<&str>, access: Access, view: View<T>) -> Self {
        self.reached.push(Reached { name: name.map(str::to_owned), view: view.elements, access });
        self
    }

    fn view<T: Element>(self, name: &str, role: Role, view: View<T>) -> Self {
        self.argument(name, role, T::glsl_type().0, view.element_bytes(), view.elements)
    }

    fn flags(self, name: &str, mode: Mode, flags: Flags) -> Self {
        self.argument(name, Role::Cell(mode), Type::Word(Word::Flag), 4, flags.elements)
    }

    fn argument(mut self, name: &str, role: Role, of: Type, bytes: usize, view: Elements) -> Self {
        self.arguments.push(Argument { name: name.to_owned(), role, of, bytes, view, shape: None });
        self
    }
}

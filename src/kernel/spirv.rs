//! [`SpirvKernel`].

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use crate::graph::{
    Access, DispatchIndirectCommand, Elements, ImageAccess, ImageSlot, ImageView, Parameter, Slot, View,
};

/// A compute shader of your own, as unmodified SPIR-V. It needs no `shaderc`.
///
/// State each buffer and image that it uses by set and binding, and the graph places the barriers.
///
/// ```
/// use ashsift::{Gpu, Graph, Program, SpirvKernel};
///
/// // layout(local_size_x = 64) in;
/// // layout(set = 0, binding = 0) buffer Values { float values[]; };
/// // layout(push_constant) uniform Push { float factor; };
/// # let spirv = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels/shaders/scale.spv"));
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let values = graph.import::<f32>("values", 3)?;
/// // SAFETY: glslc made the module, and it checks its index against the buffer's length.
/// let scale = unsafe { SpirvKernel::new("scale", spirv, [1, 1, 1]) };
/// graph.add(scale.update(0, 0, values).push_constants(&10.0f32))?;
///
/// let buffer = gpu.upload(&[1.0, 2.0, 3.0])?;
/// Program::new(&gpu, graph)?.job()?.bind(values, &buffer)?.run()?;
/// assert_eq!(buffer.read()?, [10.0, 20.0, 30.0]);
/// # Ok::<(), ashsift::Error>(())
/// ```
///
/// # Errors
/// The shader knows nothing of chunks or offsets, so a buffer's view must be one span that fits a descriptor and starts at an
/// [aligned offset](crate::Capabilities::offset_alignment). A count, or any other single word, may lie anywhere. A limited
/// view is passed whole, so its [count](View::limit) must reach the shader too. As an input or a uniform of its
/// own, that is first cut to the least capacity of the views that it limits.
///
/// [`Graph::add`](crate::Graph::add) checks that, the device's limits, and the module against what was stated.
/// [`Program::new`](crate::Program::new) checks its version and features, and [`Job::bind`](crate::Job::bind) where the buffers start.
#[derive(Clone)]
#[must_use = "a kernel does nothing until it is added to a graph"]
pub struct SpirvKernel {
    pub(super) name: String,
    pub(super) code: Arc<[u8]>,
    pub(super) entry: String,
    pub(super) groups: GroupCounts,
    pub(super) is_bounded: bool,
    pub(super) buffers: Vec<(Slot, Elements)>,
    /// A sampled image counts as combined until the module says otherwise.
    pub(super) images: Vec<(ImageSlot, ImageView)>,
    /// What is reached by address, and the byte of the push constants that gets that.
    pub(super) reached: Vec<(Option<u32>, Elements, Access)>,
    pub(super) push: Vec<u8>,
    /// A float literal is an `f64` unless it says otherwise.
    pub(super) pushes_a_double: bool,
    pub(super) parameters: Vec<(u32, Elements)>,
    pub(super) constants: Vec<(u32, Vec<u8>, TypeId)>,
}

#[derive(Clone, Debug)]
pub(super) enum GroupCounts {
    Fixed([u32; 3]),
    Command(Elements),
    Items(Elements),
}

impl SpirvKernel {
    /// Dispatches `groups` workgroups of the module whose file holds `spirv`.
    ///
    /// # Safety
    /// With all that the other methods go on to state:
    /// - The module is valid for the device as it was created.
    /// - Its shared memory and each side of its workgroup are within the device's limits.
    /// - Of the graph's resources it touches only those that are stated, within their views and in the stated way. It reads
    ///   no push constant past those that are given.
    pub unsafe fn new(name: &str, spirv: &[u8], groups: [u32; 3]) -> Self {
        Self::of(name, spirv, GroupCounts::Fixed(groups))
    }

    /// Dispatches the workgroups that a view of one command has when the GPU gets there. It needs no `INDIRECT` usage.
    /// More than the device allows are cut to its limit, and [fail the run](Self::bounded).
    ///
    /// # Safety
    /// As for [`new`](Self::new), with any number of groups.
    pub unsafe fn indirect(name: &str, spirv: &[u8], command: impl Into<View<DispatchIndirectCommand>>) -> Self {
        Self::of(name, spirv, GroupCounts::Command(command.into().elements))
    }

    /// Dispatches enough workgroups along x for `gl_GlobalInvocationID.x` to reach a count that is read when the GPU gets there.
    /// Pass that to the shader too, for its last workgroup. If it limits some of the views, their capacity bounds it.
    ///
    /// # Safety
    /// As for [`indirect`](Self::indirect).
    pub unsafe fn for_each(name: &str, spirv: &[u8], count: impl Into<View<u32>>) -> Self {
        Self::of(name, spirv, GroupCounts::Items(count.into().elements))
    }

    fn of(name: &str, spirv: &[u8], groups: GroupCounts) -> Self {
        let (buffers, images, reached, push, parameters, constants) = Default::default();
        let (name, code, entry) = (name.to_owned(), spirv.into(), "main".to_owned());
        Self {
            name,
            code,
            entry,
            groups,
            is_bounded: false,
            pushes_a_double: false,
            buffers,
            images,
            reached,
            push,
            parameters,
            constants,
        }
    }

    /// Says that fewer groups than the GPU asks for will do, as for a shader that strides by `gl_NumWorkGroups`. Cutting them to
    /// the device's limit then does not fail the run.
    pub fn bounded(self) -> Self {
        Self { is_bounded: true, ..self }
    }

    /// Runs another entry point than `main`.
    pub fn entry_point(self, name: &str) -> Self {
        Self { entry: name.to_owned(), ..self }
    }

    /// A storage buffer that is only read.
    pub fn input<T: Pod>(self, set: u32, binding: u32, view: impl Into<View<T>>) -> Self {
        self.buffer(set, binding, Access::Read, view.into())
    }

    /// A storage buffer that is only written.
    pub fn output<T: Pod>(self, set: u32, binding: u32, view: impl Into<View<T>>) -> Self {
        self.buffer(set, binding, Access::Write, view.into())
    }

    /// A storage buffer that is read and written, or used with atomics.
    pub fn update<T: Pod>(self, set: u32, binding: u32, view: impl Into<View<T>>) -> Self {
        self.buffer(set, binding, Access::Update, view.into())
    }

    /// A uniform buffer, such as a [`Parameter`](crate::Parameter). Its bytes are passed as they
    /// are, so `T` must have the shader's layout.
    pub fn uniform<T: Pod>(self, set: u32, binding: u32, view: impl Into<View<T>>) -> Self {
        self.buffer(set, binding, Access::Uniform, view.into())
    }

    /// A `sampler2D`, a `texture2D` or their like: all levels of an image, or one.
    pub fn sampled_image(self, set: u32, binding: u32, view: impl Into<ImageView>) -> Self {
        self.image(set, binding, ImageAccess::Combined, view.into())
    }

    /// A separate `sampler`, which is the one that this image is bound with.
    pub fn sampler(self, set: u32, binding: u32, of: impl Into<ImageView>) -> Self {
        self.image(set, binding, ImageAccess::Sampler, of.into())
    }

    /// One level of a storage image that is only read.
    pub fn input_image(self, set: u32, binding: u32, view: impl Into<ImageView>) -> Self {
        self.image(set, binding, ImageAccess::Stored(Access::Read), view.into())
    }

    /// One that is only written.
    pub fn output_image(self, set: u32, binding: u32, view: impl Into<ImageView>) -> Self {
        self.image(set, binding, ImageAccess::Stored(Access::Write), view.into())
    }

    /// One that is read and written, or used with atomics.
    pub fn update_image(self, set: u32, binding: u32, view: impl Into<ImageView>) -> Self {
        self.image(set, binding, ImageAccess::Stored(Access::Update), view.into())
    }

    /// Puts the device address of a view that is only read at byte `offset` of the push constants. It is as aligned as the
    /// view's start. That needs [`Features::DEVICE_ADDRESSES`](crate::Features::DEVICE_ADDRESSES).
    pub fn input_address<T: Pod>(self, offset: u32, view: impl Into<View<T>>) -> Self {
        self.reach(Some(offset), Access::Read, view.into())
    }

    /// The [address](Self::input_address) of a view that is only written.
    pub fn output_address<T: Pod>(self, offset: u32, view: impl Into<View<T>>) -> Self {
        self.reach(Some(offset), Access::Write, view.into())
    }

    /// The [address](Self::input_address) of a view that is read and written, or used with atomics.
    pub fn update_address<T: Pod>(self, offset: u32, view: impl Into<View<T>>) -> Self {
        self.reach(Some(offset), Access::Update, view.into())
    }

    /// Says that the shader reads `view` through an address that it finds in its data.
    pub fn also_reads<T: Pod>(self, view: impl Into<View<T>>) -> Self {
        self.reach(None, Access::Read, view.into())
    }

    /// [Likewise](Self::also_reads) for a view that it writes, and may read.
    pub fn also_writes<T: Pod>(self, view: impl Into<View<T>>) -> Self {
        self.reach(None, Access::Update, view.into())
    }

    /// The push constants from offset 0 on, which are the same in every run. Addresses and parameters go on top of them.
    pub fn push_constants<T: Pod>(self, values: &T) -> Self {
        Self {
            pushes_a_double: TypeId::of::<T>() == TypeId::of::<f64>(),
            ..self.push_bytes(bytemuck::bytes_of(values))
        }
    }

    /// The same, as bytes.
    pub fn push_bytes(self, bytes: &[u8]) -> Self {
        Self { push: bytes.to_vec(), pushes_a_double: false, ..self }
    }

    /// Puts a parameter at byte `offset` of the push constants. Each recording keeps the value that was last
    /// [set](crate::Job::set) before it.
    pub fn push_parameter<T: Pod>(mut self, offset: u32, parameter: Parameter<T>) -> Self {
        self.parameters.push((offset, parameter.view().elements));
        self
    }

    /// Sets a specialization constant of 4 bytes. A boolean is `0u32` or `1u32`.
    pub fn constant<T: Pod>(mut self, id: u32, value: T) -> Self {
        self.constants.push((id, bytemuck::bytes_of(&value).to_vec(), TypeId::of::<T>()));
        self
    }

    fn buffer<T>(mut self, set: u32, binding: u32, access: Access, view: View<T>) -> Self {
        self.buffers.push((Slot { set, binding, access }, view.elements));
        self
    }

    fn image(mut self, set: u32, binding: u32, access: ImageAccess, view: ImageView) -> Self {
        self.images.push((ImageSlot { set, binding, access }, view));
        self
    }

    fn reach<T>(mut self, offset: Option<u32>, access: Access, view: View<T>) -> Self {
        self.reached.push((offset, view.elements, access));
        self
    }
}

impl fmt::Debug for SpirvKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpirvKernel").field("name", &self.name).field("groups", &self.groups).finish_non_exhaustive()
    }
}

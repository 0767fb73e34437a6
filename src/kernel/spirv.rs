//! [`SpirvKernel`].

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use super::module::{self, Descriptor, Kind, Module, Needs};
use super::reach::Layouts;
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::graph::{Access, Arguments, Code, Dispatch, Elements, Graph, Groups, Operation, Shader, Slot, View};

/// A compute shader of your own, as unmodified SPIR-V. It needs no `shaderc`.
///
/// State each buffer that it uses by set and binding, and the graph places the barriers.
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
/// The shader knows nothing of chunks, offsets or GPU-side lengths, so each view must be one
/// unlimited span that fits a descriptor and starts at an
/// [aligned offset](Capabilities::offset_alignment). [`Graph::add`] checks that, the device's
/// limits, and the module against what was stated. [`Job::bind`](crate::Job::bind) checks where
/// the buffers start.
#[derive(Clone)]
#[must_use = "a kernel does nothing until it is added to a graph"]
pub struct SpirvKernel {
    name: String,
    code: Arc<[u8]>,
    entry: String,
    groups: [u32; 3],
    buffers: Vec<(Slot, Elements)>,
    push: Vec<u8>,
    constants: Vec<(u32, Vec<u8>)>,
}

impl SpirvKernel {
    /// Dispatches `groups` workgroups of the module whose file holds `spirv`.
    ///
    /// # Safety
    /// With all that the other methods go on to state:
    /// - The module is valid for the device as it was created. For [`Gpu::headless`](crate::Gpu::headless)
    ///   that means Vulkan 1.1, so SPIR-V up to 1.3, and no optional feature or extension.
    /// - Its shared memory and each side of its workgroup are within the device's limits.
    /// - It touches only the stated buffers, within their views and in the stated way, and reads
    ///   no push constant past those that are given.
    pub unsafe fn new(name: &str, spirv: &[u8], groups: [u32; 3]) -> Self {
        Self {
            name: name.to_owned(),
            code: spirv.into(),
            entry: "main".to_owned(),
            groups,
            buffers: Vec::new(),
            push: Vec::new(),
            constants: Vec::new(),
        }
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

    /// The push constants from offset 0 on, which are the same in every run.
    pub fn push_constants<T: Pod>(self, values: &T) -> Self {
        Self { push: bytemuck::bytes_of(values).to_vec(), ..self }
    }

    /// Sets a specialization constant of 4 bytes. A boolean is `0u32` or `1u32`.
    pub fn constant<T: Pod>(mut self, id: u32, value: T) -> Self {
        self.constants.push((id, bytemuck::bytes_of(&value).to_vec()));
        self
    }

    fn buffer<T>(mut self, set: u32, binding: u32, access: Access, view: View<T>) -> Self {
        self.buffers.push((Slot { set, binding, access }, view.elements));
        self
    }

    fn specialization(&self, module: &Module) -> Result<Vec<(u32, u32)>> {
        let mut constants: Vec<(u32, u32)> = Vec::new();
        for (id, bytes) in &self.constants {
            let problem = match bytes[..].try_into() {
                Err(_) => format!("is given {} bytes, but must have 4", bytes.len()),
                Ok(_) if constants.iter().any(|earlier| earlier.0 == *id) => "is set twice".to_owned(),
                Ok(_) if !module.has_constant(*id) => "is not in the SPIR-V, or is not 4 bytes wide".to_owned(),
                Ok(word) => {
                    constants.push((*id, u32::from_ne_bytes(word)));
                    continue;
                }
            };
            return Err(Error::invalid(format!("specialization constant {id} {problem}")));
        }
        constants.sort_unstable();
        Ok(constants)
    }

    fn check_limits(&self, needs: &Needs, capabilities: &Capabilities) -> Result<()> {
        let uniforms = self.buffers.iter().filter(|buffer| buffer.0.access == Access::Uniform).count() as u128;
        let sets = self.buffers.iter().map(|buffer| u128::from(buffer.0.set) + 1).max().unwrap_or(0);
        let invocations = needs.workgroup.map_or(1, |sides| sides.map(u128::from).iter().product());
        let demands = [
            ("groups along x", self.groups[0].into(), capabilities.group_count[0]),
            ("groups along y", self.groups[1].into(), capabilities.group_count[1]),
            ("groups along z", self.groups[2].into(), capabilities.group_count[2]),
            ("invocations in a workgroup", invocations, capabilities.invocations),
            ("descriptor sets", sets, capabilities.descriptor_sets),
            ("storage buffers", self.buffers.len() as u128 - uniforms, capabilities.storage_buffers),
            ("uniform buffers", uniforms, capabilities.uniform_buffers),
            ("bytes of push constants", self.push.len() as u128, capabilities.push_bytes),
        ];
        if let Some((what, needed, limit)) = demands.into_iter().find(|demand| demand.1 > demand.2.into()) {
            return Err(Error::too_large(format!("the shader needs {needed} {what}, but the device allows {limit}")));
        }
        if invocations == 0 {
            return Err(Error::invalid("the shader's workgroup has 0 invocations"));
        }
        Ok(())
    }

    /// Checks the push constants and the views against the shader's own idea of their bytes.
    fn check_layouts(&self, needs: &Needs, layouts: &Layouts) -> Result<()> {
        let reach = layouts.reach(needs.function);
        let reach_of = |variable: u32| reach.get(&variable).copied().unwrap_or(0);
        for used in &needs.descriptors {
            let stated = self.buffers.iter().find(|(slot, _)| (slot.set, slot.binding) == (used.set, used.binding));
            let Some((slot, view)) = stated.filter(|(_, view)| view.len() > 0) else { continue };
            let (name, size, reached) = (describe(slot), view.bits / 8, reach_of(used.variable));
            // One element can stand for a whole block.
            let stride =
                layouts.elements(used.block).filter(|array| array.is_bare || view.len() > 1).map(|array| array.stride);
            if let Some(stride) = stride.filter(|stride| !stride.is_multiple_of(size) && !size.is_multiple_of(*stride))
            {
                return Err(Error::invalid(format!(
                    "{name} has elements of {size} bytes, but the shader's array has a stride of {stride}; \
                     pad the type to match, or cast the view to u32"
                )));
            }
            let bytes = size * u64::from(view.len());
            if bytes < reached {
                return Err(Error::invalid(format!("{name} has {bytes} bytes, but the shader reaches {reached}")));
            }
        }
        self.check_push(needs.push.map_or(0, reach_of))
    }

    fn check_push(&self, least: u64) -> Result<()> {
        let given = self.push.len();
        let problem = if !given.is_multiple_of(4) {
            "which is no multiple of 4".to_owned()
        } else if (given as u64) < least {
            format!("but the shader reaches {least}")
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("{given} bytes of push constants are given, {problem}")))
    }

    fn check_stated(&self, used: &Descriptor) -> Result<()> {
        let slot = Slot { set: used.set, binding: used.binding, access: Access::Read };
        let stated = self.buffers.iter().find(|buffer| buffer.0.same_binding(&slot)).map(|buffer| buffer.0.access);
        let problem = match (used.kind, stated) {
            (Kind::Other, _) => "is an image, a sampler or an array of descriptors; a node takes only single buffers",
            (_, None) => "is used by the shader, but was not stated",
            (Kind::Uniform, Some(Access::Uniform)) => return Ok(()),
            (Kind::Uniform, _) => "is a uniform buffer, but was stated as a storage buffer",
            (Kind::Storage, Some(Access::Uniform)) => "is a storage buffer, but was stated as a uniform buffer",
            (Kind::Storage, Some(Access::Read)) if used.touched.written => "is written, but was stated as an input",
            (Kind::Storage, Some(Access::Write)) if used.touched.read => "is read too, so state it with `update`",
            (Kind::Storage, _) => return Ok(()),
        };
        Err(Error::invalid(format!("{} {problem}", describe(&slot))))
    }

    fn check_views(&self, graph: &mut Graph) -> Result<()> {
        let names: Vec<_> = self.buffers.iter().map(|buffer| describe(&buffer.0)).collect();
        let capabilities = graph.capabilities();
        let mut arguments = Arguments::new(graph);
        for (index, ((slot, view), name)) in self.buffers.iter().zip(&names).enumerate() {
            if names[..index].contains(name) {
                return Err(Error::invalid(format!("{name} is stated twice")));
            }
            if view.len() == 0 && !self.groups.contains(&0) {
                return Err(Error::invalid(format!("{name} is empty, which a descriptor cannot be")));
            }
            check_view(slot, view, &capabilities)?;
            arguments.touch(name, view, slot.access.writes())?;
            if slot.access != Access::Write {
                arguments.reads(view);
            }
        }
        if !self.buffers.iter().any(|buffer| buffer.0.access.writes()) {
            return Err(Error::invalid("the kernel writes nothing; give it an output"));
        }
        arguments.finish().map(drop)
    }
}

fn describe(slot: &Slot) -> String {
    format!("set {}, binding {}", slot.set, slot.binding)
}

/// Checks that one descriptor can cover exactly `view`.
fn check_view(slot: &Slot, view: &Elements, capabilities: &Capabilities) -> Result<()> {
    let (alignment, limit) = match slot.access {
        Access::Uniform => (capabilities.uniform_alignment, capabilities.uniform_bytes),
        _ => (capabilities.offset_alignment, capabilities.descriptor_bytes),
    };
    let name = describe(slot);
    let problem = match view.ranges().collect::<Vec<_>>()[..] {
        _ if view.limit.is_some() => "has a GPU-side length, which the shader cannot know of".to_owned(),
        [_, _, ..] => format!("has {} chunks, but the shader needs one; copy it to a transient", view.spans.len()),
        [range] if range.bytes > limit => {
            let bytes = range.bytes;
            return Err(Error::too_large(format!("{name} takes {bytes} bytes, but its descriptor reaches {limit}")));
        }
        [range] if !range.offset.is_multiple_of(alignment) => {
            format!("starts at byte {} of its resource, which is not a multiple of {alignment}", range.offset)
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{name} {problem}")))
}

impl Operation for SpirvKernel {
    fn name(&self) -> &str {
        &self.name
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let words = module::words(&self.code)?;
        let module = Module::parse(&words)?;
        let constants = self.specialization(&module)?;
        let needs = module.needs(&self.entry, &constants)?;
        needs.descriptors.iter().try_for_each(|used| self.check_stated(used))?;
        self.check_limits(&needs, &graph.capabilities())?;
        self.check_layouts(&needs, &Layouts::new(&module, &constants))?;
        self.check_views(graph)?;

        let dispatch = Dispatch {
            ranges: self.buffers.iter().map(|(_, view)| view.range(0, view.len())).collect(),
            push: bytemuck::pod_collect_to_vec(&self.push),
            groups: Groups::Direct(self.groups),
        };
        let code = Code::Spirv { words: words.into(), entry: self.entry.as_str().into() };
        let shader = Shader { code, slots: self.buffers.iter().map(|buffer| buffer.0).collect(), constants };
        graph.add_dispatches("shader", shader, if self.groups.contains(&0) { Vec::new() } else { vec![dispatch] })
    }
}

impl fmt::Debug for SpirvKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpirvKernel").field("name", &self.name).field("groups", &self.groups).finish_non_exhaustive()
    }
}

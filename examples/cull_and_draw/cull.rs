//! Culling, depth order and levels of detail with ashsift, in the renderer's command buffer.

use ash::vk;
use ashsift::raw::Span;
use ashsift::{
    Compact, DrawIndexedIndirectCommand, Gpu, Graph, Import, Job, Kernel, Parameter, Partition, Program, Result, Sort,
    Use,
};

use crate::scene::{Frustum, LEVELS, Rock};

ashsift::impl_element!(Rock { center, radius, color, seed });

/// The fifth plane is the near one.
const IS_INSIDE: &str = "
    keep = true;
    for (int i = 0; i < 6; i++) keep = keep && dot(frustum[i], vec4(rock.center, 1.0)) > -rock.radius;
    depth = dot(frustum[4], vec4(rock.center, 1.0));";

/// A rock gets a coarser mesh as it looks smaller.
const LEVEL: &str = "level = uint(depth > 200.0 * rock.radius) + uint(depth > 700.0 * rock.radius);";

pub struct Culler {
    pub program: Program,
    rocks: Import<Rock>,
    visible: Import<Rock>,
    draws: Import<DrawIndexedIndirectCommand>,
    frustum: Parameter<Frustum>,
    count: Parameter<u32>,
}

/// What changes from frame to frame.
pub struct Inputs {
    pub rocks: Span,
    pub visible: Span,
    pub draws: Span,
    pub frustum: Frustum,
    pub count: u32,
}

impl Culler {
    pub fn new(gpu: &Gpu, capacity: usize) -> Result<Self> {
        Ok(Self::with_test(gpu, "cull", capacity, "", |_, test| Ok((test, ())))?.0)
    }

    /// The GLSL `more` follows the frustum's test, and may change `keep`. `extend` gives the kernel what that needs.
    pub fn with_test<T>(
        gpu: &Gpu,
        name: &str,
        capacity: usize,
        more: &str,
        extend: impl FnOnce(&mut Graph, Kernel) -> Result<(Kernel, T)>,
    ) -> Result<(Self, T)> {
        let mut graph = Graph::new(name, gpu.capabilities());
        let (rocks, visible) = (graph.import("rocks", capacity)?, graph.import("visible", capacity)?);
        let draws = graph.import::<DrawIndexedIndirectCommand>("draws", LEVELS)?;
        let (frustum, count) = (graph.parameter("frustum")?, graph.parameter("count")?);

        let live = rocks.limited_by(count)?;
        let keep = graph.transient_flags("keep", capacity)?;
        let depths = graph.transient::<f32>("depths", capacity)?;
        let test = Kernel::new("test", capacity, &format!("{IS_INSIDE}{more}")).parameter("frustum", frustum);
        let (test, extension) = extend(&mut graph, test)?;
        graph.add(test.input("rock", &live).output_flags("keep", &keep).output("depth", &depths))?;

        // From here on, all work follows the number of survivors.
        let survivors = graph.transient("survivors", 1)?;
        let (kept, kept_depths) = (graph.transient("kept", capacity)?, graph.transient("kept depths", capacity)?);
        graph.add(Compact::new(live, keep, &kept, &survivors).with_column(depths, &kept_depths))?;
        let (depths, sorted) = (kept_depths.limited_by(&survivors)?, graph.transient::<Rock>("sorted", capacity)?);
        graph.add(Sort::in_place(&depths).with_column(kept, &sorted))?;

        // Each level's rocks stay in order, from front to back.
        let (levels, offsets) = (graph.transient("levels", capacity)?, graph.transient("offsets", LEVELS + 1)?);
        let choose = Kernel::new("level", capacity, LEVEL).input("rock", &sorted).input("depth", depths);
        graph.add(choose.output("level", &levels))?;
        graph.add(Partition::new(sorted, levels.limited_by(survivors)?, visible, offsets).with_draws(draws))?;

        // The rocks were uploaded behind a fence, and all frames share one buffer of visible ones.
        graph.declare_use(rocks, Use::NONE, Use::NONE)?;
        graph.declare_use(visible, Use::VERTEX_INPUT, Use::VERTEX_INPUT)?;
        graph.declare_use(draws, Use::HOST_WRITE, Use::INDIRECT_COMMAND | Use::HOST_READ)?;
        Ok((Self { program: Program::new(gpu, graph)?, rocks, visible, draws, frustum, count }, extension))
    }

    /// # Safety
    /// `commands` is recording outside a render pass, and the job's last frame has ended.
    pub unsafe fn record(&self, job: &mut Job, commands: vk::CommandBuffer, inputs: &Inputs) -> Result<()> {
        job.bind(self.rocks, inputs.rocks)?.bind(self.visible, inputs.visible)?.bind(self.draws, inputs.draws)?;
        job.set(self.frustum, &inputs.frustum)?.set(self.count, &inputs.count)?;
        // SAFETY: the caller's promise, and the uses above are those of the renderer.
        unsafe { job.record(commands) }
    }
}

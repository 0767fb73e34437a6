//! Frustum culling with ashsift, in the renderer's command buffer.

use ash::vk;
use ashsift::raw::Span;
use ashsift::{
    Compact, DrawIndexedIndirectCommand, Flags, Gpu, Graph, Import, Job, Kernel, Parameter, Program, Result, Use,
};

use crate::scene::{Frustum, Rock};

ashsift::impl_element!(Rock { center, radius, color, seed });

const IS_INSIDE: &str = "
    inside = true;
    for (int i = 0; i < 6; i++) inside = inside && dot(frustum[i], vec4(rock.center, 1.0)) > -rock.radius;";

pub struct Culler {
    pub program: Program,
    rocks: Import<Rock>,
    visible: Import<Rock>,
    draw: Import<DrawIndexedIndirectCommand>,
    frustum: Parameter<Frustum>,
    count: Parameter<u32>,
}

/// What changes from frame to frame.
pub struct Inputs {
    pub rocks: Span,
    pub visible: Span,
    pub draw: Span,
    pub frustum: Frustum,
    pub count: u32,
}

impl Culler {
    pub fn new(gpu: &Gpu, capacity: usize) -> Result<Self> {
        let mut graph = Graph::new("cull", gpu.capabilities());
        let (rocks, visible) = (graph.import("rocks", capacity)?, graph.import("visible", capacity)?);
        let draw = graph.import::<DrawIndexedIndirectCommand>("draw", 1)?;
        let (frustum, count) = (graph.parameter("frustum")?, graph.parameter("count")?);

        let live = rocks.limited_by(count)?;
        let inside = Flags::packed(graph.transient("inside", capacity.div_ceil(32))?, 0, capacity)?;
        let test = Kernel::new("frustum", capacity, IS_INSIDE).parameter("frustum", frustum);
        graph.add(test.input("rock", &live).output_flags("inside", &inside))?;
        graph.add(Compact::new(live, inside, visible, draw.view().instance_count()?))?;

        // The rocks were uploaded behind a fence, and all frames share one buffer of visible ones.
        graph.declare_use(rocks, Use::NONE, Use::NONE)?;
        graph.declare_use(visible, Use::VERTEX_INPUT, Use::VERTEX_INPUT)?;
        graph.declare_use(draw, Use::HOST_WRITE, Use::INDIRECT_COMMAND | Use::HOST_READ)?;
        Ok(Self { program: Program::new(gpu, graph)?, rocks, visible, draw, frustum, count })
    }

    /// # Safety
    /// `commands` is recording outside a render pass, and the job's last frame has ended.
    pub unsafe fn record(&self, job: &mut Job, commands: vk::CommandBuffer, inputs: &Inputs) -> Result<()> {
        job.bind(self.rocks, inputs.rocks)?.bind(self.visible, inputs.visible)?.bind(self.draw, inputs.draw)?;
        job.set(self.frustum, &inputs.frustum)?.set(self.count, &inputs.count)?;
        // SAFETY: the caller's promise, and the uses above are those of the renderer.
        unsafe { job.record(commands) }
    }
}

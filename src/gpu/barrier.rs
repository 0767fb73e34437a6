//! Uses as Vulkan's stages and accesses.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use crate::graph::Use;

const SHADER_READS: Access = Access::from_raw(Access::SHADER_READ.as_raw() | Access::UNIFORM_READ.as_raw());
const DEPTH_TESTS: Stage = Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw());

const USES: [(Use, Stage, Access); 20] = [
    (Use::COMPUTE_READ, Stage::COMPUTE_SHADER, Access::SHADER_READ),
    (Use::COMPUTE_WRITE, Stage::COMPUTE_SHADER, Access::SHADER_WRITE),
    (Use::COMPUTE_UNIFORM, Stage::COMPUTE_SHADER, Access::UNIFORM_READ),
    (Use::INDIRECT_COMMAND, Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
    (Use::VERTEX_INPUT, Stage::VERTEX_INPUT, Access::VERTEX_ATTRIBUTE_READ),
    (Use::INDEX_INPUT, Stage::VERTEX_INPUT, Access::INDEX_READ),
    (Use::VERTEX_SHADER_READ, Stage::VERTEX_SHADER, SHADER_READS),
    (Use::VERTEX_SHADER_WRITE, Stage::VERTEX_SHADER, Access::SHADER_WRITE),
    (Use::FRAGMENT_SHADER_READ, Stage::FRAGMENT_SHADER, SHADER_READS),
    (Use::FRAGMENT_SHADER_WRITE, Stage::FRAGMENT_SHADER, Access::SHADER_WRITE),
    (Use::TRANSFER_READ, Stage::TRANSFER, Access::TRANSFER_READ),
    (Use::TRANSFER_WRITE, Stage::TRANSFER, Access::TRANSFER_WRITE),
    (Use::HOST_READ, Stage::HOST, Access::HOST_READ),
    (Use::HOST_WRITE, Stage::HOST, Access::HOST_WRITE),
    (Use::DEVICE_READ, Stage::ALL_COMMANDS, Access::MEMORY_READ),
    (Use::DEVICE_WRITE, Stage::ALL_COMMANDS, Access::MEMORY_WRITE),
    (Use::COLOR_ATTACHMENT_READ, Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_READ),
    (Use::COLOR_ATTACHMENT_WRITE, Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE),
    (Use::DEPTH_ATTACHMENT_READ, DEPTH_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_READ),
    (Use::DEPTH_ATTACHMENT_WRITE, DEPTH_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_WRITE),
];

/// One `vkCmdPipelineBarrier`, or nothing if it waits for nothing.
#[derive(Clone, Copy)]
pub(crate) struct VulkanBarrier {
    stages: [Stage; 2],
    accesses: [Access; 2],
}

impl VulkanBarrier {
    /// Each pair is the source, then the destination.
    pub fn new(stages: [Use; 2], accesses: [Use; 2]) -> Self {
        let rows = |uses: Use| USES.iter().filter(move |row| uses.contains(row.0));
        Self {
            stages: stages.map(|uses| rows(uses).fold(Stage::empty(), |all, row| all | row.1)),
            accesses: accesses.map(|uses| rows(uses).fold(Access::empty(), |all, row| all | row.2)),
        }
    }

    /// Orders `later` after `earlier`, whose writes it sees.
    pub fn between(earlier: Use, later: Use) -> Self {
        Self::new([earlier, later], [earlier.only(Use::WRITES), later])
    }

    /// # Safety
    /// `commands` is recording outside a render pass, for a queue family that has these stages.
    pub unsafe fn record(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        if self.stages[0].is_empty() {
            return;
        }
        let memory = [vk::MemoryBarrier::default().src_access_mask(self.accesses[0]).dst_access_mask(self.accesses[1])];
        let memory = if self.accesses[1].is_empty() { &[] } else { &memory[..] };
        // SAFETY: the caller's promise, and each access comes with its stage.
        unsafe {
            device.cmd_pipeline_barrier(
                commands,
                self.stages[0],
                self.stages[1],
                vk::DependencyFlags::empty(),
                memory,
                &[],
                &[],
            )
        };
    }
}

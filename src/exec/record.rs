//! Writes a job's commands into a command buffer.

use std::ffi::CString;
use std::ops::Range;

use ash::vk;

use super::raw::Recording;
use super::resources::Resources;
use super::rounds::Cursor;
use super::script::{Call, GroupCounts, Work};
use super::timer::Timer;
use crate::error::Result;
use crate::gpu::{Device, Pipeline, VulkanBarrier};
use crate::graph::Use;

/// Neither zero nor small as an integer, and NaN as a float.
const POISON: u32 = 0xffc5_a5a5;

impl Resources {
    pub(super) fn device(&self) -> &Device {
        &self.program.0.gpu.device
    }

    /// It fails only where the cursor cannot run a stage.
    ///
    /// # Safety
    /// The command buffer is recording outside a render pass, for the device's queue family, and every
    /// descriptor has been written. The same holds for the methods below.
    pub unsafe fn record(&self, mut cursor: Cursor, [entry, exit]: &[VulkanBarrier; 2]) -> Result<()> {
        let (device, script, commands) = (&self.device().raw, &self.program.0.script, cursor.commands);
        // SAFETY: the caller's promise, and the timer's calls come in the order that it asks for.
        unsafe {
            self.begin_label(commands, &script.label);
            if self.device().poison_scratch {
                self.poison(commands);
            }
            self.boards.as_ref().inspect(|boards| boards.prepare(device, commands));
            entry.record(device, commands);
            self.timer.as_ref().inspect(|timer| timer.start(commands));
            self.record_passes(&mut cursor, 0..script.passes.len(), self.timer.as_ref())?;
            exit.record(device, commands);
            self.timer.as_ref().inspect(|timer| timer.finish(commands));
            self.end_label(commands, &script.label);
        }
        Ok(())
    }

    /// To `timer`, a loop is one pass.
    pub(super) unsafe fn record_passes(
        &self,
        cursor: &mut Cursor,
        mut passes: Range<usize>,
        timer: Option<&Timer>,
    ) -> Result<()> {
        let (device, script, commands) = (&self.device().raw, &self.program.0.script, cursor.commands);
        let mut done = 0;
        while let Some(pass) = passes.next().map(|index| &script.passes[index]) {
            // SAFETY: the caller's promise.
            unsafe {
                pass.barrier.record(device, commands);
                self.begin_label(commands, &pass.label);
                match &pass.work {
                    Work::Shader { pipeline, calls } => {
                        if cursor.pipeline != pipeline.pipeline.handle {
                            cursor.pipeline = pipeline.pipeline.handle;
                            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, cursor.pipeline);
                        }
                        script.calls[calls.clone()].iter().for_each(|call| self.dispatch(commands, pipeline, call));
                    }
                    Work::Raw { record, buffers, images } => {
                        let (buffers, images) = (&self.raw_buffers[buffers.clone()], &self.raw_images[images.clone()]);
                        record(&Recording { device, commands, buffers, images });
                        cursor.pipeline = vk::Pipeline::null();
                    }
                    &Work::Loop(nth) => {
                        self.record_rounds(cursor, nth)?;
                        passes.start = script.loops[nth].end;
                    }
                    Work::Nothing => {}
                }
                self.end_label(commands, &pass.label);
                done += 1;
                timer.inspect(|timer| timer.stamp(commands, done));
            }
        }
        Ok(())
    }

    unsafe fn dispatch(&self, commands: vk::CommandBuffer, pipeline: &Pipeline, call: &Call) {
        let (device, layout) = (&self.device().raw, pipeline.layout.handle);
        let push: &[u8] = bytemuck::cast_slice(&self.descriptors.push_words[call.push_words.clone()]);
        let sets = &self.descriptors.sets[call.sets.clone()];
        // SAFETY: the pass's pipeline is bound, and the sets and constants were made for its
        // layout. Its groups, direct or not, were cut to the device's limits.
        unsafe {
            if !sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, sets, &[]);
            }
            if !push.is_empty() {
                device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::COMPUTE, 0, push);
            }
            match call.counts {
                GroupCounts::Direct([x, y, z]) => device.cmd_dispatch(commands, x, y, z),
                GroupCounts::Indirect(home, offset) => {
                    let command = self.place((home, offset));
                    device.cmd_dispatch_indirect(commands, command.buffer, command.offset)
                }
            }
        }
    }

    unsafe fn poison(&self, commands: vk::CommandBuffer) {
        let device = &self.device().raw;
        let passes = self.boundaries.scratch_uses;
        for scratch in self.scratch.iter() {
            // SAFETY: scratch is a transfer target, and the programs were checked against the queue.
            unsafe {
                VulkanBarrier::between(passes | Use::TRANSFER_WRITE, Use::TRANSFER_WRITE).record(device, commands);
                device.cmd_fill_buffer(commands, scratch.handle(), 0, vk::WHOLE_SIZE, POISON);
                VulkanBarrier::between(Use::TRANSFER_WRITE, passes).record(device, commands);
            }
        }
    }

    pub(super) unsafe fn begin_label(&self, commands: vk::CommandBuffer, label: &Option<CString>) {
        if let (Some(debug_utils), Some(label)) = (&self.device().debug_utils, label) {
            // SAFETY: the extension is enabled.
            unsafe {
                debug_utils.cmd_begin_debug_utils_label(commands, &vk::DebugUtilsLabelEXT::default().label_name(label))
            };
        }
    }

    pub(super) unsafe fn end_label(&self, commands: vk::CommandBuffer, label: &Option<CString>) {
        if let (Some(debug_utils), Some(_)) = (&self.device().debug_utils, label) {
            // SAFETY: `begin_label` opened one under the same condition.
            unsafe { debug_utils.cmd_end_debug_utils_label(commands) };
        }
    }
}

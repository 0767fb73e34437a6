//! Writes a job's commands into a command buffer.

use std::ffi::CString;

use ash::vk;

use super::bindings::Bindings;
use super::boards::Boards;
use super::descriptors::Descriptors;
use super::script::{Call, GroupCounts, Pass, Script};
use super::timer::Timer;
use crate::gpu::{Device, Storage, VulkanBarrier};
use crate::graph::Use;
use crate::plan::Home;

/// Neither zero nor small as an integer, and NaN as a float.
const POISON: u32 = 0xffc5_a5a5;

/// All that a job's commands refer to.
pub(super) struct Recorder<'a> {
    pub device: &'a Device,
    pub script: &'a Script,
    pub descriptors: &'a Descriptors,
    pub bindings: &'a Bindings,
    pub scratch: &'a [Storage],
    pub parameters: &'a Storage,
    pub boards: Option<&'a Boards>,
    pub timer: Option<&'a Timer>,
}

impl Recorder<'_> {
    /// # Safety
    /// `commands` is recording outside a render pass, for the device's queue family, and every
    /// descriptor has been written. The same holds for the methods below.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, [entry, exit]: &[VulkanBarrier; 2]) {
        let device = &self.device.raw;
        // SAFETY: the caller's promise, and the timer's calls come in the order that it asks for.
        unsafe {
            self.begin_label(commands, &self.script.label);
            if self.device.poison_scratch {
                self.poison(commands);
            }
            self.boards.inspect(|boards| boards.prepare(device, commands));
            entry.record(device, commands);
            self.timer.inspect(|timer| timer.start(commands));
            let mut bound = vk::Pipeline::null();
            for (index, pass) in self.script.passes.iter().enumerate() {
                pass.barrier.record(device, commands);
                self.begin_label(commands, &pass.label);
                if bound != pass.pipeline.pipeline.handle {
                    bound = pass.pipeline.pipeline.handle;
                    device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, bound);
                }
                for call in &self.script.calls[pass.calls.clone()] {
                    self.dispatch(commands, pass, call);
                }
                self.end_label(commands, &pass.label);
                self.timer.inspect(|timer| timer.stamp(commands, index + 1));
            }
            exit.record(device, commands);
            self.timer.inspect(|timer| timer.finish(commands));
            self.end_label(commands, &self.script.label);
        }
    }

    unsafe fn dispatch(&self, commands: vk::CommandBuffer, pass: &Pass, call: &Call) {
        let (device, layout) = (&self.device.raw, pass.pipeline.layout.handle);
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
                    let (buffer, base) = self.place(home);
                    device.cmd_dispatch_indirect(commands, buffer, base + offset)
                }
            }
        }
    }

    /// The buffer of a home, and the offset at which it starts there.
    fn place(&self, home: Home) -> (vk::Buffer, u64) {
        match home {
            Home::Scratch(index) => (self.scratch[index].handle(), 0),
            Home::Parameters => (self.parameters.handle(), 0),
            Home::Status | Home::Lasting => unreachable!("no command lies in a status or on a board"),
            Home::Import(resource) => self.bindings.place(resource),
        }
    }

    unsafe fn poison(&self, commands: vk::CommandBuffer) {
        let device = &self.device.raw;
        let passes = Use::COMPUTE | Use::COMPUTE_UNIFORM | Use::INDIRECT_COMMAND;
        for scratch in self.scratch {
            // SAFETY: scratch is a transfer target, and every compute queue has these stages.
            unsafe {
                VulkanBarrier::between(passes | Use::TRANSFER_WRITE, Use::TRANSFER_WRITE).record(device, commands);
                device.cmd_fill_buffer(commands, scratch.handle(), 0, vk::WHOLE_SIZE, POISON);
                VulkanBarrier::between(Use::TRANSFER_WRITE, passes).record(device, commands);
            }
        }
    }

    unsafe fn begin_label(&self, commands: vk::CommandBuffer, label: &Option<CString>) {
        if let (Some(debug_utils), Some(label)) = (&self.device.debug_utils, label) {
            // SAFETY: the extension is enabled.
            unsafe {
                debug_utils.cmd_begin_debug_utils_label(commands, &vk::DebugUtilsLabelEXT::default().label_name(label))
            };
        }
    }

    unsafe fn end_label(&self, commands: vk::CommandBuffer, label: &Option<CString>) {
        if let (Some(debug_utils), Some(_)) = (&self.device.debug_utils, label) {
            // SAFETY: `begin_label` opened one under the same condition.
            unsafe { debug_utils.cmd_end_debug_utils_label(commands) };
        }
    }
}

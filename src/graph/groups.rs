//! Group counts that only the GPU knows, for shaders that ashsift cannot cut into pieces.

use super::glsl::pieces::clamp;
use super::{Graph, Groups, Range};
use crate::error::Result;

/// Where they come from.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    /// A `VkDispatchIndirectCommand`.
    Command(Range),
    /// Enough groups along x for a count of up to `most` items.
    Items { count: Range, most: u32, per_group: u32 },
}

impl Graph {
    /// A word of scratch that holds the lesser of `count` and `most`.
    pub(crate) fn clamped_count(&mut self, count: Range, most: u32) -> Result<Range> {
        let call =
            clamp::Call { wanted: Some(count), most_items: most, per_group: 1, most_x: most, ..Default::default() };
        Ok(self.clamp("count", call)?.words(0, 1))
    }

    fn clamp(&mut self, name: &str, call: clamp::Call) -> Result<Range> {
        let (command, variant) = (self.scratch(name, 3)?, clamp::Variant { threads: 1 });
        let call = clamp::Call { command: Some(command), ..call };
        self.add_single(name, variant, call).map(|()| command)
    }

    /// Adds the pass that cuts them to the device's limits. Unless `is_bounded`, that fails the run.
    pub(crate) fn clamped_groups(&mut self, wanted: Wanted, is_bounded: bool) -> Result<Groups> {
        let limits @ [most_x, most_y, most_z] = self.capabilities.group_count;
        let (source, most_items, per_group) = match wanted {
            Wanted::Command(command) => (command, 0, 0),
            Wanted::Items { count, most, per_group } => (count, most, per_group),
        };
        let explain = move |[axis, groups]: [u32; 2]| {
            let (name, limit) = (["x", "y", "z"][axis as usize % 3], limits[axis as usize % 3]);
            format!(
                "the shader needs {groups} groups along {name}, but the device allows {limit}; \
                 if fewer can do all of its work, say so with `bounded`"
            )
        };
        let can_fail = !is_bounded && (per_group == 0 || most_items.div_ceil(per_group) > most_x);
        let status = can_fail.then(|| self.status(explain)).transpose()?;
        let call =
            clamp::Call { wanted: Some(source), command: None, status, most_items, per_group, most_x, most_y, most_z };
        self.clamp("groups", call).map(Groups::Indirect)
    }
}

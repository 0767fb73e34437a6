//! A node: the accesses that it declares, and a command.

use std::sync::Arc;

use super::{Range, Shader, Use};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// The operations that added it and its own name, as `visible/keep`.
    pub label: String,
    /// An index into `Graph::operations`.
    pub operation: usize,
    /// All that the command touches. Planning and binding read nothing else.
    pub accesses: Vec<RangeAccess>,
    pub command: Command,
}

/// What a node does with a range.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RangeAccess {
    pub range: Range,
    pub uses: Use,
    /// Whether a descriptor starts exactly there, so that the address must suit the device.
    pub is_exact: bool,
}

/// One shader's dispatches. They run in any order, with no barrier between them.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub shader: Arc<Shader>,
    pub dispatches: Vec<Dispatch>,
}

#[derive(Clone, Debug)]
pub(crate) struct Dispatch {
    /// One for each slot of the shader. A slot with none gets a harmless descriptor, which the
    /// shader must leave alone.
    pub ranges: Vec<Option<Range>>,
    /// The push constants, less the shifts.
    pub push: Vec<u32>,
    pub groups: Groups,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Groups {
    Direct([u32; 3]),
    /// A `VkDispatchIndirectCommand`.
    Indirect(Range),
}

impl Command {
    /// What its descriptors and its indirect commands reach.
    pub fn accesses(&self) -> Vec<RangeAccess> {
        let is_exact = !self.shader.takes_shifts();
        let mut accesses = Vec::new();
        for dispatch in &self.dispatches {
            debug_assert_eq!(dispatch.ranges.len(), self.shader.slots.len());
            for (slot, range) in self.shader.slots.iter().zip(&dispatch.ranges) {
                accesses.extend(range.map(|range| RangeAccess { range, uses: slot.access.uses(), is_exact }));
            }
            if let Groups::Indirect(range) = dispatch.groups {
                accesses.push(RangeAccess { range, uses: Use::INDIRECT_COMMAND, is_exact: false });
            }
        }
        accesses
    }
}

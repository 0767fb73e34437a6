//! A node: one shader, dispatched over one or more pieces.

use std::sync::Arc;

use super::{Range, Shader, Slot, Use};
use crate::abi::Push;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Groups {
    Direct([u32; 3]),
    /// A `VkDispatchIndirectCommand` in a transient.
    Indirect(Range),
}

#[derive(Clone, Debug)]
pub(crate) struct Dispatch {
    /// What it binds, which is also all that it touches. A slot of the shader that is not here
    /// gets a harmless descriptor, which the shader must leave alone.
    pub ranges: Vec<(Slot, Range)>,
    pub push: Push,
    /// The push constants of a user's SPIR-V or grid kernel, in place of `push`.
    pub foreign_push: Option<Arc<[u32]>>,
    pub groups: Groups,
}

impl Dispatch {
    pub fn new(push: Push, groups: Groups) -> Self {
        Self { ranges: Vec::new(), push, foreign_push: None, groups }
    }

    /// Binds `range`, if there is one and it is not empty.
    pub fn bind(&mut self, slot: Slot, range: impl Into<Option<Range>>) -> &mut Self {
        self.ranges.extend(range.into().filter(|range| range.bytes > 0).map(|range| (slot, range)));
        self
    }

    /// Binds `range` if there is one, and then tells the shader so through `option`.
    pub fn bind_optional(&mut self, slot: Slot, option: u32, range: Option<Range>) -> &mut Self {
        self.option(option, range.is_some()).bind(slot, range)
    }

    pub fn option(&mut self, option: u32, on: bool) -> &mut Self {
        if on {
            self.push.options |= option;
        }
        self
    }

    pub fn writes_anything(&self) -> bool {
        self.ranges.iter().any(|(slot, _)| slot.access.writes())
    }

    /// Every range that it touches, and how.
    pub fn accesses(&self) -> impl Iterator<Item = (Range, Use)> {
        let arguments = match self.groups {
            Groups::Direct(_) => None,
            Groups::Indirect(range) => Some((range, Use::INDIRECT_COMMAND)),
        };
        self.ranges.iter().map(|(slot, range)| (*range, slot.access.uses())).chain(arguments)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// The operations that added it and its own name, as `visible/gather`.
    pub label: String,
    /// An index into `Graph::operations`.
    pub operation: usize,
    pub shader: Arc<Shader>,
    /// These run in any order, with no barrier between them.
    pub dispatches: Vec<Dispatch>,
}

impl Node {
    pub fn accesses(&self) -> impl Iterator<Item = (Range, Use)> {
        self.dispatches.iter().flat_map(Dispatch::accesses)
    }
}

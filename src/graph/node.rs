//! A node: the accesses that it declares, and a command.

use std::any::Any;
use std::sync::Arc;

use super::{Access, ImageAccess, Mark, Range, Shader, Use};
use crate::usage::BufferUsage;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// The operations that added it and its own name, as `visible/keep`.
    pub label: String,
    /// An index into `Graph::operations`.
    pub operation: usize,
    /// All that the command touches. Planning and binding read nothing else.
    pub accesses: Vec<RangeAccess>,
    /// Whether it is recorded after the earlier nodes of which this is true, even if they share nothing.
    pub keeps_order: bool,
    pub command: Command,
    /// A kernel's sides, for a printed plan.
    pub grid: Option<[u32; 3]>,
}

/// What a node does with a range.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RangeAccess {
    pub range: Range,
    pub uses: Use,
    pub via: Via,
}

/// How a node gets at a range, which decides what can be bound there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Via {
    /// A command, or a descriptor with a shift. Any offset will do.
    Offset,
    /// A descriptor that starts exactly there, so that the offset must suit the device.
    Descriptor,
    Address,
    Image(ImageAccess),
}

impl RangeAccess {
    /// What a buffer must have been created with.
    pub fn usage(&self) -> BufferUsage {
        if self.via == Via::Address { BufferUsage::DEVICE_ADDRESS } else { self.uses.usage() }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Command {
    Shader(Dispatches),
    /// A host's own commands, in a form that only `exec` knows.
    Raw(Arc<dyn Any + Send + Sync>),
    Mark(Mark),
}

/// One shader's dispatches. They run in any order, with no barrier between them.
#[derive(Clone, Debug)]
pub(crate) struct Dispatches {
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
    pub extras: Option<Arc<Extras>>,
}

/// What only users' shaders are given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    /// The levels for each of the shader's images.
    pub images: Vec<Range>,
    /// What is reached by address.
    pub reached: Vec<(Range, Access)>,
    /// The push constants that each job fills in, by their first word.
    pub pushed: Vec<(usize, Pushed)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pushed {
    /// Of the first byte of something that is reached.
    Address(Range),
    Parameter(Range),
}

impl Extras {
    pub fn writes(&self, shader: &Shader) -> bool {
        shader.images.iter().any(|slot| slot.access.writes()) || self.reached.iter().any(|own| own.1.writes())
    }

    fn accesses(&self, shader: &Shader) -> impl Iterator<Item = RangeAccess> {
        let images = shader.images.iter().zip(&self.images);
        let images = images.map(|(slot, range)| (*range, slot.access.uses(), Via::Image(slot.access)));
        let reached = self.reached.iter().map(|(range, access)| (*range, access.uses(), Via::Address));
        let parameters = self.pushed.iter().filter_map(|(_, pushed)| match pushed {
            Pushed::Parameter(range) => Some((*range, Use::COMPUTE_UNIFORM, Via::Offset)),
            Pushed::Address(_) => None,
        });
        images.chain(reached).chain(parameters).map(|(range, uses, via)| RangeAccess { range, uses, via })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Groups {
    Direct([u32; 3]),
    /// A `VkDispatchIndirectCommand`.
    Indirect(Range),
}

impl Dispatches {
    /// What its descriptors, addresses and indirect commands reach.
    pub fn accesses(&self) -> Vec<RangeAccess> {
        let via = if self.shader.takes_shifts() { Via::Offset } else { Via::Descriptor };
        let mut accesses = Vec::new();
        for dispatch in &self.dispatches {
            debug_assert_eq!(dispatch.ranges.len(), self.shader.slots.len());
            for (slot, range) in self.shader.slots.iter().zip(&dispatch.ranges) {
                accesses.extend(range.map(|range| RangeAccess { range, uses: slot.access.uses(), via }));
            }
            if let Groups::Indirect(range) = dispatch.groups {
                accesses.push(RangeAccess { range, uses: Use::INDIRECT_COMMAND, via: Via::Offset });
            }
            if let Some(extras) = &dispatch.extras {
                accesses.extend(extras.accesses(&self.shader));
            }
        }
        accesses
    }
}

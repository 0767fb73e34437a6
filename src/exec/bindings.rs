//! What a job's imports are bound to, and the checks on that.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::descriptors::Pointing;
use super::program::Compiled;
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Device, Storage};
use crate::graph::{Resource, ResourceKind, Untyped, Use, Via};
use crate::overlap::{self, Claim, Overlap};
use crate::plan::Home;
use crate::usage::BufferUsage;

/// Bytes of a `VkBuffer` of yours, to [bind](crate::Job::bind) to an import.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    buffer: vk::Buffer,
    offset: u64,
    bytes: u64,
}

impl Span {
    /// `bytes` bytes from `offset` on. Binding refuses an offset that is no multiple of 4.
    ///
    /// # Safety
    /// For every job that this is bound to:
    /// - The buffer is of the job's device, has memory, is not protected, holds these bytes, and
    ///   has the [usage](crate::Plan::usage) that the import needs.
    /// - The `Gpu`'s queue family owns it while the work runs, or it is shared concurrently.
    /// - If you map it and its memory is not coherent, you flush and invalidate it yourself.
    /// - It is alive whenever the job is recorded or submitted with it bound, and until that
    ///   work has ended.
    /// - Its memory is not also bound to the job through another `VkBuffer`, if either is written.
    /// - Other queues and the host leave the bytes alone while the job's work writes them, and
    ///   don't write them while it reads.
    pub unsafe fn new(buffer: vk::Buffer, offset: u64, bytes: u64) -> Self {
        Self { buffer, offset, bytes }
    }
}

/// What can be bound to an import of `T`: a `&Buffer<T>`, for [`Untyped`] a `&Buffer<u8>`, or a [`raw::Span`](Span). The trait is sealed.
pub trait Bindable<T>: sealed::Sealed {}

impl<T: Pod> Bindable<T> for &Buffer<T> {}
impl Bindable<Untyped> for &Buffer<u8> {}
impl<T: Pod> Bindable<T> for Span {}

pub(super) mod sealed {
    pub trait Sealed {
        fn binding(&self) -> Binding;
    }

    #[expect(missing_debug_implementations, reason = "it cannot be named outside the crate")]
    pub struct Binding(pub(in crate::exec) super::Bound);
}

impl<T: Pod> sealed::Sealed for &Buffer<T> {
    fn binding(&self) -> sealed::Binding {
        let span = Span { buffer: self.storage.handle(), offset: self.offset, bytes: self.bytes() };
        sealed::Binding(Bound {
            span,
            storage: Some(self.storage.clone()),
            device: Some(self.gpu.device.clone()),
            read_only: self.read_only,
        })
    }
}

impl sealed::Sealed for Span {
    fn binding(&self) -> sealed::Binding {
        sealed::Binding(Bound { span: *self, storage: None, device: None, read_only: false })
    }
}

pub(super) struct Bound {
    span: Span,
    /// Keeps a [`Buffer`] alive. `None` for a host's own.
    storage: Option<Arc<Storage>>,
    device: Option<Arc<Device>>,
    read_only: bool,
}

/// An import that some node touches.
struct Slot {
    resource: usize,
    descriptors: Range<usize>,
    /// What the buffer's offset must be a multiple of.
    alignment: u64,
    uses: Use,
    usage: BufferUsage,
    bound: Option<Bound>,
    /// That of the bound buffer's first byte, if a node needs it.
    address: u64,
    /// Whether the descriptors have yet to be pointed at `bound`.
    stale: bool,
}

pub(super) struct Bindings {
    /// Ordered by resource.
    slots: Vec<Slot>,
    /// Room for a claim by each slot, so that checking allocates nothing.
    claims: Vec<Claim<vk::Buffer>>,
    /// Whether any slot is stale.
    stale: bool,
}

impl Bindings {
    pub fn new(program: &Compiled) -> Result<Self> {
        let (plan, script) = (&program.plan, &program.script);
        let capabilities = program.gpu.device.limits.capabilities;
        let mut alignments = vec![4; plan.uses.len()];
        for access in
            plan.graph.nodes.iter().flat_map(|node| &node.accesses).filter(|access| access.via == Via::Descriptor)
        {
            let is_uniform = access.uses.contains(Use::COMPUTE_UNIFORM);
            let own = if is_uniform { capabilities.uniform_alignment } else { capabilities.offset_alignment };
            let alignment = &mut alignments[plan.graph.index(access.range.resource)];
            *alignment = own.max(*alignment);
        }
        let slot = |(resource, &uses): (&Resource, &Use)| {
            let (is_import, resource) = (matches!(resource.kind, ResourceKind::Import { .. }), resource.id.index);
            (is_import && !uses.is_empty()).then(|| Slot {
                resource,
                descriptors: script.descriptors_in(Home::Import(resource)),
                alignment: alignments[resource],
                uses,
                usage: plan.usages()[resource],
                bound: None,
                address: 0,
                stale: true,
            })
        };
        let slots: Vec<_> = plan.graph.resources.iter().zip(&plan.uses).filter_map(slot).collect();
        let mut bindings = Self { claims: Vec::with_capacity(slots.len()), slots, stale: true };

        for resource in &plan.graph.resources {
            if let ResourceKind::Import { preset: Some(preset) } = &resource.kind
                && let Some(buffer) = preset.downcast_ref::<Buffer<u8>>()
            {
                let bound = sealed::Sealed::binding(&buffer).0;
                if let Some(slot) = bindings.check(program, resource, &bound)? {
                    bindings.set(slot, bound);
                }
            }
        }
        Ok(bindings)
    }

    /// Checks that `bound` suits the import. Returns its slot, unless binding would change nothing.
    pub fn check(&self, program: &Compiled, import: &Resource, bound: &Bound) -> Result<Option<usize>> {
        let (name, span) = (&import.name, &bound.span);
        let index = self.slot_of(import.id.index);
        let slot = index.map(|index| &self.slots[index]);
        let alignment = slot.map_or(4, |slot| slot.alignment);

        if bound.device.as_ref().is_some_and(|device| !Arc::ptr_eq(device, &program.gpu.device)) {
            return Err(Error::invalid(format!("the buffer for {name:?} belongs to another Gpu")));
        }
        if span.buffer == vk::Buffer::null()
            || span.offset.checked_add(span.bytes).is_none_or(|end| end == vk::WHOLE_SIZE)
        {
            return Err(Error::invalid(format!(
                "the span for {name:?} has a null buffer, or a size such as VK_WHOLE_SIZE that overflows"
            )));
        }
        if span.bytes < import.bytes {
            return Err(Error::invalid(format!(
                "{name:?} takes {} bytes, but the buffer for it has {}",
                import.bytes, span.bytes
            )));
        }
        if span.offset & (alignment - 1) != 0 {
            let why = if alignment > 4 { ", as the SPIR-V shader that uses it needs" } else { "" };
            return Err(Error::invalid(format!(
                "the buffer for {name:?} starts at byte {}, which is not a multiple of {alignment}{why}",
                span.offset
            )));
        }
        let uses = slot.map_or(Use::NONE, |slot| slot.uses);
        if bound
            .storage
            .as_ref()
            .is_some_and(|storage| !storage.usage().contains(slot.map_or(BufferUsage::NONE, |slot| slot.usage)))
        {
            return Err(Error::invalid(format!(
                "{name:?} is used for {uses:?}, but the buffer for it lacks a usage that Plan::usage lists"
            )));
        }
        if bound.read_only && uses.writes() {
            return Err(Error::invalid(format!(
                "{name:?} is written, but the buffer for it holds an evaluated table, which is read-only"
            )));
        }
        // Only a buffer that was kept alive is known to be the same: drivers reuse handles.
        let same = |old: &Bound| {
            old.storage.as_ref().zip(bound.storage.as_ref()).is_some_and(|(old, new)| Arc::ptr_eq(old, new))
                && old.span.offset == span.offset
        };
        Ok(index.filter(|_| !slot.and_then(|slot| slot.bound.as_ref()).is_some_and(same)))
    }

    fn slot_of(&self, resource: usize) -> Option<usize> {
        self.slots.binary_search_by_key(&resource, |slot| slot.resource).ok()
    }

    /// The buffer that is bound to an import, the offset at which the import starts, and the buffer's address or 0.
    pub fn place(&self, resource: usize) -> (vk::Buffer, u64, u64) {
        let slot = self.slot_of(resource).map(|slot| &self.slots[slot]);
        let place =
            slot.and_then(|slot| slot.bound.as_ref().map(|bound| (bound.span.buffer, bound.span.offset, slot.address)));
        place.expect("`take_changes` has checked that every used import is bound")
    }

    /// The memory of the [`Buffer`] that is bound to an import, and the offset at which the import starts.
    pub fn storage(&self, resource: usize) -> Option<(&Storage, u64)> {
        let bound = self.slots[self.slot_of(resource)?].bound.as_ref()?;
        Some((bound.storage.as_deref()?, bound.span.offset))
    }

    /// The memory of each [`Buffer`] that the job writes.
    pub fn written_storage(&self) -> impl Iterator<Item = &Storage> {
        let written = self.slots.iter().filter(|slot| slot.uses.writes());
        written.filter_map(|slot| slot.bound.as_ref()?.storage.as_deref())
    }

    /// The job must not be in flight, because this may free the buffer that was bound.
    pub fn set(&mut self, slot: usize, bound: Bound) {
        let slot = &mut self.slots[slot];
        (slot.bound, slot.stale, self.stale) = (Some(bound), true, true);
    }

    /// Checks the bindings as a whole, and gives those that have changed since the last call.
    pub fn take_changes(&mut self, program: &Compiled) -> Result<impl Iterator<Item = Pointing>> {
        if self.stale {
            self.check_complete_and_apart(&program.plan.graph.resources)?;
        }
        let slots = if std::mem::take(&mut self.stale) { &mut self.slots[..] } else { &mut [] };
        Ok(slots.iter_mut().filter_map(|slot| {
            let span = slot.bound.as_ref().filter(|_| std::mem::take(&mut slot.stale))?.span;
            if slot.usage.contains(BufferUsage::DEVICE_ADDRESS) {
                // SAFETY: a `Buffer` was checked for the usage, and a span's maker promises it.
                slot.address = unsafe { program.gpu.device.address_of(span.buffer) };
            }
            Some((slot.descriptors.clone(), span.buffer, span.offset))
        }))
    }

    fn check_complete_and_apart(&mut self, resources: &[Resource]) -> Result<()> {
        self.claims.clear();
        for &Slot { resource: owner, uses, ref bound, .. } in &self.slots {
            let Some(Bound { span: Span { buffer: space, offset: start, .. }, .. }) = *bound else {
                return Err(Error::invalid(format!("no buffer is bound to {:?}", resources[owner].name)));
            };
            self.claims.push(Claim {
                space,
                start,
                owner,
                end: start + resources[owner].bytes,
                written: uses.writes(),
            });
        }
        overlap::find(&mut self.claims).map_or(Ok(()), |Overlap { writer, other, start, .. }| {
            Err(Error::invalid(format!(
                "{:?} is written, but overlaps {:?} at byte {start} of their buffer",
                resources[writer].name, resources[other].name
            )))
        })
    }
}

//! The words in which a job's shaders report to the host: failures, messages and readouts.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytemuck::Pod;

use crate::error::{Error, Result};
use crate::gpu::{Device, MemoryLocation, Storage};
use crate::graph::{ResourceKind, STATUS_WORDS};
use crate::messages::Messages;
use crate::plan::Plan;
use crate::text::one_line;
use crate::usage::BufferUsage;

pub(super) struct Status {
    storage: Storage,
}

impl Status {
    /// `None` if the plan reports nothing.
    pub fn new(device: &Arc<Device>, plan: &Plan) -> Result<Option<Self>> {
        let (bytes, name) = (plan.memory.status_bytes, format!("{} status", plan.graph.name()));
        if bytes == 0 {
            return Ok(None);
        }
        let storage = Storage::new(
            device,
            &name,
            bytes,
            BufferUsage::STORAGE | BufferUsage::TRANSFER_TARGET,
            MemoryLocation::ReadBack,
        )?;
        // SAFETY: the storage is new.
        unsafe { storage.with_mapped(0, bytes as usize, |bytes| bytes.fill(0)) };
        Ok(Some(Self { storage }))
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// # Safety
    /// No run is in flight.
    pub unsafe fn read<T: Pod>(&self, offset: u64) -> T {
        // SAFETY: the caller's promise, and every run ends with a barrier to the host.
        unsafe { self.storage.with_mapped(offset, size_of::<T>(), |bytes| bytemuck::pod_read_unaligned(bytes)) }
    }

    /// # Safety
    /// As for [`read`](Self::read).
    pub unsafe fn messages(&self, plan: &Plan) -> Messages {
        let mut messages = Messages::default();
        for resource in plan.memory.statuses.iter().map(|&resource| &plan.graph.resources[resource]) {
            let ResourceKind::Status { place, log: Some(log), .. } = &resource.kind else { continue };
            let read = |bytes: &mut [u8]| (log.read)(&one_line(place), bytemuck::cast_slice(bytes), &mut messages);
            // SAFETY: as in `read`.
            unsafe { self.storage.with_mapped(plan.memory.place(resource.id.index).1, resource.bytes as usize, read) };
        }
        messages
    }

    /// Gives the failure of the first operation that has reported one, and forgets them all.
    /// A host may have a run in flight, whose failure shows now or at the next call.
    pub fn take(&self, plan: &Plan) -> Result<()> {
        let mut first = None;
        for &resource in &plan.memory.statuses {
            let [claim, one, other, mark, _] = self.storage.shared_words::<STATUS_WORDS>(plan.memory.place(resource).1);
            if mark.load(Ordering::Acquire) != 0 {
                first = first.or(Some((resource, [one, other].map(|word| word.load(Ordering::Relaxed)))));
                mark.store(0, Ordering::Release);
                claim.store(0, Ordering::Release);
            }
        }
        match first.map(|(resource, numbers)| (&plan.graph.resources[resource].kind, numbers)) {
            Some((ResourceKind::Status { place, explain, .. }, numbers)) => {
                Err(Error::Run { place: one_line(place), reason: explain(numbers) })
            }
            _ => Ok(()),
        }
    }
}

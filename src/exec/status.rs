//! The words in which a job's shaders report failures.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::error::{Error, Result};
use crate::gpu::{Device, MemoryLocation, Storage};
use crate::graph::{ResourceKind, STATUS_WORDS};
use crate::plan::Plan;
use crate::text::one_line;
use crate::usage::BufferUsage;

pub(super) struct Status {
    storage: Storage,
}

impl Status {
    /// `None` if nothing in the plan can fail.
    pub fn new(device: &Arc<Device>, plan: &Plan) -> Result<Option<Self>> {
        let (bytes, name) = (plan.memory.status_bytes, format!("{} status", plan.graph.name()));
        if bytes == 0 {
            return Ok(None);
        }
        let storage = Storage::new(device, &name, bytes, BufferUsage::STORAGE, MemoryLocation::ReadBack)?;
        // SAFETY: the storage is new.
        unsafe { storage.with_mapped(0, bytes as usize, |bytes| bytes.fill(0)) };
        Ok(Some(Self { storage }))
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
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
            Some((ResourceKind::Status { place, explain }, numbers)) => {
                Err(Error::Run { place: one_line(place), reason: explain(numbers) })
            }
            _ => Ok(()),
        }
    }
}

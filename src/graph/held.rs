//! Views of buffers that were passed directly, with no import.
//!
//! Such a view is of no graph yet. It names its buffer by a serial number and keeps it alive, and a graph that is given it
//! declares an import that every job has bound to the buffer.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::{Elements, Graph, ResourceId, ResourceKind};
use crate::error::{Error, Result};

pub(crate) struct HeldBuffer {
    pub id: ResourceId,
    pub name: String,
    pub bytes: u64,
    /// A `Buffer<u8>` of all the memory that the buffer is a slice of.
    pub whole: Arc<dyn Any + Send + Sync>,
    /// Why no operation can take it.
    pub problem: Option<Error>,
}

/// Those of one view and its count. The spans say all that tells two views apart.
#[derive(Clone, Default)]
pub(crate) struct Held(Option<Arc<[Arc<HeldBuffer>]>>);

impl Held {
    pub fn of(buffer: HeldBuffer) -> Self {
        Self(Some([Arc::new(buffer)].into()))
    }

    pub(super) fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let all: Vec<_> = parts.into_iter().flat_map(Self::buffers).cloned().collect();
        Self((!all.is_empty()).then(|| all.into()))
    }

    fn buffers(&self) -> &[Arc<HeldBuffer>] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl PartialEq for Held {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Held {}

// A view only keeps its buffers alive, so a panic leaves nothing half done behind one.
impl UnwindSafe for Held {}
impl RefUnwindSafe for Held {}

impl fmt::Debug for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.buffers().iter().map(|buffer| &buffer.name)).finish()
    }
}

impl Graph {
    /// Declares the imports that `view` needs, unless the graph has them.
    pub(crate) fn adopt(&mut self, view: &Elements) -> Result<()> {
        for buffer in view.held.buffers() {
            buffer.problem.clone().map_or(Ok(()), Err)?;
            if self.find(buffer.id).is_none() {
                let kind = ResourceKind::Import { preset: Some(buffer.whole.clone()) };
                let index = self.add_resource(&buffer.name, buffer.bytes, kind)?.resource.index;
                let resource = &mut self.resources[index];
                (resource.id.serial, resource.name) = (buffer.id.serial, buffer.name.clone());
                self.held.insert(buffer.id.serial, index);
            }
        }
        Ok(())
    }
}

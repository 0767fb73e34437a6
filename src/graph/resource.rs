//! The memory that a graph works on, and how a graph declares it.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;

use super::{Elements, Explain, Graph, ImageInfo, Log, View};
use crate::error::{Error, Result};

/// Every transient and parameter starts at a multiple of this, which suits any descriptor.
pub(crate) const TRANSIENT_ALIGNMENT: u64 = 256;

/// Names a resource of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ResourceId {
    /// Among the graph's resources. A [held](super::held) buffer has none, so only [`Graph::index`] is always right.
    pub index: usize,
    /// Unique in the process, so that a handle from another graph, or one left over from a
    /// failed `add`, is never taken for the resource that has its index here.
    pub(super) serial: u64,
}

impl ResourceId {
    pub(super) const LEAST: Self = Self { index: 0, serial: 0 };
    const NO_INDEX: usize = usize::MAX;

    /// A new one, of no graph.
    pub fn unplaced() -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

        Self { index: Self::NO_INDEX, serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed) }
    }
}

/// Bytes of a resource. Both numbers are multiples of 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub resource: ResourceId,
    pub offset: u64,
    pub bytes: u64,
}

impl Range {
    pub fn end(&self) -> u64 {
        self.offset + self.bytes
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.resource == other.resource && self.offset < other.end() && other.offset < self.end()
    }

    /// `count` words from word `first` on.
    pub fn words(&self, first: u32, count: u32) -> Self {
        let part =
            Self { resource: self.resource, offset: self.offset + u64::from(first) * 4, bytes: u64::from(count) * 4 };
        debug_assert!(part.end() <= self.end());
        part
    }
}

#[derive(Clone)]
pub(crate) struct Resource {
    pub id: ResourceId,
    pub name: String,
    pub bytes: u64,
    pub kind: ResourceKind,
    pub placement: Placement,
    /// The loops' bodies that it was declared in and that have been closed. It ends with the innermost.
    pub bodies: usize,
}

impl Resource {
    pub fn whole(&self) -> Range {
        Range { resource: self.id, offset: 0, bytes: self.bytes }
    }
}

/// Where a resource's bytes lie.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    Own,
    /// In another transient, from this byte on.
    Within(ResourceId, u64),
    /// In the resources that follow it, of this many bytes each. See [`super::seams`].
    Parts(u64),
}

/// What of a transient is zeros when a run first uses it, or a round if it was declared in a loop's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clearing {
    Always,
    /// All, but never between rounds.
    PerRun,
    /// What an operation may read before any has written it.
    WhereRead,
    Never,
}

#[derive(Clone)]
pub(crate) enum ResourceKind {
    Import {
        /// A `Buffer<u8>` that every job starts out bound to. The graph only keeps it alive.
        preset: Option<Arc<dyn Any + Send + Sync>>,
    },
    /// Imported too.
    Image(ImageInfo),
    Transient(Clearing),
    Parameter {
        /// The value, if it needs no `set`.
        initial: Option<Arc<[u8]>>,
    },
    /// Zeros, or what the job's last run left.
    Lasting,
    /// See [`Graph::status`].
    Status {
        place: String,
        explain: Explain,
        log: Option<Log>,
    },
    /// See [`Graph::readout`].
    Readout,
    /// Host memory in which a job notes how far a loop has got.
    Progress,
}

impl ResourceKind {
    pub fn import() -> Self {
        Self::Import { preset: None }
    }
}

impl Graph {
    /// The resource, if `id` is one of this graph's.
    pub(crate) fn find(&self, id: ResourceId) -> Option<&Resource> {
        self.resources.get(self.index(id)).filter(|resource| resource.id.serial == id.serial)
    }

    /// Where a resource of this graph's lies among them.
    pub(crate) fn index(&self, id: ResourceId) -> usize {
        match id.index {
            ResourceId::NO_INDEX => self.held.get(&id.serial).copied().unwrap_or(id.index),
            index => index,
        }
    }

    /// One of this graph's.
    pub(crate) fn resource(&self, id: ResourceId) -> &Resource {
        &self.resources[self.index(id)]
    }

    /// The same bytes, in the resource that has the memory for them. They cross no seam.
    pub(crate) fn resolve(&self, range: Range) -> Range {
        let own = self.resource(range.resource);
        match own.placement {
            Placement::Own => Range { resource: own.id, ..range },
            Placement::Within(resource, start) => {
                self.resolve(Range { resource, offset: start + range.offset, ..range })
            }
            Placement::Parts(bytes) => {
                let part = &self.resources[range.resource.index + 1 + (range.offset / bytes) as usize];
                Range { resource: part.id, offset: range.offset % bytes, ..range }
            }
        }
    }

    /// Adds a resource that lies in one buffer, and returns the whole of it.
    pub(crate) fn add_resource(&mut self, name: &str, bytes: u64, kind: ResourceKind) -> Result<Range> {
        let limit = self.capabilities.buffer_bytes;
        if bytes > limit && !self.is_rehearsing {
            let reason = format!("{name:?} takes {bytes} bytes, but one buffer holds at most {limit}");
            return Err(Error::too_large(reason).at(&self.place()));
        }
        let id = ResourceId { index: self.resources.len(), ..ResourceId::unplaced() };
        self.resources.push(Resource { id, name: self.path(name), bytes, kind, placement: Placement::Own, bodies: 0 });
        Ok(Range { resource: id, offset: 0, bytes })
    }

    /// Scratch words in one span, for an operation's own use.
    pub(crate) fn scratch(&mut self, name: &str, words: u32) -> Result<Range> {
        self.add_resource(name, u64::from(words) * 4, ResourceKind::Transient(Clearing::Never))
    }

    /// The same, but all zeros when a run starts.
    pub(crate) fn zeroed_scratch(&mut self, name: &str, bytes: u64) -> Result<Range> {
        // The planner adds the real fill, but never hears of a transient that was only rehearsed.
        self.rehearse_clear()?;
        self.add_resource(name, bytes, ResourceKind::Transient(Clearing::Always))
    }

    /// Makes sure of the pipeline that clears, which the graph may need at another size.
    pub(crate) fn rehearse_clear(&mut self) -> Result<()> {
        self.when(false, |graph| graph.clear(&Elements::from_runs(32, []))).map(drop)
    }

    pub(super) fn add_elements(
        &mut self,
        name: &str,
        size: usize,
        len: usize,
        kind: ResourceKind,
    ) -> Result<ResourceId> {
        let size = self.element_size(name, size, len)?;
        Ok(self.add_resource(name, u64::from(size) * len as u64, kind)?.resource)
    }

    pub(super) fn transient_view<T: Pod>(
        &mut self,
        name: &str,
        size: usize,
        len: usize,
        clearing: Clearing,
    ) -> Result<View<T>> {
        let size = self.element_size(name, size, len)?;
        Ok(View::from_elements(self.transient_elements(name, size, len as u32, clearing)?))
    }

    fn element_size(&self, name: &str, size: usize, len: usize) -> Result<u32> {
        let error = if size == 0 || !size.is_multiple_of(4) {
            Error::invalid(format!("{name:?} has elements of {size} bytes, which is not a positive multiple of 4"))
        } else if u32::try_from(len).is_err() {
            Error::too_large(format!("{name:?} has {len} elements, but a view holds at most {}", u32::MAX))
        } else if size as u64 > self.capabilities.window_bytes() {
            let limit = self.capabilities.window_bytes();
            Error::too_large(format!("{name:?} has elements of {size} bytes, but one descriptor reaches {limit}"))
        } else {
            return Ok(size as u32);
        };
        Err(error.at(&self.place()))
    }
}

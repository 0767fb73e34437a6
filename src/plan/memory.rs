//! Gives each resource its place in memory. Transients that are not alive in the same batch share it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::loops::LoopBatches;
use super::touches::Touches;
use crate::error::{Error, Result};
use crate::graph::{Graph, ResourceKind, TRANSIENT_ALIGNMENT};

/// The buffer that a resource lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Home {
    /// One of the job's scratch buffers.
    Scratch(usize),
    /// The job's buffer of parameters.
    Parameters,
    /// The job's buffer of what lasts from run to run.
    Lasting,
    /// The job's buffer for what the host reads: reports of failures, and readouts.
    Status,
    /// Whichever is bound to the resource with this index.
    Import(usize),
}

pub(crate) struct MemoryMap {
    /// For each resource, its buffer and its offset there. `None` for a transient that is unused or has no memory of its own.
    pub places: Vec<Option<(Home, u64)>>,
    /// The size of each scratch buffer.
    pub scratch: Vec<u64>,
    /// The size of the buffer of parameters. Its first bytes belong to none of them, and are
    /// what unused bindings point to.
    pub parameter_bytes: u64,
    pub lasting_bytes: u64,
    /// The resources that failures are reported in, and the size of their buffer.
    pub statuses: Vec<usize>,
    pub status_bytes: u64,
}

impl MemoryMap {
    pub(super) fn new(graph: &Graph, touches: &Touches, batches: &[Vec<usize>], loops: &[LoopBatches]) -> Result<Self> {
        let limit = graph.capabilities().buffer_bytes;
        let mut map = Self {
            places: Vec::with_capacity(graph.resources.len()),
            scratch: Vec::new(),
            parameter_bytes: 2 * TRANSIENT_ALIGNMENT,
            lasting_bytes: 0,
            statuses: Vec::new(),
            status_bytes: 0,
        };
        for resource in &graph.resources {
            let append = |home: Home, end: &mut u64| {
                Some((home, std::mem::replace(end, *end + resource.bytes.next_multiple_of(TRANSIENT_ALIGNMENT))))
            };
            map.places.push(match resource.kind {
                ResourceKind::Import { .. } | ResourceKind::Image(_) => Some((Home::Import(resource.id.index), 0)),
                ResourceKind::Transient(_) => None,
                ResourceKind::Parameter { .. } => append(Home::Parameters, &mut map.parameter_bytes),
                ResourceKind::Lasting => append(Home::Lasting, &mut map.lasting_bytes),
                ResourceKind::Readout | ResourceKind::Progress => append(Home::Status, &mut map.status_bytes),
                ResourceKind::Status { .. } => {
                    map.statuses.push(resource.id.index);
                    append(Home::Status, &mut map.status_bytes)
                }
            });
        }
        let sizes = [
            ("parameters and constants", map.parameter_bytes),
            ("boards", map.lasting_bytes),
            ("statuses and readouts", map.status_bytes),
        ];
        if let Some((what, bytes)) = sizes.into_iter().find(|size| size.1 > limit) {
            return Err(Error::too_large(format!("{what} take {bytes} bytes, but one buffer holds at most {limit}")));
        }
        map.alias_transients(graph, touches, batches, loops);
        Ok(map)
    }

    /// The buffer and the offset of a resource that some node uses.
    pub fn place(&self, resource: usize) -> (Home, u64) {
        self.places[resource].expect("every resource that a node touches has a place")
    }

    fn alias_transients(&mut self, graph: &Graph, touches: &Touches, batches: &[Vec<usize>], loops: &[LoopBatches]) {
        let mut lifetimes: Vec<Option<(usize, usize)>> = vec![None; graph.resources.len()];
        for (batch, nodes) in batches.iter().enumerate() {
            for touch in nodes.iter().flat_map(|&node| &touches.all[touches.of(node)]) {
                lifetimes[touch.space].get_or_insert((batch, batch)).1 = batch;
            }
        }
        for (resource, lifetime) in graph.resources.iter().zip(&mut lifetimes) {
            let Some((first, last)) = lifetime else { continue };
            // What is not a body's own must outlast all rounds.
            for own in loops {
                if resource.bodies <= own.depth && *first < own.end && *last > own.begin {
                    (*first, *last) = (own.begin.min(*first), own.end.max(*last));
                }
            }
            if graph.is_debug {
                *last = batches.len() - 1;
            }
        }
        let mut born = vec![Vec::new(); batches.len()];
        for (resource, lifetime) in graph.resources.iter().zip(lifetimes) {
            if let (ResourceKind::Transient { .. }, Some((first, last))) = (&resource.kind, lifetime) {
                born[first].push((resource, last));
            }
        }

        let mut holes = Holes::default();
        let mut dying: Vec<Vec<Hole>> = vec![Vec::new(); batches.len()];
        let whole_buffer = graph.capabilities().buffer_bytes.next_multiple_of(TRANSIENT_ALIGNMENT);
        for (batch, mut newborn) in born.into_iter().enumerate() {
            newborn.sort_by_key(|(resource, _)| Reverse(resource.bytes));
            for (resource, last) in newborn {
                let bytes = resource.bytes.next_multiple_of(TRANSIENT_ALIGNMENT);
                let taken = holes.take(bytes).unwrap_or_else(|| {
                    let buffer = self.scratch.len();
                    self.scratch.push(0);
                    holes.release(Hole { bytes: whole_buffer - bytes, buffer, offset: bytes });
                    Hole { bytes, buffer, offset: 0 }
                });
                self.scratch[taken.buffer] = self.scratch[taken.buffer].max(taken.offset + resource.bytes);
                self.places[resource.id.index] = Some((Home::Scratch(taken.buffer), taken.offset));
                dying[last].push(taken);
            }
            for freed in std::mem::take(&mut dying[batch]) {
                holes.release(freed);
            }
        }
    }
}

/// Ordered by size first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hole {
    bytes: u64,
    buffer: usize,
    offset: u64,
}

/// The free parts of the scratch buffers.
#[derive(Default)]
struct Holes {
    by_size: BTreeSet<Hole>,
    by_place: BTreeMap<(usize, u64), Hole>,
}

impl Holes {
    /// Takes from the smallest hole that is large enough.
    fn take(&mut self, bytes: u64) -> Option<Hole> {
        let hole = *self.by_size.range(Hole { bytes, buffer: 0, offset: 0 }..).next()?;
        self.remove(hole);
        self.release(Hole { bytes: hole.bytes - bytes, offset: hole.offset + bytes, ..hole });
        Some(Hole { bytes, ..hole })
    }

    /// Adds a hole, joined with those that it touches.
    fn release(&mut self, mut hole: Hole) {
        if hole.bytes == 0 {
            return;
        }
        if let Some(&next) = self.by_place.get(&(hole.buffer, hole.offset + hole.bytes)) {
            self.remove(next);
            hole.bytes += next.bytes;
        }
        if let Some((_, &previous)) = self.by_place.range((hole.buffer, 0)..(hole.buffer, hole.offset)).next_back()
            && previous.offset + previous.bytes == hole.offset
        {
            self.remove(previous);
            hole = Hole { bytes: previous.bytes + hole.bytes, ..previous };
        }
        self.by_size.insert(hole);
        self.by_place.insert((hole.buffer, hole.offset), hole);
    }

    fn remove(&mut self, hole: Hole) {
        self.by_size.remove(&hole);
        self.by_place.remove(&(hole.buffer, hole.offset));
    }
}

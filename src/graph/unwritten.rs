//! Finds the bytes of transients that a read can reach before the run has written them.

use std::collections::BTreeMap;
use std::ops;

use super::{Checkpoint, Clearing, Elements, Event, Graph, Range, Resource, ResourceId, ResourceKind, Span};

/// For each resource since `start`, one range that holds all the bytes that must start as zeros.
pub(super) fn find(graph: &Graph, start: Checkpoint, is_body: bool) -> Vec<Option<Range>> {
    let is_watched = |id: ResourceId| {
        id.index >= start.resources && matches!(graph.resource(id).kind, ResourceKind::Transient(Clearing::WhereRead))
    };
    let is_cleared_whole = |resource: &Resource| match resource.kind {
        ResourceKind::Transient(Clearing::Always) => true,
        ResourceKind::Transient(Clearing::PerRun) => !is_body,
        // The host may read any of it.
        ResourceKind::Transient(Clearing::WhereRead) => graph.is_debug,
        _ => false,
    };
    let mut unwritten: Vec<_> =
        graph.resources[start.resources..].iter().map(|own| is_cleared_whole(own).then(|| own.whole())).collect();
    let (mut written, mut outside) = (Written::default(), Vec::new());
    for event in &graph.events[start.events..] {
        match event {
            Event::Change(range) => written.forget_counts_in(*range),
            Event::Define(view) if view.spans.iter().any(|span| is_watched(span.resource)) => written.add(view),
            Event::Define(_) | Event::Offsets { .. } => {}
            Event::Enter => outside.push(written.clone()),
            Event::Leave => written = outside.pop().unwrap_or_default(),
            Event::Read(view) => {
                let rest = written.without_counted_start(view);
                for span in rest.spans.iter().filter(|span| is_watched(span.resource)) {
                    let Some(gap) = written.gap_in(span.resource, bits_of(span, view.bits)) else { continue };
                    let known = &mut unwritten[span.resource.index - start.resources];
                    let (start, end) = (gap.start / 32 * 4, gap.end.div_ceil(32) * 4);
                    let (offset, end) = known.map_or((start, end), |old| (start.min(old.offset), end.max(old.end())));
                    *known = Some(Range { resource: span.resource, offset, bytes: end - offset });
                }
            }
        }
    }
    unwritten
}

fn bits_of(span: &Span, element_bits: u64) -> ops::Range<u64> {
    span.bit_offset..span.bit_offset + u64::from(span.len) * element_bits
}

/// A resource, and a byte or a bit of it.
type Place = (ResourceId, u64);

#[derive(Clone, Default)]
struct Written {
    /// The end of each run of bits that has been written, by its start. No two runs touch.
    runs: BTreeMap<Place, u64>,
    /// The views that have been written up to a count, by that count and their first bit.
    counted: BTreeMap<(Place, Place), Elements>,
}

impl Written {
    fn key_of(view: &Elements) -> Option<(Place, Place)> {
        let (count, span) = (view.limit?, view.spans.first()?);
        Some(((count.resource, count.offset), (span.resource, span.bit_offset)))
    }

    fn add(&mut self, view: &Elements) {
        if view.limit.is_some() {
            return self.counted.extend(Self::key_of(view).map(|key| (key, view.clone())));
        }
        for span in view.spans.iter() {
            let (resource, ops::Range { mut start, mut end }) = (span.resource, bits_of(span, view.bits));
            while let Some((&key, &reach)) = self.runs.range((resource, 0)..=(resource, end)).next_back()
                && reach >= start
            {
                (start, end) = (start.min(key.1), end.max(reach));
                self.runs.remove(&key);
            }
            self.runs.insert((resource, start), end);
        }
    }

    /// A count that changes may then reach further than what was written.
    fn forget_counts_in(&mut self, words: Range) {
        let [first, end] = [words.offset, words.end()].map(|byte| ((words.resource, byte), (ResourceId::LEAST, 0)));
        while let Some((&key, _)) = self.counted.range(first..end).next() {
            self.counted.remove(&key);
        }
    }

    /// What remains of `view` after the elements that were written under its own count.
    fn without_counted_start(&self, view: &Elements) -> Elements {
        let known = Self::key_of(view).and_then(|key| self.counted.get(&key));
        let shared = known.map_or(0, |known| known.len().min(view.len()));
        match known {
            Some(known) if known.part(0, shared) == view.part(0, shared) => view.part(shared, view.len() - shared),
            _ => view.clone(),
        }
    }

    /// From the first of `bits` that has not been written to the last.
    fn gap_in(&self, resource: ResourceId, bits: ops::Range<u64>) -> Option<ops::Range<u64>> {
        let run_over = |bit: u64| {
            let (&(_, start), &end) = self.runs.range((resource, 0)..=(resource, bit)).next_back()?;
            (bit < end).then_some(start..end)
        };
        let start = run_over(bits.start).map_or(bits.start, |run| run.end);
        let end = run_over(bits.end - 1).map_or(bits.end, |run| run.start);
        (start < end).then_some(start..end)
    }
}

//! Derives the narrowest barrier that each batch needs.

use std::fmt;

use super::hazards::History;
use super::loops::{self, LoopBatches};
use super::memory::{Home, MemoryMap};
use super::touches::{Touch, Touches};
use crate::graph::Use;

/// One global memory barrier. Uses stand for their stages in the first two fields, and for their
/// accesses in the other two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub waits_for: Use,
    pub blocks: Use,
    pub makes_available: Use,
    pub makes_visible: Use,
}

impl Barrier {
    pub const EMPTY: Self =
        Self { waits_for: Use::NONE, blocks: Use::NONE, makes_available: Use::NONE, makes_visible: Use::NONE };

    pub fn is_empty(&self) -> bool {
        self.waits_for.is_empty()
    }

    /// Widens the barrier to order `later` uses of some memory after `earlier` ones.
    pub fn order(&mut self, earlier: Use, later: Use) {
        let (writes, reads) = (earlier.only(Use::WRITES), earlier.without(Use::WRITES));
        if !writes.is_empty() && !later.is_empty() {
            self.waits_for |= writes;
            self.blocks |= later;
            self.makes_available |= writes;
            self.makes_visible |= later;
        }
        // A write after a read only has to wait.
        let overwrites = later.only(Use::WRITES);
        if !reads.is_empty() && !overwrites.is_empty() {
            self.waits_for |= reads;
            self.blocks |= overwrites;
        }
    }

    /// Whether [`order`](Self::order) would change nothing.
    fn orders(&self, earlier: Use, later: Use) -> bool {
        let mut widened = *self;
        widened.order(earlier, later);
        widened == *self
    }

    /// Orders the host after the writes among `uses`. A fence alone would let those land later, when
    /// their memory has been freed and holds what the host wrote.
    pub fn release_to_host(&mut self, uses: Use) {
        self.order(uses.only(Use::WRITES), Use::HOST);
    }

    /// Orders a graph's `uses` of an import after those `before` it.
    pub(super) fn enter(&mut self, before: Use, uses: Use) {
        // Submitting makes the host's writes visible, and the host's reads have ended by then.
        let before = before.without(Use::HOST);
        self.order(before, uses);
        // The last write may be the graph's own. Its exit barrier made that visible to the
        // declared readers, but not to this run, and a frame may have skipped those readers.
        if !before.is_empty() && uses.writes() {
            self.blocks |= uses;
            self.makes_visible |= uses;
        }
    }

    /// Orders the uses `after` a graph after its own `uses` of an import.
    pub(super) fn leave(&mut self, uses: Use, after: Use) {
        self.order(uses, after);
        // The next run writes once the declared uses have ended, so those must wait for this run's reads too.
        if uses.writes() && !after.without(Use::HOST).is_empty() {
            self.waits_for |= uses;
        }
    }
}

impl fmt::Display for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} -> {:?}", self.waits_for, self.blocks)?;
        if self.makes_visible.is_empty() {
            f.write_str(", execution only")?;
        }
        Ok(())
    }
}

/// The barrier before each batch. Hazards are judged by address, so reused scratch is one too.
pub(super) fn between(
    touches: &Touches,
    batches: &[Vec<usize>],
    loops: &[LoopBatches],
    memory: &MemoryMap,
) -> Vec<Barrier> {
    let (resources, kinds) = (memory.places.len(), &touches.kinds);
    let locate = |touch: &Touch| match memory.place(touch.space) {
        (Home::Scratch(buffer), offset) => {
            Touch { space: resources + buffer, start: offset + touch.start, end: offset + touch.end, ..*touch }
        }
        _ => *touch,
    };
    let mut history = History::new(kinds, resources + memory.scratch.len(), touches.all.iter().map(locate));
    // For each earlier and later kind of access, the last step whose barrier orders the two.
    // Barriers are global, so that one covers every access of the steps before it.
    let mut ordered = vec![vec![0; kinds.len()]; kinds.len()];

    let mut barriers = vec![Barrier::EMPTY; batches.len()];
    // Any round may have been the last, or none.
    let all = kinds.iter().fold(Use::NONE, |all, kind| all | *kind);
    loops.iter().for_each(|own| barriers[own.end].order(all, all));
    let mut path = Vec::with_capacity(batches.len());
    loops::unrolled(loops, 0..batches.len(), &mut path);
    for (step, batch) in path.into_iter().enumerate() {
        let (own, barrier) = (batches[batch].iter().flat_map(|&node| touches.of(node)), &mut barriers[batch]);
        for touch in own.clone() {
            let later = touches.all[touch].kind;
            for (earlier, latest) in history.conflicts(touch) {
                if latest >= ordered[earlier][later] {
                    barrier.order(kinds[earlier], kinds[later]);
                }
            }
        }
        for (row, earlier) in ordered.iter_mut().zip(kinds) {
            for (cell, _) in row.iter_mut().zip(kinds).filter(|(_, later)| barrier.orders(*earlier, **later)) {
                *cell = step;
            }
        }
        own.for_each(|touch| history.record(touch, step));
    }
    barriers
}

//! Remembers, for every byte, the last batch that used it in each way.
//!
//! The ends of the touches cut each space into intervals, which are the leaves of a segment tree.
//! A touch therefore costs the logarithm of their number, however many of them it covers.

use std::ops::Range;

use super::touches::Touch;
use crate::graph::Use;

/// Each is one more than the number of the last batch, or 0 for none.
#[derive(Clone, Copy, Default)]
struct Branch {
    /// Touches of all the intervals below.
    all: u32,
    /// Touches of any of them.
    any: u32,
}

/// Where a touch lies in the trees.
struct Place {
    kind: usize,
    /// Where its space's branches start.
    tree: usize,
    /// Its first leaf there, and the one after its last.
    leaves: [usize; 2],
}

/// Touches are known by their position in the list that the history was made for.
pub(super) struct History {
    places: Vec<Place>,
    /// For each kind of touch, whether it writes, and its trees. In a space's part the root is at 1,
    /// the children of `i` are at `2 * i` and after it, and the second half are the leaves.
    kinds: Vec<(bool, Vec<Branch>)>,
}

/// A byte at which a touch starts or ends, and twice the touch's position, plus 1 for its end.
type Cut = (u64, usize);

impl History {
    /// An empty history.
    pub fn new(kinds: &[Use], spaces: usize, touches: impl Iterator<Item = Touch> + Clone) -> Self {
        let mut places: Vec<_> =
            touches.clone().map(|touch| Place { kind: touch.kind, tree: 0, leaves: [0; 2] }).collect();
        let (mut cuts, ends) = cuts_by_space(spaces, touches);
        let (mut start, mut tree) = (0, 0);
        for end in ends {
            let cuts = &mut cuts[std::mem::replace(&mut start, end)..end];
            // A stable sort, because it is linear on the long ascending runs that are usual.
            cuts.sort_by_key(|cut| cut.0);
            let distinct = || cuts.chunk_by(|one, other| one.0 == other.0);
            let leaves = distinct().count();
            for (leaf, equal) in (leaves..).zip(distinct()) {
                for (_, which) in equal {
                    let place = &mut places[which / 2];
                    (place.tree, place.leaves[which % 2]) = (tree, leaf);
                }
            }
            tree += 2 * leaves;
        }
        Self { places, kinds: kinds.iter().map(|kind| (kind.writes(), vec![Branch::default(); tree])).collect() }
    }

    /// Each kind of access that the touch conflicts with, and the last batch that has one.
    pub fn conflicts(&self, touch: usize) -> impl Iterator<Item = (usize, usize)> {
        let Place { kind: own, tree, leaves: [first, end] } = self.places[touch];
        let rivals = self.kinds.iter().enumerate().filter(move |(_, (writes, _))| *writes || self.kinds[own].0);
        rivals.filter_map(move |(kind, (_, trees))| {
            let (tree, mut latest) = (&trees[tree..], 0);
            for_each_covering(first..end, |branch| latest = latest.max(tree[branch].any));
            above(first).chain(above(end - 1)).for_each(|branch| latest = latest.max(tree[branch].all));
            Some((kind, (latest as usize).checked_sub(1)?))
        })
    }

    pub fn record(&mut self, touch: usize, batch: usize) {
        let Place { kind, tree, leaves: [first, end] } = self.places[touch];
        let (tree, batch) = (&mut self.kinds[kind].1[tree..], batch as u32 + 1);
        for leaf in [first, end - 1] {
            for branch in above(leaf) {
                // Those further up are no earlier than this one.
                if tree[branch].any >= batch {
                    break;
                }
                tree[branch].any = batch;
            }
        }
        for_each_covering(first..end, |branch| {
            let Branch { all, any } = &mut tree[branch];
            (*all, *any) = (batch.max(*all), batch.max(*any));
        });
    }
}

/// The touches' cuts after a counting sort by space, and where each space's end.
fn cuts_by_space(spaces: usize, touches: impl Iterator<Item = Touch> + Clone) -> (Vec<Cut>, Vec<usize>) {
    let mut next = vec![0; spaces];
    touches.clone().for_each(|touch| next[touch.space] += 2);
    let total = next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let mut cuts = vec![(0, 0); total];
    for (index, touch) in touches.enumerate() {
        cuts[next[touch.space]..][..2].copy_from_slice(&[(touch.start, 2 * index), (touch.end, 2 * index + 1)]);
        next[touch.space] += 2;
    }
    (cuts, next)
}

/// Visits the fewest branches that hold exactly these leaves.
fn for_each_covering(mut level: Range<usize>, mut visit: impl FnMut(usize)) {
    while !level.is_empty() {
        if level.start % 2 == 1 {
            visit(level.start);
        }
        if level.end % 2 == 1 {
            visit(level.end - 1);
        }
        level = level.start.div_ceil(2)..level.end / 2;
    }
}

/// The branches from a leaf up to the root. Whatever lies above a branch that covers part of a
/// range also lies above the range's first leaf or its last.
fn above(leaf: usize) -> impl Iterator<Item = usize> {
    (1..=leaf.ilog2()).map(move |level| leaf >> level)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conflicts_are_those_that_a_search_of_all_earlier_touches_finds() {
        const KINDS: [Use; 4] = [Use::COMPUTE_READ, Use::COMPUTE_WRITE, Use::INDIRECT_COMMAND, Use::TRANSFER_WRITE];
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..150 {
            let mut touch = || {
                let (start, longest) = (random.u64(..60), 1 << random.u32(..7));
                Touch {
                    kind: random.usize(..KINDS.len()),
                    space: random.usize(..2) * 2,
                    start,
                    end: start + random.u64(1..=longest),
                }
            };
            let touches: Vec<_> = (0..count).map(|index| (touch(), index * 7 % 50)).collect();
            let mut history = History::new(&KINDS, 4, touches.iter().map(|(touch, _)| *touch));
            for (index, (touch, batch)) in touches.iter().enumerate() {
                let want = (0..KINDS.len()).filter_map(|kind| {
                    let overlaps = |other: &Touch| {
                        other.space == touch.space && other.start < touch.end && touch.start < other.end
                    };
                    let conflicts =
                        |other: &Touch| other.kind == kind && (kind % 2 == 1 || touch.kind % 2 == 1) && overlaps(other);
                    touches[..index].iter().filter(|(other, _)| conflicts(other)).map(|(_, batch)| (kind, *batch)).max()
                });
                assert_eq!(history.conflicts(index).collect::<Vec<_>>(), want.collect::<Vec<_>>());
                history.record(index, *batch);
            }
        }
    }
}

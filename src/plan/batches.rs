//! Puts each node in the first batch after everything that it conflicts with.

use super::hazards::History;
use super::touches::Touches;

/// The nodes of each batch, in the order in which they were added.
pub(super) fn order(touches: &Touches) -> Vec<Vec<usize>> {
    let mut history = History::new(&touches.kinds, touches.uses.len(), touches.all.iter().copied());
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for index in 0..touches.nodes() {
        let own = touches.of(index);
        let batch =
            own.clone().flat_map(|touch| history.conflicts(touch)).map(|(_, latest)| latest + 1).max().unwrap_or(0);
        for touch in own {
            history.record(touch, batch);
        }
        if batch == batches.len() {
            batches.push(Vec::new());
        }
        batches[batch].push(index);
    }
    batches
}

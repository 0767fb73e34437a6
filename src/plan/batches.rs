//! Puts each node in the first batch after everything that it conflicts with.

use super::hazards::History;
use super::touches::Touches;

/// The nodes of each batch. The first `fills` go as late as they can, so that what they clear
/// is alive no longer than it must be.
pub(super) fn order(touches: &Touches, fills: usize) -> Vec<Vec<usize>> {
    let mut history = History::new(&touches.kinds, touches.uses.len(), touches.all.iter().copied());
    let mut batches: Vec<Vec<usize>> = Vec::new();
    let mut last_in_order = 0;
    for index in 0..touches.nodes() {
        let own = touches.of(index);
        let mut batch =
            own.clone().flat_map(|touch| history.conflicts(touch)).map(|(_, latest)| latest + 1).max().unwrap_or(0);
        if touches.in_order[index] {
            batch = batch.max(last_in_order);
            last_in_order = batch;
        }
        for touch in own {
            history.record(touch, batch);
        }
        if batch == batches.len() {
            batches.push(Vec::new());
        }
        if index >= fills {
            batches[batch].push(index);
        }
    }

    let mut first_uses = vec![usize::MAX; touches.uses.len()];
    for (batch, nodes) in batches.iter().enumerate().rev() {
        nodes.iter().flat_map(|&node| touches.of(node)).for_each(|touch| first_uses[touches.all[touch].space] = batch);
    }
    for fill in 0..fills {
        let needed_by = touches.of(fill).map(|touch| first_uses[touches.all[touch].space]).min().unwrap_or(0);
        let batch = needed_by.min(batches.len()).saturating_sub(1);
        batches[batch].push(fill);
    }
    batches
}

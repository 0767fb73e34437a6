//! Puts each node in the first batch after everything that it conflicts with.

use super::hazards::History;
use super::loops::{self, LoopBatches};
use super::touches::Touches;
use crate::graph::{Command, Graph};

/// The nodes of each batch. The first `fills` go as late as they can, so that what they clear
/// is alive no longer than it must be.
pub(super) fn order(graph: &Graph, touches: &Touches, fills: usize) -> (Vec<Vec<usize>>, Vec<LoopBatches>) {
    let mut history = History::new(&touches.kinds, touches.uses.len(), touches.all.iter().copied());
    let mut batches: Vec<Vec<usize>> = Vec::new();
    let (mut last_in_order, mut after_mark) = (0, 0);
    for (index, node) in graph.nodes.iter().enumerate() {
        let own = touches.of(index);
        let mut batch =
            own.clone().flat_map(|touch| history.conflicts(touch)).map(|(_, latest)| latest + 1).max().unwrap_or(0);
        batch = batch.max(after_mark);
        if let Command::Mark(_) = node.command {
            (batch, after_mark) = (batches.len(), batches.len() + 1);
        }
        if node.keeps_order {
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
    let loops = loops::find(graph, &batches);
    for fill in 0..fills {
        let needed_by = touches.of(fill).map(|touch| first_uses[touches.all[touch].space]).min().unwrap_or(0);
        let batch = needed_by.min(batches.len()).saturating_sub(1);
        // A loop would repeat it.
        let batch = loops.iter().rfind(|own| (own.begin..own.end).contains(&batch)).map_or(batch, |own| own.begin);
        let has_mark = loops.iter().any(|own| own.begin == batch || own.end == batch);
        let at = batches[batch].len() - usize::from(has_mark);
        batches[batch].insert(at, fill);
    }
    (batches, loops)
}

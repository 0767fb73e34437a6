//! Puts each node in the first batch after everything that it conflicts with.

use super::hazards::{History, touches};
use crate::graph::Graph;

/// The nodes of each batch, in the order in which they were added.
pub(super) fn order(graph: &Graph) -> Vec<Vec<usize>> {
    let mut history = History::new(graph.resources.len());
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        let touches = touches(graph, node, |resource| (resource, 0));
        let batch =
            touches.iter().flat_map(|touch| history.conflicts(touch)).flatten().max().map_or(0, |latest| latest + 1);
        for touch in &touches {
            history.record(touch, batch);
        }
        if batch == batches.len() {
            batches.push(Vec::new());
        }
        batches[batch].push(index);
    }
    batches
}

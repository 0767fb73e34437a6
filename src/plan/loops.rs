//! Where loops lie among the batches.

use std::ops::Range;

use crate::graph::{Command, Graph, Mark};

/// Each mark of a loop has a batch to itself, but for fills.
pub(crate) struct LoopBatches {
    pub begin: usize,
    /// One, or those of even and odd rounds.
    pub bodies: Vec<Range<usize>>,
    pub end: usize,
    /// The loops around it.
    pub depth: usize,
}

/// In the order in which they end, so an inner one comes before its outer one.
pub(super) fn find(graph: &Graph, batches: &[Vec<usize>]) -> Vec<LoopBatches> {
    let (mut open, mut loops) = (Vec::new(), Vec::new());
    for (batch, nodes) in batches.iter().enumerate() {
        let Some(Command::Mark(mark)) = nodes.last().map(|&node| &graph.nodes[node].command) else { continue };
        let mut marks = if let Mark::Begin(_) = mark { Vec::new() } else { open.pop().unwrap_or_default() };
        marks.push(batch);
        match mark {
            Mark::End => {
                let bodies = marks.windows(2).map(|pair| pair[0] + 1..pair[1]).collect();
                loops.push(LoopBatches { begin: marks[0], bodies, end: batch, depth: open.len() });
            }
            _ => open.push(marks),
        }
    }
    loops
}

/// For each batch, the number of loops whose rounds it is part of.
pub(super) fn depths(loops: &[LoopBatches], batches: usize) -> Vec<usize> {
    let mut depths = vec![0; batches];
    loops.iter().for_each(|own| depths[own.begin + 1..own.end].iter_mut().for_each(|depth| *depth += 1));
    depths
}

/// The batches in an order in which they may run, with each body twice. Any hazard between two rounds is also one between
/// two of those.
pub(super) fn unrolled(loops: &[LoopBatches], mut batches: Range<usize>, path: &mut Vec<usize>) {
    while let Some(batch) = batches.next() {
        path.push(batch);
        if let Some(own) = loops.iter().find(|own| own.begin == batch) {
            own.bodies.iter().chain(&own.bodies).for_each(|body| unrolled(loops, body.clone(), path));
            batches.start = own.end;
        }
    }
}

//! From tables to a graph's passes: flatten the expression into steps, order those into phases
//! and kernels, and add the passes.

mod columns;
mod counts;
mod emit;
mod expand;
mod filters;
mod inner;
mod kernel;
pub(super) mod memory;
pub(super) mod roots;
mod schedule;
mod sorts;

use std::collections::HashMap;
use std::sync::Arc;

use super::node::Node;
use super::shape::{Limit, Rows, Shape};
use super::step::{Pass, Step, Work};
use super::stored::Stored;
use super::vector::Vector;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::graph::{Elements, Graph, Range};

/// What the graph is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// One run on this device, whose results are kept.
    Evaluation(&'a Gpu),
    /// Any number of runs, as a part of a user's graph.
    Graph,
}

pub(super) struct Lowering<'a> {
    graph: &'a mut Graph,
    purpose: Purpose<'a>,
    steps: Vec<Step>,
    /// By the table's serial number.
    lowered: HashMap<u64, Lowered>,
    /// The steps that hold a GPU-side length, which are not fused. All of them hold the same.
    counts: HashMap<Limit, Vec<usize>>,
    /// The steps of masks as flags, by the length that they decide.
    flags: HashMap<Limit, usize>,
    /// The steps that a sort reads, by the step of its keys and whether it descends.
    keys: HashMap<(usize, bool), Vec<usize>>,
    /// The indices of the sorts whose columns move at several times, once they are known.
    orders: HashMap<(Pass, Vec<usize>), Option<Elements>>,
    /// The steps whose rows are wanted.
    roots: Vec<usize>,
    /// The words that the number of some rows must be written to.
    wanted_counts: Vec<(Rows, Range)>,
    /// What has been written of a user's views once all passes have run.
    written: Vec<Elements>,
    /// The bits of the steps that are flags.
    bits: HashMap<usize, Elements>,
    /// What an evaluation leaves in buffers of its own.
    results: Vec<(Arc<Node>, Vector)>,
}

#[derive(Clone, Copy)]
struct Lowered {
    step: usize,
    /// The step whose memory the table lies in, and how far into that it starts.
    origin: (usize, u64),
}

impl<'a> Lowering<'a> {
    pub fn new(graph: &'a mut Graph, purpose: Purpose<'a>) -> Self {
        Self {
            graph,
            purpose,
            steps: Vec::new(),
            lowered: HashMap::new(),
            counts: HashMap::new(),
            flags: HashMap::new(),
            keys: HashMap::new(),
            orders: HashMap::new(),
            roots: Vec::new(),
            wanted_counts: Vec::new(),
            written: Vec::new(),
            bits: HashMap::new(),
            results: Vec::new(),
        }
    }

    fn push(&mut self, work: Work, operands: Vec<usize>, shape: Shape) -> usize {
        self.steps.push(Step { work, operands, shape, stored: None });
        self.steps.len() - 1
    }

    /// Adds a pass with one output of each shape, and gives their steps.
    fn pass<const N: usize>(&mut self, pass: Pass, operands: Vec<usize>, shapes: [Shape; N]) -> [usize; N] {
        let first = self.push(Work::Pass(pass), operands, shapes[0]);
        std::array::from_fn(|nth| if nth == 0 { first } else { self.push(Work::Further, vec![first], shapes[nth]) })
    }

    fn given(&mut self, shape: Shape, stored: Stored) -> usize {
        self.steps.push(Step { work: Work::Given, operands: Vec::new(), shape, stored: Some(stored) });
        self.steps.len() - 1
    }

    /// Gives the step scratch memory, unless it has a place.
    fn make_room(&mut self, step: usize) -> Result<()> {
        let step = &mut self.steps[step];
        if step.stored.is_none() {
            step.stored = Some(Stored::transient(self.graph, step.shape.format, step.shape.rows.len)?);
        }
        Ok(())
    }

    /// Where the rows of a step are, once its passes have been added.
    fn place_of(&self, step: usize) -> &Stored {
        self.steps[step].stored.as_ref().expect("the schedule stores a step before any other pass reads it")
    }
}

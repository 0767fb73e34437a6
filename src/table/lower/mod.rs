//! From tables to a graph's passes: flatten the expression into steps, order those into phases
//! and kernels, and add the passes.

mod columns;
mod emit;
mod expand;
mod kernel;
pub(super) mod memory;
mod roots;
mod schedule;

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
    /// The steps that hold a GPU-side length, by its serial number. All of them hold the same.
    counts: HashMap<u64, Vec<usize>>,
    /// The steps that passes share, by the serial number of the length that they decide.
    keys: HashMap<u64, usize>,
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
            keys: HashMap::new(),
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

    /// The word that holds the length of `rows`, if only the GPU knows it.
    fn count_of(&self, rows: Rows) -> Option<Range> {
        rows.limit.map(|limit| match limit {
            Limit::Mask(serial) => {
                let mut places = self.counts[&serial].iter().filter_map(|&step| self.steps[step].stored.as_ref());
                places.find_map(|place| place.ranges().next()).expect("rows are counted before they are read")
            }
            Limit::Word(word) => word,
        })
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

//! Orders steps, and cuts those that fuse into kernels. Each step is computed in one place.

use std::collections::HashSet;

use crate::table::step::{Step, Work};

/// About the most scalar steps in one kernel. Drivers take far more than twice as long to compile
/// twice as many.
const MAX_COST: usize = 500;

/// Kernels, and then the steps that need their results whole.
#[derive(Default)]
pub(super) struct Phase {
    pub groups: Vec<Group>,
    /// Each is one step, or passes that are added as one operation.
    pub batches: Vec<Vec<usize>>,
}

/// Steps that are computed together, each after its operands.
pub(super) struct Group {
    pub steps: Vec<usize>,
    /// Those that something outside the group reads.
    pub outputs: Vec<usize>,
}

/// `bindings` is how many inputs and outputs one kernel can have.
pub(super) fn phases(steps: &[Step], roots: &[usize], bindings: usize) -> Vec<Phase> {
    let mut order = Order::new(steps);
    let mut phases = Vec::new();
    for waiting in by_depth(steps, roots) {
        let start = order.list.len();
        for &step in &waiting {
            steps[step].whole_operands().iter().for_each(|&operand| order.add(operand));
        }
        phases.push((start..order.list.len(), waiting.into_iter().filter(|&step| !steps[step].is_fused()).collect()));
    }
    let start = order.list.len();
    roots.iter().for_each(|&root| order.add(root));
    phases.push((start..order.list.len(), Vec::new()));

    let phase = |(mut places, whole_steps): (std::ops::Range<usize>, Vec<usize>)| {
        let mut groups = Vec::new();
        while !places.is_empty() {
            let end = order.cut(places.start, places.end, bindings);
            let members = order.list[places.start..end].to_vec();
            let outputs = members.iter().copied().filter(|&step| order.last_use[step] >= end).collect();
            groups.push(Group { steps: members, outputs });
            places.start = end;
        }
        Phase { groups, batches: batches(steps, whole_steps) }
    };
    phases.into_iter().map(phase).collect()
}

/// Puts together the passes that can share their work, as the columns under one mask share its scan.
fn batches(steps: &[Step], mut ready: Vec<usize>) -> Vec<Vec<usize>> {
    let key = |&step: &usize| {
        let Work::Pass(pass) = steps[step].work else { return None };
        Some((pass, &steps[step].operands[..pass.shared_operands()?]))
    };
    ready.sort_by_key(key);
    ready.chunk_by(|a, b| key(a).is_some() && key(a) == key(b)).map(<[_]>::to_vec).collect()
}

/// The steps that the roots need and that read an operand whole, by how many such reads lie
/// before them. Those of one depth are independent, so their operands can share kernels.
fn by_depth(steps: &[Step], roots: &[usize]) -> Vec<Vec<usize>> {
    let mut needed = vec![false; steps.len()];
    roots.iter().for_each(|&root| needed[root] = true);
    for (index, step) in steps.iter().enumerate().rev() {
        if needed[index] {
            step.operands.iter().for_each(|&operand| needed[operand] = true);
        }
    }
    let (mut depths, mut levels) = (Vec::with_capacity(steps.len()), Vec::<Vec<usize>>::new());
    for (index, step) in steps.iter().enumerate() {
        let of_rows = step.row_operands().iter().map(|&operand| depths[operand]);
        let depth = of_rows.chain(step.whole_operands().iter().map(|&operand| depths[operand] + 1)).max().unwrap_or(0);
        depths.push(depth);
        if needed[index] && !step.whole_operands().is_empty() {
            levels.resize_with(levels.len().max(depth), Vec::new);
            levels[depth - 1].push(index);
        }
    }
    levels
}

/// The fused steps, in the order in which they are computed.
struct Order<'a> {
    steps: &'a [Step],
    list: Vec<usize>,
    listed: Vec<bool>,
    /// For each step, the last place in the list that reads it. `usize::MAX` if it is read whole.
    last_use: Vec<usize>,
    /// For each step, the longest chain of operands below it.
    heights: Vec<usize>,
}

impl<'a> Order<'a> {
    fn new(steps: &'a [Step]) -> Self {
        let mut heights = Vec::with_capacity(steps.len());
        for step in steps {
            heights.push(step.row_operands().iter().map(|&operand| heights[operand] + 1).max().unwrap_or(0));
        }
        Self { steps, list: Vec::new(), listed: vec![false; steps.len()], last_use: vec![0; steps.len()], heights }
    }

    /// Lists `wanted`, which must end up in memory, after whatever it needs.
    fn add(&mut self, wanted: usize) {
        self.last_use[wanted] = usize::MAX;
        let mut stack = vec![(wanted, false)];
        while let Some((step, ready)) = stack.pop() {
            if self.listed[step] || !self.steps[step].is_fused() {
                continue;
            }
            let operands = self.steps[step].row_operands();
            if ready {
                for &operand in operands {
                    self.last_use[operand] = self.last_use[operand].max(self.list.len());
                }
                self.listed[step] = true;
                self.list.push(step);
                continue;
            }
            stack.push((step, true));
            let first = stack.len();
            stack.extend(operands.iter().rev().map(|&operand| (operand, false)));
            // The deepest operand goes first, so that few values wait while it is computed.
            stack[first..].sort_by_key(|&(operand, _)| self.heights[operand]);
        }
    }

    /// Where the longest kernel ends that starts at `start` and stays within the limits.
    fn cut(&self, start: usize, end: usize, bindings: usize) -> usize {
        let (mut inputs, mut input_bindings, mut cost) = (HashSet::new(), 0, 0);
        let (mut members, mut live) = (HashSet::new(), HashSet::new());
        let mut best = start + 1;
        for place in start..end {
            let step = &self.steps[self.list[place]];
            cost += step.cost(self.steps);
            input_bindings += usize::from(step.explain().is_some());
            for &operand in step.row_operands() {
                if members.contains(&operand) {
                    if self.last_use[operand] == place {
                        live.remove(&operand);
                    }
                } else if inputs.insert((operand, false)) {
                    cost += self.steps[operand].shape.format.size;
                    input_bindings += usize::from(!matches!(self.steps[operand].work, Work::Literal(_)));
                }
            }
            for &operand in step.whole_operands().iter().filter(|&&operand| inputs.insert((operand, true))) {
                // Its length takes a binding too, if only the GPU knows that.
                input_bindings += 1 + usize::from(self.steps[operand].shape.rows.limit.is_some());
            }
            if cost > MAX_COST || input_bindings >= bindings {
                break;
            }
            members.insert(self.list[place]);
            live.insert(self.list[place]);
            // Too many values may be waiting here, and yet fewer further on.
            if input_bindings + live.len() <= bindings {
                best = place + 1;
            }
        }
        best
    }
}

//! Judges a plan by comparing every access with every other. It shares no logic with the planner.

use crate::graph::{Clearing, Command, Mark, ResourceKind, Use};
use crate::plan::{Barrier, Home, Plan};

struct Access {
    node: usize,
    /// The position of its batch among those that run.
    batch: usize,
    /// The marks that have been passed.
    stretch: usize,
    resource: usize,
    /// The stretch again, if the resource ends with its round.
    life: usize,
    home: Home,
    /// All that its descriptor may cover, within its home.
    bytes: std::ops::Range<u64>,
    uses: Use,
}

/// The batches that run, each after so many marks, if every loop takes `rounds`. Loops must not nest.
fn run_of(plan: &Plan, rounds: usize) -> Vec<(usize, usize)> {
    let (mut run, mut bodies, mut stretch) = (Vec::new(), Vec::<Vec<usize>>::new(), 0);
    for (batch, own) in plan.batches.iter().enumerate() {
        let mark = own
            .nodes
            .iter()
            .find_map(|&node| if let Command::Mark(mark) = plan.graph.nodes[node].command { Some(mark) } else { None });
        if let Some(Mark::End) = mark {
            for body in std::mem::take(&mut bodies).iter().cycle().take(rounds) {
                stretch += 1;
                run.extend(body.iter().map(|&batch| (batch, stretch)));
            }
            stretch += 1;
        }
        match bodies.last_mut() {
            Some(body) => body.extend(mark.is_none().then_some(batch)),
            None => run.push((batch, stretch)),
        }
        if let Some(Mark::Begin(_) | Mark::Turn) = mark {
            bodies.push(Vec::new());
        }
    }
    run
}

fn accesses(plan: &Plan, run: &[(usize, usize)]) -> Vec<Access> {
    let alignment = plan.graph.capabilities().descriptor_alignment();
    let mut accesses = Vec::new();
    for (batch, &(own, stretch)) in run.iter().enumerate() {
        for &node in &plan.batches[own].nodes {
            // An update is a read and a write, which different barriers may order.
            let own = plan.graph.nodes[node].accesses.iter();
            for (range, uses) in own.flat_map(|access| access.uses.singles().map(|uses| (access.range, uses))) {
                let range = plan.graph.resolve(range);
                let (home, base) = plan.memory.places[range.resource.index].unwrap();
                let start = base + range.offset;
                let lead = match plan.graph.resources[range.resource.index].kind {
                    ResourceKind::Image(_) => 0,
                    ResourceKind::Import { .. } => start.min(alignment - 4),
                    _ => start % alignment,
                };
                accesses.push(Access {
                    node,
                    batch,
                    stretch,
                    life: if plan.graph.resources[range.resource.index].bodies > 0 { stretch } else { 0 },
                    resource: range.resource.index,
                    home,
                    bytes: start - lead..base + range.end(),
                    uses,
                });
            }
        }
    }
    accesses
}

/// Whether the stages of `mask` include that of `uses`.
fn has_stage(mask: Use, uses: Use) -> bool {
    let stages = [
        Use::COMPUTE | Use::COMPUTE_UNIFORM,
        Use::INDIRECT_COMMAND,
        Use::TRANSFER_READ | Use::TRANSFER_WRITE,
        Use::COLOR_ATTACHMENT,
        Use::FRAGMENT_SHADER_READ,
    ];
    stages.into_iter().any(|stage| stage.contains(uses) && !mask.only(stage).is_empty())
}

fn orders(barrier: &Barrier, earlier: Use, later: Use) -> bool {
    let executes = has_stage(barrier.waits_for, earlier) && has_stage(barrier.blocks, later);
    let publishes = barrier.makes_available.contains(earlier) && barrier.makes_visible.contains(later);
    executes && (publishes || !earlier.writes())
}

/// The first way in which running the plan could differ from running its nodes one by one.
pub fn find_hazard(plan: &Plan) -> Option<String> {
    let mut placed: Vec<_> = plan.batches.iter().flat_map(|batch| batch.nodes.iter().copied()).collect();
    placed.sort_unstable();
    if !placed.into_iter().eq(0..plan.graph.nodes.len()) {
        return Some("a node is missing, or runs twice".into());
    }
    let is_raw = |node: &&usize| matches!(plan.graph.nodes[**node].command, Command::Raw(_));
    if !plan.batches.iter().flat_map(|batch| &batch.nodes).filter(is_raw).is_sorted() {
        return Some("raw passes have changed their order".into());
    }
    let has_loop = plan.graph.nodes.iter().any(|node| matches!(node.command, Command::Mark(_)));
    (0..if has_loop { 6 } else { 1 }).find_map(|rounds| find_in_run(plan, &run_of(plan, rounds)))
}

fn find_in_run(plan: &Plan, run: &[(usize, usize)]) -> Option<String> {
    let accesses = accesses(plan, run);
    let lifetime = |of: &Access| {
        let batches = || {
            accesses
                .iter()
                .filter(|access| (access.resource, access.life) == (of.resource, of.life))
                .map(|access| access.batch)
        };
        (batches().min(), batches().max())
    };

    for earlier in &accesses {
        if let Home::Scratch(buffer) = earlier.home
            && (earlier.bytes.end > plan.memory.scratch[buffer]
                || plan.memory.scratch[buffer] > plan.graph.capabilities().buffer_bytes)
        {
            return Some(format!("node {} reaches past its scratch buffer, or that is too large", earlier.node));
        }
        let meets = |later: &&Access| {
            later.home == earlier.home && later.bytes.start < earlier.bytes.end && earlier.bytes.start < later.bytes.end
        };
        for later in accesses.iter().filter(meets) {
            let pair = || format!("nodes {} ({:?}) and {} ({:?})", earlier.node, earlier.uses, later.node, later.uses);
            if earlier.resource == later.resource {
                if (earlier.stretch, earlier.node) >= (later.stretch, later.node) {
                    continue;
                }
            } else if earlier.batch > later.batch {
                continue;
            } else if lifetime(earlier).1 >= lifetime(later).0 {
                return Some(format!("{} use transients that share memory while both are alive", pair()));
            }
            let conflicts = (earlier.uses | later.uses).writes();
            let mut between = (earlier.batch + 1..=later.batch).map(|batch| &plan.batches[run[batch].0].barrier);
            if conflicts && !between.any(|barrier| orders(barrier, earlier.uses, later.uses)) {
                return Some(format!("no barrier orders {}", pair()));
            }
        }
    }
    let is_repeated = |access: &&Access| plan.batches[run[access.batch].0].depth > 0;
    if accesses.iter().filter(is_repeated).any(|access| plan.graph.nodes[access.node].label == "clear/fill") {
        return Some("each round clears what only a run should".into());
    }
    find_uncleared(plan, &accesses)
}

/// Every byte of a zeroed transient that is used must have been written by the fill.
fn find_uncleared(plan: &Plan, accesses: &[Access]) -> Option<String> {
    let is_fill = |access: &&Access| plan.graph.nodes[access.node].label == "clear/fill";
    let zeroed = |access: &&Access| {
        matches!(plan.graph.resources[access.resource].kind, ResourceKind::Transient(Clearing::Always))
    };
    let mut fills: Vec<_> = accesses.iter().filter(is_fill).collect();
    fills.sort_by_key(|fill| fill.bytes.start);
    let is_cleared = |access: &Access| {
        let own = fills.iter().filter(|fill| fill.resource == access.resource);
        own.fold(
            access.bytes.start,
            |done, fill| if fill.bytes.start <= done { done.max(fill.bytes.end) } else { done },
        ) >= access.bytes.end
    };
    accesses
        .iter()
        .filter(zeroed)
        .find(|access| !is_cleared(access))
        .map(|access| format!("node {} uses zeroed memory that no fill clears", access.node))
}

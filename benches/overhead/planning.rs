//! How the time to plan a graph grows with its nodes.

use std::time::Duration;

use anyhow::{Result, ensure};
use ashsift::{Gpu, Graph, Plan, View};
use criterion::Criterion;

use crate::measure::{compare, timed};

const WORDS: usize = 64;

/// Adds this many nodes to a graph.
type Shape = fn(&mut Graph, usize) -> ashsift::Result<()>;

const SHAPES: [(&str, Shape); 4] = [
    ("a chain", chain),
    ("independent", independent),
    ("one shared input", shared_input),
    ("parts, then wholes", parts_then_wholes),
];

pub fn ratios(criterion: &mut Criterion, gpu: &Gpu) -> Result<Vec<String>> {
    let ratio = |(name, shape): (&str, Shape)| {
        let [large, small] = [10_000, 1000].map(|nodes| build(gpu, shape, nodes));
        let (large, small) = (large?, small?);
        let name = format!("plan 10,000 nodes ({name})");
        compare(criterion, (&name, &mut || time_plan(&large, 10_000)), ("1,000 nodes", &mut || time_plan(&small, 1000)))
    };
    SHAPES.into_iter().map(ratio).collect()
}

fn build(gpu: &Gpu, shape: Shape, nodes: usize) -> Result<Graph> {
    let mut graph = Graph::new("many", gpu.capabilities());
    shape(&mut graph, nodes)?;
    let planned = Plan::new(graph.clone())?.dispatches();
    ensure!(planned == nodes, "the graph has {planned} dispatches in place of {nodes}");
    Ok(graph)
}

/// The mean over 10,000 nodes in all, so that either size runs as long and is interrupted as often.
fn time_plan(graph: &Graph, nodes: u32) -> Result<Duration> {
    let runs = 10_000 / nodes;
    let times = (0..runs).map(|_| graph.clone()).map(|graph| timed(|| Ok(Plan::new(graph)?)));
    Ok(times.sum::<Result<Duration>>()? / runs)
}

/// Each node reads what the last one wrote, so there are as many batches, and scratch is reused.
fn chain(graph: &mut Graph, nodes: usize) -> ashsift::Result<()> {
    let mut last = graph.import::<u32>("first", WORDS)?.view();
    for _ in 0..nodes {
        let next = graph.transient("link", WORDS)?;
        graph.copy(std::mem::replace(&mut last, next.clone()), next)?;
    }
    Ok(())
}

/// One batch, in which all scratch is alive.
fn independent(graph: &mut Graph, nodes: usize) -> ashsift::Result<()> {
    (0..nodes).try_for_each(|_| {
        let source = graph.import::<u32>("source", WORDS)?;
        copy_to_scratch(graph, &source.view())
    })
}

fn shared_input(graph: &mut Graph, nodes: usize) -> ashsift::Result<()> {
    let source = graph.import::<u32>("source", WORDS)?.view();
    (0..nodes).try_for_each(|_| copy_to_scratch(graph, &source))
}

/// Half of the nodes each write a part of one buffer, and each of the others depends on them all.
fn parts_then_wholes(graph: &mut Graph, nodes: usize) -> ashsift::Result<()> {
    let whole = graph.transient::<u32>("whole", nodes / 2 * WORDS)?;
    (0..nodes / 2).try_for_each(|part| graph.fill(whole.slice(part * WORDS..(part + 1) * WORDS)?, 1))?;
    (0..nodes / 2).try_for_each(|_| copy_to_scratch(graph, &whole))
}

fn copy_to_scratch(graph: &mut Graph, source: &View<u32>) -> ashsift::Result<()> {
    let target = graph.transient("target", source.len())?;
    graph.copy(source, target)
}

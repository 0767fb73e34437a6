//! Runs tables as a graph of their own, and keeps the results.

use std::sync::Arc;

use super::format::{Format, Row};
use super::handle::Table;
use super::lower::memory::check_device;
use super::lower::{Lowering, Purpose};
use super::node::{Content, Node};
use super::vector::Vector;
use super::{describe, read};
use crate::error::{Error, Result};
use crate::exec::Program;
use crate::gpu::{BufferOptions, Gpu, lock};
use crate::graph::Graph;

/// # Evaluation
impl Table {
    /// Computes the table, unless that has been done, and gives its rows on the GPU. It is one
    /// graph and one submission, and blocks until that has ended.
    ///
    /// The result is a snapshot, which later changes to a borrowed buffer don't reach. A table
    /// that only lays rows over a buffer stays that buffer. A result is kept until the table is [destroyed](Self::destroy) or dropped, and so are the
    /// uploads of the CPU data that it needed. The tables in between are not: evaluate those that
    /// you will use again. A result can serve as a vertex buffer.
    ///
    /// # Errors
    /// If the table is ill-formed, or needs one that is destroyed, lies on another `Gpu` or stands
    /// on a graph's view. Also if there is work to do but no queue, or anything to compute but no
    /// `shaderc` feature. [`Error::Run`] if a sum overflows, or the starts of segments are wrong.
    pub fn evaluate(&self, gpu: &Gpu) -> Result<Vector> {
        self.evaluate_with(gpu, &BufferOptions::new())
    }

    /// Like [`evaluate`](Self::evaluate), with a name or further usages for the result.
    ///
    #[doc = example!(start)]
    /// use ashsift::{BufferOptions, BufferUsage};
    ///
    /// let options = BufferOptions::new().name("indices").usage(BufferUsage::INDEX);
    /// let indices = Table::sequence(6).cast(ElementType::U16).evaluate_with(&gpu, &options)?;
    /// assert_eq!(indices.name(), Some("indices"));
    #[doc = example!(end)]
    ///
    /// # Errors
    /// Also if the rows are already in a buffer that lacks those usages.
    pub fn evaluate_with(&self, gpu: &Gpu, options: &BufferOptions) -> Result<Vector> {
        Ok(evaluate(gpu, &[self.node()?], options)?.remove(0))
    }

    /// Evaluates several tables in one graph and one submission. What they share is computed once.
    ///
    #[doc = example!(start)]
    /// let x = Table::sequence(4) * 2;
    /// let (total, bounds) = (x.sum(), x.extent());
    /// Table::evaluate_all(&gpu, [&total, &bounds])?;
    /// assert_eq!((total.read::<i32>(..)?, bounds.read::<i32>(..)?), (vec![12], vec![0, 6]));
    #[doc = example!(end)]
    pub fn evaluate_all<'a>(gpu: &Gpu, tables: impl IntoIterator<Item = &'a Self>) -> Result<Vec<Vector>> {
        let nodes = tables.into_iter().map(Self::node).collect::<Result<Vec<_>>>()?;
        evaluate(gpu, &nodes, &BufferOptions::new())
    }

    /// Computes the table and [reads](Self::read) all its rows.
    ///
    /// If it is made from a borrowed buffer, nothing is kept, so each call gives the present
    /// values. Any other table cannot change, and stays [evaluated](Self::evaluate).
    pub fn to_vec<R: Row>(&self, gpu: &Gpu) -> Result<Vec<R>> {
        let node = self.node()?;
        node.shape.format.check_made_of(Format::of::<R>())?;
        let (owner, further) = node.owner();
        let table = match owner.content() {
            call @ (Content::Call(..) | Content::Inner(..)) if owner.follows_buffer() => {
                let twin = Content::Shared(Arc::new(Node::new(owner.shape, call)), further);
                Self::from_result(Ok(Node::new(node.shape, twin).laid_out(node.name.clone(), node.offset, node.stride)))
            }
            _ => self.clone(),
        };
        table.evaluate(gpu)?;
        table.read(..)
    }

    /// What [`evaluate`](Self::evaluate) gave.
    ///
    /// # Errors
    /// If the table has not been evaluated, or has been destroyed.
    pub fn vector(&self) -> Result<Vector> {
        let node = self.node()?;
        match node.content() {
            Content::Evaluated(vector) => Ok(vector),
            _ => Err(read::not_evaluated(node)),
        }
    }

    /// Lets go of the table's data now, for all its clones. Any later evaluation that needs it is
    /// an error. Tables that are already evaluated stay valid, and so do vectors and buffers that
    /// you hold.
    ///
    #[doc = example!(start)]
    /// let x = Table::sequence(3);
    /// let (done, pending) = (&x + 1, &x + 2);
    /// done.evaluate(&gpu)?;
    /// x.destroy();
    /// assert_eq!(done.read::<i32>(..)?, [1, 2, 3]);
    /// assert!(pending.evaluate(&gpu).is_err());
    #[doc = example!(end)]
    pub fn destroy(&self) {
        if let Ok(node) = &self.0 {
            node.destroy(describe::expression(node));
        }
    }
}

fn evaluate(gpu: &Gpu, nodes: &[&Arc<Node>], options: &BufferOptions) -> Result<Vec<Vector>> {
    let mut owners: Vec<_> = nodes.iter().map(|node| node.owner().0).collect();
    // Every thread locks in this order, so none waits for another in a circle.
    owners.sort_by_key(|owner| owner.serial);
    owners.dedup_by_key(|owner| owner.serial);
    let _alone: Vec<_> = owners.iter().map(|owner| lock(&owner.evaluating)).collect();

    let mut pending = Vec::new();
    for owner in &owners {
        match owner.content() {
            Content::Borrowed(vector) | Content::Evaluated(vector) => check_fits(owner, &vector, gpu, options)?,
            _ => pending.push(owner),
        }
    }
    if !pending.is_empty() {
        let name = options.name.as_deref().or(nodes[0].name.as_deref()).unwrap_or("table");
        for (node, vector) in run(gpu, name, &pending, options)? {
            // A table that was destroyed meanwhile stays so, which matters only if it was asked for.
            drop(settle(&node, vector));
        }
    }
    let result = |node: &&Arc<Node>| {
        let vector = match node.content() {
            Content::Evaluated(vector) => vector,
            _ => {
                let name = options.name.clone().or_else(|| node.name.clone());
                settle(node, Vector { name, ..read::stored_vector(node)? })?
            }
        };
        // Another thread may have uploaded it first, as an operand.
        check_fits(node, &vector, gpu, options)?;
        Ok(Vector { name: options.name.clone().or(vector.name), ..vector })
    };
    nodes.iter().map(result).collect()
}

fn settle(node: &Arc<Node>, vector: Vector) -> Result<Vector> {
    node.settle(vector, describe::expression(node)).ok_or_else(|| describe::destroyed(node))
}

/// Computes `roots`, and gives their vectors along with those of the CPU data that was uploaded.
fn run(gpu: &Gpu, name: &str, roots: &[&Arc<Node>], options: &BufferOptions) -> Result<Vec<(Arc<Node>, Vector)>> {
    let mut graph = Graph::new(name, gpu.capabilities());
    let results = graph.scope("evaluate", |graph| {
        let mut lowering = Lowering::new(graph, Purpose::Evaluation(gpu));
        // In the order of their serial numbers, a root comes before any that it is an operand of.
        for root in roots {
            lowering.keep(root, gpu, options)?;
        }
        lowering.finish()
    })?;
    Program::new(gpu, graph)?.job()?.run()?;
    Ok(results)
}

fn check_fits(node: &Node, vector: &Vector, gpu: &Gpu, options: &BufferOptions) -> Result<()> {
    check_device(node, vector, gpu)?;
    if !vector.chunks[0].storage.usage().contains(options.usage) {
        return Err(Error::invalid(format!(
            "the table {} is already in a buffer that lacks a usage that was asked for",
            describe::quoted(node)
        )));
    }
    Ok(())
}

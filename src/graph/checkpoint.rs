//! Going back to how a graph was.

use super::{Event, Graph};
use crate::error::{Error, Result};

/// The lengths of a graph's lists.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checkpoint {
    pub resources: usize,
    pub nodes: usize,
    pub events: usize,
    operations: usize,
    shaders: usize,
    declarations: usize,
    dispatches: usize,
    depth: usize,
}

impl Graph {
    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            resources: self.resources.len(),
            nodes: self.nodes.len(),
            events: self.events.len(),
            operations: self.operations.len(),
            shaders: self.shaders.len(),
            declarations: self.declarations.len(),
            dispatches: self.dispatches,
            depth: self.open.len(),
        }
    }

    pub(crate) fn undo(&mut self, to: Checkpoint) {
        self.resources.truncate(to.resources);
        self.nodes.truncate(to.nodes);
        self.events.truncate(to.events);
        self.operations.truncate(to.operations);
        for (_, shader) in self.shaders.drain(to.shaders.min(self.shaders.len())..) {
            self.known_shaders.remove(&shader);
        }
        self.declarations.truncate(to.declarations);
        self.dispatches = to.dispatches;
    }

    /// Puts the nodes that `build` adds before the node `at`.
    pub(crate) fn inserting(&mut self, at: usize, build: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let earlier = self.nodes.len();
        build(self)?;
        self.nodes[at..].rotate_left(earlier - at);
        Ok(())
    }

    /// Checks that a user's closure has left this graph in its place.
    pub(super) fn check_kept(&self, since: Checkpoint) -> Result<()> {
        let now = self.checkpoint();
        if now.depth == since.depth
            && now.resources >= since.resources
            && now.nodes >= since.nodes
            && now.events >= since.events
        {
            return Ok(());
        }
        Err(Error::invalid("the body replaced the graph that it was given"))
    }

    /// An operation that puts another graph in this one's place and then fails is undone in the
    /// wrong graph, which can leave nodes without their resources.
    pub(crate) fn check_whole(&self) -> Result<()> {
        let touched = self.nodes.iter().flat_map(|node| &node.accesses).map(|access| access.range.resource);
        let declared = self.declarations.iter().map(|declaration| declaration.0);
        let mut ids = touched.chain(declared).chain(self.events.iter().flat_map(Event::resources));
        if ids.all(|id| self.find(id).is_some()) && self.nodes.iter().all(|node| node.operation < self.operations.len())
        {
            return Ok(());
        }
        Err(Error::invalid("an operation replaced the graph that it was added to, and then failed").at(&self.name))
    }
}

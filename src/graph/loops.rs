//! How a loop lies in a graph: its bodies are ordinary nodes, between marks.
//!
//! A loop that swaps views has one body for its even rounds, and one for its odd ones.

use std::collections::HashMap;

use super::{Access, Checkpoint, Clearing, Command, Dispatches, Event, Graph, Groups, Placement, Pushed, Range};
use super::{RangeAccess, ResourceKind, TRANSIENT_ALIGNMENT, Use, Via};
use crate::error::{Error, Result};

/// Keeps the threads that empty a table within lavapipe's limit on loop turns.
const MOST_TABLE_BYTES: u64 = 16 << 20;

/// Nothing is moved across one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mark {
    Begin(Loop),
    /// Between two bodies.
    Turn,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub bound: Bound,
    /// If it can end early, the word that is 0 once it has, and one of the host's to copy that to.
    pub going: Option<[Range; 2]>,
}

/// The rounds that are recorded.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bound {
    Fixed(u32),
    Parameter(Range),
}

impl Graph {
    pub(crate) fn add_mark(&mut self, mark: Mark) {
        let mut accesses = Vec::new();
        if let Mark::Begin(Loop { bound: Bound::Parameter(range), .. }) = mark {
            accesses.push(RangeAccess { range, uses: Access::Uniform.uses(), via: Via::Offset });
        }
        self.add_node("rounds", accesses, Command::Mark(mark));
    }

    /// Adds a body, which may never run. The transients that it declares start afresh in each round, and end with it.
    pub(crate) fn body(&mut self, build: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.checkpoint();
        self.events.push(Event::Enter);
        build(self)?;
        self.check_kept(start)?;
        self.events.push(Event::Leave);
        self.add_fills(start, true)?;
        for resource in &mut self.resources[start.resources..] {
            match resource.kind {
                ResourceKind::Transient(Clearing::PerRun) => {}
                ResourceKind::Transient(_) => {
                    (resource.kind, resource.bodies) = (ResourceKind::Transient(Clearing::Never), resource.bodies + 1)
                }
                ResourceKind::Import { preset: None }
                | ResourceKind::Image(_)
                | ResourceKind::Parameter { initial: None }
                | ResourceKind::Readout => {
                    return Err(Error::invalid(format!(
                        "the body declares {:?}; declare it outside the loop",
                        resource.name
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A count that one round changes is another in the next, so the bodies since `start` must expect that from the first.
    pub(crate) fn close_bodies(&mut self, start: Checkpoint) {
        let changes = self.events[start.events..].iter().filter(|event| matches!(event, Event::Change(_)));
        let changes: Vec<_> = changes.cloned().collect();
        self.events.splice(start.events..start.events, changes);
    }

    /// Makes every dispatch since `start` indirect, from commands at the end of `table`, which grows to hold them. Gives the
    /// words that must follow its old end. The rest is for commands that the nodes write themselves.
    pub(crate) fn gather_commands(&mut self, start: Checkpoint, table: &mut Range) -> Result<Vec<u32>> {
        let (mut words, mut known, mut written) = (Vec::new(), HashMap::new(), Vec::new());
        for node in &mut self.nodes[start.nodes..] {
            let Dispatches { dispatches, .. } = match &mut node.command {
                Command::Shader(own) => own,
                Command::Mark(_) => continue,
                Command::Raw(_) => {
                    return Err(Error::invalid(format!(
                        "{:?} is a raw pass, which the GPU cannot skip, so its loop cannot end early",
                        node.label
                    )));
                }
            };
            for dispatch in dispatches {
                match dispatch.groups {
                    Groups::Indirect(command) => written.push(command),
                    Groups::Direct(groups) => {
                        let range = *known.entry(groups).or_insert_with(|| {
                            words.extend(groups);
                            table.bytes += 12;
                            Range { offset: table.bytes - 12, bytes: 12, ..*table }
                        });
                        dispatch.groups = Groups::Indirect(range);
                        node.accesses.push(RangeAccess { range, uses: Use::INDIRECT_COMMAND, via: Via::Offset });
                    }
                }
            }
        }
        for command in written {
            let home = self.resolve(command).resource;
            if home != table.resource {
                debug_assert!(home.index >= start.resources, "an operation dispatches only from its own scratch");
                let (resource, offset) =
                    (&mut self.resources[home.index], table.bytes.next_multiple_of(TRANSIENT_ALIGNMENT));
                resource.placement = Placement::Within(table.resource, offset);
                table.bytes = offset + resource.bytes;
            }
        }
        let limit = MOST_TABLE_BYTES.min(self.capabilities.window_bytes());
        if table.bytes > limit {
            return Err(Error::too_large(format!(
                "the body's indirect commands take {} bytes, but may take {limit}; use fewer chunks or operations",
                table.bytes
            )));
        }
        self.resources[table.resource.index].bytes = table.bytes;
        Ok(words)
    }

    /// Gives the last push constant of the last node the value that `parameter` has when it is recorded.
    pub(crate) fn push_parameter(&mut self, parameter: Range) {
        if let Some(Command::Shader(own)) = self.nodes.last_mut().map(|node| &mut node.command) {
            for dispatch in &mut own.dispatches {
                let pushed = vec![(dispatch.push.len() - 1, Pushed::Parameter(parameter))];
                dispatch.extras = Some(super::Extras { pushed, ..Default::default() }.into());
            }
        }
    }
}

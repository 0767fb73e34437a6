//! How an operation adds passes, and chooses among its ways of doing so.

use std::any::Any;
use std::sync::Arc;

use super::{Command, Dispatch, Dispatches, Extras, Graph, Launch, Node, Piece, Range, RangeAccess, Shader};
use crate::error::{Error, Result};
use crate::tuning::Tuning;

/// The most dispatches in one graph. Each takes a descriptor set in every job.
const MAX_DISPATCHES: u64 = 1_000_000;

/// A shader with its constants. `build.rs` makes one for each shader in `glsl/`.
pub(crate) trait Variant {
    /// What each of its dispatches is given.
    type Call: Into<Values>;

    fn shader(self, tuning: &Tuning) -> Shader;
}

/// A call, as lists in the order of its shader's declarations.
#[derive(Default)]
pub(crate) struct Values {
    /// For each binding after the limit's.
    pub ranges: Vec<Option<Range>>,
    pub push: Vec<u32>,
    pub options: Vec<bool>,
    pub extras: Option<Arc<Extras>>,
}

/// A shader that is generated at run time.
impl Variant for Shader {
    type Call = Values;

    fn shader(self, _: &Tuning) -> Shader {
        self
    }
}

impl Graph {
    /// Adds a pass to the open operation. The calls' writes must be disjoint or atomic.
    pub(crate) fn add_pass<V: Variant>(
        &mut self,
        name: &str,
        variant: V,
        calls: impl IntoIterator<Item = (Launch, V::Call)>,
    ) -> Result<()> {
        let shader = variant.shader(&self.tuning);
        let calls = calls.into_iter().take(if self.is_rehearsing { 0 } else { usize::MAX });
        let dispatches = calls.filter_map(|(launch, call)| launch.dispatch(&shader, call.into())).collect();
        self.add_dispatches(name, shader, dispatches)
    }

    /// The same with a dispatch for each launch and each of the [`windows`](super::windows) that it may reach.
    pub(crate) fn add_windowed_pass<V: Variant>(
        &mut self,
        name: &str,
        variant: V,
        launches: &[Launch],
        windows: &[Piece],
        call: impl Fn(&Piece, &Piece) -> V::Call,
    ) -> Result<()> {
        self.check_dispatches(launches.len() as u64 * windows.len() as u64)?;
        let pairs = launches.iter().flat_map(|launch| windows.iter().map(move |window| (launch, window)));
        self.add_pass(name, variant, pairs.map(|(launch, window)| (*launch, call(&launch.piece, window))))
    }

    /// Adds a node. Even if there is no dispatch, the program creates the shader's pipeline.
    pub(crate) fn add_dispatches(&mut self, name: &str, shader: Shader, mut dispatches: Vec<Dispatch>) -> Result<()> {
        let crosses = |dispatch: &mut Dispatch| dispatch.ranges.iter().flatten().any(|own| self.crosses_seam(own));
        for dispatch in dispatches.extract_if(.., crosses).collect::<Vec<_>>() {
            self.add_across_seams(name, shader.clone(), dispatch)?;
        }
        let shader = self.share(name, shader);
        if dispatches.is_empty() || self.is_rehearsing {
            return Ok(());
        }
        self.check_dispatches(dispatches.len() as u64)?;
        self.dispatches += dispatches.len();
        let dispatches = Dispatches { shader, dispatches };
        self.add_node(name, dispatches.accesses(), Command::Shader(dispatches));
        Ok(())
    }

    /// Adds a node of the host's own commands.
    pub(crate) fn add_raw(&mut self, accesses: Vec<RangeAccess>, commands: Arc<dyn Any + Send + Sync>) {
        self.add_node("raw", accesses, Command::Raw(commands));
    }

    pub(super) fn add_node(&mut self, name: &str, accesses: Vec<RangeAccess>, command: Command) {
        if self.open.is_empty() {
            // `Operation::add_to` was called directly, and every node's time must go to an operation.
            self.operations.push(name.to_owned());
        }
        let (operation, keeps_order) = (self.operations.len() - 1, matches!(command, Command::Raw(_)));
        self.nodes.push(Node { label: self.path(name), operation, accesses, keeps_order, command, grid: None });
    }

    /// Checks that the graph has room for `more` dispatches, before any time goes into making them.
    pub(crate) fn check_dispatches(&self, more: u64) -> Result<()> {
        let needed = more.saturating_add(self.dispatches as u64);
        if needed <= MAX_DISPATCHES {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "the graph would have {needed} dispatches or more, but one holds at most {MAX_DISPATCHES}; \
             use fewer chunks or elements, or build it for the Gpu's own capabilities"
        )))
    }

    /// Runs `build` if `condition` holds, and otherwise *rehearses* it: it runs on no elements, and
    /// leaves only its shaders. Whatever depends on a length goes through here, so that the same
    /// graph at another size finds all its pipelines in the cache.
    pub(crate) fn when<R>(&mut self, condition: bool, build: impl FnOnce(&mut Self) -> Result<R>) -> Result<Option<R>> {
        Self::when_in(self, |graph| graph, condition, build)
    }

    /// The same for what holds a graph.
    pub(crate) fn when_in<O, R>(
        owner: &mut O,
        graph_of: fn(&mut O) -> &mut Self,
        condition: bool,
        build: impl FnOnce(&mut O) -> Result<R>,
    ) -> Result<Option<R>> {
        if condition {
            return build(owner).map(Some);
        }
        let graph = graph_of(owner);
        let (resources, events) = (graph.resources.len(), graph.events.len());
        let was_rehearsing = std::mem::replace(&mut graph.is_rehearsing, true);
        let rehearsed = build(owner);
        let graph = graph_of(owner);
        graph.is_rehearsing = was_rehearsing;
        graph.resources.truncate(resources);
        graph.events.truncate(events);
        rehearsed.map(|_| None)
    }

    /// Runs `build` for the `chosen` way, and [rehearses](Self::when) the other `ways`.
    pub(crate) fn choose<W: Copy + PartialEq, R>(
        &mut self,
        ways: impl IntoIterator<Item = W>,
        chosen: W,
        mut build: impl FnMut(&mut Self, W) -> Result<R>,
    ) -> Result<R> {
        for way in ways.into_iter().filter(|way| *way != chosen) {
            self.when(false, |graph| build(graph, way))?;
        }
        build(self, chosen)
    }

    fn share(&mut self, name: &str, shader: Shader) -> Arc<Shader> {
        if let Some(known) = self.known_shaders.get(&shader) {
            return known.clone();
        }
        let shader = Arc::new(shader);
        self.known_shaders.insert(shader.clone());
        self.shaders.push((self.path(name), shader.clone()));
        shader
    }
}

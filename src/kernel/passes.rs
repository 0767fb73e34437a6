//! Turns a kernel into nodes: its own pass, and copies around it for views that it cannot bind.

use std::sync::Arc;

use super::alarms::{self, Alarms};
use super::argument::{Argument, Mode, Role};
use super::generate::{self, Alarm, Frame};
use super::grid::{Kernel, Workgroup};
use super::group_frame::Groups;
use super::includes::Includes;
use super::log::Log;
use super::patch_frame::{PATCH_ROWS, Patches};
use super::review::Review;
use super::selection_frame::Selecting;
use super::shape::Sides;
use super::tile::{MAX_ROWS, Tile};
use super::{debug_calls, resolve, text};
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::graph::{Arguments, Clearing, Elements, Extent, Glsl, Graph, Operation, REACHED, Range, STATUS_WORDS};
use crate::graph::{Spread, Tiling};

const MAX_TEXT_BYTES: usize = 256 << 10;

impl Operation for Kernel {
    fn name(&self) -> &str {
        &self.name
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        Checked::new(self, graph)?.add(graph, None)
    }
}

fn with_includes(kernel: &Kernel) -> Result<Kernel> {
    let mut includes = Includes { resolver: kernel.resolver.as_ref(), files: Vec::new() };
    let (functions, body) =
        (includes.follow("functions", &kernel.functions, false)?, includes.follow("body", &kernel.body, false)?);
    Ok(Kernel { functions, body, files: includes.files, ..kernel.clone() })
}

/// A kernel whose arguments suit it and the graph.
pub(super) struct Checked {
    pub kernel: Kernel,
    pub arguments: Vec<Argument>,
    pub limit: Option<Range>,
    grid: Sides,
    groups: Option<Groups>,
}

impl Checked {
    pub fn new(kernel: &Kernel, graph: &mut Graph) -> Result<Self> {
        let kernel = Kernel { arguments: resolve::typed(kernel)?, ..with_includes(kernel)? };
        check_texts(&kernel)?;
        let capabilities = graph.capabilities();
        let grid = kernel.grid.sides("the grid")?;
        let groups = kernel.workgroup.map(|workgroup| groups_of(grid, workgroup, &capabilities)).transpose()?;
        let arguments = resolve::arguments(&kernel, grid, &capabilities)?;
        let limit = check_together(graph, &kernel, &arguments)?;
        Ok(Self { kernel, arguments, limit, grid, groups })
    }

    /// Whether it writes anything besides its arguments' views, be it only a message.
    pub fn has_effects(&self, graph: &Graph) -> bool {
        let is_silent = debug_calls::rewritten(&self.kernel, graph.is_debug).is_ok_and(|(_, log)| log.is_empty());
        self.kernel.writes_elsewhere() || Alarms::of(&self.kernel, &graph.capabilities()).any() || !is_silent
    }

    /// With `selecting`, it is a predicate that also moves what it keeps.
    pub fn add(&self, graph: &mut Graph, selecting: Option<&Selecting>) -> Result<()> {
        let (&Self { ref kernel, limit, grid, groups, .. }, capabilities) = (self, graph.capabilities());
        let mut arguments = self.arguments.clone();
        let mut copies_back = Vec::new();
        for argument in &mut arguments {
            copies_back.extend(make_bindable(graph, argument, limit)?);
        }

        let alarms = Alarms::of(kernel, &capabilities);
        let (kernel, log) = &debug_calls::rewritten(kernel, graph.is_debug)?;
        let cells = groups.map_or(grid, |own| own.threads());
        let status = (alarms.any() || !log.is_empty()).then(|| add_status(graph, log, cells)).transpose()?;
        let is_in_rows = kernel.images.is_empty()
            || limit.is_some()
            || arguments.iter().any(|own| matches!(own.role, Role::Cell(_)));
        // Each cell must get the whole of a thread's budget for loops.
        let most_rows = if alarms.loops {
            1
        } else if is_in_rows {
            MAX_ROWS
        } else if capabilities.tuning().grid.unrolled {
            PATCH_ROWS
        } else {
            1
        };
        let tile = Tile::new(&capabilities, &arguments, grid.cells, most_rows);
        let (frame, tile, len) = match (groups, selecting) {
            (_, Some(own)) => {
                (Frame::Selection(grid, own), Tile::of_selection(own.selection, grid.cells, tile), grid.cells)
            }
            (Some(groups), _) => (
                Frame::Groups(groups),
                Tile::of_group(&capabilities, groups.size.cells, groups.unit),
                grid.cells * groups.unit,
            ),
            _ if is_in_rows => (Frame::Cells(grid), tile, grid.cells),
            _ => {
                let patches = Patches::new(grid, tile);
                (Frame::Patches(patches), Tile { cells: 1, ..tile }, patches.len())
            }
        };
        let extent = Extent { len, limit };
        let generate = |alarm| generate::source(kernel, &arguments, frame, extent, tile, (alarms, log, alarm));
        let (mut source, files, mut interface) = generate(status.map_or(Alarm::None, Alarm::Status));
        let in_place_of_count = status.filter(|_| !interface.fits());
        if let Some(status) = in_place_of_count {
            (source, _, interface) = generate(Alarm::InPlaceOfCount);
            let spare = Elements::of(status.words(STATUS_WORDS as u32 - 1, 1), 4);
            extent.limit.map_or(Ok(()), |count| copy(graph, &Elements::of(count, 4), &spare))?;
        }
        let review = Review {
            arguments: arguments.iter().map(|argument| (argument.name.clone(), argument.role.clone())).collect(),
            images: kernel.images.clone(),
            threads: groups.map(|own| own.size.cells),
            selects: selecting.is_some(),
            texts: kernel.texts().into_iter().map(|(what, own)| (what.to_owned(), own.to_owned())).collect(),
        };
        let shader =
            interface.shader(Glsl::kernel(source, files, move |source, compiled| review.finish(source, compiled)))?;
        shader.check_images(&capabilities)?;
        let own = arguments.iter().filter(|argument| matches!(argument.role, Role::Cell(_)) && frame.binds(argument));
        let tiling = Tiling::new(graph, &own.map(|own| &own.view).collect::<Vec<_>>(), extent, tile.cells)?;
        let board = selecting.map_or(Ok(None), |own| own.selection.board(graph, &tiling))?;
        let spilled = interface.spill(graph, &tiling.pieces)?;
        let writes_elsewhere = kernel.writes_elsewhere() || log.has_calls();
        let has_effect =
            grid.cells > 0 && (writes_elsewhere || arguments.iter().any(|own| own.is_written() && own.view.len() > 0));
        // A selection of nothing still has a count.
        let launches = tiling.launches(graph, Spread::EVEN)?.into_iter().filter(|_| has_effect || selecting.is_some());
        let launches =
            launches.map(|launch| in_place_of_count.map_or(launch, |status| launch.with_first_binding(status)));
        let first_node = graph.nodes.len();
        graph.add_pass(
            if groups.is_some() { "groups" } else { "cells" },
            shader,
            launches.map(|launch| (launch, interface.call(&launch.piece, spilled.as_ref(), board))),
        )?;
        if let Some(node) = graph.nodes[first_node..].last_mut() {
            node.grid = Some(cells.sides);
        }

        copies_back.iter().try_for_each(|[staged, view]| copy(graph, staged, view))
    }
}

fn add_status(graph: &mut Graph, log: &Log, cells: Sides) -> Result<Range> {
    let [own, read] = [log.clone(), log.clone()];
    let explain = move |numbers| alarms::explain(numbers, &own, cells);
    if log.is_empty() {
        return graph.status(explain);
    }
    let read = Arc::new(move |kernel: &str, words: &[u32], messages: &mut _| read.read(kernel, words, messages));
    graph.logged_status(log.words() as u32, format!("{log:?} {cells}"), Arc::new(explain), read)
}

fn groups_of(groups: Sides, workgroup: Workgroup, capabilities: &Capabilities) -> Result<Groups> {
    let size = workgroup.size.sides("the workgroup")?;
    let (threads, limit) = (size.cells, capabilities.invocations);
    if threads == 0 {
        return Err(Error::invalid("the workgroup has 0 threads"));
    }
    if threads > limit {
        return Err(Error::too_large(format!("the workgroup has {threads} threads, but the device allows {limit}")));
    }
    if groups.cells.checked_mul(threads).is_none() {
        let (count, most) = (groups.cells, u32::MAX);
        return Err(Error::too_large(format!(
            "there are {count} groups of {threads} threads, but there may be at most {most} threads in all"
        )));
    }
    Ok(Groups { groups, size, unit: if workgroup.counts_threads { threads } else { 1 } })
}

fn check_texts(kernel: &Kernel) -> Result<()> {
    let texts = kernel.texts();
    let bytes: usize = texts.iter().map(|(_, own)| own.len()).sum();
    if bytes > MAX_TEXT_BYTES {
        return Err(Error::too_large(format!(
            "the body and the functions have {bytes} bytes with what they include, but may have {MAX_TEXT_BYTES}; pass data as an array"
        )));
    }
    let has = |test: fn(&str) -> bool| texts.iter().any(|(_, own)| test(own));
    if has(text::may_name_a_case) && has(|own| text::tokens(own).any(|(_, token)| token == "constant_id")) {
        return Err(Error::invalid(
            "with names in case labels, the GLSL cannot have a constant_id; use Kernel::constant",
        ));
    }
    Ok(())
}

/// Checks the views against the graph and each other, and gives the count that limits the grid.
fn check_together(graph: &mut Graph, kernel: &Kernel, arguments: &[Argument]) -> Result<Option<Range>> {
    let mut views = arguments.iter().map(|own| &own.view).chain(kernel.reached.iter().map(|own| &own.view));
    views.try_for_each(|view| graph.adopt(view))?;
    let mut together = Arguments::new(graph);
    if let Some(count) = &kernel.count {
        together.touch("the grid", &Elements::from_runs(32, []).limited_by(count)?, false)?;
    }
    for argument in arguments {
        let mut view = if argument.is_packed() { words_of(argument)? } else { argument.view.clone() };
        if let Role::Array(_) = argument.role
            && let Some(count) = view.limit.take()
        {
            together.source("an array's GPU-side length", &Elements::of(count, 4))?;
        }
        together.touch(&argument.name, &view, argument.is_written())?;

        // A limit counts cells, whatever their channels.
        match (&argument.role, argument.cells()) {
            (Role::Cell(Mode::Output), Some(cells)) => together.writes_each(&cells),
            (Role::Cell(Mode::Output), None) => {}
            (Role::Cell(_), Some(cells)) => together.reads_each(&cells),
            // Even an output's atomics read.
            _ => together.reads(&argument.view),
        }
    }
    for image in &kernel.images {
        together.opaque(&image.name, &image.view.elements(), image.access.uses())?;
    }
    for own in &kernel.reached {
        own.view
            .limit
            .map_or(Ok(()), |count| together.source("an address's GPU-side length", &Elements::of(count, 4)))?;
        together.opaque(own.name.as_deref().unwrap_or(REACHED), &own.view, own.access.uses())?;
    }
    let limit = together.finish()?.limit;
    kernel.reached.iter().try_for_each(|own| graph.check_addressed(own.name.as_deref(), &own.view))?;
    Ok(limit)
}

/// The words of packed flags, each once. Chunks may share a word, because partial words are
/// written with atomics, but not a bit.
fn words_of(flags: &Argument) -> Result<Elements> {
    let mut spans = flags.view.spans.to_vec();
    spans.sort_by_key(|span| (span.resource, span.bit_offset));
    let mut runs = Vec::new();
    let mut reached = None;
    for span in spans {
        let from = reached.filter(|&(resource, _)| resource == span.resource).map_or(0, |(_, bit)| bit);
        if span.bit_offset < from && flags.is_written() {
            let (name, bit) = (&flags.name, span.bit_offset);
            return Err(Error::invalid(format!("{name:?} is written, but overlaps itself at bit {bit}")));
        }
        let end = from.max(span.bit_offset + u64::from(span.len));
        let first_word = from.div_ceil(32).max(span.bit_offset / 32);
        runs.push((span.resource, first_word * 32, (end.div_ceil(32) - first_word) as u32));
        reached = Some((span.resource, end));
    }
    Ok(Elements { limit: flags.view.limit, ..Elements::from_runs(32, runs) })
}

/// Makes the view one of whole cells, and of one span unless it can be cut into pieces. If its
/// chunks forbid that, a transient stands in, and this returns the copy that must follow.
fn make_bindable(graph: &mut Graph, argument: &mut Argument, limit: Option<Range>) -> Result<Option<[Elements; 2]>> {
    if argument.is_packed() || matches!(argument.role, Role::Constant(_)) {
        return Ok(None);
    }
    if argument.channels() > 1 {
        // At another size, the view may be a transient that is cut within a cell.
        graph.when(false, |graph| copy(graph, &argument.view, &argument.view))?;
    }
    if let Some(cells) = argument.cells()
        && (matches!(argument.role, Role::Cell(_)) || !cells.is_chunked())
    {
        argument.view = cells;
        return Ok(None);
    }

    let len = argument.view.len() / argument.channels();
    let cells = graph.transient_elements(&argument.name, argument.bytes as u32, len, Clearing::Never)?;
    let (view, staged) = (argument.view.clone(), cells.recut(argument.view.bits)?);
    let is_overwritten = argument.role == Role::Cell(Mode::Output) && limit.is_none();
    if !is_overwritten {
        copy(graph, &view, &staged)?;
    }
    argument.view = Elements { limit: view.limit, ..cells };
    Ok(argument.is_written().then_some([staged, view]))
}

/// Only the one of the two that is the user's can have a limit.
fn copy(graph: &mut Graph, source: &Elements, target: &Elements) -> Result<()> {
    graph.copy_elements(source, target, Extent { len: source.len(), limit: source.limit.or(target.limit) }, None)
}

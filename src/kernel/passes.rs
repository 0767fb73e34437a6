//! Turns a kernel into nodes: its own pass, and copies around it for views that it cannot bind.

use super::argument::{Argument, Mode, Role};
use super::grid::Kernel;
use super::tile::Tile;
use super::{generate, resolve};
use crate::error::{Error, Result};
use crate::graph::{Arguments, Elements, Extent, Graph, Operation, Range, Spread, Tiling};

impl Operation for Kernel {
    fn name(&self) -> &str {
        &self.name
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        add(self, graph)
    }
}

fn add(kernel: &Kernel, graph: &mut Graph) -> Result<()> {
    check_text("body", &kernel.body)?;
    check_text("functions", &kernel.functions)?;
    let capabilities = graph.capabilities();
    let grid = kernel.grid.sides("the grid")?;
    let mut arguments = resolve::arguments(kernel, grid, &capabilities)?;
    let extent = Extent { len: grid.cells, limit: check_together(graph, kernel, &arguments)? };

    let mut copies_back = Vec::new();
    for argument in &mut arguments {
        copies_back.extend(make_bindable(graph, argument, extent)?);
    }

    let tile = Tile::new(&capabilities, &arguments, grid.cells);
    let (code, interface) = generate::source(kernel, &arguments, grid, extent, tile);
    let shader = interface.shader(code)?;
    let own = arguments.iter().filter(|argument| matches!(argument.role, Role::Cell(_)));
    let tiling = Tiling::new(graph, &own.map(|own| &own.view).collect::<Vec<_>>(), extent, tile.cells)?;
    let spilled = interface.spill(graph, &tiling.pieces)?;
    let has_effect = grid.cells > 0 && arguments.iter().any(|own| own.is_written() && own.view.len() > 0);
    let launches = tiling.launches(graph, Spread::EVEN)?.into_iter().filter(|_| has_effect);
    graph.add_pass(
        "cells",
        shader,
        launches.map(|launch| (launch, interface.call(&launch.piece, spilled.as_ref()))),
    )?;

    copies_back.iter().try_for_each(|[staged, view]| copy(graph, staged, view))
}

fn check_text(what: &str, text: &str) -> Result<()> {
    match text.lines().position(|line| line.contains('\0')) {
        Some(line) => Err(Error::invalid(format!("line {} of the {what} holds a NUL character", line + 1))),
        None => Ok(()),
    }
}

/// Checks the views against the graph and each other, and gives the count that limits the grid.
fn check_together(graph: &Graph, kernel: &Kernel, arguments: &[Argument]) -> Result<Option<Range>> {
    let mut together = Arguments::new(graph);
    if let Some(count) = &kernel.count {
        together.touch("the grid", &Elements::from_runs(32, []).limited_by(count)?, false)?;
    }
    for argument in arguments {
        let mut view = if argument.is_packed() { words_of(argument)? } else { argument.view.clone() };
        if let Role::Array(_) = argument.role
            && let Some(count) = view.limit.take()
        {
            together.touch("an array's GPU-side length", &Elements::of(count, 4), false)?;
        }
        together.touch(&argument.name, &view, argument.is_written())?;
    }
    Ok(together.finish()?.limit)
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
fn make_bindable(graph: &mut Graph, argument: &mut Argument, extent: Extent) -> Result<Option<[Elements; 2]>> {
    if argument.is_packed() || matches!(argument.role, Role::Constant(_)) {
        return Ok(None);
    }
    if argument.channels() > 1 {
        // At another size, the view may be a transient that is cut within a cell.
        graph.when(false, |graph| copy(graph, &argument.view, &argument.view))?;
    }
    if let Ok(cells) = argument.view.recut(argument.bytes as u64 * 8)
        && (matches!(argument.role, Role::Cell(_)) || !cells.is_chunked())
    {
        argument.view = cells;
        return Ok(None);
    }

    let len = argument.view.len() / argument.channels();
    let cells = graph.transient_elements(&argument.name, argument.bytes as u32, len, false)?;
    let (view, staged) = (argument.view.clone(), cells.recut(argument.view.bits)?);
    let is_overwritten = argument.role == Role::Cell(Mode::Output) && extent.limit.is_none();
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

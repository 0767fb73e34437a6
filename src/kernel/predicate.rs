//! A kernel in place of Compact's flags. Where it can, it moves the kept elements itself.

use super::argument::{Argument, Mode, Role};
use super::grid::Kernel;
use super::passes::Checked;
use super::selection::Selection;
use super::selection_frame::{KEEP, Moved, Selecting, Taken};
use super::text;
use crate::abi::FLOOR_BINDINGS;
use crate::error::{Error, Result};
use crate::graph::{Arguments, Clearing, Elements, Extent, Flags, Graph, REACHED, Range, View};

/// A predicate whose own arguments have been checked.
pub(crate) struct Predicate {
    checked: Checked,
    /// What its pass writes, unless that moves the elements.
    pub flags: Elements,
}

/// An input, or else the indices, and where what is kept of it goes.
pub(crate) type Column<'a> = (Option<&'a Elements>, &'a Elements);

/// Whether `text` uses [`KEEP`] in any way but those that plainly leave it false.
fn may_keep(text: &str) -> bool {
    let tokens: Vec<_> = text::tokens(text).map(|(_, token)| token).collect();
    let is_idle = |rest: &[&str]| match rest {
        ["=", "=", ..] | ["!", "=", ..] | ["&", "&", ..] | ["=", "false", ";", ..] => true,
        ["=", KEEP, "&", "&", rest @ ..] => {
            !rest.iter().take_while(|token| **token != ";").any(|token| ["|", "^", "?"].contains(token))
        }
        _ => false,
    };
    text::joins_words(text) || (0..tokens.len()).any(|at| tokens[at] == KEEP && !is_idle(&tokens[at + 1..]))
}

impl Predicate {
    /// The GPU-side length of `limited`, if there is such a column, is the grid's too.
    pub fn new(graph: &mut Graph, kernel: &Kernel, limited: Option<&Elements>) -> Result<Self> {
        limited.map_or(Ok(()), |column| graph.adopt(column))?;
        let limit = limited.and_then(|column| column.limit);
        let len = kernel.grid.sides("the grid")?.cells;
        let words = View::from_elements(graph.transient_elements(KEEP, 4, len.div_ceil(32), Clearing::Never)?);
        let elements = Elements { limit, ..Flags::packed(words, 0, len as usize)?.elements };
        if kernel.arguments.iter().any(|own| own.name == KEEP) {
            return Err(Error::invalid(format!("a predicate has its own {KEEP:?}; remove or rename that argument")));
        }
        let checked = Checked::new(&kernel.clone().output_flags(KEEP, Flags { elements: elements.clone() }), graph)?;
        if !checked.kernel.texts().iter().any(|(_, own)| may_keep(own)) {
            return Err(Error::invalid(format!(
                "the predicate never sets `{KEEP}` to true, so it would keep nothing; it starts as false"
            )));
        }
        Ok(Self { flags: Elements { limit: checked.limit, ..elements }, checked })
    }

    /// Makes sure that the operation writes nothing that the predicate touches.
    pub fn note_views<'a>(&'a self, arguments: &mut Arguments<'a>) -> Result<()> {
        let own =
            self.checked.arguments.iter().filter(|own| own.name != KEEP).map(|own| (own.name.as_str(), &own.view));
        for (name, view) in own.chain(self.checked.kernel.reached.iter().map(|own| (REACHED, &own.view))) {
            view.limit.map_or(Ok(()), |count| arguments.touch("a GPU-side length", &Elements::of(count, 4), false))?;
            arguments.touch(name, &Elements { limit: None, ..view.clone() }, false)?;
        }
        Ok(())
    }

    /// Adds one pass that moves `columns` and writes `count`, or else one that writes the flags, and then `compact`.
    pub fn add(
        &self,
        graph: &mut Graph,
        in_one_pass: Option<(&[Column], Range)>,
        compact: impl FnOnce(&mut Graph) -> Result<()>,
    ) -> Result<()> {
        let (name, mut is_done) = (&self.checked.kernel.name, false);
        if let Some(selecting) = in_one_pass.and_then(|(columns, count)| self.selecting(graph, columns, count)) {
            let cells = self.checked.arguments.iter().filter(|own| matches!(own.role, Role::Cell(_)));
            let cells: Vec<_> = cells.filter(|own| own.name != KEEP).map(Argument::cells).collect();
            let views: Vec<_> = cells.iter().flatten().chain(selecting.views()).collect();
            let extent = Extent { len: self.flags.len(), limit: self.flags.limit };
            is_done = cells.iter().all(Option::is_some) && selecting.selection.takes(graph, &views, extent)?;
            graph.when(is_done, |graph| graph.scope(name, |graph| self.checked.add(graph, Some(&selecting))))?;
        }
        let in_two =
            |graph: &mut Graph| graph.scope(name, |graph| self.checked.add(graph, None)).and_then(|()| compact(graph));
        graph.when(!is_done, in_two).map(drop)
    }

    /// `None` unless a workgroup can run another's cells once more, and the columns are few and narrow.
    fn selecting(&self, graph: &Graph, columns: &[Column], count: Range) -> Option<Selecting> {
        let arguments = &self.checked.arguments;
        let is_repeatable = |own: &Argument| match own.role {
            Role::Cell(Mode::Output) => !own.is_packed() || own.name == KEEP,
            _ => !own.is_written(),
        };
        if !arguments.iter().all(is_repeatable) || self.checked.has_effects(graph) {
            return None;
        }
        let moved = columns.iter().map(|&(input, output)| {
            let taken = input.map_or(Some(Taken::Index), |input| self.taken(input))?;
            Some(Moved { taken, output: output.part(0, output.len().min(self.flags.len())) })
        });
        let moved = moved.collect::<Option<Vec<_>>>()?;

        let is_held = |id: usize| moved.iter().any(|own| matches!(own.taken, Taken::Argument(taken) if taken == id));
        let held = arguments.iter().enumerate().filter(|(id, own)| own.role == Role::Cell(Mode::Input) || is_held(*id));
        let loaded = moved.iter().filter(|own| matches!(own.taken, Taken::View(_))).map(|own| own.output.width());
        let held_words = held.map(|(_, own)| own.of.words()).chain(loaded).sum();
        let moved_words = moved.iter().map(|own| own.output.width()).sum();
        let selection = Selection::new(graph.tuning(), held_words, moved_words, u32::MAX)?;

        // A view may take one more for its count. The grid's count, the board, the result and spilled sizes take the rest.
        let views = arguments.iter().filter(|own| !matches!(own.role, Role::Constant(_)) && own.name != KEEP);
        let own: usize =
            views.map(|own| 1 + usize::from(matches!(own.role, Role::Array(_)) && own.view.limit.is_some())).sum();
        let counts = self.checked.kernel.reached.iter().filter(|own| own.view.limit.is_some()).count();
        let selecting = Selecting { selection, moved, count };
        (own + counts + selecting.views().count() + 4 <= FLOOR_BINDINGS).then_some(selecting)
    }

    /// Where a column's elements come from. `None` if the kernel writes them, but not each in its own cell.
    fn taken(&self, input: &Elements) -> Option<Taken> {
        let arguments = &self.checked.arguments;
        let is_same =
            |own: &Argument| own.cells().is_some_and(|cells| cells.len() == input.len() && cells.is_replaced_by(input));
        if let Some(id) = arguments.iter().position(|own| matches!(own.role, Role::Cell(_)) && is_same(own)) {
            return Some(Taken::Argument(id));
        }
        let written = arguments.iter().filter(|own| own.is_written()).flat_map(|own| own.view.spans.iter());
        let is_written = written.into_iter().any(|span| input.spans.iter().any(|own| own.resource == span.resource));
        (!is_written).then(|| Taken::View(input.clone()))
    }
}

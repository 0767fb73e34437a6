//! Adds a group of fused steps to the graph, as passes.

use std::collections::HashSet;

use super::Lowering;
use super::schedule::Group;
use crate::error::{Error, Result};
use crate::graph::{Elements, Extent, Range, Slot, Spread, Tiling, Values};
use crate::kernel::selection::Selection;
use crate::table::shader::{self, Bound, Generated};
use crate::table::step::Work;

/// What a slot is bound to in each piece of a pass.
enum Place {
    /// The piece's rows of a step.
    Rows(usize),
    /// The same words in every piece, and the byte of the first at which the data starts.
    Fixed(Option<(Range, u32)>),
    /// Other words for each piece.
    Pieces(Vec<Range>),
}

impl Lowering<'_> {
    /// One kernel for each length among the group's outputs.
    pub(super) fn add_kernels(&mut self, group: &Group) -> Result<()> {
        let mut rest = group.outputs.clone();
        while let Some(&first) = rest.first() {
            let outputs: Vec<_>;
            (outputs, rest) =
                rest.iter().partition(|&&step| self.steps[step].shape.rows == self.steps[first].shape.rows);
            self.add_kernel(&self.members_for(group, &outputs), &outputs)?;
        }
        Ok(())
    }

    /// The steps of the group that `wanted` are or need.
    pub(super) fn members_for(&self, group: &Group, wanted: &[usize]) -> Vec<usize> {
        let mut needed: HashSet<_> = wanted.iter().copied().collect();
        for step in group.steps.iter().rev() {
            if needed.contains(step) {
                needed.extend(self.steps[*step].row_operands());
            }
        }
        group.steps.iter().copied().filter(|step| needed.contains(step)).collect()
    }

    fn add_kernel(&mut self, members: &[usize], outputs: &[usize]) -> Result<()> {
        for &output in outputs {
            if !matches!(self.steps[output].work, Work::Flags) {
                self.make_room(output)?;
            }
        }
        let generated = shader::generate(&self.steps, members, outputs, &self.graph.capabilities());
        let rows = self.steps[outputs[0]].shape.rows;
        self.add_generated(generated, Extent { len: rows.len, limit: self.count_of(rows) }, None)
    }

    /// Those that a kernel's pass is cut for.
    pub(super) fn views_of(&self, generated: &Generated) -> Vec<Elements> {
        let cut_for = |(_, bound): &(Slot, Bound)| match bound {
            Bound::Rows(step) => Some(self.place_of(*step).rows.clone()),
            Bound::Flags(_) => Some(Elements::from_runs(1, [])),
            _ => None,
        };
        generated.bound.iter().filter_map(cut_for).collect()
    }

    /// A `filter` comes with the word for its count.
    pub(super) fn add_generated(
        &mut self,
        generated: Generated,
        extent: Extent,
        filter: Option<(Selection, Range)>,
    ) -> Result<()> {
        let tile = filter.map_or(generated.tile, |(selection, _)| selection.tile(extent.len));
        let tiling = Tiling::new(self.graph, &self.views_of(&generated).iter().collect::<Vec<_>>(), extent, tile)?;
        let places = self.places(&generated, &tiling, filter)?;
        let steps = &self.steps;
        // Compact then starts on the rows that were touched last, which are still in the cache.
        let reverse =
            self.graph.tuning().tiles.reverse && generated.bound.iter().any(|own| matches!(own.1, Bound::Flags(_)));
        let name = if filter.is_some() { "filter" } else { "rows" };
        tiling.add_pass(self.graph, name, (generated.shader, Spread::EVEN), |piece| {
            let words = places.iter().map(|place| match place {
                Place::Rows(step) => steps[*step].stored.as_ref().and_then(|rows| rows.range(piece.first, piece.len)),
                Place::Fixed(words) => *words,
                Place::Pieces(ranges) => Some((ranges[piece.index], 0)),
            });
            call(words, reverse)
        })
    }

    fn places(
        &mut self,
        generated: &Generated,
        tiling: &Tiling,
        filter: Option<(Selection, Range)>,
    ) -> Result<Vec<Place>> {
        let mut place = |bound: &Bound| {
            Ok(match *bound {
                Bound::Rows(step) => Place::Rows(step),
                Bound::Whole(step) => Place::Fixed(self.whole(step)?),
                Bound::Count(step) => Place::Fixed(self.count_of(self.steps[step].shape.rows).map(|word| (word, 0))),
                Bound::Literals => {
                    let literals = self.graph.constant("literals", &generated.literals)?.elements;
                    Place::Fixed(literals.range(0, literals.len()).map(|words| (words, 0)))
                }
                Bound::Status(step) => {
                    let explain = self.steps[step].explain().expect("only a step that can fail asks for a status");
                    Place::Fixed(Some((self.graph.status(move |numbers| explain(numbers))?, 0)))
                }
                Bound::Board => {
                    let board = filter.map_or(Ok(None), |(selection, _)| selection.board(self.graph, tiling))?;
                    Place::Fixed(board.map(|words| (words, 0)))
                }
                Bound::Kept => Place::Fixed(filter.map(|(_, count)| (count, 0))),
                Bound::Flags(step) => Place::Pieces(self.make_room_for_flags(step, tiling)?),
            })
        };
        generated.bound.iter().map(|(_, bound)| place(bound)).collect()
    }

    /// Each piece starts a word of its own, so that no two write the same.
    fn make_room_for_flags(&mut self, step: usize, tiling: &Tiling) -> Result<Vec<Range>> {
        let words = tiling.pieces.iter().map(|piece| self.graph.scratch("mask", piece.len.div_ceil(32)));
        let words = words.collect::<Result<Vec<_>>>()?;
        let runs = words.iter().zip(&tiling.pieces).map(|(words, piece)| (words.resource, 0, piece.len));
        self.bits.insert(step, Elements::from_runs(1, runs));
        Ok(words)
    }

    /// All rows of a step, in one descriptor.
    fn whole(&self, step: usize) -> Result<Option<(Range, u32)>> {
        let (stored, shape) = (self.place_of(step), self.steps[step].shape);
        let bytes: u64 = stored.ranges().map(|range| range.bytes).sum();
        let limit = self.graph.capabilities().array_bytes();
        if bytes > limit || stored.rows.is_chunked() {
            return Err(Error::too_large(format!(
                "gather or segmented_map looks up rows in {shape}, which takes {bytes} bytes, but one descriptor reaches {limit}"
            )));
        }
        Ok(stored.range(0, shape.rows.len))
    }
}

/// Binds each of `words`, and tells `SKEW` in `rows.glsl` at which of their bytes the data starts.
fn call(words: impl Iterator<Item = Option<(Range, u32)>>, reverse: bool) -> Values {
    let (mut ranges, mut skews) = (Vec::new(), 0);
    for words in words {
        ranges.push(words.map(|(range, _)| range));
        skews |= words.map_or(0, |(_, skew)| skew) << (2 * ranges.len());
    }
    Values { ranges, push: vec![skews], options: vec![reverse], extras: None }
}

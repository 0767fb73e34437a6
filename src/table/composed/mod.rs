//! The calls that are made of others. Each checks its operands, and builds a table from public calls
//! and from the parts in this file. Messages show it as the one call that the user made.

mod bins;
mod elements;
pub(super) mod groups;
mod over;
mod rows;
mod sorting;
mod statistics;

use std::sync::Arc;

use super::calls::Call;
use super::calls::formula::{Cost, Glsl};
use super::calls::inner::Inner;
use super::calls::typing::promoted;
use super::describe::blame_call;
use super::element::ElementType::{self, F32, U32};
use super::format::Format;
use super::handle::Table;
use super::node::{Content, Node};
use super::operand::{Operand, resolve};
use super::shape::{Rows, Shape};
use super::step::Pass;
use crate::error::Result;

fn nodes_of(tables: &[&Table]) -> Result<Vec<Arc<Node>>> {
    tables.iter().map(|table| table.node().cloned()).collect()
}

/// The table that `build` makes from the operands' shapes, as the call `name`.
fn composed(
    name: &'static str,
    operands: &[&Table],
    settings: Option<String>,
    build: impl FnOnce(&[Shape]) -> Result<Table>,
) -> Table {
    Table::from_result(nodes_of(operands).and_then(|mut nodes| {
        let shapes: Vec<_> = nodes.iter().map(|node| node.shape).collect();
        let result = build(&shapes).and_then(|table| table.node().cloned());
        let result = result.map_err(|error| blame_call(name, &nodes, settings.clone(), error))?;
        let (shape, is_truth) = (result.shape, result.is_truth);
        nodes.push(result);
        Ok(Node::new(shape, Content::Inner(Inner::Composed(name, settings), nodes)).with_truth(is_truth))
    }))
}

/// The operands of the call `name`, with the types that literals would take in the call `like`.
fn typed(name: &'static str, like: Call, operands: Vec<Operand>) -> Vec<Table> {
    let count = operands.len();
    match resolve(&like.rule().named(name), operands) {
        Ok(nodes) => nodes.into_iter().map(|node| Table(Ok(node))).collect(),
        Err(error) => vec![Table::from_result(Err(error)); count],
    }
}

/// The tables in one type: theirs if they agree, and else the promoted one.
fn alike(tables: &[Table]) -> Result<Vec<Table>> {
    let formats = tables.iter().map(|table| Ok(table.shape()?.format.resized(1))).collect::<Result<Vec<_>>>()?;
    if formats.windows(2).all(|pair| pair[0] == pair[1]) {
        return Ok(tables.to_vec());
    }
    let common = promoted(formats.iter().map(|format| format.value_type()))?.unwrap_or(F32);
    Ok(tables.iter().map(|table| table.values_as(common)).collect())
}

/// A part, with the shape that follows from those of its operands.
fn part(inner: Inner, operands: &[&Table], shape: impl FnOnce(&[Shape]) -> Shape) -> Table {
    Table::from_result(nodes_of(operands).map(|nodes| {
        let shapes: Vec<_> = nodes.iter().map(|node| node.shape).collect();
        Node::new(shape(&shapes), Content::Inner(inner, nodes))
    }))
}

fn pass(pass: Pass, operands: &[&Table], shape: impl FnOnce(&[Shape]) -> Shape) -> Table {
    part(Inner::Pass(pass), operands, shape)
}

/// `template` of the operands' elements as they are stored, in the first operand's shape.
fn map(template: &'static str, operands: &[&Table], to: ElementType) -> Table {
    fused(Glsl::Each(template), operands, to)
}

fn fused(glsl: Glsl, operands: &[&Table], to: ElementType) -> Table {
    part(Inner::Fused(Cost::of(2), glsl), operands, |of| of[0].with_format(Format::new(to, of[0].format.size)))
}

impl Table {
    fn shape(&self) -> Result<Shape> {
        Ok(self.node()?.shape)
    }

    /// Their number, as a constant.
    fn len(&self) -> Self {
        part(Inner::Count, &[self], |_| Shape::COUNT)
    }

    /// The number of each row.
    fn numbers(&self) -> Self {
        let rows = self.shape().map_or(Rows::CONSTANT, |shape| shape.rows).varying();
        part(Inner::Fused(Cost::of(1), Glsl::Each("pc.first + row")), &[&self.len()], |of| of[0].with_rows(rows))
    }

    /// The elements as they are stored, in `shape`. They are as much the results of comparisons as those of `like`.
    fn copied(&self, shape: Result<Shape>, like: &Self, after: Option<&Self>) -> Self {
        Self::from_result(shape.and_then(|shape| {
            let nodes = nodes_of(&[self].into_iter().chain(after).collect::<Vec<_>>())?;
            Ok(Node::new(shape, Content::Inner(Inner::Copy, nodes)).with_truth(like.node()?.is_truth))
        }))
    }

    /// In the rows of `other` and its own together. A constant fills them.
    fn spread_over(&self, other: &Self) -> Result<Self> {
        let (own, theirs) = (self.shape()?, other.shape()?.rows);
        let rows = own.rows.paired_with(theirs)?.varying();
        Ok(match rows == own.rows {
            true => self.clone(),
            // Nothing can be done for each row until they are counted.
            false => self.copied(Ok(own.with_rows(rows)), self, Some(&other.len())),
        })
    }

    /// In the type that `like` is stored as, which it was widened from.
    fn stored_like(&self, like: &Self) -> Self {
        let shape = self.shape().and_then(|own| Ok(own.with_format(like.shape()?.format.resized(own.format.size))));
        self.copied(shape, like, None)
    }

    fn widened(&self) -> Self {
        self.copied(self.shape().map(Shape::widened), self, None)
    }

    /// In rows of whole words, which is what the built-in operations move.
    fn in_words(&self) -> Self {
        if self.shape().is_ok_and(|shape| shape.format.row_bytes().is_multiple_of(4)) {
            self.clone()
        } else {
            self.widened()
        }
    }

    /// Like `cast`, which is no step if it would change nothing.
    fn values_as(&self, to: ElementType) -> Self {
        if self.shape().is_ok_and(|shape| shape.format.resized(1) == Format::new(to, 1)) {
            self.clone()
        } else {
            self.cast(to)
        }
    }

    /// What `each` makes of each column, side by side.
    fn by_column(&self, each: impl FnMut(Self) -> Self) -> Self {
        let size = self.shape().map_or(1, |shape| shape.format.size);
        let mut columns: Vec<_> = (0..size).map(|lane| self.swizzle(&[lane])).map(each).collect();
        if size == 1 { columns.remove(0) } else { Self::interleave(columns) }
    }
}

/// `u32` in these rows.
fn words(rows: Rows) -> Shape {
    Shape { format: Format::new(U32, 1), rows }
}

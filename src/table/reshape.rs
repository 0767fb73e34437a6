//! The calls that move columns or rows, make rows, or combine them.

use std::sync::Arc;

use super::calls::Call;
use super::describe;
use super::handle::Table;
use super::node::{Content, Node};
use super::operand::Operand;
use super::shape::{Rows, Shape};
use crate::error::{Error, Result};

/// # Columns and rows
impl Table {
    /// Sets the operands' columns side by side, promoted.
    ///
    #[doc = example!(start)]
    /// let (x, y) = (Table::from_rows(&[1.0f32, 2.0]), Table::from_rows(&[3.0f32, 4.0]));
    /// assert_eq!(Table::interleave([&x, &y]).to_vec::<f32>(&gpu)?, [1.0, 3.0, 2.0, 4.0]);
    /// let with_one = Table::interleave([Operand::from(&x), 1.0.into()]);
    /// assert_eq!(with_one.to_vec::<f32>(&gpu)?, [1.0, 1.0, 2.0, 1.0]);
    #[doc = example!(end)]
    pub fn interleave(operands: impl IntoIterator<Item = impl Into<Operand>>) -> Self {
        Self::call(Call::Interleave, operands.into_iter().map(Into::into))
    }

    /// The given columns, in any order and as often as you like. Adjacent columns in their own
    /// order are a strided view: evaluating it evaluates this table, and copies nothing.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from_rows(&[[1, 2, 3]]).swizzle(&[2, 0, 0]).to_vec::<i32>(&gpu)?, [3, 1, 1]);
    #[doc = example!(end)]
    pub fn swizzle(&self, columns: &[usize]) -> Self {
        let copy = Self::call(Call::Swizzle(columns.into()), [self.into()]);
        match &copy.0 {
            Ok(node) if columns.windows(2).all(|pair| pair[1] == pair[0] + 1) => {
                self.shared(None, node.shape, columns[0] * node.shape.format.element_type.bytes())
            }
            _ => copy,
        }
    }

    /// The rows that `ids` number, which has size 1 and sets the length. An id that is not a
    /// row's number gives zeros. This table must fit one descriptor.
    ///
    #[doc = example!(start)]
    /// let palette = Table::from_rows(&[[255u8, 0], [0, 128]]);
    /// let colours = palette.gather(Table::from_rows(&[1, 0, 7]));
    /// assert_eq!(colours.to_vec::<[u8; 2]>(&gpu)?, [[0, 128], [255, 0], [0, 0]]);
    #[doc = example!(end)]
    pub fn gather(&self, ids: impl Into<Operand>) -> Self {
        Self::call(Call::Gather, [ids.into(), self.into()])
    }

    /// The rows for which `mask`, of size 1, is nonzero, in order.
    ///
    /// Only the GPU knows the result's length, and later calls honour it. The operands of one call
    /// must be filtered by the same mask: by one `Table` or its clones.
    ///
    #[doc = example!(start)]
    /// let (ids, prices) = (Table::sequence(3), Table::from_rows(&[5, 20, 8]));
    /// let cheap = prices.lt(10);
    /// let kept = Table::interleave([ids.filter(&cheap), prices.filter(&cheap)]);
    /// assert_eq!(kept.to_vec::<[i32; 2]>(&gpu)?, [[0, 5], [2, 8]]);
    #[doc = example!(end)]
    pub fn filter(&self, mask: &Self) -> Self {
        Self::call(Call::Filter, [self.into(), mask.into()])
    }

    /// One `[min, max]` row for each column, ignoring NaN.
    ///
    /// No rows are an error. If only the GPU knows that there are none, the minimum is the type's
    /// greatest value and the maximum its least, which for floats are the infinities.
    ///
    #[doc = example!(start)]
    /// let bounds = Table::from_rows(&[[1, 9], [4, -2], [3, 0]]).extent();
    /// assert_eq!(bounds.to_vec::<[i32; 2]>(&gpu)?, [[1, 4], [-2, 9]]);
    #[doc = example!(end)]
    pub fn extent(&self) -> Self {
        Self::call(Call::Extent, [self.into()])
    }

    /// One row with the sum of each column, of at least 32 bits. Normalized columns give `f32`.
    /// A sum of integers that its type cannot hold [fails the run](crate::Error::Run).
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from_rows(&[[200u8, 1], [200, 2]]).sum().to_vec::<u32>(&gpu)?, [400, 3]);
    #[doc = example!(end)]
    pub fn sum(&self) -> Self {
        Self::call(Call::Sum, [self.into()])
    }

    /// The running sum down each column, each row's own value included. Its type is that of
    /// [`sum`](Self::sum), and must hold every row.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from_rows(&[1, 2, 3]).cumsum().to_vec::<i32>(&gpu)?, [1, 3, 6]);
    #[doc = example!(end)]
    pub fn cumsum(&self) -> Self {
        Self::call(Call::Cumsum, [self.into()])
    }

    /// A table of one row as a [constant](Self::constant), which pairs with any length.
    ///
    #[doc = example!(start)]
    /// let x = Table::from_rows(&[1, 2, 6]);
    /// let centred = &x - x.sum().broadcast() / 3;
    /// assert_eq!(centred.to_vec::<i32>(&gpu)?, [-2, -1, 3]);
    #[doc = example!(end)]
    pub fn broadcast(&self) -> Self {
        let Ok(node) = &self.0 else { return self.clone() };
        if node.shape.rows.len != 1 || node.shape.rows.limit.is_some() {
            let reason = format!("broadcast({}): there must be exactly one row", describe::operand(node));
            return Self::from_result(Err(Error::invalid(reason)));
        }
        self.shared(None, Shape { rows: Rows::CONSTANT, ..node.shape }, 0)
    }

    /// The same rows under a name, for `Display`, errors and debugging tools. It copies nothing.
    ///
    /// ```
    /// let speed = ashsift::Table::from_rows(&[1.0f32, 2.0]).named("speed");
    /// assert_eq!((&speed * &speed).to_string(), "multiply(speed, speed)");
    /// ```
    pub fn named(&self, name: &str) -> Self {
        let Ok(node) = &self.0 else { return self.clone() };
        self.shared(Some(name.to_owned()), node.shape, 0)
    }

    /// The `i32` numbers from 0 up to `count`.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::sequence(3).to_vec::<i32>(&gpu)?, [0, 1, 2]);
    #[doc = example!(end)]
    pub fn sequence(count: usize) -> Self {
        Self::sequence_from(count, 0, 1)
    }

    /// `count` numbers of `i32`, from `start` on and `step` apart, wrapping. The step cannot be 0.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::sequence_from(3, 10, -4).to_vec::<i32>(&gpu)?, [10, 6, 2]);
    #[doc = example!(end)]
    pub fn sequence_from(count: usize, start: i32, step: i32) -> Self {
        Self::call(Call::Sequence(count, start, step), [])
    }

    /// `count` uniform `f32` from 0 to below 1. They depend on the row and the seed alone, on every device, and are what
    /// a [kernel](crate::Kernel)'s first `random_float(seed)` gives.
    ///
    #[doc = example!(start)]
    /// let mean = Table::random(10_000, 7).mean().item::<f32>(&gpu)?;
    /// assert!((mean - 0.5).abs() < 0.02);
    #[doc = example!(end)]
    pub fn random(count: usize, seed: u32) -> Self {
        Self::call(Call::Random(count, seed), [])
    }

    /// For each of `count` rows, the segment that it lies in and its place there, as `u32`.
    ///
    /// This table holds each segment's first row: integers that begin at 0, never fall and don't
    /// exceed `count`. CPU data is checked at once, and any other by the run.
    /// They must fit one descriptor. Empty segments get no row.
    ///
    #[doc = example!(start)]
    /// let places = Table::from_rows(&[0, 2, 2]).segmented_map(3);
    /// assert_eq!(places.to_vec::<[u32; 2]>(&gpu)?, [[0, 0], [0, 1], [2, 0]]);
    #[doc = example!(end)]
    pub fn segmented_map(&self, count: usize) -> Self {
        Self::call_if(Call::SegmentedMap(count), [self.into()], |starts| check_starts(&starts[0], count))
    }

    /// A table in this one's memory and with its stride, from `offset` bytes into each row.
    fn shared(&self, name: Option<String>, shape: Shape, offset: usize) -> Self {
        Self::from_result(self.node().map(|parent| {
            let content = Content::Shared(parent.clone(), offset as u64);
            Node::new(shape, content).with_truth(parent.is_truth).laid_out(
                name,
                parent.offset + offset as u64,
                parent.stride,
            )
        }))
    }
}

/// Checks the starts of segments, if the CPU knows them.
fn check_starts(starts: &Arc<Node>, count: usize) -> Result<()> {
    let Shape { format, rows } = starts.shape;
    let Some(values) = starts.given_rows() else { return Ok(()) };
    let mut previous = 0;
    for (row, bytes) in values.bytes().chunks(values.stride).take(rows.len as usize).enumerate() {
        let start = format.element_type.read(bytes);
        let reason = match start {
            _ if row == 0 && start != 0 => format!("the first start is {start}, not 0"),
            _ if start < previous => format!("the starts fall from {previous} to {start} in row {row}"),
            _ if start > count as i128 => format!("the start {start} in row {row} exceeds the count"),
            _ => {
                previous = start;
                continue;
            }
        };
        return Err(Error::invalid(reason));
    }
    Ok(())
}

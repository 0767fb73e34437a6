//! The calls that pick, join or replace rows.

use std::ops::RangeBounds;

use super::{alike, composed, map, part, pass, typed, words};
use crate::bounds;
use crate::error::Result;
use crate::table::calls::Call;
use crate::table::calls::inner::Inner;
use crate::table::calls::rule::IDS_OF_SIZE_1;
use crate::table::calls::typing::require;
use crate::table::element::ElementType::U32;
use crate::table::handle::Table;
use crate::table::operand::Operand;
use crate::table::shape::{Limit, Rows};
use crate::table::step::{Combine, Pass};

macro_rules! scatters {
    ($($(#[$doc:meta])* $name:ident: $combine:expr, $result:literal;)*) => {$(
        $(#[$doc])*
        ///
        #[doc = example!(start)]
        /// let (slots, ids, values) = (Table::from(vec![5, 5, 5]), Table::from(vec![2, 0, 2, 9]), Table::from(vec![7, 1, 4, 8]));
        #[doc = concat!("assert_eq!(slots.", stringify!($name), "(&ids, &values).to_vec::<i32>(&gpu)?, ", $result, ");")]
        #[doc = example!(end)]
        pub fn $name(&self, ids: impl Into<Operand>, values: impl Into<Operand>) -> Self {
            self.scattered(stringify!($name), $combine, ids.into(), values.into())
        }
    )*};
}

/// # Picking and joining rows
impl Table {
    /// Some of the rows. Both ends clamp to the length, also to one that only the GPU knows.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from(vec![5, 6, 7]).slice(1..9).to_vec::<i32>(&gpu)?, [6, 7]);
    #[doc = example!(end)]
    pub fn slice(&self, rows: impl RangeBounds<usize>) -> Self {
        let rows = bounds::clamped(rows, self.shape().map_or(0, |shape| shape.rows.len as usize));
        composed("slice", &[self], Some(format!("{rows:?}")), |of| {
            let part = of[0].rows.part(rows.start as u32, rows.len() as u32);
            if part == of[0].rows { Ok(self.clone()) } else { self.counted_as(part, rows.start as u32) }
        })
    }

    /// Its rows from `first` on, as `rows`, which are a part of its own.
    pub(super) fn counted_as(&self, rows: Rows, first: u32) -> Result<Self> {
        let (shape, [skipped, most]) = (self.shape()?.with_rows(rows), [first, rows.len].map(Self::constant));
        let count = map("min(excess($0, $1), $2)", &[&self.len(), &skipped, &most], U32);
        let operands: Vec<_> = [self].into_iter().chain(rows.limit.map(|_| &count)).collect();
        Ok(part(Inner::Slice(first), &operands, |_| shape).stored_like(self))
    }

    /// The rows of each operand in turn, promoted unless all have one format. A literal or a constant is one row.
    ///
    #[doc = example!(start)]
    /// let ends = Table::from(vec![3u32, 4]).cumsum();
    /// assert_eq!(Table::concat([Operand::from(0), ends.into()]).to_vec::<u32>(&gpu)?, [0, 3, 7]);
    #[doc = example!(end)]
    pub fn concat(parts: impl IntoIterator<Item = impl Into<Operand>>) -> Self {
        let parts = typed("concat", Call::Interleave, parts.into_iter().map(Into::into).collect());
        composed("concat", &Vec::from_iter(&parts), None, |of| {
            require(!of.is_empty(), "there is nothing to join")?;
            require(of.iter().all(|own| own.format.size == of[0].format.size), "the row sizes differ")?;
            let limit = of
                .iter()
                .any(|own| own.rows.limit.is_some())
                .then(|| Limit::joined(&Vec::from_iter(of.iter().map(|own| own.rows))));
            let rows = Rows { limit, ..Rows::exactly(of.iter().map(|own| u64::from(own.rows.len)).sum())? };
            let parts = alike(&parts)?;
            let like = parts.iter().find(|own| own.node().is_ok_and(|node| !node.is_truth)).unwrap_or(&parts[0]);
            let moved: Vec<_> = parts.iter().map(Self::in_words).collect();
            Ok(pass(Pass::Concat, &Vec::from_iter(&moved), |of| of[0].with_rows(rows)).stored_like(like))
        })
    }

    /// A [constant](Self::constant), or any table of one row, as `count` equal rows. They take no memory until they are stored.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::constant(7).repeat(3).cumsum().to_vec::<i32>(&gpu)?, [7, 14, 21]);
    #[doc = example!(end)]
    pub fn repeat(&self, count: usize) -> Self {
        composed("repeat", &[self], Some(count.to_string()), |of| {
            require(of[0].rows.len == 1 && of[0].rows.limit.is_none(), "there must be exactly one row")?;
            Ok(self.broadcast().copied(Ok(of[0].with_rows(Rows::exactly(count as u64)?)), self, None))
        })
    }

    /// The same rows, which evaluate to a packed buffer of their own. Without it, adjacent columns and a
    /// borrowed buffer stay where they are.
    ///
    #[doc = example!(start)]
    /// let heights = Table::from(vec![[1, 2, 3], [4, 5, 6]]).swizzle(&[1]).packed();
    /// assert_eq!(heights.evaluate(&gpu)?.buffer::<i32>()?.read()?, [2, 5]);
    #[doc = example!(end)]
    pub fn packed(&self) -> Self {
        composed("packed", &[self], None, |_| Ok(self.clone()))
    }

    /// The number of each row, as `u32`, also where only the GPU knows how many there are.
    ///
    #[doc = example!(start)]
    /// let x = Table::from(vec![4, 1, 9]);
    /// let large = x.filter(&x.gt(2));
    /// let steps = (&large - large.gather(large.row_numbers() - 1)).slice(1..);
    /// assert_eq!(steps.to_vec::<i32>(&gpu)?, [5]);
    #[doc = example!(end)]
    pub fn row_numbers(&self) -> Self {
        composed("row_numbers", &[self], None, |_| Ok(self.numbers()))
    }

    /// The numbers of the rows in which this table, of size 1, is nonzero, as `u32`. They pair with what it [filters](Self::filter).
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from(vec![4, 0, 9]).gt(1).nonzero().to_vec::<u32>(&gpu)?, [0, 2]);
    #[doc = example!(end)]
    pub fn nonzero(&self) -> Self {
        composed("nonzero", &[self], None, |of| {
            require(of[0].format.size == 1, "the mask must have size 1")?;
            let limit = Some(Limit::counted(self.node()?.serial));
            Ok(part(Inner::Nonzero, &[self], |of| words(Rows { limit, ..of[0].rows.varying() })))
        })
    }

    scatters! {
        /// This table with `values` in the rows that `ids` number, promoted unless both have one format. Of equal ids
        /// the last wins, and one that is no row's number is dropped. This table must fit one descriptor.
        scatter: None, "[1, 5, 4]";
        /// Like [`scatter`](Self::scatter), but adds each value to its row, wrapping as `+` does. It takes integers of up to 32 bits.
        scatter_add: Some(Combine::Sum), "[6, 5, 16]";
        /// Like [`scatter_add`](Self::scatter_add), but keeps the least.
        scatter_min: Some(Combine::Min), "[1, 5, 4]";
        /// Like [`scatter_add`](Self::scatter_add), but keeps the greatest.
        scatter_max: Some(Combine::Max), "[5, 5, 7]";
    }

    fn scattered(&self, name: &'static str, combine: Option<Combine>, ids: Operand, values: Operand) -> Self {
        let (ids, both) =
            (typed(name, Call::Gather, vec![ids]).remove(0), typed(name, Call::Interleave, vec![self.into(), values]));
        composed(name, &[self, &ids, &both[1]], None, |of| {
            let (size, own_size) = (of[0].format.size, of[2].format.size);
            require(of[1].format.size == 1, IDS_OF_SIZE_1)?;
            require(own_size == size || own_size == 1, "the values must have the table's size, or size 1")?;
            let [target, values] = <[_; 2]>::try_from(alike(&both)?).expect("two went in");
            let values = if own_size == size { values } else { values.swizzle(&vec![0; size]) };
            let (ids, values) = (ids.ids()?.spread_over(&values)?, values.spread_over(&ids)?);
            let scatter = |target: &Self, values: &Self| {
                pass(Pass::Scatter(combine), &[target, &ids, values], |of| of[0].with_rows(of[0].rows.varying()))
            };
            let like = if values.node()?.is_truth { &target } else { &values };
            if combine.is_none() {
                return Ok(scatter(&target.in_words(), &values.in_words()).stored_like(like));
            }
            let to = target.shape()?.format.value_type();
            require(!to.is_float() && to.bits() <= 32, "it takes integers of up to 32 bits; for others, use group_by")?;
            let mut lanes = 0..;
            let combined = target
                .widened()
                .by_column(|column| scatter(&column, &values.widened().swizzle(&Vec::from_iter(lanes.next()))));
            Ok(combined.values_as(to))
        })
    }

    /// Each value as a row's number, where `u32::MAX` is none.
    pub(super) fn ids(&self) -> Result<Self> {
        let of = self.shape()?.format.value_type();
        Ok(if of == U32 { self.clone() } else { map("id_of_$T($0)", &[&self.values_as(of)], U32) })
    }
}

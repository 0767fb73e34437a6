//! The calls that put rows in order, or rely on one.

use super::{composed, part, pass, typed, words};
use crate::error::{Error, Result};
use crate::table::calls::Call;
use crate::table::calls::inner::Inner;
use crate::table::calls::typing::require;
use crate::table::element::ElementType::{F32, F64};
use crate::table::handle::Table;
use crate::table::operand::Operand;
use crate::table::shape::Rows;
use crate::table::step::Pass;

macro_rules! sorts {
    ($($(#[$doc:meta])* $name:ident($($keys:ident)?; $($k:ident)?): $descending:literal, $arguments:literal -> $result:literal;)*) => {$(
        $(#[$doc])*
        ///
        #[doc = example!(start)]
        /// let (x, keys) = (Table::from(vec![20, 30, 10]), Table::from(vec![0.5f32, -1.0, 0.5]));
        #[doc = concat!("assert_eq!(x.", stringify!($name), "(", $arguments, ").to_vec::<i32>(&gpu)?, ", $result, ");")]
        #[doc = example!(end)]
        pub fn $name(&self $(, $keys: &Self)? $(, $k: usize)?) -> Self {
            let (operands, k) = ([self $(, $keys)?], None::<usize> $(.or(Some($k)))?);
            composed(stringify!($name), &operands, k.map(|k| k.to_string()), |_| {
                let keys = operands[operands.len() - 1].spread_over(self)?;
                let rows = if operands.len() == 1 { keys.clone() } else { self.spread_over(&keys)? };
                keys.sorted(Some(&rows), $descending, k)
            })
        }
    )*};
}

/// # Sorting
/// Keys are rows of any format. They order by their first column, then by their second, and so on,
/// each as a [`Key`](crate::Key) does: −0 equals +0, and NaN comes last in both directions. Every sort is stable.
///
/// Sorts by the same `Table` in one evaluation are one sort. Its keys must fit one descriptor.
impl Table {
    sorts! {
        /// The rows from the least on.
        sort(;): false, "" -> "[10, 20, 30]";
        /// The rows from the greatest on.
        sort_descending(;): true, "" -> "[30, 20, 10]";
        /// The rows from that with the least of `keys` on.
        sort_by(keys;): false, "&keys" -> "[30, 20, 10]";
        /// The rows from that with the greatest of `keys` on.
        sort_by_descending(keys;): true, "&keys" -> "[20, 10, 30]";
        /// The first `k` rows of [`sort_descending`](Self::sort_descending), or all if there are fewer, in a fraction of its time.
        top_k(; k): true, "2" -> "[30, 20]";
        /// The first `k` rows of [`sort`](Self::sort).
        bottom_k(; k): false, "2" -> "[10, 20]";
        /// The first `k` rows of [`sort_by_descending`](Self::sort_by_descending).
        top_k_by(keys; k): true, "&keys, 1" -> "[20]";
        /// The first `k` rows of [`sort_by`](Self::sort_by).
        bottom_k_by(keys; k): false, "&keys, 1" -> "[30]";
    }

    /// The rows' numbers as `u32`, in the order in which [`sort`](Self::sort) would put the rows.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from(vec![[2, 0], [1, 9], [1, 3]]).argsort().to_vec::<u32>(&gpu)?, [2, 1, 0]);
    #[doc = example!(end)]
    pub fn argsort(&self) -> Self {
        composed("argsort", &[self], None, |_| self.spread_over(self)?.sorted(None, false, None))
    }

    /// The same for [`sort_descending`](Self::sort_descending).
    pub fn argsort_descending(&self) -> Self {
        composed("argsort_descending", &[self], None, |_| self.spread_over(self)?.sorted(None, true, None))
    }

    /// For each of `needles`, how many rows of this sorted table are less, as `u32`. Both have size 1, and
    /// compare by exact value. If this table is not sorted, the positions are unspecified.
    ///
    #[doc = example!(start)]
    /// let (sorted, needles) = (Table::from(vec![1, 2, 2]), Table::from(vec![2.0f32, 1.5]));
    /// assert_eq!(sorted.searchsorted(&needles).to_vec::<u32>(&gpu)?, [1, 1]);
    /// assert_eq!(sorted.searchsorted_right(&needles).to_vec::<u32>(&gpu)?, [3, 1]);
    #[doc = example!(end)]
    pub fn searchsorted(&self, needles: impl Into<Operand>) -> Self {
        self.search("searchsorted", needles.into(), false)
    }

    /// Like [`searchsorted`](Self::searchsorted), but also counts the rows that are equal.
    pub fn searchsorted_right(&self, needles: impl Into<Operand>) -> Self {
        self.search("searchsorted_right", needles.into(), true)
    }

    fn search(&self, name: &'static str, needles: Operand, upper: bool) -> Self {
        let needles = typed(name, Call::Lt, vec![self.into(), needles]).remove(1);
        composed(name, &[self, &needles], None, |of| {
            require(of.iter().all(|own| own.format.size == 1), "the table and the needles must have size 1")?;
            let [keys, needles] = comparable([self, &needles])?;
            Ok(pass(Pass::Search { upper }, &[&keys, &needles], |of| words(of[1].rows)))
        })
    }

    /// `rows` in the order of these keys, or without them the keys' numbers. Both have the same rows, which are not constant.
    pub(super) fn sorted(&self, rows: Option<&Self>, descending: bool, k: Option<usize>) -> Result<Self> {
        let all = self.shape()?.rows;
        let top = k.filter(|&k| k < all.len as usize).map(|k| k as u32);
        // The first rows keep the count of all until the slice below gives them their own.
        let (sort, first) = (Inner::Sort { descending, top }, Rows { len: top.unwrap_or(all.len), ..all });
        let sorted = match rows {
            Some(rows) => part(sort, &[self, &rows.in_words()], |of| of[1].with_rows(first)).stored_like(rows),
            None => part(sort, &[self], |_| words(first)),
        };
        if top.is_some() && all.limit.is_some() { sorted.counted_as(all.part(0, first.len), 0) } else { Ok(sorted) }
    }
}

/// Both in one type that Search takes, and that holds all their values.
pub(super) fn comparable(tables: [&Table; 2]) -> Result<[Table; 2]> {
    let types = [tables[0].shape()?, tables[1].shape()?].map(|shape| shape.format.value_type());
    let integer_bits = types.iter().filter(|own| !own.is_float()).map(|own| own.bits()).max();
    let common = match (types[0].promoted_with(types[1]), integer_bits) {
        (None, _) | (Some(F32 | F64), Some(64)) => {
            return Err(Error::invalid(format!(
                "no type holds both {} and {}; cast one of them first",
                types[0], types[1]
            )));
        }
        (Some(F32), Some(32)) => F64,
        (Some(common), _) => common.widened(),
    };
    Ok(tables.map(|table| table.values_as(common)))
}

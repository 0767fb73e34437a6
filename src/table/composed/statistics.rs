//! The calls that give one row for a whole table.

use super::over::Over;
use super::{composed, pass};
use crate::error::Result;
use crate::table::calls::typing::require;
use crate::table::handle::Table;
use crate::table::shape::{Rows, Shape};
use crate::table::step::{Combine, Pass};

macro_rules! statistics {
    ($($(#[$doc:meta])* $name:ident -> $type:literal, $result:literal = $build:expr;)*) => {$(
        $(#[$doc])*
        ///
        #[doc = example!(start)]
        /// let x = Table::from(vec![[4, 0], [0, 0], [8, 0]]);
        #[doc = concat!("assert_eq!(x.", stringify!($name), "().item::<", $type, ">(&gpu)?, ", $result, ");")]
        #[doc = example!(end)]
        pub fn $name(&self) -> Self {
            let build: fn(&Self) -> Result<Self> = $build;
            composed(stringify!($name), &[self], None, |of| {
                let row = build(self)?;
                let rows = Rows { constant: of[0].rows.constant, ..Rows::CONSTANT };
                Ok(row.copied(row.shape().map(|shape| shape.with_rows(rows)), &row, None))
            })
        }
    )*};
}

/// # Statistics
/// Like [`sum`](Self::sum), each gives one row, with an element for each column. Read it with [`item`](Self::item), or
/// pair it with every row through [`broadcast`](Self::broadcast).
impl Table {
    statistics! {
        /// The number of rows, as one `u32`. It stays on the GPU if the length does.
        count -> "u32", "3" = |x| Ok(x.len());
        /// The least element, in this table's type. NaN is ignored.
        ///
        /// No rows are an error. If only the GPU knows that there is no value, floats give NaN, and integers their greatest.
        min -> "[i32; 2]", "[0, 0]" = |x| Over::All.extreme(x.with_rows()?, Combine::Min);
        /// The greatest element, as [`min`](Self::min) gives the least.
        max -> "[i32; 2]", "[8, 0]" = |x| Over::All.extreme(x.with_rows()?, Combine::Max);
        /// The number of the first row with the least element, as `u32`. NaN is ignored.
        ///
        /// No rows are an error. If only the GPU knows that there is no value, it is `u32::MAX`.
        argmin -> "[u32; 2]", "[1, 0]" = |x| x.with_rows()?.find(false);
        /// The same for the greatest element.
        argmax -> "[u32; 2]", "[2, 0]" = |x| x.with_rows()?.find(true);
        /// The mean, as `f32`. Integers are summed exactly. No rows give NaN.
        mean -> "[f32; 2]", "[4.0, 0.0]" = |x| Over::All.mean(x);
        /// The mean of the squared distances from the mean, as `f32`. It holds for data far from zero too.
        variance -> "[f32; 2]", "[32.0 / 3.0, 0.0]" = |x| Over::All.variance(x);
        /// Whether any element is nonzero.
        any -> "[u32; 2]", "[1, 0]" = |x| Ok(x.ne(0).sum().ne(0));
        /// Whether no element is zero.
        all -> "[u32; 2]", "[0, 0]" = |x| Ok(x.not().sum().eq(0));
    }

    fn with_rows(&self) -> Result<&Self> {
        let rows = self.shape()?.rows;
        require(rows.len > 0 || rows.limit.is_some(), "there are no rows").map(|()| self)
    }

    fn find(&self, greatest: bool) -> Result<Self> {
        let values = self.values_as(self.shape()?.format.value_type().widened());
        Ok(values.by_column(|column| pass(Pass::Find { greatest }, &[&column], |_| Shape::COUNT)))
    }
}

//! [`Groups`].

use std::fmt;

use super::over::Over;
use super::{composed, map};
use crate::error::Result;
use crate::table::calls::typing::require;
use crate::table::element::ElementType::U32;
use crate::table::handle::Table;
use crate::table::step::Combine;

/// A table's rows, grouped by equal keys. [`Table::group_by`] makes one.
///
/// Each call gives a table with one row for each distinct key, in the keys' [order](Table#sorting). Only the GPU knows
/// how many there are. All tables of one grouping pair with each other, and share its sort when they are evaluated together.
///
#[doc = example!(start)]
/// let (shops, prices) = (Table::from(vec![7, 3, 7]), Table::from(vec![1.0f32, 5.0, 2.0]));
/// let groups = prices.group_by(&shops);
/// let report = Table::interleave([groups.keys(), groups.count(), groups.mean()]);
/// assert_eq!(report.to_vec::<[f32; 3]>(&gpu)?, [[3.0, 1.0, 5.0], [7.0, 2.0, 1.5]]);
#[doc = example!(end)]
#[derive(Clone)]
#[must_use = "a grouping does nothing until one of its tables is evaluated or written into a graph"]
pub struct Groups {
    /// As the user gave them, and with a row for each value.
    given: Table,
    keys: Table,
    /// The keys and the values in the keys' order.
    sorted: Table,
    values: Table,
    /// The first row of each group.
    starts: Table,
    over: Over,
}

/// # Grouping
impl Table {
    /// Groups the rows by `keys`, which are rows of any format. All NaNs are one key, and so are both zeros.
    pub fn group_by(&self, keys: &Self) -> Groups {
        let spread = composed("group_by", &[self, keys], None, |_| keys.spread_over(self));
        // Unless they are refused, the keys stay the table that other sorts may share, and need no values.
        let spread = spread.check().and_then(|()| keys.spread_over(self)).unwrap_or(spread);
        let sorted = composed("group_by", &[&spread], None, |_| spread.sorted(Some(&spread), false, None));

        let (numbers, size) = (sorted.numbers(), sorted.shape().map_or(1, |shape| shape.format.size));
        let before = sorted.gather(&numbers - 1);
        let same = sorted.eq(&before) | (sorted.is_nan() & before.is_nan());
        let heads = numbers.eq(0) | !same.equal_all(vec![1; size].as_slice());
        let starts = heads.nonzero();
        // Past the last group, a gather gives 0.
        let last = map("($0 == 0u ? $1 : $0) - 1u", &[&starts.gather(starts.numbers() + 1), &sorted.len()], U32);
        let over = Over::Groups { heads, count: &last + 1 - &starts, last };
        Groups { given: keys.clone(), keys: spread, values: sorted.clone(), sorted, starts, over }.of(self)
    }

    /// The distinct rows, in [order](#sorting). Only the GPU knows their number.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from(vec![7, 3, 7]).unique().to_vec::<i32>(&gpu)?, [3, 7]);
    #[doc = example!(end)]
    pub fn unique(&self) -> Self {
        composed("unique", &[self], None, |_| Ok(self.group_by(self).keys()))
    }
}

impl Groups {
    /// The same groups of other `values`, which have a row for each key.
    ///
    #[doc = example!(start)]
    /// let (shops, prices, amounts) = (Table::from(vec![7, 3, 7]), Table::from(vec![1, 5, 2]), Table::from(vec![3, 1, 1]));
    /// let groups = amounts.group_by(&shops);
    /// let takings = groups.of(&(&prices * &amounts)).sum();
    /// assert_eq!(Table::interleave([groups.sum(), takings]).to_vec::<[i32; 2]>(&gpu)?, [[1, 5], [4, 5]]);
    #[doc = example!(end)]
    pub fn of(&self, values: &Table) -> Self {
        let values = match self.keys.check() {
            Err(_) => self.keys.clone(),
            Ok(()) => composed("group_by", &[values, &self.given], None, |_| {
                let values = values.spread_over(&self.keys)?;
                require(
                    values.shape()?.rows == self.keys.shape()?.rows,
                    "the values have a GPU-side length that the keys lack",
                )?;
                self.keys.sorted(Some(&values), false, None)
            }),
        };
        Self { values, ..self.clone() }
    }

    /// Each group's key, as its first row has it.
    pub fn keys(&self) -> Table {
        composed("keys", &[&self.sorted], None, |_| Ok(self.sorted.gather(&self.starts)))
    }

    /// The number of each group's rows, as `u32`.
    pub fn count(&self) -> Table {
        composed("count", &[&self.sorted], None, |_| Ok(self.over.count(&self.sorted)))
    }

    /// Each group's [`sum`](Table::sum). One of integers that its type cannot hold fails the run.
    pub fn sum(&self) -> Table {
        self.aggregate("sum", |over, values| over.sum(values, format!("a row of sum({values})")))
    }

    /// Each group's [`mean`](Table::mean).
    pub fn mean(&self) -> Table {
        self.aggregate("mean", Over::mean)
    }

    /// Each group's [`variance`](Table::variance).
    pub fn variance(&self) -> Table {
        self.aggregate("variance", Over::variance)
    }

    /// Each group's [`min`](Table::min).
    pub fn min(&self) -> Table {
        self.aggregate("min", |over, values| over.extreme(values, Combine::Min))
    }

    /// Each group's [`max`](Table::max).
    pub fn max(&self) -> Table {
        self.aggregate("max", |over, values| over.extreme(values, Combine::Max))
    }

    fn aggregate(&self, name: &'static str, build: impl FnOnce(&Over, &Table) -> Result<Table>) -> Table {
        composed(name, &[&self.values], None, |_| build(&self.over, &self.values))
    }
}

impl fmt::Debug for Groups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Groups").field(&format_args!("{}", self.values)).finish()
    }
}

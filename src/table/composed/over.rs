//! What a table's columns come to, over all its rows or over each group of them.

use super::{fused, map, part, pass};
use crate::error::Result;
use crate::table::calls::formula::{Check, Cost, Glsl};
use crate::table::calls::inner::Inner;
use crate::table::calls::typing::Takes;
use crate::table::element::ElementType::{F32, U32};
use crate::table::format::Format;
use crate::table::handle::Table;
use crate::table::shape::{Rows, Shape};
use crate::table::step::{Combine, Pass};

#[derive(Clone)]
pub(super) enum Over {
    /// The results are constants.
    All,
    /// The rows of a group are adjacent. A scan restarts at each of the `heads`, and so has its result in the group's `last` row.
    Groups { heads: Table, last: Table, count: Table },
}

impl Over {
    /// Of one column of words.
    fn reduce(&self, column: &Table, combine: Combine) -> Table {
        match self {
            Self::All => pass(Pass::Reduce(combine), &[column], |of| of[0].with_rows(Rows::CONSTANT)),
            Self::Groups { heads, last, .. } => scan(column, combine, heads).gather(last),
        }
    }

    /// For each row, its group's result.
    fn spread(&self, results: &Table) -> Table {
        match self {
            Self::All => results.clone(),
            Self::Groups { heads, .. } => results.gather(heads.cumsum() - 1),
        }
    }

    pub fn count(&self, values: &Table) -> Table {
        match self {
            Self::All => values.len(),
            Self::Groups { count, .. } => count.clone(),
        }
    }

    /// The exact sum of one column of integers, as three words.
    fn wide_sum(&self, column: &Table) -> Result<[Table; 3]> {
        let (column, of) = (column.widened(), column.shape()?.format.element_type);
        let Self::Groups { heads, last, .. } = self else {
            let sum = pass(Pass::WideSum, &[&column], |_| Shape::COUNT.with_format(Format::of::<[u32; 3]>()));
            return Ok([0, 1, 2].map(|word| sum.swizzle(&[word])));
        };
        let running = |template, operands: &[&Table]| scan(&map(template, operands, U32), Combine::Sum, heads);
        if of.words() == 1 {
            let low = scan(&column, Combine::Sum, heads);
            let high = running("extend_$T($0).y + uint(wrapped_u32($0, $1))", &[&column, &low]).gather(last);
            let top = map(if of.is_signed() { "extend_i32($0).y" } else { "0u" }, &[&high], U32);
            return Ok([map("$0", &[&low.gather(last)], U32), high, top]);
        }
        let low = running("$0.x", &[&column]);
        let middle = running("$0.y + uint(wrapped_u32($0.x, $1))", &[&column, &low]);
        let carries = match of.is_signed() {
            true => "uint(wrapped_u64($0, uvec2($1, $2))) - ($0.y >> 31)",
            false => "uint(wrapped_u64($0, uvec2($1, $2)))",
        };
        let high = running(carries, &[&column, &low, &middle]);
        Ok([low, middle, high].map(|word| word.gather(last)))
    }

    /// `what` is how an overflow names it.
    pub fn sum(&self, values: &Table, what: String) -> Result<Table> {
        Takes::Widened.conversion(&[values.shape()?])?;
        let to = values.shape()?.format.value_type().widened();
        if to == F32 || values.node()?.is_truth {
            return Ok(values.values_as(to).by_column(|column| self.reduce(&column, Combine::Sum)));
        }
        let template = if to.words() == 1 { "$0" } else { "uvec2($0, $1)" };
        let checked = Glsl::Checked(template, Check::of_sum(what, to, "exceeds_$R($0, $1, $2)"));
        Ok(values.by_column(|column| {
            or_ill_formed(self.wide_sum(&column).map(|sum| fused(checked.clone(), &sum.each_ref(), to)))
        }))
    }

    pub fn mean(&self, values: &Table) -> Result<Table> {
        Takes::Floats.conversion(&[values.shape()?])?;
        let of = values.shape()?.format.value_type();
        if of == F32 {
            // A first estimate, whose sum cannot overflow. The mean of what it leaves makes up for its rounding.
            let values = values.values_as(F32);
            let shares = &values * self.spread(&(0.5 / self.count(&values)));
            let half = shares.by_column(|column| self.reduce(&column, Combine::Sum));
            let rough = half.is_finite().select((&half * 2).clamp(f32::MIN, f32::MAX), &half);
            let rest = self.average(&(&values - self.spread(&rough)));
            // With no rows the rest is NaN, and so is the mean.
            return Ok((rest.is_finite() | self.count(&values).eq(0)).select(&rough + &rest, &rough));
        }
        let rounded = match of.is_signed() {
            true => "f32_of_words($0, $1, $2, $2 >= SIGN) ^ unseen",
            false => "f32_of_words($0, $1, $2, false) ^ unseen",
        };
        let rounded = Inner::Fused(Cost::of(40), Glsl::Each(rounded));
        let as_float =
            |sum: [Table; 3]| part(rounded.clone(), &sum.each_ref(), |of| of[0].with_format(Format::of::<f32>()));
        Ok(values.by_column(|column| or_ill_formed(self.wide_sum(&column).map(as_float))) / self.count(values))
    }

    pub fn variance(&self, values: &Table) -> Result<Table> {
        Takes::Floats.conversion(&[values.shape()?])?;
        let values = match values.shape()?.format.value_type() {
            F32 => values.values_as(F32),
            // Far from zero, f32 would round away how integers differ.
            _ => (values - self.spread(&self.extreme(values, Combine::Min)?)).to_bits().cast(F32),
        };
        let distances = &values - self.spread(&self.mean(&values)?);
        let (offset, square) = (self.average(&distances), self.average(&(&distances * &distances)));
        let variance = (&square - &offset * &offset).clamp(0, f32::INFINITY);
        Ok(square.is_finite().select(variance, &square))
    }

    /// Of `f32`.
    fn average(&self, values: &Table) -> Table {
        values.by_column(|column| self.reduce(&column, Combine::Sum)) / self.count(values)
    }

    /// NaN is ignored, unless there is nothing else.
    pub fn extreme(&self, values: &Table, combine: Combine) -> Result<Table> {
        let of = values.shape()?.format.element_type;
        let extreme = |combine| {
            values.widened().by_column(|column| match of.words() {
                1 => self.reduce(&column, combine),
                _ => map("$R_of_key(uvec2($0, $1))", &self.extreme_key(&column, combine).each_ref(), of),
            })
        };
        if !of.is_float() {
            return Ok(extreme(combine).stored_like(values));
        }
        let (least, greatest) = (extreme(Combine::Min), extreme(Combine::Max));
        Ok(least.gt(&greatest).select(f32::NAN, if combine == Combine::Min { &least } else { &greatest }))
    }

    /// The high words decide, and then the low words of the rows that have those.
    fn extreme_key(&self, column: &Table, combine: Combine) -> [Table; 2] {
        let none = Table::constant(if combine == Combine::Min { u32::MAX } else { 0 });
        let high = self.reduce(&map("key_$T($0, $1).y", &[column, &none], U32), combine);
        let lows = map("key_$T($0, $1).y == $2 ? key_$T($0, $1).x : $1", &[column, &none, &self.spread(&high)], U32);
        [self.reduce(&lows, combine), high]
    }
}

fn scan(column: &Table, combine: Combine, heads: &Table) -> Table {
    pass(Pass::Scan(combine), &[column, heads], |of| of[0])
}

fn or_ill_formed(table: Result<Table>) -> Table {
    table.unwrap_or_else(|error| Table::from_result(Err(error)))
}

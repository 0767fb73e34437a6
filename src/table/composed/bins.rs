//! Histograms.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::sorting::comparable;
use super::{composed, fused, map, pass, words};
use crate::error::{Error, Result};
use crate::table::calls::formula::{Check, Glsl};
use crate::table::calls::typing::require;
use crate::table::element::ElementType::{F32, I64, U32, U64};
use crate::table::handle::Table;
use crate::table::operand::Operand;
use crate::table::shape::Rows;
use crate::table::step::Pass;

/// Their edges may be computed on the CPU.
const MAX_EVEN_BINS: usize = 1 << 24;

/// # Histograms
/// Each gives a row of `u32` for each bin, and counts each column by itself. A bin includes its lower
/// edge, and the last one its upper edge too. NaN and values outside the bins are ignored.
impl Table {
    /// The counts in up to 2²⁴ `bins` that divide `range` evenly, as [`Histogram::even`](crate::Histogram::even) does.
    ///
    #[doc = example!(start)]
    /// let pixels = Table::from(vec![[0u8, 255], [100, 128], [200, 255]]);
    /// assert_eq!(pixels.histogram(2, 0..=256).to_vec::<[u32; 2]>(&gpu)?, [[2, 0], [1, 3]]);
    #[doc = example!(end)]
    pub fn histogram<T: Into<Operand>>(&self, bins: usize, range: RangeInclusive<T>) -> Self {
        let ends =
            <[T; 2]>::from(range.into_inner()).map(|end| end.into().literal().filter(|own| own.len() == 1).cloned());
        let shown = ends.each_ref().map(|end| {
            end.as_ref().map_or("?".to_owned(), |end| {
                end.whole().map_or_else(|| format!("{:?}", end.float()), |whole| whole.to_string())
            })
        });
        composed("histogram", &[self], Some(format!("{bins}, {}..={}", shown[0], shown[1])), |of| {
            let [Some(low), Some(high)] = ends else {
                return Err(Error::invalid("the ends must be numbers; for ends on the GPU, use histogram_by"));
            };
            if bins > MAX_EVEN_BINS {
                return Err(Error::too_large(format!("there can be at most {MAX_EVEN_BINS} bins")));
            }
            require(bins > 0, "there are no bins")?;
            match (of[0].format.value_type().is_float(), low.whole(), high.whole()) {
                (false, Some(low), Some(high)) => self.integer_histogram(bins, low, high),
                _ => self.float_histogram(bins, low.float(), high.float()),
            }
        })
    }

    /// The counts between `edges`, of which there is one more than bins. If they ever fall, the run fails.
    ///
    #[doc = example!(start)]
    /// let (ages, edges) = (Table::from(vec![3, 18, 40, 99]), Table::from(vec![0, 18, 65]));
    /// assert_eq!(ages.histogram_by(&edges).to_vec::<u32>(&gpu)?, [1, 2]);
    #[doc = example!(end)]
    pub fn histogram_by(&self, edges: &Self) -> Self {
        composed("histogram_by", &[self, edges], None, |of| {
            require(of[1].format.size == 1 && of[1].rows.len > 1, "the edges must be one column of two rows or more")?;
            require(of[1].rows.limit.is_none(), "the edges cannot have a GPU-side length")?;
            if comparable([self, edges])?[0].shape()?.format.element_type.bits() == 32 {
                // `Histogram` takes these edges, and checks them.
                return self.counted_among(edges);
            }
            let numbers = edges.numbers();
            let [lower, upper] = [&numbers, &(&numbers + 1)].map(|at| edges.gather(at));
            // A kernel also looks at rows past the last.
            let falls = numbers.lt(of[1].rows.len - 1) & !lower.le(upper);
            let reason = "the edges of histogram_by must never fall, and none may be NaN";
            let check = Check { fails: "$1 != 0u", explain: Arc::new(|_| reason.to_owned()) };
            let to = of[1].format.value_type();
            self.counted_among(&fused(Glsl::Checked("$0", check), &[&edges.values_as(to), &falls], to))
        })
    }

    /// How often each integer below `bins` occurs.
    ///
    #[doc = example!(start)]
    /// assert_eq!(Table::from(vec![2, 0, 2, -1]).bincount(3).to_vec::<u32>(&gpu)?, [1, 0, 2]);
    #[doc = example!(end)]
    pub fn bincount(&self, bins: usize) -> Self {
        composed("bincount", &[self], Some(bins.to_string()), |of| {
            require(!of[0].format.value_type().is_float(), "it takes integers; for floats, use histogram")?;
            self.ids()?.counted(bins, None, None)
        })
    }

    fn integer_histogram(&self, bins: usize, low: i128, high: i128) -> Result<Self> {
        require(low < high, "the first end must be below the second")?;
        let own = self.shape()?.format.element_type;
        if own.bits() <= 32 && own.widened().holds(&(low..=high)) {
            return self.widened().counted(bins, Some([low as u32, high as u32]), None);
        }
        let wide = if own == U64 { U64 } else { I64 };
        require(wide.holds(&(low..=high)), &format!("the ends must fit {wide}"))?;
        let edge = |at: u128| (low + ((high - low) as u128 * at).div_ceil(bins as u128) as i128) as u64;
        self.counted_among(&map("$0", &[&(0..=bins as u128).map(edge).collect()], wide))
    }

    fn float_histogram(&self, bins: usize, low: f64, high: f64) -> Result<Self> {
        let is_f32 = self.shape()?.format.value_type() == F32;
        let [low, high] = [low, high].map(|end| if is_f32 { (end as f32).into() } else { end });
        require((high - low).is_finite() && low < high, "the ends must be finite, and the first below the second")?;
        if is_f32 {
            return self.values_as(F32).counted(bins, Some([low, high].map(|end| (end as f32).to_bits())), None);
        }
        let edges = (0..bins).map(|at| (low + (high - low) * (at as f64 / bins as f64)).min(high));
        self.counted_among(&edges.chain([high]).collect())
    }

    fn counted_among(&self, edges: &Self) -> Result<Self> {
        let ([values, edges], bins) = (comparable([self, edges])?, edges.shape()?.rows.len - 1);
        if values.shape()?.format.element_type.bits() == 32 {
            return values.counted(bins as usize, None, Some(&edges));
        }
        let (last, bins_there_are) = (edges.gather(bins), Self::constant(bins));
        let ids = values.by_column(|column| {
            let operands = [&edges.searchsorted_right(&column), &column.le(&last), &bins_there_are];
            map("$1 != 0u ? min($0, $2) - 1u : ~0u", &operands, U32)
        });
        ids.counted(bins as usize, None, None)
    }

    /// Its elements are words.
    fn counted(&self, bins: usize, ends: Option<[u32; 2]>, edges: Option<&Self>) -> Result<Self> {
        let counts = words(Rows::exactly(bins as u64)?);
        Ok(self.by_column(|column| {
            pass(Pass::Histogram(ends), &Vec::from_iter([&column].into_iter().chain(edges)), |_| counts)
        }))
    }
}

//! What the shader needs to divide a range evenly.

use std::fmt::Debug;

use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::graph::glsl::histogram::count::Call;
use crate::ops::key::KeyType;

fn no_range(low: impl Debug, high: impl Debug) -> Error {
    Error::invalid(format!("the bins cannot divide {low:?}..={high:?}; the ends must be finite, and the first lower"))
}

/// The bins for each step are rounded up at 64 bits, which is too little to change any value's bin.
pub(super) fn of_integers(key: KeyType, ends: [u32; 2], bins: u32) -> Result<Call> {
    let [low, high] = ends.map(|bits| if key.key_signed { i64::from(bits as i32) } else { bits.into() });
    let steps = u128::try_from(high - low).ok().filter(|steps| *steps > 0).ok_or_else(|| no_range(low, high))?;
    let [whole_bins, fraction_high, fraction_low] =
        [64, 32, 0].map(|shift| ((u128::from(bins) << 64).div_ceil(steps) >> shift) as u32);
    Ok(Call { low: ends[0], high: ends[1], whole_bins, fraction_high, fraction_low, ..Default::default() })
}

/// Only f64 gives the edges exactly, so they come from here, with an estimate that mostly spares reading them.
pub(super) fn of_floats(graph: &mut Graph, ends: [u32; 2], bins: u32) -> Result<Call> {
    let [low, high] = ends.map(|bits| f64::from(f32::from_bits(bits)));
    if !(low.is_finite() && high.is_finite() && low < high) {
        return Err(no_range(low as f32, high as f32));
    }
    let edges: Vec<_> = (0..bins).map(|at| (low + (high - low) * f64::from(at) / f64::from(bins)) as f32).collect();
    let scale = f64::from(bins) / (high - low);
    // The rounding of an edge, and that of the estimate's steps.
    let doubt = (low.abs().max(high.abs()) * scale + 8.0 * f64::from(bins)) * f64::from(f32::EPSILON);
    let is_usable = (1e-20..1e20).contains(&(high - low));
    Ok(Call {
        edges: graph.constant("edges", &edges)?.elements.whole(),
        low: ends[0],
        high: ends[1],
        float_scale: (scale as f32).to_bits(),
        doubt: if is_usable { (doubt as f32).to_bits() } else { 0 },
        ..Default::default()
    })
}

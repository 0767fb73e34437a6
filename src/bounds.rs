//! Checks a caller's range against a length.

use std::ops::{Bound, Range, RangeBounds};

use crate::error::{Error, Result};

/// Turns `range` into `start..end` within `0..len`. `what` names the thing that is being cut.
pub(crate) fn within(range: impl RangeBounds<usize>, len: usize, what: &str) -> Result<Range<usize>> {
    // Wider than usize, so that `..=usize::MAX` is refused rather than wrapped.
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(Error::invalid(format!("the range {start}..{end} does not lie within {what} of {len} elements")));
    }
    Ok(start as usize..end as usize)
}

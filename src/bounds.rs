//! Checks a caller's range against a length.

use std::ops::{Bound, Range, RangeBounds};

use crate::error::{Error, Result};

/// The start and the end, wider than usize so that `..=usize::MAX` does not wrap.
fn ends(range: impl RangeBounds<usize>, len: usize) -> (u128, u128) {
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
    (start, end)
}

/// Turns `range` into `start..end` within `0..len`. `what` names the thing that is being cut.
pub(crate) fn within(range: impl RangeBounds<usize>, len: usize, what: &str) -> Result<Range<usize>> {
    let (start, end) = ends(range, len);
    if start > end || end > len as u128 {
        return Err(Error::invalid(format!("the range {start}..{end} does not lie within {what} of {len} elements")));
    }
    Ok(start as usize..end as usize)
}

/// The part of `range` that lies within `0..len`. It is empty if the end is before the start.
pub(crate) fn clamped(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let (start, end) = ends(range, len);
    let end = end.min(len as u128);
    start.min(end) as usize..end as usize
}

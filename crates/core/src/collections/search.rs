//! Binary search by index.

use std::hint::select_unpredictable;
use std::ops::Range;

/// The first index of the range that is not before. It has no branch on the comparisons, as
/// `slice::partition_point` has none.
#[inline]
pub fn first_not_before(range: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    let (mut start, mut len) = (range.start, range.len());
    while len > 1 {
        let half = len / 2;
        start = select_unpredictable(is_before(start + half - 1), start + half, start);
        len -= half;
    }
    start + usize::from(len == 1 && is_before(start))
}

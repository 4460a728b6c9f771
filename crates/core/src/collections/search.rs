//! Binary search over a range of indexes.

use std::hint::select_unpredictable;
use std::ops::Range;

/// The first index in the range for which `is_before` is false, or the range's end if there is none.
/// `is_before` must be true for all the indexes below some point, and false from there on.
///
/// This is `slice::partition_point` for data that is not one slice. It does not branch on the answers of
/// `is_before`, which a processor cannot predict.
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

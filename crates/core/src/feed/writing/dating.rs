//! Chooses the time of a post that names none. It is the present, unless the post would be lost at that time.

use crate::feed::removal::Change;
use crate::feed::storage::NumberedTriple;
use reco_base::error::{Result, fail};
use reco_base::time::{END_OF_TIME, MOST_MILLIS_AHEAD};

/// A time, `now` or later, at which a new post stays in all its logs and is no other activity's twin.
///
/// `holders` are those of the post's holders that the network already knows. `triple` is the post's subject,
/// verb and object, or `None` if any of the three is new. `not_before` is the earliest time that
/// suits the logs in the other parts of a split network.
pub fn choose_time(
    change: &mut Change,
    holders: &[u32],
    triple: Option<NumberedTriple>,
    now: i64,
    not_before: i64,
) -> Result<i64> {
    let mut time = now.max(not_before);
    for &holder in holders {
        // A log that is full of activities dated ahead would drop the post at once, so it goes on top of
        // them.
        if let Some(newest) = change.log(holder).newest_time_if_full_after(now) {
            time = time.max(newest);
        }
    }
    let Some(triple) = triple else { return Ok(time) };
    let Some(newest) = change.contents().newest_time_if_taken(triple, time) else { return Ok(time) };
    // A burst of one triple is stopped as its times reach the limit. Times beyond the limit mean that the
    // clock was set back, which must not stop posts.
    if newest == now + MOST_MILLIS_AHEAD || newest + 1 == END_OF_TIME {
        fail!("this activity was posted more than 1,000 times a second, and its times are 60 s ahead");
    }
    Ok(newest + 1)
}

//! Live indexes: rows of items that go together, learned from one event at a time.
//!
//! An [`Event`] says that a shopper came to an item after some *seeds*. Each item has a number and a *row* of *pairs*,
//! and each pair names another item. A pair's weight is the sum of its *evidence*, which comes from events, and a
//! *loan*, which comes from the rows of neighbours. A read gives the pairs by falling weight.
//!
//! For example, in an empty index, the item C after the seeds B and A, of which B is the newer, gives this evidence:
//!
//! ```text
//! row of B    C 1.0
//! row of A    C 0.59               an older seed counts less
//! row of C    B 0.6, A 0.35        the way back counts 0.6 of the way there
//! ```
//!
//! - `index` has the [`LiveIndex`], which `settings` bounds. `recency` knows which item has to go when the index is
//!   full.
//! - `learning` turns an `event` into evidence. A `row` keeps a bounded number of `pair`s, and `borrowing` works out
//!   its loans.
//! - `removal` tracks the numbers of removed items until no row holds them, and `kept_out` stops removed ids from
//!   coming back as seeds.
//! - `reading` lends the rows as ranked lists, `stored` saves and loads them, and `earlier_formats` replays the events
//!   of an earlier release.
//!
//! A replica learns each event again, so the same events must give the same saved bytes on any machine. Therefore no
//! result depends on the items' numbers or on the order of a hash table, and all arithmetic is either IEEE 754's own or
//! the `libm` crate's.

mod borrowing;
mod earlier_formats;
mod event;
mod index;
mod kept_out;
mod learning;
mod pair;
mod reading;
mod recency;
mod removal;
mod row;
mod settings;
mod stored;
#[cfg(test)]
mod tests;

pub use earlier_formats::REPLAY_MARKER;
pub use event::{Event, SEEDS_LEARNED, WEIGHTS};
pub use index::LiveIndex;
pub use settings::{KEEP_RANGE, MAX_ROWS_RANGE, Settings};

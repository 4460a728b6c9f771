//! Live indexes: rows of items that go together, learned from one event at a time.
//!
//! An event says that an item came after some seeds. `learning` turns that into evidence for pairs, `row` keeps
//! a bounded number of them, and `borrowing` fills a row in from its neighbours' rows.
//!
//! The same events give the same bytes on any machine. Nothing depends on items' numbers or on the order of a
//! hash table, and all arithmetic is IEEE 754's own or the `libm` crate's.

mod borrowing;
mod earlier_formats;
mod event;
mod ids;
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

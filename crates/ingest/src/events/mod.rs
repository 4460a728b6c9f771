//! Reads a file of events, for `reco learn` and `reco eval`. An event is a session, an item that was viewed or bought in it,
//! and perhaps a time and a kind. A record is one event or, if it has a JSON list of items, one for each of them.
//!
//! `columns` picks the columns from the file's table, with `clock` for those of the time. `read` then goes through every
//! record on one thread, while `kinds` weighs each event by its kind. The result is a [`History`], sorted by time.
//!
//! Where the file could be read in two ways, it is refused. For example, `01/02/2026` is in January or in February, so
//! such dates are accepted only if another near the start of the file, such as `31/01/2026`, shows that the day comes
//! first or last.

mod clock;
mod columns;
mod history;
mod kinds;
mod numbering;
mod read;
#[cfg(test)]
mod tests;

pub use columns::may_be_read_unasked;
pub use history::{BadLines, Event, History};
pub use kinds::{KindCount, Weights};
pub use read::read;

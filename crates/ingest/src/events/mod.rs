//! Reads a file of events, for `reco learn` and `reco eval`. Each line is one event: a session, the item that was
//! viewed in it, and perhaps a time.
//!
//! `read` runs the read, on one thread. It first settles from the start of the file how all lines are read:
//!
//! 1. `delimited` or `json` cuts the first lines into a sample of cells, with the columns' names if the file has any.
//! 2. `columns` picks the session, the item and the time among those columns.
//! 3. `time` finds the form in which the times are written.
//!
//! Every line is then parsed in that way, and the result is a [`History`], with the events sorted by time.
//!
//! Where the file could be read in two ways, it is refused. For example, `01/02/2026` is in January or in February, so
//! such dates are accepted only if another near the start of the file, such as `31/01/2026`, shows that the day comes
//! first or last.

mod columns;
mod delimited;
mod history;
mod json;
mod read;
#[cfg(test)]
mod tests;
mod time;

pub use history::{BadLines, Event, History};
pub use read::read;

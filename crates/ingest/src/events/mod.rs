//! A file of events, for `reco learn` and `reco eval`: a line for each view, with its session, its item and
//! perhaps its time.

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

//! The operations that replay a history of events against the servers.
//!
//! [`learn`] teaches the history to a live index. [`eval`] asks for a page of recommendations before each event, and
//! measures how often the page had the item that came next.
//!
//! Both work in two steps. `prepare` connects and has `file` read the whole history, so that a refused file changes
//! nothing. The caller can then show what was read, before `run` sends anything. `replay` turns the history into
//! steps, each an event with the items that its session had viewed before, and spells them as `RECO.LIVE.ADD`.

pub mod eval;
mod file;
pub mod learn;
mod replay;

pub use file::{EventsFile, EventsSummary};
pub use reco_ingest::events::{KindCount, Weights};

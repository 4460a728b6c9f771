//! The operations that replay a history of events against the servers.
//!
//! [`learn`] teaches the history to a live index. [`eval`] asks for a page of recommendations before each event, and
//! measures how often the page had the item that came next.
//!
//! Both work in two steps. `prepare` connects and has `file` read the whole history, so that a refused file changes
//! nothing. The caller can then show what was read, before `run` sends anything. `replay` turns the history into
//! steps, each an event with the items that its session had viewed before, and spells them as `RECO.LIVE.ADD`.
//!
//! [`shop_learn`] replays a history through a shop, and [`eval`] can measure a shop's page. For both, `shop_history`
//! matches the file's kinds of event with the shop's.

pub mod eval;
mod file;
pub mod learn;
mod replay;
mod shop_history;
pub mod shop_learn;

pub use file::{EventsFile, EventsSummary};
pub use reco_ingest::events::{KindCount, Weights};

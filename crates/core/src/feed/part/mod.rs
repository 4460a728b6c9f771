//! One part of a split network: the value of one key, which serves the steps in `steps`. `split/mod.rs` shows how the
//! parts work together.
//!
//! A part is a `Network` that holds only its share of the entities. It has their logs, data and links, and knows the
//! entities at the other ends as remote ones. So logs are trimmed, removals are freed and activities are merged by the
//! same code as in one key.
//!
//! | file | its job |
//! |---|---|
//! | `serve` | checks a step's user and its part, and hands it to one of the next four files |
//! | `candidates`, `lookups`, `facts` | the steps that only read |
//! | `origin` | decides a write, and turns it into letters |
//! | `effects` | the only changes to a part, which the primary and its replicas both make |
//! | `messages` | applies a message or a fact to the part's own entities |
//! | `imported` | keeps stamps apart while another network is copied in |
//! | `records` | saves and loads a part |
//! | `state`, `outbox`, `decrees` | the `Part`; its letters to one other part; the decrees that it keeps |
//!
//! A step that writes is replicated as its *effects*, in which all that depended on the clock, on the user or on the
//! state of memory has been decided.

mod candidates;
mod decrees;
mod effects;
mod facts;
mod imported;
mod lookups;
mod messages;
mod occasion;
mod origin;
mod outbox;
mod records;
mod serve;
mod state;

pub use occasion::Occasion;
pub use serve::{PartChange, read_step, served, unserved, write_step};
pub use state::Part;

//! `RECO.RECOMMEND`, which blends several ranked lists into one page.
//!
//! The grammar is in `reco_core::query`, and the blend in `reco_core::recommend`. This folder joins them to the server:
//! `handler` opens the query's keys and runs the blend, `source` opens the keys of one source, and `reply` writes the
//! page. `RECO.PAGE` runs its recipes through the same files.

mod handler;
mod reply;
mod source;

pub use handler::{OpenQuery, pages_cut_short, recommend, with_open_query};
pub use reply::describe_reason;

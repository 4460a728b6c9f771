//! `RECO.RECOMMEND`.

mod handler;
mod query;
mod reply;
mod source;

pub use handler::{pages_cut_short, recommend};

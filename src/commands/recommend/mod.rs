//! `RECO.RECOMMEND`.

mod handler;
mod reply;
mod source;

pub use handler::{pages_cut_short, recommend};

//! `RECO.RECOMMEND`.

mod handler;
mod query;
mod source;

pub use handler::recommend;

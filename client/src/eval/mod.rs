//! `reco eval`: how well a call of `RECO.RECOMMEND` foresees what shoppers viewed next.

mod command;
mod recipe;
mod scores;

pub use command::{Options, run};

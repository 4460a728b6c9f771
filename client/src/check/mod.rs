//! `reco check`.

mod checked;
mod command;
mod history;
mod metrics;
mod subject;
mod verdict;

pub use command::{Options, run};

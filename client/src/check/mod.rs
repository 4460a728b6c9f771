//! `reco check`.

mod checked;
mod command;
mod expected;
mod history;
mod metrics;
mod subject;
mod unlisted;
mod verdict;

pub use command::{Options, code_for_bad_arguments, run};

//! `reco diff`.

mod command;
mod comparison;
mod printing;
mod summary;
mod tables;

pub use command::{Options, run};

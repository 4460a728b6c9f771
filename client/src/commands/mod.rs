//! The subcommands. Each has a struct `Options` with its own flags, and a function `run` that calls the library, prints
//! the result as text or as JSON, and returns the exit code. An error that `run` returns is printed by `main`.
//! `hide` has three subcommands that are alike.
//!
//! Two files hold printing that is shared: `outcomes` for `load` and `rollback`, and `events` for `learn` and `eval`.

pub mod catalog;
pub mod check;
pub mod diff;
pub mod eval;
mod events;
pub mod export;
pub mod feed;
pub mod gateway;
pub mod hide;
pub mod learn;
pub mod load;
mod outcomes;
pub mod repair;
pub mod report;
pub mod rollback;
pub mod shop;
pub mod status;
pub mod tags;
pub mod ui;

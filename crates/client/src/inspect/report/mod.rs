//! Turns a shop's counts into rates, intervals and verdicts.
//!
//! `gathering` asks each copy of the shop for its counts, and adds them up. `experiment` judges an experiment, with the
//! test in `sequential`, which stays valid however often it is looked at.

mod experiment;
mod gathering;
mod sequential;

pub use experiment::{ArmReport, ExperimentReport};
pub use gathering::{PageReport, Reported, of_dataset, run};

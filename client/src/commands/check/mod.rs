//! `reco check`: judges the health of Reco's keys, for a monitoring system.
//!
//! `command` runs the check, and prints its result in one of three forms: as JSON, as a Nagios plugin does through
//! `plugin`, or as Prometheus metrics through `metrics`. In each form, the exit code is the level of the worst finding.

mod command;
mod metrics;
mod plugin;

pub use command::{Options, code_for_bad_arguments, run};

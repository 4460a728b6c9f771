//! Judges the health of Reco's keys, as a monitoring system needs it.
//!
//! A check first gathers facts, in `examine`. The survey gives the loaded indexes, `expected` finds the keys that the
//! user has named, and `history` reads the servers' jobs for loads that have failed. All that is known of one key
//! makes a [`Subject`]. Then `verdict` holds each subject against the [`Thresholds`], and makes a [`Finding`] of each
//! [`Problem`], with a [`Level`] that says how serious it is. `shops` adds the findings from trying a shop's pages, and
//! `networks` those from comparing the parts of a split network.
//!
//! A check never fails. A server that does not answer is a finding like any other.

mod examine;
mod expected;
mod finding;
mod history;
mod networks;
mod shops;
mod subject;
mod verdict;

pub use examine::{CheckOptions, Checked, CheckedNode, run};
pub use finding::{Finding, Level, Problem};
pub use subject::Subject;
pub use verdict::{Threshold, Thresholds};

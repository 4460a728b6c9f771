//! Checks that a split network has all its parts, and that they agree.

use super::finding::{Level, Problem};
use crate::servers::{Primaries, Steps, run_to_end};
use reco_core::feed::split::{Fault, audit};

/// What is wrong with the split network of this name.
pub fn examine_network(name: &str, primaries: &mut Primaries) -> Vec<(Level, Problem)> {
    let judge = |fault| {
        // Such a network serves no calls yet, or no longer, so nobody gets a wrong answer.
        let level = if matches!(fault, Fault::Filling | Fault::Unfinished) {
            Level::Warning
        } else {
            Level::Critical
        };
        (level, Problem::SplitNetwork(fault))
    };
    match run_to_end(audit(&Steps::new(primaries), name.as_bytes())) {
        Ok(faults) => faults.into_iter().flatten().map(judge).collect(),
        Err(error) => vec![(Level::Warning, Problem::Unverified(format!("{error:#}")))],
    }
}

//! Rewrites the row keys that are missing or wrong, which also finishes an interrupted load.

use crate::caller::require_not_cancelled;
use crate::client::Client;
use crate::datasets::jobs::{AuditMode, audit};
use crate::datasets::{Fault, Survey};
use crate::messages::{distinct, grouped};
use crate::servers::Primaries;
use anyhow::Result;
use reco_protocol::reports::Audit;
use serde::Serialize;

/// The result of a repair of some indexes.
#[derive(Debug)]
pub struct Repairs {
    /// What happened to each index, sorted by key.
    pub indexes: Vec<Repaired>,
    /// Each distinct error, and each fault that a repair cannot mend.
    pub errors: Vec<String>,
}

/// What a repair did to one index.
#[derive(Debug, Serialize)]
pub struct Repaired {
    pub index: String,
    pub status: RepairStatus,
    /// How the row keys were found, added up over the parts that could be examined.
    #[serde(flatten)]
    pub audit: Audit,
}

/// How the repair of one index has ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RepairStatus {
    /// There was nothing to mend.
    Intact,
    Repaired,
    /// Some parts could not be repaired, or the index has a fault that only a load or a rollback mends.
    Partial,
    /// No part could be repaired.
    Failed,
}

impl RepairStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Intact => "intact",
            Self::Repaired => "repaired",
            Self::Partial => "partial",
            Self::Failed => "failed",
        }
    }
}

/// Repairs the loaded indexes with these keys or short names, one after another. No `names` mean all of them.
pub fn run(client: &Client, names: &[String]) -> Result<Repairs> {
    let mut primaries = Primaries::find_writable(&client.connection)?;
    let survey = Survey::take(&mut primaries, &client.scope)?;
    let mut errors = survey.errors();
    let (mut indexes, mut faults) = (Vec::new(), Vec::new());
    for index in survey.select(names)? {
        require_not_cancelled(client.cancellation)?;
        let audited = audit(index, AuditMode::Repair, &mut primaries, client.observer);
        // No repair mends a fault of the parts. An outdated shard is left out, since the server's error covers it.
        let mut lasting_faults = index.faults();
        lasting_faults.retain(|fault| !matches!(fault, Fault::Outdated { .. }));
        let may_miss_parts = !survey.failures.is_empty() && index.is_spread();
        let is_partial = may_miss_parts || !audited.errors.is_empty() || !lasting_faults.is_empty();
        let status = match audited.total {
            None => RepairStatus::Failed,
            Some(_) if is_partial => RepairStatus::Partial,
            Some(total) if total.repaired > 0 || index.is_interrupted() => RepairStatus::Repaired,
            Some(_) => RepairStatus::Intact,
        };
        indexes.push(Repaired { index: index.key.clone(), status, audit: audited.total.unwrap_or_default() });
        errors.extend(audited.errors);
        faults.extend(lasting_faults.into_iter().map(|fault| (index.key.as_str(), fault)));
    }
    for (keys, fault) in grouped(faults) {
        errors.push(format!("{}: {fault}", keys.join(", ")));
    }
    Ok(Repairs { indexes, errors: distinct(errors) })
}

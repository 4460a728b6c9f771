//! Rewrites the row keys that are missing or wrong, which also finishes an interrupted load, and mends split
//! networks.

use crate::caller::{Activity, require_not_cancelled};
use crate::client::Client;
use crate::datasets::jobs::{AuditMode, audit};
use crate::datasets::{Fault, Survey, split_networks};
use crate::messages::{distinct, grouped};
use crate::servers::{Primaries, Steps, run_to_end};
use anyhow::Result;
use reco_base::error::error;
use reco_core::feed::split::mend;
use reco_protocol::reports::Audit;
use serde::Serialize;

/// The result of a repair of some indexes.
#[derive(Debug)]
pub struct Repairs {
    /// What happened to each index, sorted by key.
    pub indexes: Vec<Repaired>,
    /// What happened to each split network, sorted by name.
    pub networks: Vec<RepairedNetwork>,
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

/// What a repair did to one split network.
#[derive(Debug, Serialize)]
pub struct RepairedNetwork {
    pub network: String,
    pub status: RepairStatus,
    /// How many connections, owners and activities were compared between two parts.
    pub compared: usize,
}

/// How the repair of one index or network has ended.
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

/// Mends one split network. A lost part is replaced by an empty one only if the user has named the network.
fn repair_network(
    client: &Client,
    network: String,
    is_named: bool,
    primaries: &mut Primaries,
    errors: &mut Vec<String>,
) -> RepairedNetwork {
    let mut task = None;
    let on_progress = &mut |percent| {
        task.get_or_insert_with(|| client.observer.task(network.clone())).show(Activity::Comparing, percent);
        require_not_cancelled(client.cancellation).map_err(|cause| error!("{cause}"))
    };
    let (status, compared) =
        match run_to_end(mend(&Steps::new(primaries), network.as_bytes(), is_named, on_progress)) {
            Ok(mended) if mended.faults.is_empty() => (RepairStatus::Intact, 0),
            Ok(mended) => (RepairStatus::Repaired, mended.compared),
            Err(error) => {
                errors.push(format!("{network}: {error:#}"));
                (RepairStatus::Failed, 0)
            }
        };
    RepairedNetwork { network, status, compared }
}

/// Repairs the loaded indexes and split networks with these keys or short names, one after another. No `names` mean all
/// of them.
pub fn run(client: &Client, names: &[String]) -> Result<Repairs> {
    let mut primaries = Primaries::find_writable(&client.connection)?;
    let survey = Survey::take(&mut primaries, &client.scope)?;
    let mut errors = survey.errors();
    let (mut indexes, mut faults) = (Vec::new(), Vec::new());
    let mut networks = split_networks(&mut primaries, &client.scope);
    let (of_networks, of_indexes): (Vec<_>, Vec<_>) =
        names.iter().cloned().partition(|name| networks.contains(&client.scope.key_of(name)));
    networks.retain(|network| {
        names.is_empty() || of_networks.iter().any(|name| client.scope.key_of(name) == *network)
    });
    let chosen =
        if of_indexes.is_empty() && !names.is_empty() { Vec::new() } else { survey.select(&of_indexes)? };
    for index in chosen {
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
    let repair = |network| repair_network(client, network, !names.is_empty(), &mut primaries, &mut errors);
    let networks = networks.into_iter().map(repair).collect();
    Ok(Repairs { indexes, networks, errors: distinct(errors) })
}

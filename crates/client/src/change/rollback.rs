//! Makes a kept version of an index the current one again, on all its shards or copies.

use super::outcome::{NodeReport, Outcome};
use crate::client::Client;
use crate::datasets::jobs::{errors_in, run_on_parts};
use crate::datasets::versions::{self, Choice};
use crate::datasets::{Part, Survey};
use crate::servers::Primaries;
use anyhow::{Result, anyhow, ensure};
use reco_protocol::options::keyword;
use reco_protocol::reports::Report;
use std::fmt::Display;

/// Which index to roll back, and to which version.
#[derive(Clone, Debug)]
pub struct Rollback {
    /// The index's key or short name.
    pub index: String,
    /// The label of the version to return to. `None` means the version that was current before.
    pub label: Option<String>,
    /// Let a row key replace any key that has its name, whatever that key holds.
    pub overwrites: bool,
}

/// Rolls an index back. Fails, with nothing changed, unless every part of the index keeps the version.
pub fn run(client: &Client, rollback: &Rollback) -> Result<Outcome> {
    let mut primaries = Primaries::find_writable(&client.connection)?;
    let survey = Survey::take(&mut primaries, &client.scope)?;
    let index = survey.find(&rollback.index)?;
    let refusal = |error: &dyn Display| {
        let target = rollback.label.as_ref().map(|label| format!(" to {label:?}")).unwrap_or_default();
        anyhow!("cannot roll {} back{target}: {error}. Nothing was changed", index.key)
    };
    let choice = rollback.label.as_deref().map_or(Choice::Previous, Choice::Labelled);
    let labels = versions::labels(&survey, index, choice).map_err(|error| refusal(&error))?;
    let mut roll_back = |option: Option<&str>| {
        let command = |part: &Part| {
            redis::cmd("RECO.ROLLBACK").arg(&part.key).arg(labels[&*part.key]).arg(option).clone()
        };
        run_on_parts::<Report>(index, &mut primaries, client.observer, command)
    };

    // One primary may find a key of the application's in the way of a row key, while the others find none.
    if index.parts.len() > 1 && !rollback.overwrites {
        let errors = errors_in(index, roll_back(Some(keyword::DRYRUN)));
        ensure!(errors.is_empty(), refusal(&errors.join("; ").replace(". Nothing was changed", "")));
    }
    let parts = NodeReport::of_results(roll_back(rollback.overwrites.then_some(keyword::OVERWRITE)));
    Ok(Outcome::of(&index.key, parts, &survey.spread))
}

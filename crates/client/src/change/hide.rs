//! Blocks and unblocks items, and erases rows, on every primary and copy.

use super::outcome::{NodeReport, Outcome};
use crate::caller::{Observer, require_not_cancelled};
use crate::client::Client;
use crate::datasets::jobs::{errors_in, run_on_parts};
use crate::datasets::{Copies, Dataset, Part, Scope, Survey};
use crate::messages::distinct;
use crate::servers::Primaries;
use anyhow::{Result, bail, ensure};
use reco_protocol::reports::{BLOCK_COMMAND, ERASE_COMMAND, Report, UNBLOCK_COMMAND};
use redis::cmd;

/// What to do with some ids.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Leave these items out of every row.
    Block,
    Unblock,
    /// Remove the rows with these ids from every version.
    Erase,
}

/// The result of an [`Action`].
#[derive(Debug)]
pub struct Hidden {
    /// What happened to each index.
    pub outcomes: Vec<Outcome>,
    /// Each distinct reason why an index, or a part of one, may have been missed.
    pub errors: Vec<String>,
}

/// Applies the action to the indexes with these keys or short names, one after another. An index that fails does not
/// stop the others.
///
/// Without `names`, a block is for every index, loaded or live. An erasure is then only for the indexes whose rows are
/// users, since a user's id can equal an item's by chance.
pub fn run(client: &Client, action: Action, ids: &[String], names: &[String]) -> Result<Hidden> {
    let mut primaries = Primaries::find_writable(&client.connection)?;
    let survey = Survey::take_with_live(&mut primaries, &client.scope)?;
    let mut indexes = survey.select(names)?;
    // A number of copies only says which keys to take together. It must not spare the indexes that are no such copies.
    let apart;
    if let Some(copies) = client.scope.copies.as_ref().filter(|_| names.is_empty()) {
        apart = Survey::take_with_live(&mut primaries, &Scope { copies: None, ..client.scope.clone() })?;
        indexes.extend(apart.select(&[])?.into_iter().filter(|index| copies.split(&index.key).is_none()));
    }
    if action == Action::Erase && names.is_empty() {
        if let Some(index) = ids.first().and_then(|first| survey.find(first).ok()) {
            bail!(
                "{:?} names the index {}; give an index with --index. Nothing was changed",
                ids[0],
                index.key
            );
        }
        indexes.retain(|index| index.loaded_infos().any(|info| info.keyed_by.as_deref() == Some("users")));
        ensure!(!indexes.is_empty(), "no index was loaded with --for users; name one with --index");
    }
    let mut errors = survey.errors();
    ensure!(!indexes.is_empty() || !errors.is_empty(), "there are no indexes, so nothing was changed");

    let command = match action {
        Action::Block => BLOCK_COMMAND,
        Action::Unblock => UNBLOCK_COMMAND,
        Action::Erase => ERASE_COMMAND,
    };
    let mut outcomes = Vec::new();
    for index in indexes {
        require_not_cancelled(client.cancellation)?;
        let on_part = |part: &Part| cmd(command).arg(&part.key).arg(ids).clone();
        let results = run_on_parts::<Report>(index, &mut primaries, client.observer, on_part);
        let mut outcome = Outcome::of(&index.key, NodeReport::of_results(results), &index.spread);
        if let Some(missed) = index.missing_parts() {
            outcome.note_missed(missed.to_string());
        }
        errors.extend(outcome.total.error.as_ref().map(|error| format!("{}: {error}", index.key)));
        outcomes.push(outcome);
    }
    Ok(Hidden { outcomes, errors: distinct(errors) })
}

/// Makes each shard or copy that these loads have reached block what the other parts of its index do. A new part starts
/// with no blocks, and an old one may have missed some. Returns a sentence for each failure.
pub(super) fn spread_blocks(client: &Client, primaries: &mut Primaries, loads: &[Outcome]) -> Vec<String> {
    if client.scope.copies.is_none() && loads.iter().all(|load| load.parts.len() < 2) {
        return Vec::new();
    }
    // If no primary answers any more, `reco check` will find the parts that block less.
    let Ok(survey) = Survey::take(primaries, &client.scope) else { return Vec::new() };
    let mut errors = Vec::new();
    for load in loads {
        let Some(index) = survey.get(&load.total.index) else { continue };
        let are_all_new = load.reports().all(|report| report.has_succeeded() && report.previous.is_none());
        let mut sources = index.parts.clone();
        if client.scope.copies.is_some() && are_all_new {
            sources.extend(copies_under_any_tag(primaries, &index.key));
        }
        let Some(fullest) = sources.iter().max_by_key(|part| part.info.blocked()) else { continue };
        if let Err(error) = copy_blocks(fullest, index, primaries, client.observer) {
            errors
                .push(format!("{}: some of its parts do not block what the others do: {error:#}", index.key));
        }
    }
    errors
}

/// Finds the copies of an index, including those that were loaded with another number of copies.
fn copies_under_any_tag(primaries: &mut Primaries, index_key: &str) -> Vec<Part> {
    let Ok(survey) = Survey::take(primaries, &Scope::default()) else { return Vec::new() };
    let copies = survey.indexes.into_iter().filter(|index| Copies::untagged(&index.key) == Some(index_key));
    copies.flat_map(|index| index.parts).collect()
}

/// Blocks the ids that `from` does in each part of the index that blocks fewer.
fn copy_blocks(
    from: &Part,
    index: &Dataset,
    primaries: &mut Primaries,
    observer: &dyn Observer,
) -> Result<()> {
    let mut behind = index.clone();
    behind.parts.retain(|part| part.info.blocked() < from.info.blocked());
    if behind.parts.is_empty() {
        return Ok(());
    }
    let blocked = primaries.call_at(from.key.as_bytes(), cmd("RECO.BLOCKED").arg(&from.key))?.reply?;
    let ids: Vec<Vec<u8>> = redis::from_redis_value(blocked)?;
    let on_part = |part: &Part| cmd(BLOCK_COMMAND).arg(&part.key).arg(&ids).clone();
    let errors = errors_in(index, run_on_parts::<Report>(&behind, primaries, observer, on_part));
    ensure!(errors.is_empty(), errors.join("; "));
    Ok(())
}

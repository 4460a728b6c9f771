//! Blocks and unblocks items, and erases rows, on every primary and copy.

use super::outcome::{NodeReport, Outcome};
use crate::caller::{Observer, require_not_cancelled};
use crate::client::Client;
use crate::datasets::jobs::{errors_in, run_on_parts};
use crate::datasets::{Dataset, Part, Survey};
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
    /// What happened to each index, sorted by key.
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
        let mut outcome = Outcome::of(&index.key, NodeReport::of_results(results), &survey.spread);
        if let Some(missed) = index.missing_parts() {
            outcome.note_missed(missed.to_string());
        }
        errors.extend(outcome.total.error.as_ref().map(|error| format!("{}: {error}", index.key)));
        outcomes.push(outcome);
    }
    Ok(Hidden { outcomes, errors: distinct(errors) })
}

/// Makes each shard or copy that these loads have created block what the other parts of its index do. Returns a
/// sentence for each failure.
pub(super) fn block_in_new_parts(
    client: &Client,
    primaries: &mut Primaries,
    loads: &[Outcome],
) -> Vec<String> {
    let is_new = |part: &NodeReport| part.report.has_succeeded() && part.report.previous.is_none();
    if !loads.iter().any(|load| load.parts.len() > 1 && load.parts.iter().any(is_new)) {
        return Vec::new();
    }
    // If no primary answers any more, `reco check` will find the parts that block less.
    let Ok(survey) = Survey::take(primaries, &client.scope) else { return Vec::new() };
    let mut errors = Vec::new();
    for load in loads {
        let Some(index) = survey.get(&load.total.index) else { continue };
        let mut new_parts = index.clone();
        new_parts.parts.retain(|part| {
            let is_it = |loaded: &NodeReport| loaded.node == part.node && loaded.report.index == part.key;
            part.info.blocked() < index.blocked()
                && load.parts.iter().any(|loaded| is_it(loaded) && is_new(loaded))
        });
        if let Err(error) = copy_blocks(index, &new_parts, primaries, client.observer) {
            errors.push(format!("{}: its new parts do not block what the others do: {error:#}", index.key));
        }
    }
    errors
}

/// Blocks in the parts of `to` all that the part of `index` with the most blocked ids does.
fn copy_blocks(
    index: &Dataset,
    to: &Dataset,
    primaries: &mut Primaries,
    observer: &dyn Observer,
) -> Result<()> {
    let fullest = index.parts.iter().max_by_key(|part| part.info.blocked());
    let Some(from) = fullest.filter(|_| !to.parts.is_empty()) else { return Ok(()) };
    let blocked = primaries.call_at(from.key.as_bytes(), cmd("RECO.BLOCKED").arg(&from.key))?.reply?;
    let ids: Vec<Vec<u8>> = redis::from_redis_value(blocked)?;
    let on_part = |part: &Part| cmd(BLOCK_COMMAND).arg(&part.key).arg(&ids).clone();
    let errors = errors_in(index, run_on_parts::<Report>(to, primaries, observer, on_part));
    ensure!(errors.is_empty(), errors.join("; "));
    Ok(())
}

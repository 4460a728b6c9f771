//! Which kept version a user means, and what each part of the index calls it.

use crate::index::Index;
use crate::survey::Survey;
use anyhow::{Context, Result, bail, ensure};
use reco_protocol::reports::{IndexInfo, KeptVersion};
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Current,
    Previous,
    Labelled(&'a str),
}

/// By each part's key.
pub type Labels<'a> = BTreeMap<&'a String, &'a String>;

fn current_version(index: &Index) -> Result<KeptVersion<'_>> {
    if let Some(places) = index.disagreement(IndexInfo::current) {
        bail!("{}", index.mixed(&places));
    }
    index.infos().find_map(IndexInfo::current).context("it has no version")
}

/// Counts from the newest current content, so that a load or rollback that reached only some primaries
/// ends with all of them on the content before it.
fn previous_version(index: &Index) -> Result<KeptVersion<'_>> {
    let newest = index.infos().max_by_key(|info| info.loaded_at).context("it has no version")?;
    let current = newest.current().map(|current| current.content);
    let has_newest = |info: &IndexInfo| info.current().map(|current| current.content) == current;
    if let Some(places) = index.disagreement(|info| info.previous().filter(|_| has_newest(info))) {
        bail!("the primaries loaded different files before the live one ({places}); name a version");
    }
    let previous = index.infos().filter(|info| has_newest(info)).find_map(IndexInfo::previous);
    previous
        .with_context(|| format!("it has no version older than the live one; it keeps {:?}", newest.versions))
}

/// Nothing if no node keeps the label.
fn labelled_version<'a>(index: &'a Index, label: &str) -> Result<Option<KeptVersion<'a>>> {
    if let Some(places) = index.disagreement(|info| info.labelled(label)) {
        bail!("that label means different files ({places}); name another version, or load the file again");
    }
    Ok(index.infos().find_map(|info| info.labelled(label)))
}

/// The part's own label for the target's content, or why it cannot go there.
fn own_label<'a>(info: &'a IndexInfo, target: Option<KeptVersion>) -> Result<&'a String, String> {
    let lacks_it = || format!("it keeps only {:?}", info.versions);
    let target = target.ok_or_else(lacks_it)?;
    let labels = info.kept().filter(|own| own.content == target.content).map(|own| own.label);
    match labels.min_by_key(|&label| (info.outdated.contains(label), label != target.label)) {
        None if info.versions.contains(target.label) => Err(format!("its {} is another file", target.label)),
        None => Err(lacks_it()),
        Some(label) if info.outdated.contains(label) => {
            Err("its slots have changed since that load, so load the file again".into())
        }
        Some(label) => Ok(label),
    }
}

/// Fails unless all parts have that content.
pub fn labels<'a>(survey: &Survey, index: &'a Index, choice: Choice) -> Result<Labels<'a>> {
    ensure!(!index.is_spread() || survey.failures.is_empty(), "{}", survey.errors().join("; "));
    let target = match choice {
        // The current version is only ever read, and for that it does not matter which node has which row.
        Choice::Current if index.is_merely_resharded() => {
            current_version(index)?;
            let labels = index.parts.iter().filter_map(|part| Some((&part.key, part.info.version.as_ref()?)));
            return Ok(labels.collect());
        }
        Choice::Current => Some(current_version(index)?),
        Choice::Previous => Some(previous_version(index)?),
        Choice::Labelled(label) => labelled_version(index, label)?,
    };
    let (mut labels, mut obstacles) = (BTreeMap::new(), Vec::new());
    for part in &index.parts {
        match own_label(&part.info, target) {
            Ok(label) => _ = labels.insert(&part.key, label),
            Err(obstacle) => obstacles.push((index.place_of(part), obstacle)),
        }
    }
    let absence = format!("it has no {}, so load the file again", index.spread.part());
    obstacles.extend(index.lacking.iter().map(|place| (place.clone(), absence.clone())));
    ensure!(obstacles.is_empty(), "{}", index.spread.merge(obstacles).join("; "));
    if let (Choice::Current, Some(miscount)) = (choice, index.miscount()) {
        bail!("{miscount}, so load the file again");
    }
    Ok(labels)
}

//! Works out which kept version a user means, and what each part of the index calls it.
//!
//! Each part chooses its own labels, so versions are matched by their content. If one primary missed the first load
//! of a day, for example, it calls the corrected file `20260102`, while the others call it `20260102.2`. A rollback to
//! `20260102.2` must then send that primary the label `20260102`.

use super::dataset::Dataset;
use super::survey::Survey;
use crate::messages::Failure;
use anyhow::{Context, Result, bail, ensure};
use reco_protocol::reports::{IndexInfo, KeptVersion};
use std::collections::BTreeMap;

/// A way in which a user can point at one version of an index.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Current,
    /// The version that was current before this one.
    Previous,
    Labelled(&'a str),
}

/// The labels of one version, by the key of each part of its index.
pub type Labels<'a> = BTreeMap<&'a str, &'a str>;

/// Returns the current version. Fails if the parts have different ones.
fn current_version(index: &Dataset) -> Result<KeptVersion<'_>> {
    if let Some(fault) = index.mixed_content() {
        bail!("{fault}");
    }
    index.loaded_infos().find_map(IndexInfo::current).context("it has no version")
}

/// Returns the version that was current before this one. If the parts have different current versions, it
/// counts back from the one that was loaded last. A load that reached only some primaries is thus undone, with
/// all of them on the content before it.
fn previous_version(index: &Dataset) -> Result<KeptVersion<'_>> {
    let newest = index
        .loaded_infos()
        .max_by_key(|info| info.patched_at.or(info.loaded_at))
        .context("it has no version")?;
    let current = newest.current().map(|current| current.content);
    let has_newest = |info: &IndexInfo| info.current().map(|current| current.content) == current;
    if let Some(places) = index.disagreement(|info| info.previous().filter(|_| has_newest(info))) {
        bail!("the primaries loaded different files before the live one ({places}); name a version");
    }
    let previous = index.loaded_infos().filter(|info| has_newest(info)).find_map(IndexInfo::previous);
    previous
        .with_context(|| format!("it has no version older than the live one; it keeps {:?}", newest.versions))
}

/// Returns the version with this label, or `None` if no part keeps one. Fails if the label means different
/// content in different parts.
fn labelled_version<'a>(index: &'a Dataset, label: &str) -> Result<Option<KeptVersion<'a>>> {
    if let Some(places) = index.disagreement(|info| info.labelled(label)) {
        bail!("that label means different files ({places}); name another version, or load the file again");
    }
    Ok(index.loaded_infos().find_map(|info| info.labelled(label)))
}

/// Returns the label under which one part keeps the content of `target`, or a sentence on why that part cannot
/// use it. If the part keeps that content several times, a version that is not outdated is preferred, and then
/// one with the label of `target`.
fn own_label<'a>(info: &'a IndexInfo, target: Option<KeptVersion>) -> Result<&'a str, String> {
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

/// Finds the chosen version in every part of an index. Fails unless all the parts that the index should have are
/// there, and keep a version with that content.
pub fn labels<'a>(survey: &Survey, index: &'a Dataset, choice: Choice<'a>) -> Result<Labels<'a>> {
    if !index.kind().is_loaded() {
        return labels_without_versions(index, choice);
    }
    ensure!(!index.is_spread() || survey.failures.is_empty(), "{}", survey.errors().join("; "));
    let target = match choice {
        // Callers choose the current version only to read it. For that, it does not matter which node has which row.
        Choice::Current if index.is_merely_resharded() => {
            current_version(index)?;
            let labels =
                index.loaded_parts().filter_map(|(part, info)| Some((&*part.key, info.version.as_deref()?)));
            return Ok(labels.collect());
        }
        Choice::Current => Some(current_version(index)?),
        Choice::Previous => Some(previous_version(index)?),
        Choice::Labelled(label) => labelled_version(index, label)?,
    };
    let (mut labels, mut obstacles) = (Labels::new(), Vec::new());
    for (part, info) in index.loaded_parts() {
        match own_label(info, target) {
            Ok(label) => _ = labels.insert(&part.key, label),
            Err(text) => obstacles.push(Failure { place: index.place_of(part), text }),
        }
    }
    for place in &index.lacking {
        let text = format!("it has no {}, so load the file again", index.spread.part_kind().singular());
        obstacles.push(Failure { place: place.clone(), text });
    }
    ensure!(obstacles.is_empty(), "{}", index.spread.merge(obstacles).join("; "));
    if let (Choice::Current, Some(miscount)) = (choice, index.miscount()) {
        bail!("{miscount}, so load the file again");
    }
    Ok(labels)
}

/// Does what [`labels`] does for an index that keeps no versions, and is therefore read without a label. A label that
/// the user has given is passed on all the same, so that the server explains why it does not apply.
fn labels_without_versions<'a>(index: &'a Dataset, choice: Choice<'a>) -> Result<Labels<'a>> {
    match choice {
        Choice::Current => Ok(Labels::new()),
        Choice::Previous => bail!("it has no version"),
        Choice::Labelled(label) => Ok(index.parts.iter().map(|part| (&*part.key, label)).collect()),
    }
}

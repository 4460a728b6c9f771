//! `reco rollback`.

use crate::common::Common;
use crate::outcome::{self, Outcome};
use crate::server::{Primaries, merge};
use crate::survey::{Index, Survey};
use anyhow::{Context, Result, anyhow, bail, ensure};
use reco_ingest::reports::{IndexInfo, KeptVersion, Report};
use std::collections::BTreeMap;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// An index key, or a short name such as `swing`
    index: String,
    /// [default: the version loaded before the live one]
    #[arg(value_name = "VERSION")]
    label: Option<String>,
}

/// Counts from the newest live content, so that a load or rollback that reached only some primaries
/// ends with all of them on the content before it.
fn previous_version(index: &Index) -> Result<KeptVersion<'_>> {
    let newest = index.infos().max_by_key(|info| info.loaded_at).context("it has no version")?;
    let live = newest.live().map(|live| live.content);
    let has_newest = |info: &IndexInfo| info.live().map(|live| live.content) == live;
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

/// The label to send for each part's key, if all parts can go to one content.
fn plan<'a>(
    index: &'a Index,
    label: Option<&str>,
    node_count: usize,
) -> Result<BTreeMap<&'a String, &'a String>> {
    let target = match label {
        Some(label) => labelled_version(index, label)?,
        None => Some(previous_version(index)?),
    };
    let (mut labels, mut obstacles) = (BTreeMap::new(), Vec::new());
    for part in &index.parts {
        match own_label(&part.info, target) {
            Ok(label) => _ = labels.insert(&part.key, label),
            Err(obstacle) => obstacles.push((part.node.clone(), obstacle)),
        }
    }
    obstacles.extend(
        index.lacking.iter().map(|node| (node.clone(), "it has no shard, so load the file again".into())),
    );
    ensure!(obstacles.is_empty(), "{}", merge(obstacles, node_count).join("; "));
    Ok(labels)
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let mut primaries = Primaries::find_writable(&common.connection)?;
    let survey = Survey::take(&mut primaries, common.prefix.as_deref())?;
    let index = survey.find(&options.index)?;
    ensure!(
        !index.is_sharded() || survey.failures.is_empty(),
        "{}. Nothing was changed",
        survey.errors().join("; ")
    );

    let node_count = primaries.nodes.len();
    let labels = plan(index, options.label.as_deref(), node_count).map_err(|error| {
        let target = options.label.as_ref().map(|label| format!(" to {label:?}")).unwrap_or_default();
        anyhow!("cannot roll {} back{target}: {error}. Nothing was changed", index.key)
    })?;
    let results = index.run_jobs(&mut primaries, &common.progress(), |part| {
        redis::cmd("RECO.ROLLBACK").arg(&part.key).arg(labels[&part.key]).clone()
    });
    let reports = results.into_iter().map(|(part, result)| {
        (part.node.clone(), result.unwrap_or_else(|error| Report::failed(&part.key, error)))
    });
    Ok(outcome::conclude(&[Outcome::of(&index.key, reports.collect(), node_count)], Vec::new(), common.json))
}

//! Gathers the facts, and prints what is found.

use super::checked::Checked;
use super::history::History;
use super::metrics;
use super::subject::Subject;
use super::verdict::{Finding, Level, Thresholds};
use crate::audit::{Mode, audit};
use crate::common::Common;
use crate::index::Index;
use crate::names;
use crate::output::{self, Progress};
use crate::server::Primaries;
use crate::survey::Survey;
use anyhow::Result;
use reco_ingest::presets::Preset;
use serde_json::json;
use std::collections::BTreeSet;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// Check these alone, and expect them [default: all]
    #[arg(value_name = "INDEX")]
    indexes: Vec<String>,
    /// Critical if one of these indexes is absent: `swing,hot`, or `all` for the nine nightly ones
    #[arg(long, value_name = "INDEX", value_delimiter = ',')]
    expect: Vec<String>,
    /// Do not compare the row keys with the index, which reads every one of them
    #[arg(long)]
    no_verify: bool,
    /// Print metrics for the node exporter's textfile collector
    #[arg(long)]
    prometheus: bool,
    #[command(flatten)]
    thresholds: Thresholds,
}

/// The keys of indexes that must exist. A short name means one with the given prefix, or with none:
/// a trial's index is no stand-in for the real one.
fn expected_keys(
    options: &Options,
    survey: &Survey,
    prefix: &str,
    nightly: &[String],
) -> Result<BTreeSet<String>> {
    let mut keys = BTreeSet::new();
    for name in &options.expect {
        let own = survey.keys().filter(|key| names::has_prefix(key, prefix));
        match name.as_str() {
            "all" => keys.extend(nightly.iter().cloned()),
            name => keys.extend([key_for(name, prefix, own, nightly)?]),
        }
    }
    Ok(keys)
}

fn key_for<'a>(
    name: &str,
    prefix: &str,
    existing: impl Iterator<Item = &'a str>,
    nightly: &[String],
) -> Result<String> {
    let of_nightly = names::resolve(name, "", nightly.iter().map(String::as_str))?;
    Ok(names::resolve(name, prefix, existing)?.or(of_nightly).unwrap_or(name).into())
}

fn examine<'a>(
    options: &Options,
    prefix: Option<&str>,
    primaries: &mut Primaries,
    survey: &'a Survey,
) -> Result<Checked<'a>> {
    let history = History::read(primaries, survey);
    let nightly = Preset::nightly_keys(None, prefix.unwrap_or_default());
    let mut expected = expected_keys(options, survey, prefix.unwrap_or_default(), &nightly)?;
    for name in &options.indexes {
        expected.insert(key_for(name, prefix.unwrap_or_default(), survey.keys(), &nightly)?);
    }
    let mut keys = expected.clone();
    let mut findings = Vec::new();
    findings.extend(survey.errors().into_iter().map(|error| Finding::general(Level::Critical, error)));
    findings.extend(history.errors.iter().map(|error| Finding::general(Level::Warning, error.clone())));
    if options.indexes.is_empty() {
        let is_in_scope = |key: &&str| prefix.is_none_or(|prefix| names::has_prefix(key, prefix));
        keys.extend(survey.keys().chain(history.failed_indexes().filter(is_in_scope)).map(String::from));
        findings.extend(
            history.failed_searches().into_iter().map(|error| Finding::general(Level::Warning, error)),
        );
        if keys.is_empty() {
            findings.push(Finding::general(Level::Warning, "there are no indexes".into()));
        }
    }

    let subject = |key: String| {
        let index = survey.get(&key);
        let is_busy = history.is_busy(&key);
        // A verification would wait behind the job, and a moved shard does not describe its node's keys.
        let can_verify = |index: &&Index| {
            index.infos().any(|info| info.row_prefix.is_some()) && !is_busy && !index.is_outdated()
        };
        let (audit, audit_errors) = match index.filter(can_verify) {
            Some(index) if !options.no_verify => audit(primaries, index, Mode::Verify, &Progress::silent()),
            _ => (None, Vec::new()),
        };
        let is_expected = expected.contains(&key);
        let failed_loads = history.failed_loads(&key);
        Subject { key, index, is_expected, is_busy, failed_loads, audit, audit_errors }
    };
    let subjects: Vec<_> = keys.into_iter().map(subject).collect();
    findings.extend(subjects.iter().flat_map(|subject| options.thresholds.judge(subject)));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    let nodes = primaries.nodes.iter().map(|node| (node.name.clone(), survey.has_heard(&node.name)));
    Ok(Checked { nodes: nodes.collect(), subjects, findings })
}

impl Checked<'_> {
    fn print(&self, options: &Options, common: &Common) -> ExitCode {
        if options.prometheus {
            metrics::print(self, common.connection.labels());
            // Metrics have no room for the cause.
            if self.nodes.is_empty() {
                for finding in &self.findings {
                    output::complain(&finding.message);
                }
            }
        } else if common.json {
            let level = self.level();
            output::json(&json!({ "ok": level == Level::Ok, "level": level, "findings": self.findings }));
        } else {
            self.print_as_plugin();
        }
        ExitCode::from(self.level() as u8)
    }
}

pub fn run(options: &Options, common: &Common) -> ExitCode {
    let check = || {
        let mut primaries = Primaries::find(&common.connection)?;
        let prefix = common.prefix.as_deref();
        let survey = Survey::take(&mut primaries, common)?;
        anyhow::Ok(examine(options, prefix, &mut primaries, &survey)?.print(options, common))
    };
    check().unwrap_or_else(|error| {
        let findings = vec![Finding::general(Level::Critical, format!("{error:#}"))];
        Checked { findings, ..Checked::default() }.print(options, common)
    })
}

//! Gathers the facts, and prints what is found.

use super::checked::Checked;
use super::expected::find_named;
use super::history::History;
use super::metrics;
use super::subject::Subject;
use super::verdict::{Finding, Level, Thresholds};
use crate::audit::{Mode, audit};
use crate::common::Common;
use crate::index::Index;
use crate::names;
use crate::output::{self, Progress};
use crate::server::{Misuse, Primaries};
use crate::survey::Survey;
use anyhow::Result;
use serde_json::json;
use std::collections::BTreeSet;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// Check these alone, and expect them: indexes, live indexes, boards or networks [default: all loaded indexes]
    #[arg(value_name = "KEY")]
    indexes: Vec<String>,
    /// Critical if one of these keys is absent: `swing,hot`, or `all` for the nine nightly ones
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

fn examine<'a>(
    options: &Options,
    common: &Common,
    primaries: &mut Primaries,
    survey: &'a Survey,
) -> Result<Checked<'a>> {
    let prefix = common.prefix.as_deref();
    let history = History::read(primaries, survey);
    let mut named = find_named(&options.indexes, &options.expect, survey, primaries, common)?;
    let mut keys: BTreeSet<_> = named.keys().cloned().collect();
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
        let named = named.remove(&key);
        let failed_loads = history.failed_loads(&key);
        Subject { key, index, named, is_busy, failed_loads, audit, audit_errors }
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

pub fn code_for_bad_arguments() -> ExitCode {
    ExitCode::from(Level::Unknown as u8)
}

fn check(options: &Options, common: &Common) -> Result<ExitCode> {
    let mut primaries = Primaries::find(&common.connection)?;
    loop {
        let survey = Survey::take(&mut primaries, common)?;
        let checked = examine(options, common, &mut primaries, &survey)?;
        // A slot that moves during a verification makes that fail.
        if checked.level() == Level::Ok || !primaries.catch_up() {
            return Ok(checked.print(options, common));
        }
    }
}

pub fn run(options: &Options, common: &Common) -> ExitCode {
    check(options, common).unwrap_or_else(|error| {
        let level = if error.is::<Misuse>() { Level::Unknown } else { Level::Critical };
        let findings = vec![Finding::general(level, format!("{error:#}"))];
        Checked { findings, ..Checked::default() }.print(options, common)
    })
}

//! `reco check`: gathers the facts, which `verdict` judges and `metrics` exports.

mod history;
mod metrics;
mod verdict;

use crate::Common;
use crate::audit::{Mode, audit};
use crate::names::{self, Family};
use crate::output::{self, Progress};
use crate::server::{Audit, Primaries};
use crate::survey::{Index, Survey};
use anyhow::Result;
use history::History;
use serde_json::json;
use std::collections::BTreeSet;
use std::process::ExitCode;
use verdict::{Finding, Level, Thresholds};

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

/// What is known of one index that exists, is expected, or failed to load.
struct Subject<'a> {
    key: String,
    index: Option<&'a Index>,
    is_expected: bool,
    /// A job is changing it, so its shards may differ for now.
    is_busy: bool,
    failed_loads: Vec<String>,
    audit: Option<Audit>,
    audit_errors: Vec<String>,
}

#[derive(Default)]
struct Checked<'a> {
    /// Each primary, and whether it answered. Empty if the server did not.
    nodes: Vec<(String, bool)>,
    subjects: Vec<Subject<'a>>,
    findings: Vec<Finding>,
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
            name => keys.extend([key_for(name, own, nightly)?]),
        }
    }
    Ok(keys)
}

fn key_for<'a>(name: &str, existing: impl Iterator<Item = &'a str>, nightly: &[String]) -> Result<String> {
    let of_nightly = names::resolve(name, nightly.iter().map(String::as_str))?;
    Ok(names::resolve(name, existing)?.or(of_nightly).unwrap_or(name).into())
}

fn examine<'a>(
    options: &Options,
    prefix: Option<&str>,
    primaries: &mut Primaries,
    survey: &'a Survey,
) -> Result<Checked<'a>> {
    let history = History::read(primaries, survey);
    let nightly: Vec<_> = Family::nightly().map(|family| family.key(prefix.unwrap_or_default())).collect();
    let mut expected = expected_keys(options, survey, prefix.unwrap_or_default(), &nightly)?;
    for name in &options.indexes {
        expected.insert(key_for(name, survey.keys(), &nightly)?);
    }
    let (mut keys, mut findings) = (expected.clone(), Vec::new());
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
        let (index, is_busy) = (survey.get(&key), history.is_busy(&key));
        // A verification would wait behind the job, and a moved shard does not describe its node's keys.
        let can_verify = |index: &&Index| {
            index.infos().any(|info| info.row_prefix.is_some()) && !is_busy && !index.is_outdated()
        };
        let (audit, audit_errors) = match index.filter(|_| !options.no_verify).filter(can_verify) {
            Some(index) => audit(primaries, index, Mode::Verify, &Progress::silent()),
            None => Default::default(),
        };
        let (is_expected, failed_loads) = (expected.contains(&key), history.failed_loads(&key));
        Subject { key, index, is_expected, is_busy, failed_loads, audit, audit_errors }
    };
    let subjects: Vec<_> = keys.into_iter().map(subject).collect();
    findings.extend(subjects.iter().flat_map(|subject| options.thresholds.judge(subject)));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    let nodes = primaries.nodes.iter().map(|node| (node.name.clone(), survey.has_heard(&node.name)));
    Ok(Checked { nodes: nodes.collect(), subjects, findings })
}

impl Checked<'_> {
    fn level(&self) -> Level {
        self.findings.iter().map(|finding| finding.level).max().unwrap_or(Level::Ok)
    }

    /// The findings, worst first. One that holds for several indexes is one line.
    fn lines(&self) -> Vec<(Level, String)> {
        let pairs =
            self.findings.iter().map(|finding| (finding.index.as_deref(), (finding.level, &finding.message)));
        let line = |(indexes, (level, message)): (Vec<Option<&str>>, (Level, &String))| {
            let keys: Vec<_> = indexes.into_iter().flatten().collect();
            let text =
                if keys.is_empty() { message.clone() } else { format!("{}: {message}", keys.join(", ")) };
            // After a `|`, the output would be read as performance data.
            (level, text.replace('|', "\u{a6}"))
        };
        output::grouped(pairs).into_iter().map(line).collect()
    }

    /// The summary on the first line, as monitoring systems want it, and then any other findings.
    fn print_as_plugin(&self) {
        let lines = self.lines();
        let indexes: Vec<_> = self.subjects.iter().filter_map(|subject| subject.index).collect();
        let summary = match &lines[..] {
            [] => {
                let rows: u64 = indexes.iter().map(|index| index.rows()).sum();
                format!(
                    "{} {}, {rows} rows",
                    indexes.len(),
                    if indexes.len() == 1 { "index" } else { "indexes" }
                )
            }
            [(_, only)] => only.clone(),
            [(_, worst), rest @ ..] => format!("{worst} (and {} more)", rest.len()),
        };
        output::say(&format!("RECO {} - {summary}", self.level().name().to_uppercase()));
        for (level, text) in lines.iter().skip(1) {
            output::say(&format!("{}: {text}", level.name()));
        }
    }

    fn print(&self, options: &Options, common: &Common) -> ExitCode {
        if options.prometheus {
            metrics::print(self, common.connection.labels());
            // Metrics have no room for the cause.
            if self.nodes.is_empty() {
                self.findings.iter().for_each(|finding| output::complain(&finding.message));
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
        let (mut primaries, prefix) = (Primaries::find(&common.connection)?, common.prefix.as_deref());
        let survey = Survey::take(&mut primaries, prefix)?;
        anyhow::Ok(examine(options, prefix, &mut primaries, &survey)?.print(options, common))
    };
    check().unwrap_or_else(|error| {
        let findings = vec![Finding::general(Level::Critical, format!("{error:#}"))];
        Checked { findings, ..Checked::default() }.print(options, common)
    })
}

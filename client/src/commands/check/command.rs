//! The flags of `reco check`, and the choice of how to print its result.

use super::{metrics, plugin};
use crate::flags::Common;
use crate::flags::values::parse_percent;
use crate::output;
use reco_client::caller::Silent;
use reco_client::inspect::check::{self, CheckOptions, Checked, Finding, Level, Threshold, Thresholds};
use reco_client::messages::units::parse_seconds;
use serde_json::json;
use std::process::ExitCode;

/// The arguments of `reco check`.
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
    thresholds: ThresholdFlags,
}

/// The flags that set the limits of a check.
#[derive(clap::Args)]
#[command(next_help_heading = "Thresholds (0 turns one off)")]
struct ThresholdFlags {
    /// Warn if a smaller share of an index's row keys is present and right
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    #[arg(default_value_t = Thresholds::default().right_rows.warning)]
    warn_rows: f64,
    /// The same, as critical
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    #[arg(default_value_t = Thresholds::default().right_rows.critical)]
    critical_rows: f64,
    /// Warn if an index's last load or rollback was this long ago
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    #[arg(default_value = in_hours(Thresholds::default().age.warning))]
    warn_age: u64,
    /// The same, as critical
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    #[arg(default_value = in_hours(Thresholds::default().age.critical))]
    critical_age: u64,
    /// Warn if an index expires sooner
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    #[arg(default_value = in_hours(Thresholds::default().ttl.warning))]
    warn_ttl: u64,
    /// The same, as critical
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    #[arg(default_value = in_hours(Thresholds::default().ttl.critical))]
    critical_ttl: u64,
}

/// Spells a default that is a whole number of hours, as in `26h`.
fn in_hours(seconds: u64) -> String {
    format!("{}h", seconds / 3600)
}

impl ThresholdFlags {
    fn thresholds(&self) -> Thresholds {
        Thresholds {
            right_rows: Threshold { warning: self.warn_rows, critical: self.critical_rows },
            age: Threshold { warning: self.warn_age, critical: self.critical_age },
            ttl: Threshold { warning: self.warn_ttl, critical: self.critical_ttl },
        }
    }
}

pub fn code_for_bad_arguments() -> ExitCode {
    ExitCode::from(Level::Unknown as u8)
}

pub fn run(options: &Options, common: &Common) -> ExitCode {
    // A monitoring system takes the first line of the output for the result, so no progress is shown.
    let client = common.client(&Silent);
    let check_options = CheckOptions {
        keys: options.indexes.clone(),
        expected: options.expect.clone(),
        skips_verification: options.no_verify,
        thresholds: options.thresholds.thresholds(),
        ..CheckOptions::default()
    };
    let checked = check::run(&client, &check_options);
    if options.prometheus {
        let (server, db) = client.connection.server_and_db();
        metrics::print(&checked, &server, db);
        // The metrics can say that the check could not be made, but not why.
        if checked.nodes.is_empty() {
            for finding in &checked.findings {
                output::complain(&finding.problem.to_string());
            }
        }
    } else if common.json {
        print_json(&checked);
    } else {
        plugin::print(&checked);
    }
    ExitCode::from(checked.level() as u8)
}

fn print_json(checked: &Checked) {
    let as_json = |Finding { level, key, problem }: &Finding| json!({ "level": level, "index": key, "message": problem.to_string() });
    let findings: Vec<_> = checked.findings.iter().map(as_json).collect();
    let level = checked.level();
    output::json(&json!({ "ok": level == Level::Ok, "level": level, "findings": findings }));
}

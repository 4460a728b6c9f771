//! `reco catalog`: loads a product file as a catalogue, or patches one with it.

use super::outcomes::print_quoted_lines;
use crate::flags::Common;
use crate::flags::values::{choice, parse_percent};
use crate::output;
use crate::process::SignalWatch;
use anyhow::Result;
use reco_client::Client;
use reco_client::change::load::{CatalogLoad, run_catalog};
use reco_client::messages::units::parse_seconds;
use reco_protocol::catalog::{CatalogOptions, Declared};
use reco_protocol::options::{ChosenColumns, IdMode, LoadOptions};
use reco_protocol::reports::Report;
use std::path::PathBuf;
use std::process::ExitCode;

/// The arguments of `reco catalog`.
#[derive(clap::Args)]
pub struct Options {
    /// A product file in CSV, TSV, JSON Lines or Parquet, its parts, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The key of the catalogue
    #[arg(long, value_name = "KEY")]
    catalog: String,
    /// The column of ids, by name or by number from 1 [default: one with a usual name, such as id or sku]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// Load only these fields
    #[arg(long, value_name = "NAME,...", value_parser = parse_fields)]
    fields: Option<ChosenColumns>,
    /// Read a field as number, text, boolean, date, list, decimalcomma, dmy or mdy [default: by its cells]
    #[arg(long = "type", value_name = "FIELD=TYPE", value_parser = parse_type)]
    types: Vec<(String, Declared)>,
    /// Set only the file's fields of the file's items, and keep all else
    #[arg(long)]
    patch: bool,
    /// Check and report, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Upload nothing: the server reads the file under its reco.data-dir
    #[arg(long)]
    server_side: bool,
    /// How long the catalogue lasts; 0 for no expiry [default: as the last load, or else 0]
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, conflicts_with = "patch")]
    ttl: Option<u64>,
    /// Refuse a file that has this much fewer items than the catalogue [default: 50]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_shrink: Option<f64>,
    /// Refuse a file if more of its lines are bad [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_bad: Option<f64>,
    /// Which ids are accepted: int reads 21.0 as 21, and text takes any as it is [default: auto]
    #[arg(long, value_parser = choice(&IdMode::CHOICES), ignore_case = true)]
    ids: Option<IdMode>,
    /// For files that are not UTF-8 and have no BOM, such as windows-1252
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
}

fn parse_fields(text: &str) -> Result<ChosenColumns, String> {
    ChosenColumns::parse_for("the fields", text).map_err(|error| error.message)
}

fn parse_type(text: &str) -> Result<(String, Declared), &'static str> {
    let (field, word) = text.rsplit_once('=').ok_or("expected a field and its type, such as zip=text")?;
    let known = Declared::CHOICES.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
    Ok((field.into(), known.ok_or("expected number, text, boolean, date, list, decimalcomma, dmy or mdy")?.1))
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let (progress, signals) = (common.progress(), SignalWatch::default());
    let outcome =
        run_catalog(&Client { cancellation: &signals, ..common.client(&progress) }, &options.load());
    signals.yield_to_signal();
    let outcome = outcome?;
    let errors: Vec<_> = outcome.total.error.iter().cloned().collect();
    if common.json {
        output::json_result([&outcome], &errors);
    } else {
        if outcome.total.has_succeeded() {
            print_report(&outcome.total, options.patch);
        }
        print_quoted_lines(&outcome.total);
    }
    Ok(output::conclude(&errors))
}

fn print_report(report: &Report, is_patch: bool) {
    let Report { index, rows, written, columns, lines, .. } = report;
    let mut summary = format!(
        "{index}: {} {rows} items, with ids from the column {}",
        report.status.name(),
        columns.concat()
    );
    let counts = [
        (lines.duplicates, "repeated ids"),
        (lines.bad, "bad lines"),
        (u64::from(is_patch) * written, "items changed"),
    ];
    for (count, what) in counts.into_iter().filter(|&(count, _)| count > 0) {
        summary += &format!("; {count} {what}");
    }
    output::say(&summary);
    let fields = report.fields.iter().flat_map(|fields| &fields.0);
    output::table(["FIELD", "TYPE"], fields.map(|(name, field_type)| [name.clone(), field_type.clone()]));
}

impl Options {
    fn load(&self) -> CatalogLoad {
        CatalogLoad {
            name: self.catalog.clone(),
            paths: self.files.clone(),
            is_server_side: self.server_side,
            catalog: CatalogOptions {
                id: self.id.clone(),
                fields: self.fields.clone(),
                types: self.types.clone(),
                is_patch: self.patch,
            },
            options: LoadOptions {
                dry_run: self.dry_run,
                ttl: self.ttl,
                max_shrink: self.max_shrink,
                max_bad: self.max_bad,
                ids: self.ids,
                encoding: self.encoding.clone(),
                ..LoadOptions::default()
            },
        }
    }
}

//! `reco load`: loads a day's files, or the files that the user names.

use super::outcomes;
use crate::flags::values::{choice, parse_percent};
use crate::flags::{Common, ReadingFlags};
use crate::process::SignalWatch;
use anyhow::Result;
use reco_client::Client;
use reco_client::change::load::{self, DayOfFiles, Files, Load, Loaded};
use reco_client::messages::units::parse_seconds;
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::{Kind, Preset, Wanted, is_date, today};
use reco_protocol::target::{NamedIndex, Target};
use std::path::PathBuf;
use std::process::ExitCode;

/// The arguments of `reco load`.
#[derive(clap::Args)]
pub struct Options {
    /// Files, directories of parts, pipes, or - for standard input, in place of a day's files
    #[arg(value_name = "FILE", conflicts_with_all = ["dir", "date", "load_i2i", "load_interest", "all", "expect"])]
    files: Vec<PathBuf>,
    /// Load the files as the parts of the index with this key [default: each file's name gives its index]
    #[arg(long, value_name = "NAME", requires = "files", conflicts_with_all = ["algorithm", "list_type"])]
    index: Option<String>,
    /// Also write each row to a key of its own: this text and the row's key [default: as the live version]
    #[arg(long, value_name = "TEXT", requires = "index", conflicts_with = "copies")]
    row_prefix: Option<String>,
    /// Leave the scores out of the row keys
    #[arg(long, requires = "index")]
    ids_only: bool,
    /// What the rows' keys are [default: items, or without --row-prefix as the live version]
    #[arg(long = "for", value_name = "WHOM", requires = "index")]
    #[arg(value_parser = choice(&NamedIndex::FOR_USERS), ignore_case = true)]
    is_for_users: Option<bool>,
    /// Load the files as this i2i index
    #[arg(long, value_name = "NAME", requires = "files", conflicts_with = "list_type")]
    algorithm: Option<String>,
    /// Load the files as this interest index
    #[arg(long, value_name = "NAME", requires = "files")]
    list_type: Option<String>,
    /// Where the day's files are [default: output, or with --server-side reco.data-dir itself]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// The date in the files' names [default: today on this host]
    #[arg(long, value_name = "YYYYMMDD", value_parser = parse_date)]
    date: Option<String>,
    /// Load the i2i files. With neither this nor --load-interest, both kinds are loaded
    #[arg(long)]
    load_i2i: bool,
    /// Load the interest files
    #[arg(long)]
    load_interest: bool,
    /// Also load the day's other i2i_NAME and interest_aggregation_NAME files, after the usual nine
    #[arg(long)]
    all: bool,
    /// Fail if one of these indexes has no file: `swing,hot`, or `all`
    #[arg(long, value_name = "INDEX", value_delimiter = ',')]
    expect: Vec<String>,
    /// Upload nothing: the server reads the files under its reco.data-dir
    #[arg(long)]
    server_side: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: ReadingFlags,
}

/// The flags that are passed on as options of the load commands, apart from those about reading.
#[derive(clap::Args)]
#[command(next_help_heading = "Load options")]
struct Settings {
    /// Replace or add only the file's rows, and remove those whose lists are empty
    #[arg(long, requires = "files")]
    patch: bool,
    /// Check and report, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// In place of each index's default; 0 for no expiry
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    ttl: Option<u64>,
    /// The version's label [default: the date in the file's name, or else the time]
    #[arg(long, value_name = "LABEL")]
    version: Option<String>,
    /// Keep the packed index only, and no row keys
    #[arg(long)]
    no_keys: bool,
    /// Replace even the keys that are not the index's own, and do not hold a list of ids
    #[arg(long)]
    overwrite: bool,
    /// Refuse a file that is this much smaller than the live version [default: 50, or 75 for interest files]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_shrink: Option<f64>,
    /// Refuse a file that changes this much of the live rows' first ten places [default: no limit]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_change: Option<f64>,
    /// Write at most this many row keys a second on each primary
    #[arg(long, value_name = "KEYS", value_parser = clap::value_parser!(u64).range(1..))]
    rate: Option<u64>,
}

fn parse_date(text: &str) -> Result<String, &'static str> {
    if is_date(text) { Ok(text.into()) } else { Err("expected a date such as 20260101") }
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let load =
        Load { files: options.files(), is_server_side: options.server_side, options: options.load_options() };
    let (progress, signals) = (common.progress(), SignalWatch::default());
    let loaded = load::run(&Client { cancellation: &signals, ..common.client(&progress) }, &load);
    signals.yield_to_signal();
    let Loaded { outcomes, errors } = loaded?;
    Ok(outcomes::conclude(&outcomes, &errors, common.json))
}

impl Options {
    fn files(&self) -> Files {
        if !self.files.is_empty() {
            return Files::Named { paths: self.files.clone(), target: self.target() };
        }
        let default_directory = if self.server_side { "." } else { "output" };
        let kind = match (self.load_i2i, self.load_interest) {
            (true, false) => Some(Kind::I2i),
            (false, true) => Some(Kind::Interest),
            _ => None,
        };
        Files::OfDay(DayOfFiles {
            directory: self.dir.clone().unwrap_or(default_directory.into()),
            date: self.date.clone().unwrap_or_else(today),
            wanted: Wanted { kind, all: self.all },
            expected: self.expect.clone(),
        })
    }

    /// The index that the flags name for the files, or `None` if each file's name is to give its index.
    fn target(&self) -> Option<Target> {
        let named = |key| NamedIndex {
            key,
            row_prefix: self.row_prefix.clone(),
            ids_only: self.ids_only,
            is_for_users: self.is_for_users,
        };
        let preset = |kind, name: &Option<String>| name.clone().map(|name| Preset { kind, name });
        let preset = preset(Kind::I2i, &self.algorithm).or(preset(Kind::Interest, &self.list_type));
        preset.map(Target::Preset).or(self.index.clone().map(named).map(Target::Named))
    }

    fn load_options(&self) -> LoadOptions {
        let settings = &self.settings;
        LoadOptions {
            is_patch: settings.patch,
            dry_run: settings.dry_run,
            no_keys: settings.no_keys,
            overwrite: settings.overwrite,
            ttl: settings.ttl,
            version: settings.version.clone(),
            max_shrink: settings.max_shrink,
            max_change: settings.max_change,
            rate: settings.rate,
            ..self.reading.load_options()
        }
    }
}

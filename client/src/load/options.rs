//! The arguments of `reco load`.

use crate::output::units::{parse_percent, parse_seconds};
use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use reco_ingest::files::file_name;
use reco_ingest::options::{IdMode, LoadOptions};
use reco_ingest::presets::{Kind, Preset, is_date, today};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Options {
    /// One file, or one directory of parts, in place of a day's files
    #[arg(conflicts_with_all = ["dir", "date", "load_i2i", "load_interest", "expect"])]
    pub file: Option<PathBuf>,
    /// Load FILE as this i2i index [default: from its name]
    #[arg(long, value_name = "NAME", requires = "file", conflicts_with = "list_type")]
    algorithm: Option<String>,
    /// Load FILE as this interest index [default: from its name]
    #[arg(long, value_name = "NAME", requires = "file")]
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
    /// Fail if one of these indexes has no file: `swing,hot`, or `all`
    #[arg(long, value_name = "INDEX", value_delimiter = ',')]
    pub expect: Vec<String>,
    /// Upload nothing: the server reads the files under its reco.data-dir
    #[arg(long)]
    pub server_side: bool,
    #[command(flatten)]
    pub settings: Settings,
}

/// The flags for what is passed on to the load commands.
#[derive(clap::Args)]
#[command(next_help_heading = "Load options")]
pub struct Settings {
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
    /// Refuse a file if more of its lines are bad [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_bad: Option<f64>,
    /// Refuse a file that is this much smaller than the live version [default: 50, or 75 for interest files]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_shrink: Option<f64>,
    /// Whether ids become JSON numbers or strings [default: auto]
    #[arg(long, value_parser = id_modes(), ignore_case = true)]
    ids: Option<IdMode>,
    /// Order each row by descending score
    #[arg(long)]
    sort: bool,
    /// For files that are not UTF-8 and have no BOM, such as gbk
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Write at most this many row keys a second on each primary
    #[arg(long, value_name = "KEYS", value_parser = clap::value_parser!(u64).range(1..))]
    rate: Option<u64>,
}

fn id_modes() -> impl TypedValueParser<Value = IdMode> {
    let words = PossibleValuesParser::new(IdMode::CHOICES.map(|(word, _)| word.to_lowercase()));
    words.try_map(|given| {
        let chosen = IdMode::CHOICES.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(&given));
        chosen.map(|(_, mode)| mode).ok_or("expected one of the possible values")
    })
}

fn parse_date(text: &str) -> Result<String, &'static str> {
    if is_date(text) { Ok(text.into()) } else { Err("expected a date such as 20260101") }
}

impl Options {
    pub fn directory(&self) -> &Path {
        self.dir.as_deref().unwrap_or(Path::new(if self.server_side { "." } else { "output" }))
    }

    pub fn date(&self) -> String {
        self.date.clone().unwrap_or_else(today)
    }

    pub fn only_kind(&self) -> Option<Kind> {
        match (self.load_i2i, self.load_interest) {
            (true, false) => Some(Kind::I2i),
            (false, true) => Some(Kind::Interest),
            _ => None,
        }
    }

    /// The indexes to load.
    pub fn presets(&self) -> Result<Vec<Preset>> {
        let Some(file) = &self.file else {
            return Ok(Preset::nightly(self.only_kind()));
        };
        let named = |kind, name: &Option<String>| name.clone().map(|name| Preset { kind, name });
        let preset = named(Kind::I2i, &self.algorithm)
            .or(named(Kind::Interest, &self.list_type))
            .or_else(|| Preset::of_file(&file_name(file)))
            .with_context(|| format!("{file:?} does not name its index; add --algorithm or --list-type"))?;
        Ok(vec![preset])
    }
}

impl Settings {
    /// The client always starts its loads with `ASYNC`, and follows them.
    pub fn load_options(&self, prefix: &str) -> LoadOptions {
        LoadOptions {
            is_async: true,
            dry_run: self.dry_run,
            no_keys: self.no_keys,
            sort: self.sort,
            prefix: prefix.into(),
            ttl: self.ttl,
            version: self.version.clone(),
            max_bad: self.max_bad,
            max_shrink: self.max_shrink,
            ids: self.ids,
            encoding: self.encoding.clone(),
            rate: self.rate,
        }
    }
}

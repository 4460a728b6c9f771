//! The arguments of `reco load`.

use crate::names::{Family, Kind, date_in};
use crate::output::units::{parse_percent, parse_seconds};
use anyhow::{Context, Result};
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

/// What is passed on to the load commands.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Load options")]
pub struct Settings {
    /// Check and report, but change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// In place of each index's default; 0 for no expiry
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    ttl: Option<u64>,
    /// The version's label [default: the date in the file's name, or else the time]
    #[arg(long, value_name = "LABEL")]
    pub version: Option<String>,
    /// Keep the packed index only, and no row keys
    #[arg(long)]
    pub no_keys: bool,
    /// Refuse a file if more of its lines are bad [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_bad: Option<f64>,
    /// Refuse a file that is this much smaller than the live version [default: 50, or 75 for interest files]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_shrink: Option<f64>,
    /// Whether ids become JSON numbers or strings [default: auto]
    #[arg(long, value_parser = ["auto", "int", "text"], ignore_case = true)]
    ids: Option<String>,
    /// Order each row by descending score
    #[arg(long)]
    sort: bool,
    /// For files that are not UTF-8 and have no BOM, such as gbk
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<String>,
    /// Write at most this many row keys a second on each primary
    #[arg(long, value_name = "KEYS", value_parser = clap::value_parser!(u64).range(1..))]
    rate: Option<u64>,
}

fn parse_date(text: &str) -> Result<String, &'static str> {
    date_in(text).filter(|date| *date == text).map(String::from).ok_or("expected a date such as 20260101")
}

/// What the server calls the file in messages, and takes the version from.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

impl Options {
    pub fn directory(&self) -> &Path {
        self.dir.as_deref().unwrap_or(Path::new(if self.server_side { "." } else { "output" }))
    }

    pub fn date(&self) -> String {
        let now = jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now());
        self.date.clone().unwrap_or_else(|| now.strftime("%Y%m%d").to_string())
    }

    pub fn only_kind(&self) -> Option<Kind> {
        match (self.load_i2i, self.load_interest) {
            (true, false) => Some(Kind::I2i),
            (false, true) => Some(Kind::Interest),
            _ => None,
        }
    }

    /// The indexes to load.
    pub fn families(&self) -> Result<Vec<Family>> {
        let Some(file) = &self.file else {
            let is_wanted = |family: &Family| self.only_kind().is_none_or(|kind| kind == family.kind);
            return Ok(Family::nightly().filter(is_wanted).collect());
        };
        let named = |kind, name: &Option<String>| name.clone().map(|name| Family { kind, name });
        let family = named(Kind::I2i, &self.algorithm)
            .or(named(Kind::Interest, &self.list_type))
            .or_else(|| Family::of_file(&file_name(file)))
            .with_context(|| format!("{file:?} does not name its index; add --algorithm or --list-type"))?;
        Ok(vec![family])
    }
}

impl Settings {
    pub fn words(&self, prefix: &str) -> Vec<String> {
        let flags =
            [("ASYNC", true), ("DRYRUN", self.dry_run), ("NOKEYS", self.no_keys), ("SORT", self.sort)];
        let values = [
            ("PREFIX", Some(prefix.to_string()).filter(|prefix| !prefix.is_empty())),
            ("TTL", self.ttl.map(|seconds| seconds.to_string())),
            ("VERSION", self.version.clone()),
            ("MAXBAD", self.max_bad.map(|percent| percent.to_string())),
            ("MAXSHRINK", self.max_shrink.map(|percent| percent.to_string())),
            ("IDS", self.ids.clone()),
            ("ENCODING", self.encoding.clone()),
            ("RATE", self.rate.map(|keys| keys.to_string())),
        ];
        let flags = flags.into_iter().filter(|&(_, is_set)| is_set).map(|(word, _)| word.into());
        let values = values.into_iter().filter_map(|(word, value)| Some([word.into(), value?]));
        flags.chain(values.flatten()).collect()
    }
}

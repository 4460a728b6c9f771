//! The flags that name a file of events and say how it is read, for `reco learn` and `reco eval`.

use super::values::{choice, parse_columns, parse_percent};
use reco_client::events::EventsFile;
use reco_protocol::options::{ChosenColumns, IdMode};
use std::path::PathBuf;

/// The path of a file of events, and the flags that say how it is read.
#[derive(clap::Args)]
pub struct EventsFlags {
    /// CSV, JSON Lines or Parquet, with a line for each view; a directory of parts; or - for standard input
    #[arg(value_name = "EVENTS")]
    path: PathBuf,
    /// Which columns or JSON fields to take, by name or by number from 1
    #[arg(long, value_name = "SESSION,ITEM[,TIME]", value_parser = parse_columns)]
    columns: Option<ChosenColumns>,
    /// With text, ids such as 12.0 are taken as they are; with int, 007 is 7 [default: auto]
    #[arg(long, value_parser = choice(&IdMode::CHOICES), ignore_case = true)]
    ids: Option<IdMode>,
    /// For files that are not UTF-8 and have no BOM, such as gbk
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Refuse the file if more of its lines are bad
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, default_value = "50")]
    max_bad: f64,
}

impl EventsFlags {
    pub fn file(&self) -> EventsFile {
        EventsFile {
            path: self.path.clone(),
            columns: self.columns.clone(),
            ids: self.ids,
            encoding: self.encoding.clone(),
            max_bad: self.max_bad,
        }
    }
}

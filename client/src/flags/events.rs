//! The flags that name a file of events and say how it is read, for `reco learn` and `reco eval`.

use super::values::{choice, parse_assignment, parse_columns, parse_percent};
use reco_client::events::{EventsFile, Weights};
use reco_client::messages::units::parse_seconds;
use reco_protocol::options::{ChosenColumns, IdMode};
use std::path::PathBuf;
use std::time::Duration;

/// The path of a file of events, and the flags that say how it is read.
#[derive(clap::Args)]
pub struct EventsFlags {
    /// CSV, JSON Lines or Parquet, with a line for each view; a directory of parts; or - for standard input
    #[arg(value_name = "EVENTS")]
    path: PathBuf,
    /// Which columns or JSON fields to take, by name or by number from 1
    #[arg(long, value_name = "SESSION,ITEM[,TIME...]", value_parser = parse_columns)]
    columns: Option<ChosenColumns>,
    /// With text, ids such as 12.0 are taken as they are; with int, 007 is 7 [default: auto]
    #[arg(long, value_parser = choice(&IdMode::CHOICES), ignore_case = true)]
    ids: Option<IdMode>,
    /// For files that are not UTF-8 and have no BOM, such as gbk
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Refuse the file if more of its lines are bad [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_bad: Option<f64>,
    /// Learn only these kinds of event, as in view=1,purchase=5 [default: all but those that undo or only show something]
    #[arg(long, value_name = "KIND=WEIGHT,...", value_parser = parse_weights, conflicts_with = "shop")]
    weights: Option<Weights>,
    /// Start a new session after a pause longer than this, such as 30m, where the file has only users
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, conflicts_with = "shop")]
    gap: Option<u64>,
    /// With --shop, the file's kinds of event that the shop calls otherwise, as in addtocart=basket
    #[arg(long, value_name = "KIND=EVENT,...", value_delimiter = ',', value_parser = parse_assignment)]
    #[arg(requires = "shop")]
    pub kinds: Vec<(String, String)>,
}

fn parse_weights(text: &str) -> Result<Weights, String> {
    Weights::parse(text).map_err(|error| error.message)
}

impl EventsFlags {
    pub fn file(&self) -> EventsFile {
        EventsFile {
            path: self.path.clone(),
            columns: self.columns.clone(),
            ids: self.ids,
            encoding: self.encoding.clone(),
            max_bad: self.max_bad,
            weights: self.weights.clone(),
            gap: self.gap.map(Duration::from_secs),
        }
    }
}

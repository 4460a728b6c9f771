//! The flags that say how a file is read, for `reco load` and `reco diff`.

use super::values::{choice, parse_columns, parse_percent};
use clap::builder::RangedU64ValueParser;
use reco_protocol::options::{ChosenColumns, IdMode, LayoutName, LoadOptions};

/// The flags that say how an index file is read.
#[derive(clap::Args)]
#[command(next_help_heading = "How to read a file")]
pub struct ReadingFlags {
    /// For a file that can be read in two ways
    #[arg(long, value_parser = choice(&LayoutName::CHOICES), ignore_case = true)]
    layout: Option<LayoutName>,
    /// Which columns or JSON fields to take, by name or by number from 1
    #[arg(long, value_name = "KEY,IDS[,SCORES]", value_parser = parse_columns)]
    columns: Option<ChosenColumns>,
    /// Load a file of ids and scores, which has no keys, as one row with this key
    #[arg(long, value_name = "KEY")]
    row: Option<String>,
    /// Keep each row's best N
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    top: Option<usize>,
    /// Order each row by descending score
    #[arg(long)]
    sort: bool,
    /// Smaller is better, as with ranks and distances; the scores are not kept
    #[arg(long, conflicts_with = "sort")]
    ascending: bool,
    /// Keep each row in the file's order, whatever its scores are
    #[arg(long, conflicts_with_all = ["sort", "ascending"])]
    keep_order: bool,
    /// Leave each row's own key out of it
    #[arg(long)]
    no_self: bool,
    /// Whether ids become JSON numbers or strings [default: auto]
    #[arg(long, value_parser = choice(&IdMode::CHOICES), ignore_case = true)]
    ids: Option<IdMode>,
    /// For files that are not UTF-8 and have no BOM, such as gbk
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Refuse a file if more of its lines are bad [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_bad: Option<f64>,
}

impl ReadingFlags {
    /// Makes load options in which only the ones about reading are set.
    pub fn load_options(&self) -> LoadOptions {
        LoadOptions {
            layout: self.layout,
            columns: self.columns.clone(),
            row: self.row.clone(),
            keep_order: self.keep_order,
            top: self.top,
            sort: self.sort,
            ascending: self.ascending,
            no_self: self.no_self,
            ids: self.ids,
            encoding: self.encoding.clone(),
            max_bad: self.max_bad,
            ..LoadOptions::default()
        }
    }
}

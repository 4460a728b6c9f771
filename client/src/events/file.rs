//! Reads the whole file before anything is sent, so that a refused one changes nothing.

use crate::common::Common;
use crate::input::{Source, choice, name_of, parse_columns};
use crate::output::units::parse_percent;
use crate::output::{self, Progress};
use crate::server::with_hint;
use anyhow::{Result, anyhow, ensure};
use reco_core::budget::UNLIMITED;
use reco_ingest::events::{self, History};
use reco_ingest::options::ReadOptions;
use reco_protocol::options::{ChosenColumns, IdMode, LoadOptions};
use serde_json::{Value, json};
use std::path::PathBuf;

/// On average.
const LONGEST_USUAL_SESSION: usize = 1000;

#[derive(clap::Args)]
pub struct EventsFile {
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

impl EventsFile {
    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    /// Warns of bad lines. Unless JSON is wanted, it says what it has read, before anything is done with that.
    pub fn read(&self, common: &Common, progress: &Progress) -> Result<History> {
        let name = self.name();
        let options = LoadOptions {
            columns: self.columns.clone(),
            ids: self.ids,
            encoding: self.encoding.clone(),
            max_bad: Some(self.max_bad),
            ..LoadOptions::default()
        };
        let source = Source::new(std::slice::from_ref(&self.path), &options)?;
        let options = ReadOptions::new(&options, None, u64::MAX, &UNLIMITED)?;
        let history =
            source.pipe_to(&mut progress.quiet_task(name.clone()), |text| events::read(text, &options))?;
        let history = history.map_err(|error| anyhow!("{name}: {}", with_hint(&error.message)))?;

        for line in &history.bad_lines.quoted {
            progress.warn(&format!("{name}: {}", with_hint(line)));
        }
        ensure!(
            history.events.len() > history.sessions.len(),
            "{name}: no session has two events, with column {} as the session (hint: see --columns)",
            history.columns[0]
        );
        if history.events.len() > LONGEST_USUAL_SESSION * history.sessions.len() {
            progress.warn(&format!(
                "{name}: column {} has very few values for a session; see --columns",
                history.columns[0]
            ));
        }
        if !common.json {
            say_what_was_read(&name, &history);
        }
        Ok(history)
    }
}

/// The fields that both commands print as JSON.
pub fn file_report(history: &History) -> Value {
    json!({
        "ok": true,
        "errors": [],
        "events": history.events.len(),
        "sessions": history.sessions.len(),
        "items": history.items.len(),
        "columns": history.columns,
        "bad_lines": history.bad_lines.count,
        "first_bad_lines": history.bad_lines.quoted,
    })
}

fn say_what_was_read(name: &str, history: &History) {
    let History { events, sessions, items, columns, bad_lines } = history;
    let skipped = match bad_lines.count {
        0 => String::new(),
        1 => "; 1 bad line left out".into(),
        count => format!("; {count} bad lines left out"),
    };
    output::say(&format!(
        "{name}: {} events, {} sessions, {} items, from columns {}{skipped}",
        events.len(),
        sessions.len(),
        items.len(),
        columns.join(",")
    ));
}

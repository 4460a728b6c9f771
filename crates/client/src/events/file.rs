//! Reads a whole file of events into memory.

use crate::caller::Observer;
use crate::input::{Source, name_of};
use crate::messages::with_hint;
use anyhow::{Result, anyhow, ensure};
use reco_core::budget::UNLIMITED;
use reco_ingest::events::{self, History};
use reco_ingest::options::ReadOptions;
use reco_protocol::options::{ChosenColumns, IdMode, LoadOptions};
use serde::Serialize;
use std::path::PathBuf;

/// If the sessions have more events than this on average, the wrong column has probably been taken for the session.
const LONGEST_USUAL_SESSION: usize = 1000;

/// A file of events on this host, and how to read it.
#[derive(Clone, Debug)]
pub struct EventsFile {
    /// A file, a pipe or a directory of parts, or `-` for standard input.
    pub path: PathBuf,
    /// The columns of the session, the item and perhaps the time. `None` lets the reader find them.
    pub columns: Option<ChosenColumns>,
    pub ids: Option<IdMode>,
    /// The label of the file's text encoding, such as `gbk`, if that is not UTF-8.
    pub encoding: Option<String>,
    /// The percentage of bad lines above which the file is refused.
    pub max_bad: f64,
}

/// What was read from a file of events.
#[derive(Debug, Serialize)]
pub struct EventsSummary {
    pub events: usize,
    pub sessions: usize,
    /// How many distinct items the events have.
    pub items: usize,
    /// The names or numbers of the columns that were read: the session, the item, and the time if there is one.
    pub columns: Vec<String>,
    /// How many lines were bad, and so were left out.
    pub bad_lines: usize,
    /// A sentence for each of the first few bad lines, with its number and its fault.
    pub first_bad_lines: Vec<String>,
}

impl EventsSummary {
    pub(super) fn of(history: &History) -> Self {
        Self {
            events: history.events.len(),
            sessions: history.sessions.len(),
            items: history.items.len(),
            columns: history.columns.clone(),
            bad_lines: history.bad_lines.count,
            first_bad_lines: history.bad_lines.quoted.clone(),
        }
    }
}

impl EventsFile {
    /// The name by which messages know the file: the last part of its path, or `stdin`.
    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    /// Reads all the events, and warns of the first bad lines. Fails if no session has two events, since there is then
    /// nothing to learn or to predict.
    pub(super) fn read(&self, observer: &dyn Observer) -> Result<History> {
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
            source.pipe_to(&mut *observer.task(name.clone()), |text| events::read(text, &options))?;
        let history = history.map_err(|error| anyhow!("{name}: {}", with_hint(&error.message)))?;

        for line in &history.bad_lines.quoted {
            observer.warn(&format!("{name}: {}", with_hint(line)));
        }
        ensure!(
            history.events.len() > history.sessions.len(),
            "{name}: no session has two events, with column {} as the session (hint: see --columns)",
            history.columns[0]
        );
        if history.events.len() > LONGEST_USUAL_SESSION * history.sessions.len() {
            observer.warn(&format!(
                "{name}: column {} has very few values for a session; see --columns",
                history.columns[0]
            ));
        }
        Ok(history)
    }
}

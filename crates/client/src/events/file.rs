//! Reads a whole file of events into memory.

use crate::caller::Observer;
use crate::input::{Source, name_of};
use crate::messages::with_hint;
use anyhow::{Result, anyhow, ensure};
use reco_core::budget::UNLIMITED;
use reco_ingest::events::{self, History, KindCount, Weights};
use reco_ingest::options::ReadOptions;
use reco_protocol::options::{ChosenColumns, IdMode, LoadOptions};
use serde::Serialize;
use std::path::PathBuf;
use std::time::Duration;

/// If the sessions have more events than this on average, the wrong column has probably been taken for the session.
const LONGEST_USUAL_SESSION: usize = 1000;
/// A pause after which a shopper has surely come back for another visit.
const DAY: Duration = Duration::from_secs(24 * 3600);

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
    /// The percentage of bad lines above which the file is refused. `None` stands for the default of loads.
    pub max_bad: Option<f64>,
    /// The kinds of event to learn from, with their weights. `None` takes all but those known to undo or only show something.
    pub weights: Option<Weights>,
    /// The longest pause within a session. `None` leaves the sessions as the file has them.
    pub gap: Option<Duration>,
}

/// What was read from a file of events.
#[derive(Debug, Serialize)]
pub struct EventsSummary {
    pub events: usize,
    pub sessions: usize,
    /// How many distinct items the events have.
    pub items: usize,
    /// The names or numbers of the columns that were read: the session, the item, and any of the time.
    pub columns: Vec<String>,
    /// The column of the user, if a session is known only by its own id together with the user's.
    pub user_column: Option<String>,
    pub kind_column: Option<String>,
    /// The kinds of event that the file has, with the commonest first. It includes those that were left out.
    pub kinds: Vec<KindCount>,
    /// How many events were left out because they have no item.
    pub without_item: usize,
    /// How many lines were bad, and so were left out.
    pub bad_lines: usize,
    /// A sentence for each of the first few bad lines, with its number and its fault.
    pub first_bad_lines: Vec<String>,
}

impl EventsSummary {
    pub(super) fn of(history: &History) -> Self {
        let mut kinds = history.kinds.clone();
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.events));
        Self {
            events: history.events.len(),
            sessions: history.sessions.len(),
            items: history.items.len(),
            columns: history.columns.clone(),
            user_column: history.user_column.clone(),
            kind_column: history.kind_column.clone(),
            kinds,
            without_item: history.without_item,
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

    /// Reads the events of the kinds that have `weights`, or by default of the usual kinds, and warns of the first bad
    /// lines.
    pub(super) fn read_kinds(&self, weights: Option<&Weights>, observer: &dyn Observer) -> Result<History> {
        let name = self.name();
        let options = LoadOptions {
            columns: self.columns.clone(),
            ids: self.ids,
            encoding: self.encoding.clone(),
            max_bad: self.max_bad,
            ..LoadOptions::default()
        };
        let source = Source::new(std::slice::from_ref(&self.path), &options)?.of_events();
        let options = ReadOptions::new(&options, None, u64::MAX, &UNLIMITED)?;
        let history = source
            .pipe_to(&mut *observer.task(name.clone()), |text| events::read(text, &options, weights))?;
        let history = history.map_err(|error| anyhow!("{name}: {}", with_hint(&error.message)))?;

        for line in &history.bad_lines.quoted {
            observer.warn(&format!("{name}: {}", with_hint(line)));
        }
        Ok(history)
    }

    /// Reads all the events for a live index or a call of `RECO.RECOMMEND`, in which a session is one visit.
    pub(super) fn read(&self, observer: &dyn Observer) -> Result<History> {
        let (name, mut history) = (self.name(), self.read_kinds(self.weights.as_ref(), observer)?);
        for kind in self.weights.iter().flat_map(Weights::kinds) {
            if !history.kinds.iter().any(|count| count.kind.eq_ignore_ascii_case(kind)) {
                observer.warn(&format!("{name}: no event is of the kind {kind:?}, which --weights names"));
            }
        }
        if let Some(gap) = self.gap {
            ensure!(
                history.has_exact_times,
                "{name}: --gap needs a column of times, such as Unix times or 23:59:59"
            );
            history.split_at_pauses(gap);
        } else if !history.has_named_sessions
            && history.sessions_with_a_pause(DAY) * 20 > history.sessions.len()
        {
            observer.warn(&format!(
                "{name}: column {} seems to hold users, whose events over many days then count as one session; add --gap 30m to \
                 end a session after a pause",
                history.columns[0]
            ));
        }
        self.require_two_events_in_a_session(&history)?;
        if history.events.len() > LONGEST_USUAL_SESSION * history.sessions.len() {
            observer.warn(&format!(
                "{name}: column {} has very few values for a session; see --columns",
                history.columns[0]
            ));
        }
        Ok(history)
    }

    /// Fails if no session has two events, since there is then nothing to pair or to predict.
    fn require_two_events_in_a_session(&self, history: &History) -> Result<()> {
        let name = self.name();
        ensure!(
            history.events.len() > history.sessions.len(),
            "{name}: no session has two events{}, with column {} as the session (hint: see --columns)",
            match (self.gap, history.kinds.iter().any(|kind| kind.weight == 0.0)) {
                (Some(_), _) => " within --gap of each other",
                (None, true) => " of the kinds that are learned",
                (None, false) => "",
            },
            history.columns[0]
        );
        Ok(())
    }
}

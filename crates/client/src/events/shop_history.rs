//! Reads a file of events as the events of a shop.

use super::file::EventsFile;
use super::replay::{EARLIEST_REAL_SECOND, check_times};
use crate::caller::Observer;
use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use reco_core::shop::Definition;
use reco_ingest::events::{Event, History, Weights};

/// The kinds of event in a file that are called otherwise than in the shop, each with the shop's name for it.
pub type KindNames = [(String, String)];

/// A history whose kinds have been matched with a shop's events.
pub struct ShopHistory {
    pub history: History,
    /// For each of the history's kinds, the shop's name for it. It is empty for a kind that was left out.
    events_of_kinds: Vec<String>,
    /// True if the events have real times.
    is_dated: bool,
}

impl ShopHistory {
    /// Leaves out the kinds that the shop has no event for. In a file without kinds, every event is a `view` or, if the
    /// shop has none, its first event.
    pub fn read(
        file: &EventsFile,
        renamed: &KindNames,
        definition: &Definition,
        observer: &dyn Observer,
    ) -> Result<Self> {
        for (_, event) in renamed {
            definition
                .require_event(event.as_bytes())
                .map_err(|error| anyhow!("--kinds: {}", error.message))?;
        }
        let own = definition.events.iter().map(|event| (event, event));
        let names: Vec<_> = renamed.iter().map(|(kind, event)| (kind, event)).chain(own).collect();
        let history =
            file.read_kinds(Some(&Weights::of_shop(names.iter().map(|(kind, _)| &kind[..]))), observer)?;

        let event_of = |kind: &str| {
            names.iter().find(|(own, _)| own.eq_ignore_ascii_case(kind)).map(|(_, event)| *event)
        };
        let mut events_of_kinds: Vec<_> =
            history.kinds.iter().map(|count| event_of(&count.kind).cloned().unwrap_or_default()).collect();
        if history.kind_column.is_none() {
            events_of_kinds = vec![
                definition
                    .events
                    .iter()
                    .find(|event| *event == "view")
                    .unwrap_or(&definition.events[0])
                    .clone(),
            ];
        }
        let left_out: Vec<_> = history.kinds.iter().filter(|count| count.weight == 0.0).collect();
        let advice = left_out.iter().find(|count| !count.teaches_nothing_by_default()).map(|count| {
            let (kind, events) = (&count.kind, definition.events.join(", "));
            format!(
                "the kind {kind:?} is none of the shop's events ({events}); to use it, add --kinds KIND=EVENT"
            )
        });
        let name = file.name();
        ensure!(
            !history.events.is_empty(),
            "{name}: {}",
            advice.as_deref().unwrap_or("it has no events of the shop's")
        );
        advice.into_iter().for_each(|advice| observer.warn(&format!("{name}: {advice}")));

        let latest = history.events.last().map_or(0, |event| event.unix_micros / 1_000_000);
        Ok(Self { is_dated: history.has_times() && latest >= EARLIEST_REAL_SECOND, history, events_of_kinds })
    }

    /// Fails if the server would refuse the time of an event.
    pub fn check_times(&self, observer: &dyn Observer) -> Result<()> {
        if self.is_dated { check_times(&self.history, observer) } else { Ok(()) }
    }

    /// The shop's name for an event's kind.
    pub fn name_of(&self, event: &Event) -> &str {
        &self.events_of_kinds[event.kind as usize]
    }

    /// The event's time in Unix milliseconds, if the file has real times.
    pub fn time_of(&self, event: &Event) -> Option<i64> {
        self.is_dated.then_some(event.unix_micros / 1000)
    }

    /// How many milliseconds ago the last event happened, if the file has real times.
    pub fn age(&self) -> Option<i64> {
        Some(Timestamp::now().as_millisecond() - self.time_of(self.history.events.last()?)?)
    }
}

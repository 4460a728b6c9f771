//! Goes through a history as it happened, and tells a live index of it.

use crate::live;
use crate::output::Progress;
use crate::server::{Batch, Primaries};
use anyhow::{Result, ensure};
use jiff::Timestamp;
use reco_base::time::{MOST_MILLIS_AHEAD, SURELY_SECONDS};
use reco_core::live::SEEDS_LEARNED;
use reco_ingest::events::{Event, History};

/// The events sent before their replies are read.
pub const BATCH: usize = 256;

/// An event that is not its session's first.
pub struct Step {
    pub event: Event,
    /// The session's distinct items before it, newest first.
    pub seeds: Vec<u32>,
}

/// Gives each step at most `most_seeds`, or as many as a live index learns from if that is more.
pub fn replay(history: &History, most_seeds: usize) -> impl Iterator<Item = Step> {
    let mut recent = vec![Vec::new(); history.sessions.len()];
    history.events.iter().filter_map(move |&event| {
        let recent = &mut recent[event.session as usize];
        let earlier = recent.iter().copied().filter(|&item| item != event.item);
        let now = std::iter::once(event.item).chain(earlier).take(most_seeds.max(SEEDS_LEARNED)).collect();
        let seeds = std::mem::replace(recent, now);
        if seeds.is_empty() { None } else { Some(Step { event, seeds }) }
    })
}

/// Writes steps as `RECO.LIVE.ADD` for one key.
pub struct Teacher<'a> {
    pub key: &'a str,
    history: &'a History,
    sends_times: bool,
}

impl<'a> Teacher<'a> {
    /// Fails, before anything is written, for a key of another type and for times that the server would refuse.
    pub fn new(
        key: &'a str,
        primaries: &mut Primaries,
        history: &'a History,
        progress: &Progress,
    ) -> Result<Self> {
        let fades = live::describe(key, primaries)?.is_some_and(|part| part.info.halflife.is_some());
        if fades && history.has_times() {
            check_times(history, progress)?;
        } else if fades {
            progress.warn(&format!("{key} has a half-life, and events without times all count as new"));
        }
        Ok(Self { key, history, sends_times: fades && history.has_times() })
    }

    pub fn add(&self, Step { event, seeds }: &Step, batch: &mut Batch) {
        let id = |item: &u32| &self.history.items[*item as usize];
        let seeds = &seeds[..seeds.len().min(SEEDS_LEARNED)];
        let mut add = redis::cmd("RECO.LIVE.ADD");
        add.arg(self.key).arg(&**id(&event.item)).arg("SEEDS").arg(seeds.len());
        for seed in seeds {
            add.arg(&**id(seed));
        }
        if self.sends_times {
            add.arg("AT").arg(event.unix_micros / 1000);
        }
        batch.push(self.key.as_bytes(), &add);
    }
}

fn check_times(history: &History, progress: &Progress) -> Result<()> {
    const YEAR_1990: i64 = 631_152_000;
    let latest = history.events.last().map_or(0, |event| event.unix_micros);
    let latest = Timestamp::from_microsecond(latest).unwrap_or(Timestamp::MAX);
    ensure!(
        latest.as_millisecond() < Timestamp::now().as_millisecond() + MOST_MILLIS_AHEAD,
        "the last event is at {latest}, which is in the future; a time that names no zone is read as UTC"
    );
    ensure!(
        !history.events.iter().any(|event| SURELY_SECONDS.contains(&(event.unix_micros / 1000))),
        "some events are in the first months of 1970; a half-life needs dates or Unix times"
    );
    if latest.as_second() < YEAR_1990 {
        progress.warn(&format!("the last event is at {latest}; a half-life needs dates or Unix times"));
    }
    Ok(())
}

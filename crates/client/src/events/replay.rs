//! Goes through a history in the order in which it happened, and spells its events for a live index.

use crate::caller::Observer;
use crate::connection::{Refusal, RefusalKind};
use crate::datasets::{LiveInfo, Part, PartInfo, unlisted};
use crate::servers::{Batch, Primaries};
use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use reco_base::time::{MOST_MILLIS_AHEAD, SURELY_SECONDS};
use reco_core::live::SEEDS_LEARNED;
use reco_ingest::events::{Event, History};

/// How many steps are sent to the servers before their replies are read.
pub const STEPS_A_BATCH: usize = 256;

/// Before this Unix time, in the year 1990, a file's times are taken for a counter that only orders its events.
pub const EARLIEST_REAL_SECOND: i64 = 631_152_000;

/// An event that is not the first of its session, with what the session had viewed before it.
pub struct Step {
    pub event: Event,
    /// The session's distinct items before the event, newest first. Each is a position in the history's `items`.
    pub seeds: Vec<u32>,
}

/// Yields the steps of a history in their order. A step has at most `most_seeds` seeds or, if that is more, as
/// many as a live index learns from.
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

/// Describes the live index that has this key, or returns `None` if the key does not exist. Fails if the key holds
/// anything else.
pub fn describe_live_index(key: &str, primaries: &mut Primaries) -> Result<Option<LiveInfo>> {
    match unlisted::describe(key, primaries) {
        Ok(None) => Ok(None),
        Ok(Some(Part { info: PartInfo::LiveIndex(info), .. })) => Ok(Some(info)),
        Err(error) if Refusal::kind_of(&error) != Some(RefusalKind::WrongType) => Err(error),
        _ => bail!("the key {key:?} holds something else than a live index"),
    }
}

/// The writer of the `RECO.LIVE.ADD` commands that teach one key the steps of a history.
pub struct Teacher<'a> {
    pub key: &'a str,
    history: &'a History,
    /// Whether each command has `AT`, which it does if the index has a half-life and the events have times.
    sends_times: bool,
}

impl<'a> Teacher<'a> {
    /// Looks at the key, and writes nothing yet. Fails if the key holds something else than a live index, or if
    /// the server would refuse the times of the events.
    pub fn new(
        key: &'a str,
        primaries: &mut Primaries,
        history: &'a History,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let fades = describe_live_index(key, primaries)?.is_some_and(|info| info.halflife.is_some());
        if fades && history.has_times() {
            check_times(history, observer)?;
        } else if fades {
            observer.warn(&format!("{key} has a half-life, and events without times all count as new"));
        }
        Ok(Self { key, history, sends_times: fades && history.has_times() })
    }

    /// Adds to a batch the command that teaches this step.
    pub fn add(&self, Step { event, seeds }: &Step, batch: &mut Batch) {
        let id = |item: &u32| &*self.history.items[*item as usize];
        let seeds: Vec<_> = seeds.iter().take(SEEDS_LEARNED).map(id).collect();
        let at = self.sends_times.then_some(event.unix_micros / 1000);
        batch.push(
            self.key.as_bytes(),
            &live_add(self.key, id(&event.item), &seeds, self.history.weight_of(event), at),
        );
    }
}

/// Makes the `RECO.LIVE.ADD` for one event. `at` is its time in Unix milliseconds.
pub fn live_add(key: &str, item: &[u8], seeds: &[&[u8]], weight: f64, at: Option<i64>) -> redis::Cmd {
    let mut add = redis::cmd("RECO.LIVE.ADD");
    add.arg(key).arg(item).arg("SEEDS").arg(seeds.len()).arg(seeds);
    if weight != 1.0 {
        add.arg("WEIGHT").arg(weight);
    }
    if let Some(time) = at {
        add.arg("AT").arg(time);
    }
    add
}

/// Fails if the server would refuse the time of an event, and warns if the times seem not to be dates at all.
pub fn check_times(history: &History, observer: &dyn Observer) -> Result<()> {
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
    if latest.as_second() < EARLIEST_REAL_SECOND {
        observer.warn(&format!("the last event is at {latest}; a half-life needs dates or Unix times"));
    }
    Ok(())
}

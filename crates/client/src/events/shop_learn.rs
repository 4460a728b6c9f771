//! Replays a history of events through a shop.
//!
//! If shoppers' keys are wanted, each event is sent as a `RECO.TRACK`. Otherwise the shoppers are kept here, by the
//! same code that the server runs, and only what they teach and count is sent. Both ways leave the same indexes and
//! boards.

use super::file::{EventsFile, EventsSummary};
use super::replay::{STEPS_A_BATCH, live_add};
use super::shop_history::{KindNames, ShopHistory};
use crate::caller::{Activity, require_not_cancelled};
use crate::client::Client;
use crate::connection::{Refusal, RefusalKind, reply};
use crate::datasets::shop::ShopKey;
use crate::datasets::unlisted;
use crate::servers::{Batch, Primaries};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use reco_core::board::Every;
use reco_core::shop::{Shopper, Span, Track};
use reco_ingest::events::Event;
use redis::{Cmd, cmd};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeSet;

/// A history that has been read, and is ready to be replayed through a shop or through each of its copies.
pub struct ShopLearning<'a> {
    client: &'a Client<'a>,
    primaries: Primaries,
    shops: Vec<ShopKey>,
    events: ShopHistory,
}

/// The result of a replay.
#[derive(Debug)]
pub struct ShopsLearned {
    /// The copies that have taken the whole history.
    pub shops: Vec<LearnedShop>,
    /// An error for each other copy. It says how far that got.
    pub errors: Vec<String>,
}

/// What one copy of a shop has made of a history.
#[derive(Debug, Serialize)]
pub struct LearnedShop {
    pub shop: String,
    /// How many events taught or counted.
    pub learned: u64,
    /// How many did not, because the catalogue lacks their item. The rest were past the daily limits, or of a kind that
    /// has no weight.
    pub unknown: u64,
    /// The live indexes and the boards that the shop's events go into.
    pub keys: Vec<String>,
}

impl<'a> ShopLearning<'a> {
    /// Connects, and reads the definition of the shop that is called `name` and the whole file. Nothing is written yet.
    pub fn prepare(client: &'a Client, name: &str, file: &EventsFile, renamed: &KindNames) -> Result<Self> {
        let mut primaries = Primaries::find_writable(&client.connection)?;
        let shops = ShopKey::read_all(name, &mut primaries, &client.scope)?;
        let events = ShopHistory::read(file, renamed, &shops[0].definition, client.observer)?;
        events.check_times(client.observer)?;
        primaries.hang_up();
        for counter in &shops[0].definition.counters {
            let key = &counter.key;
            match (&counter.span, events.age()) {
                (Span::AllTime, _) => {}
                (_, None) => client.observer.warn(&format!("events without times all count as new in {key}")),
                (span, Some(age)) if span.window_millis().is_some_and(|window| age > window) => {
                    client.observer.warn(&format!(
                        "every event is older than the window of {key}, which will not show them"
                    ));
                }
                _ => {}
            }
        }
        Ok(Self { client, primaries, shops, events })
    }

    pub fn summary(&self) -> EventsSummary {
        EventsSummary::of(&self.events.history)
    }

    /// Replays the history. With a `shopper_prefix`, each session's id after that prefix is a shopper's key, which is
    /// written too.
    pub fn run(self, shopper_prefix: Option<&str>) -> ShopsLearned {
        let Self { client, mut primaries, shops, events } = self;
        let all_primaries = primaries.twin();
        let results = primaries.each(|node| {
            let mut primaries = all_primaries.twin();
            let replay = |shop| Replay { client, shop, events: &events }.run(shopper_prefix, &mut primaries);
            shops.iter().filter(|shop| node.owns(&shop.key)).map(replay).collect::<Vec<_>>()
        });
        let mut learned = ShopsLearned { shops: Vec::new(), errors: Vec::new() };
        for result in results.into_iter().flatten() {
            match result {
                Ok(shop) => learned.shops.push(shop),
                Err(error) => learned.errors.push(format!("{error:#}")),
            }
        }
        learned
    }
}

/// The replay of a history through one copy of a shop.
struct Replay<'a> {
    client: &'a Client<'a>,
    shop: &'a ShopKey,
    events: &'a ShopHistory,
}

impl Replay<'_> {
    fn run(&self, shopper_prefix: Option<&str>, primaries: &mut Primaries) -> Result<LearnedShop> {
        let (key, history) = (&self.shop.key, &self.events.history);
        let known = self.shop.knows(&history.items, primaries).with_context(|| key.clone())?;
        let unknown = history.events.iter().filter(|event| !known[event.item as usize]).count();
        ensure!(
            unknown < history.events.len(),
            "{key}: the catalogue has none of the file's items, such as {:?}; load it first, with `reco catalog`",
            String::from_utf8_lossy(&history.items[0])
        );
        if let Some(prefix) = shopper_prefix {
            self.require_no_false_conversion(prefix, primaries)?;
        }
        self.create_missing_keys(primaries).with_context(|| key.clone())?;

        let mut shoppers =
            vec![Shopper::default(); if shopper_prefix.is_none() { history.sessions.len() } else { 0 }];
        let (mut task, mut learned, total) =
            (self.client.observer.task(key.clone()), 0, history.events.len());
        for (events, done) in history.events.chunks(STEPS_A_BATCH).zip((0..).step_by(STEPS_A_BATCH)) {
            let stopped = || format!("{key} has learned only about {done} of {total} events");
            require_not_cancelled(self.client.cancellation).with_context(stopped)?;
            task.show(Activity::Learning, (done * 100 / total) as u64);
            let mut batch = Batch::default();
            for event in events {
                match shopper_prefix {
                    Some(prefix) => batch.push(key.as_bytes(), &self.track(event, prefix)),
                    None => {
                        learned += self.add_lessons(
                            event,
                            known[event.item as usize],
                            &mut shoppers[event.session as usize],
                            &mut batch,
                        )?
                    }
                }
            }
            for answer in primaries.call_batch(&batch).with_context(stopped)? {
                let count = answer.reply.and_then(reply::plain::<u64>).with_context(stopped)?;
                learned += if shopper_prefix.is_some() { count } else { 0 };
            }
        }
        let keys = self.shop.definition.targets().map(|(key, _)| self.shop.name_of(key)).collect();
        Ok(LearnedShop { shop: key.clone(), learned, unknown: unknown as u64, keys })
    }

    fn shopper_key(&self, session: u32, prefix: &str) -> Vec<u8> {
        // A tag in a session's id is not the shop's, so only the prefix decides whether the key needs one.
        [self.shop.name_of(prefix).as_bytes(), &self.events.history.sessions[session as usize]].concat()
    }

    /// Fails if a shopper has entered a running experiment, and an old event of its goal would now convert them.
    fn require_no_false_conversion(&self, prefix: &str, primaries: &mut Primaries) -> Result<()> {
        for design in self.shop.definition.designs() {
            let of_goal =
                self.events.history.events.iter().filter(|event| self.events.name_of(event) == design.goal);
            let sessions: BTreeSet<_> = of_goal.map(|event| event.session).collect();
            let keys: Vec<_> =
                sessions.into_iter().map(|session| self.shopper_key(session, prefix)).collect();
            for keys in keys.chunks(STEPS_A_BATCH) {
                let mut batch = Batch::default();
                keys.iter().for_each(|key| batch.push(key, cmd("RECO.INFO").arg(key).arg("JSON")));
                for (answer, key) in primaries.call_batch(&batch)?.into_iter().zip(keys) {
                    let info: Value = match answer.reply {
                        Err(error) if Refusal::kind_of(&error) == Some(RefusalKind::NoSuchKey) => continue,
                        info => serde_json::from_str(&reply::plain::<String>(info?)?)?,
                    };
                    let mut trials = info["experiments"].as_array().into_iter().flatten();
                    ensure!(
                        !trials.any(|trial| trial["name"] == design.name && trial["converted"] == 0),
                        "{:?} has entered the experiment {:?}, and would convert by an old {} in the file; \
                         leave out --shopper-prefix, or wait until the experiment has ended",
                        String::from_utf8_lossy(key),
                        design.name,
                        design.goal
                    );
                }
            }
        }
        Ok(())
    }

    fn track(&self, event: &Event, shopper_prefix: &str) -> Cmd {
        let (history, shopper) = (&self.events.history, self.shopper_key(event.session, shopper_prefix));
        let mut track = cmd("RECO.TRACK");
        track
            .arg(&self.shop.key)
            .arg(shopper)
            .arg(self.events.name_of(event))
            .arg(1)
            .arg(&*history.items[event.item as usize]);
        if let Some(time) = self.events.time_of(event) {
            track.arg("AT").arg(time);
        }
        track
    }

    /// Records an event in a shopper that is kept here, and adds what it teaches and counts to the batch. Gives the
    /// number that `RECO.TRACK` would reply with.
    fn add_lessons(
        &self,
        event: &Event,
        is_known: bool,
        shopper: &mut Shopper,
        batch: &mut Batch,
    ) -> Result<u64> {
        let (definition, at) = (&self.shop.definition, self.events.time_of(event));
        let track = Track::new(definition, self.events.name_of(event).as_bytes(), None, false)?;
        let item = &*self.events.history.items[event.item as usize];
        let change = track.change([item].into_iter(), |_| is_known, at, Timestamp::now().as_millisecond())?;
        let effects = shopper.record(&change, Some(&definition.events));
        let Some(position) = track.action().filter(|_| effects.counted().next().is_some()) else {
            return Ok(0);
        };
        for (learner, weight) in track.learners() {
            let key = self.shop.name_of(&learner.key);
            for (item, seeds) in effects.lessons(learner, position) {
                batch.push(key.as_bytes(), &live_add(&key, item, &seeds.collect::<Vec<_>>(), weight, at));
            }
        }
        for (counter, weight) in track.counters() {
            let key = self.shop.name_of(&counter.key);
            let mut add = cmd("RECO.BOARD.ADD");
            add.arg(&key).arg("INCR");
            if let Some(time) = at.filter(|_| !matches!(counter.span, Span::AllTime)) {
                add.arg("AT").arg(time);
            }
            batch.push(key.as_bytes(), add.arg(weight).arg(item));
        }
        Ok(1)
    }

    /// Creates the live indexes and boards that have been deleted since the shop was set, as `RECO.TRACK` would. A
    /// write to a missing key would make one without its window or half-life.
    fn create_missing_keys(&self, primaries: &mut Primaries) -> Result<()> {
        let half_life = |millis: i64| vec!["HALFLIFE".into(), (millis / 1000).to_string()];
        let definition = &self.shop.definition;
        let indexes = definition
            .learners
            .iter()
            .map(|learner| ("RECO.LIVE.CREATE", &learner.key, learner.half_life_millis.map(half_life)));
        let boards = definition.counters.iter().map(|counter| {
            let options = match &counter.span {
                Span::AllTime => None,
                Span::HalfLife(millis) => Some(half_life(*millis)),
                Span::Window(schedule) => {
                    let every = if let Every::Seconds(seconds) = schedule.every {
                        seconds.to_string()
                    } else {
                        "DAY".into()
                    };
                    Some(vec!["EVERY".into(), every, "WINDOW".into(), schedule.window.to_string()])
                }
            };
            ("RECO.BOARD.CREATE", &counter.key, options)
        });
        for (command, key, options) in indexes.chain(boards) {
            let key = self.shop.name_of(key);
            if unlisted::describe(&key, primaries)?.is_none() {
                primaries
                    .call_at(
                        key.as_bytes(),
                        cmd(command).arg(&key).arg(options.unwrap_or_default()).arg("NX"),
                    )?
                    .reply?;
            }
        }
        Ok(())
    }
}

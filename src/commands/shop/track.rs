//! `RECO.TRACK`, which does all that one event of a shopper needs.
//!
//! It is replicated as its effects: a record for the shopper, one for the shop's counts, and the writes that
//! `RECO.LIVE.ADD` and `RECO.BOARD.ADD` would send. So no replica's clock or catalogue matters.

use super::keys::{name_in_shop, renew_expiry, shop_in, shopper_in};
use super::targets::{board_in, count, create_board, create_index, index_in, teach};
use crate::commands::write::{Outcome, Replication, Write};
use crate::types::live_table;
use reco_base::error::{Result, fail};
use reco_base::record::Stored;
use reco_base::time::Clock;
use reco_core::shop::{Change, Effects, MOST_TRACKED_IDS, Shop, Shopper, Track};
use reco_server::{Access, Args, Call, OwnedText, Text};
use smallvec::SmallVec;

/// The arguments of `RECO.TRACK`.
struct Report<'a> {
    shop: &'a Text,
    shopper: &'a Text,
    event: &'a [u8],
    ids: &'a [Text],
    page: Option<&'a [u8]>,
    /// The event's time in Unix milliseconds, if `AT` gives one.
    at: Option<i64>,
    is_undo: bool,
}

impl<'a> Report<'a> {
    fn parse(call: &Call, args: &mut Args<'a>) -> Result<Self> {
        let (shop, shopper, event) = (args.text("shop")?, args.text("shopper")?, args.bytes("event")?);
        let ids = args.counted("count")?;
        if ids.len() > MOST_TRACKED_IDS {
            fail!("an event may name at most {MOST_TRACKED_IDS} ids");
        }
        let mut report = Self { shop, shopper, event, ids, page: None, at: None, is_undo: false };
        while args.more() {
            if args.option("PAGE")? {
                report.page = Some(args.bytes("PAGE")?);
            } else if args.option("AT")? {
                report.at = Some(call.take_time(args, "AT")?);
            } else if args.option("UNDO")? {
                report.is_undo = true;
            } else {
                return Err(args.unexpected());
            }
        }
        Ok(report)
    }
}

/// The keys that the definition adds to one event. The indexes and the boards are in the order of the [`Track`]'s.
struct EventKeys {
    catalog: Option<OwnedText>,
    indexes: SmallVec<[OwnedText; 2]>,
    boards: SmallVec<[OwnedText; 2]>,
}

impl EventKeys {
    fn of(report: &Report, track: &Track) -> Self {
        Self {
            catalog: track.catalog().map(|key| name_in_shop(report.shop, key)),
            indexes: track.learners().map(|(learner, _)| name_in_shop(report.shop, &learner.key)).collect(),
            boards: track.counters().map(|(counter, _)| name_in_shop(report.shop, &counter.key)).collect(),
        }
    }

    /// Fails unless the caller may use these keys, and may write the shop if the event could count there.
    fn admit(&self, call: &Call, report: &Report, track: &Track) -> Result<()> {
        let mut used = SmallVec::<[(&Text, Access); 8]>::new();
        used.extend(self.catalog.iter().map(|key| (&**key, Access::Read)));
        used.extend(self.indexes.iter().chain(&self.boards).map(|key| (&**key, Access::Write)));
        if track.may_write_the_shop() {
            used.push((report.shop, Access::Write));
        }
        call.admit_keys(&used, false)
    }

    /// Fails if an index or a board cannot take the event. Otherwise it creates those that are missing.
    fn prepare_targets(&self, call: &mut Call, track: &Track) -> Result<()> {
        let (mut missing_indexes, mut missing_boards) = (Vec::new(), Vec::new());
        for (key, (learner, _)) in self.indexes.iter().zip(track.learners()) {
            if index_in(&call.inspect(key))?.is_none() {
                missing_indexes.push((key, learner));
            }
        }
        for (key, (counter, _)) in self.boards.iter().zip(track.counters()) {
            match board_in(&call.inspect(key))? {
                Some(board) => counter.require_usable(board)?,
                None => missing_boards.push((key, counter)),
            }
        }
        missing_indexes.into_iter().try_for_each(|(key, learner)| create_index(call, key, learner))?;
        missing_boards.into_iter().try_for_each(|(key, counter)| create_board(call, key, counter))
    }
}

/// Makes the shopper's change, by looking the ids up in the catalogue.
fn change_of<'a>(
    call: &Call,
    report: &Report<'a>,
    track: &Track<'a>,
    keys: &EventKeys,
    now: i64,
) -> Result<Change<'a>> {
    let ids = report.ids.iter().map(Text::bytes);
    let Some(catalog) = &keys.catalog else { return track.change(ids, |_| true, report.at, now) };
    let catalog = call.read(catalog);
    let table = live_table(&catalog, "a catalogue, which the setting catalog needs")?;
    track.change(ids, |id| table.is_some_and(|table| table.ids().find(id).is_some()), report.at, now)
}

fn write_shopper<'a>(
    call: &mut Call,
    key: &Text,
    change: &Change<'a>,
    events: &[String],
) -> Result<Effects<'a>> {
    Write::new(key, c"reco.track").or_create(call, |shopper: &mut Shopper| {
        let effects = shopper.record(change, Some(events));
        Ok(if effects.has_changed {
            Outcome::changed(effects, Replication::Record(change.record()))
        } else {
            Outcome::unchanged(effects)
        })
    })
}

/// `RECO.TRACK shop shopper event count id… [PAGE name] [AT unix_ms] [UNDO]`
pub fn track(call: &mut Call) -> Result<()> {
    let report = call.parse(|args| Report::parse(call, args))?;
    reco_server::require_expiry_times()?;
    let (shop_key, shopper_key) = (call.read(report.shop), call.read(report.shopper));
    let (shop, shopper) = (shop_in(&shop_key)?, shopper_in(&shopper_key)?);
    let definition = shop.definition.clone();
    let track = Track::new(&definition, report.event, report.page, report.is_undo)?;
    if shopper.is_none() {
        definition.require_shopper_name(report.shop.bytes(), report.shopper.bytes())?;
    }
    let keys = EventKeys::of(&report, &track);
    keys.admit(call, &report, &track)?;
    let now = reco_server::unix_millis();
    let mut change = change_of(call, &report, &track, &keys, now)?;
    change.trials = track.trials(shop, report.shopper.bytes(), shopper);
    let expires_at = shopper_key.expiry();
    drop((shop_key, shopper_key));
    keys.prepare_targets(call, &track)?;

    let effects = write_shopper(call, report.shopper, &change, &definition.events)?;
    if effects.has_changed {
        renew_expiry(call, report.shopper, expires_at, &definition.limits, now);
    }
    if let Some(event) = track.action() {
        for (key, (learner, _)) in keys.indexes.iter().zip(track.learners()) {
            teach(call, key, learner, event, &effects, change.time)?;
        }
    }
    for (key, (_, weight)) in keys.boards.iter().zip(track.counters()) {
        count(call, key, weight, &effects, report.at, now)?;
    }
    if let Some(tally) = track.tally(&change, &effects) {
        let record = tally.into_record();
        Write::new(report.shop, c"reco.track").to_existing(call, |shop: &mut Shop| {
            shop.apply(&record)?;
            Ok(Outcome::changed_unseen((), Replication::Record(record)))
        })?;
    }
    call.reply(effects.counted().count())
}

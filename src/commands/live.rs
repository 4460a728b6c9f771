//! `RECO.LIVE.CREATE`, `RECO.LIVE.ADD` and `RECO.LIVE.REM`.

use super::creation::NewKey;
use super::seeds::{SeedArgs, SeedIds};
use crate::keys::WholeReads;
use crate::types::{LiveType, value_of};
use reco_base::error::{Result, fail};
use reco_base::record::Stored;
use reco_base::reply::Writer;
use reco_core::live::{Event, KEEP_RANGE, LiveIndex, MAX_ROWS_RANGE, Settings, WEIGHTS};
use reco_server::{Access, Args, Call, OwnedText, Replicator, Text};
use smallvec::SmallVec;
use std::ops::Deref;

const EXPECTED: &str = "a live index";
/// Ends a replicated event that counts in full although its item is among its seeds. A replayed event without it
/// is learned as format 1 learned it.
const IN_FULL: &str = "INFULL";

/// `RECO.LIVE.CREATE key [KEEP n] [HALFLIFE s] [MAXROWS n] [NX] [TTL seconds]`
pub fn create(call: &mut Call) -> Result<()> {
    let (key, settings) = call.parse(|args| {
        let mut key = NewKey::parse(args)?;
        let mut settings = Settings::default();
        while args.more() {
            if args.option("KEEP")? {
                settings.keep = args.integer("KEEP", KEEP_RANGE)?;
            } else if args.option("HALFLIFE")? {
                settings.half_life_millis = Some(args.millis("HALFLIFE")?);
            } else if args.option("MAXROWS")? {
                settings.max_rows = args.integer("MAXROWS", MAX_ROWS_RANGE)?;
            } else if !key.take(args)? {
                return Err(args.unexpected());
            }
        }
        Ok((key, settings))
    })?;
    key.create::<LiveType>(call, c"reco.live.create", |_| Ok(LiveIndex::new(settings)))
}

struct Addition<'a> {
    key: &'a Text,
    item: &'a Text,
    seeds: SeedArgs<'a>,
    weight: f64,
    at: Option<i64>,
    is_in_full: bool,
}

impl<'a> Addition<'a> {
    fn parse(call: &Call, args: &mut Args<'a>) -> Result<Self> {
        let (key, item) = (args.key("key", Access::Write)?, args.text("item")?);
        let (mut seeds, mut weight, mut at, mut is_in_full) = (None, 1.0, None, false);
        while args.more() {
            if let Some(given) = SeedArgs::take(args)? {
                if seeds.replace(given).is_some() {
                    fail!("only one of SEEDS and RECENT can be given, and only once");
                }
            } else if args.option("WEIGHT")? {
                weight = args.number("WEIGHT", "from 1e-9 to 1e9", |weight| WEIGHTS.contains(&weight))?;
            } else if args.option("AT")? {
                at = Some(args.time("AT", call)?);
            } else if call.is_replayed() && args.option(IN_FULL)? {
                is_in_full = true;
            } else {
                return Err(args.unexpected());
            }
        }
        let Some(seeds) = seeds else { fail!("give the items that came before with SEEDS or RECENT") };
        Ok(Self { key, item, seeds, weight, at, is_in_full })
    }

    /// A replayed event has only the seeds that counted where it was first learned.
    fn event<'s>(
        &'s self,
        seeds: &'s SeedIds,
        index: Option<&LiveIndex>,
        is_replayed: bool,
    ) -> Result<Event<'s>> {
        let is_kept_out = |seed: &[u8]| !is_replayed && index.is_some_and(|index| index.keeps_out(seed));
        let event = Event::new(self.item.bytes(), seeds.ids(), self.weight, is_kept_out)?;
        Ok(if is_replayed && !self.is_in_full { event.as_in_format_1() } else { event })
    }

    /// Gives the number of pairs strengthened.
    fn apply(&self, event: &Event, index: &mut LiveIndex, replicator: &Replicator) -> usize {
        // Without a half-life, the time has no effect.
        let fades = index.settings().half_life_millis.is_some();
        let at = if fades { Some(self.at.unwrap_or_else(reco_server::unix_millis)) } else { None };
        let strengthened = index.learn(event, at.unwrap_or(0));
        let is_as_given = matches!(self.seeds, SeedArgs::Given(_))
            && !event.has_left_a_seed_out
            && !event.differs_from_format_1();
        if !is_as_given {
            self.replicate_resolved(event, at, replicator);
        } else if let (None, Some(now)) = (self.at, at) {
            replicator.replicate_with(c"RECO.LIVE.ADD", &[OwnedText::new("AT"), integer_text(now)]);
        } else {
            replicator.replicate_verbatim();
        }
        strengthened
    }

    /// Spells the event out. A replica may lack the `RECENT` key, or see it expired.
    fn replicate_resolved(&self, event: &Event, at: Option<i64>, replicator: &Replicator) {
        let mut rest = SmallVec::<[OwnedText; 16]>::new();
        rest.extend([OwnedText::new("SEEDS"), integer_text(event.seeds().len() as i64)]);
        rest.extend(event.seeds().iter().map(OwnedText::new));
        if self.weight != 1.0 {
            rest.extend([OwnedText::new("WEIGHT"), OwnedText::new(self.weight.to_string())]);
        }
        if let Some(at) = at {
            rest.extend([OwnedText::new("AT"), integer_text(at)]);
        }
        if event.differs_from_format_1() {
            rest.push(OwnedText::new(IN_FULL));
        }
        let start = [self.key, self.item].into_iter();
        replicator.replicate_as(c"RECO.LIVE.ADD", start.chain(rest.iter().map(Deref::deref)));
    }
}

fn integer_text(value: i64) -> OwnedText {
    OwnedText::new(itoa::Buffer::new().format(value))
}

/// `RECO.LIVE.ADD key item (SEEDS count id… | RECENT key n) [WEIGHT w] [AT unix_ms]`
pub fn add(call: &mut Call) -> Result<()> {
    let addition = call.parse(|args| Addition::parse(call, args))?;
    let seeds = addition.seeds.read(call, &mut WholeReads::default())?;

    let replicator = call.replicator();
    let mut key = call.write(addition.key);
    let existing = value_of::<LiveType>(&key, EXPECTED)?;
    let event = addition.event(&seeds, existing, replicator.is_replayed())?;
    let changes_it =
        event.has_pairs() || existing.is_some_and(|index| index.keeps_out(addition.item.bytes()));
    let is_new = existing.is_none();
    if is_new {
        let index = LiveIndex::new(Settings::default());
        index.records(&mut |record| replicator.replicate_record::<LiveType>(addition.key, record));
        key.set_value::<LiveType>(index);
    }
    let index = key.value_mut::<LiveType>().expect("it was there, or has just been made");
    let strengthened = if changes_it { addition.apply(&event, index, &replicator) } else { 0 };
    drop(key);
    if is_new || changes_it {
        call.announce(c"reco.live.add", addition.key);
    }
    call.reply(strengthened)
}

/// `RECO.LIVE.REM key id…`
pub fn remove(call: &mut Call) -> Result<()> {
    let (name, ids) = call.parse(|args| Ok((args.key("key", Access::Write)?, args.rest())))?;
    let mut key = call.write(name);
    value_of::<LiveType>(&key, EXPECTED)?;
    let known = key.value_mut::<LiveType>().map(|index| index.remove(ids.iter().map(Text::bytes)));
    drop(key);
    let Some(known) = known else { return call.reply(0_usize) };
    // Unknown ids are kept out too, which no read can see.
    call.replicator().replicate_verbatim();
    if known > 0 {
        call.announce(c"reco.live.rem", name);
    }
    call.reply(known)
}

pub fn describe_live_index(out: &mut dyn Writer, index: &LiveIndex, expires_at: Option<i64>) {
    let Settings { keep, half_life_millis, max_rows } = index.settings();
    out.fields(&[
        ("type", &"live"),
        ("bytes", &index.bytes()),
        ("rows", &index.row_count()),
        ("entries", &index.pair_count()),
        ("keep", keep),
        ("halflife", &half_life_millis.map(|millis| millis as f64 / 1000.0)),
        ("maxrows", max_rows),
        ("expires_at", &expires_at),
    ]);
}

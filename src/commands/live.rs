//! `RECO.LIVE.CREATE`, `RECO.LIVE.ADD` and `RECO.LIVE.REM`, which make a live index, teach it an event, and remove
//! items from it.

use super::creation::NewKey;
use super::write::{Outcome, Replication, Write, integer_argument};
use crate::keys::{SeedIds, allowed_work};
use reco_base::error::{Result, fail};
use reco_base::record::Stored;
use reco_base::reply::Writer;
use reco_base::time::Clock;
use reco_core::live::{Event, KEEP_RANGE, LiveIndex, MAX_ROWS_RANGE, REPLAY_MARKER, Settings, WEIGHTS};
use reco_core::query::SeedOption;
use reco_server::{Access, Args, Call, OwnedText, Text};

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
    key.create(call, c"reco.live.create", |_| Ok(LiveIndex::new(settings)))
}

/// The arguments of `RECO.LIVE.ADD`.
struct Addition<'a> {
    key: &'a Text,
    item: &'a Text,
    seeds: SeedOption<&'a Text>,
    weight: f64,
    /// The event's time in Unix milliseconds, if `AT` gives one.
    at: Option<i64>,
    /// True if a command from the primary or the AOF ends with [`REPLAY_MARKER`].
    has_replay_marker: bool,
}

impl<'a> Addition<'a> {
    fn parse(call: &Call, args: &mut Args<'a>) -> Result<Self> {
        let (key, item) = (args.key("key", Access::Write)?, args.text("item")?);
        let (mut seeds, mut weight, mut at, mut has_replay_marker) = (None, 1.0, None, false);
        while args.more() {
            if let Some(given) = SeedOption::take(args)? {
                if seeds.replace(given).is_some() {
                    fail!("only one of SEEDS and RECENT can be given, and only once");
                }
            } else if args.option("WEIGHT")? {
                weight = args.number("WEIGHT", "from 1e-9 to 1e9", |weight| WEIGHTS.contains(&weight))?;
            } else if args.option("AT")? {
                at = Some(call.take_time(args, "AT")?);
            } else if call.is_replayed() && args.option(REPLAY_MARKER)? {
                has_replay_marker = true;
            } else {
                return Err(args.unexpected());
            }
        }
        let Some(seeds) = seeds else { fail!("give the items that came before with SEEDS or RECENT") };
        Ok(Self { key, item, seeds, weight, at, has_replay_marker })
    }

    /// Teaches the index the event. The reply is the number of pairs that it strengthened.
    fn apply(
        &self,
        index: &mut LiveIndex,
        seeds: &SeedIds<&Text>,
        is_replayed: bool,
    ) -> Result<Outcome<usize>> {
        let item = self.item.bytes();
        let event = if is_replayed {
            Event::replayed(item, seeds.ids(), self.weight, self.has_replay_marker)?
        } else {
            Event::new(item, seeds.ids(), self.weight, |seed| index.keeps_out(seed))?
        };
        Ok(learn(index, &event, self.at, |at| self.replication(&event, at)))
    }

    /// Decides how a learned event is replicated, so that a replica learns exactly the same. `at` is the time at which
    /// the event was learned, if the index has a half-life.
    fn replication(&self, event: &Event, at: Option<i64>) -> Replication {
        let is_as_given = matches!(self.seeds, SeedOption::Given(_))
            && !event.has_left_a_seed_out
            && event.replay_marker().is_none();
        if !is_as_given {
            spelled_out(event, self.weight, at)
        } else if let (None, Some(now)) = (self.at, at) {
            Replication::WithMore(c"RECO.LIVE.ADD", vec![OwnedText::new("AT"), integer_argument(now)])
        } else {
            Replication::Verbatim
        }
    }
}

/// Teaches the index an event that happened at the time `at`, or else now. `replication` is given that time if the
/// index has a half-life. The reply is the number of pairs that the event strengthened.
pub(super) fn learn(
    index: &mut LiveIndex,
    event: &Event,
    at: Option<i64>,
    replication: impl FnOnce(Option<i64>) -> Replication,
) -> Outcome<usize> {
    // An event without pairs teaches nothing, but it still changes the index if it lets a removed item back in.
    if !event.has_pairs() && !index.keeps_out(event.item()) {
        return Outcome::unchanged(0);
    }
    // Without a half-life, the time has no effect.
    let fades = index.settings().half_life_millis.is_some();
    let at = if fades { Some(at.unwrap_or_else(reco_server::unix_millis)) } else { None };
    Outcome::changed(index.learn(event, at.unwrap_or(0)), replication(at))
}

/// Replicates an event as a `RECO.LIVE.ADD` that names exactly the seeds which counted. A `RECENT` key cannot be passed
/// on, since a replica may lack it or see it as expired.
pub(super) fn spelled_out(event: &Event, weight: f64, at: Option<i64>) -> Replication {
    const MOST_OTHER_WORDS: usize = 8;
    let seeds = event.seeds();
    let mut words = Vec::with_capacity(seeds.len() + MOST_OTHER_WORDS);
    words.extend([OwnedText::new(event.item()), OwnedText::new("SEEDS"), integer_argument(seeds.len())]);
    words.extend(seeds.iter().map(OwnedText::new));
    if weight != 1.0 {
        words.extend([OwnedText::new("WEIGHT"), OwnedText::new(weight.to_string())]);
    }
    if let Some(at) = at {
        words.extend([OwnedText::new("AT"), integer_argument(at)]);
    }
    words.extend(event.replay_marker().map(OwnedText::new));
    Replication::Rewritten(c"RECO.LIVE.ADD", words)
}

/// `RECO.LIVE.ADD key item (SEEDS count id… | RECENT key n) [WEIGHT w] [AT unix_ms]`
pub fn add(call: &mut Call) -> Result<()> {
    let addition = call.parse(|args| Addition::parse(call, args))?;
    let seeds = SeedIds::read(call, Some(&addition.seeds), &allowed_work())?;
    let is_replayed = call.is_replayed();
    let write = Write::new(addition.key, c"reco.live.add");
    let strengthened = write.or_create(call, |index| addition.apply(index, &seeds, is_replayed))?;
    call.reply(strengthened)
}

/// `RECO.LIVE.REM key id…`
pub fn remove(call: &mut Call) -> Result<()> {
    let (name, ids) = call.parse(|args| Ok((args.key("key", Access::Write)?, args.rest())))?;
    let known = Write::new(name, c"reco.live.rem").to_existing(call, |index: &mut LiveIndex| {
        let known = index.remove(ids.iter().map(Text::bytes));
        // Ids that the index does not know are kept out too, so replicas must hear of them.
        Ok(if known > 0 {
            Outcome::changed(known, Replication::Verbatim)
        } else {
            Outcome::changed_unseen(0, Replication::Verbatim)
        })
    })?;
    call.reply(known.unwrap_or(0))
}

/// Writes what `RECO.INFO` says about a live index. `expires_at` is the key's expiry in Unix milliseconds.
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
        ("blocked", &index.blocked.len()),
    ]);
}

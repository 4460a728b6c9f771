//! `RECO.FEED.CONFIG` and `RECO.FEED.VERB`, which change a network's settings and the rules of its verbs.

use super::arguments::{name, weight};
use crate::commands::write::Write;
use crate::types::expire_aged;
use reco_base::error::{Result, fail, quoted};
use reco_core::feed::{self, Network, Rule, Settings};
use reco_server::{Access, Args, Call, Flag, KeyType};
use std::collections::BTreeMap;

/// The arguments of `RECO.FEED.CONFIG`. Each setting is `None` unless it was given, and times are in milliseconds.
#[derive(Default)]
struct SettingsChange<'a> {
    keep: Option<usize>,
    reserve: Option<usize>,
    length: Option<usize>,
    max_age: Option<i64>,
    half_life: Option<i64>,
    period: Option<i64>,
    cache: Option<i64>,
    boosts: BTreeMap<&'a str, f64>,
}

impl<'a> SettingsChange<'a> {
    fn parse(args: &mut Args<'a>) -> Result<Self> {
        let mut change = Self::default();
        while args.more() {
            if args.option("KEEP")? {
                change.keep = Some(args.integer("KEEP", 1..=Settings::MOST_KEEP)?);
            } else if args.option("RESERVE")? {
                change.reserve = Some(args.integer("RESERVE", 0..=Settings::MOST_KEEP)?);
            } else if args.option("LENGTH")? {
                change.length = Some(args.integer("LENGTH", 1..=Settings::MOST_LENGTH)?);
            } else if args.option("MAXAGE")? {
                change.max_age = Some(args.millis_or_zero("MAXAGE")?);
            } else if args.option("HALFLIFE")? {
                change.half_life = Some(args.millis("HALFLIFE")?);
            } else if args.option("PERIOD")? {
                change.period = Some(args.millis("PERIOD")?);
            } else if args.option("CACHE")? {
                change.cache = Some(args.millis_or_zero("CACHE")?);
            } else if args.keyword("BOOST") {
                let flag = name(args, "BOOST's flag")?;
                let flag = feed::built_in_flag(flag).map_or(flag, |(_, proper)| proper);
                if change.boosts.insert(flag, weight(args, "BOOST")?).is_some() {
                    fail!("BOOST {} is given twice", quoted(flag));
                }
            } else {
                return Err(args.unexpected());
            }
        }
        Ok(change)
    }

    /// The settings that result from making this change to the old ones. A boost of 1 has no effect, so it is removed.
    fn applied_to(&self, old: &Settings) -> Settings {
        let mut boosts = old.boosts.clone();
        boosts.extend(self.boosts.iter().map(|(&flag, &boost)| (flag.to_owned(), boost)));
        boosts.retain(|_, boost| *boost != 1.0);
        Settings {
            keep: self.keep.unwrap_or(old.keep),
            reserve: self.reserve.or(old.reserve),
            length: self.length.unwrap_or(old.length),
            max_age_millis: self.max_age.unwrap_or(old.max_age_millis),
            half_life_millis: self.half_life.unwrap_or(old.half_life_millis),
            period_millis: self.period.unwrap_or(old.period_millis),
            cache_millis: self.cache.unwrap_or(old.cache_millis),
            boosts,
        }
    }
}

/// `RECO.FEED.CONFIG key [KEEP n] [RESERVE n] [LENGTH n] [MAXAGE s] [HALFLIFE s] [PERIOD s] [CACHE s]
/// [BOOST flag w]…`
pub fn config(call: &mut Call) -> Result<()> {
    let (key, change) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, SettingsChange::parse(args)?)))?;
    // Lowering `KEEP` or `MAXAGE` frees memory on a full server, so only the creation of a network is refused there.
    if call.is(Flag::OutOfMemory) && !call.is_replayed() && call.inspect(key).kind() == KeyType::Missing {
        fail!(Oom, "a network cannot be created while used memory is over maxmemory");
    }
    let replicator = call.replicator();
    Write::new(key, c"reco.feed.config").sweeping().verbatim(call, |network: &mut Network| {
        let settings = change.applied_to(network.settings());
        settings.check()?;
        // What the old `MAXAGE` has ended is removed first, so that a longer one does not bring it back.
        expire_aged(&replicator, key, network);
        network.configure(settings)
    })
}

fn parse_rule(args: &mut Args) -> Result<Rule> {
    let mut rule = Rule::default();
    while args.more() {
        if args.option("WEIGHT")? {
            rule.weight = weight(args, "WEIGHT")?;
        } else if args.option("MUTUAL")? {
            rule.is_mutual = true;
        } else if args.option("REPEAT")? {
            rule.repeats = true;
        } else if args.option("FLAG")? {
            let flag = name(args, "FLAG")?;
            if feed::built_in_flag(flag).is_some() {
                fail!("FLAG {} is built in; choose another name", quoted(flag));
            }
            rule.flag = Some(flag.into());
        } else {
            return Err(args.unexpected());
        }
    }
    Ok(rule)
}

/// `RECO.FEED.VERB key verb [WEIGHT w] [MUTUAL] [REPEAT] [FLAG name]`
pub fn verb(call: &mut Call) -> Result<()> {
    let (key, verb, rule) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, name(args, "verb")?, parse_rule(args)?)))?;
    Write::new(key, c"reco.feed.verb").verbatim(call, |network: &mut Network| network.set_verb(verb, rule))
}

//! Parses the commands that change a network's settings and the rules of its verbs.

use super::arguments::{name, weight};
use crate::feed::storage::{MOST_PARTS, Rule, Settings, built_in_flag};
use reco_base::args::Args;
use reco_base::error::{Result, fail, quoted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The settings that `RECO.FEED.CONFIG` names. Each is `None` unless it was given, and times are in milliseconds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SettingsChange<'a> {
    keep: Option<usize>,
    reserve: Option<usize>,
    length: Option<usize>,
    max_age: Option<i64>,
    half_life: Option<i64>,
    period: Option<i64>,
    pub cache: Option<i64>,
    #[serde(borrow)]
    boosts: BTreeMap<&'a str, f64>,
}

/// The arguments of `RECO.FEED.CONFIG`.
pub struct ConfigRequest<'a> {
    pub change: SettingsChange<'a>,
    /// The number of parts that a split network is to have.
    pub parts: Option<usize>,
}

impl<'a> ConfigRequest<'a> {
    pub fn parse(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<Self> {
        let mut change = SettingsChange::default();
        let mut parts = None;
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
            } else if args.option("PARTS")? {
                parts = Some(args.integer("PARTS", 1..=MOST_PARTS)?);
            } else if args.keyword("BOOST") {
                let flag = name(args, "BOOST's flag")?;
                let flag = built_in_flag(flag).map_or(flag, |(_, proper)| proper);
                if change.boosts.insert(flag, weight(args, "BOOST")?).is_some() {
                    fail!("BOOST {} is given twice", quoted(flag));
                }
            } else {
                return Err(args.unexpected());
            }
        }
        Ok(Self { change, parts })
    }
}

impl SettingsChange<'_> {
    /// The settings that result from making this change to the old ones. A boost of 1 has no effect, so it is removed.
    pub fn applied_to(&self, old: &Settings) -> Settings {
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

/// Parses `RECO.FEED.VERB`, and gives the verb and its rule.
pub fn parse_verb<'a>(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<(&'a str, Rule)> {
    let verb = name(args, "verb")?;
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
            if built_in_flag(flag).is_some() {
                fail!("FLAG {} is built in; choose another name", quoted(flag));
            }
            rule.flag = Some(flag.into());
        } else {
            return Err(args.unexpected());
        }
    }
    Ok((verb, rule))
}

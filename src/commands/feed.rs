//! The commands that change a feed network.

use crate::error::{Result, fail, quoted};
use crate::feed::{self, Network, Post, Rule, Settings, Triple};
use crate::reply::Reply;
use crate::server::{self, Access, Args, Call, Flag, KeyType, OwnedText, Replicator, Text};
use crate::types::{value_of, wrong_type};
use std::collections::BTreeMap;
use std::ffi::CStr;

pub const NETWORK: &str = "a feed network";
/// More than a write can add, and few enough to go unnoticed.
const EXPIRED_BY_EACH_WRITE: usize = 64;

pub fn name<'a>(args: &mut Args<'a>, what: &str) -> Result<&'a str> {
    args.name(what, feed::LONGEST_NAME)
}

pub fn id<'a>(args: &mut Args<'a>, what: &str) -> Result<&'a [u8]> {
    name(args, what).map(str::as_bytes)
}

fn data<'a>(args: &mut Args<'a>) -> Result<&'a [u8]> {
    args.utf8("DATA", feed::LONGEST_DATA).map(str::as_bytes)
}

fn weight(args: &mut Args, what: &str) -> Result<f64> {
    args.number(what, "a positive number from 1e-40 to 1e40", |weight| feed::WEIGHTS.contains(&weight))
}

fn triple<'a>(args: &mut Args<'a>) -> Result<Triple<'a>> {
    Ok(Triple { subject: id(args, "subject")?, verb: name(args, "verb")?, object: id(args, "object")? })
}

/// Removes activities that are past `MAXAGE`. Only a primary decides which, and tells the others.
fn expire(replicator: &Replicator, key: &Text, network: &mut Network, most: usize) {
    if network.settings().max_age_millis == 0 || replicator.is_replayed() {
        return;
    }
    let count = network.count_expired(server::unix_millis(), most);
    if count > 0 {
        network.expire(count);
        replicator.replicate_record::<Network>(key, &Network::expiry_record(count));
    }
}

/// Applies a change that creates the network if need be, and that replicates itself.
fn write<R: Reply>(
    call: &mut Call,
    name: &Text,
    event: &CStr,
    change: impl FnOnce(&mut Network) -> Result<R>,
) -> Result<()> {
    let replicator = call.replicator();
    let mut key = call.write(name);
    let reply = match (key.kind(), key.value_mut::<Network>()) {
        (_, Some(network)) => {
            change(network).inspect(|_| expire(&replicator, name, network, EXPIRED_BY_EACH_WRITE))?
        }
        (KeyType::Missing, None) => {
            let mut network = Network::default();
            change(&mut network).inspect(|_| key.set_value(network))?
        }
        _ => return Err(wrong_type(&key, NETWORK)),
    };
    drop(key);
    call.announce(event, name);
    call.reply(reply)
}

/// The same, for a change that does not depend on the clock.
fn write_verbatim<R: Reply>(
    call: &mut Call,
    key: &Text,
    event: &CStr,
    change: impl FnOnce(&mut Network) -> Result<R>,
) -> Result<()> {
    let replicator = call.replicator();
    write(call, key, event, |network| change(network).inspect(|_| replicator.replicate_verbatim()))
}

/// Applies a removal, which gives its reply if it changed anything.
fn remove(
    call: &mut Call,
    name: &Text,
    event: &CStr,
    removal: impl FnOnce(&mut Network) -> Option<usize>,
) -> Result<()> {
    let replicator = call.replicator();
    let mut key = call.write(name);
    value_of::<Network>(&key, NETWORK)?;
    let removed = key.value_mut::<Network>().and_then(|network| {
        let removed = removal(network)?;
        replicator.replicate_verbatim();
        expire(&replicator, name, network, EXPIRED_BY_EACH_WRITE);
        Some(removed)
    });
    drop(key);
    if removed.is_some() {
        call.announce(event, name);
    }
    call.reply(removed.unwrap_or(0))
}

#[derive(Default)]
struct SettingsChange<'a> {
    keep: Option<usize>,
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

    fn applied_to(&self, old: &Settings) -> Settings {
        let mut boosts = old.boosts.clone();
        boosts.extend(self.boosts.iter().map(|(&flag, &boost)| (flag.to_owned(), boost)));
        boosts.retain(|_, boost| *boost != 1.0);
        Settings {
            keep: self.keep.unwrap_or(old.keep),
            length: self.length.unwrap_or(old.length),
            max_age_millis: self.max_age.unwrap_or(old.max_age_millis),
            half_life_millis: self.half_life.unwrap_or(old.half_life_millis),
            period_millis: self.period.unwrap_or(old.period_millis),
            cache_millis: self.cache.unwrap_or(old.cache_millis),
            boosts,
        }
    }
}

/// RECO.FEED.CONFIG key [KEEP n] [LENGTH n] [MAXAGE s] [HALFLIFE s] [PERIOD s] [CACHE s] [BOOST flag w]…
pub fn config(call: &mut Call) -> Result<()> {
    let (key, change) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, SettingsChange::parse(args)?)))?;
    // Lowering KEEP or MAXAGE is a way out of a full server, so only a new network is refused there.
    if call.is(Flag::OutOfMemory) && !call.is_replayed() && call.inspect(key).kind() == KeyType::Missing {
        fail!(Oom, "a network cannot be created while used memory is over maxmemory");
    }
    let most_to_expire = if change.max_age.is_some() { usize::MAX } else { 0 };
    let replicator = call.replicator();
    write(call, key, c"reco.feed.config", |network| {
        let settings = change.applied_to(network.settings());
        settings.check()?;
        // A longer MAXAGE must not bring back what the shorter one had ended.
        expire(&replicator, key, network, most_to_expire);
        network.configure(settings)?;
        replicator.replicate_verbatim();
        expire(&replicator, key, network, most_to_expire);
        Ok(())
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

/// RECO.FEED.VERB key verb [WEIGHT w] [MUTUAL] [REPEAT] [FLAG name]
pub fn verb(call: &mut Call) -> Result<()> {
    let (key, verb, rule) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, name(args, "verb")?, parse_rule(args)?)))?;
    write_verbatim(call, key, c"reco.feed.verb", |network| network.set_verb(verb, rule))
}

/// RECO.FEED.ENTITY key id [OWNER id] [DATA text]
pub fn entity(call: &mut Call) -> Result<()> {
    let (key, entity, owner, text) = call.parse(|args| {
        let (key, entity, mut owner, mut text) =
            (args.key("key", Access::Write)?, id(args, "id")?, None, None);
        loop {
            if args.option("OWNER")? {
                owner = Some(
                    Some(args.utf8("OWNER", feed::LONGEST_NAME)?.as_bytes()).filter(|id| !id.is_empty()),
                );
            } else if args.option("DATA")? {
                text = Some(data(args)?);
            } else {
                return Ok((key, entity, owner, text));
            }
        }
    })?;
    write_verbatim(call, key, c"reco.feed.entity", |network| network.set_entity(entity, owner, text))
}

fn connection<'a>(args: &mut Args<'a>) -> Result<(&'a Text, &'a [u8], &'a [u8])> {
    Ok((args.key("key", Access::Write)?, id(args, "from")?, id(args, "to")?))
}

/// RECO.FEED.FOLLOW key from to [AFFINITY 0..1]
pub fn follow(call: &mut Call) -> Result<()> {
    let ((key, from, to), affinity) = call.parse(|args| {
        let (connection, mut affinity) = (connection(args)?, 1.0);
        while args.option("AFFINITY")? {
            affinity = args.number("AFFINITY", "from 0 to 1", |affinity| (0.0..=1.0).contains(&affinity))?;
        }
        Ok((connection, affinity))
    })?;
    write_verbatim(call, key, c"reco.feed.follow", |network| network.follow(from, to, affinity))
}

/// RECO.FEED.UNFOLLOW key from to
pub fn unfollow(call: &mut Call) -> Result<()> {
    let (key, from, to) = call.parse(connection)?;
    remove(call, key, c"reco.feed.unfollow", |network| network.unfollow(from, to).map(|()| 1))
}

fn parse_post<'a>(call: &Call, args: &mut Args<'a>) -> Result<(&'a Text, Post<'a>)> {
    let key = args.key("key", Access::Write)?;
    let mut post = Post { triple: triple(args)?, at: None, to: Vec::new(), is_private: false, data: None };
    loop {
        if args.option("AT")? {
            post.at = Some(args.time("AT", call)?);
        } else if args.option("TO")? {
            let count = args.integer("TO's count", 0..=feed::MOST_NAMED_OWNERS)?;
            post.to = (0..count).map(|_| id(args, "TO's owner")).collect::<Result<_>>()?;
        } else if args.option("PRIVATE")? {
            post.is_private = true;
        } else if args.option("DATA")? {
            post.data = Some(data(args)?);
        } else {
            return Ok((key, post));
        }
    }
}

/// RECO.FEED.POST key subject verb object [AT unix_ms] [TO count owner…] [PRIVATE] [DATA text]
pub fn post(call: &mut Call) -> Result<()> {
    let (key, post) = call.parse(|args| parse_post(call, args))?;
    let replicator = call.replicator();
    write(call, key, c"reco.feed.post", |network| {
        let time = network.post(&post, server::unix_millis())?;
        match post.at {
            Some(_) => replicator.replicate_verbatim(),
            None => replicator.replicate_with(
                c"RECO.FEED.POST",
                &["AT", itoa::Buffer::new().format(time)].map(OwnedText::new),
            ),
        }
        Ok(time)
    })
}

/// RECO.FEED.RETRACT key subject verb object [AT unix_ms]
pub fn retract(call: &mut Call) -> Result<()> {
    let (key, triple, at) = call.parse(|args| {
        let (key, triple, mut at) = (args.key("key", Access::Write)?, triple(args)?, None);
        while args.option("AT")? {
            at = Some(args.time("AT", call)?);
        }
        Ok((key, triple, at))
    })?;
    remove(call, key, c"reco.feed.retract", |network| network.retract(triple, at, server::unix_millis()))
}

/// RECO.FEED.FORGET key id
pub fn forget(call: &mut Call) -> Result<()> {
    let (key, entity) = call.parse(|args| Ok((args.key("key", Access::Write)?, id(args, "id")?)))?;
    remove(call, key, c"reco.feed.forget", |network| network.forget(entity, server::unix_millis()))
}

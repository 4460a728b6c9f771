//! The commands that describe a network and its entities: `RECO.FEED.FOLLOWING`, `RECO.FEED.FOLLOWERS`,
//! `RECO.FEED.STATS`, and a network's part of `RECO.INFO`.

use super::arguments::id;
use super::network_key::with_network;
use reco_base::error::Result;
use reco_base::record::Stored;
use reco_base::reply::{Bytes, Field, Writer, Written};
use reco_core::feed::{Direction, Network};
use reco_server::{Access, Call};

/// Handles `RECO.FEED.FOLLOWING` or `RECO.FEED.FOLLOWERS`, which differ only in their direction.
fn connections(call: &Call, direction: Direction) -> Result<()> {
    let mut offset = 0;
    let mut count = usize::MAX;
    let mut with_scores = false;
    let (key, entity) = call.parse(|args| {
        let (key, entity) = (args.key("key", Access::Read)?, id(args, "id")?);
        loop {
            if args.option("OFFSET")? {
                offset = args.count("OFFSET")?;
            } else if args.option("COUNT")? {
                count = args.count("COUNT")?;
            } else if args.option("WITHSCORES")? {
                with_scores = true;
            } else {
                return Ok((key, entity));
            }
        }
    })?;
    with_network(call, key, |network| {
        let connections = network.connections(entity, direction, offset, count);
        if with_scores {
            return call.reply(Written(|out| out.pairs(connections.iter().copied())));
        }
        call.reply(connections.into_iter().map(|(name, _)| Bytes(name)).collect::<Vec<_>>())
    })
}

/// `RECO.FEED.FOLLOWING key id [OFFSET k] [COUNT n] [WITHSCORES]`
pub fn following(call: &mut Call) -> Result<()> {
    connections(call, Direction::Following)
}

/// `RECO.FEED.FOLLOWERS key id [OFFSET k] [COUNT n] [WITHSCORES]`
pub fn followers(call: &mut Call) -> Result<()> {
    connections(call, Direction::Followers)
}

/// `RECO.FEED.STATS key id [other] [AS viewer]`
pub fn stats(call: &mut Call) -> Result<()> {
    let (key, entity, other, visitor) = call.parse(|args| {
        let (key, entity) = (args.key("key", Access::Read)?, id(args, "id")?);
        // An entity may be named `AS`, so only the number of arguments can tell whether `other` is given.
        let other = if args.remaining() % 2 == 1 { Some(id(args, "other")?) } else { None };
        let visitor = if args.keyword("AS") { Some(id(args, "AS")?) } else { None };
        Ok((key, entity, other, visitor))
    })?;
    with_network(call, key, |network| {
        let stats = network.stats(entity, visitor, reco_server::unix_millis());
        let (owner, data) = (stats.owner.map(Bytes), stats.data.map(Bytes));
        let affinities =
            other.map(|other| (network.affinity(entity, other), network.affinity(other, entity)));
        let mut fields: Vec<Field> = vec![
            ("followers", &stats.followers),
            ("following", &stats.following),
            ("activities", &stats.activities),
            ("owner", &owner),
            ("owned", &stats.owned),
            ("data", &data),
        ];
        if let Some((follows, followed_by)) = &affinities {
            fields.push(("follows", follows));
            fields.push(("followed_by", followed_by));
        }
        call.reply(Written(|out| out.fields(&fields)))
    })
}

/// Writes what `RECO.INFO` says about a network.
pub fn describe_network(out: &mut dyn Writer, network: &Network) {
    let settings = network.settings();
    let counts = network.counts();
    let seconds = |millis: i64| millis as f64 / 1000.0;
    let boosts = Written(|out| {
        out.map(settings.boosts.len());
        for (flag, &boost) in &settings.boosts {
            out.key(flag);
            out.double(boost);
        }
    });
    out.fields(&[
        ("type", &"feed"),
        ("bytes", &network.bytes()),
        ("entities", &counts.entities),
        ("connections", &counts.connections),
        ("activities", &counts.activities),
        ("verbs", &counts.verbs),
        ("keep", &settings.keep),
        ("length", &settings.length),
        ("maxage", &seconds(settings.max_age_millis)),
        ("halflife", &seconds(settings.half_life_millis)),
        ("period", &seconds(settings.period_millis)),
        ("cache", &seconds(settings.cache_millis)),
        ("boosts", &boosts),
        ("cached_feeds", &counts.cached_feeds),
        ("cache_bytes", &counts.cache_bytes),
        ("reserve", &settings.reserve()),
        ("reclaiming", &network.is_reclaiming()),
    ]);
}

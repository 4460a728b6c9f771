//! The commands that read a feed network. They may fill its cache, which is no saved state.

use super::arguments::{id, name};
use super::network_key::with_network;
use crate::settings::FEED_CACHE_BYTES;
use reco_base::error::{Result, fail, quoted};
use reco_base::record::Stored;
use reco_base::reply::{Bytes, Writer, Written};
use reco_base::time::END_OF_TIME;
use reco_core::feed::{self, Cursor, Direction, Group, Network, Query, Settings, View};
use reco_server::{Access, Args, Call};

const MOST_ON_A_PAGE: usize = 10_000;
const MOST_VIEWERS: usize = 1000;

fn bound_cache() {
    feed::evict_down_to(FEED_CACHE_BYTES.get() as usize);
}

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

/// `RECO.FEED.AGGREGATE key viewer…`
pub fn aggregate(call: &mut Call) -> Result<()> {
    let (key, viewers) = call.parse(|args| {
        let key = args.key("key", Access::Read)?;
        let mut viewers = Vec::new();
        while args.more() {
            if viewers.len() == MOST_VIEWERS {
                fail!("at most {MOST_VIEWERS} viewers can be given at once");
            }
            viewers.push(id(args, "viewer")?);
        }
        Ok((key, viewers))
    })?;
    with_network(call, key, |network| {
        let refresh = |viewer| {
            let length = network.refresh(viewer, reco_server::unix_millis());
            bound_cache();
            length
        };
        call.reply(viewers.into_iter().map(refresh).collect::<Vec<_>>())
    })
}

/// `0` asks for a first page.
fn parse_cursor(text: &[u8]) -> Result<Option<Cursor>> {
    let cursor = Cursor::parse(text);
    if cursor.is_none() && text != b"0" {
        fail!("CURSOR must be 0 or the cursor of an earlier page, not {}", quoted(text));
    }
    Ok(cursor)
}

/// Gives the query, and whether to reply in JSON.
fn parse_query<'a>(args: &mut Args<'a>) -> Result<(Query<'a>, bool)> {
    let (mut query, mut as_json) = (Query::default(), false);
    while args.more() {
        if args.option("JSON")? {
            as_json = true;
        } else if args.option("COUNT")? {
            query.count = args.integer("COUNT", 1..=MOST_ON_A_PAGE)?;
        } else if args.option("CURSOR")? {
            query.cursor = parse_cursor(args.bytes("CURSOR")?)?;
        } else if args.option("STORY")? {
            query.story = Some(args.bytes("STORY")?);
        } else if args.option("GROUP")? {
            let groups = [("SUBJECT", Group::Subject), ("OBJECT", Group::Object), ("NONE", Group::None)];
            query.group = args.choice("GROUP", &groups)?;
        } else if args.option("SHOW")? {
            query.show = args.integer("SHOW", 0..=MOST_ON_A_PAGE)?;
        } else if args.option("SINCE")? {
            query.since = args.integer("SINCE, in Unix milliseconds,", 0..=END_OF_TIME)?;
        } else if args.keyword("HIDE") {
            query.hidden.push(name(args, "HIDE")?);
        } else if args.option("HYDRATE")? {
            query.hydrate = true;
        } else if args.option("FRESH")? {
            query.fresh = true;
        } else {
            return Err(args.unexpected());
        }
    }
    args.exclusive("STORY", "CURSOR")?;
    Ok((query, as_json))
}

fn page(call: &Call, view: View, whose: &str) -> Result<()> {
    let (key, viewer, (query, as_json)) =
        call.parse(|args| Ok((args.key("key", Access::Read)?, id(args, whose)?, parse_query(args)?)))?;
    with_network(call, key, |network| {
        let page = network.page(view, viewer, &query, reco_server::unix_millis());
        bound_cache();
        if as_json { call.reply(Bytes(page?.json())) } else { call.reply(page?) }
    })
}

/// `RECO.FEED.GET key viewer [COUNT n] [CURSOR c] [STORY id] [GROUP …] [SHOW n] [SINCE unix_ms]
/// [HIDE flag]… [HYDRATE] [FRESH] [JSON]`
pub fn get(call: &mut Call) -> Result<()> {
    page(call, View::Newsfeed, "viewer")
}

/// `RECO.FEED.LOG key owner [the options of GET]`
pub fn log(call: &mut Call) -> Result<()> {
    page(call, View::Log, "owner")
}

pub fn describe_network(out: &mut dyn Writer, network: &Network) {
    let Settings { keep, length, max_age_millis, half_life_millis, period_millis, cache_millis, boosts } =
        network.settings();
    let counts = network.counts();
    let seconds = |millis: &i64| *millis as f64 / 1000.0;
    let boosts = Written(|out| {
        out.map(boosts.len());
        for (flag, &boost) in boosts {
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
        ("keep", keep),
        ("length", length),
        ("maxage", &seconds(max_age_millis)),
        ("halflife", &seconds(half_life_millis)),
        ("period", &seconds(period_millis)),
        ("cache", &seconds(cache_millis)),
        ("boosts", &boosts),
        ("cached_feeds", &counts.cached_feeds),
        ("cache_bytes", &counts.cache_bytes),
    ]);
}

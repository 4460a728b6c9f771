//! The commands that read activities: `RECO.FEED.GET`, `LOG`, `COUNT` and `AGGREGATE`.
//!
//! They count as reads although they may fill a network's cache of newsfeeds, because that cache is neither saved nor
//! replicated.

use super::network_key::with_network;
use crate::keys::{allowed_work, open_filters};
use crate::settings::FEED_CACHE_BYTES;
use crate::types::book_upkeep;
use reco_base::error::Result;
use reco_base::reply::Bytes;
use reco_core::feed::commands::{FeedRequest, parse_viewers};
use reco_core::feed::{self, Network};
use reco_server::{Access, Call, Context, Text};

/// Does what must follow a read that may have stored a newsfeed: books the network's upkeep, and evicts stored
/// newsfeeds until they fit in the memory that is allowed for them.
fn tend_cache(key: &Text, network: &Network) {
    if network.settings().cache_millis > 0 {
        book_upkeep(key.bytes(), network);
    }
    feed::evict_down_to(FEED_CACHE_BYTES.get() as usize);
}

/// `RECO.FEED.AGGREGATE key viewer…`
pub fn aggregate(call: &mut Call) -> Result<()> {
    let (key, viewers) = call.parse(|args| Ok((args.key("key", Access::Read)?, parse_viewers(args)?)))?;
    with_network(call, key, |network| {
        let refresh = |viewer| {
            let length = network.refresh(viewer, reco_server::unix_millis());
            tend_cache(key, network);
            length
        };
        call.reply(viewers.into_iter().map(refresh).collect::<Vec<_>>())
    })
}

/// Handles `RECO.FEED.LOG` if `is_log` is true, and otherwise `RECO.FEED.GET`.
fn page(call: &Call, is_log: bool) -> Result<()> {
    let clock: &Context = call;
    let (key, request) = call
        .parse(|args| Ok((args.key("key", Access::Read)?, FeedRequest::parse_page(args, is_log, clock)?)))?;
    let FeedRequest { viewer, kind, query, keys, as_json, .. } = request.for_one_key()?;
    let work = allowed_work();
    let names = open_filters(call, &keys, &work)?;
    with_network(call, key, |network| {
        let page = network.page(kind, viewer, &query, &names, reco_server::unix_millis());
        tend_cache(key, network);
        if as_json { call.reply(Bytes(page?.json())) } else { call.reply(page?) }
    })
}

/// `RECO.FEED.GET key viewer [COUNT n] [CURSOR c] [STORY id] [GROUP …] [SHOW n] [filters] [HYDRATE] [FRESH]
/// [WITHMARK] [JSON]`
pub fn get(call: &mut Call) -> Result<()> {
    page(call, false)
}

/// `RECO.FEED.LOG key owner [AS viewer] [the options of GET]`
pub fn log(call: &mut Call) -> Result<()> {
    page(call, true)
}

/// `RECO.FEED.COUNT key viewer [LOG [AS viewer]] [GROUP …] [filters]`
pub fn count(call: &mut Call) -> Result<()> {
    let clock: &Context = call;
    let (key, request) =
        call.parse(|args| Ok((args.key("key", Access::Read)?, FeedRequest::parse_count(args, clock)?)))?;
    let FeedRequest { viewer, kind, query, keys, .. } = request.for_one_key()?;
    let work = allowed_work();
    let names = open_filters(call, &keys, &work)?;
    with_network(call, key, |network| {
        call.reply(
            network
                .count(kind, viewer, query.group, &query.filter, &names, reco_server::unix_millis())?
                .to_vec(),
        )
    })
}

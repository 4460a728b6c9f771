//! The commands that read activities: `RECO.FEED.GET`, `LOG`, `COUNT` and `AGGREGATE`.
//!
//! They count as reads although they may fill a network's cache of newsfeeds, because that cache is neither saved nor
//! replicated.

use super::arguments::{id, name};
use super::network_key::with_network;
use crate::keys::{allowed_work, open_filters};
use crate::settings::FEED_CACHE_BYTES;
use crate::types::book_upkeep;
use reco_base::error::{Result, fail, quoted};
use reco_base::reply::Bytes;
use reco_base::time::END_OF_TIME;
use reco_core::feed::{self, Cursor, FeedKind, Filter, Group, Network, Query};
use reco_core::query::FilterOptions;
use reco_server::{Access, Args, Call, Text};

/// The most that `COUNT` and `SHOW` may ask for.
const MOST_ON_A_PAGE: usize = 10_000;
const MOST_VIEWERS: usize = 1000;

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
            tend_cache(key, network);
            length
        };
        call.reply(viewers.into_iter().map(refresh).collect::<Vec<_>>())
    })
}

/// Parses the argument of `CURSOR`. Gives `None` for `0`, which asks for the first page.
fn parse_cursor(text: &[u8]) -> Result<Option<Cursor>> {
    let cursor = Cursor::parse(text);
    if cursor.is_none() && text != b"0" {
        fail!("CURSOR must be 0 or the cursor of an earlier page, not {}", quoted(text));
    }
    Ok(cursor)
}

fn parse_mark(text: &[u8]) -> Result<u64> {
    match str::from_utf8(text).map(str::parse) {
        Ok(Ok(mark)) => Ok(mark),
        _ => fail!("AFTER must be 0 or a mark that WITHMARK gave, not {}", quoted(text)),
    }
}

fn parse_group(args: &mut Args) -> Result<Group> {
    args.choice("GROUP", &[("SUBJECT", Group::Subject), ("OBJECT", Group::Object), ("NONE", Group::None)])
}

/// Takes one filter if one comes next, and gives whether it did. A `NOTIN` goes into `keys`, and any other into
/// `filter`.
fn take_filter<'a>(
    call: &Call,
    args: &mut Args<'a>,
    filter: &mut Filter<'a>,
    keys: &mut FilterOptions<&'a Text>,
) -> Result<bool> {
    if args.option("SINCE")? {
        filter.since = args.integer("SINCE, in Unix milliseconds,", 0..=END_OF_TIME)?;
        call.require_not_in_seconds("SINCE", filter.since)?;
    } else if args.option("AFTER")? {
        filter.after = parse_mark(args.bytes("AFTER")?)?;
    } else if args.option("PERSUBJECT")? {
        filter.per_subject = Some(args.integer("PERSUBJECT", 1..=isize::MAX as usize)?);
    } else if args.keyword("HIDE") {
        filter.hidden.push(name(args, "HIDE")?);
    } else if args.keyword("ONLY") {
        filter.only.push(name(args, "ONLY")?);
    } else if args.keyword("VERB") {
        filter.verbs.push(name(args, "VERB")?);
    } else {
        return keys.take_not_in(args);
    }
    Ok(true)
}

/// The options of `RECO.FEED.GET` and `RECO.FEED.LOG`.
#[derive(Default)]
struct PageArgs<'a> {
    query: Query<'a>,
    /// The keys that `NOTIN` names.
    keys: FilterOptions<&'a Text>,
    /// The entity that `AS` names, for whom a log is read.
    visitor: Option<&'a [u8]>,
    as_json: bool,
}

impl<'a> PageArgs<'a> {
    fn parse(call: &Call, args: &mut Args<'a>) -> Result<Self> {
        let mut parsed = Self::default();
        let query = &mut parsed.query;
        while args.more() {
            if args.option("JSON")? {
                parsed.as_json = true;
            } else if args.option("COUNT")? {
                query.count = args.integer("COUNT", 1..=MOST_ON_A_PAGE)?;
            } else if args.option("CURSOR")? {
                query.cursor = parse_cursor(args.bytes("CURSOR")?)?;
            } else if args.option("STORY")? {
                query.story = Some(args.bytes("STORY")?);
            } else if args.option("GROUP")? {
                query.group = parse_group(args)?;
            } else if args.option("SHOW")? {
                query.show = args.integer("SHOW", 0..=MOST_ON_A_PAGE)?;
            } else if args.option("HYDRATE")? {
                query.hydrate = true;
            } else if args.option("FRESH")? {
                query.fresh = true;
            } else if args.option("WITHMARK")? {
                query.with_mark = true;
            } else if args.option("AS")? {
                parsed.visitor = Some(id(args, "AS")?);
            } else if !take_filter(call, args, &mut query.filter, &mut parsed.keys)? {
                return Err(args.unexpected());
            }
        }
        args.exclusive("STORY", "CURSOR")?;
        Ok(parsed)
    }
}

/// Says whether a log or a newsfeed is read. It fails if `AS` has named a visitor for a newsfeed.
fn kind_of(is_log: bool, visitor: Option<&[u8]>) -> Result<FeedKind<'_>> {
    if !is_log && visitor.is_some() {
        fail!("AS is only for a log; a newsfeed is always read as its own viewer");
    }
    Ok(if is_log { FeedKind::Log { visitor } } else { FeedKind::Newsfeed })
}

/// Handles `RECO.FEED.LOG` if `is_log` is true, and otherwise `RECO.FEED.GET`.
fn page(call: &Call, is_log: bool) -> Result<()> {
    let (key, viewer, PageArgs { query, keys, visitor, as_json }) = call.parse(|args| {
        let key = args.key("key", Access::Read)?;
        Ok((key, id(args, if is_log { "owner" } else { "viewer" })?, PageArgs::parse(call, args)?))
    })?;
    let kind = kind_of(is_log, visitor)?;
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
    let mut is_log = false;
    let mut visitor = None;
    let mut group = Group::Subject;
    let mut filter = Filter::default();
    let mut keys = FilterOptions::default();
    let (key, viewer) = call.parse(|args| {
        let (key, viewer) = (args.key("key", Access::Read)?, id(args, "viewer")?);
        loop {
            if args.option("LOG")? {
                is_log = true;
            } else if args.option("AS")? {
                visitor = Some(id(args, "AS")?);
            } else if args.option("GROUP")? {
                group = parse_group(args)?;
            } else if !take_filter(call, args, &mut filter, &mut keys)? {
                return Ok((key, viewer));
            }
        }
    })?;
    let kind = kind_of(is_log, visitor)?;
    let work = allowed_work();
    let names = open_filters(call, &keys, &work)?;
    with_network(call, key, |network| {
        call.reply(network.count(kind, viewer, group, &filter, &names, reco_server::unix_millis())?.to_vec())
    })
}

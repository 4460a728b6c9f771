//! Parses the commands that read activities: `RECO.FEED.GET`, `LOG`, `COUNT` and `AGGREGATE`.

use super::arguments::{id, name};
use crate::feed::reading::{Cursor, FeedKind, Group, Query};
use crate::query::FilterOptions;
use reco_base::args::Args;
use reco_base::error::{Result, error, fail, quoted};
use reco_base::time::{Clock, END_OF_TIME};

/// The most that `COUNT` and `SHOW` may ask for.
const MOST_ON_A_PAGE: usize = 10_000;
const MOST_VIEWERS: usize = 1000;

/// Parses `RECO.FEED.AGGREGATE`.
pub fn parse_viewers<'a>(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<Vec<&'a [u8]>> {
    let mut viewers = Vec::new();
    while args.more() {
        if viewers.len() == MOST_VIEWERS {
            fail!("at most {MOST_VIEWERS} viewers can be given at once");
        }
        viewers.push(id(args, "viewer")?);
    }
    Ok(viewers)
}

/// The arguments of `RECO.FEED.GET`, `LOG` or `COUNT`. `A` is the type of an argument.
///
/// Cursors and marks have one form for a network in one key and another for a split network. So they are kept as text,
/// and `query` lacks them until the caller has read them.
pub struct FeedRequest<'a, A> {
    pub viewer: &'a [u8],
    pub kind: FeedKind<'a>,
    pub query: Query<'a>,
    /// The keys that `NOTIN` names.
    pub keys: FilterOptions<&'a A>,
    pub as_json: bool,
    cursor: &'a [u8],
    mark: &'a [u8],
}

impl<'a, A: AsRef<[u8]>> FeedRequest<'a, A> {
    /// A read of the viewer's newsfeed that has no options.
    pub fn plain(viewer: &'a [u8]) -> Self {
        Self {
            viewer,
            kind: FeedKind::Newsfeed,
            query: Query::default(),
            keys: FilterOptions::default(),
            as_json: false,
            cursor: b"0",
            mark: b"0",
        }
    }

    /// Parses `RECO.FEED.LOG` if `is_log` is true, and otherwise `RECO.FEED.GET`.
    pub fn parse_page(args: &mut Args<'a, A>, is_log: bool, clock: &impl Clock) -> Result<Self> {
        let mut request = Self::plain(id(args, if is_log { "owner" } else { "viewer" })?);
        let mut visitor = None;
        while args.more() {
            let query = &mut request.query;
            if args.option("JSON")? {
                request.as_json = true;
            } else if args.option("COUNT")? {
                query.count = args.integer("COUNT", 1..=MOST_ON_A_PAGE)?;
            } else if args.option("CURSOR")? {
                request.cursor = args.bytes("CURSOR")?;
            } else if args.option("STORY")? {
                query.story = Some(args.bytes("STORY")?);
            } else if args.option("SHOW")? {
                query.show = args.integer("SHOW", 0..=MOST_ON_A_PAGE)?;
            } else if args.option("HYDRATE")? {
                query.hydrate = true;
            } else if args.option("FRESH")? {
                query.fresh = true;
            } else if args.option("WITHMARK")? {
                query.with_mark = true;
            } else if args.option("AS")? {
                visitor = Some(id(args, "AS")?);
            } else {
                request.take_shared_option(args, clock)?;
            }
        }
        args.exclusive("STORY", "CURSOR")?;
        request.kind = kind_of(is_log, visitor)?;
        Ok(request)
    }

    /// Parses `RECO.FEED.COUNT`.
    pub fn parse_count(args: &mut Args<'a, A>, clock: &impl Clock) -> Result<Self> {
        let mut request = Self::plain(id(args, "viewer")?);
        let (mut is_log, mut visitor) = (false, None);
        while args.more() {
            if args.option("LOG")? {
                is_log = true;
            } else if args.option("AS")? {
                visitor = Some(id(args, "AS")?);
            } else {
                request.take_shared_option(args, clock)?;
            }
        }
        request.kind = kind_of(is_log, visitor)?;
        Ok(request)
    }

    /// Takes `GROUP` or one filter, and fails if something else comes next.
    fn take_shared_option(&mut self, args: &mut Args<'a, A>, clock: &impl Clock) -> Result<()> {
        const GROUPS: [(&str, Group); 3] =
            [("SUBJECT", Group::Subject), ("OBJECT", Group::Object), ("NONE", Group::None)];
        let filter = &mut self.query.filter;
        if args.option("GROUP")? {
            self.query.group = args.choice("GROUP", &GROUPS)?;
        } else if args.option("SINCE")? {
            filter.since = args.integer("SINCE, in Unix milliseconds,", 0..=END_OF_TIME)?;
            clock.require_not_in_seconds("SINCE", filter.since)?;
        } else if args.option("AFTER")? {
            self.mark = args.bytes("AFTER")?;
        } else if args.option("PERSUBJECT")? {
            filter.per_subject = Some(args.integer("PERSUBJECT", 1..=isize::MAX as usize)?);
        } else if args.keyword("HIDE") {
            filter.hidden.push(name(args, "HIDE")?);
        } else if args.keyword("ONLY") {
            filter.only.push(name(args, "ONLY")?);
        } else if args.keyword("VERB") {
            filter.verbs.push(name(args, "VERB")?);
        } else if !self.keys.take_not_in(args)? {
            return Err(args.unexpected());
        }
        Ok(())
    }

    /// Reads the argument of `CURSOR` with `parse`. Gives `None` for a first page.
    pub fn cursor<C>(&self, parse: impl FnOnce(&[u8]) -> Option<C>) -> Result<Option<C>> {
        if self.cursor == b"0" {
            return Ok(None);
        }
        let refusal =
            || error!("CURSOR must be 0 or the cursor of an earlier page, not {}", quoted(self.cursor));
        parse(self.cursor).ok_or_else(refusal).map(Some)
    }

    /// Reads the argument of `AFTER` with `parse`. Without `AFTER`, it reads the mark `0`.
    pub fn mark<M>(&self, parse: impl FnOnce(&str) -> Option<M>) -> Result<M> {
        let mark = str::from_utf8(self.mark).ok().and_then(parse);
        mark.ok_or_else(|| error!("AFTER must be 0 or a mark that WITHMARK gave, not {}", quoted(self.mark)))
    }

    /// Puts the cursor and the mark into the query, as a network in one key has them.
    pub fn for_one_key(mut self) -> Result<Self> {
        self.query.cursor = self.cursor(Cursor::parse)?;
        self.query.filter.after = self.mark(|text| text.parse().ok())?;
        Ok(self)
    }
}

/// Says whether a log or a newsfeed is read. It fails if `AS` has named a visitor for a newsfeed.
fn kind_of(is_log: bool, visitor: Option<&[u8]>) -> Result<FeedKind<'_>> {
    if !is_log && visitor.is_some() {
        fail!("AS is only for a log; a newsfeed is always read as its own viewer");
    }
    Ok(if is_log { FeedKind::Log { visitor } } else { FeedKind::Newsfeed })
}

//! Puts a read together: takes its activities from a stored newsfeed, a fresh newsfeed or a single log, and
//! passes them through the filters to the roll-up.

use super::aggregate::newsfeed;
use super::collect::Scope;
use super::filter::{Filter, PreparedFilter};
use super::page::Page;
use super::privacy::Visitor;
use super::query::{Group, Query};
use super::scoring::classify;
use super::stories::{RollUp, StoryOrder, count_stories};
use crate::feed::removal::{Contents, Visibility, Window, read_log};
use crate::feed::storage::{Cache, Config, Item, ROUNDING_MILLIS, StoredItem, StoredNewsfeed, VerbSet};
use crate::list::Filters;
use crate::work::Work;
use reco_base::error::Result;
use serde::{Deserialize, Serialize};

/// What it costs to bring one activity of a single log to the filters.
pub const PRICE_IN_A_LOG: usize = 40;

/// Which of an entity's two feeds is read: its newsfeed or its log.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FeedKind<'a> {
    /// The best activities from the entity's own log, and from the logs of those whom it follows.
    Newsfeed,
    /// The entity's own log, newest first, as the entity named `visitor` sees it or, without one, as the
    /// public does.
    Log { visitor: Option<&'a [u8]> },
}

impl FeedKind<'_> {
    /// The order in which this kind of feed has its activities.
    pub fn order(self) -> StoryOrder {
        if self == Self::Newsfeed { StoryOrder::Score } else { StoryOrder::Time }
    }
}

/// A network at one moment, for reading newsfeeds and logs.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    contents: &'a Contents,
    cache: &'a Cache,
    /// The present, in Unix milliseconds.
    now: i64,
}

impl<'a> Reader<'a> {
    pub fn new(contents: &'a Contents, cache: &'a Cache, now: i64) -> Self {
        Self { contents, cache, now }
    }

    /// One page of stories from the viewer's newsfeed or log. `names` has the `NOTIN` keys.
    pub fn page(self, kind: FeedKind, viewer: &[u8], query: &Query, names: &Filters) -> Result<Page<'a>> {
        let Self { contents, now, .. } = self;
        let last_seen = query.cursor.map_or(contents.last_post(), |cursor| cursor.last_post);
        let Some(viewer) = contents.find_entity(viewer) else {
            return Page::new(contents, query, Vec::new(), None, || last_seen.to_string(), now);
        };
        let mut read = Read::new(self, viewer, &query.filter, names);
        read.window.last_post = last_seen;
        let from_cache = if kind == FeedKind::Newsfeed { read.through_cache(query)? } else { None };
        let roll_up = match from_cache {
            Some(roll_up) => roll_up,
            None => read
                .through_logs(kind, query.count, |items| RollUp::of(contents, query, kind.order(), items))?,
        };
        let last_post = read.window.last_post;
        let next = roll_up.next_cursor(last_post).map(|cursor| cursor.text());
        Page::new(contents, query, roll_up.stories, next, || last_post.to_string(), now)
    }

    /// The number of activities, and then of stories, that all the pages of a read would have together if it
    /// did not use the cache.
    pub fn count(
        self,
        kind: FeedKind,
        viewer: &[u8],
        group: Group,
        filter: &Filter,
        names: &Filters,
    ) -> Result<[usize; 2]> {
        let Some(viewer) = self.contents.find_entity(viewer) else { return Ok([0, 0]) };
        let read = Read::new(self, viewer, filter, names);
        read.through_logs(kind, usize::MAX, |items| count_stories(self.contents, group, items))
    }

    /// Makes the viewer's whole newsfeed, stores it if the network has a cache, and returns its length.
    pub fn refresh(self, viewer: &[u8]) -> usize {
        self.contents.find_entity(viewer).map_or(0, |viewer| self.rebuild(viewer).items.len())
    }

    /// Makes the viewer's whole newsfeed, without filters, and stores it if the network has a cache.
    fn rebuild(self, viewer: u32) -> StoredNewsfeed {
        let Self { contents, cache, now } = self;
        let settings = &contents.config().settings;
        let window = Window::since(settings.oldest(now), contents);
        let work = &Work::unlimited();
        let all = newsfeed(Scope { contents, viewer, window, verbs: &VerbSet::ALL, work }, None);
        let stored_item = |item: Item| StoredItem::new(item, contents.activity(item.activity).sequence);
        let items = all.take(settings.length).map(stored_item).collect();
        let feed = StoredNewsfeed { made_at: now, last_post: contents.last_post(), items };
        if settings.cache_millis > 0 {
            cache.store(viewer, feed.clone(), settings.cache_millis);
        }
        feed
    }
}

/// One read of one viewer's activities, with its filters.
struct Read<'a> {
    reader: Reader<'a>,
    viewer: u32,
    window: Window,
    filter: PreparedFilter<'a, Contents>,
}

/// What came of trying to make a page from a stored newsfeed.
#[expect(clippy::large_enum_variant, reason = "it lives for a moment, on the stack")]
enum CacheOutcome<'a> {
    /// The stored newsfeed had all that the page needs.
    Enough(RollUp<'a, Contents>),
    /// There is no stored newsfeed to use, or the page needs an activity that has been removed, renumbered or
    /// made private since it was stored.
    Outdated,
    /// The newsfeed was cut to `LENGTH` when it was stored, and the filters have made room for activities
    /// that were cut off.
    TooShort,
}

impl<'a> Read<'a> {
    fn new(reader: Reader<'a>, viewer: u32, filter: &Filter, names: &'a Filters<'a>) -> Self {
        let contents = reader.contents;
        let oldest = filter.since.max(contents.config().settings.oldest(reader.now));
        let window = Window { oldest, after: filter.after, last_post: contents.last_post() };
        Self { reader, viewer, window, filter: PreparedFilter::new(contents, filter, names) }
    }

    /// Reads the logs, and lends `consume` the activities that pass the filters, in the order of that kind of feed.
    /// `wanted` is the least number that it is expected to take, by which the questions to `NOTIN` keys are
    /// batched.
    fn through_logs<R>(
        &self,
        kind: FeedKind,
        wanted: usize,
        consume: impl FnOnce(&mut dyn Iterator<Item = Item>) -> R,
    ) -> Result<R> {
        let Self { reader: Reader { contents, .. }, viewer, window, ref filter } = *self;
        let (mut failure, unlimited) = (None, Work::unlimited());
        let work = if filter.is_empty() { &unlimited } else { filter.work() };
        let outcome = match kind {
            FeedKind::Newsfeed => {
                let scope = Scope { contents, viewer, window, verbs: &filter.verbs, work };
                let all = newsfeed(scope, filter.needed_flags());
                let length = contents.config().settings.length;
                consume(&mut filter.apply(all, wanted, &mut failure).take(length))
            }
            FeedKind::Log { visitor } => {
                let visitor = Visitor::new(contents, visitor);
                let paid = read_log(contents, viewer, window).take_while(|_| work.allows(PRICE_IN_A_LOG));
                let shown = paid.filter(|&(number, _)| visitor.may_see(number));
                let all = shown.map(|(number, _)| classify(contents, viewer, number, viewer));
                consume(&mut filter.apply(all, wanted, &mut failure))
            }
        };
        work.require_not_cut_short()?;
        failure.map_or(Ok(outcome), Err)
    }

    /// Makes the page's stories from the viewer's stored newsfeed, which a first page rebuilds if need be.
    /// Returns `None` if the page has to come from the logs instead.
    ///
    /// If the stored newsfeed is used, or is merely too short, the window is made to end at its last post.
    /// The logs then give the same activities that it has, and more, and the page gets its mark.
    fn through_cache(&mut self, query: &'a Query) -> Result<Option<RollUp<'a, Contents>>> {
        let Reader { contents, cache, now } = self.reader;
        let life = contents.config().settings.cache_millis;
        // A stored newsfeed lacks the newest posts, which are the very ones that `AFTER` asks for.
        if life == 0 || self.window.after > 0 {
            return Ok(None);
        }
        let mut outcome = CacheOutcome::Outdated;
        if !query.fresh
            && let Some(feed) = cache.get(self.viewer, now, life, contents.last_post())
            && query.cursor.is_none_or(|cursor| cursor.last_post == feed.last_post)
        {
            outcome = self.roll_up_stored(&feed, query)?;
            if !matches!(outcome, CacheOutcome::Outdated) {
                self.window.last_post = feed.last_post;
            }
        }
        if matches!(outcome, CacheOutcome::Outdated) && query.cursor.is_none() {
            outcome = self.roll_up_stored(&self.reader.rebuild(self.viewer), query)?;
        }
        Ok(if let CacheOutcome::Enough(roll_up) = outcome { Some(roll_up) } else { None })
    }

    /// Tries to make the page's stories from this stored newsfeed.
    fn roll_up_stored(&self, feed: &StoredNewsfeed, query: &'a Query) -> Result<CacheOutcome<'a>> {
        /// Activities are fetched into the processor's cache this many items ahead of the one that is read.
        const AHEAD: usize = 16;
        let contents = self.reader.contents;
        let config = contents.config();
        let Config { settings, weights, .. } = config;
        // After an item whose priority is below this, no item can be within the window.
        let lowest = self.window.oldest + weights.least_of_verbs + weights.least_of_flags - ROUNDING_MILLIS;
        for stored in feed.items.iter().take(AHEAD) {
            contents.prefetch_activity(stored.activity);
        }
        let visibility = Visibility::of(contents);
        let still_valid = |stored: StoredItem| {
            let activity = visibility.activity(stored.activity)?;
            Some((stored.item_if_unchanged(activity)?, activity))
        };
        // The roll-up reads only as far as its page needs, so an outdated item further on does no harm.
        let (mut at, mut has_met_outdated) = (0, false);
        let within_window = std::iter::from_fn(|| {
            loop {
                if let Some(later) = feed.items.get(at + AHEAD) {
                    contents.prefetch_activity(later.activity);
                }
                let Some((item, activity)) = still_valid(*feed.items.get(at)?) else {
                    has_met_outdated = true;
                    return None;
                };
                if activity.time < self.window.oldest && config.priority(activity, item.flags) < lowest {
                    return None;
                }
                at += 1;
                if activity.time >= self.window.oldest {
                    return Some(item);
                }
            }
        });
        let (mut passed, mut failure) = (0, None);
        let passing = self.filter.apply(within_window, query.count, &mut failure).inspect(|_| passed += 1);
        let roll_up = RollUp::of(contents, query, StoryOrder::Score, passing);
        if let Some(error) = failure {
            return Err(error);
        }
        Ok(if has_met_outdated {
            CacheOutcome::Outdated
        } else if at == settings.length && passed < settings.length && !roll_up.is_complete {
            CacheOutcome::TooShort
        } else {
            CacheOutcome::Enough(roll_up)
        })
    }
}

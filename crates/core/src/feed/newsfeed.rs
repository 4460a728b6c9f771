//! Where a read's activities come from: a stored newsfeed, a fresh aggregation, or one log.

use super::activity::Activity;
use super::aggregate::Aggregation;
use super::cache::{Kept, Newsfeed};
use super::collect::Reach;
use super::cursor::Cursor;
use super::filter::{Filter, Sieve};
use super::flags::Item;
use super::holdings::Holdings;
use super::network::Network;
use super::page::Page;
use super::privacy::Visitor;
use super::query::{Group, Query};
use super::scan::{LogScan, Window};
use super::stories::{RollUp, StoryOrder, count_stories};
use super::verbs::VerbSet;
use super::weights::ROUNDING_MILLIS;
use crate::list::Filters;
use reco_base::error::Result;

/// Which of an entity's two streams of activities is read.
#[derive(Clone, Copy, PartialEq)]
pub enum View<'a> {
    Newsfeed,
    /// The entity's log, as the entity of this name sees it or, without a name, as the public does.
    Log {
        visitor: Option<&'a [u8]>,
    },
}

/// One read of one viewer's activities.
struct Reading<'a> {
    network: &'a Network,
    viewer: u32,
    window: Window,
    sieve: Sieve<'a>,
}

impl<'a> Reading<'a> {
    fn new(network: &'a Network, viewer: u32, filter: &Filter, names: &'a Filters<'a>, now: i64) -> Self {
        let oldest = filter.since.max(network.settings.oldest(now));
        let window = Window { oldest, after: filter.after, last_post: network.last_post };
        Self { network, viewer, window, sieve: Sieve::new(network, filter, names) }
    }

    /// Lends the activities that pass, best first, as they are in the logs. The reader needs at least
    /// `wanted`.
    fn afresh<R>(
        &self,
        view: View,
        wanted: usize,
        read: impl FnOnce(&mut dyn Iterator<Item = Item>) -> R,
    ) -> Result<R> {
        let Self { network, viewer, window, ref sieve } = *self;
        let mut failure = None;
        let outcome = match view {
            View::Newsfeed => {
                let all = Aggregation::new(Reach { network, viewer, window, verbs: &sieve.verbs });
                read(&mut sieve.sift(all, wanted, &mut failure).take(network.settings.length))
            }
            View::Log { visitor } => {
                let mut visitor = Visitor::new(network, visitor);
                let mut scan = LogScan::new(network, viewer, &window);
                let numbers = std::iter::from_fn(|| scan.next(network, &window));
                let visible = numbers.filter(|&(number, _)| visitor.may_see(number));
                let all = visible.map(|(number, _)| network.classify(viewer, number, viewer));
                read(&mut sieve.sift(all, wanted, &mut failure))
            }
        };
        failure.map_or(Ok(outcome), Err)
    }

    fn roll_up_stored(&self, feed: &Newsfeed, query: &'a Query) -> Result<Stored<'a>> {
        const AHEAD: usize = 16;
        let network = self.network;
        let Network { activities, settings, weights, .. } = network;
        let lowest = self.window.oldest + weights.least_of_verbs + weights.least_of_flags - ROUNDING_MILLIS;
        for kept in feed.items.iter().take(AHEAD) {
            activities.prefetch(kept.activity);
        }
        let (has_backlog, mut holdings) = (network.backlog.hides_something(), Holdings::of(network));
        // The roll-up reads only as far as its page needs, so a gap further on does no harm.
        let (mut at, mut has_met_a_gap) = (0, false);
        let recent = std::iter::from_fn(|| {
            loop {
                if let Some(later) = feed.items.get(at + AHEAD) {
                    activities.prefetch(later.activity);
                }
                let found = feed.items.get(at)?.find(activities);
                let still_exists = |(item, _): &(Item, _)| !has_backlog || holdings.exists(item.activity);
                let Some((item, activity)) = found.filter(still_exists) else {
                    has_met_a_gap = true;
                    return None;
                };
                if activity.time < self.window.oldest && network.priority(activity, item.flags) < lowest {
                    return None;
                }
                at += 1;
                if activity.time >= self.window.oldest {
                    return Some(item);
                }
            }
        });
        let (mut passed, mut failure) = (0, None);
        let passing = self.sieve.sift(recent, query.count, &mut failure).inspect(|_| passed += 1);
        let roll_up = RollUp::of(network, query, StoryOrder::Score, passing);
        if let Some(error) = failure {
            return Err(error);
        }
        Ok(if has_met_a_gap {
            Stored::Outdated
        } else if at == settings.length && passed < settings.length && !roll_up.is_complete {
            Stored::TooShort
        } else {
            Stored::Enough(roll_up)
        })
    }

    /// Rolls up a stored newsfeed, rebuilt if a first page needs that. If it falls short, the window is
    /// left at its last post, so that the logs give the same activities and more.
    fn through_cache(&mut self, query: &'a Query, now: i64) -> Result<Option<RollUp<'a>>> {
        let Network { cache, settings, last_post, .. } = self.network;
        // A stored newsfeed would hide the very posts that a mark asks for.
        if settings.cache_millis == 0 || self.window.after > 0 {
            return Ok(None);
        }
        let mut stored = Stored::Outdated;
        if !query.fresh
            && let Some(feed) = cache.get(self.viewer, now, settings.cache_millis, *last_post)
            && query.cursor.is_none_or(|cursor| cursor.last_post == feed.last_post)
        {
            stored = self.roll_up_stored(&feed, query)?;
            if !matches!(stored, Stored::Outdated) {
                self.window.last_post = feed.last_post;
            }
        }
        if matches!(stored, Stored::Outdated) && query.cursor.is_none() {
            stored = self.roll_up_stored(&self.network.rebuild(self.viewer, now), query)?;
        }
        Ok(if let Stored::Enough(roll_up) = stored { Some(roll_up) } else { None })
    }
}

/// What a stored newsfeed is good for.
#[expect(clippy::large_enum_variant, reason = "it lives for a moment, on the stack")]
enum Stored<'a> {
    Enough(RollUp<'a>),
    /// The page needs an activity that has been removed, moved or made private since.
    Outdated,
    /// The filters have left room for activities that its `LENGTH` cut off.
    TooShort,
}

impl Network {
    /// Rebuilds the viewer's stored newsfeed, and gives its length.
    pub fn refresh(&self, viewer: &[u8], now: i64) -> usize {
        self.entities.find(viewer).map_or(0, |viewer| self.rebuild(viewer, now).items.len())
    }

    fn rebuild(&self, viewer: u32, now: i64) -> Newsfeed {
        let window = Window { oldest: self.settings.oldest(now), after: 0, last_post: self.last_post };
        let all = Aggregation::new(Reach { network: self, viewer, window, verbs: &VerbSet::ALL });
        let kept = |item: Item| Kept::new(item, self.activities[item.activity].sequence);
        let items = all.take(self.settings.length).map(kept).collect();
        let feed = Newsfeed { made_at: now, last_post: self.last_post, items };
        if self.settings.cache_millis > 0 {
            self.cache.store(viewer, feed.clone(), self.settings.cache_millis);
        }
        feed
    }

    /// `names` are the entities that `NOTIN` lets pass.
    pub fn page(
        &self,
        view: View,
        viewer: &[u8],
        query: &Query,
        names: &Filters,
        now: i64,
    ) -> Result<Page<'_>> {
        let seen = query.cursor.map_or(self.last_post, |cursor| cursor.last_post);
        let Some(viewer) = self.entities.find(viewer) else {
            return Page::new(self, query, Vec::new(), None, seen, now);
        };
        let mut reading = Reading::new(self, viewer, &query.filter, names, now);
        reading.window.last_post = seen;
        let stored = if view == View::Newsfeed { reading.through_cache(query, now)? } else { None };
        let order = if view == View::Newsfeed { StoryOrder::Score } else { StoryOrder::Time };
        let roll_up = match stored {
            Some(roll_up) => roll_up,
            None => reading.afresh(view, query.count, |items| RollUp::of(self, query, order, items))?,
        };
        let last_post = reading.window.last_post;
        let mut next = None;
        if roll_up.has_more
            && let Some(last) = roll_up.stories.last()
        {
            let Activity { time, sequence, .. } = self.activities[last.best.activity];
            next = Some(Cursor { last_post, weight: roll_up.weight(last.best), time, sequence });
        }
        Page::new(self, query, roll_up.stories, next, last_post, now)
    }

    /// The activities and the stories that a read without the cache would give on all its pages.
    pub fn count(
        &self,
        view: View,
        viewer: &[u8],
        group: Group,
        filter: &Filter,
        names: &Filters,
        now: i64,
    ) -> Result<[usize; 2]> {
        let Some(viewer) = self.entities.find(viewer) else { return Ok([0, 0]) };
        Reading::new(self, viewer, filter, names, now)
            .afresh(view, usize::MAX, |items| count_stories(self, group, items))
    }
}

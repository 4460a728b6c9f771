//! Where a page's activities come from: a stored newsfeed, a fresh aggregation, or one log.

use super::cache::{Kept, Newsfeed};
use super::collect::Collected;
use super::page::Page;
use super::scoring::Item;
use super::stories::{Order, RollUp};
use super::{Cursor, Network, Query};
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Newsfeed,
    Log,
}

impl Network {
    /// Rebuilds the viewer's stored newsfeed, and gives its length.
    pub fn refresh(&self, viewer: &[u8], now: i64) -> usize {
        self.entities.find(viewer).map_or(0, |viewer| self.rebuild(viewer, now).items.len())
    }

    fn rebuild(&self, viewer: u32, now: i64) -> Newsfeed {
        let kept = |item: Item| Kept::new(item, self.activities[item.activity].sequence);
        let items = self.aggregate(viewer, self.last_post, now).map(kept).collect();
        let feed = Newsfeed { made_at: now, last_post: self.last_post, items };
        if self.settings.cache_millis > 0 {
            self.cache.store(viewer, feed.clone(), self.settings.cache_millis);
        }
        feed
    }

    /// `None` if the page would need an activity that has been removed or moved since.
    fn roll_up_stored<'a>(
        &'a self,
        feed: &Newsfeed,
        query: &'a Query,
        now: i64,
    ) -> Option<(RollUp<'a>, u64)> {
        const AHEAD: usize = 16;
        let mut is_whole = true;
        feed.items.iter().take(AHEAD).for_each(|kept| self.activities.prefetch(kept.activity));
        let items = feed.items.iter().enumerate().map_while(|(at, kept)| {
            feed.items.get(at + AHEAD).inspect(|later| self.activities.prefetch(later.activity));
            let item = kept.find(&self.activities).map(|(item, _)| item);
            is_whole = item.is_some();
            item
        });
        let roll_up = RollUp::of(self, query, Order::Score, items, self.settings.oldest(now));
        is_whole.then_some((roll_up, feed.last_post))
    }

    /// Rolls up a stored newsfeed, rebuilt if a first page needs that, and gives its last post.
    fn through_cache<'a>(&'a self, viewer: u32, query: &'a Query, now: i64) -> Option<(RollUp<'a>, u64)> {
        let life = Some(self.settings.cache_millis).filter(|&life| life > 0)?;
        let serves = |feed: &Newsfeed| {
            !query.fresh && query.cursor.is_none_or(|cursor| cursor.last_post == feed.last_post)
        };
        let stored = self.cache.get(viewer, now, life).filter(serves);
        match stored.and_then(|feed| self.roll_up_stored(&feed, query, now)) {
            None if query.cursor.is_none() => self.roll_up_stored(&self.rebuild(viewer, now), query, now),
            rolled_up => rolled_up,
        }
    }

    fn log(&self, owner: u32, last_post: u64) -> impl Iterator<Item = Item> {
        let logged = self.entities[owner].log.iter().rev();
        let seen = logged.filter(move |&number| self.activities[number].sequence <= last_post);
        seen.map(move |activity| self.classify(owner, Collected { activity, through: owner }))
    }

    pub fn page(&self, source: Source, viewer: &[u8], query: &Query, now: i64) -> Result<Page<'_>> {
        let Some(viewer) = self.entities.find(viewer) else {
            return Page::new(self, query, Vec::new(), None, now);
        };
        let oldest = self.settings.oldest(now);
        let seen = query.cursor.map_or(self.last_post, |cursor| cursor.last_post);
        let (roll_up, last_post) = match source {
            Source::Log => (RollUp::of(self, query, Order::Time, self.log(viewer, seen), oldest), seen),
            Source::Newsfeed => self.through_cache(viewer, query, now).unwrap_or_else(|| {
                (RollUp::of(self, query, Order::Score, self.aggregate(viewer, seen, now), oldest), seen)
            }),
        };
        let next = roll_up.stories.last().filter(|_| roll_up.has_more).map(|story| {
            let best = &self.activities[story.best.activity];
            Cursor { last_post, weight: roll_up.weight(story.best), time: best.time, sequence: best.sequence }
        });
        Page::new(self, query, roll_up.stories, next, now)
    }
}

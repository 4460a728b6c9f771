//! Where a page's activities come from: a stored newsfeed, a fresh aggregation, or one log.

use super::cache::Newsfeed;
use super::collect::Collected;
use super::page::Page;
use super::scoring::Item;
use super::stories::{Order, RollUp};
use super::{Cursor, Network, Query};
use crate::error::Result;

#[derive(Clone, Copy)]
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
        let items = self.aggregate(viewer, self.last_post, now).collect();
        let feed = Newsfeed { made_at: now, last_post: self.last_post, items };
        if self.settings.cache_millis > 0 {
            self.cache.store(viewer, feed.clone(), self.settings.cache_millis);
        }
        feed
    }

    /// The stored newsfeed that serves the query, rebuilt if a first page needs that.
    fn stored(&self, viewer: u32, query: &Query, now: i64) -> Option<Newsfeed> {
        let life = Some(self.settings.cache_millis).filter(|&life| life > 0)?;
        let stored = self.cache.get(viewer, now, life).filter(|_| !query.fresh);
        match query.cursor {
            Some(cursor) => stored.filter(|feed| feed.last_post == cursor.last_post),
            None => stored.or_else(|| Some(self.rebuild(viewer, now))),
        }
    }

    /// The items of a stored newsfeed that have not been removed since.
    fn survivors(&self, feed: &Newsfeed) -> impl Iterator<Item = Item> {
        const AHEAD: usize = 16;
        feed.items.iter().take(AHEAD).for_each(|item| self.activities.prefetch(item.activity));
        feed.items.iter().enumerate().filter_map(|(at, &item)| {
            feed.items.get(at + AHEAD).inspect(|later| self.activities.prefetch(later.activity));
            (self.activities.get(item.activity)?.sequence <= feed.last_post).then_some(item)
        })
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
        let mut last_post = query.cursor.map_or(self.last_post, |cursor| cursor.last_post);
        let roll_up = if let Source::Log = source {
            RollUp::of(self, query, Order::Time, self.log(viewer, last_post), oldest)
        } else if let Some(feed) = self.stored(viewer, query, now) {
            last_post = feed.last_post;
            RollUp::of(self, query, Order::Score, self.survivors(&feed), oldest)
        } else {
            RollUp::of(self, query, Order::Score, self.aggregate(viewer, last_post, now), oldest)
        };
        let next = roll_up.stories.last().filter(|_| roll_up.has_more).map(|story| {
            let best = &self.activities[story.best.activity];
            Cursor { last_post, weight: roll_up.weight(story.best), time: best.time, sequence: best.sequence }
        });
        Page::new(self, query, roll_up.stories, next, now)
    }
}

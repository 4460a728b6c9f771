//! Where a page's activities come from: a stored newsfeed, a fresh aggregation, or one log.

use super::activity::Activity;
use super::cache::{Kept, Newsfeed};
use super::collect::Collected;
use super::cursor::Cursor;
use super::flags::Item;
use super::network::Network;
use super::page::Page;
use super::query::Query;
use super::stories::{Order, RollUp};
use reco_base::error::Result;

/// Which of an entity's two streams of activities is read.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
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
        // The roll-up reads only as far as its page needs, so a gap further on does no harm.
        let mut has_met_a_gap = false;
        for kept in feed.items.iter().take(AHEAD) {
            self.activities.prefetch(kept.activity);
        }
        let items = feed.items.iter().enumerate().map_while(|(at, kept)| {
            if let Some(later) = feed.items.get(at + AHEAD) {
                self.activities.prefetch(later.activity);
            }
            let Some((item, _)) = kept.find(&self.activities) else {
                has_met_a_gap = true;
                return None;
            };
            Some(item)
        });
        let roll_up = RollUp::of(self, query, Order::Score, items, self.settings.oldest(now));
        if has_met_a_gap { None } else { Some((roll_up, feed.last_post)) }
    }

    /// Rolls up a stored newsfeed, rebuilt if a first page needs that, and gives its last post.
    fn through_cache<'a>(&'a self, viewer: u32, query: &'a Query, now: i64) -> Option<(RollUp<'a>, u64)> {
        let life = self.settings.cache_millis;
        if life == 0 {
            return None;
        }
        if !query.fresh
            && let Some(feed) = self.cache.get(viewer, now, life)
            && query.cursor.is_none_or(|cursor| cursor.last_post == feed.last_post)
            && let Some(rolled_up) = self.roll_up_stored(&feed, query, now)
        {
            return Some(rolled_up);
        }
        if query.cursor.is_some() {
            return None;
        }
        self.roll_up_stored(&self.rebuild(viewer, now), query, now)
    }

    fn log(&self, holder: u32, last_post: u64) -> impl Iterator<Item = Item> {
        let logged = self.entities[holder].log.iter().rev();
        let seen = logged.filter(move |&number| self.activities[number].sequence <= last_post);
        seen.map(move |activity| self.classify(holder, Collected { activity, through: holder }))
    }

    pub fn page(&self, view: View, viewer: &[u8], query: &Query, now: i64) -> Result<Page<'_>> {
        let Some(viewer) = self.entities.find(viewer) else {
            return Page::new(self, query, Vec::new(), None, now);
        };
        let oldest = self.settings.oldest(now);
        let seen = query.cursor.map_or(self.last_post, |cursor| cursor.last_post);
        let (roll_up, last_post) = match view {
            View::Log => (RollUp::of(self, query, Order::Time, self.log(viewer, seen), oldest), seen),
            View::Newsfeed => self.through_cache(viewer, query, now).unwrap_or_else(|| {
                (RollUp::of(self, query, Order::Score, self.aggregate(viewer, seen, now), oldest), seen)
            }),
        };
        let mut next = None;
        if roll_up.has_more
            && let Some(last) = roll_up.stories.last()
        {
            let Activity { time, sequence, .. } = self.activities[last.best.activity];
            next = Some(Cursor { last_post, weight: roll_up.weight(last.best), time, sequence });
        }
        Page::new(self, query, roll_up.stories, next, now)
    }
}

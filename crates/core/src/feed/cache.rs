//! Stored newsfeeds. They are neither saved, replicated nor copied.
//!
//! One budget covers all networks. When it is spent, they give up their oldest newsfeeds in turn,
//! so an idle network cannot keep the memory. Only the main thread takes the locks here: a network
//! that is freed in the background merely lets go of its `Arc`.
//!
//! A page from a stored newsfeed can lag behind the network, and change later with no write to announce
//! it. So the cache notes when clients that keep such a page must be told to drop it.

use super::activity::Activity;
use super::flags::{Item, PRIVATE};
use crate::collections::Arena;
use crate::host::free_large;
use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

static BYTES: AtomicUsize = AtomicUsize::new(0);
/// The caches that may hold something, in the order of their turns.
static CACHES: Mutex<VecDeque<Weak<Mutex<Feeds>>>> = Mutex::new(VecDeque::new());

/// An item, with enough to tell whether its number still means the same activity.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Kept {
    pub activity: u32,
    /// The activity's sequence number, and then the flags in a byte.
    stamp: u64,
}

impl Kept {
    pub fn new(item: Item, sequence: u64) -> Self {
        Self { activity: item.activity, stamp: sequence << 8 | u64::from(item.flags) }
    }

    /// `None` if the activity has been removed, moved or made private since.
    #[inline]
    pub fn find(self, activities: &Arena<Activity>) -> Option<(Item, &Activity)> {
        let activity = activities.get(self.activity)?;
        let flags = self.stamp as u8;
        if activity.sequence != self.stamp >> 8 || activity.is_private != (flags & PRIVATE != 0) {
            return None;
        }
        Some((Item { activity: self.activity, flags }, activity))
    }
}

#[derive(Clone)]
pub struct Newsfeed {
    pub made_at: i64,
    pub last_post: u64,
    pub items: Arc<[Kept]>,
}

impl Newsfeed {
    fn bytes(&self) -> usize {
        const BOOKKEEPING: usize = 128;
        size_of_val(&*self.items) + BOOKKEEPING
    }
}

#[derive(Default)]
struct Feeds {
    by_viewer: ahash::AHashMap<u32, Newsfeed>,
    by_age: BTreeSet<(i64, u32)>,
    bytes: usize,
    has_turn: bool,
    /// The viewers who have been given a page that lags, since clients were last told of a change.
    lagging: ahash::AHashSet<u32>,
    /// When the first of their newsfeeds is renewed.
    renewal: Option<i64>,
}

impl Feeds {
    fn renew_by(&mut self, time: i64) {
        self.renewal = Some(self.renewal.map_or(time, |earlier| earlier.min(time)));
    }

    fn discard(&mut self, viewer: u32) {
        if let Some(feed) = self.by_viewer.remove(&viewer) {
            self.by_age.remove(&(feed.made_at, viewer));
            self.bytes -= feed.bytes();
            if self.by_viewer.len() < self.by_viewer.capacity() / 8 {
                self.by_viewer.shrink_to_fit();
            }
            BYTES.fetch_sub(feed.bytes(), Relaxed);
        }
    }

    /// Gives false if there is none that was made by then.
    fn discard_oldest(&mut self, made_by: i64) -> bool {
        match self.by_age.first() {
            Some(&(made_at, viewer)) if made_at <= made_by => {
                self.discard(viewer);
                true
            }
            _ => false,
        }
    }
}

impl Drop for Feeds {
    fn drop(&mut self) {
        BYTES.fetch_sub(self.bytes, Relaxed);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn bytes_cached() -> usize {
    BYTES.load(Relaxed)
}

pub fn evict_down_to(budget: usize) {
    while bytes_cached() > budget {
        let Some(next) = lock(&CACHES).pop_front() else { return };
        let Some(feeds) = next.upgrade() else { continue };
        let mut feeds = lock(&feeds);
        feeds.has_turn = feeds.discard_oldest(i64::MAX);
        if feeds.has_turn {
            lock(&CACHES).push_back(next);
        }
    }
}

#[derive(Default)]
pub struct Cache(Arc<Mutex<Feeds>>);

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Cache {
    /// The viewer's newsfeed, if it is younger than `life`.
    pub(super) fn get(&self, viewer: u32, now: i64, life: i64, last_post: u64) -> Option<Newsfeed> {
        let mut feeds = lock(&self.0);
        let feed = feeds.by_viewer.get(&viewer)?.clone();
        if !(0..life).contains(&(now - feed.made_at)) {
            return None;
        }
        if feed.last_post != last_post {
            feeds.lagging.insert(viewer);
            feeds.renew_by(feed.made_at.saturating_add(life));
        }
        Some(feed)
    }

    /// When a page that was given out will differ from a new read, with no write in between.
    pub fn renewal(&self) -> Option<i64> {
        lock(&self.0).renewal
    }

    /// Clients have been told to drop their pages.
    pub fn note_announced(&self) {
        let mut feeds = lock(&self.0);
        if feeds.renewal.take().is_some() {
            feeds.lagging = ahash::AHashSet::new();
        }
    }

    pub(super) fn store(&self, viewer: u32, feed: Newsfeed, life: i64) {
        let mut feeds = lock(&self.0);
        if feeds.lagging.contains(&viewer) {
            feeds.renew_by(feed.made_at);
        }
        feeds.discard(viewer);
        // Two for each one stored, so that expired newsfeeds drain without a timer.
        for _ in 0..2 {
            feeds.discard_oldest(feed.made_at - life);
        }
        feeds.bytes += feed.bytes();
        BYTES.fetch_add(feed.bytes(), Relaxed);
        feeds.by_age.insert((feed.made_at, viewer));
        feeds.by_viewer.insert(viewer, feed);
        if !feeds.has_turn {
            feeds.has_turn = true;
            let mut caches = lock(&CACHES);
            // Those of deleted networks are cleared out whenever the queue would grow.
            if caches.len() == caches.capacity() {
                caches.retain(|cache| cache.strong_count() > 0);
                let alive = caches.len();
                caches.reserve(alive);
            }
            caches.push_back(Arc::downgrade(&self.0));
        }
    }

    pub(super) fn discard(&mut self, viewer: u32) {
        lock(&self.0).discard(viewer);
    }

    pub(super) fn clear(&mut self) {
        const MOST_FREED_IN_PLACE: usize = 1000;
        let mut feeds = lock(&self.0);
        let newsfeeds = (std::mem::take(&mut feeds.by_viewer), std::mem::take(&mut feeds.by_age));
        BYTES.fetch_sub(std::mem::take(&mut feeds.bytes), Relaxed);
        if newsfeeds.0.len() > MOST_FREED_IN_PLACE {
            free_large(Box::new(newsfeeds));
        }
    }

    /// Newsfeeds and bytes.
    pub(super) fn size(&self) -> (usize, usize) {
        let feeds = lock(&self.0);
        (feeds.by_viewer.len(), feeds.bytes)
    }
}

//! Stored newsfeeds, which later reads use in place of the logs. They are not saved, replicated or copied.
//!
//! One budget of memory covers all networks. When it is spent, they take turns to give up their oldest
//! newsfeed, so that an idle network cannot keep the memory. Only the main thread takes the locks here: a
//! network that is freed in the background merely lets go of its `Arc`.
//!
//! A page from a stored newsfeed *lags* if there have been posts since the newsfeed was made. The same read
//! then gives another page once the newsfeed is renewed, although no write has happened in between. A client
//! that keeps pages under `CLIENT TRACKING` would never hear of that, so the cache notes when such clients
//! must be told to drop their pages.

use super::activity::Activity;
use super::flags::{Item, PRIVATE};
use crate::host::free_large;
use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// The memory of the stored newsfeeds of all networks.
static BYTES: AtomicUsize = AtomicUsize::new(0);
/// The caches that may hold a newsfeed, in the order in which they will be asked to give one up.
static CACHES: Mutex<VecDeque<Weak<Mutex<Feeds>>>> = Mutex::new(VecDeque::new());

/// One item of a stored newsfeed. An activity's number can be given to another activity later, so the item
/// also has the sequence number, which is never used again.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct StoredItem {
    pub activity: u32,
    /// The activity's sequence number in the upper 56 bits, and its flags in the lowest 8.
    stamp: u64,
}

impl StoredItem {
    pub fn new(item: Item, sequence: u64) -> Self {
        Self { activity: item.activity, stamp: sequence << 8 | u64::from(item.flags) }
    }

    /// The item as it was stored, given the activity that has its number at present. Returns `None` if that
    /// is another activity, or if it has been made private since.
    #[inline]
    pub fn item_if_unchanged(self, activity: &Activity) -> Option<Item> {
        let flags = self.stamp as u8;
        if activity.sequence != self.stamp >> 8 || activity.is_private != (flags & PRIVATE != 0) {
            return None;
        }
        Some(Item { activity: self.activity, flags })
    }
}

/// A viewer's whole newsfeed as it was at one moment, best first and before any filter.
#[derive(Clone)]
pub struct StoredNewsfeed {
    /// When it was made, in Unix milliseconds.
    pub made_at: i64,
    /// The sequence number of the network's last post at that moment.
    pub last_post: u64,
    pub items: Arc<[StoredItem]>,
}

impl StoredNewsfeed {
    fn bytes(&self) -> usize {
        const BOOKKEEPING: usize = 128;
        size_of_val(&*self.items) + BOOKKEEPING
    }
}

/// The stored newsfeeds of one network.
#[derive(Default)]
struct Feeds {
    by_viewer: ahash::AHashMap<u32, StoredNewsfeed>,
    /// The time at which each newsfeed was made, with its viewer, oldest first.
    by_age: BTreeSet<(i64, u32)>,
    bytes: usize,
    /// True while these newsfeeds have a place in `CACHES`.
    is_queued: bool,
    /// The viewers who have been given a page that lags, since clients were last told of a change.
    lagging: ahash::AHashSet<u32>,
    /// The earliest time at which the newsfeed of one of the `lagging` viewers ends or was rebuilt.
    renewal: Option<i64>,
}

impl Feeds {
    /// Brings `renewal` forward to this time, unless it is earlier already.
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

    /// Discards the oldest newsfeed if it was made at or before `made_by`. Returns false if there is no such
    /// newsfeed.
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

/// The memory of the stored newsfeeds of all networks together.
pub fn bytes_cached() -> usize {
    BYTES.load(Relaxed)
}

/// Discards stored newsfeeds until those of all networks together take at most `budget` bytes.
pub fn evict_down_to(budget: usize) {
    while bytes_cached() > budget {
        let Some(next) = lock(&CACHES).pop_front() else { return };
        let Some(feeds) = next.upgrade() else { continue };
        let mut feeds = lock(&feeds);
        feeds.is_queued = feeds.discard_oldest(i64::MAX);
        if feeds.is_queued {
            lock(&CACHES).push_back(next);
        }
    }
}

/// The stored newsfeeds of one network, by their viewers' numbers. Reads fill it, so it changes behind a
/// shared reference. A clone is empty.
#[derive(Default)]
pub struct Cache(Arc<Mutex<Feeds>>);

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Cache {
    /// The viewer's stored newsfeed, if it was made less than `life` milliseconds ago. `last_post` is the
    /// network's last post, by which the cache tells whether a page from this newsfeed will lag.
    pub(crate) fn get(&self, viewer: u32, now: i64, life: i64, last_post: u64) -> Option<StoredNewsfeed> {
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

    /// The time at which clients must be told to drop their pages even without a write, because a newsfeed
    /// that gave a lagging page is renewed then. `None` if no page has lagged since they were last told.
    pub fn renewal(&self) -> Option<i64> {
        lock(&self.0).renewal
    }

    /// Notes that clients have been told to drop their pages of this network, so that no `renewal` is due.
    pub fn note_announced(&self) {
        let mut feeds = lock(&self.0);
        if feeds.renewal.take().is_some() {
            feeds.lagging = ahash::AHashSet::new();
        }
    }

    /// Stores the viewer's newsfeed in place of any earlier one. `life` is how many milliseconds a stored
    /// newsfeed is used.
    pub(crate) fn store(&self, viewer: u32, feed: StoredNewsfeed, life: i64) {
        let mut feeds = lock(&self.0);
        if feeds.lagging.contains(&viewer) {
            feeds.renew_by(feed.made_at);
        }
        feeds.discard(viewer);
        // Up to two expired newsfeeds go for each that is stored, so that they drain without a timer.
        for _ in 0..2 {
            feeds.discard_oldest(feed.made_at - life);
        }
        feeds.bytes += feed.bytes();
        BYTES.fetch_add(feed.bytes(), Relaxed);
        feeds.by_age.insert((feed.made_at, viewer));
        feeds.by_viewer.insert(viewer, feed);
        if !feeds.is_queued {
            feeds.is_queued = true;
            let mut caches = lock(&CACHES);
            // The caches of deleted networks are cleared out of the queue whenever it would grow.
            if caches.len() == caches.capacity() {
                caches.retain(|cache| cache.strong_count() > 0);
                let alive = caches.len();
                caches.reserve(alive);
            }
            caches.push_back(Arc::downgrade(&self.0));
        }
    }

    pub(crate) fn discard(&mut self, viewer: u32) {
        lock(&self.0).discard(viewer);
    }

    /// Discards all the newsfeeds. If there are many, the host frees them on another thread.
    pub(crate) fn clear(&mut self) {
        const MOST_FREED_IN_PLACE: usize = 1000;
        let mut feeds = lock(&self.0);
        let newsfeeds = (std::mem::take(&mut feeds.by_viewer), std::mem::take(&mut feeds.by_age));
        BYTES.fetch_sub(std::mem::take(&mut feeds.bytes), Relaxed);
        if newsfeeds.0.len() > MOST_FREED_IN_PLACE {
            free_large(Box::new(newsfeeds));
        }
    }

    /// The number of stored newsfeeds, and their memory in bytes.
    pub(crate) fn size(&self) -> (usize, usize) {
        let feeds = lock(&self.0);
        (feeds.by_viewer.len(), feeds.bytes)
    }
}

//! Stored newsfeeds. They are neither saved, replicated nor copied.
//!
//! One budget covers all networks. When it is spent, they give up their oldest newsfeeds in turn,
//! so an idle network cannot keep the memory. Only the main thread takes the locks here: a network
//! that is freed in the background merely lets go of its `Arc`.

use super::activity::Activity;
use super::flags::Item;
use crate::collections::Arena;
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

    /// `None` if the activity has been removed or moved since.
    #[inline]
    pub fn find(self, activities: &Arena<Activity>) -> Option<(Item, &Activity)> {
        let activity =
            activities.get(self.activity).filter(|activity| activity.sequence == self.stamp >> 8)?;
        Some((Item { activity: self.activity, flags: self.stamp as u8 }, activity))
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
}

impl Feeds {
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
    pub fn get(&self, viewer: u32, now: i64, life: i64) -> Option<Newsfeed> {
        let feed = lock(&self.0).by_viewer.get(&viewer)?.clone();
        let age = now - feed.made_at;
        if (0..life).contains(&age) { Some(feed) } else { None }
    }

    pub fn store(&self, viewer: u32, feed: Newsfeed, life: i64) {
        let mut feeds = lock(&self.0);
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

    pub fn discard(&mut self, viewer: u32) {
        lock(&self.0).discard(viewer);
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Newsfeeds and bytes.
    pub fn size(&self) -> (usize, usize) {
        let feeds = lock(&self.0);
        (feeds.by_viewer.len(), feeds.bytes)
    }
}

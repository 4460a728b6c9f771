//! A network as the rest of the program sees it. Each method hands its work to `reading`, `writing` or
//! `removal`.

use super::info::{Counts, Info};
use super::reading::{self, FeedKind, Filter, Group, Page, Query, Reader, Stats};
use super::removal::{self, Change, Contents, Loader};
use super::storage::{Cache, Direction, Rule, Settings, Totals};
use super::writing::{self, Edit, Post, Triple};
use crate::identity::Identity;
use crate::list::Filters;
use reco_base::error::Result;
use reco_base::mover::Mover;
use std::sync::Weak;

/// Who follows whom and what they did: all that one feed key holds.
///
/// Entities are given by name, and `now` is always the present in Unix milliseconds. A read takes an unknown
/// name for an entity that has nothing.
#[derive(Clone, Default)]
pub struct Network {
    contents: Contents,
    cache: Cache,
    identity: Identity,
}

/// What an activity is like after an edit.
pub struct Edited<'a> {
    pub data: Option<&'a [u8]>,
}

impl Network {
    /// A handle that is alive as long as this value is.
    pub fn identity(&self) -> Weak<()> {
        self.identity.handle()
    }

    // Writes.

    #[inline]
    pub(super) fn change<R>(&mut self, write: impl FnOnce(&mut Change) -> R) -> R {
        Change::apply(&mut self.contents, &mut self.cache, write)
    }

    /// Replaces the settings, and fails if the new ones are out of range.
    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        self.change(|change| change.configure(settings))
    }

    /// Sets the rule by which a verb's activities are scored and pruned.
    pub fn set_verb(&mut self, verb: &str, rule: Rule) -> Result<()> {
        self.change(|change| change.set_verb(verb, rule))
    }

    /// Sets an entity's owner, its data or both. What is `None` stays as it is, and an owner of `Some(None)`
    /// leaves the entity without one.
    pub fn set_entity(&mut self, id: &[u8], owner: Option<Option<&[u8]>>, data: Option<&[u8]>) -> Result<()> {
        self.change(|change| writing::set_entity(change, id, owner, data))
    }

    /// Makes `from` follow `to`, or changes the affinity if it does already. Returns true for a new
    /// connection.
    pub fn follow(&mut self, from: &[u8], to: &[u8], affinity: f64) -> Result<bool> {
        self.change(|change| writing::follow(change, from, to, affinity))
    }

    /// Ends the connection by which `from` follows `to`. Returns false if there was none.
    pub fn unfollow(&mut self, from: &[u8], to: &[u8]) -> bool {
        self.change(|change| writing::unfollow(change, from, to))
    }

    /// Adds an activity, and returns its time. If the post names a time, the caller must first have tried
    /// `edit`, and found no activity with the same triple and time.
    pub fn post(&mut self, post: &Post, now: i64) -> Result<i64> {
        self.change(|change| writing::post(change, post, now))
    }

    /// Changes an activity's data, or makes it private. Returns `None` if there is no such activity.
    pub fn edit(&mut self, edit: &Edit) -> Option<Edited<'_>> {
        let number = self.change(|change| writing::edit(change, edit))?;
        Some(Edited { data: self.contents.activity(number).extras.data() })
    }

    /// Removes the triple's activity of the time `at` or, without a time, all its activities. Returns how
    /// many of those were still within `MAXAGE`, or `None` if there were none to remove.
    pub fn retract(&mut self, triple: Triple, at: Option<i64>, now: i64) -> Option<usize> {
        self.change(|change| writing::retract(change, triple, at, now))
    }

    /// Removes every trace of an entity and, if `with_owned` is set, of all that it owns. Returns how many
    /// activities went, which is an estimate if there are very many, or `None` if there is no such entity.
    pub fn forget(&mut self, id: &[u8], with_owned: bool, now: i64) -> Option<usize> {
        let entity = self.contents.find_entity(id)?;
        Some(self.change(|change| change.forget(&[entity], with_owned, now)))
    }

    /// Removes all the activities from before this time.
    pub fn expire_before(&mut self, time: i64) {
        self.change(|change| change.expire_before(time));
    }

    // Reads.

    fn reader(&self, now: i64) -> Reader<'_> {
        Reader::new(&self.contents, &self.cache, now)
    }

    pub fn settings(&self) -> &Settings {
        &self.contents.config().settings
    }

    /// One page of stories from the viewer's newsfeed or log. `names` has the `NOTIN` keys, which are asked
    /// about the names of entities.
    pub fn page(
        &self,
        kind: FeedKind,
        viewer: &[u8],
        query: &Query,
        names: &Filters,
        now: i64,
    ) -> Result<Page<'_>> {
        self.reader(now).page(kind, viewer, query, names)
    }

    /// The number of activities, and then of stories, that all the pages of a read would have together if it
    /// did not use the cache.
    pub fn count(
        &self,
        kind: FeedKind,
        viewer: &[u8],
        group: Group,
        filter: &Filter,
        names: &Filters,
        now: i64,
    ) -> Result<[usize; 2]> {
        self.reader(now).count(kind, viewer, group, filter, names)
    }

    /// Makes the viewer's whole newsfeed, stores it if the network has a cache, and returns its length.
    pub fn refresh(&self, viewer: &[u8], now: i64) -> usize {
        self.reader(now).refresh(viewer)
    }

    /// What a profile page says of an entity, and of its connections with `other`. `visitor` is whoever looks at the
    /// page, or `None` for the public.
    pub fn stats(&self, id: &[u8], other: Option<&[u8]>, visitor: Option<&[u8]>, now: i64) -> Stats<'_> {
        reading::stats(&self.contents, id, other, visitor, now)
    }

    /// A page of the entity's connections in one direction, as names with affinities, highest affinity first.
    pub fn connections(
        &self,
        id: &[u8],
        direction: Direction,
        offset: usize,
        count: usize,
    ) -> Vec<(&[u8], f64)> {
        reading::connections(&self.contents, id, direction, offset, count)
    }

    // Upkeep.

    /// The earliest time at which an activity can pass `MAXAGE`. `None` if there is no `MAXAGE` or no
    /// activity.
    pub fn next_expiry(&self) -> Option<i64> {
        let max_age = self.settings().max_age_millis;
        if max_age == 0 {
            return None;
        }
        Some(self.contents.earliest_time()?.saturating_add(max_age).saturating_add(1))
    }

    /// The time to pass to `expire_before`, or `None` if no activity can have passed `MAXAGE` yet. Reads hide
    /// such activities by their own clock, but only a primary's clock decides what is removed.
    pub fn expiry_due(&self, now: i64) -> Option<i64> {
        if self.next_expiry()? <= now { Some(self.settings().oldest(now)) } else { None }
    }

    /// True while `reclaim_step` has something to do.
    pub fn is_reclaiming(&self) -> bool {
        self.contents.is_reclaiming()
    }

    /// True if the network is so small that `reclaim_all` takes at most a few milliseconds.
    pub fn is_small(&self) -> bool {
        self.contents.is_small()
    }

    /// Frees a little of what has been removed, such as one activity. Returns false if nothing was left to
    /// do.
    pub fn reclaim_step(&mut self) -> bool {
        removal::reclaim_step(&mut self.contents, &mut self.cache)
    }

    /// Frees all that has been removed, however long that takes.
    pub fn reclaim_all(&mut self) {
        while self.reclaim_step() {}
    }

    /// The network's stored newsfeeds.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    pub fn counts(&self) -> Counts {
        let Totals { entities, connections, activities, verbs } = self.contents.totals();
        let (cached_feeds, cache_bytes) = self.cache.size();
        Counts { entities, connections, activities, verbs, cached_feeds, cache_bytes }
    }

    /// An estimate of the network's memory, with its stored newsfeeds. It is made from counters, and visits no entity
    /// or activity.
    pub(super) fn memory(&self) -> usize {
        size_of::<Self>() + self.contents.bytes() + self.counts().cache_bytes
    }

    /// What `RECO.INFO` says of the network.
    pub fn info(&self) -> Info {
        Info {
            settings: self.settings().clone(),
            counts: self.counts(),
            bytes: self.memory(),
            is_reclaiming: self.is_reclaiming(),
        }
    }

    // What `records` needs to save, load and defragment a network.

    /// A network with these contents, and no stored newsfeeds.
    pub(super) fn with_contents(contents: Contents) -> Self {
        Self { contents, cache: Cache::default(), identity: Identity::default() }
    }

    /// Takes over the identity of the network that this one replaces within one value.
    pub(super) fn take_identity(&mut self, replaced: Self) {
        self.identity = replaced.identity;
    }

    pub(super) fn contents(&self) -> &Contents {
        &self.contents
    }

    pub(super) fn loader(&mut self) -> Loader<'_> {
        Loader::of(&mut self.contents)
    }

    /// Takes one step of defragmentation. Returns false once `step` is past the last.
    pub(super) fn defragment_contents(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.contents.defragment(step, mover)
    }
}

//! The one way to write to a network. Each operation here keeps the backlog true by itself.

use super::backlog::MOST_NOTES;
use super::contents::Contents;
use super::forget::forget;
use super::log_writer::{LogWriter, free_activity, insert_activity};
use super::reclaim::{free_unused_entities, reclaim_step};
use super::visibility::Visibility;
use crate::feed::storage::{
    Activity, Cache, Direction, Edge, Extras, Holders, NumberedTriple, Rule, Settings,
};
use reco_base::error::Result;

/// One write to a network, while it is under way. It exists only inside `Change::apply`.
///
/// An entity's number keeps its meaning until the write ends, even if nothing refers to the entity meanwhile.
/// The exceptions are `admit_verb`, `set_verb`, `configure` and `expire_before`: they may work on the backlog
/// to make room, so no number that was looked up before them may be used afterwards.
pub struct Change<'a> {
    contents: &'a mut Contents,
    cache: &'a mut Cache,
}

/// The name of a verb that the network has, or has room for. Only `Change::admit_verb` makes one.
pub struct AdmittedVerb<'a>(&'a str);

/// An activity that is about to be added, with the numbers of its entities.
pub struct NewActivity<'a> {
    pub subject: u32,
    pub verb: AdmittedVerb<'a>,
    pub object: u32,
    /// When it happened, in Unix milliseconds.
    pub time: i64,
    /// Its place in the order of posting, which for a new post is above `Contents::last_post`.
    pub sequence: u64,
    /// The entities whose logs it enters, in any order, and of which some may be given twice. There must be at least
    /// one, and none may be remote.
    pub holders: &'a [u32],
    pub is_private: bool,
    pub data: Option<&'a [u8]>,
}

impl Change<'_> {
    /// Runs one write, and then frees the entities that it has left unused, whether it succeeded or not.
    #[inline]
    pub fn apply<R>(contents: &mut Contents, cache: &mut Cache, write: impl FnOnce(&mut Change) -> R) -> R {
        let outcome = write(&mut Change { contents, cache });
        free_unused_entities(contents, cache);
        outcome
    }

    /// The network as the write has left it so far.
    #[inline]
    pub fn contents(&self) -> &Contents {
        self.contents
    }

    /// Opens an entity's log for a question that a write has to ask of it.
    #[inline]
    pub fn log(&mut self, holder: u32) -> LogWriter<'_> {
        LogWriter::of(self.contents, holder)
    }

    /// Discards the viewer's stored newsfeed, so that its next read sees this write.
    pub fn discard_newsfeed(&mut self, viewer: u32) {
        self.cache.discard(viewer);
    }

    /// Discards the stored newsfeeds of the entity's owner, of that owner's owner, and so on.
    pub fn discard_newsfeeds_of_owners(&mut self, entity: u32) {
        for owner in self.contents.owners(entity) {
            self.cache.discard(owner);
        }
    }

    // Entities and connections.

    /// The number of the entity of this name, which is added if there is none. A new entity is freed again at
    /// the end of the write, unless something refers to it by then.
    pub fn intern(&mut self, name: &[u8]) -> u32 {
        if let Some(number) = self.contents.find_entity(name) {
            return number;
        }
        let entities = &mut self.contents.store.entities;
        let number = entities.add(name);
        entities.note_maybe_unused(number);
        number
    }

    pub fn set_entity_data(&mut self, entity: u32, data: &[u8]) {
        self.contents.store.entities.set_data(entity, Some(data));
    }

    /// Gives the entity this owner in place of its former one, or no owner.
    pub fn set_owner(&mut self, entity: u32, owner: Option<u32>) {
        self.contents.store.set_owner(entity, owner);
    }

    /// Makes `follower` follow the edge's entity with the edge's affinity. Returns true if it did not follow
    /// that entity before.
    pub fn connect(&mut self, follower: u32, followed: Edge) -> bool {
        let was_connected = self.disconnect(follower, followed.entity);
        self.contents.store.connect(follower, followed);
        !was_connected
    }

    /// Ends the connection by which `follower` follows `followed`. Returns false if there was none.
    pub fn disconnect(&mut self, follower: u32, followed: u32) -> bool {
        let store = &mut self.contents.store;
        let Some(edge) = store.entities.edge(follower, followed) else { return false };
        store.disconnect(follower, Direction::Following, edge);
        true
    }

    // Activities.

    /// Makes sure that the network has this verb or has room for it, and fails if it cannot.
    /// Making room can free entities and activities, so call this before looking any of them up.
    pub fn admit_verb<'v>(&mut self, name: &'v str) -> Result<AdmittedVerb<'v>> {
        self.make_room_for_verb(name);
        self.contents.config().verbs.require_room_for(name)?;
        Ok(AdmittedVerb(name))
    }

    /// Adds an activity, and trims each log that it enters. No visible activity may have the same subject, verb, object
    /// and time.
    pub fn add_activity(&mut self, new: NewActivity) {
        let number = self.add_without_trimming(new);
        let holders: Holders = self.contents.activity(number).holders().collect();
        for holder in holders {
            self.log(holder).trim(number);
        }
    }

    /// Does what `add_activity` does, for logs that are known to have room, and returns the activity's number.
    pub fn add_without_trimming(&mut self, new: NewActivity) -> u32 {
        let NewActivity { subject, verb: AdmittedVerb(verb), object, time, sequence, holders, .. } = new;
        if self.contents.backlog.hides_something() {
            self.free_removed_twin(subject, verb, object, time);
        }
        let Contents { store, backlog } = &mut *self.contents;
        let verb = store.config.verbs.intern(verb).expect("the verb was admitted");
        store.last_post = store.last_post.max(sequence);
        store.horizon.newest = store.horizon.newest.max(Some(time));
        backlog.note_post(time);
        let mut others: Holders =
            holders.iter().copied().filter(|&holder| holder != subject && holder != object).collect();
        others.sort_unstable();
        others.dedup();
        let activity = Activity {
            time,
            sequence,
            subject,
            object,
            verb,
            is_private: new.is_private,
            in_subject_log: holders.contains(&subject),
            in_object_log: object != subject && holders.contains(&object),
            extras: Extras::new(&others, new.data),
        };
        insert_activity(self.contents, activity)
    }

    /// Notes that activities up to this time may be missing from their subjects' logs.
    pub fn note_dropped(&mut self, time: Option<i64>) {
        self.contents.store.horizon.note_dropped(time);
    }

    /// Frees the removed activity that has this subject, verb, object and time, if one is still in memory. A
    /// new activity with the same four could not be told from it.
    fn free_removed_twin(&mut self, subject: u32, verb: &str, object: u32, time: i64) {
        let store = &self.contents.store;
        if let Some(verb) = store.config.verbs.find(verb)
            && let Some(twin) = store.find_activity(NumberedTriple { subject, verb, object }, time)
        {
            free_activity(self.contents, twin);
        }
    }

    pub fn make_private(&mut self, activity: u32) {
        self.contents.store.make_private(activity);
    }

    /// Replaces the activity's data, or removes it if `data` is `None`.
    pub fn set_activity_data(&mut self, activity: u32, data: Option<&[u8]>) {
        self.contents.store.set_activity_data(activity, data);
    }

    /// Removes one activity from every log, and frees it at once.
    pub fn remove_activity(&mut self, activity: u32) {
        free_activity(self.contents, activity);
    }

    /// Removes the oldest visible activity of the network. Returns false if there is none.
    pub fn remove_oldest_activity(&mut self) -> bool {
        while self.contents.store.earliest_time().is_some() {
            let Some(oldest) = self.contents.store.look_for_oldest() else { continue };
            let was_visible = Visibility::of(self.contents).exists(oldest);
            free_activity(self.contents, oldest);
            if was_visible {
                return true;
            }
        }
        false
    }

    // Changes that can touch every log, and so only leave a note in the backlog.

    /// Forgets some distinct entities or, if `with_owned` is set, one with all that it owns at any depth. Returns
    /// how many activities within `MAXAGE` at `now` were lost, or an estimate if there are very many.
    pub fn forget(&mut self, entities: &[u32], with_owned: bool, now: i64) -> usize {
        let oldest = self.contents.config().settings.oldest(now);
        forget(self.contents, self.cache, entities, with_owned, oldest)
    }

    /// Removes all the activities from before this time. A later post may still be dated before it.
    pub fn expire_before(&mut self, time: i64) {
        self.make_room_for_note();
        let Contents { store, backlog } = &mut *self.contents;
        backlog.add_expiry(time, store.last_post);
        store.horizon.note_dropped(Some(time.saturating_sub(1)));
    }

    /// Replaces the settings, and fails if the new ones are out of range. A lower `KEEP` or `RESERVE` removes
    /// what the logs then have too many of.
    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        let current = &mut self.contents.store.config.settings;
        if settings == *current {
            return Ok(());
        }
        let (keep, reserve) = (settings.keep, settings.reserve());
        let is_lowered = keep < current.keep || reserve < current.reserve();
        *current = settings;
        if is_lowered {
            self.make_room_for_note();
            self.contents.backlog.add_lowering(keep, reserve);
            self.note_dropped(self.contents.horizon().newest);
        }
        self.reweigh();
        Ok(())
    }

    /// Sets a verb's rule. It fails if the verb is new and there is no room for it, unless the rule is the
    /// default, which needs no room.
    pub fn set_verb(&mut self, name: &str, rule: Rule) -> Result<()> {
        self.make_room_for_verb(name);
        if self.contents.store.config.verbs.set(name, rule)? {
            self.reweigh();
        }
        Ok(())
    }

    /// Brings the weights up to date with the settings and the rules, and discards all stored newsfeeds. If
    /// the priority of any activity has changed, a sweep starts to correct the bounds of the logs.
    fn reweigh(&mut self) {
        if self.contents.store.config.reweigh() {
            self.contents.backlog.start_sweep();
        }
        self.cache.clear();
    }

    /// Works on the backlog until there is room for this verb, or nothing is left to free. Removed activities
    /// keep their verbs until they are freed, and that must not be why a new verb is refused.
    fn make_room_for_verb(&mut self, name: &str) {
        while !self.contents.config().verbs.has_room_for(name) && reclaim_step(self.contents, self.cache) {}
    }

    /// Works on the backlog until it can take another lowering or expiry. Usually it already can.
    fn make_room_for_note(&mut self) {
        while self.contents.backlog.note_count() >= MOST_NOTES {
            reclaim_step(self.contents, self.cache);
        }
    }
}

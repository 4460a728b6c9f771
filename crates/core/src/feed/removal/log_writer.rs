//! Every change to a log, and the adding and freeing of activities, which change several logs at once.
//!
//! `mod.rs` shows why a log has to be settled before it changes. Each method of `LogWriter` first settles its
//! log if that change requires it, and otherwise leaves the log to the sweep, since settling reads all of it.

use super::contents::Contents;
use super::visibility::split_log;
use crate::collections::Place;
use crate::feed::storage::{Activity, Holders, LogEntry};

/// One entity's log, open for writing. It settles the log when that is needed, and frees an activity that
/// loses its last holder.
pub struct LogWriter<'a> {
    contents: &'a mut Contents,
    holder: u32,
}

impl<'a> LogWriter<'a> {
    #[inline]
    pub(super) fn of(contents: &'a mut Contents, holder: u32) -> Self {
        Self { contents, holder }
    }

    /// Settles the log, unless that has been done since the last sweep started.
    #[inline]
    pub(super) fn settle(&mut self) {
        let settled_at = self.contents.store.entities.summary(self.holder).settled_at;
        if self.contents.backlog.has_started_sweep_since(settled_at) {
            self.cut_removed_entries();
        }
    }

    /// The place that has `depth` newer activities after it, if the log is that long.
    ///
    /// The activities of forgotten entities must not take up places. A `FORGET` starts no sweep, so this is
    /// where a log that is long enough for that to matter is settled for it.
    #[inline]
    fn place_at_depth(&mut self, depth: usize) -> Option<Place> {
        let Contents { store, backlog } = &*self.contents;
        let settled_at = store.entities.summary(self.holder).settled_at;
        let is_behind =
            backlog.has_started_sweep_since(settled_at) || backlog.has_forgotten_since(settled_at);
        if is_behind && store.entities[self.holder].log.len() > depth {
            self.cut_removed_entries();
        }
        self.contents.store.place_at_depth(self.holder, depth)
    }

    /// Settles the log: moves the entries that the backlog hides to its cut entries, works the log's bounds
    /// out again, and stamps it with the present epoch.
    fn cut_removed_entries(&mut self) {
        let log = self.contents.store.take_log(self.holder);
        let (kept, cut) = split_log(self.contents, self.holder, log);
        let Contents { store, backlog } = &mut *self.contents;
        store.put_log_back(self.holder, kept, backlog.epoch());
        backlog.add_cut_entries(self.holder, cut);
    }

    fn insert(&mut self, number: u32) {
        self.settle();
        self.contents.store.insert_into_log(self.holder, number);
    }

    /// Enters activities that have been loaded. That is quickest if they come oldest first.
    pub(super) fn insert_all(&mut self, numbers: impl ExactSizeIterator<Item = u32>) {
        self.settle();
        let store = &mut self.contents.store;
        store.reserve_log(self.holder, numbers.len());
        numbers.for_each(|number| store.insert_into_log(self.holder, number));
    }

    /// Takes the entry of an activity that is being freed out of the log, unless settling has cut it.
    fn remove(&mut self, number: u32) {
        // Only a lowering counts places, so no other note is upset by a shorter log.
        if !self.contents.backlog.lowerings().is_empty() {
            self.settle();
        }
        if let Some(place) = self.contents.store.find_in_log(self.holder, number) {
            self.contents.store.remove_from_log(self.holder, place);
        }
    }

    /// Tells whether a post at `time` would fall out of the log's newest `KEEP` at once, because that many
    /// activities are dated later. If so, returns the time of the newest of them.
    pub fn newest_time_if_full_after(&mut self, time: i64) -> Option<i64> {
        let last_kept = self.place_at_depth(self.contents.config().settings.keep - 1)?;
        let log = &self.contents.store.entities[self.holder].log;
        let time_of = |entry: LogEntry| self.contents.activity(entry.number()).time;
        if time_of(log.get(last_kept)) > time { log.last().map(time_of) } else { None }
    }

    /// Brings the log back within `KEEP` and `RESERVE`, after the activity `posted` has entered it.
    pub(super) fn trim(&mut self, posted: u32) {
        let (holder, keep) = (self.holder, self.contents.config().settings.keep);
        // One activity has just come to lie beyond the newest `KEEP`: the one that the post pushed there, or
        // the post itself if it is older than that. It stays only if the reserve may keep it.
        let Some(mut beyond) = self.place_at_depth(keep) else { return };
        let store = &self.contents.store;
        let log = &store.entities[holder].log;
        if store.log_order(posted) < store.log_order(log.get(beyond).number()) {
            beyond = store.place_in_log(holder, posted).expect("it is in the log");
        }
        if !log.get(beyond).is_own() {
            self.drop_at(beyond);
        }
        // All that is beyond `KEEP` is the entity's own by now, so the oldest goes if the reserve is
        // overfull.
        let entity = &self.contents.store.entities[holder];
        let reserve = self.contents.config().settings.reserve();
        if entity.log.len() > keep && entity.links().own_in_log as usize > reserve {
            let oldest = self.contents.activity(entity.log.get(Place::default()).number()).time;
            self.contents.store.horizon.note_dropped(Some(oldest));
            self.drop_at(Place::default());
        }
    }

    /// Drops one activity from the log of a forgotten entity. Returns false if the log is empty. Such a log
    /// needs no settling, since nothing in it is visible.
    pub(super) fn drop_one_of_forgotten(&mut self) -> bool {
        if self.contents.store.entities[self.holder].log.is_empty() {
            return false;
        }
        self.drop_at(Place::default());
        true
    }

    /// Finishes the removal of one entry that settling has cut from the log. Returns false if there is none.
    pub(super) fn free_one_cut_entry(&mut self) -> bool {
        let holder = self.holder;
        let Contents { store, backlog } = &mut *self.contents;
        let Some((number, was_last)) = backlog.pop_cut_entry(holder) else { return false };
        if was_last {
            store.entities.note_maybe_unused(holder);
        }
        // The number may have gone to another activity since. That one is left alone, unless it too names
        // this holder and has been cut from the log.
        let Some(activity) = store.activities.get(number) else { return true };
        let names_holder = activity.holders().any(|other| other == holder);
        if names_holder && store.find_in_log(holder, number).is_none() {
            self.stop_holding(number);
        }
        true
    }

    /// Drops the activity at this place from this log, but from no other.
    fn drop_at(&mut self, place: Place) {
        let number = self.contents.store.remove_from_log(self.holder, place);
        self.stop_holding(number);
    }

    /// Strikes this log's entity from the holders of an activity that the log no longer lists, and frees the
    /// activity if it has no other holder.
    fn stop_holding(&mut self, number: u32) {
        self.contents.store.remove_holder(self.holder, number);
        if self.contents.activity(number).holders().next().is_none() {
            free_activity(self.contents, number);
        }
    }
}

/// Stores a new activity, enters it in the logs of all its holders, and returns its number. It trims no log.
pub(super) fn insert_activity(contents: &mut Contents, activity: Activity) -> u32 {
    contents.store.config.verbs.count_activities(activity.verb, 1);
    put_in(contents, activity)
}

/// Takes an activity out of every log and list, and frees it. Its verb goes too if nothing else needs that.
pub(super) fn free_activity(contents: &mut Contents, number: u32) {
    let activity = take_out(contents, number);
    contents.store.config.verbs.count_activities(activity.verb, -1);
}

/// Gives an activity the lowest free number in place of its own. None of its holders may have cut entries.
pub(super) fn renumber_activity(contents: &mut Contents, number: u32) {
    let activity = take_out(contents, number);
    put_in(contents, activity);
}

/// Does all of `insert_activity` but the counting of the verb.
fn put_in(contents: &mut Contents, activity: Activity) -> u32 {
    let holders: Holders = activity.holders().collect();
    let number = contents.store.add_activity(activity);
    for holder in holders {
        LogWriter::of(contents, holder).insert(number);
    }
    number
}

/// Undoes `put_in`, and returns the activity.
fn take_out(contents: &mut Contents, number: u32) -> Activity {
    let holders: Holders = contents.activity(number).holders().collect();
    for holder in holders {
        LogWriter::of(contents, holder).remove(number);
    }
    contents.store.take_activity(number)
}

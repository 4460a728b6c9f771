//! Works through the backlog, one short step at a time, and then gives back the memory that has become free.

use super::contents::Contents;
use super::log_writer::{LogWriter, free_activity, renumber_activity};
use crate::feed::storage::{Cache, Relation};
use smallvec::SmallVec;

/// Does one small piece of the work that has been put off, such as freeing one activity or one connection,
/// or settling one log. Returns false if nothing was left to do.
pub fn reclaim_step(contents: &mut Contents, cache: &mut Cache) -> bool {
    // Forgotten entities come first, so that one with little to its name is gone at once. Each later kind of
    // work runs only when all those before it are done, and relies on that.
    let has_worked = dismantle_forgotten(contents)
        || sweep(contents)
        || free_expired(contents)
        || free_cut_entry(contents)
        || compact(contents);
    free_unused_entities(contents, cache);
    has_worked
}

/// Frees the entities that nothing refers to any longer, with their stored newsfeeds.
///
/// This is the only place where an entity's number becomes free. It runs when a write or a step has ended, so
/// that a number cannot change its meaning while one is under way.
pub(super) fn free_unused_entities(contents: &mut Contents, cache: &mut Cache) {
    let Contents { store, backlog } = contents;
    let is_in_backlog = |entity| backlog.forgotten().contains(entity) || backlog.has_cut_entries(entity);
    store.entities.free_unused(is_in_backlog, |entity| cache.discard(entity));
}

/// Frees one thing that refers to the entity that was forgotten last or, if none is left, the entity itself.
/// Returns false if no entity is forgotten.
fn dismantle_forgotten(contents: &mut Contents) -> bool {
    let Some(&entity) = contents.backlog.forgotten_in_order().last() else { return false };
    if !free_one_reference(contents, entity) {
        let Contents { store, backlog } = contents;
        store.set_owner(entity, None);
        store.entities.set_data(entity, None);
        store.entities.note_maybe_unused(entity);
        backlog.pop_forgotten();
    }
    true
}

/// Frees one activity, owned entity's link, log entry or connection of a forgotten entity. Returns false if
/// it has none left.
fn free_one_reference(contents: &mut Contents, entity: u32) -> bool {
    if let Some(remote) = contents.store.entities.remote(entity) {
        let (activity, owned) = (remote.activities().next(), remote.related(Relation::Owns).next());
        match (activity, owned) {
            (Some(number), _) => free_activity(contents, number),
            (None, Some(owned)) => contents.store.set_owner(owned, None),
            (None, None) => return contents.store.disconnect_one(entity),
        }
        return true;
    }
    let links = contents.store.entities[entity].links();
    if let Some(number) = links.authored.last().or(links.outlived.last()) {
        free_activity(contents, number);
        return true;
    }
    if let Some(owned) = links.owned.last() {
        contents.store.set_owner(owned, None);
        return true;
    }
    // An activity on this entity enters `outlived` as the log drops it, and is freed by the next step.
    let mut log = LogWriter::of(contents, entity);
    log.drop_one_of_forgotten() || log.free_one_cut_entry() || contents.store.disconnect_one(entity)
}

/// Settles the sweep's next log, or ends the sweep after the last. Returns false if no sweep is under way.
fn sweep(contents: &mut Contents) -> bool {
    let Some(entity) = contents.backlog.advance_sweep() else { return false };
    if entity >= contents.store.entities.span() {
        contents.backlog.end_sweep();
    } else if contents.store.entities.has(entity) && !contents.is_remote(entity) {
        LogWriter::of(contents, entity).settle();
    }
    true
}

/// Frees a few expired activities, or drops the expiries once nothing is from before their time. Returns false if there
/// is no expiry.
///
/// No sweep is under way, so no post has been dated among the expired activities, and they are the oldest.
fn free_expired(contents: &mut Contents) -> bool {
    /// How many activities are freed together, so that their cache misses overlap.
    const BATCH: usize = 16;
    let Some(expired_before) = contents.backlog.expiries().iter().map(|expiry| expiry.time).max() else {
        return false;
    };
    if contents.store.earliest_time().is_none_or(|earliest| earliest >= expired_before) {
        contents.backlog.clear_expiries();
        return true;
    }
    let expired: SmallVec<[_; BATCH]> = contents.store.some_from_before(expired_before).take(BATCH).collect();
    contents.store.prefetch_for_freeing(&expired);
    for &number in &expired {
        free_activity(contents, number);
    }
    if expired.len() < BATCH {
        contents.store.look_for_oldest();
    }
    true
}

/// Frees one entry that settling has cut from any log. Returns false if there is none.
fn free_cut_entry(contents: &mut Contents) -> bool {
    let Some(holder) = contents.backlog.holder_with_cut_entries() else { return false };
    LogWriter::of(contents, holder).free_one_cut_entry()
}

/// Takes a step in giving back the memory of free slots. Returns false if there is none worth giving back.
///
/// Only the slots at the end of an arena can be given back. So while many are free elsewhere, the activity
/// with the highest number moves into the lowest gap.
fn compact(contents: &mut Contents) -> bool {
    if contents.store.drop_free_end() {
        return true;
    }
    if !contents.store.is_sparse() {
        return false;
    }
    renumber_activity(contents, contents.store.activities.span() - 1);
    true
}

//! Works through the backlog, a short step at a time.

use super::network::Network;
use crate::collections::Place;

/// Free numbers that one step takes off the end of an arena.
const SHED_AT_ONCE: usize = 64;

impl Network {
    /// True while `reclaim_step` has something to do.
    pub fn is_reclaiming(&self) -> bool {
        let Self { backlog, activities, entities, ages, .. } = self;
        backlog.hides_something()
            || backlog.sweep.is_some()
            || activities.has_free_end()
            || entities.has_free_end()
            || ages.has_block_beyond(activities.span())
            || self.is_sparse()
    }

    /// True if its whole backlog can take no more than a few milliseconds.
    pub fn is_small(&self) -> bool {
        self.counters.listed_bytes < 128 << 10 && self.entities.span().max(self.activities.span()) < 8192
    }

    /// Frees one activity or connection, or settles one log. Gives false if nothing was left to do.
    pub fn reclaim_step(&mut self) -> bool {
        // The entity that was forgotten last comes first, so that a small one is gone at once.
        let has_worked =
            self.depart() || self.sweep() || self.free_expired() || self.free_offcut() || self.compact();
        self.tidy();
        has_worked
    }

    pub fn reclaim_all(&mut self) {
        while self.reclaim_step() {}
    }

    /// Ends every write that can remove something. Until then, no entity's number changes its meaning.
    pub(super) fn tidy(&mut self) {
        let has_offcuts = |entity| self.backlog.offcuts.contains_key(&entity);
        self.entities.release_unused(has_offcuts, |entity| self.cache.discard(entity));
    }

    fn depart(&mut self) -> bool {
        let Some(&entity) = self.backlog.departing.last() else { return false };
        let links = self.entities[entity].links();
        if let Some(number) = links.authored.last().or(links.outlived.last()) {
            self.delete(number);
        } else if let Some(owned) = links.owned.last() {
            self.entities.set_owner(owned, None);
        } else if !self.entities[entity].log.is_empty() {
            self.drop_from(entity, Place::default());
        } else if !self.free_offcut_of(entity) && !self.disconnect_one(entity) {
            self.end_departure(entity);
        }
        true
    }

    fn end_departure(&mut self, entity: u32) {
        self.entities.set_owner(entity, None);
        self.entities.set_data(entity, None);
        self.entities.clear_forgotten(entity);
        let backlog = &mut self.backlog;
        for trim in &mut backlog.trims {
            trim.forgotten.remove(entity);
        }
        backlog.departing.pop();
        if backlog.departing.is_empty() {
            backlog.departing = Vec::new();
            backlog.forgotten_at = 0;
        }
    }

    fn sweep(&mut self) -> bool {
        let Some(sweep) = &mut self.backlog.sweep else { return false };
        let entity = sweep.next_entity;
        sweep.next_entity += 1;
        if entity >= self.entities.span() {
            self.backlog.end_sweep();
        } else if self.entities.has(entity) {
            self.settle(entity);
        }
        true
    }

    /// The sweep is over, so the expired activities are the oldest.
    fn free_expired(&mut self) -> bool {
        let Some(floor) = self.backlog.floors.iter().map(|floor| floor.time).max() else { return false };
        if self.ages.earliest_time().is_none_or(|earliest| earliest >= floor) {
            self.backlog.floors.clear();
        } else if let Some(oldest) = self.ages.look_for_oldest(&self.activities)
            && self.activities[oldest].time < floor
        {
            self.delete(oldest);
        }
        true
    }

    fn free_offcut(&mut self) -> bool {
        let Some((&holder, _)) = self.backlog.offcuts.first_key_value() else { return false };
        self.free_offcut_of(holder)
    }

    fn free_offcut_of(&mut self, holder: u32) -> bool {
        let Some(runs) = self.backlog.offcuts.get_mut(&holder) else { return false };
        let number = runs.last_mut().and_then(Vec::pop).expect("no run of offcuts is empty").number();
        runs.pop_if(|run| run.is_empty());
        if runs.is_empty() {
            self.backlog.offcuts.remove(&holder);
            self.entities.note_loss(holder);
        }
        let names_it =
            self.activities.get(number).is_some_and(|found| found.holders().any(|other| other == holder));
        if names_it && self.place_in_log(holder, number).is_err() {
            self.let_go(holder, number);
        }
        true
    }

    /// Once a third of the numbers are free, the highest move into the gaps, so that memory returns wherever
    /// the survivors lie.
    fn is_sparse(&self) -> bool {
        const FEW: usize = if cfg!(test) { 2 } else { 256 };
        self.activities.span() as usize > self.activities.len() * 3 / 2 + FEW
    }

    fn compact(&mut self) -> bool {
        if self.activities.shed(SHED_AT_ONCE)
            || self.entities.shed(SHED_AT_ONCE)
            || self.ages.shed_block(self.activities.span())
        {
            return true;
        }
        if !self.is_sparse() {
            return false;
        }
        let activity = self.take_out(self.activities.span() - 1);
        self.put_in(activity);
        true
    }
}

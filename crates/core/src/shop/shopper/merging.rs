//! Joins one shopper's history to another's, as at a login.

use super::acting::OpenLog;
use super::impressions::{join_impressions, start_again};
use super::log::{EVENT_NUMBERS, Entry};
use super::trials::join_trials;
use super::value::Shopper;
use crate::list::IdList;
use crate::shop::definition::Definition;
use ahash::AHashSet;
use std::cmp::Reverse;

impl Shopper {
    /// Adds all that `other` has done and seen. If both have entered an experiment, this shopper's arm stands.
    pub fn absorb(&mut self, other: &Self, definition: &Definition) {
        // What the other has acted on since this shopper's last event is no longer an item that they ignore.
        let own_last = self.last_event_at().unwrap_or(0);
        let mut acted_on = IdList::default();
        let since =
            OpenLog::of(&other.sections, 0).entries.into_iter().take_while(|entry| entry.time >= own_last);
        since.take(definition.limits.impressions).for_each(|entry| entry.id.spell_into(&mut acted_on));
        start_again(&mut self.sections, &acted_on.iter().collect::<Vec<_>>(), &definition.rest_rules);

        let most_impressions = definition.limits.impressions * definition.rest_rules.len();
        join_impressions(&mut self.sections, &other.sections, most_impressions);
        join_trials(&mut self.sections, &other.trials().collect::<Vec<_>>());
        self.join_logs(other, definition);
    }

    /// Events that the definition no longer has are left behind.
    fn join_logs(&mut self, other: &Self, definition: &Definition) {
        let mut joined = OpenLog { heading: Default::default(), entries: Vec::new() };
        let mut room = [0; EVENT_NUMBERS];
        // Of two entries with the same time, the other shopper's is the newer.
        let logs = [other, self].map(|shopper| OpenLog::of(&shopper.sections, 0));
        for log in &logs {
            let renumber = |name: &&[u8]| {
                let event = definition.require_event(name).ok()?;
                let number = joined.heading.admit(definition.events[event].as_bytes(), &mut Vec::new());
                room[usize::from(number)] = definition.most_items[event];
                Some(number)
            };
            let numbers: Vec<_> = log.heading.events.iter().map(renumber).collect();
            let renumbered = |entry: &Entry<'_>| numbers[usize::from(entry.event)];
            joined.entries.extend(
                log.entries.iter().filter_map(|entry| Some(Entry { event: renumbered(entry)?, ..*entry })),
            );
            joined.heading.visit_start = joined.heading.visit_start.max(log.heading.visit_start);
            joined.heading.horizon = joined.heading.horizon.max(log.heading.horizon);
        }
        joined.entries.sort_by_key(|entry| Reverse(entry.time));
        let mut in_history = AHashSet::new();
        for entry in joined.entries.iter_mut().filter(|entry| !entry.is_hidden) {
            entry.is_hidden = !in_history.insert((entry.event, entry.id));
        }
        let packed = joined.pack(room);
        drop(logs);
        packed.store(&mut self.sections);
    }
}

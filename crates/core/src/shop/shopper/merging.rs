//! Joins one shopper's history to another's, as at a login.

use super::impressions::{join_impressions, start_again};
use super::log::{Entry, Heading};
use super::log_writer::{LogWriter, UNBOUNDED};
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
        let since = other.log().take_while(|entry| entry.time >= own_last);
        since.take(definition.limits.impressions).for_each(|entry| entry.id.spell_into(&mut acted_on));
        start_again(&mut self.sections, &acted_on.iter().collect::<Vec<_>>(), &definition.rest_rules);

        let most_impressions = definition.limits.impressions * definition.rest_rules.len();
        join_impressions(&mut self.sections, &other.sections, most_impressions);
        join_trials(&mut self.sections, &other.trials().collect::<Vec<_>>());
        self.join_logs(other, definition);
    }

    /// The joined log numbers the events as the definition does, and leaves out those that it no longer has.
    fn join_logs(&mut self, other: &Self, definition: &Definition) {
        let mut joined = Heading {
            events: definition.events.iter().map(String::as_bytes).collect(),
            ..Heading::default()
        };
        let mut entries = Vec::new();
        // Of two entries with the same time, the other shopper's is the newer.
        for shopper in [other, self] {
            let heading = Heading::of(&shopper.sections);
            let numbers: Vec<_> = heading.events.iter().map(|name| joined.number_of(name)).collect();
            entries.extend(
                shopper
                    .log()
                    .filter_map(|entry| Some(Entry { event: numbers[usize::from(entry.event)]?, ..entry })),
            );
            joined.visit_start = joined.visit_start.max(heading.visit_start);
            joined.horizon = joined.horizon.max(heading.horizon);
        }
        entries.sort_by_key(|entry| Reverse(entry.time));

        let mut room = UNBOUNDED;
        room[..definition.most_items.len()].copy_from_slice(&definition.most_items);
        let mut writer = LogWriter::new(joined, &[], entries.first().map_or(0, |newest| newest.time), room);
        // Only the newest entry for an item can be in the history, and not even that if it is an undoing.
        let mut seen = AHashSet::new();
        for entry in entries {
            let is_newest = seen.insert((entry.event, entry.id));
            writer.add(Entry { is_hidden: entry.is_hidden || !is_newest, ..entry });
        }
        drop(seen);
        writer.finish().store(&mut self.sections);
    }
}

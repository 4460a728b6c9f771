//! Finds the items of the visit that an event belongs to, which are its seeds.

use super::change::{Effects, MOST_SEEDS_OF_AN_EVENT};
use super::log::{EVENT_NUMBERS, Entry, Heading, read_log};
use crate::list::IdList;
use smallvec::SmallVec;

/// The search for one event's visit.
pub struct Visit<'a, 'h> {
    pub log: &'a [u8],
    pub heading: &'a Heading<'h>,
    /// The time of the event.
    pub time: i64,
    /// The longest pause within a visit.
    pub longest_pause: i64,
}

impl Visit<'_, '_> {
    /// Gives the function that is handed entries in the order of their distance from the event, and tells for each
    /// whether it is still in the visit.
    fn continuation(&self) -> impl FnMut(&Entry) -> bool {
        let mut nearer = self.time;
        move |entry| {
            // The latest visit is known by its start, since the log may have dropped some of its entries.
            let are_in_the_latest = entry.time.min(nearer) >= self.heading.visit_start;
            let pause = std::mem::replace(&mut nearer, entry.time).abs_diff(entry.time);
            are_in_the_latest || pause <= self.longest_pause as u64
        }
    }

    /// Notes the visit's items that are nearest to the event. If the event has arrived late, the later items come
    /// first, since they could not be paired with it when they were tracked. `events` are the shop's.
    pub fn note_items(&self, events: &[String], effects: &mut Effects) {
        let position_of = |name: &&[u8]| events.iter().position(|event| event.as_bytes() == *name);
        let positions: SmallVec<[_; 8]> = self.heading.events.iter().map(position_of).collect();
        let mut room = [MOST_SEEDS_OF_AN_EVENT as u8; EVENT_NUMBERS];
        effects.visit = IdList::with_room_for(2 * MOST_SEEDS_OF_AN_EVENT);
        let mut note = |entry: Entry| {
            let number = usize::from(entry.event);
            if let Some(event) =
                positions[number].filter(|_| entry.is_known && !entry.is_hidden && room[number] > 0)
            {
                room[number] -= 1;
                entry.id.spell_into(&mut effects.visit);
                effects.visit_events.push(event as u8);
            }
        };
        let later: Vec<_> = read_log(self.log).take_while(|entry| entry.time > self.time).collect();
        let earlier = read_log(self.log).skip(later.len());
        later.into_iter().rev().take_while(self.continuation()).for_each(&mut note);
        earlier.take_while(self.continuation()).for_each(note);
    }
}

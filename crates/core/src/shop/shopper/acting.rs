//! Writes an event into a shopper's log, or undoes one, and decides which of its ids count.

use super::change::{Action, Change, Effects, MOST_SEEDS_OF_AN_EVENT};
use super::id::{Id, Positions};
use super::log::{EVENT_NUMBERS, Entry, Heading, read_log, start_of_day, write_log};
use super::sections::{Section, Sections};
use crate::expression::DAY_MILLIS;
use crate::list::IdList;
use smallvec::SmallVec;

/// What the log already has for one id of an event.
#[derive(Clone, Copy, Default)]
struct Precedent {
    /// The same event has been sent before, with the same time.
    is_repeat: bool,
    has_counted_that_day: bool,
    /// The log has a later event of this kind on the item, so this one has arrived late.
    is_overtaken: bool,
}

/// A shopper's log and its heading, unpacked for a change.
pub struct OpenLog<'a> {
    pub heading: Heading<'a>,
    pub entries: Vec<Entry<'a>>,
}

/// The sections that an [`OpenLog`] has been packed into.
pub struct PackedLog {
    heading: Vec<u8>,
    log: Vec<u8>,
}

impl PackedLog {
    pub fn store(self, sections: &mut Sections) {
        sections.set(Section::Heading, &self.heading);
        sections.set(Section::Log, &self.log);
    }
}

impl<'a> OpenLog<'a> {
    /// Unpacks the log, with room for `more` entries.
    pub fn of(sections: &'a Sections, more: usize) -> Self {
        const SHORT_ENTRY_BYTES: usize = 5;
        let log = sections.get(Section::Log);
        let mut entries = Vec::with_capacity(log.len() / SHORT_ENTRY_BYTES + more);
        read_log(log).for_each(|entry| entries.push(entry));
        Self { heading: Heading::read(sections.get(Section::Heading)).unwrap_or_default(), entries }
    }

    /// `room` has the most items of each event, by its number.
    pub fn pack(mut self, room: [usize; EVENT_NUMBERS]) -> PackedLog {
        let log = write_log(&self.entries, room, &mut self.heading);
        PackedLog { heading: self.heading.bytes(), log }
    }

    /// Looks up the precedent of each id, and also counts the events that have counted on the day of `time`.
    fn precedents(
        &self,
        change: &Change,
        ids: &Positions,
        event: u8,
        time: i64,
    ) -> (SmallVec<[Precedent; 4]>, usize) {
        let mut precedents = SmallVec::from_elem(Precedent::default(), change.ids.len());
        let day = start_of_day(time)..start_of_day(time) + DAY_MILLIS;
        let mut counted_that_day = 0;
        for entry in self.entries.iter().take_while(|entry| entry.time >= day.start) {
            let has_counted_that_day = entry.has_counted && day.contains(&entry.time);
            counted_that_day += usize::from(has_counted_that_day);
            if entry.event == event
                && let Some(at) = ids.find(entry.id)
            {
                let precedent: &mut Precedent = &mut precedents[at];
                precedent.is_repeat |= change.is_timed && entry.time == time;
                precedent.has_counted_that_day |= has_counted_that_day;
                precedent.is_overtaken |= entry.time > time;
            }
        }
        (precedents, counted_that_day)
    }

    /// Notes the latest items of the visit that an event at `time` belongs to. `earlier` are the entries up to that time.
    fn note_visit(
        &self,
        earlier: &[Entry],
        time: i64,
        action: &Action,
        events: &[String],
        effects: &mut Effects,
    ) {
        let position_of = |name: &&[u8]| events.iter().position(|event| event.as_bytes() == *name);
        let positions: SmallVec<[_; 8]> = self.heading.events.iter().map(position_of).collect();
        let mut room = [MOST_SEEDS_OF_AN_EVENT; EVENT_NUMBERS];
        effects.visit = IdList::with_room_for(2 * MOST_SEEDS_OF_AN_EVENT);
        let mut later = time;
        for entry in earlier {
            // The latest visit is known by its start, since the log may have dropped some of its entries.
            if entry.time < self.heading.visit_start && later - entry.time > action.visit_millis {
                break;
            }
            later = entry.time;
            let number = usize::from(entry.event);
            if let Some(event) =
                positions[number].filter(|_| entry.is_known && !entry.is_hidden && room[number] > 0)
            {
                room[number] -= 1;
                entry.id.spell_into(&mut effects.visit);
                effects.visit_events.push(event as u8);
            }
        }
    }

    /// Hides the entries of this event on these ids, up to `time`, and gives whether there were any.
    fn hide(&mut self, event: u8, ids: &Positions, time: i64, keeps_uncounted: bool) -> bool {
        let mut has_hidden = false;
        self.entries.retain_mut(|entry| {
            if entry.event != event || entry.is_hidden || entry.time > time || ids.find(entry.id).is_none() {
                return true;
            }
            (entry.is_hidden, has_hidden) = (true, true);
            keeps_uncounted || entry.has_counted
        });
        has_hidden
    }
}

/// Adds an event to the log, and gives the ids that had not been sent before. If the shop's `events` are given, `effects`
/// also gets the items of the visit.
pub fn act<'c>(
    sections: &mut Sections,
    change: &Change<'c>,
    action: &Action,
    events: Option<&[String]>,
    effects: &mut Effects<'c>,
) -> SmallVec<[&'c [u8]; 4]> {
    let mut log = OpenLog::of(sections, change.ids.len());
    let event = log.heading.admit(action.event, &mut log.entries);
    let newest = log.entries.first().map(|entry| entry.time);
    // An event without `AT` is the newest, even if the clock has gone back.
    let time = if change.is_timed { change.time } else { change.time.max(newest.unwrap_or(0)) };
    if newest.is_none_or(|newest| time - newest > action.visit_millis) {
        log.heading.visit_start = time;
    }

    let ids = Positions::of(change.ids.iter().map(|tracked| tracked.id));
    let (precedents, mut counted_that_day) = log.precedents(change, &ids, event, time);
    let (mut fresh, mut added) = (SmallVec::new(), SmallVec::<[Entry; 2]>::new());
    for (tracked, precedent) in
        change.ids.iter().zip(precedents).filter(|(_, precedent)| !precedent.is_repeat)
    {
        let is_within_limits =
            !precedent.has_counted_that_day && counted_that_day < action.daily && time >= log.heading.horizon;
        let has_counted = tracked.is_known && is_within_limits;
        counted_that_day += usize::from(has_counted);
        fresh.push(tracked.id);
        if tracked.is_known {
            effects.known.push((tracked.id, has_counted));
        }
        let (id, is_known) = (Id::new(tracked.id), tracked.is_known);
        added.push(Entry { time, id, event, is_hidden: precedent.is_overtaken, has_counted, is_known });
    }
    if fresh.is_empty() {
        return fresh;
    }

    if let Some(events) = events.filter(|_| effects.counted().next().is_some()) {
        let earlier = &log.entries[log.entries.partition_point(|entry| entry.time > time)..];
        log.note_visit(earlier, time, action, events, effects);
    }
    let replacing: SmallVec<[_; 4]> =
        fresh.iter().zip(&added).filter(|(_, entry)| !entry.is_hidden).map(|(id, _)| *id).collect();
    // A caller who gives no times cannot send an event again, so the entry that this one replaces need not be known.
    log.hide(event, &Positions::of(replacing.into_iter()), time, change.is_timed);
    let place = log.entries.partition_point(|entry| entry.time > time);
    log.entries.splice(place..place, added.into_iter().rev());
    let mut room = [usize::MAX; EVENT_NUMBERS];
    room[usize::from(event)] = action.most_items;
    log.pack(room).store(sections);
    fresh
}

/// Takes the change's ids out of the history of an event, and gives whether any was there. A change with a time leaves
/// later events alone, so that sending it again does no harm.
pub fn undo(sections: &mut Sections, change: &Change, event: &[u8]) -> bool {
    let mut log = OpenLog::of(sections, 0);
    let Some(event) = log.heading.number_of(event) else { return false };
    let ids = Positions::of(change.ids.iter().map(|tracked| tracked.id));
    let has_undone = log.hide(event, &ids, if change.is_timed { change.time } else { i64::MAX }, true);
    if has_undone {
        log.pack([usize::MAX; EVENT_NUMBERS]).store(sections);
    }
    has_undone
}

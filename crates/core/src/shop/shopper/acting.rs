//! Writes an event into a shopper's log, or undoes one, and decides which of its ids count.

use super::change::{Action, Change, Effects, MOST_SEEDS_OF_AN_EVENT};
use super::id::{Id, Positions};
use super::log::{EVENT_NUMBERS, Entry, Heading, read_log, start_of_day};
use super::log_writer::{Edit, LogWriter, UNBOUNDED};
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

/// Gives an event's number in the log, which it gets now if it has none. If all numbers are taken, the event that has gone
/// longest without an entry loses its number and its entries.
fn number_of_event(sections: &mut Sections, event: &[u8]) -> u8 {
    let (mut heading, log) = (Heading::of(sections), sections.get(Section::Log));
    if let Some(number) = heading.number_of(event) {
        return number;
    }
    if heading.events.len() < EVENT_NUMBERS {
        heading.events.push(event);
        let (number, bytes) = (heading.events.len() as u8 - 1, heading.bytes());
        drop(heading);
        sections.set(Section::Heading, &bytes);
        return number;
    }
    let last_use = |&number: &u8| read_log(log).find(|entry| entry.event == number).map(|entry| entry.time);
    let idlest = (0..EVENT_NUMBERS as u8).min_by_key(last_use).unwrap_or(0);
    heading.events[usize::from(idlest)] = event;
    let mut writer = LogWriter::new(heading, log, newest_time(log).unwrap_or(0), UNBOUNDED);
    writer.copy_old(&[], |entry| if entry.event == idlest { Edit::Drop } else { Edit::Keep });
    writer.finish().store(sections);
    idlest
}

fn newest_time(log: &[u8]) -> Option<i64> {
    read_log(log).next().map(|entry| entry.time)
}

/// Looks up the precedent of each of the change's ids, and also counts the events that have counted on the day of `time`.
fn precedents(
    log: &[u8],
    change: &Change,
    ids: &Positions,
    event: u8,
    time: i64,
) -> (SmallVec<[Precedent; 4]>, usize) {
    let mut precedents = SmallVec::from_elem(Precedent::default(), change.ids.len());
    let day = start_of_day(time)..start_of_day(time) + DAY_MILLIS;
    let mut counted_that_day = 0;
    for entry in read_log(log).take_while(|entry| entry.time >= day.start) {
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

/// Notes the latest items of the visit that an event at `time` belongs to. `events` are the shop's.
fn note_visit(
    log: &[u8],
    heading: &Heading,
    time: i64,
    action: &Action,
    events: &[String],
    effects: &mut Effects,
) {
    let position_of = |name: &&[u8]| events.iter().position(|event| event.as_bytes() == *name);
    let positions: SmallVec<[_; 8]> = heading.events.iter().map(position_of).collect();
    let mut room = [MOST_SEEDS_OF_AN_EVENT; EVENT_NUMBERS];
    effects.visit = IdList::with_room_for(2 * MOST_SEEDS_OF_AN_EVENT);
    let mut later = time;
    for entry in read_log(log).filter(|entry| entry.time <= time) {
        // The latest visit is known by its start, since the log may have dropped some of its entries.
        if entry.time < heading.visit_start && later - entry.time > action.visit_millis {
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

/// Adds an event to the log, and gives the ids that had not been sent before. If the shop's `events` are given, `effects`
/// also gets the items of the visit.
pub fn act<'c>(
    sections: &mut Sections,
    change: &Change<'c>,
    action: &Action,
    events: Option<&[String]>,
    effects: &mut Effects<'c>,
) -> SmallVec<[&'c [u8]; 4]> {
    let mut fresh = SmallVec::new();
    if change.ids.is_empty() {
        return fresh;
    }
    let event = number_of_event(sections, action.event);
    let (mut heading, log) = (Heading::of(sections), sections.get(Section::Log));
    let newest = newest_time(log);
    // An event without `AT` is the newest, even if the clock has gone back.
    let time = if change.is_timed { change.time } else { change.time.max(newest.unwrap_or(0)) };
    if newest.is_none_or(|newest| time - newest > action.visit_millis) {
        heading.visit_start = time;
    }

    let ids = Positions::of(change.ids.iter().map(|tracked| tracked.id));
    let (precedents, mut counted_that_day) = precedents(log, change, &ids, event, time);
    let mut added = SmallVec::<[Entry; 2]>::new();
    for (tracked, precedent) in
        change.ids.iter().zip(&precedents).filter(|(_, precedent)| !precedent.is_repeat)
    {
        let is_within_limits =
            !precedent.has_counted_that_day && counted_that_day < action.daily && time >= heading.horizon;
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
        note_visit(log, &heading, time, action, events, effects);
    }

    let mut room = UNBOUNDED;
    room[usize::from(event)] = action.most_items;
    let mut writer = LogWriter::new(heading, log, time.max(newest.unwrap_or(0)), room);
    let replaces = |at: usize| !precedents[at].is_repeat && !precedents[at].is_overtaken;
    writer.copy_old(&added, |entry| {
        if entry.event != event || entry.is_hidden || !ids.find(entry.id).is_some_and(replaces) {
            Edit::Keep
        } else if change.is_timed || entry.has_counted {
            Edit::Hide
        } else {
            // A caller who gives no times cannot send an event again, so the replaced entry need not be known.
            Edit::Drop
        }
    });
    writer.finish().store(sections);
    fresh
}

/// Takes the change's ids out of the history of an event, and gives whether any was there. A change with a time leaves
/// later events alone, so that sending it again does no harm.
pub fn undo(sections: &mut Sections, change: &Change, event: &[u8]) -> bool {
    let (heading, log) = (Heading::of(sections), sections.get(Section::Log));
    let (event, ids) = (heading.number_of(event), Positions::of(change.ids.iter().map(|tracked| tracked.id)));
    let is_undone = |entry: &Entry| {
        let is_in_time = !change.is_timed || entry.time <= change.time;
        Some(entry.event) == event && !entry.is_hidden && is_in_time && ids.find(entry.id).is_some()
    };
    if !read_log(log).any(|entry| is_undone(&entry)) {
        return false;
    }
    let mut writer = LogWriter::new(heading, log, newest_time(log).unwrap_or(0), UNBOUNDED);
    writer.copy_old(&[], |entry| if is_undone(entry) { Edit::Hide } else { Edit::Keep });
    writer.finish().store(sections);
    true
}

//! Writes an event into a shopper's log, or undoes one, and decides which of its ids count.

use super::change::{Action, Change, Effects, Happening};
use super::id::{Id, Positions};
use super::log::{EVENT_NUMBERS, Entry, Heading, read_log, start_of_day};
use super::log_writer::{LogWriter, Standing, UNBOUNDED, WrittenLog};
use super::sections::{Section, Sections};
use super::visit::Visit;
use crate::expression::DAY_MILLIS;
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

/// Gives an event's number in the log, which it gets now if it has none. If all numbers are taken, the event that has
/// gone longest without an entry loses its number and its entries.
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
    writer.copy_old(&[], |entry| if entry.event == idlest { Standing::Dropped } else { Standing::of(entry) });
    writer.finish().store(sections);
    idlest
}

fn newest_time(log: &[u8]) -> Option<i64> {
    read_log(log).next().map(|entry| entry.time)
}

/// A change on its way into the log, with what the log already says of it.
struct Arrival<'a> {
    log: &'a [u8],
    heading: Heading<'a>,
    /// The number of the change's event.
    event: u8,
    time: i64,
    /// The time of the log's newest entry, once the change is in it.
    newest: i64,
    ids: Positions<'a>,
    /// The precedent of each of the change's ids.
    precedents: SmallVec<[Precedent; 4]>,
    /// How many events have counted on the day of `time`.
    counted_that_day: usize,
}

impl<'a> Arrival<'a> {
    #[inline]
    fn of(sections: &'a Sections, change: &'a Change, action: &Action, event: u8) -> Self {
        let (mut heading, log) = (Heading::of(sections), sections.get(Section::Log));
        let newest = newest_time(log);
        let time = match (&change.happening, newest) {
            (_, None) => change.time,
            _ if change.is_timed => change.time,
            // An undoing without `AT` concerns what has arrived so far, and says nothing of later times.
            (Happening::Undo(_), Some(newest)) => newest,
            // Any other event without `AT` is the newest, even if the clock has gone back.
            (_, Some(newest)) => change.time.max(newest),
        };
        if newest.is_none_or(|newest| time - newest > action.visit_millis) {
            heading.visit_start = time;
        }

        let ids = Positions::of(change.ids.iter().map(|tracked| tracked.id));
        let mut precedents = SmallVec::from_elem(Precedent::default(), change.ids.len());
        let (day, mut counted_that_day) = (start_of_day(time)..start_of_day(time) + DAY_MILLIS, 0);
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
        Self {
            log,
            heading,
            event,
            time,
            newest: time.max(newest.unwrap_or(0)),
            ids,
            precedents,
            counted_that_day,
        }
    }

    /// Writes the log with the `added` entries. It hides the history's entry for each of the change's ids whose
    /// precedent `is_replaced`.
    #[inline]
    fn write(
        self,
        added: &[Entry],
        most_items: usize,
        is_replaced: impl Fn(Precedent) -> bool,
    ) -> WrittenLog {
        let Self { log, heading, event, newest, ids, precedents, .. } = self;
        let mut room = UNBOUNDED;
        room[usize::from(event)] = most_items;
        let mut writer = LogWriter::new(heading, log, newest, room);
        writer.copy_old(added, |entry| {
            let is_hidden =
                entry.event == event && ids.find(entry.id).is_some_and(|at| is_replaced(precedents[at]));
            if is_hidden { Standing::Hidden } else { Standing::of(entry) }
        });
        writer.finish()
    }
}

/// Adds an event to the log, and gives the ids that had not been sent before. If the shop's `events` are given,
/// `effects` also gets the items of the visit.
pub fn act<'c>(
    sections: &mut Sections,
    change: &Change<'c>,
    action: &Action,
    events: Option<&[String]>,
    effects: &mut Effects<'c>,
) -> SmallVec<[&'c [u8]; 4]> {
    let event = number_of_event(sections, action.event);
    let arrival = Arrival::of(sections, change, action, event);
    let Arrival { time, mut counted_that_day, .. } = arrival;
    let (mut fresh, mut added) = (SmallVec::new(), SmallVec::<[Entry; 2]>::new());
    for (tracked, precedent) in change.ids.iter().zip(&arrival.precedents) {
        if precedent.is_repeat {
            continue;
        }
        let is_within_limits = !precedent.has_counted_that_day
            && counted_that_day < action.daily
            && time >= arrival.heading.horizon;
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
        let Arrival { log, heading, .. } = &arrival;
        Visit { log, heading, time, longest_pause: action.visit_millis }.note_items(events, effects);
    }
    let is_replaced = |precedent: Precedent| !precedent.is_repeat && !precedent.is_overtaken;
    arrival.write(&added, action.most_items, is_replaced).store(sections);
    fresh
}

/// Takes the change's ids out of the history of an event, and gives whether that changed the log.
///
/// It leaves later events alone, so that sending it again does no harm. It also leaves a hidden entry for each id, so
/// that an earlier event which arrives after it does not bring the item back, and neither does a merge.
pub fn undo(sections: &mut Sections, change: &Change, action: &Action) -> bool {
    let event = number_of_event(sections, action.event);
    let arrival = Arrival::of(sections, change, action, event);
    let mut added = Vec::new();
    for (tracked, precedent) in change.ids.iter().zip(&arrival.precedents) {
        if !precedent.is_repeat && !precedent.is_overtaken {
            let (time, id) = (arrival.time, Id::new(tracked.id));
            added.push(Entry { time, id, event, is_hidden: true, has_counted: false, is_known: false });
        }
    }
    let is_undone = |entry: Entry| {
        entry.event == event
            && !entry.is_hidden
            && arrival.ids.find(entry.id).is_some_and(|at| !arrival.precedents[at].is_overtaken)
    };
    if added.is_empty() && !read_log(arrival.log).any(is_undone) {
        return false;
    }
    arrival.write(&added, action.most_items, |precedent| !precedent.is_overtaken).store(sections);
    true
}

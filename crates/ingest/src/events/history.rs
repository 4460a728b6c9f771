//! The result of reading a file of events, in which sessions and items are numbered so that an event takes little
//! memory.

use super::kinds::KindCount;
use std::time::Duration;

/// One view of an item, or a purchase or the like, in a session.
#[derive(Clone, Copy)]
pub struct Event {
    /// The session, as an index into [`History::sessions`].
    pub session: u32,
    /// The item, as an index into [`History::items`].
    pub item: u32,
    /// The kind, as an index into [`History::kinds`]. It is 0 if the file has no kinds.
    pub kind: u32,
    /// The time of the event, in Unix microseconds. It is 0 if the file has no times.
    pub unix_micros: i64,
}

/// An account of the lines that could not be read as events.
#[derive(Default)]
pub struct BadLines {
    pub count: usize,
    /// Messages about the first few bad lines, each with the line's number and its fault.
    pub quoted: Vec<String>,
}

/// All the events of one file, with the ids of their sessions and items.
#[derive(Default)]
pub struct History {
    /// The events, sorted by time. Events with the same time keep the file's order.
    pub events: Vec<Event>,
    /// The id of each session. The parts of a session that has been split at its pauses all have its id.
    pub sessions: Vec<Box<[u8]>>,
    /// The distinct ids of the items, in the order in which the file first has them.
    pub items: Vec<Box<[u8]>>,
    /// The kinds of event that the file has, including those that were left out.
    pub kinds: Vec<KindCount>,
    /// The names or numbers of the columns that were read: the session's, the item's, and then any of the time.
    pub columns: Vec<String>,
    /// The column of the user, if a session is known only by its own id together with the user's.
    pub user_column: Option<String>,
    pub kind_column: Option<String>,
    /// Whether the session's column is named as one of sessions or orders, and not as one of users or not at all.
    pub has_named_sessions: bool,
    /// Whether the times tell how far apart the events are, and not only their order.
    pub has_exact_times: bool,
    /// How many events were left out because they have no item, as a view of the home page has none.
    pub without_item: usize,
    pub bad_lines: BadLines,
}

impl History {
    pub fn has_times(&self) -> bool {
        self.columns.len() > 2
    }

    /// Returns how much an event teaches.
    pub fn weight_of(&self, event: &Event) -> f64 {
        self.kinds.get(event.kind as usize).map_or(1.0, |kind| kind.weight)
    }

    /// Returns how many sessions have a pause of more than `gap` between two of their events.
    pub fn sessions_with_a_pause(&self, gap: Duration) -> usize {
        let mut has_paused = vec![false; self.sessions.len()];
        let mut is_after_a_pause = pause_finder(self.sessions.len(), gap);
        self.events.iter().for_each(|event| has_paused[event.session as usize] |= is_after_a_pause(event));
        has_paused.into_iter().filter(|&has_paused| has_paused).count()
    }

    /// Starts a new session wherever more than `gap` has passed since the last event of one.
    pub fn split_at_pauses(&mut self, gap: Duration) {
        let mut latest_parts: Vec<u32> = (0..).take(self.sessions.len()).collect();
        let mut is_after_a_pause = pause_finder(self.sessions.len(), gap);
        for event in &mut self.events {
            let part = &mut latest_parts[event.session as usize];
            if is_after_a_pause(event) {
                *part = self.sessions.len() as u32;
                self.sessions.push(self.sessions[event.session as usize].clone());
            }
            event.session = *part;
        }
    }
}

/// Returns a function that must be given the events in order, and tells whether each comes more than `gap` after the one
/// before it in its session.
fn pause_finder(sessions: usize, gap: Duration) -> impl FnMut(&Event) -> bool {
    let mut last_times = vec![None; sessions];
    move |event| {
        let last_time = last_times[event.session as usize].replace(event.unix_micros);
        last_time.is_some_and(|last_time: i64| (event.unix_micros - last_time) as u128 > gap.as_micros())
    }
}

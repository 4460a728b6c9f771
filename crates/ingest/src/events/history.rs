//! The result of reading a file of events, in which sessions and items are numbered so that an event takes little
//! memory.

use ahash::AHashMap;

/// One view of an item, or a purchase or the like, in a session.
#[derive(Clone, Copy)]
pub struct Event {
    /// The session, as an index into [`History::sessions`].
    pub session: u32,
    /// The item, as an index into [`History::items`].
    pub item: u32,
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
pub struct History {
    /// The events, sorted by time. Events with the same time keep the file's order.
    pub events: Vec<Event>,
    /// The distinct ids of the sessions, in the order in which the file first has them.
    pub sessions: Vec<Box<[u8]>>,
    /// The distinct ids of the items, in the order in which the file first has them.
    pub items: Vec<Box<[u8]>>,
    /// The names or numbers of the columns that were read: the session's, the item's, and the time's if there is one.
    pub columns: Vec<String>,
    pub bad_lines: BadLines,
}

impl History {
    pub fn has_times(&self) -> bool {
        self.columns.len() == 3
    }
}

/// A table that gives each distinct id a number, counting from 0 in the order in which the ids first come.
#[derive(Default)]
pub struct Numbering(AHashMap<Box<[u8]>, u32>);

impl Numbering {
    /// Returns the id's number, and gives it the next free one if the id is new.
    pub fn number_of(&mut self, id: &[u8]) -> u32 {
        if let Some(&number) = self.0.get(id) {
            return number;
        }
        let number = self.0.len() as u32;
        self.0.insert(id.into(), number);
        number
    }

    /// Returns all the ids, each at the index that is its number.
    pub fn into_ids(self) -> Vec<Box<[u8]>> {
        let mut ids = vec![Box::default(); self.0.len()];
        for (id, number) in self.0 {
            ids[number as usize] = id;
        }
        ids
    }
}

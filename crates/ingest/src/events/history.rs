//! What a file of events has given.

use ahash::AHashMap;

#[derive(Clone, Copy)]
pub struct Event {
    /// Places in the history's `sessions` and `items`.
    pub session: u32,
    pub item: u32,
    /// 0 if the file has no times.
    pub unix_micros: i64,
}

#[derive(Default)]
pub struct BadLines {
    pub count: usize,
    /// The first few, each with its number and its fault.
    pub quoted: Vec<String>,
}

pub struct History {
    /// By time. Those of one time keep the file's order.
    pub events: Vec<Event>,
    pub sessions: Vec<Box<[u8]>>,
    pub items: Vec<Box<[u8]>>,
    /// The names or numbers of the columns that were read: session, item, and time if there is one.
    pub columns: Vec<String>,
    pub bad_lines: BadLines,
}

impl History {
    pub fn has_times(&self) -> bool {
        self.columns.len() == 3
    }
}

/// Numbers ids in the order in which they first come.
#[derive(Default)]
pub struct Numbering(AHashMap<Box<[u8]>, u32>);

impl Numbering {
    pub fn number_of(&mut self, id: &[u8]) -> u32 {
        if let Some(&number) = self.0.get(id) {
            return number;
        }
        let number = self.0.len() as u32;
        self.0.insert(id.into(), number);
        number
    }

    pub fn into_ids(self) -> Vec<Box<[u8]>> {
        let mut ids = vec![Box::default(); self.0.len()];
        for (id, number) in self.0 {
            ids[number as usize] = id;
        }
        ids
    }
}

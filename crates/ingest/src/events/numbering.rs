//! Numbers the sessions, items and kinds of a file of events.

use ahash::AHashMap;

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

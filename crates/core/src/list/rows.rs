//! Anything that has a row for an id, and so can serve `OF` and seeds.

use super::ranked_list::{End, ReadList, go_on_if};
use super::short_id::QuickId;
use reco_base::error::Result;

/// In bytes, for the ids of rows and of their entries.
pub const LONGEST_ID: usize = 512;

/// The first entries of a row.
#[derive(Default)]
pub struct RowHead<'a> {
    pub ids: Vec<QuickId<'a>>,
    /// One for each id, or none if the row has no scores.
    pub scores: Vec<f64>,
}

/// It is given the place of an id among those asked for, and the head of that id's row.
pub type ReadHead<'r> = &'r mut dyn FnMut(usize, &RowHead) -> Result<()>;

pub trait Rows {
    /// Lends the row of this id to `read`. Gives false if there is none.
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool>;

    /// False if the ids that pick rows are users', which may equal an item's by chance.
    fn is_keyed_by_items(&self) -> bool {
        true
    }

    /// Lends the first `depth` entries of each row in turn, passing over ids that have none. `depth` is
    /// at least 1. An index overrides this only to be faster.
    fn read_heads(&self, ids: &[&[u8]], depth: usize, read: ReadHead) -> Result<()> {
        for (place, id) in ids.iter().enumerate() {
            self.read_row(id, &mut |row| {
                let mut entries = Vec::new();
                row.scan(End::Top, 0, &mut |entry| {
                    entries.push(entry);
                    go_on_if(entries.len() < depth)
                })?;
                let ids = entries.iter().map(|entry| QuickId::new(&entry.id)).collect();
                let scores = entries.iter().filter_map(|entry| entry.score.first_column()).collect();
                read(place, &RowHead { ids, scores })
            })?;
        }
        Ok(())
    }
}

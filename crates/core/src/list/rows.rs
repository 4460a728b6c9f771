//! The trait through which `OF` and seeds read the rows of an index, whether it is loaded or live.

use super::ranked_list::{End, ReadList, go_on_if};
use super::short_id::QuickId;
use reco_base::error::{Result, fail, quoted};

/// The most bytes in the id of a row or of an entry.
pub const LONGEST_ID: usize = 512;

/// The first entries of a row, in the form in which a blend adds them up.
#[derive(Default)]
pub struct RowHead<'a> {
    pub ids: Vec<QuickId<'a>>,
    /// One score for each id, or empty if the row has no scores.
    pub scores: Vec<f64>,
}

/// A function to which [`Rows::read_heads`] lends each row's first entries. Its first argument is the position of the
/// row's id among the ids that were asked for.
pub type ReadHead<'r> = &'r mut dyn FnMut(usize, &RowHead) -> Result<()>;

/// An index of either kind: something that has a ranked list, a *row*, for each of many ids.
pub trait Rows {
    /// Lends the row of this id to `read`. Gives false, without calling `read`, if there is no such row.
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool>;

    /// Whether the ids that pick rows are items. If they are users, a seed can equal an item's id by chance, and must
    /// not be dropped from a page for that.
    fn is_keyed_by_items(&self) -> bool {
        true
    }

    /// Whether the index leaves this id out of all its rows. Such a seed must not come back as an item either.
    fn blocks(&self, _id: &[u8]) -> bool {
        false
    }

    /// Lends `read` the first `depth` entries of each id's row, in the order of `ids`. An id without a row is passed
    /// over. `depth` is at least 1. An index overrides this only to be faster.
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

/// Fails for an id that is empty or too long to be stored.
#[inline]
pub fn require_valid_id(id: &[u8]) -> Result<()> {
    if !(1..=LONGEST_ID).contains(&id.len()) {
        fail!("an id must have 1 to {LONGEST_ID} bytes, and {} has {}", quoted(id), id.len());
    }
    Ok(())
}

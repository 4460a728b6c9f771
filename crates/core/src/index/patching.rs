//! Lays a patch over a version: works out what that changes, and keeps the version's layers few.
//!
//! Each patch is a small table, which a read looks at before the tables below it. As in a log-structured store, a new
//! patch is merged with the newest ones for as long as the next is at most twice the size of the result. So the sizes
//! more than double from each layer to the one below, and a row is copied only a few times in a thousand patches:
//!
//! ```text
//! sizes before    100,000   900   40   10       a patch of 12
//! sizes after     100,000   900   62            the table of the full load is never merged
//! ```

use super::change::Change;
use super::counts::Counts;
use super::interner::Interner;
use super::layer::Layer;
use super::row::{Row, RowWriter};
use super::table::{MOST_SEGMENTS, SEGMENT_BYTES, Table};
use super::view::{View, ViewRow};
use crate::budget::{Budget, rounded_up};
use crate::list::IdList;
use reco_base::error::{Result, fail};

/// A patch is merged with one of fewer bytes than this, however small it is itself. Copying so few costs next to
/// nothing.
const BYTES_ALWAYS_MERGED: usize = 4 << 10;

/// The result of laying a patch over a version.
pub struct Patched {
    /// The new version's top layer: the patch, merged with any of the patches before it.
    pub layer: Layer,
    /// How many of the old version's patches stay below `layer`. They are its oldest.
    pub kept_patches: usize,
    /// The counts of the new version.
    pub counts: Counts,
    pub change: Change,
    /// How many of this node's rows the patch adds, changes or removes.
    pub changed_rows: usize,
    /// The ids of all the patch's rows and removals.
    pub row_ids: IdList,
}

impl View {
    /// Works out the version that results from replacing rows of this one with those of `patch`. It takes time and
    /// memory in proportion to the patches, and not to the version.
    pub fn patched(&self, patch: Table, budget: &Budget) -> Result<Patched> {
        let patch = Self::from(patch);
        let mut counts = self.counts.plus(patch.counts);
        let mut change = Change { compared: self.counts.first_places as u64, lost: 0 };
        let mut changed_rows = 0;
        let _claim = budget.claim(rounded_up(4 * patch.base().table.content_bytes()))?;
        let row_ids: IdList = patch.base().row_ids().collect();
        for (id, old) in self.rows_with_ids(&row_ids) {
            let new = patch.row(id);
            if let Some(old) = &old {
                counts = counts.minus(old.counts());
                change.lost += old.change_to(&patch).lost;
            }
            changed_rows += usize::from(match (old, new) {
                (Some(old), Some(new)) => !old.has_entries_of(&new),
                _ => old.or(new).is_some_and(|row| row.len() > 0),
            });
        }
        let (layer, kept_patches) = self.merged_with(patch.base().clone(), budget)?;
        layer.table.prepare_as_patch();
        let below = self.layers.iter().take(1 + kept_patches);
        if below.chain([&layer]).map(|layer| layer.table.segments.len()).sum::<usize>() > MOST_SEGMENTS {
            fail!("the packed index would be larger than 16 GiB");
        }
        Ok(Patched { layer, kept_patches, counts, change, changed_rows, row_ids })
    }

    /// Merges a new patch with as many of this version's newest patches as is due. Gives the result, and the number of
    /// patches that stay as they are.
    fn merged_with(&self, patch: Layer, budget: &Budget) -> Result<(Layer, usize)> {
        let (mut kept, mut bytes) = (self.patches().len(), patch.table.content_bytes());
        while let Some(below) = self.patches()[..kept].last()
            && below.table.content_bytes() <= (2 * bytes).max(BYTES_ALWAYS_MERGED)
        {
            bytes += below.table.content_bytes();
            kept -= 1;
        }
        if kept == self.patches().len() {
            return Ok((patch, kept));
        }
        let below = Self { layers: self.layers[..=kept].into(), ..self.clone() };
        let newest_first: Vec<_> = [&patch].into_iter().chain(self.patches()[kept..].iter().rev()).collect();
        Ok((merge(&newest_first, &below, budget)?.into(), kept))
    }

    /// The ids of the rows in which another version of the same full load differs from this one.
    pub fn rows_patched_otherwise(&self, other: &Self) -> IdList {
        let pairs = self.patches().iter().zip(other.patches());
        let shared = pairs.take_while(|(ours, theirs)| std::ptr::eq(&*ours.table, &*theirs.table)).count();
        let unshared: Vec<_> = self.patches()[shared..].iter().chain(&other.patches()[shared..]).collect();
        let differs = |id: &&[u8]| match (self.row(id), other.row(id)) {
            (Some(ours), Some(theirs)) => !ours.has_entries_of(&theirs),
            (ours, theirs) => ours.or(theirs).is_some(),
        };
        (0..unshared.len())
            .flat_map(|at| uncovered_rows(&unshared, at))
            .map(|row| row.id)
            .filter(differs)
            .collect()
    }

    /// Whether the version's rows have scores, as far as its first rows show. `None` if those differ, or there are
    /// none.
    pub fn is_scored(&self) -> Option<bool> {
        const ROWS_SAMPLED: usize = 100;
        let is_scored = |row: ViewRow| row.score(0).is_some();
        let mut rows = self.rows().filter(|row| row.len() > 0).take(ROWS_SAMPLED).map(is_scored);
        let first = rows.next()?;
        rows.all(|other| other == first).then_some(first)
    }
}

/// The rows and removals of the layer with the index `at`, without those that an earlier one of `layers` also has.
fn uncovered_rows<'a>(layers: &'a [&'a Layer], at: usize) -> impl Iterator<Item = Row<'a>> {
    layers[at].rows().filter(move |row| !layers[..at].iter().any(|earlier| earlier.has(row.id)))
}

/// Makes one table of several patches. A removal is kept only if `below` has a row for it to hide.
fn merge(newest_first: &[&Layer], below: &View, budget: &Budget) -> Result<Table> {
    let (mut merged, mut interner) = (Table::default(), Interner::default());
    let (mut writer, mut numbers, mut scores) = (RowWriter::default(), Vec::new(), Vec::new());
    let mut count = 0;
    for (at, Layer { table, .. }) in newest_first.iter().enumerate() {
        let ids = table.dictionary.len();
        // An entry's number can take up to twice the bits in the larger dictionary.
        let most_bytes =
            interner.most_growth(ids, table.dictionary.bytes()) + 8 * ids + 3 * table.content_bytes();
        let _claim = budget.claim(rounded_up(most_bytes + SEGMENT_BYTES))?;
        let mut new_numbers = vec![None; ids];
        for row in
            uncovered_rows(newest_first, at).filter(|row| !row.is_removal() || below.row(row.id).is_some())
        {
            count += 1;
            if row.len == 0 {
                merged.append(&row)?;
                continue;
            }
            for number in row.numbers(row.len) {
                let id = table.id(number);
                numbers.push(match new_numbers[number] {
                    Some(known) => known,
                    None => *new_numbers[number].insert(interner.intern(interner.tag(id), id)?),
                });
            }
            row.put_scores(row.len, &mut scores);
            writer.put(row.id, &numbers, &scores);
            merged.append(&Row::read(&writer.out)?)?;
            writer.out.clear();
            numbers.clear();
            scores.clear();
        }
    }
    let _claim = budget.claim(merged.most_bytes_of_a_copy(count))?;
    merged.hash_rows(count);
    merged.seal(interner.dictionary, below.quotes_all());
    Ok(merged)
}

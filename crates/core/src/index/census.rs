//! Counts the distinct ids that a table's entries use, for a load's report.

use super::table::Table;

/// The numbers of distinct ids among the entries of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IdCounts {
    pub all: usize,
    /// How many of the distinct ids are written as JSON strings, and not as numbers.
    pub text: usize,
}

impl Table {
    /// Counts the distinct ids of the entries by going through every row. The dictionary alone would give too many,
    /// since it also has the ids of lines that were replaced and of entries that were cut.
    pub fn count_ids(&self) -> IdCounts {
        let mut is_used = vec![false; self.dictionary.len()];
        for row in self.rows() {
            for at in 0..row.len {
                is_used[row.number(at)] = true;
            }
        }
        self.count_ids_where(|number| is_used[number])
    }

    /// Counts the dictionary's ids for whose numbers `is_used` is true.
    pub(super) fn count_ids_where(&self, is_used: impl Fn(usize) -> bool) -> IdCounts {
        let mut counts = IdCounts::default();
        for number in (0..self.dictionary.len()).filter(|&number| is_used(number)) {
            counts.all += 1;
            counts.text += usize::from(self.is_quoted(number));
        }
        counts
    }
}

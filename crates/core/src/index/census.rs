//! Counts of the distinct ids in a table's rows.

use super::table::Table;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IdCounts {
    pub all: usize,
    /// Those that are written as JSON strings.
    pub text: usize,
}

impl Table {
    /// The dictionary can have more: the ids of lines that were replaced, and of entries that were cut.
    pub fn count_ids(&self) -> IdCounts {
        let mut is_used = vec![false; self.dictionary.len()];
        for row in self.rows() {
            for at in 0..row.len {
                is_used[row.number(at)] = true;
            }
        }
        self.count_ids_where(|number| is_used[number])
    }

    pub(super) fn count_ids_where(&self, is_used: impl Fn(usize) -> bool) -> IdCounts {
        let mut counts = IdCounts::default();
        for number in (0..self.dictionary.len()).filter(|&number| is_used(number)) {
            counts.all += 1;
            counts.text += usize::from(self.is_quoted(number));
        }
        counts
    }
}

//! Counts the distinct ids that a table's or a version's entries use, for a report.

use super::row::Row;
use super::table::Table;
use super::view::View;
use ahash::AHashSet;

/// The numbers of distinct ids among the entries of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IdCounts {
    pub all: usize,
    /// How many of the distinct ids are written as JSON strings, and not as numbers.
    pub text: usize,
}

impl View {
    /// Counts the distinct ids of the entries by going through every row.
    pub fn count_ids(&self) -> IdCounts {
        let mut counts = IdCounts::default();
        // The ids that a newer layer has been found to use. The last layer is the large one, and adds none.
        let mut counted = AHashSet::new();
        for (level, layer) in self.layers.iter().enumerate().rev() {
            let table = &*layer.table;
            let mut is_used = table.used_numbers(layer.rows().filter(|row| !self.is_replaced(level, row.id)));
            for (number, is_used) in is_used.iter_mut().enumerate().filter(|(_, is_used)| **is_used) {
                let id = table.id(number);
                *is_used = if level > 0 { counted.insert(id) } else { !counted.contains(id) };
            }
            let of_layer = table.count_ids_where(|number| is_used[number]);
            counts = IdCounts { all: counts.all + of_layer.all, text: counts.text + of_layer.text };
        }
        counts
    }
}

impl Table {
    /// Counts the distinct ids of the entries by going through every row. The dictionary alone would give too many,
    /// since it also has the ids of lines that were replaced and of entries that were cut.
    pub(super) fn count_ids(&self) -> IdCounts {
        let is_used = self.used_numbers(self.rows());
        self.count_ids_where(|number| is_used[number])
    }

    /// Tells for each number of the dictionary whether one of these rows has it.
    fn used_numbers<'a>(&self, rows: impl Iterator<Item = Row<'a>>) -> Vec<bool> {
        let mut is_used = vec![false; self.dictionary.len()];
        rows.for_each(|row| row.numbers(row.len).for_each(|number| is_used[number] = true));
        is_used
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

//! Finds the rows that hold given ids, so that a block rewrites only their row keys.

use super::layer::Layer;
use super::row::Row;
use super::view::View;
use crate::host::giving_way;
use crate::list::{Blocked, IdList};
use rayon::prelude::*;

impl View {
    /// The ids of the rows that have one of `ids` among their entries, blocked or not. It runs on the threads of the
    /// current rayon pool, and compares dictionary numbers, so it reads no entry's text.
    pub fn rows_holding(&self, ids: &Blocked) -> IdList {
        let mut found = IdList::default();
        for (level, layer) in self.layers.iter().enumerate() {
            let rows = rows_of_layer_holding(layer, ids);
            rows.into_iter().filter(|id| !self.is_replaced(level, id)).for_each(|id| found.push(id));
        }
        found
    }
}

fn rows_of_layer_holding<'a>(layer: &'a Layer, ids: &Blocked) -> Vec<&'a [u8]> {
    let dictionary = &layer.table.dictionary;
    let is_wanted: Vec<_> =
        giving_way(0..dictionary.len()).map(|number| ids.has(dictionary.quick_id(number))).collect();
    if !is_wanted.contains(&true) {
        return Vec::new();
    }
    // Unlike `any`, a fold has no branch for each entry.
    let holds_one = |row: &Row| row.numbers(row.len).fold(false, |holds, number| holds | is_wanted[number]);
    let of_segment = |segment| layer.rows_of_segment(segment).filter(holds_one).map(|row| row.id);
    (0..layer.table.segments.len()).into_par_iter().flat_map_iter(of_segment).collect()
}

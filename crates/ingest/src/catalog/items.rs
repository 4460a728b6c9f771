//! Sorts the ids of a product file, and finds the rows that are about the same item.

use rayon::prelude::*;
use reco_core::catalog::Ids;
use reco_core::host::giving_way;
use reco_core::list::IdList;

/// The distinct items of a file.
pub struct Items {
    pub ids: Ids,
    /// For each row of the file, the position of its item in the order of the ids.
    pub of_rows: Vec<u32>,
}

impl Items {
    /// The most memory that [`Self::of`] takes.
    pub fn bytes_needed(rows: &IdList) -> usize {
        rows.iter().map(|id| 64 + 2 * id.len()).sum()
    }

    /// `rows` has the id of each row, and must not be empty.
    pub fn of(rows: &IdList) -> Self {
        let shared_len =
            |len: usize, id: &[u8]| id.iter().zip(&rows.get(0)[..len]).take_while(|(a, b)| a == b).count();
        let shared = rows.iter().fold(rows.get(0).len(), shared_len);
        // Nearly all ids differ within eight bytes after the start that they share, so few need be looked at again.
        let keyed = |(row, id): (u32, &[u8])| (Ids::leading_word(&id[shared..]), row);
        let mut sorted: Vec<_> = giving_way((0..).zip(rows.iter())).map(keyed).collect();
        sorted.par_sort_unstable_by_key(|&(word, _)| word);
        for alike in giving_way(sorted.chunk_by_mut(|one, next| one.0 == next.0)) {
            alike.sort_unstable_by_key(|&(_, row)| rows.get(row as usize));
        }

        let (mut distinct, mut of_rows) = (Vec::with_capacity(rows.len()), vec![0; rows.len()]);
        let mut last_word = None;
        for &(word, row) in giving_way(sorted.iter()) {
            let id = rows.get(row as usize);
            if last_word.replace(word) != Some(word) || distinct.last() != Some(&id) {
                distinct.push(id);
            }
            of_rows[row as usize] = distinct.len() as u32 - 1;
        }
        Self { ids: Ids::of_sorted(&distinct), of_rows }
    }
}

//! Finds the entries that pass by looking the ids of `AMONG` or `IN` up in a sorted list, and puts them in its order.
//!
//! Their positions in the whole list are found only for the entries that a reply shows, because in a sorted set a
//! position costs several times as much as a score.

use super::entry::{Entry, Score, Spelling};
use super::id_list::IdList;
use super::ranked_list::{End, SortedList};
use reco_base::error::Result;

/// Some entries of a sorted list, in the order in which a read from one end meets them.
#[derive(Default)]
pub struct Shortlisted {
    ids: IdList,
    found: Vec<Found>,
}

/// An id that the list has.
struct Found {
    sort_key: u128,
    /// The id's place in `Shortlisted::ids`.
    id: usize,
    score: Score,
}

impl Shortlisted {
    /// Looks up the ids, which must be distinct, and keeps the entries for which `is_wanted` is true.
    pub fn look_up(
        list: &dyn SortedList,
        from: End,
        ids: IdList,
        is_wanted: impl Fn(&[u8], &Score) -> Result<bool>,
    ) -> Result<Self> {
        let mut found = Vec::new();
        for (at, id) in ids.iter().enumerate() {
            if let Some((sort_key, score)) = list.sort_key(id)?
                && is_wanted(id, &score)?
            {
                found.push(Found { sort_key, id: at, score });
            }
        }
        found.sort_unstable_by(|one, other| {
            one.sort_key.cmp(&other.sort_key).then_with(|| ids.get(other.id).cmp(ids.get(one.id)))
        });
        if from == End::Bottom {
            found.reverse();
        }
        Ok(Self { ids, found })
    }

    pub fn len(&self) -> usize {
        self.found.len()
    }

    pub fn entry(&self, position: usize) -> Entry<'static> {
        let Found { id, score, .. } = &self.found[position];
        Entry { id: self.ids.get(*id).to_vec().into(), spelling: Spelling::Auto, score: score.clone() }
    }
}

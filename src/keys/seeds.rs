//! Reads the ids that `SEEDS` or `RECENT` stands for.

use super::word::KeyWord;
use crate::types::{BoardType, wrong_type};
use reco_base::error::{Result, fail, quoted};
use reco_core::board::Standings;
use reco_core::list::{End, IdList, RankedList, go_on_if};
use reco_core::query::SeedOption;
use reco_core::work::{Work, price};
use reco_server::{Call, KeyType, SharedKey};
use std::collections::BTreeSet;

/// The ids of the seeds of one source or one event. At most one of the fields holds any.
pub struct SeedIds<'a, W> {
    /// The ids that `SEEDS` names.
    given: &'a [W],
    /// The ids that were read from the `RECENT` key.
    recent: Vec<Vec<u8>>,
    /// The list that a blank after `RECENT` stands for, and how many of its ids are taken.
    listed: Option<(&'a IdList, usize)>,
}

impl<'a, W: KeyWord> SeedIds<'a, W> {
    /// Reads the ids of a source's or an event's option. Without an option there are none.
    #[inline]
    pub fn read(call: &Call, option: Option<&'a SeedOption<W>>, work: &Work) -> Result<Self> {
        let mut seeds = Self { given: &[], recent: Vec::new(), listed: None };
        match option {
            None => {}
            Some(SeedOption::Given(given)) => seeds.given = given,
            Some(SeedOption::Recent { key, count }) => match key.list() {
                Some(list) => seeds.listed = Some((list.ids(), *count)),
                None => seeds.recent = recent_ids(call.read(key.key()?), *count, work)?,
            },
        }
        Ok(seeds)
    }

    #[inline]
    pub fn ids(&self) -> impl Iterator<Item = &[u8]> {
        let listed = self.listed.into_iter().flat_map(|(list, count)| list.iter().take(count));
        self.given.iter().map(W::as_ref).chain(self.recent.iter().map(Vec::as_slice)).chain(listed)
    }
}

/// Reads up to `count` ids from a `RECENT` key: the first of a list, the best of a sorted set or a board, or the first
/// in byte order of a set's members or a hash's fields.
fn recent_ids(key: SharedKey, count: usize, work: &Work) -> Result<Vec<Vec<u8>>> {
    let mut ids = Vec::new();
    let mut take = |id: &[u8]| {
        if ids.len() < count {
            ids.push(id.to_vec());
        }
        go_on_if(ids.len() < count)
    };
    match (key.kind(), key.value::<BoardType>()) {
        (KeyType::Missing, _) => {}
        (KeyType::List, _) => return Ok(key.into_elements(count)),
        (KeyType::SortedSet, _) => key.each_member(f64::INFINITY, true, |id, _| take(id))?,
        (KeyType::Set | KeyType::Hash, _) => {
            if work.spend(price::listing(key.len())).is_err() {
                fail!(
                    Limit,
                    "RECENT has to read all of the key {}, which is more work than reco.max-filter-steps allows; use \
                     a list or a sorted set",
                    quoted(key.name.bytes())
                );
            }
            return Ok(least_names(&key, count));
        }
        (_, Some(board)) => {
            let board = board.shown(reco_server::unix_millis);
            Standings::new(&board, reco_server::unix_millis)
                .scan(End::Top, 0, &mut |entry| take(&entry.id))?;
        }
        _ => {
            return Err(wrong_type(
                key.name,
                "a list, a set, a sorted set, a hash or a board, which RECENT needs",
            ));
        }
    }
    Ok(ids)
}

/// Gives the first `count` of a set's members or a hash's fields, in byte order.
fn least_names(key: &SharedKey, count: usize) -> Vec<Vec<u8>> {
    let mut least = BTreeSet::<Vec<u8>>::new();
    key.each_name(&mut |name| {
        if least.len() < count || least.last().is_some_and(|last| name < &last[..]) {
            least.insert(name.to_vec());
        }
        if least.len() > count {
            least.pop_last();
        }
    });
    least.into_iter().collect()
}

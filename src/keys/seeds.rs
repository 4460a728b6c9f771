//! Reads the ids that `SEEDS` or `RECENT` stands for.

use crate::types::{BoardType, wrong_type};
use reco_base::error::{Result, fail, quoted};
use reco_core::board::Standings;
use reco_core::list::{End, RankedList, go_on_if};
use reco_core::query::SeedOption;
use reco_core::work::{Work, price};
use reco_server::{Call, KeyType, SharedKey, Text};
use std::collections::BTreeSet;

/// The ids of the seeds of one source or one event. At most one of the two fields holds any.
#[derive(Default)]
pub struct SeedIds<'a> {
    /// The ids that `SEEDS` names.
    given: &'a [&'a Text],
    /// The ids that were read from the `RECENT` key.
    recent: Vec<Vec<u8>>,
}

impl<'a> SeedIds<'a> {
    #[inline]
    pub fn read(call: &Call, option: &'a SeedOption<&'a Text>, work: &Work) -> Result<Self> {
        Ok(match *option {
            SeedOption::Given(ref given) => Self { given, recent: Vec::new() },
            SeedOption::Recent { key, count } => {
                Self { given: &[], recent: recent_ids(call.read(key), count, work)? }
            }
        })
    }

    #[inline]
    pub fn ids(&self) -> impl Iterator<Item = &[u8]> {
        self.given.iter().map(|id| id.bytes()).chain(self.recent.iter().map(Vec::as_slice))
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

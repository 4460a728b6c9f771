//! Opens the keys that `NOTIN` and `IN` name, as filters.

use super::limits::WholeReads;
use super::set::{SetKey, names_in};
use super::sorted_set::SortedSet;
use crate::settings::MAX_FILTER_STEPS;
use crate::types::{BoardType, wrong_type};
use ahash::AHashSet;
use reco_base::error::{Code, Result, quoted};
use reco_core::board::Standings;
use reco_core::list::{End, Filters, JsonList, Listing, Membership, RankedList, go_on_if};
use reco_core::query::FilterOptions;
use reco_server::{Call, KeyType, SharedKey, Text};

/// What the error advises if a filter key is too large to be read whole.
const ADVICE: &str = "use a set";

/// Opens the keys that these options name, and gives all their filters. Reading through the filters may take at most
/// `reco.max-filter-steps` steps.
#[inline]
pub fn open_filters<'a>(
    call: &'a Call,
    options: &'a FilterOptions<&'a Text>,
    whole_reads: &mut WholeReads,
) -> Result<Filters<'a>> {
    let mut filters = options.of_named_ids(MAX_FILTER_STEPS.get() as usize);
    for &(name, inside) in options.keys() {
        add_filter(&mut filters, call.read(name), inside, whole_reads)?;
    }
    Ok(filters)
}

/// Adds one key as a filter: ids must be in it if `inside` is true, and must not be in it otherwise. A missing key has
/// no members.
fn add_filter<'a>(
    filters: &mut Filters<'a>,
    key: SharedKey<'a>,
    inside: bool,
    whole_reads: &mut WholeReads,
) -> Result<()> {
    match key.kind() {
        KeyType::Missing if inside => filters.keep_only([]),
        KeyType::Missing => {}
        KeyType::Set => filters.require(SetKey::new(key), inside),
        KeyType::SortedSet | KeyType::Hash => filters.require(FilterKey { key }, inside),
        KeyType::List => {
            let len = key.len();
            whole_reads.count(len, key.name, ADVICE)?;
            filters.require(Copied(key.into_elements(len).into_iter().collect()), inside);
        }
        KeyType::String => filters.require(ids_of_row(&key, whole_reads)?, inside),
        _ if key.value::<BoardType>().is_some() => filters.require(FilterKey { key }, inside),
        _ => {
            let expected = "a set, a sorted set, a hash, a list, a row or a board, which NOTIN and IN need";
            return Err(wrong_type(key.name, expected));
        }
    }
    Ok(())
}

/// Copies the ids from a string key that holds a row as JSON.
fn ids_of_row(key: &SharedKey, whole_reads: &mut WholeReads) -> Result<Copied> {
    let mut ids = AHashSet::new();
    let row = key.string()?;
    let scanned = JsonList(&row).scan(End::Top, 0, &mut |entry| {
        whole_reads.count(1, key.name, ADVICE)?;
        ids.insert(entry.id.into_owned());
        go_on_if(true)
    });
    // The error says which key is not a list, because a call may name many.
    scanned.map_err(|error| match error.code {
        Code::WrongType => error.within(|cause| format!("in the key {}, {cause}", quoted(key.name.bytes()))),
        _ => error,
    })?;
    Ok(Copied(ids))
}

/// A copy of the ids in a Redis list or a row key. Without the copy, each probe would have to search the key from its
/// start.
struct Copied(AHashSet<Vec<u8>>);

impl Membership for Copied {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        Ok(self.0.contains(id))
    }

    fn listing(&self) -> Option<&dyn Listing> {
        Some(&self.0)
    }
}

/// A filter key that can be probed where it is: a sorted set, a hash or a board.
struct FilterKey<'a> {
    key: SharedKey<'a>,
}

impl Membership for FilterKey<'_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        Ok(match self.key.kind() {
            KeyType::SortedSet => self.key.member_score(id).is_some(),
            KeyType::Hash => self.key.has_field(id),
            _ => self.key.value::<BoardType>().is_some_and(|board| board.contains(id)),
        })
    }

    fn listing(&self) -> Option<&dyn Listing> {
        Some(self)
    }
}

impl Listing for FilterKey<'_> {
    fn len(&self) -> usize {
        self.key.value::<BoardType>().map_or_else(|| self.key.len(), |board| board.len())
    }

    fn ids(&self) -> Result<Vec<Vec<u8>>> {
        let ids_of = |list: &dyn RankedList| {
            let mut ids = Vec::with_capacity(self.len());
            list.scan(End::Top, 0, &mut |entry| {
                ids.push(entry.id.into_owned());
                go_on_if(true)
            })?;
            Ok(ids)
        };
        match (self.key.kind(), self.key.value::<BoardType>()) {
            (_, Some(board)) => ids_of(&Standings::new(board, reco_server::unix_millis)),
            (KeyType::SortedSet, _) => ids_of(&SortedSet(&self.key)),
            // The key is a hash. A scan of it may give fields that have expired, so each is checked.
            _ => Ok(names_in(&self.key).into_iter().filter(|name| self.key.has_field(name)).collect()),
        }
    }
}

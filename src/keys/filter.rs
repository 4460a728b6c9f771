//! Opens the keys that `NOTIN` and `IN` name, as filters.

use super::set::{SetKey, names_in};
use super::sorted_set::SortedSet;
use super::word::KeyWord;
use crate::types::{BoardType, CatalogType, wrong_type};
use ahash::AHashSet;
use reco_base::error::{Code, Result, quoted};
use reco_core::board::{AnyBoard, Shown, Standings};
use reco_core::catalog::Ids;
use reco_core::list::{End, Filters, IdList, JsonList, Listing, Membership, RankedList, go_on_if};
use reco_core::query::FilterOptions;
use reco_core::work::{Work, price};
use reco_server::{Call, KeyType, SharedKey};

/// What it costs to copy one id of a Redis list or a row key into a set.
const PRICE_OF_COPYING: usize = 250;

/// Opens the keys that these options name, and gives all their filters, which count against `work`.
#[inline]
pub fn open_filters<'a>(
    call: &'a Call,
    options: &'a FilterOptions<impl KeyWord>,
    work: &'a Work,
) -> Result<Filters<'a>> {
    let mut filters = options.of_named_ids(work);
    for (word, inside) in options.keys() {
        add_filter_word(&mut filters, call, word, *inside)?;
    }
    Ok(filters)
}

/// Adds the word that follows `IN`, if `inside` is true, or else `NOTIN`, as a filter.
#[inline]
pub fn add_filter_word<'a>(
    filters: &mut Filters<'a>,
    call: &'a Call,
    word: &'a impl KeyWord,
    inside: bool,
) -> Result<()> {
    let Some(list) = word.list() else { return add_filter(filters, call.read(word.key()?), inside) };
    match list.as_set(filters.work()) {
        Some(set) => filters.require(set, inside),
        None if inside => filters.keep_only([]),
        None => {}
    }
    Ok(())
}

/// Adds one key as a filter: ids must be in it if `inside` is true, and must not be in it otherwise. A missing key has
/// no members.
fn add_filter<'a>(filters: &mut Filters<'a>, key: SharedKey<'a>, inside: bool) -> Result<()> {
    let work = filters.work();
    match key.kind() {
        KeyType::Missing if inside => filters.keep_only([]),
        KeyType::Missing => {}
        KeyType::Set => filters.require(SetKey::new(key, work), inside),
        KeyType::SortedSet | KeyType::Hash => filters.require(FilterKey::new(key, work), inside),
        KeyType::List => {
            let len = key.len();
            work.spend(len * PRICE_OF_COPYING)?;
            filters.require(Copied { ids: key.into_elements(len).into_iter().collect(), work }, inside);
        }
        KeyType::String => filters.require(Copied { ids: ids_of_row(&key, work)?, work }, inside),
        _ if key.value::<BoardType>().is_some() => filters.require(FilterKey::new(key, work), inside),
        _ if key.value::<CatalogType>().is_some() => filters.require(CatalogKey { key, work }, inside),
        _ => {
            let expected =
                "a set, a sorted set, a hash, a list, a row, a board or a catalogue, which NOTIN and IN need";
            return Err(wrong_type(key.name, expected));
        }
    }
    Ok(())
}

/// Copies the ids from a string key that holds a row as JSON.
fn ids_of_row(key: &SharedKey, work: &Work) -> Result<AHashSet<Vec<u8>>> {
    let mut ids = AHashSet::new();
    let row = key.string()?;
    let scanned = JsonList(&row).scan(End::Top, 0, &mut |entry| {
        work.spend(PRICE_OF_COPYING + entry.id.len())?;
        ids.insert(entry.id.into_owned());
        go_on_if(true)
    });
    // The error says which key is not a list, because a call may name many.
    scanned.map_err(|error| match error.code {
        Code::WrongType => error.within(|cause| format!("in the key {}, {cause}", quoted(key.name.bytes()))),
        _ => error,
    })?;
    Ok(ids)
}

/// A copy of the ids in a Redis list or a row key. Without the copy, each probe would have to search the key from its
/// start.
struct Copied<'a> {
    ids: AHashSet<Vec<u8>>,
    work: &'a Work,
}

impl Membership for Copied<'_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.work.spend(self.least_price(1))?;
        Ok(self.ids.contains(id))
    }

    fn least_price(&self, probes: usize) -> usize {
        probes * price::own_probe(self.ids.len())
    }

    fn listing(&self) -> Option<&dyn Listing> {
        Some(&self.ids)
    }
}

/// A filter key that can be probed where it is: a sorted set, a hash or a board.
struct FilterKey<'a> {
    key: SharedKey<'a>,
    work: &'a Work,
    price_of_a_probe: usize,
    /// The time at which a periodic board is read, so that the clock is asked only once.
    now: i64,
}

impl<'a> FilterKey<'a> {
    fn new(key: SharedKey<'a>, work: &'a Work) -> Self {
        let board = key.value::<BoardType>();
        let now = board.and_then(AnyBoard::periodic).map_or(0, |_| reco_server::unix_millis());
        let price_of_a_probe = match board {
            Some(board) => 2 * price::own_probe(board.shown(|| now).len()),
            None if key.kind() == KeyType::Hash => price::hash_probe(key.len()),
            None => price::key_probe(key.len()),
        };
        Self { key, work, price_of_a_probe, now }
    }

    #[inline]
    fn board(&self) -> Option<Shown<'_>> {
        Some(self.key.value::<BoardType>()?.shown(|| self.now))
    }
}

impl Membership for FilterKey<'_> {
    fn least_price(&self, probes: usize) -> usize {
        probes * self.price_of_a_probe
    }

    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.work.spend(self.price_of_a_probe)?;
        Ok(match self.key.kind() {
            KeyType::SortedSet => self.key.member_score(id).is_some(),
            KeyType::Hash => self.key.has_field(id),
            _ => self.board().is_some_and(|board| board.contains(id)),
        })
    }

    fn listing(&self) -> Option<&dyn Listing> {
        Some(self)
    }
}

impl Listing for FilterKey<'_> {
    fn len(&self) -> usize {
        self.board().map_or_else(|| self.key.len(), |board| board.len())
    }

    fn native_key(&self) -> Option<&[u8]> {
        (self.key.kind() == KeyType::SortedSet).then(|| self.key.name.bytes())
    }

    fn ids(&self) -> Result<IdList> {
        let ids_of = |list: &dyn RankedList| {
            let mut ids = IdList::with_room_for(self.len());
            list.scan(End::Top, 0, &mut |entry| {
                ids.push(&entry.id);
                go_on_if(true)
            })?;
            Ok(ids)
        };
        match (self.key.kind(), self.board()) {
            (_, Some(board)) => ids_of(&Standings::new(&board, reco_server::unix_millis)),
            (KeyType::SortedSet, _) => ids_of(&SortedSet(&self.key)),
            // The key is a hash. A scan of it may give fields that have expired, so each is checked.
            _ => Ok(names_in(&self.key).iter().filter(|name| self.key.has_field(name)).collect()),
        }
    }
}

/// A filter key that holds a catalogue, whose members are its items.
struct CatalogKey<'a> {
    key: SharedKey<'a>,
    work: &'a Work,
}

impl CatalogKey<'_> {
    fn items(&self) -> Option<&Ids> {
        Some(self.key.value::<CatalogType>()?.live.ids())
    }
}

impl Membership for CatalogKey<'_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.work.spend(self.least_price(1))?;
        Ok(self.items().is_some_and(|ids| ids.find(id).is_some()))
    }

    fn least_price(&self, probes: usize) -> usize {
        probes.saturating_mul(price::own_probe(self.len()))
    }

    fn listing(&self) -> Option<&dyn Listing> {
        Some(self)
    }
}

impl Listing for CatalogKey<'_> {
    fn len(&self) -> usize {
        self.items().map_or(0, Ids::len)
    }

    fn ids(&self) -> Result<IdList> {
        Ok(self.items().into_iter().flat_map(|ids| ids.items().map(|item| ids.id(item))).collect())
    }
}

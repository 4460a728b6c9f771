//! From keys to the ranked lists that they hold.

use super::sorted_set::SortedSet;
use crate::board::{Board, Standings};
use crate::error::{Result, fail, quoted};
use crate::index::Index;
use crate::list::{Empty, JsonList, RankedList, Ties};
use crate::server::{Access, Args, Call, Info, KeyType, SharedKey, Text};
use crate::types::wrong_type;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static HITS: AtomicU64 = AtomicU64::new(0);
static MISSES: AtomicU64 = AtomicU64::new(0);

/// Only called under the server's lock, which spares an atomic addition.
#[inline]
pub fn count_lookup(found: bool) {
    let counter = if found { &HITS } else { &MISSES };
    counter.store(counter.load(Relaxed) + 1, Relaxed);
}

pub fn describe(info: &Info) {
    info.field("list_hits", HITS.load(Relaxed));
    info.field("list_misses", MISSES.load(Relaxed));
}

/// A key, and for an index the row to read.
pub struct ListName<'a> {
    pub key: &'a Text,
    pub row: Option<&'a [u8]>,
}

impl<'a> ListName<'a> {
    #[inline]
    pub fn parse(args: &mut Args<'a>) -> Result<Self> {
        Ok(Self { key: args.key("key", Access::Read)?, row: None })
    }

    /// Takes `OF id` if it comes next.
    #[inline]
    pub fn take_row(&mut self, args: &mut Args<'a>) -> Result<bool> {
        let found = args.option("OF")?;
        if found {
            self.row = Some(args.bytes("OF")?);
        }
        Ok(found)
    }

    /// Lends the list to `read`, which will rank ties in the given way.
    #[inline]
    pub fn open<R>(
        &self,
        call: &Call,
        ties: Ties,
        read: impl FnOnce(&dyn RankedList) -> Result<R>,
    ) -> Result<R> {
        read_list(&call.read(self.key), self.row, ties, read)
    }
}

/// Fails unless the key is missing or holds what was addressed: an index if a row is named, else a list.
#[inline]
pub fn require_list(key: &SharedKey, names_row: bool) -> Result<KeyType> {
    match (key.kind(), names_row) {
        (kind @ KeyType::Missing, _) | (kind @ (KeyType::String | KeyType::SortedSet), false) => Ok(kind),
        (kind, false) if key.value::<Board>().is_some() => Ok(kind),
        (kind, true) => match key.value::<Index>() {
            Some(index) if index.is_shard() => fail!(
                "the key {} holds one shard of an index, so OF and seeds would miss rows; read the \
                 row keys, or load with NOKEYS or a hash tag in PREFIX",
                quoted(key.name.bytes())
            ),
            Some(_) => Ok(kind),
            None => Err(wrong_type(key, "an index, which OF and seeds need")),
        },
        _ if key.value::<Index>().is_some() => {
            fail!(WrongType, "the key {} holds an index; name a row with OF", quoted(key.name.bytes()))
        }
        _ => Err(wrong_type(key, "a ranked list")),
    }
}

#[inline]
pub fn read_list<R>(
    key: &SharedKey,
    row: Option<&[u8]>,
    ties: Ties,
    read: impl FnOnce(&dyn RankedList) -> Result<R>,
) -> Result<R> {
    let (string, json, sorted_set, index_row, standings);
    let list: Option<&dyn RankedList> = match (require_list(key, row.is_some())?, row) {
        (_, Some(id)) => {
            index_row = key.value::<Index>().and_then(Index::live).and_then(|table| table.list(id));
            index_row.as_ref().map(|row| row as _)
        }
        (KeyType::String, _) => {
            string = key.string()?;
            crate::prefetch(&string[..string.len().min(256)]);
            json = JsonList(&string);
            Some(&json)
        }
        (KeyType::SortedSet, _) => {
            SortedSet::require_supported(ties)?;
            sorted_set = SortedSet(key);
            Some(&sorted_set)
        }
        _ => {
            standings = key.value::<Board>().map(|board| Standings::new(board, crate::server::unix_millis));
            standings.as_ref().map(|standings| standings as _)
        }
    };
    count_lookup(list.is_some());
    read(list.unwrap_or(&Empty))
}

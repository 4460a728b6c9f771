//! Opens a key that holds one ranked list: a row key, a sorted set or a board.

use super::lookups::count_lookups;
use super::sorted_set::SortedSet;
use crate::types::{BoardType, CatalogType, IndexType, LiveType, wrong_type};
use reco_base::error::{Result, fail, quoted};
use reco_base::prefetch::prefetch;
use reco_core::board::Standings;
use reco_core::list::{Empty, JsonList, ReadList, Ties};
use reco_core::recommend::LazyList;
use reco_server::{Call, KeyType, SharedKey, Text};

/// An open key that holds one ranked list. A missing key reads as an empty list.
pub struct ListKey<'a> {
    key: SharedKey<'a>,
}

impl<'a> ListKey<'a> {
    #[inline]
    pub fn open(call: &'a Call, name: &'a Text) -> Result<Self> {
        let key = call.read(name);
        match key.kind() {
            KeyType::Missing | KeyType::String | KeyType::SortedSet => Ok(Self { key }),
            _ if key.value::<BoardType>().is_some() => Ok(Self { key }),
            _ if key.value::<IndexType>().is_some() || key.value::<LiveType>().is_some() => {
                fail!(WrongType, "the key {} holds an index; name a row with OF", quoted(name.bytes()))
            }
            _ if key.value::<CatalogType>().is_some() => {
                fail!(WrongType, "the key {} holds a catalogue; name a field with BY", quoted(name.bytes()))
            }
            _ => Err(wrong_type(key.name, "a ranked list")),
        }
    }

    /// Lends the list to `read`. `ties` is how the reader will rank ties, so that a sorted set can refuse `DENSE`
    /// before anything is read.
    #[inline]
    pub fn read(&self, ties: Ties, read: ReadList) -> Result<()> {
        const USUALLY_READ_BYTES: usize = 256;
        match self.key.kind() {
            KeyType::String => {
                let string = self.key.string()?;
                prefetch(&string[..string.len().min(USUALLY_READ_BYTES)]);
                count_lookups(true, 1);
                read(&JsonList(&string))
            }
            KeyType::SortedSet => {
                SortedSet::require_supported(ties)?;
                count_lookups(true, 1);
                read(&SortedSet(&self.key))
            }
            _ => {
                let board = self.key.value::<BoardType>();
                count_lookups(board.is_some(), 1);
                match board {
                    Some(board) => read(&Standings::new(board, reco_server::unix_millis)),
                    None => read(&Empty),
                }
            }
        }
    }
}

impl LazyList for ListKey<'_> {
    fn read_list(&self, read: ReadList) -> Result<()> {
        self.read(Ties::Position, read)
    }
}

//! Opens a key that holds one ranked list: a row key, a sorted set or a board.

use super::lookups::count_lookups;
use super::sorted_set::SortedSet;
use crate::types::{BoardType, CatalogType, IndexType, LiveType, wrong_type};
use reco_base::error::{Result, fail, quoted};
use reco_base::prefetch::prefetch;
use reco_core::board::{AnyBoard, Shown, Standings};
use reco_core::list::{Empty, JsonList, ReadList, Ties};
use reco_core::recommend::LazyList;
use reco_server::{Call, KeyType, SharedKey, Text, unix_millis};

/// An open key that holds one ranked list. A missing key reads as an empty list.
pub struct ListKey<'a> {
    key: SharedKey<'a>,
    /// Under `AGO`, how many periods before the current one a periodic board is read.
    ago: Option<usize>,
}

impl<'a> ListKey<'a> {
    #[inline]
    pub fn open(call: &'a Call, name: &'a Text, ago: Option<usize>) -> Result<Self> {
        let key = call.read(name);
        if let Some(ago) = ago.filter(|_| key.kind() != KeyType::Missing) {
            let Some(board) = key.value::<BoardType>().and_then(AnyBoard::periodic) else {
                fail!(
                    WrongType,
                    "the key {} does not hold a board with EVERY, which AGO needs",
                    quoted(name.bytes())
                );
            };
            board.schedule.require_kept(ago)?;
        }
        match key.kind() {
            KeyType::Missing | KeyType::String | KeyType::SortedSet => Ok(Self { key, ago }),
            _ if key.value::<BoardType>().is_some() => Ok(Self { key, ago }),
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
                let shown = match (board, self.ago) {
                    (None, _) => return read(&Empty),
                    (Some(AnyBoard::Periodic(board)), Some(ago)) => {
                        Shown::Stored(board.past(ago, unix_millis()))
                    }
                    (Some(board), _) => board.shown(unix_millis),
                };
                read(&Standings::new(&shown, unix_millis))
            }
        }
    }
}

impl LazyList for ListKey<'_> {
    fn read_list(&self, read: ReadList) -> Result<()> {
        self.read(Ties::Position, read)
    }
}

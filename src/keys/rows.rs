//! A key that holds a row for each of many ids, which `OF` and seeds pick from.

use super::lookups::count_lookups;
use crate::types::{IndexType, value_of};
use reco_base::error::{Result, fail, quoted};
use reco_core::index::Index;
use reco_core::list::{ReadHead, ReadList, Rows};
use reco_server::{Call, SharedKey, Text};

/// A missing key has no rows.
pub struct RowsKey<'a> {
    key: SharedKey<'a>,
}

impl<'a> RowsKey<'a> {
    #[inline]
    pub fn open(call: &'a Call, name: &'a Text) -> Result<Self> {
        let key = call.read(name);
        let index = value_of::<IndexType>(&key, "an index, which OF and seeds need")?;
        if index.is_some_and(Index::is_shard) {
            fail!(
                "the key {} holds one shard of an index, so OF and seeds would miss rows; read the \
                 row keys, or load with NOKEYS or a hash tag in PREFIX",
                quoted(name.bytes())
            );
        }
        Ok(Self { key })
    }

    #[inline]
    fn rows(&self) -> Option<&dyn Rows> {
        Some(self.key.value::<IndexType>()?.live()?)
    }
}

impl Rows for RowsKey<'_> {
    #[inline]
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let found = match self.rows() {
            Some(rows) => rows.read_row(id, read),
            None => Ok(false),
        };
        // Only the reader can fail, and it had a row to read.
        count_lookups(found != Ok(false), 1);
        found
    }

    fn is_keyed_by_items(&self) -> bool {
        let live = self.key.value::<IndexType>().and_then(|index| index.manifest().live());
        !live.is_some_and(|live| live.is_for_users)
    }

    fn read_heads(&self, ids: &[&[u8]], depth: usize, read: ReadHead) -> Result<()> {
        let mut found = 0;
        if let Some(rows) = self.rows() {
            rows.read_heads(ids, depth, &mut |place, head| {
                found += 1;
                count_lookups(true, 1);
                read(place, head)
            })?;
        }
        count_lookups(false, ids.len() - found);
        Ok(())
    }
}

//! A key that holds a row for each of many ids, which `OF` and seeds pick from.

use super::lookups::count_lookups;
use crate::types::{IndexType, wrong_type};
use reco_base::error::{Result, fail, quoted};
use reco_core::list::{ReadHead, ReadList, Rows};
use reco_server::{Call, KeyType, SharedKey, Text};

/// A missing key has no rows.
pub struct RowsKey<'a> {
    key: SharedKey<'a>,
}

impl<'a> RowsKey<'a> {
    #[inline]
    pub fn open(call: &'a Call, name: &'a Text) -> Result<Self> {
        let key = call.read(name);
        match key.value::<IndexType>() {
            Some(index) if index.is_shard() => fail!(
                "the key {} holds one shard of an index, so OF and seeds would miss rows; read the \
                 row keys, or load with NOKEYS or a hash tag in PREFIX",
                quoted(name.bytes())
            ),
            None if key.kind() != KeyType::Missing => {
                Err(wrong_type(&key, "an index, which OF and seeds need"))
            }
            _ => Ok(Self { key }),
        }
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

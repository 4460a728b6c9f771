//! Opens the key of an index, loaded or live, from which `OF` and seeds pick rows.

use super::lookups::count_lookups;
use crate::types::{AnyIndex, IndexType, LiveType, any_index, is_known_as_split};
use reco_base::error::{Result, fail, quoted};
use reco_core::index::Version;
use reco_core::list::{ReadHead, ReadList, Rows};
use reco_server::{Call, Flag, OwnedText, SharedKey, Text};

/// The end of the error for an index that is split into shards, of which no node has all the rows.
const INSTEAD_OF_SHARDS: &str = "so OF and seeds would miss rows; read the row keys, or load it whole: with \
                                 NOKEYS, with a hash tag in PREFIX, or with `reco load --copies`";

/// Whether this node knows that the index, whose key is missing here, is split into shards under other keys.
fn is_split(call: &Call, index_key: &Text) -> bool {
    is_known_as_split(index_key.bytes(), |shard_key| !call.serves(&OwnedText::new(shard_key)))
}

/// An open key that holds an index of either kind, or is missing. A missing key has no rows.
pub struct RowsKey<'a> {
    key: SharedKey<'a>,
    /// The label of the version to read, or `None` for the current version.
    label: Option<&'a str>,
}

impl<'a> RowsKey<'a> {
    /// Opens an index for reading rows. It fails if the key holds another type, if the index is split into shards, or
    /// if the index has no version with this label.
    #[inline]
    pub fn open(call: &'a Call, name: &'a Text, label: Option<&'a str>) -> Result<Self> {
        let key = call.read(name);
        match (
            any_index(
                &key,
                label,
                "an index, which OF and seeds need unless ALIKE names fields of a catalogue",
            )?,
            label,
        ) {
            (AnyIndex::Loaded(Some(index)), _) if index.is_shard() => {
                fail!("the key {} holds one shard of an index, {INSTEAD_OF_SHARDS}", quoted(name.bytes()))
            }
            (AnyIndex::Loaded(Some(index)), Some(label)) => _ = index.manifest().require_version(label)?,
            (AnyIndex::Loaded(None), _) if call.is(Flag::Cluster) && is_split(call, name) => {
                fail!("the index {} is split into shards, {INSTEAD_OF_SHARDS}", quoted(name.bytes()))
            }
            _ => {}
        }
        Ok(Self { key, label })
    }

    /// The version that is read. `None` for a live index, a missing key, or an index without a current version.
    fn version(&self) -> Option<&Version> {
        let manifest = self.key.value::<IndexType>()?.manifest();
        match self.label {
            Some(label) => manifest.version(label),
            None => manifest.current(),
        }
    }

    #[inline]
    fn rows(&self) -> Option<&dyn Rows> {
        let Some(index) = self.key.value::<IndexType>() else { return Some(self.key.value::<LiveType>()?) };
        Some(if self.label.is_some() { index.view_of(self.version()?) } else { index.current()? })
    }
}

impl Rows for RowsKey<'_> {
    #[inline]
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let found = match self.rows() {
            Some(rows) => rows.read_row(id, read),
            None => Ok(false),
        };
        // An error can come only from `read`, which is called only if the row exists, so an error counts as a hit.
        count_lookups(found != Ok(false), 1);
        found
    }

    fn is_keyed_by_items(&self) -> bool {
        !self.version().is_some_and(|version| version.is_for_users)
    }

    fn blocks(&self, id: &[u8]) -> bool {
        self.rows().is_some_and(|rows| rows.blocks(id))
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

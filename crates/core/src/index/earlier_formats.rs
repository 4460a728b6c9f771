//! Reads what formats 1 to 3 of an index stored. Their tables need no conversion, but their manifests differ:
//!
//! - In format 3, all versions have the same row prefix.
//! - Formats 1 and 2 store only a preset's kind and name, from which the names of the keys follow. The rules for those
//!   names belong to the formats, so they must stay as they are here even if the presets change.
//! - Format 1 has no shards.
//!
//! None of the three formats stores the digest of a copy. Format 4 needs no conversion: it only lacks patches, blocks
//! and erased rows.

use super::description::RowKeys;
use super::manifest::Manifest;
use super::shard::Shard;
use super::version::{RowKeySet, Serial, Version};
use serde::Deserialize;

/// Parses the JSON of a manifest in format 1, 2 or 3, and converts it to the present format.
pub(super) fn read_earlier_manifest(json: &[u8]) -> serde_json::Result<Manifest> {
    serde_json::from_slice::<EarlierManifest>(json).map(Manifest::from)
}

impl Manifest {
    /// Gives a text for each version that is equal on two nodes if they loaded the same rows. The list is empty if no
    /// version has a digest, as for an index that is on one node only. A copy's version from an earlier format has no
    /// digest, so its label stands in.
    pub fn digest_texts(&self) -> Vec<String> {
        if self.versions.iter().all(|version| version.digest().is_none()) {
            return Vec::new();
        }
        let text_of = |version: &Version| match version.digest() {
            Some(digest) => format!("{digest:016x}"),
            None => version.label.clone(),
        };
        self.versions.iter().map(text_of).collect()
    }
}

/// A manifest as formats 1 to 3 stored it.
#[derive(Deserialize)]
struct EarlierManifest {
    #[serde(alias = "family")]
    description: EarlierDescription,
    versions: Vec<EarlierVersion>,
    live: Option<String>,
    published_at: i64,
    publishing: bool,
    #[serde(alias = "owed")]
    stale_tables: Vec<Serial>,
}

/// A version as formats 1 to 3 stored it, without a row prefix of its own.
#[derive(Deserialize)]
struct EarlierVersion {
    label: String,
    table: Serial,
    loaded_at: i64,
    ttl: u64,
    has_row_keys: bool,
    shard: Option<Shard>,
}

/// How an earlier manifest names the keys of its index.
#[derive(Deserialize)]
#[serde(untagged)]
enum EarlierDescription {
    /// Format 3 spells the names out.
    ByKeys { key: String, row_prefix: String, has_scores: bool },
    /// Formats 1 and 2 name a preset, with the `PREFIX` that it was loaded under.
    ByKind { prefix: String, kind: EarlierKind, name: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum EarlierKind {
    I2i,
    Interest,
}

impl EarlierDescription {
    /// Gives the name of the index key, and the description of its row keys.
    fn keys(self) -> (String, RowKeys) {
        match self {
            Self::ByKeys { key, row_prefix, has_scores } => (key, RowKeys { prefix: row_prefix, has_scores }),
            Self::ByKind { prefix, kind: EarlierKind::I2i, name } => (
                format!("{prefix}reco:i2i:{name}"),
                RowKeys { prefix: format!("{prefix}item:similar:{name}:"), has_scores: true },
            ),
            Self::ByKind { prefix, kind: EarlierKind::Interest, name } => (
                format!("{prefix}reco:interest:{name}"),
                RowKeys { prefix: format!("{prefix}interest:{name}:"), has_scores: false },
            ),
        }
    }
}

impl From<EarlierManifest> for Manifest {
    fn from(earlier: EarlierManifest) -> Self {
        let (key, row_keys) = earlier.description.keys();
        let version = |version: EarlierVersion| Version {
            label: version.label,
            table: version.table,
            loaded_at: version.loaded_at,
            ttl: version.ttl,
            row_keys: if version.has_row_keys { Some(row_keys.clone()) } else { None },
            is_for_users: false,
            shard: version.shard,
            copy_digest: None,
            has_last_line_end: false,
            replaced: None,
            patch: None,
        };
        let stale = |table| RowKeySet { table, patches: Vec::new(), prefix: row_keys.prefix.clone() };
        Self {
            key,
            versions: earlier.versions.into_iter().map(version).collect(),
            current: earlier.live,
            published_at: earlier.published_at,
            publishing: earlier.publishing,
            stale: earlier.stale_tables.into_iter().map(stale).collect(),
        }
    }
}

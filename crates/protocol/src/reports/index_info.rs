//! The reply of `RECO.INFO` for an index or a shard.

use crate::target::CurrentChoices;
use reco_base::reply::{Field, Reply, Writer};
use reco_core::index::{RowKeys, State};
use serde::{Deserialize, Serialize};

/// Times are Unix milliseconds. The client prints all but the two fields that it skips.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct IndexInfo {
    pub bytes: u64,
    pub version: Option<String>,
    /// Newest load first.
    pub versions: Vec<String>,
    pub rows: u64,
    pub entries: u64,
    pub loaded_at: Option<i64>,
    pub published_at: Option<i64>,
    pub expires_at: Option<i64>,
    pub state: State,
    /// `None` under `NOKEYS`.
    pub row_prefix: Option<String>,
    #[serde(default, skip_serializing)]
    pub staged_chunks: u64,
    /// The index key. Only a shard has this, `foreign` and `outdated`.
    pub shard_of: Option<String>,
    #[serde(default, skip_serializing)]
    pub foreign: u64,
    /// Of each version's whole file. An index that may be a copy has them too.
    #[serde(default)]
    pub digests: Vec<String>,
    /// The versions that were loaded under other slots than the node has now.
    #[serde(default)]
    pub outdated: Vec<String>,
    /// 1 if the current version's row keys leave the scores out. RESP2 has no booleans.
    #[serde(default)]
    pub ids_only: u64,
    /// `items` or `users`, as the current version was loaded `FOR`.
    #[serde(rename = "for")]
    pub keyed_by: Option<String>,
    /// The current version's TTL in seconds, or 0 for no expiry.
    pub ttl: Option<u64>,
}

/// One kept version.
#[derive(Clone, Copy)]
pub struct KeptVersion<'a> {
    pub label: &'a String,
    /// Equal across nodes exactly for the same rows, unlike labels, which each node chooses itself.
    /// For an index that is on one node, the label serves.
    pub content: &'a String,
}

impl IndexInfo {
    /// Newest load first.
    pub fn kept(&self) -> impl Iterator<Item = KeptVersion<'_>> {
        let version =
            |(place, label)| KeptVersion { label, content: self.digests.get(place).unwrap_or(label) };
        self.versions.iter().enumerate().map(version)
    }

    pub fn labelled(&self, label: &str) -> Option<KeptVersion<'_>> {
        self.kept().find(|version| version.label == label)
    }

    pub fn current(&self) -> Option<KeptVersion<'_>> {
        self.labelled(self.version.as_ref()?)
    }

    /// The last version with other content that was loaded before the current one.
    pub fn previous(&self) -> Option<KeptVersion<'_>> {
        let current = self.current()?;
        let mut from_current = self.kept().skip_while(|version| version.label != current.label);
        from_current.find(|version| version.content != current.content)
    }

    /// `None` if no version is current.
    pub fn current_choices(&self) -> Option<CurrentChoices> {
        let row_keys = |prefix| RowKeys { prefix, has_scores: self.ids_only == 0 };
        Some(CurrentChoices {
            row_keys: self.row_prefix.clone().map(row_keys),
            is_for_users: self.keyed_by.as_ref()? == "users",
            ttl: self.ttl?,
        })
    }

    pub fn is_outdated(&self) -> bool {
        self.version.as_ref().is_some_and(|current| self.outdated.contains(current))
    }
}

impl Reply for IndexInfo {
    fn write(&self, out: &mut dyn Writer) {
        let state = self.state.name();
        let mut fields: Vec<Field> = vec![
            ("type", &"index"),
            ("bytes", &self.bytes),
            ("version", &self.version),
            ("versions", &self.versions),
            ("rows", &self.rows),
            ("entries", &self.entries),
            ("loaded_at", &self.loaded_at),
            ("published_at", &self.published_at),
            ("expires_at", &self.expires_at),
            ("state", &state),
            ("row_prefix", &self.row_prefix),
            ("staged_chunks", &self.staged_chunks),
        ];
        if self.shard_of.is_some() {
            let of_shard: [Field; _] = [
                ("shard_of", &self.shard_of),
                ("foreign", &self.foreign),
                ("digests", &self.digests),
                ("outdated", &self.outdated),
            ];
            fields.extend(of_shard);
        } else if !self.digests.is_empty() {
            fields.push(("digests", &self.digests));
        }
        let choices: [Field; _] = [("ids_only", &self.ids_only), ("for", &self.keyed_by), ("ttl", &self.ttl)];
        fields.extend(choices);
        out.fields(&fields);
    }
}

//! The reply of `RECO.INFO` for a loaded index, or for one shard of it.

use crate::target::CurrentChoices;
use reco_base::reply::{Field, Reply, Writer};
use reco_core::index::{RowKeys, State};
use serde::{Deserialize, Serialize};

/// What `RECO.INFO` says of a key that holds a loaded index or a shard. `reco status --json` prints it through
/// `Serialize`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndexInfo {
    /// The memory of all the kept versions, without the row keys.
    pub bytes: u64,
    /// The label of the current version, or `None` if no version is current yet.
    pub version: Option<String>,
    /// The labels of all the kept versions, with the newest load first.
    pub versions: Vec<String>,
    /// The rows of the current version that this key holds.
    pub rows: u64,
    /// The entries in all the rows that `rows` counts.
    pub entries: u64,
    /// When the current version's full load was made, in Unix milliseconds.
    pub loaded_at: Option<i64>,
    /// When the index was last loaded or rolled back, which starts its TTL, in Unix milliseconds.
    pub published_at: Option<i64>,
    /// When the index expires, in Unix milliseconds, or `None` if it never does.
    pub expires_at: Option<i64>,
    pub state: State,
    /// What the names of the row keys start with, or `None` if the index has no row keys.
    pub row_prefix: Option<String>,
    /// How many chunks the key holds of a version that is still being loaded.
    #[serde(skip_serializing)]
    pub staged_chunks: u64,
    /// The key of the index that this key is a shard of, or `None` if it holds a whole index.
    pub shard_of: Option<String>,
    /// The rows of the current version's file that belong to other nodes. The module sends this field only for a
    /// shard.
    #[serde(default, skip_serializing)]
    pub foreign: u64,
    /// A hash of the content of each version's whole file, in the order of `versions`. The module sends this
    /// field only for a shard, or for an index that may be one of several copies.
    #[serde(default)]
    pub digests: Vec<String>,
    /// The labels of the versions that were loaded while the node had other slots than it has now. The module
    /// sends this field only for a shard.
    #[serde(default)]
    pub outdated: Vec<String>,
    /// 1 if the current version's row keys leave the scores out, and otherwise 0. RESP2 has no booleans.
    pub ids_only: u64,
    /// What the keys of the current version's rows are, as its load said with `FOR`: `items` or `users`.
    #[serde(rename = "for")]
    pub keyed_by: Option<String>,
    /// The current version's TTL in seconds, or 0 for no expiry.
    pub ttl: Option<u64>,
    /// The number of blocked ids.
    pub blocked: u64,
    /// When the current version's last patch was loaded, in Unix milliseconds, or `None` if it has none.
    pub patched_at: Option<i64>,
    /// The label of the version to which a rollback returns, if there is one.
    pub previous: Option<String>,
}

/// One of the versions that an index key keeps.
#[derive(Clone, Copy)]
pub struct KeptVersion<'a> {
    /// What this key calls the version. Each node chooses its own labels, so they may differ between the shards
    /// or the copies of one index.
    pub label: &'a String,
    /// A text that is equal on two nodes exactly if their versions came from files with the same rows. It is the
    /// version's digest or, for an index that has no digests, its label.
    pub content: &'a String,
}

impl IndexInfo {
    /// Lists the kept versions, with the newest load first.
    pub fn kept(&self) -> impl Iterator<Item = KeptVersion<'_>> {
        let version =
            |(place, label)| KeptVersion { label, content: self.digests.get(place).unwrap_or(label) };
        self.versions.iter().enumerate().map(version)
    }

    /// Finds the kept version that has this label.
    pub fn labelled(&self, label: &str) -> Option<KeptVersion<'_>> {
        self.kept().find(|version| version.label == label)
    }

    /// The version that reads see, if there is one.
    pub fn current(&self) -> Option<KeptVersion<'_>> {
        self.labelled(self.version.as_ref()?)
    }

    /// Finds the version that was current before the current one or, if that has the same content, the next older one
    /// that has not.
    pub fn previous(&self) -> Option<KeptVersion<'_>> {
        let (current, previous) = (self.current()?, self.previous.as_ref()?);
        let mut from_previous = self.kept().skip_while(|version| version.label != previous);
        from_previous.find(|version| version.content != current.content)
    }

    /// The choices with which the current version was loaded, or `None` if no version is current.
    pub fn current_choices(&self) -> Option<CurrentChoices> {
        let row_keys = |prefix| RowKeys { prefix, has_scores: self.ids_only == 0 };
        Some(CurrentChoices {
            row_keys: self.row_prefix.clone().map(row_keys),
            is_for_users: self.keyed_by.as_ref()? == "users",
            ttl: self.ttl?,
        })
    }

    /// Whether this is a shard whose node's slots have changed since the current version was loaded.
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
        let changes: [Field; _] =
            [("blocked", &self.blocked), ("patched_at", &self.patched_at), ("previous", &self.previous)];
        fields.extend(changes);
        out.fields(&fields);
    }
}

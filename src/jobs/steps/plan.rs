//! The row keys that a manifest calls for.

use super::snapshot::Snapshot;
use reco_core::index::{Manifest, RowKeySet, View};

/// A version's rows, and the prefix of the row keys that copy them.
#[derive(Clone)]
pub struct KeyedRows {
    pub view: View,
    pub prefix: String,
}

impl KeyedRows {
    pub fn has_key(&self, key: &[u8]) -> bool {
        key.strip_prefix(self.prefix.as_bytes()).is_some_and(|id| self.view.row(id).is_some())
    }
}

#[derive(Clone)]
pub struct Plan {
    pub with_scores: bool,
    /// Its rows are to be written.
    pub current: Option<KeyedRows>,
    /// Their keys are to be removed, unless `current` has them.
    pub stale: Vec<KeyedRows>,
    /// Of the index that takes over from this one. Its keys are neither written nor removed.
    pub successor: Option<KeyedRows>,
    /// The row keys that the index had when the job began. Any other name is new to it.
    pub own: Vec<KeyedRows>,
}

impl Plan {
    pub fn new(manifest: &Manifest, snapshot: &Snapshot) -> Self {
        let keyed = |set: RowKeySet| KeyedRows { view: snapshot.view_of(set.table), prefix: set.prefix };
        let row_keys = manifest.current().and_then(|current| current.row_keys.as_ref());
        Self {
            with_scores: row_keys.is_some_and(|keys| keys.has_scores),
            current: manifest.published().map(keyed),
            stale: manifest.stale.iter().cloned().map(keyed).collect(),
            successor: None,
            own: snapshot.own_row_keys().map(keyed).collect(),
        }
    }

    /// For an index key that another has superseded: all its row keys go, but for those of `successor`.
    pub fn of_retiring(snapshot: &Snapshot, successor: Option<KeyedRows>) -> Self {
        Self { successor, ..Self::new(&snapshot.manifest, snapshot).keys_only() }
    }

    /// The same keys, without the cost of rendering rows.
    pub fn keys_only(mut self) -> Self {
        self.stale.extend(self.current.take());
        self
    }

    pub fn removals_only(mut self) -> Self {
        self.successor = self.current.take().or(self.successor);
        self
    }

    /// The same plan, for a visit of only the keys that it writes.
    pub fn without_removals(&self) -> Self {
        Self { stale: Vec::new(), ..self.clone() }
    }

    /// True for a name that the index is not known to have written.
    pub fn is_new(&self, key: &[u8]) -> bool {
        !self.own.iter().any(|own| own.has_key(key))
    }

    /// About how many keys there are. Stale ones are counted only as they are found.
    pub fn len(&self) -> usize {
        self.current.iter().chain(&self.stale).map(|rows| rows.view.own_rows()).max().unwrap_or(0)
    }
}

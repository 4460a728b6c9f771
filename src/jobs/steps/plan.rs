//! Works out which row keys must be written and which removed, so that they match a manifest.

use super::snapshot::Snapshot;
use reco_core::index::{Manifest, RowKeyNames, RowKeySet, View, ViewRow};
use reco_core::list::IdList;
use std::sync::Arc;

/// A version's rows, and the prefix of the row keys that copy them.
#[derive(Clone)]
pub struct KeyedRows {
    pub view: View,
    pub prefix: String,
    /// The ids of the only rows that the job is about, or `None` if it is about all.
    only: Option<Arc<IdList>>,
}

impl KeyedRows {
    /// The version's rows that the job is about.
    pub fn rows(&self) -> Box<dyn Iterator<Item = ViewRow<'_>> + '_> {
        match &self.only {
            Some(ids) => Box::new(self.view.rows_with_ids(ids).filter_map(|(_, row)| row)),
            None => Box::new(self.view.rows()),
        }
    }

    /// An upper bound on how many of [`Self::rows`] have entries.
    pub fn len(&self) -> usize {
        self.only.as_ref().map_or(self.view.counts.rows, |ids| ids.len())
    }

    /// Sets the mark of each id that, under `prefix`, names the row key of one of these rows.
    pub fn mark_keys(&self, prefix: &str, ids: &[&[u8]], marks: &mut [bool]) {
        if prefix == self.prefix {
            return self.view.mark_rows(ids, marks);
        }
        // Two prefixes can still give one key: `a:` with the id `b:1`, and `a:b:` with the id `1`.
        let mut names = RowKeyNames::new(prefix);
        for (id, mark) in ids.iter().zip(marks) {
            let own_id = names.of(id).strip_prefix(self.prefix.as_bytes());
            *mark |= own_id.is_some_and(|id| self.view.row(id).is_some());
        }
    }
}

/// The row keys that a job is to write and to remove. It holds whole versions, from which a worker spells out the keys
/// as they are needed.
#[derive(Clone)]
pub struct Plan {
    /// True if the row keys hold scores as well as ids.
    pub with_scores: bool,
    /// The rows whose keys are to be written, if there are any.
    pub current: Option<KeyedRows>,
    /// The rows whose keys are to be removed, except for the keys that `current` or `successor` also has.
    pub stale: Vec<KeyedRows>,
    /// The rows whose keys are neither written nor removed, such as those of an index key that takes over from this
    /// one.
    pub successor: Option<KeyedRows>,
    /// The rows whose keys the index was known to have written when the plan was made.
    pub own: Vec<KeyedRows>,
}

impl Plan {
    /// Makes the plan that brings the row keys into line with `manifest`. The snapshot must have every table that the
    /// manifest names.
    ///
    /// With `only`, the plan is about those rows alone. But if an earlier job has left the row keys unfinished, any of
    /// them may be wrong, so the plan then has them all.
    pub fn new(manifest: &Manifest, snapshot: &Snapshot, only: Option<&Arc<IdList>>) -> Self {
        let only = only.filter(|_| !snapshot.manifest.publishing);
        let keyed_as = |view, prefix| KeyedRows { view, prefix, only: only.cloned() };
        let keyed = |set: RowKeySet| keyed_as(snapshot.contents.view_of_stale(&set), set.prefix);
        let published = manifest.current().zip(manifest.published());
        let row_keys = manifest.current().and_then(|current| current.row_keys.as_ref());
        Self {
            with_scores: row_keys.is_some_and(|keys| keys.has_scores),
            current: published.map(|(current, set)| keyed_as(snapshot.contents.view_of(current), set.prefix)),
            stale: manifest.stale.iter().cloned().map(keyed).collect(),
            successor: None,
            own: snapshot.own_row_keys().map(keyed).collect(),
        }
    }

    /// Makes the plan for an index key that is to go because another key has taken its place, as happens with shards.
    /// It removes all the row keys of the old index key, except for those that `successor` has.
    pub fn of_retiring(snapshot: &Snapshot, successor: Option<KeyedRows>) -> Self {
        Self { successor, ..Self::new(&snapshot.manifest, snapshot, None).keys_only() }
    }

    /// Returns a plan with the same keys, but with all of them listed as removals. A visit of it gets the names of the
    /// keys without the cost of rendering their rows.
    pub fn keys_only(mut self) -> Self {
        self.stale.extend(self.current.take());
        self
    }

    /// Returns a plan that removes the same keys as this one, and writes none.
    pub fn removals_only(mut self) -> Self {
        self.successor = self.current.take().or(self.successor);
        self
    }

    /// Returns a plan that writes the same keys as this one, and removes none.
    pub fn without_removals(&self) -> Self {
        Self { stale: Vec::new(), ..self.clone() }
    }

    /// Estimates the number of keys in the plan, for showing a job's progress. It is the number of rows in the plan's
    /// largest version, because how many keys are stale is only known once they have been found.
    pub fn len(&self) -> usize {
        self.current.iter().chain(&self.stale).map(KeyedRows::len).max().unwrap_or(0)
    }
}

//! The row keys that a manifest calls for.

use super::snapshot::Snapshot;
use reco_core::index::{Manifest, Table};
use std::sync::Arc;

#[derive(Clone)]
pub struct Plan {
    pub row_prefix: String,
    pub with_scores: bool,
    /// Its rows are to be written.
    pub live: Option<Arc<Table>>,
    /// Their rows are to be removed, unless `live` has them.
    pub stale: Vec<Arc<Table>>,
    /// Of the index that takes over from this one. Its rows are neither written nor removed.
    pub successor: Option<Arc<Table>>,
}

impl Plan {
    pub fn new(manifest: &Manifest, snapshot: &Snapshot) -> Self {
        Self {
            row_prefix: manifest.description.row_prefix.clone(),
            with_scores: manifest.description.has_scores,
            live: manifest.published().map(|serial| snapshot.tables[&serial].clone()),
            stale: manifest.stale_tables.iter().map(|serial| snapshot.tables[serial].clone()).collect(),
            successor: None,
        }
    }

    /// The same keys, without the cost of rendering rows.
    pub fn keys_only(mut self) -> Self {
        self.stale.extend(self.live.take());
        self
    }

    /// About how many keys there are. Stale ones are counted only as they are found.
    pub fn len(&self) -> usize {
        self.live.iter().chain(&self.stale).map(|table| table.own_rows()).max().unwrap_or(0)
    }
}

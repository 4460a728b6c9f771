//! What an index holds besides its manifest, and how the view of a version is made from that.

use super::counts::Counts;
use super::layer::Layer;
use super::version::{RowKeySet, Serial, Version};
use super::view::View;
use crate::list::Blocked;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The tables of an index by their serials, and its blocked ids. A clone shares them all, for a job to work on.
#[derive(Clone, Default)]
pub struct Contents {
    pub tables: BTreeMap<Serial, Layer>,
    pub blocked: Arc<Blocked>,
}

impl Contents {
    /// The rows of a version, all of whose tables must be here.
    pub fn view_of(&self, version: &Version) -> View {
        self.view(version.table, version.patch_tables(), version.patch.as_ref().map(|patch| patch.counts))
    }

    /// The rows that a set of stale row keys copies. Its counts are those before any patch, which is near enough for
    /// showing a job's progress.
    pub fn view_of_stale(&self, row_keys: &RowKeySet) -> View {
        self.view(row_keys.table, &row_keys.patches, None)
    }

    fn view(&self, table: Serial, patches: &[Serial], counts: Option<Counts>) -> View {
        let layers: Vec<_> =
            [table].iter().chain(patches).map(|serial| self.tables[serial].clone()).collect();
        layers[1..].iter().for_each(|patch| patch.table.prepare_as_patch());
        View {
            counts: counts.unwrap_or_else(|| self.tables[&table].counts()),
            layers,
            blocked: self.blocked.clone(),
        }
    }
}

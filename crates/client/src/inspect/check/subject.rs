//! What a check knows of one key.

use crate::datasets::{Dataset, Fault};
use reco_protocol::reports::Audit;

/// One key that a check looks at, with the facts about it. It is an index that exists or has failed to load, or any
/// key that the user has named.
#[derive(Debug)]
pub struct Subject {
    pub key: String,
    /// What the key holds, or `None` if it does not exist or could not be looked at.
    pub dataset: Option<Dataset>,
    /// Whether the user has named the key, so that it must exist.
    pub is_expected: bool,
    /// Why a key that the user has named could not be looked at.
    pub lookup_error: Option<String>,
    /// Whether a load, a rollback or a drop of the index is queued or running.
    pub is_busy: bool,
    /// The errors of the index's last load, if that failed and nothing has made up for it.
    pub failed_loads: Vec<String>,
    /// How the index's row keys compare with it, or `None` if they were not verified.
    pub audit: Option<Audit>,
    /// The errors of the parts whose row keys could not be verified.
    pub audit_errors: Vec<String>,
}

impl Subject {
    /// The number of rows, or `None` unless the key holds an index or a catalogue.
    pub fn rows(&self) -> Option<u64> {
        self.dataset.as_ref().filter(|dataset| dataset.kind().has_rows()).map(Dataset::rows)
    }

    /// The faults of the dataset that count against it. A loaded index has none while it is busy, since a job reaches
    /// its parts one after another.
    pub fn faults(&self) -> Vec<Fault> {
        match &self.dataset {
            Some(dataset) if self.is_busy && dataset.kind().is_loaded() => Vec::new(),
            Some(dataset) => dataset.faults(),
            None => Vec::new(),
        }
    }
}

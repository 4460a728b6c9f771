//! What is known of one index.

use crate::index::Index;
use reco_ingest::reports::Audit;

/// An index that exists, is expected, or failed to load.
pub struct Subject<'a> {
    pub key: String,
    pub index: Option<&'a Index>,
    pub is_expected: bool,
    /// A job is changing it, so its parts may differ for now.
    pub is_busy: bool,
    pub failed_loads: Vec<String>,
    pub audit: Option<Audit>,
    pub audit_errors: Vec<String>,
}

impl Subject<'_> {
    pub fn faults_of_parts(&self) -> Vec<(&'static str, String)> {
        match self.index {
            Some(index) if !self.is_busy => index.faults_of_parts(),
            _ => Vec::new(),
        }
    }
}

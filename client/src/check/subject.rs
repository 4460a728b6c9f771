//! What is known of one key.

use super::expected::Named;
use super::unlisted::Unlisted;
use crate::index::Index;
use reco_protocol::reports::Audit;

/// An index that exists or failed to load, or any key that the user has named.
pub struct Subject<'a> {
    pub key: String,
    pub index: Option<&'a Index>,
    pub named: Option<Named>,
    /// A job is changing it, so its parts may differ for now.
    pub is_busy: bool,
    pub failed_loads: Vec<String>,
    pub audit: Option<Audit>,
    pub audit_errors: Vec<String>,
}

impl Subject<'_> {
    pub fn unlisted(&self) -> Option<&Unlisted> {
        self.named.as_ref()?.unlisted.as_ref()
    }

    pub fn exists(&self) -> bool {
        self.index.is_some() || self.unlisted().is_some()
    }

    /// Of an index of either kind.
    pub fn rows(&self) -> Option<u64> {
        self.index.map(Index::rows).or_else(|| self.unlisted()?.rows)
    }

    pub fn bytes(&self) -> Option<u64> {
        self.index.map(Index::bytes).or_else(|| Some(self.unlisted()?.bytes))
    }

    pub fn expires_at(&self) -> Option<i64> {
        self.index.and_then(Index::expires_at).or_else(|| self.unlisted()?.expires_at)
    }

    pub fn faults_of_parts(&self) -> Vec<(&'static str, String)> {
        match (self.index, self.unlisted()) {
            (Some(index), _) if !self.is_busy => index.faults_of_parts(),
            (_, Some(Unlisted { lacking, .. })) if !lacking.is_empty() => {
                vec![("incomplete", format!("no copy {}", lacking.join(", ")))]
            }
            _ => Vec::new(),
        }
    }
}

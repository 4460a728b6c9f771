//! How row keys compare with the current version.

use super::foreign::reads_as_ids;
use reco_protocol::reports::Audit;
use reco_server::{Flag, InspectedKey, Key, KeyType, Text};

#[derive(PartialEq)]
pub enum Finding {
    Right,
    Missing,
    Different,
    WrongExpiry,
    Stale,
    /// No longer a row key, as it should be.
    Gone,
}

impl Finding {
    pub fn added_to(&self, mut audit: Audit) -> Audit {
        match self {
            Self::Right => audit.ok += 1,
            Self::Missing => audit.missing += 1,
            Self::Different => audit.different += 1,
            Self::WrongExpiry => audit.no_ttl += 1,
            Self::Stale => audit.stale += 1,
            Self::Gone => {}
        }
        audit.rows = audit.ok + audit.missing + audit.different + audit.no_ttl;
        audit
    }
}

/// `MIGRATE` sends the time left, so a key that has moved expires later by as long as that took.
fn expires_in_time(key: &Key, expiry: Option<i64>) -> bool {
    const LONGEST_MIGRATION_MILLIS: i64 = 60_000;
    match (key.expiry(), expiry) {
        (actual, wanted) if actual == wanted => true,
        (Some(actual), Some(wanted)) if key.context.is(Flag::Cluster) => {
            (wanted..wanted.saturating_add(LONGEST_MIGRATION_MILLIS)).contains(&actual)
        }
        _ => false,
    }
}

/// Compares a key with the row that it should hold, if any.
pub fn examine(mut key: InspectedKey, row: Option<&Text>, expiry: Option<i64>) -> Finding {
    match (key.kind(), row.map(Text::bytes)) {
        (KeyType::String, None) if key.string().is_some_and(reads_as_ids) => Finding::Stale,
        // A key that holds anything else is someone else's.
        (_, None) => Finding::Gone,
        (KeyType::Missing, _) => Finding::Missing,
        (KeyType::String, Some(row)) if key.len() == row.len() && key.string() == Some(row) => {
            if expires_in_time(&key, expiry) {
                Finding::Right
            } else {
                Finding::WrongExpiry
            }
        }
        _ => Finding::Different,
    }
}

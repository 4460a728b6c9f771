//! Compares a row key with what the current version says that it should hold.

use super::foreign::reads_as_ids;
use reco_protocol::reports::Audit;
use reco_server::{Flag, InspectedKey, Key, KeyType, Text};

/// The result of comparing one key with the row that it should hold, or with its having no row.
#[derive(Clone, Copy, PartialEq)]
pub enum Finding {
    /// The key holds its row, and expires when it should.
    Right,
    /// The key should hold a row, and does not exist.
    Missing,
    /// The key should hold a row, and holds something else.
    Different,
    /// The key holds its row, but does not expire when it should.
    WrongExpiry,
    /// The key has no row in the current version, but still holds a list of ids, and so is to be removed.
    Stale,
    /// The key has no row in the current version, and needs no removal: it is missing, or holds something other than a
    /// list of ids.
    Gone,
}

impl Finding {
    /// Whether the key's value is right, whatever its expiry is.
    pub fn has_its_row(self) -> bool {
        matches!(self, Self::Right | Self::WrongExpiry)
    }

    /// Returns the counts of `audit` with this finding added.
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

/// Returns true if the key expires at `expiry`, which is in Unix milliseconds, or `None` for never.
///
/// In a cluster, it may also expire up to a minute later. `MIGRATE` sends the time that a key has left, so a key that
/// has moved expires later by as long as the move took.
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

/// Compares a key with the row and the expiry that it should have. `row` is `None` if the current version has no row
/// for this key.
pub fn examine(key: &mut InspectedKey, row: Option<&Text>, expiry: Option<i64>) -> Finding {
    match (key.kind(), row.map(Text::bytes)) {
        (KeyType::String, None) if key.string().is_some_and(reads_as_ids) => Finding::Stale,
        // If such a key holds anything but a list of ids, it is the application's and must be left alone.
        (_, None) => Finding::Gone,
        (KeyType::Missing, _) => Finding::Missing,
        (KeyType::String, Some(row)) if key.len() == row.len() && key.string() == Some(row) => {
            if expires_in_time(key, expiry) {
                Finding::Right
            } else {
                Finding::WrongExpiry
            }
        }
        _ => Finding::Different,
    }
}

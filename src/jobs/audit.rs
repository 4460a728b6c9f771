//! How row keys compare with the live version.

use crate::reply::{Reply, Writer};
use crate::server::{Flag, InspectedKey, Key, KeyType, Text};

/// How the row keys compared with the live version, before any repair.
#[derive(Clone, Copy, Default)]
pub struct Audit {
    pub ok: u64,
    pub missing: u64,
    pub different: u64,
    /// The right row without the version's expiry.
    pub no_ttl: u64,
    /// Row keys of an earlier version that are still to be removed.
    pub stale: u64,
    pub repaired: u64,
}

impl Reply for Audit {
    fn write(&self, out: &mut dyn Writer) {
        out.fields(&[
            ("rows", &(self.ok + self.missing + self.different + self.no_ttl)),
            ("ok", &self.ok),
            ("missing", &self.missing),
            ("different", &self.different),
            ("no_ttl", &self.no_ttl),
            ("repaired", &self.repaired),
            ("stale", &self.stale),
        ]);
    }
}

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

impl Audit {
    pub(super) fn count(mut self, finding: &Finding) -> Self {
        match finding {
            Finding::Right => self.ok += 1,
            Finding::Missing => self.missing += 1,
            Finding::Different => self.different += 1,
            Finding::WrongExpiry => self.no_ttl += 1,
            Finding::Stale => self.stale += 1,
            Finding::Gone => {}
        }
        self
    }
}

/// `MIGRATE` sends the time left, so a key that has moved expires later by as long as that took.
fn expires_in_time(key: &Key, expiry: Option<i64>) -> bool {
    const LONGEST_MIGRATION_MILLIS: i64 = 60_000;
    let is_a_little_late = |(actual, wanted): (i64, i64)| {
        (wanted..wanted.saturating_add(LONGEST_MIGRATION_MILLIS)).contains(&actual)
    };
    key.expiry() == expiry
        || key.expiry().zip(expiry).is_some_and(is_a_little_late) && key.context.is(Flag::Cluster)
}

/// Compares a key with the row that it should hold, if any.
pub fn examine(mut key: InspectedKey, row: Option<&Text>, expiry: Option<i64>) -> Finding {
    match (key.kind(), row.map(Text::bytes)) {
        (KeyType::String, None) => Finding::Stale,
        // A key of another type is someone else's.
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

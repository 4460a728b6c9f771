//! The reply of `RECO.VERIFY`.

use reco_base::reply::{Reply, Writer};
use serde::{Deserialize, Serialize};

/// The result of comparing an index's row keys with its current version. All counts but `repaired` describe the
/// keys as they were found, before any repair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// How many row keys there should be: the sum of `ok`, `missing`, `different` and `no_ttl`.
    pub rows: u64,
    /// The row keys that have the right value and the right expiry.
    pub ok: u64,
    /// The row keys that do not exist.
    pub missing: u64,
    /// The row keys that hold something else than their row.
    pub different: u64,
    /// The row keys that have the right value, but do not expire when the version does.
    pub no_ttl: u64,
    /// The row keys of an earlier version that are still to be removed.
    pub stale: u64,
    /// The keys that the job wrote or removed. It is 0 without `REPAIR`.
    pub repaired: u64,
}

impl Audit {
    /// Adds the counts of two audits, as for two shards of one index.
    pub fn plus(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            ok: self.ok + other.ok,
            missing: self.missing + other.missing,
            different: self.different + other.different,
            no_ttl: self.no_ttl + other.no_ttl,
            stale: self.stale + other.stale,
            repaired: self.repaired + other.repaired,
        }
    }

    /// The share of the row keys that are present and right, from 0 to 1. It is 1 for an index without rows.
    pub fn share(&self) -> f64 {
        if self.rows == 0 { 1.0 } else { self.ok as f64 / self.rows as f64 }
    }
}

impl Reply for Audit {
    fn write(&self, out: &mut dyn Writer) {
        out.fields(&[
            ("rows", &self.rows),
            ("ok", &self.ok),
            ("missing", &self.missing),
            ("different", &self.different),
            ("no_ttl", &self.no_ttl),
            ("repaired", &self.repaired),
            ("stale", &self.stale),
        ]);
    }
}

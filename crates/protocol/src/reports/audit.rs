//! The reply of `RECO.VERIFY`.

use reco_base::reply::{Reply, Writer};
use serde::{Deserialize, Serialize};

/// How the row keys compared with the current version, before any repair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// The sum of the next four.
    pub rows: u64,
    pub ok: u64,
    pub missing: u64,
    pub different: u64,
    /// The right row without the version's expiry.
    pub no_ttl: u64,
    /// Row keys of an earlier version that are still to be removed.
    pub stale: u64,
    pub repaired: u64,
}

impl Audit {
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

    /// The share of row keys that are present and right.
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

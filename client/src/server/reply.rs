//! The module's replies as types. Unknown fields are ignored, so that a newer module will do.

use anyhow::{Context, Result};
use redis::Value as Resp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

fn to_json(reply: Resp) -> Value {
    match reply {
        Resp::Int(number) => number.into(),
        Resp::BulkString(bytes) => String::from_utf8_lossy(&bytes).into(),
        Resp::SimpleString(text) => text.into(),
        Resp::Array(items) => items.into_iter().map(to_json).collect(),
        _ => Value::Null,
    }
}

const STRANGE: &str = "the server's reply is not what this client expects";

pub fn plain<T: DeserializeOwned>(reply: Resp) -> Result<T> {
    serde_json::from_value(to_json(reply)).context(STRANGE)
}

/// From an array of alternating names and values.
pub fn map<T: DeserializeOwned>(reply: Resp) -> Result<T> {
    let flat: Vec<Value> = plain(reply)?;
    let fields = flat.chunks_exact(2).filter_map(|pair| Some((pair[0].as_str()?.into(), pair[1].clone())));
    serde_json::from_value(Value::Object(fields.collect())).context(STRANGE)
}

pub fn maps<T: DeserializeOwned>(reply: Resp) -> Result<Vec<T>> {
    reply.into_sequence().ok().context(STRANGE)?.into_iter().map(map).collect()
}

/// What a load or a rollback did.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Report {
    pub job: Option<u64>,
    pub status: String,
    pub index: String,
    pub version: Option<String>,
    pub rows: u64,
    pub entries: u64,
    pub bad: u64,
    pub empty: u64,
    pub duplicates: u64,
    pub unsorted: u64,
    pub skipped: u64,
    pub text_ids: u64,
    pub written: u64,
    pub removed: u64,
    #[serde(default)]
    pub foreign: u64,
    pub ttl: u64,
    pub millis: u64,
    /// The first bad lines.
    pub errors: Vec<String>,
    /// Why the job failed.
    pub error: Option<String>,
}

impl Report {
    pub fn has_succeeded(&self) -> bool {
        matches!(self.status.as_str(), "loaded" | "checked")
    }

    /// For work that did not reach the server, or whose end is unknown.
    pub fn failed(index: &str, error: String) -> Self {
        Self { status: "failed".into(), index: index.into(), error: Some(error), ..Self::default() }
    }
}

/// An entry of `RECO.JOBS`.
#[derive(Deserialize)]
pub struct Job {
    #[serde(flatten)]
    pub report: Report,
    pub command: String,
    pub db: i64,
    pub phase: String,
    pub progress: u64,
    pub waiting_for: Option<String>,
    #[serde(default)]
    pub dry_run: u8,
}

impl Job {
    pub fn is_done(&self) -> bool {
        self.phase == "done"
    }
}

/// `RECO.INFO` of an index or a shard. Times are Unix milliseconds.
#[derive(Deserialize, Serialize)]
pub struct Info {
    pub bytes: u64,
    pub version: Option<String>,
    /// Newest load first.
    pub versions: Vec<String>,
    /// Of each version's whole file. Only a shard has them.
    #[serde(default)]
    pub digests: Vec<String>,
    pub rows: u64,
    pub entries: u64,
    pub loaded_at: Option<i64>,
    pub published_at: Option<i64>,
    pub expires_at: Option<i64>,
    pub state: String,
    /// None under `NOKEYS`.
    pub row_prefix: Option<String>,
    pub shard_of: Option<String>,
    /// The versions that were loaded under other slots than the node has now.
    #[serde(default)]
    pub outdated: Vec<String>,
}

/// One kept version.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub label: &'a String,
    /// Equal across nodes exactly for the same rows, unlike labels, which each node chooses itself.
    /// A whole index is on one node, so there the label serves.
    pub content: &'a String,
}

impl Info {
    /// Newest load first.
    pub fn kept(&self) -> impl Iterator<Item = Version<'_>> {
        let version = |(place, label)| Version { label, content: self.digests.get(place).unwrap_or(label) };
        self.versions.iter().enumerate().map(version)
    }

    pub fn labelled(&self, label: &str) -> Option<Version<'_>> {
        self.kept().find(|version| version.label == label)
    }

    pub fn live(&self) -> Option<Version<'_>> {
        self.labelled(self.version.as_ref()?)
    }

    /// The last version with other content that was loaded before the live one.
    pub fn previous(&self) -> Option<Version<'_>> {
        let live = self.live()?;
        let mut from_live = self.kept().skip_while(|version| version.label != live.label);
        from_live.find(|version| version.content != live.content)
    }

    pub fn is_outdated(&self) -> bool {
        self.version.as_ref().is_some_and(|live| self.outdated.contains(live))
    }
}

/// The reply of `RECO.VERIFY`.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Audit {
    pub rows: u64,
    pub ok: u64,
    pub missing: u64,
    pub different: u64,
    pub no_ttl: u64,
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

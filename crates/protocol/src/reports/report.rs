//! What a job tells its caller.

use reco_base::reply::{Bytes, Field, Reply, Writer};
use reco_core::index::{Change, IdCounts, Table, Version};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Queued,
    Running,
    Loaded,
    Checked,
    Repaired,
    Dropped,
    /// The day has no such file.
    Missing,
    /// The index belongs on another node of the cluster.
    Elsewhere,
    Refused,
    Cancelled,
    Interrupted,
    /// The client's: the work did not reach the server, or its end is unknown.
    Failed,
    /// The client's: it succeeded on some primaries only.
    Partial,
    /// From a newer module.
    #[serde(other)]
    Unknown,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Loaded => "loaded",
            Self::Checked => "checked",
            Self::Repaired => "repaired",
            Self::Dropped => "dropped",
            Self::Missing => "missing",
            Self::Elsewhere => "elsewhere",
            Self::Refused => "refused",
            Self::Cancelled => "cancelled",
            Self::Interrupted => "interrupted",
            Self::Failed => "failed",
            Self::Partial => "partial",
            Self::Unknown => "unknown",
        }
    }
}

/// Counts of a file's lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// No report gives it, since `rows` says more.
    #[serde(skip)]
    pub good: u64,
    pub bad: u64,
    pub empty: u64,
    pub duplicates: u64,
    pub unsorted: u64,
    pub skipped: u64,
    /// The first bad lines, each with its number and cause, and then the comments that would read as rows.
    pub errors: Vec<String>,
}

/// Every report has every field, whatever its status, for the sake of typed clients. In the module a
/// `Key` is any bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report<Key = String> {
    pub job: Option<u64>,
    pub status: Status,
    pub index: Key,
    pub version: Option<String>,
    pub rows: u64,
    pub entries: u64,
    #[serde(flatten)]
    pub lines: Tally,
    pub text_ids: u64,
    pub written: u64,
    pub removed: u64,
    pub ttl: u64,
    pub millis: u64,
    /// The rows left to other nodes. The module gives it only in a cluster.
    #[serde(default, serialize_with = "number_or_zero")]
    pub foreign: Option<u64>,
    /// Why the job failed. The module gives it only in a [`JobReport`](super::JobReport).
    pub error: Option<String>,
    /// A [`LayoutName`](crate::options::LayoutName) in lower case.
    #[serde(default)]
    pub layout: Option<String>,
    /// The distinct ids in the rows.
    #[serde(default)]
    pub items: u64,
    /// In percent. `None` if no version was current.
    #[serde(default, deserialize_with = "double")]
    pub changed: Option<f64>,
    /// How many ids `changed` is a share of, by which the shards' figures are weighed. The module gives this
    /// and the next only in a [`JobReport`](super::JobReport).
    #[serde(default, skip_serializing)]
    pub compared: u64,
    /// The label that was current before a load.
    #[serde(default, skip_serializing)]
    pub previous: Option<String>,
}

/// RESP2 sends a double as text.
fn double<'de, D: Deserializer<'de>>(reply: D) -> Result<Option<f64>, D::Error> {
    Ok(match serde_json::Value::deserialize(reply)? {
        serde_json::Value::String(text) => text.parse().ok(),
        other => other.as_f64(),
    })
}

fn number_or_zero<S: Serializer>(number: &Option<u64>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_u64(number.unwrap_or(0))
}

impl Report {
    pub fn failed(index: &str, error: String) -> Self {
        Self { status: Status::Failed, index: index.into(), error: Some(error), ..Self::default() }
    }
}

impl<Key: AsRef<[u8]>> Report<Key> {
    pub fn has_succeeded(&self) -> bool {
        matches!(self.status, Status::Loaded | Status::Checked)
    }

    pub fn note_version(&mut self, version: &Version, table: &Table) {
        self.version = Some(version.label.clone());
        self.rows = table.own_rows() as u64;
        self.entries = table.shape.entries as u64;
        self.ttl = version.ttl;
        if let Some(foreign) = &mut self.foreign {
            *foreign = table.foreign_rows() as u64;
        }
    }

    pub fn note_ids(&mut self, ids: IdCounts) {
        self.items = ids.all as u64;
        self.text_ids = ids.text as u64;
    }

    pub fn note_change(&mut self, change: Change) {
        self.changed = change.percent();
        self.compared = change.compared;
    }

    /// Writes it with a job's fields. No field ever moves, so the newer ones come after those of the job.
    pub(super) fn write_with(&self, out: &mut dyn Writer, of_job: &[Field]) {
        let (status, index) = (self.status.name(), Bytes(&self.index));
        let mut fields: Vec<Field> = vec![
            ("job", &self.job),
            ("status", &status),
            ("index", &index),
            ("version", &self.version),
            ("rows", &self.rows),
            ("entries", &self.entries),
            ("bad", &self.lines.bad),
            ("empty", &self.lines.empty),
            ("duplicates", &self.lines.duplicates),
            ("unsorted", &self.lines.unsorted),
            ("skipped", &self.lines.skipped),
            ("text_ids", &self.text_ids),
            ("written", &self.written),
            ("removed", &self.removed),
            ("ttl", &self.ttl),
            ("millis", &self.millis),
            ("errors", &self.lines.errors),
        ];
        if let Some(foreign) = &self.foreign {
            fields.push(("foreign", foreign));
        }
        fields.extend(of_job);
        let newer: [Field; _] =
            [("layout", &self.layout), ("items", &self.items), ("changed", &self.changed)];
        fields.extend(newer);
        if !of_job.is_empty() {
            let for_clients: [Field; _] = [("compared", &self.compared), ("previous", &self.previous)];
            fields.extend(for_clients);
        }
        out.fields(&fields);
    }
}

impl<Key: AsRef<[u8]>> Reply for Report<Key> {
    fn write(&self, out: &mut dyn Writer) {
        self.write_with(out, &[]);
    }
}

//! The report that a job such as a load, a rollback or a block gives its caller.

use super::catalog_info::FieldTypes;
use reco_base::reply::{Bytes, Field, Reply, Writer};
use reco_core::index::{Change, Counts, IdCounts, Version};
use reco_core::list::Blocking;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// How a job has ended, or that it has not ended yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Queued,
    Running,
    /// A load or a rollback has made its version the current one.
    Loaded,
    /// A dry run or a verification has run to its end, and changed nothing.
    Checked,
    Repaired,
    Dropped,
    Blocked,
    Unblocked,
    Erased,
    /// The day has no file for this index.
    Missing,
    /// The index belongs on another node of the cluster.
    Elsewhere,
    /// The job failed before it switched versions, so nothing was changed.
    Refused,
    Cancelled,
    /// The job stopped after it had switched versions, so some row keys may not match the index.
    Interrupted,
    /// The work did not reach the server, or its result is unknown. Only the client gives this status.
    Failed,
    /// The work succeeded on only some of the primaries or copies. Only the client gives this status.
    Partial,
    /// A status that a newer module has sent, and that this build does not know.
    #[serde(other)]
    Unknown,
}

impl Status {
    /// The status as replies spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Loaded => "loaded",
            Self::Checked => "checked",
            Self::Repaired => "repaired",
            Self::Dropped => "dropped",
            Self::Blocked => "blocked",
            Self::Unblocked => "unblocked",
            Self::Erased => "erased",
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

impl From<Blocking> for Status {
    fn from(blocking: Blocking) -> Self {
        match blocking {
            Blocking::Block => Self::Blocked,
            Blocking::Unblock => Self::Unblocked,
        }
    }
}

/// The counts of what the reader met in a file's lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// The lines that were read without a fault. No reply has this field, since the count of rows says more.
    #[serde(skip)]
    pub good: u64,
    pub bad: u64,
    pub empty: u64,
    pub duplicates: u64,
    pub unsorted: u64,
    pub skipped: u64,
    /// How many entries were left out because they only fill up a list, as an id of -1 does.
    pub padding: u64,
    /// A sentence for each of the first bad lines, with its number and its fault. After them come the comment
    /// lines that would be rows if they were not taken for comments.
    pub errors: Vec<String>,
}

/// What a job has done to one index. A reply has the same fields whatever its status, so that clients in typed
/// languages can read every report into one type.
///
/// `Key` is the type of the index key: bytes in the module, and text in the client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report<Key = String> {
    /// The job's number in `RECO.JOBS`, or `None` if no job was started.
    pub job: Option<u64>,
    pub status: Status,
    pub index: Key,
    /// The label of the version that the job loaded or returned to.
    pub version: Option<String>,
    pub rows: u64,
    pub entries: u64,
    #[serde(flatten)]
    pub lines: Tally,
    /// How many of the distinct ids are written as JSON strings, and not as numbers.
    pub text_ids: u64,
    /// How many row keys the job wrote.
    pub written: u64,
    /// How many row keys the job removed or, in a dry run, would remove.
    pub removed: u64,
    /// The version's TTL in seconds, or 0 for no expiry.
    pub ttl: u64,
    /// How long the job has run, in milliseconds.
    pub millis: u64,
    /// The rows of the file that belong to other nodes. The module sends this field only in a cluster.
    #[serde(default, serialize_with = "number_or_zero")]
    pub foreign: Option<u64>,
    /// Why the job failed. The module sends this field only in a [`JobReport`](super::JobReport).
    pub error: Option<String>,
    /// The file's [`LayoutName`](crate::options::LayoutName), in lower case.
    pub layout: Option<String>,
    /// The names or numbers of the columns that were taken for the key, the ids and any scores.
    pub columns: Vec<String>,
    /// How many distinct ids the rows hold.
    pub items: u64,
    /// The percentage of the ids in the old rows' first ten places that the file replaces. `None` if there was no
    /// current version to compare it with.
    #[serde(deserialize_with = "double")]
    pub changed: Option<f64>,
    /// How many ids `changed` is a percentage of, which the client needs to add up the figures of several shards.
    /// The module sends this field only in a [`JobReport`](super::JobReport).
    #[serde(default, skip_serializing)]
    pub compared: u64,
    /// The label of the version that was current before a load. The module sends this field only in a
    /// [`JobReport`](super::JobReport).
    #[serde(default, skip_serializing)]
    pub previous: Option<String>,
    /// The type of each field of a product file. The module sends this field only for the load of a catalogue.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fields: Option<FieldTypes>,
    /// How many rows a patch has added, changed or removed, how many ids were newly blocked or unblocked, or how many
    /// rows were erased. The module sends this field only for those jobs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affected: Option<u64>,
}

/// Reads a field that is nil or a double. RESP2 sends a double as text.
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
    /// Makes the report of work on `index` that did not reach the server, or whose result is unknown.
    pub fn failed(index: &str, error: String) -> Self {
        Self { status: Status::Failed, index: index.into(), error: Some(error), ..Self::default() }
    }
}

impl<Key: AsRef<[u8]>> Report<Key> {
    pub fn has_succeeded(&self) -> bool {
        matches!(
            self.status,
            Status::Loaded | Status::Checked | Status::Blocked | Status::Unblocked | Status::Erased
        )
    }

    /// Fills in the label, the size and the TTL of the version that the job works on.
    pub fn note_version(&mut self, version: &Version, counts: Counts) {
        self.version = Some(version.label.clone());
        self.rows = counts.rows as u64;
        self.entries = counts.entries as u64;
        self.ttl = version.ttl;
        if let Some(foreign) = &mut self.foreign {
            *foreign = counts.foreign as u64;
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

    /// Writes the report as a reply. `of_job` holds the further fields of a [`JobReport`](super::JobReport), and
    /// is empty for a plain report.
    ///
    /// Clients may read fields by their position, so no field may ever move. That is why some of the report's own
    /// fields come after those in `of_job`.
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
        let newest: [Field; _] = [("columns", &self.columns), ("padding", &self.lines.padding)];
        fields.extend(newest);
        if let Some(types) = &self.fields {
            fields.push(("fields", types));
        }
        if let Some(affected) = &self.affected {
            fields.push(("affected", affected));
        }
        out.fields(&fields);
    }
}

impl<Key: AsRef<[u8]>> Reply for Report<Key> {
    fn write(&self, out: &mut dyn Writer) {
        self.write_with(out, &[]);
    }
}

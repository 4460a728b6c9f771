//! What a job tells its caller.

use crate::index::{Table, Version};
use crate::ingest::Tally;
use crate::reply::{Bytes, Field, Reply, Writer};
use crate::server::{Context, Flag};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    #[default]
    Queued,
    Running,
    Loaded,
    Checked,
    Repaired,
    Dropped,
    /// `LOADALL` found no such file.
    Missing,
    /// The index belongs on another node of the cluster.
    Elsewhere,
    Refused,
    Cancelled,
    Interrupted,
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
        }
    }
}

/// Every report has every field, whatever its status, for the sake of typed clients.
#[derive(Clone, Default)]
pub struct Report {
    pub job: Option<u64>,
    pub status: Status,
    pub index: Vec<u8>,
    pub version: Option<String>,
    pub rows: usize,
    pub entries: usize,
    pub lines: Tally,
    pub text_ids: usize,
    pub written: u64,
    pub removed: u64,
    pub ttl: u64,
    pub millis: u64,
    /// The rows left to other nodes. Given only in a cluster.
    pub foreign: Option<usize>,
}

impl Report {
    pub fn new(context: &Context, index: &[u8]) -> Self {
        Self { index: index.into(), foreign: context.is(Flag::Cluster).then_some(0), ..Self::default() }
    }

    pub fn note_version(&mut self, version: &Version, table: &Table) {
        self.version = Some(version.label.clone());
        (self.rows, self.entries, self.ttl) = (table.own_rows(), table.shape.entries, version.ttl);
        self.foreign = self.foreign.and(Some(table.foreign_rows()));
    }

    pub fn write_with(&self, out: &mut dyn Writer, more: &[Field]) {
        let fields: [Field; 17] = [
            ("job", &self.job),
            ("status", &self.status.name()),
            ("index", &Bytes(&self.index)),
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
        let foreign = self.foreign.as_ref().map(|rows| ("foreign", rows as &dyn Reply));
        out.fields(&[&fields, foreign.as_slice(), more].concat());
    }
}

impl Reply for Report {
    fn write(&self, out: &mut dyn Writer) {
        self.write_with(out, &[]);
    }
}

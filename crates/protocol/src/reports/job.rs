//! A job as `RECO.JOBS` shows it: its report so far, and how far it has come.

use super::report::Report;
use crate::catalog::LOAD_COMMAND;
use reco_base::reply::{Reply, Writer};
use serde::Deserialize;

pub const BLOCK_COMMAND: &str = "RECO.BLOCK";
pub const UNBLOCK_COMMAND: &str = "RECO.UNBLOCK";
pub const ERASE_COMMAND: &str = "RECO.ERASE";

/// The step of its work that a job is in.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// The job has not started.
    Queued,
    /// The job has started, but must wait while the file of another load is read. Replies show this phase as
    /// `queued`.
    AwaitingReader,
    Reading,
    /// The file has been read, and the job decides whether it may replace the current version.
    Checking,
    /// The new version is being put into the index key, where reads do not see it yet.
    Staging,
    /// The row keys are being compared with the current version.
    Verifying,
    /// The row keys are being written. The current version has already been switched, so the job can no longer be
    /// cancelled.
    Publishing,
    Done,
    /// A phase that a newer module has sent, and that this build does not know.
    #[serde(other)]
    Unknown,
}

impl Phase {
    /// The phase as replies spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued | Self::AwaitingReader => "queued",
            Self::Reading => "reading",
            Self::Checking => "checking",
            Self::Staging => "staging",
            Self::Verifying => "verifying",
            Self::Publishing => "publishing",
            Self::Done => "done",
            Self::Unknown => "unknown",
        }
    }
}

/// What `RECO.JOBS` says of one job. `Key` is the type of the index key, as in [`Report`].
#[derive(Debug, PartialEq, Deserialize)]
pub struct JobReport<Key = String> {
    #[serde(flatten)]
    pub report: Report<Key>,
    /// The name of the command that started the job.
    pub command: String,
    /// The number of the database that the job works in.
    pub db: i64,
    pub phase: Phase,
    /// How much of the phase is done, in percent.
    pub progress: u64,
    /// What keeps the job from going on at this moment, if anything does.
    pub waiting_for: Option<String>,
    /// 1 if the job is a dry run, and otherwise 0. RESP2 has no booleans.
    pub dry_run: u64,
}

/// What a job is for, as the command that started it tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobKind {
    /// The load of one file, or the search for a day's files with which `RECO.LOADALL` starts.
    Load,
    /// The load of an index with `PATCH`.
    Patch,
    /// A comparison of the row keys with their index, with or without a repair.
    Verification,
    /// A rollback, a drop, a block or an erasure.
    Other,
}

/// Whether the command with this name loads a file, into an index or a catalogue.
pub fn is_load(command: &str) -> bool {
    command.starts_with("RECO.LOAD") || command == LOAD_COMMAND
}

impl<Key> JobReport<Key> {
    pub fn kind(&self) -> JobKind {
        match self.command.as_str() {
            "RECO.VERIFY" => JobKind::Verification,
            command if is_load(command) && self.report.affected.is_some() => JobKind::Patch,
            command if is_load(command) => JobKind::Load,
            _ => JobKind::Other,
        }
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run != 0
    }

    pub fn is_done(&self) -> bool {
        self.phase == Phase::Done
    }
}

impl<Key: AsRef<[u8]>> Reply for JobReport<Key> {
    fn write(&self, out: &mut dyn Writer) {
        self.report.write_with(
            out,
            &[
                ("command", &self.command),
                ("db", &self.db),
                ("phase", &self.phase.name()),
                ("progress", &self.progress),
                ("waiting_for", &self.waiting_for),
                ("error", &self.report.error),
                ("dry_run", &self.dry_run),
            ],
        );
    }
}

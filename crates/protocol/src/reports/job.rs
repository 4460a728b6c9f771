//! A job as `RECO.JOBS` shows it: its report so far, and how far it is.

use super::report::Report;
use reco_base::reply::{Reply, Writer};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Queued,
    /// Running, but another load is being read. It is shown as `queued`.
    AwaitingReader,
    Reading,
    Checking,
    Staging,
    Verifying,
    /// The switch is made, so the job can no longer be cancelled.
    Publishing,
    Done,
    /// From a newer module.
    #[serde(other)]
    Unknown,
}

impl Phase {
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

#[derive(Debug, PartialEq, Deserialize)]
pub struct JobReport<Key = String> {
    #[serde(flatten)]
    pub report: Report<Key>,
    pub command: String,
    pub db: i64,
    pub phase: Phase,
    /// Of the phase, in percent.
    pub progress: u64,
    pub waiting_for: Option<String>,
    /// 1 or 0, as RESP2 has no booleans.
    #[serde(default)]
    pub dry_run: u64,
}

impl<Key> JobReport<Key> {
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

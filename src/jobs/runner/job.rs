//! One job's identity, progress and outcome.

use super::inbox::Inbox;
use reco_base::error::{Error, Result, error, fail, quoted};
use reco_core::index::without_shard_tag;
use reco_protocol::reports::{Audit, JobReport, Phase, Report, Status};
use reco_server::{Context, Flag, OwnedText, User};
use std::cell::{Cell, RefCell};
use std::time::Instant;

pub struct Job {
    pub command: &'static str,
    /// What messages call the job: its file's name, or "the rollback of …".
    pub(in crate::jobs) subject: String,
    pub db: i32,
    /// Empty for `LOADALL`'s search for its files.
    pub key: OwnedText,
    pub user: User,
    pub is_dry_run: bool,
    /// For a load with `STREAM`.
    pub inbox: Option<RefCell<Inbox>>,
    /// For that search: the index keys on which later jobs must wait for its loads.
    pub(in crate::jobs) reserved_indexes: Vec<String>,
    /// For its loads: the search's id, which is their place in the queue.
    pub(in crate::jobs) started_by: Option<u64>,
    pub(in crate::jobs) started: Cell<Instant>,
    pub(in crate::jobs) phase: Cell<Phase>,
    /// Units of the phase's work: done, and in all.
    pub(in crate::jobs) progress: Cell<(u64, u64)>,
    pub(in crate::jobs) waiting_for: Cell<Option<&'static str>>,
    /// Bytes under `maxmemory` that other jobs must leave for this one's row keys.
    pub(in crate::jobs) reserved_bytes: Cell<u64>,
    /// Why the job must end at its next slice, and with which status.
    pub(in crate::jobs) stop: Cell<Option<(Status, &'static str)>>,
    pub report: RefCell<Report<Vec<u8>>>,
    pub audit: Cell<Audit>,
    error: RefCell<Option<Error>>,
}

pub fn empty_report(context: &Context, index: &[u8]) -> Report<Vec<u8>> {
    let foreign = if context.is(Flag::Cluster) { Some(0) } else { None };
    Report { index: index.into(), foreign, ..Report::default() }
}

impl Job {
    pub fn new(context: &Context, command: &'static str, subject: String, key: &[u8], user: User) -> Self {
        Self {
            command,
            subject,
            db: context.db(),
            key: OwnedText::new(key),
            user,
            is_dry_run: false,
            inbox: None,
            reserved_indexes: Vec::new(),
            started_by: None,
            started: Instant::now().into(),
            phase: Phase::Queued.into(),
            progress: Cell::default(),
            waiting_for: Cell::default(),
            reserved_bytes: Cell::default(),
            stop: Cell::default(),
            report: empty_report(context, key).into(),
            audit: Cell::default(),
            error: RefCell::default(),
        }
    }

    pub fn id(&self) -> u64 {
        self.report.borrow().job.unwrap_or_default()
    }

    /// Jobs with the same one run in turn: those on an index, and those on its shards.
    pub(in crate::jobs) fn index_key(&self) -> &[u8] {
        without_shard_tag(self.key.bytes())
    }

    pub(in crate::jobs) fn is_finding_files(&self) -> bool {
        !self.reserved_indexes.is_empty()
    }

    /// True for a load with `STREAM` whose last piece has not come.
    pub(in crate::jobs) fn awaits_its_file(&self) -> bool {
        self.inbox.as_ref().is_some_and(|inbox| inbox.borrow().file_size().is_none())
    }

    pub(super) fn goes_ahead_of_uploads(&self) -> bool {
        matches!(self.command, "RECO.ROLLBACK" | "RECO.VERIFY")
    }

    pub(in crate::jobs) fn has_only_verified(&self) -> bool {
        self.command == "RECO.VERIFY" && self.report.borrow().status != Status::Repaired
    }

    pub(in crate::jobs) fn place_in_queue(&self) -> u64 {
        self.started_by.unwrap_or_else(|| self.id())
    }

    pub(in crate::jobs) fn enter(&self, phase: Phase, total: usize) {
        self.phase.set(phase);
        self.progress.set((0, total as u64));
    }

    pub(in crate::jobs) fn advance(&self, units: u64) {
        self.progress.update(|(done, total)| (done + units, total));
    }

    pub(in crate::jobs) fn share_done(&self) -> f64 {
        let (done, total) = self.progress.get();
        (done as f64 / total.max(1) as f64).min(1.0)
    }

    /// Marks the job as ended by something other than its own input, and gives the error to return.
    pub(in crate::jobs) fn interrupted(&self, cause: impl std::fmt::Display) -> Error {
        self.stop.update(|stop| stop.or(Some((Status::Interrupted, ""))));
        error!("{cause}")
    }

    /// The same, for a job that its user has left.
    pub(in crate::jobs) fn abandoned(&self, cause: impl std::fmt::Display) -> Error {
        self.stop.update(|stop| stop.or(Some((Status::Cancelled, ""))));
        error!("{cause}")
    }

    /// Fails, if possible with the job's own error, unless it is there to take pieces.
    pub fn open_inbox(&self) -> Result<&RefCell<Inbox>> {
        let Some(inbox) = &self.inbox else { fail!("job {} was not started with STREAM", self.id()) };
        if self.phase.get() == Phase::Done {
            self.outcome()?;
            fail!("job {} has finished, with the status {}", self.id(), self.report.borrow().status.name());
        }
        Ok(inbox)
    }

    pub(in crate::jobs) fn require_not_stopped(&self) -> Result<()> {
        if let Some((_, cause)) = self.stop.get() {
            fail!("{cause}");
        }
        Ok(())
    }

    pub fn cancel(&self) -> Result<()> {
        match self.phase.get() {
            Phase::Done => fail!("job {} has finished", self.id()),
            Phase::Publishing => {
                fail!("job {} has switched; let it finish, then use RECO.ROLLBACK", self.id())
            }
            _ => self.stop.set(Some((Status::Cancelled, "RECO.CANCEL was called"))),
        }
        reco_server::wake();
        Ok(())
    }

    pub(in crate::jobs) fn finish(&self, outcome: Result<Status>) {
        let has_switched = self.phase.replace(Phase::Done) == Phase::Publishing;
        let mut report = self.report.borrow_mut();
        report.millis = self.millis_since_start();
        report.status = match (&outcome, self.stop.get()) {
            (Ok(status), _) => *status,
            (_, Some((status, _))) => status,
            _ if has_switched => Status::Interrupted,
            _ => Status::Refused,
        };
        let consequence = match report.status {
            Status::Refused => "Nothing was changed".into(),
            _ if has_switched && report.foreign.is_some() => {
                "Run the command again, at a time when no slot is moving".into()
            }
            _ if has_switched => format!(
                "If the index is still there, RECO.VERIFY {} REPAIR finishes the job",
                quoted(&report.index)
            ),
            _ => "No version was switched".into(),
        };
        let sentence =
            |cause: &str| format!("{} {}: {cause}. {consequence}", self.subject, report.status.name());
        self.error.replace(outcome.err().map(|error| error.within(sentence)));
        self.waiting_for.take();
        drop(report);
        if let (Some(inbox), Err(cause)) = (&self.inbox, self.open_inbox()) {
            inbox.borrow_mut().turn_away(cause);
        }
    }

    /// The error of a job that has failed.
    pub fn outcome(&self) -> Result<()> {
        match &*self.error.borrow() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    fn millis_since_start(&self) -> u64 {
        self.started.get().elapsed().as_millis() as u64
    }

    pub fn job_report(&self) -> JobReport<Vec<u8>> {
        let mut report = self.report.borrow().clone();
        report.error = self.outcome().err().map(|error| error.to_string());
        let phase = self.phase.get();
        if phase != Phase::Queued && phase != Phase::Done {
            report.millis = self.millis_since_start();
        }
        let has_succeeded = phase == Phase::Done && report.error.is_none();
        JobReport {
            report,
            command: self.command.into(),
            db: self.db.into(),
            phase,
            progress: if has_succeeded { 100 } else { (self.share_done() * 100.0) as u64 },
            waiting_for: self.waiting_for.get().map(String::from),
            dry_run: self.is_dry_run.into(),
        }
    }
}

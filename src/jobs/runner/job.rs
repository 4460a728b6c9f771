//! The state of one job: what it works on, how far it has come, and how it ended.

use super::inbox::Inbox;
use reco_base::error::{Error, Result, error, fail, quoted};
use reco_core::catalog::Journal;
use reco_core::index::without_shard_tag;
use reco_protocol::reports::{
    Audit, BLOCK_COMMAND, ERASE_COMMAND, JobReport, Phase, Report, Status, UNBLOCK_COMMAND,
};
use reco_server::{Context, Flag, OwnedText, User};
use std::cell::{Cell, RefCell};
use std::time::Instant;

/// One background operation, such as a load or a rollback, as the queue and `RECO.JOBS` see it. The work itself is a
/// future, which shares this state with them and updates it. Only the main thread uses a job.
pub struct Job {
    /// The name of the command that the job is listed under, such as `RECO.LOAD`.
    pub command: &'static str,
    /// The phrase by which messages call the job, such as its file's name or "the rollback of …".
    pub(in crate::jobs) subject: String,
    /// The number of the database that the job works in.
    pub db: i32,
    /// The key of the index, or shard, that the job was started on. It is empty for a *search*, which is the job in
    /// which `RECO.LOADALL` looks for its files.
    pub key: OwnedText,
    /// Who started the job. The keys that the job touches are checked against this user's permissions.
    pub user: User,
    /// True if the job is to make its checks and change nothing.
    pub is_dry_run: bool,
    /// Where the pieces of the file arrive, if the job is a load with `STREAM`.
    pub inbox: Option<RefCell<Inbox>>,
    /// What commands have written to the key since the job was sent, if the job loads a catalogue.
    pub journal: Option<RefCell<Journal>>,
    /// For the search of a `RECO.LOADALL`, the index keys that it may start loads on. Later jobs on these keys wait
    /// until the search has queued its loads. It is empty for any other job.
    pub(in crate::jobs) reserved_indexes: Vec<String>,
    /// For a load that the search of a `RECO.LOADALL` has started, the id of that search.
    pub(in crate::jobs) started_by: Option<u64>,
    /// When the job began to run or, while it is queued, when it was made.
    pub(in crate::jobs) started: Cell<Instant>,
    pub(in crate::jobs) phase: Cell<Phase>,
    /// How much of the present phase's work is done, and how much there is in all. The unit depends on the phase:
    /// bytes, chunks or keys.
    pub(in crate::jobs) progress: Cell<(u64, u64)>,
    /// What the job is waiting for, if anything, in the words that `RECO.JOBS` shows.
    pub(in crate::jobs) waiting_for: Cell<Option<&'static str>>,
    /// How many bytes under `maxmemory` other jobs must leave free for this job's row keys.
    pub(in crate::jobs) reserved_bytes: Cell<u64>,
    /// Set if the job must end at its next turn. It has the status that the job ends with, and the cause for its error.
    pub(in crate::jobs) stop: Cell<Option<(Status, &'static str)>>,
    /// The job's report, which its steps fill in as they go.
    pub report: RefCell<Report<Vec<u8>>>,
    /// The counts of the row keys that the job has found right, missing, different and so on.
    pub audit: Cell<Audit>,
    /// The error with which the job has ended, if it has failed.
    error: RefCell<Option<Error>>,
}

/// Makes the report of a job on this index that has done nothing yet. Only in a cluster does it have a count of
/// `foreign` rows, which are those of other nodes.
pub fn empty_report(context: &Context, index: &[u8]) -> Report<Vec<u8>> {
    let foreign = if context.is(Flag::Cluster) { Some(0) } else { None };
    Report { index: index.into(), foreign, ..Report::default() }
}

impl Job {
    /// Makes a job on `key` in the selected database. It has no id, and does not run, until it is submitted to the
    /// queue.
    pub fn new(context: &Context, command: &'static str, subject: String, key: &[u8], user: User) -> Self {
        Self {
            command,
            subject,
            db: context.db(),
            key: OwnedText::new(key),
            user,
            is_dry_run: false,
            inbox: None,
            journal: None,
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

    /// Returns the number by which users name the job, or 0 if it has not been submitted.
    pub fn id(&self) -> u64 {
        self.report.borrow().job.unwrap_or_default()
    }

    /// Returns the key of the whole index that the job works on, even if the job was started on a shard. Jobs with the
    /// same index key run one after another.
    pub(in crate::jobs) fn index_key(&self) -> &[u8] {
        without_shard_tag(self.key.bytes())
    }

    /// Returns true if this job is the search in which `RECO.LOADALL` looks for its files.
    pub(in crate::jobs) fn is_finding_files(&self) -> bool {
        !self.reserved_indexes.is_empty()
    }

    /// Returns true if this job is a load with `STREAM` whose last piece has not come.
    pub(in crate::jobs) fn awaits_its_file(&self) -> bool {
        self.inbox.as_ref().is_some_and(|inbox| inbox.borrow().file_size().is_none())
    }

    /// Returns true if this job need not wait for an earlier load on its index whose file is still arriving. An
    /// erasure must wait, since that load would bring its rows back.
    pub(super) fn goes_ahead_of_uploads(&self) -> bool {
        matches!(self.command, "RECO.ROLLBACK" | "RECO.VERIFY" | BLOCK_COMMAND | UNBLOCK_COMMAND)
    }

    /// Returns true if this job blocks or unblocks ids, or erases rows. Such a job makes no version.
    fn hides_or_shows(&self) -> bool {
        [BLOCK_COMMAND, UNBLOCK_COMMAND, ERASE_COMMAND].contains(&self.command)
    }

    /// Returns true if this job is a patch, a block or an erasure, of which an index may get hundreds in a day.
    pub(super) fn is_an_amendment(&self) -> bool {
        self.report.borrow().affected.is_some()
    }

    /// Returns true if this job is a `RECO.VERIFY` that has not completed a repair.
    pub(in crate::jobs) fn has_only_verified(&self) -> bool {
        self.command == "RECO.VERIFY" && self.report.borrow().status != Status::Repaired
    }

    /// Returns the number by which waiting jobs are ordered. It is the job's id, except that the loads of a
    /// `RECO.LOADALL` have the id of its search, and so come before any job that was sent after that command.
    pub(in crate::jobs) fn place_in_queue(&self) -> u64 {
        self.started_by.unwrap_or_else(|| self.id())
    }

    /// Starts a phase that has `total` units of work, of which none is done yet.
    pub(in crate::jobs) fn enter(&self, phase: Phase, total: usize) {
        self.phase.set(phase);
        self.progress.set((0, total as u64));
    }

    /// Counts more units of the present phase's work as done.
    pub(in crate::jobs) fn advance(&self, units: u64) {
        self.progress.update(|(done, total)| (done + units, total));
    }

    /// Returns how much of the present phase's work is done, from 0 to 1.
    pub(in crate::jobs) fn share_done(&self) -> f64 {
        let (done, total) = self.progress.get();
        (done as f64 / total.max(1) as f64).min(1.0)
    }

    /// Marks the job as interrupted, which means that something other than its own input has ended it. Returns the
    /// error with which the job's future should end.
    pub(in crate::jobs) fn interrupted(&self, cause: impl std::fmt::Display) -> Error {
        self.stop.update(|stop| stop.or(Some((Status::Interrupted, ""))));
        error!("{cause}")
    }

    /// Marks the job as cancelled because its sender has stopped sending the file. Returns the error with which the
    /// job's future should end.
    pub(in crate::jobs) fn abandoned(&self, cause: impl std::fmt::Display) -> Error {
        self.stop.update(|stop| stop.or(Some((Status::Cancelled, ""))));
        error!("{cause}")
    }

    /// Returns the inbox for a new piece of the job's file. Fails if the job is not a load with `STREAM`, or has ended.
    /// If it ended with an error, that is the error returned.
    pub fn open_inbox(&self) -> Result<&RefCell<Inbox>> {
        let Some(inbox) = &self.inbox else { fail!("job {} was not started with STREAM", self.id()) };
        if self.phase.get() == Phase::Done {
            self.outcome()?;
            fail!("job {} has finished, with the status {}", self.id(), self.report.borrow().status.name());
        }
        Ok(inbox)
    }

    /// Fails, with the cause, if the job has been cancelled or interrupted.
    pub(in crate::jobs) fn require_not_stopped(&self) -> Result<()> {
        if let Some((_, cause)) = self.stop.get() {
            fail!("{cause}");
        }
        Ok(())
    }

    /// Tells the job to end at its next turn, for `RECO.CANCEL`. Fails if the job has finished, or has already switched
    /// versions and is publishing.
    pub fn cancel(&self) -> Result<()> {
        match self.phase.get() {
            Phase::Done => fail!("job {} has finished", self.id()),
            Phase::Publishing if self.journal.is_some() => {
                fail!("job {} has begun to patch; let it finish", self.id())
            }
            Phase::Publishing if self.hides_or_shows() => {
                fail!("job {} has taken effect; let it finish", self.id())
            }
            Phase::Publishing => {
                fail!("job {} has switched; let it finish, then use RECO.ROLLBACK", self.id())
            }
            _ => self.stop.set(Some((Status::Cancelled, "RECO.CANCEL was called"))),
        }
        reco_server::wake();
        Ok(())
    }

    /// Records how the job has ended. An error is extended with the job's subject and with what the failure means for
    /// the index. If a piece of the job's file is still waiting, its sender gets an error too.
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
            _ if has_switched && self.journal.is_some() => {
                "Some items may be patched; run the command again".into()
            }
            _ if has_switched && self.command == ERASE_COMMAND => "Run the command again".into(),
            _ if self.journal.is_some() || (self.hides_or_shows() && !has_switched) => {
                "Nothing was changed".into()
            }
            // Only a report in a cluster has a count of foreign rows.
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
        if let Some(journal) = self.journal.as_ref().filter(|journal| journal.borrow().len() > 0) {
            reco_server::free_large(Box::new(journal.take()));
        }
        drop(report);
        if let (Some(inbox), Err(cause)) = (&self.inbox, self.open_inbox()) {
            inbox.borrow_mut().turn_away(cause);
        }
    }

    /// Returns the job's error if it has failed. For a job that has succeeded or has not ended, it returns `Ok`.
    pub fn outcome(&self) -> Result<()> {
        match &*self.error.borrow() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    fn millis_since_start(&self) -> u64 {
        self.started.get().elapsed().as_millis() as u64
    }

    /// Describes the job as `RECO.JOBS` shows it: its report so far, with its phase and its progress.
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

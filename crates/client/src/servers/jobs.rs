//! Waits for the server's jobs.
//!
//! A job may take any time, so the timeout does not apply to it. The client keeps asking `RECO.JOBS` how the job
//! is doing, and the timeout applies to those questions. So a slow job is waited for, and a dead server is not.

use super::node::Node;
use crate::caller::{Activity, Task};
use crate::connection::{Refusal, reply};
use anyhow::{Result, anyhow};
use reco_protocol::reports::{JobReport, Phase, Report, Status};
use redis::{Cmd, RedisResult, Value, cmd};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// Sleeps before the next question about a job that has been awaited since `start`. The pause is a small share of that
/// time, so that a short job's end is noticed at once, and a long job is not asked about needlessly.
fn pause(start: Instant) {
    std::thread::sleep((start.elapsed() / 32).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
}

/// Tells a task which phase its job is in, and how far.
pub(super) fn show(task: &mut dyn Task, job: &JobReport) {
    task.show(Activity::Job { phase: job.phase, waiting_for: job.waiting_for.as_deref() }, job.progress);
}

/// A second connection to a node, with no timeout, on which a command may block for any time. A thread of its own
/// sends each command and waits for the reply.
pub(super) struct Patient {
    commands: Sender<Cmd>,
    replies: Receiver<RedisResult<Value>>,
}

impl Node {
    /// Asks for the report of the job with this number.
    pub fn job(&mut self, id: Option<u64>) -> Result<JobReport> {
        reply::map(self.call(cmd("RECO.JOBS").arg(id))?)
    }

    /// Asks the server to cancel a load that is waiting for pieces. A failure is ignored, since the server gives
    /// such a load up by itself in the end.
    pub(super) fn cancel(&mut self, id: Option<u64>) {
        let _ = self.call(cmd("RECO.CANCEL").arg(id));
    }

    /// Lists the jobs of the chosen database that the server remembers, oldest first.
    pub fn jobs(&mut self) -> Result<Vec<JobReport>> {
        let mut jobs: Vec<JobReport> = reply::maps(self.call(&cmd("RECO.JOBS"))?)?;
        jobs.retain(|job| job.db == self.endpoint.db);
        jobs.sort_by_key(|job| job.report.job);
        Ok(jobs)
    }

    /// Waits for the job of a load that was started with `ASYNC` or `STREAM`, for each of these reports. Each report
    /// is replaced by the one that its job ends with. `new_task` makes the task that is told of a job's progress.
    pub(crate) fn follow<'t>(
        &mut self,
        reports: &mut [Report],
        new_task: impl Fn(&Self, &Report) -> Box<dyn Task + 't>,
    ) {
        let unfinished =
            reports.iter_mut().filter(|report| matches!(report.status, Status::Queued | Status::Running));
        let mut pending: Vec<_> = unfinished.map(|report| (new_task(self, report), report)).collect();
        let start = Instant::now();
        while !pending.is_empty() {
            pause(start);
            pending.retain_mut(|(task, report)| {
                match self.job(report.job) {
                    Ok(job) if !job.is_done() => {
                        show(&mut **task, &job);
                        return true;
                    }
                    Ok(job) => {
                        let error = job.report.error.clone().map(|text| Refusal(text).to_string());
                        **report = Report { error, ..job.report };
                    }
                    Err(error) => {
                        let error = format!("{error:#}; the load's outcome is unknown");
                        **report = Report { job: report.job, ..Report::failed(&report.index, error) };
                    }
                }
                task.show(Activity::Ended(report.status), 100);
                false
            });
        }
    }

    /// Waits until the job of this report has passed its checks, and so has reserved all the memory that it needs.
    /// Returns true if it is then still at work, and false if it has ended or cannot be asked about.
    pub(crate) fn await_checks(&mut self, report: &Report, task: &mut dyn Task) -> bool {
        let start = Instant::now();
        while report.job.is_some()
            && let Ok(job) = self.job(report.job)
        {
            match job.phase {
                Phase::Staging | Phase::Publishing => return true,
                _ if job.is_done() => break,
                _ => show(task, &job),
            }
            pause(start);
        }
        false
    }

    /// Runs a command that blocks until its job ends, and returns its reply. Meanwhile, `task` is told the
    /// progress of the first unfinished job on the index `key`.
    pub(crate) fn run_job(&mut self, command: &Cmd, key: &str, task: &mut dyn Task) -> Result<Value> {
        self.ensure_connected()?;
        let patient = self.connect_patiently()?;
        self.call_patiently(&patient, command.clone(), |job| job.report.index == key, |job| show(task, job))
    }

    pub(super) fn connect_patiently(&mut self) -> Result<Patient> {
        let mut connection = self.connect().map_err(|error| self.lose(error))?;
        connection.wait_without_limit()?;
        let (commands, to_send) = mpsc::channel();
        let (received, replies) = mpsc::channel();
        // If the server dies in silence, this thread is left waiting until the process ends.
        std::thread::spawn(move || {
            for command in to_send {
                let _ = received.send(connection.request(&command));
            }
        });
        Ok(Patient { commands, replies })
    }

    /// Runs a command on the `patient` connection, and waits for its reply for as long as the server has an
    /// unfinished job that `is_its_job` accepts. `on_wait` is given that job's report from time to time.
    pub(super) fn call_patiently(
        &mut self,
        patient: &Patient,
        command: Cmd,
        is_its_job: impl Fn(&JobReport) -> bool,
        mut on_wait: impl FnMut(&JobReport),
    ) -> Result<Value> {
        patient.commands.send(command)?;
        let mut last_seen = Instant::now();
        loop {
            if let Ok(reply) = patient.replies.recv_timeout(LONGEST_PAUSE) {
                return self.interpret(reply);
            }
            match self.jobs() {
                Ok(jobs) => match jobs.iter().find(|job| !job.is_done() && is_its_job(job)) {
                    Some(job) => on_wait(job),
                    None if last_seen.elapsed() < self.endpoint.timeout => continue,
                    None => return Err(self.lose(anyhow!("{} ended the job without a reply", self.name))),
                },
                // A user who may not list jobs still learns that the server is there.
                Err(error) if error.is::<Refusal>() => {}
                Err(error) => return Err(error),
            }
            last_seen = Instant::now();
        }
    }
}

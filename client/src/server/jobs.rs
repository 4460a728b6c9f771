//! Waiting for jobs. They may take any time, so it is the questions about them that have a timeout.

use super::node::Node;
use super::refusal::Refusal;
use super::reply;
use crate::names::without_shard;
use crate::output::{Progress, Task};
use anyhow::{Result, anyhow};
use reco_protocol::reports::{JobReport, Phase, Report, Status};
use redis::{Cmd, RedisResult, Value, cmd};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub(super) fn show(task: &mut Task, job: &JobReport) {
    match &job.waiting_for {
        // Waits come and go too often for a log, and reading is one long wait for a worker.
        Some(cause) if task.is_live() && job.phase != Phase::Reading => {
            task.show(&format!("{}, waiting for {cause}", job.phase.name()), job.progress)
        }
        _ => task.show(job.phase.name(), job.progress),
    }
}

/// A second connection, on which a command may block for any time.
pub(super) struct Patient {
    commands: Sender<Cmd>,
    replies: Receiver<RedisResult<Value>>,
}

impl Node {
    pub fn job(&mut self, id: Option<u64>) -> Result<JobReport> {
        reply::map(self.call(cmd("RECO.JOBS").arg(id))?)
    }

    /// If this fails, the server gives the job up by itself.
    pub(super) fn cancel(&mut self, id: Option<u64>) {
        let _ = self.call(cmd("RECO.CANCEL").arg(id));
    }

    /// The jobs of the chosen database, oldest first.
    pub fn jobs(&mut self) -> Result<Vec<JobReport>> {
        let mut jobs: Vec<JobReport> = reply::maps(self.call(&cmd("RECO.JOBS"))?)?;
        jobs.retain(|job| job.db == self.endpoint.db);
        jobs.sort_by_key(|job| job.report.job);
        Ok(jobs)
    }

    /// Replaces each report of an `ASYNC` load by the one that its job ends with.
    pub fn follow(&mut self, reports: &mut [Report], progress: &Progress) {
        let mut pending: Vec<_> = (reports.iter_mut())
            .filter(|report| matches!(report.status, Status::Queued | Status::Running))
            .map(|report| (progress.task(self.about(without_shard(&report.index))), report))
            .collect();
        let mut pause = FIRST_PAUSE;
        while !pending.is_empty() {
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 3 / 2);
            pending.retain_mut(|(task, report)| {
                match self.job(report.job) {
                    Ok(job) if !job.is_done() => {
                        show(task, &job);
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
                task.show(report.status.name(), 100);
                false
            });
        }
    }

    /// Runs a command that blocks until its job on `key` ends, and watches that job meanwhile.
    pub fn run_job(&mut self, command: &Cmd, key: &str, task: &mut Task) -> Result<Value> {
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

    /// Waits for the reply for as long as the server has a job that is to give it.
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

//! Sends a file in pieces, with `STREAM` and `RECO.UPLOAD`.

use super::interrupt::{CancelOnSignal, require_no_interrupt};
use super::jobs::{Patient, show};
use super::node::{Node, SAFE_IDLE_TIME};
use super::refusal::Refusal;
use super::reply;
use crate::output::Task;
use crate::output::units::size;
use anyhow::Result;
use reco_protocol::options::keyword;
use reco_protocol::reports::{JobReport, Phase, Report};
use redis::{Cmd, cmd};
use std::cell::Cell;
use std::io::{self, Write};
use std::time::Instant;

/// Half of the least that a server can be set to take in one argument.
pub const PIECE: usize = 512 << 10;

struct Stream<'a, 'p> {
    node: &'a mut Node,
    command: Cmd,
    /// It starts with the first piece, since a pipe may be silent for long before that.
    job: Option<(Report, CancelOnSignal)>,
    /// With the time of its last reply.
    connection: Option<(Patient, Instant)>,
    piece: Vec<u8>,
    offset: u64,
    task: &'a mut Task<'p>,
    phase: String,
    /// Of the file. A pipe's stays 0.
    share: &'a Cell<f64>,
}

impl Stream<'_, '_> {
    fn show_progress(&mut self) {
        // In a log, each new text would be a line.
        let sent = if self.task.is_live() { format!(", {} sent", size(self.offset)) } else { String::new() };
        self.task.show(&format!("{}{sent}", self.phase), (self.share.get() * 100.0) as u64);
    }

    fn job_id(&mut self) -> Result<Option<u64>> {
        if let Some((report, _)) = &self.job {
            return Ok(report.job);
        }
        let report: Report = reply::map(self.node.call(&self.command)?)?;
        let id = report.job;
        self.job = Some((report, CancelOnSignal::new(self.node, id)));
        Ok(id)
    }

    fn send_piece(&mut self) -> Result<()> {
        self.show_progress();
        let id = self.job_id()?;
        let patient = match self.connection.take() {
            Some((patient, used_at)) if used_at.elapsed() < SAFE_IDLE_TIME => patient,
            _ => self.node.connect_patiently()?,
        };
        let mut upload = cmd("RECO.UPLOAD");
        upload.arg(id).arg(self.offset).arg(&self.piece[..]);
        let show_queue = |job: &JobReport| {
            if job.phase == Phase::Queued {
                show(self.task, job);
            }
        };
        let reply = self.node.call_patiently(&patient, upload, |job| job.report.job == id, show_queue);
        // It is needed again only when a piece has to wait.
        self.node.hang_up();
        self.offset = reply::plain(reply?)?;
        self.connection = Some((patient, Instant::now()));
        self.piece.clear();
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.flush()?;
        require_no_interrupt()?;
        self.send_piece()
    }
}

impl Write for Stream<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.piece.len() == PIECE {
            self.flush()?;
        }
        let taken = bytes.len().min(PIECE - self.piece.len());
        self.piece.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        // An empty piece would end the file.
        if self.piece.is_empty() { Ok(()) } else { self.send_piece().map_err(io::Error::other) }
    }
}

impl Node {
    /// False if the user is denied `RECO.UPLOAD`, or the server has renamed it.
    pub fn takes_streams(&mut self) -> bool {
        // No job has the number 0.
        let error = self.call(cmd("RECO.UPLOAD").arg(0).arg(0).arg("")).err();
        let refusal = error.and_then(|error| error.downcast::<Refusal>().ok());
        !refusal.is_some_and(|Refusal(text)| {
            text.starts_with("NOPERM") || text.starts_with("ERR unknown command")
        })
    }

    /// Runs a load command on what `write` writes, and gives the job's first report. `write` also tells the
    /// share that it has written. If it fails, the job is cancelled.
    pub fn stream(
        &mut self,
        words: &[String],
        name: &str,
        task: &mut Task,
        write: impl FnOnce(&mut dyn Write, &mut dyn FnMut(f64)) -> Result<()>,
    ) -> Result<Report> {
        let mut command = Cmd::new();
        command.arg(words).arg(keyword::STREAM);
        let (phase, share) = (format!("uploading {name} in pieces"), &Cell::new(0.0));
        self.hang_up();
        let mut stream = Stream {
            node: self,
            command,
            job: None,
            connection: None,
            piece: Vec::new(),
            offset: 0,
            task,
            phase,
            share,
        };
        let sent = write(&mut stream, &mut |done| share.set(done)).and_then(|()| stream.finish());
        let Some((report, _cancel_on_signal)) = stream.job else {
            return Err(sent.expect_err("finishing a stream starts its job"));
        };
        // A job that has ended takes no more pieces, and its last report says why.
        if let Err(error) = sent
            && !self.job(report.job).is_ok_and(|job| job.is_done())
        {
            self.cancel(report.job);
            return Err(error);
        }
        Ok(report)
    }
}

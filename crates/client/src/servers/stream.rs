//! Sends the file of a load in pieces. The load command with `STREAM` starts a job, each `RECO.UPLOAD` gives that job
//! the next piece, and an empty piece ends the file.

use super::jobs::{Patient, show};
use super::node::{Node, SAFE_IDLE_TIME};
use crate::caller::{Activity, Cancellation, OpenLoad, Task, require_not_cancelled};
use crate::connection::{Endpoint, Refusal, RefusalKind, reply};
use anyhow::Result;
use reco_protocol::options::keyword;
use reco_protocol::reports::{JobReport, Phase, Report};
use redis::{Cmd, cmd};
use std::cell::Cell;
use std::io::{self, Write};
use std::sync::{Arc, Weak};
use std::time::Instant;

/// The most bytes in one piece. Every server takes that much in one argument, since its limit cannot be set lower
/// than twice this.
pub const PIECE: usize = 512 << 10;

/// A load whose file is to be sent in pieces.
pub struct StreamedLoad<'a> {
    /// The load command, without `STREAM`.
    pub words: &'a [String],
    /// The file's name, for reports of progress.
    pub file: &'a str,
    /// How many bytes will be sent, if they are all in memory already.
    pub bytes: Option<u64>,
    pub cancellation: &'a dyn Cancellation,
}

/// The job that receives the pieces.
struct StartedJob {
    endpoint: Endpoint,
    /// The reply of the load command, which has the job's number.
    first_report: Report,
}

impl OpenLoad for StartedJob {
    fn cancel(&self) {
        Node::new(self.endpoint.clone()).cancel(self.first_report.job);
    }
}

/// A writer that collects bytes, and sends them to the job whenever it has a whole piece.
struct Stream<'a> {
    node: &'a mut Node,
    load: &'a StreamedLoad<'a>,
    /// The job is started only when the first piece is ready, since a pipe may be silent for long before that.
    job: Option<Arc<StartedJob>>,
    /// The connection on which the pieces are sent, with the time of its last reply.
    connection: Option<(Patient, Instant)>,
    piece: Vec<u8>,
    /// How many bytes the server has received.
    offset: u64,
    task: &'a mut dyn Task,
    /// The share of the file that has been read, from 0 to 1. It stays 0 for a pipe.
    share_read: &'a Cell<f64>,
}

impl Stream<'_> {
    fn show_progress(&mut self) {
        let file = self.load.file;
        let activity = match self.load.bytes {
            Some(bytes) => Activity::Uploading { file, bytes },
            None => Activity::Streaming { file, bytes_sent: self.offset },
        };
        self.task.show(activity, (self.share_read.get() * 100.0) as u64);
    }

    /// Returns the number of the job, and starts the job if that has not happened yet.
    fn job_id(&mut self) -> Result<Option<u64>> {
        if let Some(job) = &self.job {
            return Ok(job.first_report.job);
        }
        let reply = self.node.call(Cmd::new().arg(self.load.words).arg(keyword::STREAM))?;
        let job =
            Arc::new(StartedJob { endpoint: self.node.endpoint.clone(), first_report: reply::map(reply)? });
        self.load.cancellation.note_open_load(Arc::downgrade(&job) as Weak<dyn OpenLoad>);
        Ok(self.job.insert(job).first_report.job)
    }

    fn send_piece(&mut self) -> Result<()> {
        // This matters most before the empty piece. Ctrl-C also ends the program that writes to a pipe, and the end
        // of that pipe must not pass for the end of the file.
        require_not_cancelled(self.load.cancellation)?;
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
        // The node's own connection is needed again only when a piece has to wait, so it would be left idle.
        self.node.hang_up();
        self.offset = reply::plain(reply?)?;
        self.connection = Some((patient, Instant::now()));
        self.piece.clear();
        Ok(())
    }

    /// Sends the last bytes, and then the empty piece that ends the file.
    fn finish(&mut self) -> Result<()> {
        if !self.piece.is_empty() {
            self.send_piece()?;
        }
        self.send_piece()
    }
}

impl Write for Stream<'_> {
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

/// Whether the node's ACL forbids the user to run `RECO.UPLOAD`.
pub fn is_denied(node: &mut Node) -> bool {
    // No job has the number 0, so this changes nothing.
    let reply = node.call(cmd("RECO.UPLOAD").arg(0).arg(0).arg(""));
    reply.is_err_and(|error| Refusal::kind_of(&error) == Some(RefusalKind::NoPermission))
}

impl StreamedLoad<'_> {
    /// Starts the load on a node, sends it all that `write` writes, and returns the job's first report. If writing or
    /// sending fails, the job is cancelled.
    ///
    /// `write` is given the writer, and a function to which it tells the share of the file that it has written.
    pub fn send(
        &self,
        node: &mut Node,
        task: &mut dyn Task,
        write: impl FnOnce(&mut dyn Write, &mut dyn FnMut(f64)) -> Result<()>,
    ) -> Result<Report> {
        let share_read = &Cell::new(0.0);
        // The first piece may take any time to come.
        node.hang_up();
        let mut stream = Stream {
            node,
            load: self,
            job: None,
            connection: None,
            piece: Vec::new(),
            offset: 0,
            task,
            share_read,
        };
        let sent = write(&mut stream, &mut |share| share_read.set(share)).and_then(|()| stream.finish());
        let Some(job) = stream.job else {
            return Err(sent.expect_err("finishing a stream starts its job"));
        };
        // A job that has ended refuses further pieces. Its last report then tells the cause better than that refusal.
        let id = job.first_report.job;
        if let Err(error) = sent
            && !node.job(id).is_ok_and(|job| job.is_done())
        {
            node.cancel(id);
            return Err(error);
        }
        Ok(job.first_report.clone())
    }
}

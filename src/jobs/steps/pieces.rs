//! Carries the pieces of a streamed file from a job's inbox to the worker that reads it.

use crate::jobs::runner::{Inbox, Job, Step, WAIT_FOR_WORKER, require_room_for_pieces};
use crate::settings;
use reco_base::error::Result;
use reco_server::{Context, SharedBytes};
use std::cell::RefCell;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};

/// The main thread's end.
pub struct Feeder {
    to_worker: SyncSender<SharedBytes>,
    /// Taken from the inbox while the worker had no room for it.
    held: Option<SharedBytes>,
}

/// The worker's end.
pub struct Pieces {
    from_main: Receiver<SharedBytes>,
    current: Option<SharedBytes>,
    /// How much of the current piece has been read.
    offset: usize,
}

pub fn conveyor() -> (Feeder, Pieces) {
    let (to_worker, from_main) = mpsc::sync_channel(1);
    let feeder = Feeder { to_worker, held: None };
    (feeder, Pieces { from_main, current: None, offset: 0 })
}

impl Feeder {
    /// Passes on what it can, and says what the job waits for then.
    pub fn feed<T>(&mut self, context: &Context, job: &Job, inbox: &RefCell<Inbox>) -> Result<Step<T>> {
        // The measurement looks into every inbox, so this one must not be borrowed for writing yet.
        if inbox.borrow().would_ask_for_more() {
            require_room_for_pieces(context)?;
        }
        let mut inbox = inbox.borrow_mut();
        while let Some(piece) = self.held.take().or_else(|| Some(SharedBytes::new(inbox.take()?, context))) {
            // A worker that has stopped reading is about to say why.
            if let Err(TrySendError::Full(piece) | TrySendError::Disconnected(piece)) =
                self.to_worker.try_send(piece)
            {
                self.held = Some(piece);
                return Ok(Step::Wait(WAIT_FOR_WORKER));
            }
        }
        if inbox.file_size().is_some() {
            return Ok(Step::Wait(WAIT_FOR_WORKER));
        }
        await_piece(job, &inbox)
    }
}

/// Gives the job up if its sender has been silent for too long, also while the job was queued.
pub fn await_piece<T>(job: &Job, inbox: &Inbox) -> Result<Step<T>> {
    let limit = settings::MAX_WAIT_SECONDS.get();
    if inbox.silence().as_secs() >= limit {
        return Err(job.abandoned(format!("no piece of it came for {limit} s (reco.max-wait-seconds)")));
    }
    Ok(Step::Idle("the next piece"))
}

impl Pieces {
    /// Empty at the end of the file.
    fn unread(&mut self) -> io::Result<&[u8]> {
        let is_used_up = |piece: &SharedBytes| self.offset > 0 && self.offset == piece.bytes().len();
        if self.current.as_ref().is_none_or(is_used_up) {
            // Freed before the wait.
            self.current = None;
            self.current = Some(self.from_main.recv().map_err(|_| io::ErrorKind::BrokenPipe)?);
            self.offset = 0;
            reco_server::wake();
        }
        Ok(self.current.as_ref().map_or(&[], |piece| &piece.bytes()[self.offset..]))
    }
}

impl Read for Pieces {
    /// Fills the buffer as a file would, so that where the pieces were cut makes no difference.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            let read = self.unread()?.read(&mut buffer[filled..])?;
            if read == 0 {
                break;
            }
            self.offset += read;
            filled += read;
        }
        Ok(filled)
    }
}

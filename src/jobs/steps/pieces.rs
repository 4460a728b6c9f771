//! Carries the pieces of a streamed file from a job's inbox to the worker that reads it.

use crate::jobs::runner::{Inbox, Job, Step, WAIT_FOR_WORKER, require_room_for_pieces};
use crate::settings;
use reco_base::error::Result;
use reco_server::{Context, SharedBytes};
use std::cell::RefCell;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};

/// The main thread's end of the channel for a streamed file. It moves pieces from the job's inbox into the channel.
pub struct Feeder {
    to_worker: SyncSender<SharedBytes>,
    /// A piece that has been taken from the inbox, and for which the channel had no room yet.
    held: Option<SharedBytes>,
}

/// The worker's end of the channel for a streamed file. It reads the pieces as one continuous file.
pub struct Pieces {
    from_main: Receiver<SharedBytes>,
    /// The piece that is being read.
    current: Option<SharedBytes>,
    /// How many bytes of the current piece have been read.
    offset: usize,
}

/// Makes the channel for a streamed file, which has room for one piece, and returns its two ends.
pub fn channel_for_pieces() -> (Feeder, Pieces) {
    let (to_worker, from_main) = mpsc::sync_channel(1);
    let feeder = Feeder { to_worker, held: None };
    (feeder, Pieces { from_main, current: None, offset: 0 })
}

impl Feeder {
    /// Passes as many pieces to the worker as the channel has room for, and returns what the job has to wait for next.
    /// Fails if there is no memory for further pieces, or if the sender has been silent for too long.
    pub fn feed<T>(&mut self, context: &Context, job: &Job, inbox: &RefCell<Inbox>) -> Result<Step<T>> {
        // Measuring the memory borrows every job's inbox, so this one must not be borrowed mutably yet.
        if inbox.borrow().would_ask_for_more() {
            require_room_for_pieces(context)?;
        }
        let mut inbox = inbox.borrow_mut();
        while let Some(piece) = self.next_piece(context, &mut inbox) {
            // If the worker has stopped reading, its result is about to arrive and will say why. So that is a wait too.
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

    /// Takes the piece that is next in the file: the one that is held, or else the one in the inbox.
    fn next_piece(&mut self, context: &Context, inbox: &mut Inbox) -> Option<SharedBytes> {
        if self.held.is_some() {
            return self.held.take();
        }
        Some(SharedBytes::new(inbox.take()?, context))
    }
}

/// Returns the step that waits for the next piece. If the sender has been silent for `reco.max-wait-seconds`, it
/// cancels the job instead. Time that the job spent in the queue counts as silence too.
pub fn await_piece<T>(job: &Job, inbox: &Inbox) -> Result<Step<T>> {
    let limit = settings::MAX_WAIT_SECONDS.get();
    if inbox.silence().as_secs() >= limit {
        return Err(job.abandoned(format!("no piece of it came for {limit} s (reco.max-wait-seconds)")));
    }
    Ok(Step::Idle("the next piece"))
}

impl Pieces {
    /// Returns the bytes of the current piece that have not been read. If there are none, it first waits for the next
    /// piece. The result is empty only at the end of the file.
    fn unread(&mut self) -> io::Result<&[u8]> {
        let is_used_up = |piece: &SharedBytes| self.offset > 0 && self.offset == piece.bytes().len();
        if self.current.as_ref().is_none_or(is_used_up) {
            // Let go of the old piece before waiting, so that its memory is freed meanwhile.
            self.current = None;
            self.current = Some(self.from_main.recv().map_err(|_| io::ErrorKind::BrokenPipe)?);
            self.offset = 0;
            reco_server::wake();
        }
        Ok(self.current.as_ref().map_or(&[], |piece| &piece.bytes()[self.offset..]))
    }
}

impl Read for Pieces {
    /// Fills the whole buffer unless the file ends, so that it makes no difference where the pieces were cut.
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

//! Holds a piece of a streamed file, from the `RECO.UPLOAD` that brings it until its job takes it.

use reco_base::error::{Error, Result, fail};
use reco_core::budget::rounded_up;
use reco_server::{BlockedClient, OwnedText};
use std::time::{Duration, Instant};

/// The place where the next piece of a streamed file waits for its load. It holds at most one piece, because the sender
/// gets no reply, and so sends no more, until the job has taken that piece.
pub struct Inbox {
    /// The size in bytes of all the pieces so far, including one that is waiting.
    received: u64,
    /// The size in bytes of the largest piece so far.
    largest_piece: u64,
    /// True once the empty piece that ends the file has come.
    has_ended: bool,
    /// The piece that the job has not taken yet, and the client that sent it.
    waiting: Option<(OwnedText, BlockedClient)>,
    /// When the sender got the reply to its last piece. Before the first piece, it is when the job was made.
    sender_free_since: Instant,
}

impl Default for Inbox {
    fn default() -> Self {
        Self {
            received: 0,
            largest_piece: 0,
            has_ended: false,
            waiting: None,
            sender_free_since: Instant::now(),
        }
    }
}

impl Inbox {
    /// Fails unless a piece that starts at this byte offset of the file is the next one, and can be taken in now.
    pub fn require_next(&self, offset: u64) -> Result<()> {
        if self.has_ended {
            fail!("the file has been ended by an empty piece");
        }
        if offset != self.received {
            fail!("offset must be {}, the bytes received so far, not {offset}", self.received);
        }
        if self.waiting.is_some() {
            fail!("the piece before this one is still waiting for room");
        }
        Ok(())
    }

    /// Stores a piece, and keeps its sender waiting until the job takes it. An empty piece ends the file.
    pub fn put(&mut self, piece: OwnedText, sender: BlockedClient) {
        self.received += piece.bytes().len() as u64;
        self.largest_piece = self.largest_piece.max(piece.bytes().len() as u64);
        self.has_ended = piece.bytes().is_empty();
        self.waiting = Some((piece, sender));
        reco_server::wake();
    }

    /// Takes the waiting piece, if there is one. Its sender is told how many bytes have come so far, and can then send
    /// the next.
    pub(in crate::jobs) fn take(&mut self) -> Option<OwnedText> {
        let (piece, sender) = self.waiting.take()?;
        sender.reply(Ok(self.received));
        self.sender_free_since = Instant::now();
        Some(piece)
    }

    /// Returns the size of the whole file in bytes, or `None` until its last piece has come.
    pub(in crate::jobs) fn file_size(&self) -> Option<u64> {
        self.has_ended.then_some(self.received)
    }

    /// Returns true if a piece is waiting and is not the last, so that taking it will make the sender send another.
    pub(in crate::jobs) fn would_ask_for_more(&self) -> bool {
        self.waiting.is_some() && !self.has_ended
    }

    /// Returns true if any piece has come, even an empty one.
    pub(in crate::jobs) fn has_had_a_piece(&self) -> bool {
        self.received > 0 || self.has_ended
    }

    /// Returns for how long the sender has been free to send the next piece and has not. It is zero while a piece is
    /// waiting, and after the last one.
    pub(in crate::jobs) fn silence(&self) -> Duration {
        if self.has_ended || self.waiting.is_some() {
            Duration::ZERO
        } else {
            self.sender_free_since.elapsed()
        }
    }

    /// Returns how much memory to keep free for the pieces that are still to come. It is 0 after the last piece, and
    /// for a sender that has been silent for a second or more.
    pub(super) fn bytes_to_expect(&self) -> u64 {
        /// How many pieces can be on their way to the worker at once, besides the one that it is reading.
        const MOST_PIECES_HELD: u64 = 3;
        let is_sending = !self.has_ended && self.silence() < Duration::from_secs(1);
        if is_sending { MOST_PIECES_HELD * rounded_up(self.largest_piece as usize) as u64 } else { 0 }
    }

    /// Drops the waiting piece, if there is one, and replies to its sender with this error.
    pub(super) fn turn_away(&mut self, cause: Error) {
        if let Some((_, sender)) = self.waiting.take() {
            sender.reply(Err::<u64, _>(cause));
        }
    }
}

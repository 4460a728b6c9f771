//! Where a piece of a streamed file waits for its job. Its sender waits with it, so there is only one.

use reco_base::error::{Error, Result, fail};
use reco_core::budget::rounded_up;
use reco_server::{BlockedClient, OwnedText};
use std::time::{Duration, Instant};

pub struct Inbox {
    /// The bytes of all pieces so far, the waiting one included.
    received: u64,
    largest_piece: u64,
    has_ended: bool,
    waiting: Option<(OwnedText, BlockedClient)>,
    /// When the sender was last told to go on, or else when the job was started.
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

    /// An empty piece ends the file.
    pub fn put(&mut self, piece: OwnedText, sender: BlockedClient) {
        self.received += piece.bytes().len() as u64;
        self.largest_piece = self.largest_piece.max(piece.bytes().len() as u64);
        self.has_ended = piece.bytes().is_empty();
        self.waiting = Some((piece, sender));
        reco_server::wake();
    }

    /// Also lets the sender go on.
    pub(in crate::jobs) fn take(&mut self) -> Option<OwnedText> {
        let (piece, sender) = self.waiting.take()?;
        sender.reply(Ok(self.received));
        self.sender_free_since = Instant::now();
        Some(piece)
    }

    /// Once the last piece has come.
    pub(in crate::jobs) fn file_size(&self) -> Option<u64> {
        self.has_ended.then_some(self.received)
    }

    /// True if taking the waiting piece makes its sender send another.
    pub(in crate::jobs) fn would_ask_for_more(&self) -> bool {
        self.waiting.is_some() && !self.has_ended
    }

    pub(in crate::jobs) fn has_had_a_piece(&self) -> bool {
        self.received > 0 || self.has_ended
    }

    /// For how long the sender has owed the next piece. It is zero while a piece waits, and after the last.
    pub(in crate::jobs) fn silence(&self) -> Duration {
        if self.has_ended || self.waiting.is_some() {
            Duration::ZERO
        } else {
            self.sender_free_since.elapsed()
        }
    }

    /// The memory that further pieces may take at any moment. A sender that has paused is not counted on.
    pub(super) fn bytes_to_expect(&self) -> u64 {
        /// Besides the one that is being read.
        const MOST_PIECES_HELD: u64 = 3;
        let is_sending = !self.has_ended && self.silence() < Duration::from_secs(1);
        if is_sending { MOST_PIECES_HELD * rounded_up(self.largest_piece as usize) as u64 } else { 0 }
    }

    pub(super) fn turn_away(&mut self, cause: Error) {
        if let Some((_, sender)) = self.waiting.take() {
            sender.reply(Err::<u64, _>(cause));
        }
    }
}

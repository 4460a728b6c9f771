//! Where a piece of a streamed file waits for its job. Its sender waits with it, so there is only one.

use reco_base::error::{Error, Result, fail};
use reco_server::{BlockedClient, OwnedText};

#[derive(Default)]
pub struct Inbox {
    /// The bytes of all pieces so far, the waiting one included.
    received: u64,
    has_ended: bool,
    waiting: Option<(OwnedText, BlockedClient)>,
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
        self.has_ended = piece.bytes().is_empty();
        self.waiting = Some((piece, sender));
        reco_server::wake();
    }

    /// Also lets the sender go on.
    pub(in crate::jobs) fn take(&mut self) -> Option<OwnedText> {
        let (piece, sender) = self.waiting.take()?;
        sender.reply(Ok(self.received));
        Some(piece)
    }

    /// Once the last piece has come.
    pub(in crate::jobs) fn file_size(&self) -> Option<u64> {
        self.has_ended.then_some(self.received)
    }

    pub(super) fn turn_away(&mut self, cause: Error) {
        if let Some((_, sender)) = self.waiting.take() {
            sender.reply(Err::<u64, _>(cause));
        }
    }
}

//! Commands that are sent together, before any reply is read.

use super::node::Node;
use anyhow::Result;
use redis::{Cmd, Value};

#[derive(Default)]
pub struct Batch {
    packed: Vec<u8>,
    commands: usize,
}

impl Batch {
    pub fn push(&mut self, command: &Cmd) {
        command.write_packed_command(&mut self.packed);
        self.commands += 1;
    }
}

impl Node {
    /// Gives each command's reply or refusal. Fails as a whole if the connection does.
    pub fn call_batch(&mut self, batch: &Batch) -> Result<Vec<Result<Value>>> {
        let connection = self.ensure_connected()?;
        let sent = connection.send(&batch.packed).map_err(Into::into);
        match sent
            .and_then(|()| (0..batch.commands).map(|_| connection.receive()).collect::<Result<Vec<_>, _>>())
        {
            Ok(replies) => Ok(replies.into_iter().map(|reply| self.interpret(Ok(reply))).collect()),
            Err(error) => Err(self.lose(self.unreachable(&error))),
        }
    }
}

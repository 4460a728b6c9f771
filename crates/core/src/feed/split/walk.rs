//! Reads all the facts of one key, slice by slice.

use super::session::{Reply, naming_part, step_on};
use super::transport::Transport;
use crate::feed::steps::{Command, Facts, PartId, Position, Request};
use reco_base::error::{Result, fail, quoted};
use std::rc::Rc;

/// A walk through the facts of one part, or of a network in one key.
pub struct Walk {
    key: Rc<[u8]>,
    /// The part that the key holds, or `None` for a whole network.
    part: Option<PartId>,
    position: Option<Position>,
}

impl Walk {
    pub fn new(key: Rc<[u8]>, part: Option<PartId>) -> Self {
        Self { key, part, position: Some(Position::default()) }
    }

    /// The next reply, whose value is `Facts`, or `None` at the end.
    pub async fn next(&mut self, transport: &impl Transport) -> Result<Option<Reply>> {
        let Some(position) = self.position else { return Ok(None) };
        let step = step_on(self.key.clone(), self.part, Command::Log.into(), &Request::Facts(position));
        let reply = transport.send(vec![step]).await.remove(0);
        let index = self.part.map_or(0, |part| part.share.index);
        let reply = Reply(reply.map_err(|error| naming_part(error, index, &self.key))?);
        match reply.outcome::<Facts>()? {
            Ok(facts) => self.position = facts.next,
            Err(_) => fail!("the key {} was removed while it was being read", quoted(&self.key)),
        }
        Ok(Some(reply))
    }
}

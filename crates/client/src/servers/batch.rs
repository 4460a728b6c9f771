//! Runs many commands at once, each on the node that serves its key, even if that key moves meanwhile.
//!
//! A command is sent again only if a node has answered that it did not run it, so no command runs twice.

use super::node::Node;
use super::primaries::{Primaries, SETTLING_TIME};
use super::slots::list_primaries;
use crate::connection::{Refusal, RefusalKind};
use anyhow::Result;
use reco_base::slot::slot_of;
use redis::{Cmd, Value, cmd};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// A list of commands to be sent together, each with the key that decides which node gets it.
#[derive(Default)]
pub struct Batch {
    /// All the commands in their wire form, one after another.
    packed: Vec<u8>,
    /// For each command, the slot of its key, and where its bytes are in `packed`.
    commands: Vec<(u16, Range<usize>)>,
    is_resp3: bool,
}

impl Batch {
    /// Makes an empty batch whose replies will be in RESP3. The connections that it runs on stay in RESP3 until
    /// they are closed.
    pub fn in_resp3() -> Self {
        Self { is_resp3: true, ..Self::default() }
    }

    pub fn push(&mut self, key: &[u8], command: &Cmd) {
        let start = self.packed.len();
        command.write_packed_command(&mut self.packed);
        self.commands.push((slot_of(key), start..self.packed.len()));
    }

    /// Sends the commands at the positions `numbers` to one node, and returns their replies. If `is_asking`, each
    /// follows an `ASKING`, as a node that is importing its slot requires.
    fn run_on(&self, node: &mut Node, numbers: &[usize], is_asking: bool) -> Result<Vec<Result<Value>>> {
        let mut packed = Vec::new();
        if self.is_resp3 {
            cmd("HELLO").arg(3).write_packed_command(&mut packed);
        }
        for &number in numbers {
            if is_asking {
                cmd("ASKING").write_packed_command(&mut packed);
            }
            packed.extend_from_slice(&self.packed[self.commands[number].1.clone()]);
        }
        let (greetings, replies_each) = (usize::from(self.is_resp3), 1 + usize::from(is_asking));
        let replies = node.ensure_connected()?.pipeline(&packed, greetings + numbers.len() * replies_each);
        let replies = replies.map_err(|error| node.lose(node.unreachable(&error)))?;
        let own = replies.into_iter().skip(greetings + replies_each - 1).step_by(replies_each);
        Ok(own.map(|reply| node.interpret(Ok(reply))).collect())
    }
}

impl Node {
    /// Runs all the commands on this node, and follows no redirection. `is_asking` is for keys of a slot that the node
    /// is importing.
    pub(crate) fn call_all(&mut self, batch: &Batch, is_asking: bool) -> Result<Vec<Result<Value>>> {
        batch.run_on(self, &Vec::from_iter(0..batch.commands.len()), is_asking)
    }
}

/// Where a command is to go next.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    /// The primary that serves the command's slot, by the newest list of primaries.
    Owner,
    /// The node at this `host:port`, which is importing the command's slot key by key.
    Importer(String),
}

/// Returns where to send a command again after this reply, or `None` if the command has run or has been refused
/// for good.
fn redirection(reply: &Result<Value>) -> Option<Destination> {
    let refusal: &Refusal = reply.as_ref().err()?.downcast_ref()?;
    match refusal.kind() {
        RefusalKind::Moved | RefusalKind::TryAgain => Some(Destination::Owner),
        // The reply is `ASK slot host:port`.
        RefusalKind::Ask => Some(Destination::Importer(refusal.0.split(' ').nth(2)?.into())),
        _ => None,
    }
}

/// The reply to one command of a [`Batch`], or the server's refusal of it.
pub struct Answer {
    pub reply: Result<Value>,
    /// The name of the node that answered.
    pub node: Arc<str>,
}

impl Primaries {
    /// Runs the commands, and returns an answer for each, in their order. Fails as a whole if a connection does.
    ///
    /// A command that a cluster redirects is sent again. If the cluster runs none of the remaining commands for
    /// as long as the timeout, its refusals become their answers.
    pub fn call_batch(&mut self, batch: &Batch) -> Result<Vec<Answer>> {
        let mut answers = BTreeMap::new();
        let mut pending: Vec<_> =
            (0..batch.commands.len()).map(|number| (number, Destination::Owner)).collect();
        let mut advanced_at = Instant::now();
        while !pending.is_empty() && advanced_at.elapsed() < self.first.timeout {
            let mut by_node = BTreeMap::<_, Vec<_>>::new();
            for (number, destination) in pending.drain(..) {
                by_node
                    .entry((destination, self.owner_of_slot(batch.commands[number].0)))
                    .or_default()
                    .push(number);
            }
            // The position of a node whose refusal shows that the list of primaries may be out of date.
            let mut informant = None;
            for ((destination, owner), numbers) in by_node {
                let mut importer = match &destination {
                    Destination::Owner => None,
                    Destination::Importer(address) => self.first.redirected_to(address).map(Node::new),
                };
                let is_asking = importer.is_some();
                let node = importer.as_mut().unwrap_or(&mut self.nodes[owner]);
                let name = Arc::<str>::from(&*node.name);
                for (&number, reply) in numbers.iter().zip(batch.run_on(node, &numbers, is_asking)?) {
                    match redirection(&reply) {
                        None => advanced_at = Instant::now(),
                        Some(next) => {
                            // The first `ASK` only names another node, and is no cause to wait.
                            if is_asking || next == Destination::Owner {
                                informant = Some(owner);
                            }
                            pending.push((number, next));
                        }
                    }
                    answers.insert(number, Answer { reply, node: name.clone() });
                }
            }
            if let Some(informant) = informant {
                std::thread::sleep(SETTLING_TIME);
                if let Ok(listed) = list_primaries(&mut self.nodes[informant].twin(), &self.first) {
                    self.adopt(listed);
                }
            }
            pending.sort_unstable();
        }
        Ok(answers.into_values().collect())
    }

    /// Runs one command on the node that serves `key`, as a batch of one.
    pub fn call_at(&mut self, key: &[u8], command: &Cmd) -> Result<Answer> {
        let mut batch = Batch::default();
        batch.push(key, command);
        Ok(self.call_batch(&batch)?.remove(0))
    }
}

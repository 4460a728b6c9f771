//! Commands that are sent together, each to the node that serves its key, wherever that key moves meanwhile.
//!
//! A command is sent again only if a node has answered that it did not run it, so none runs twice.

use super::node::Node;
use super::primaries::{Primaries, SETTLING_TIME};
use super::refusal::Refusal;
use super::slots::list_primaries;
use anyhow::Result;
use reco_base::slot::slot_of;
use redis::{Cmd, Value, cmd};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

#[derive(Default)]
pub struct Batch {
    packed: Vec<u8>,
    /// Each command's slot, and its bytes in `packed`.
    commands: Vec<(u16, Range<usize>)>,
    is_resp3: bool,
}

impl Batch {
    pub fn in_resp3() -> Self {
        Self { is_resp3: true, ..Self::default() }
    }

    pub fn push(&mut self, key: &[u8], command: &Cmd) {
        let start = self.packed.len();
        command.write_packed_command(&mut self.packed);
        self.commands.push((slot_of(key), start..self.packed.len()));
    }

    /// Sends the commands with these numbers to one node, and gives their replies.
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

/// Where a command is to go next.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    Owner,
    /// The `host:port` of a node that is importing its slot key by key, and has the key already.
    Importer(String),
}

/// `None` if the command has run, or has been refused for good.
fn redirection(reply: &Result<Value>) -> Option<Destination> {
    let Refusal(text) = reply.as_ref().err()?.downcast_ref()?;
    match text.split(' ').collect::<Vec<_>>()[..] {
        ["MOVED" | "TRYAGAIN" | "CLUSTERDOWN", ..] => Some(Destination::Owner),
        ["ASK", _, address] => Some(Destination::Importer(address.into())),
        _ => None,
    }
}

/// A command's reply or refusal.
pub struct Answer {
    pub reply: Result<Value>,
    /// The node that gave it.
    pub node: Rc<str>,
}

impl Primaries {
    /// Gives an answer for each command. Fails as a whole if a connection does. A cluster that runs none of the
    /// commands for `--timeout` has its refusals passed on.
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
            let mut informant = None;
            for ((destination, owner), numbers) in by_node {
                let mut importer = match &destination {
                    Destination::Owner => None,
                    Destination::Importer(address) => self.node_at(address),
                };
                let is_asking = importer.is_some();
                let node = importer.as_mut().unwrap_or(&mut self.nodes[owner]);
                let name = Rc::<str>::from(&*node.name);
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

    /// Runs one command where `key` is.
    pub fn call_at(&mut self, key: &[u8], command: &Cmd) -> Result<Answer> {
        let mut batch = Batch::default();
        batch.push(key, command);
        Ok(self.call_batch(&batch)?.remove(0))
    }

    fn node_at(&self, address: &str) -> Option<Node> {
        let (host, port) = address.rsplit_once(':')?;
        let host = Some(host).filter(|host| !["", "?"].contains(host));
        Some(Node::new(self.first.sibling(host, port.parse().ok()?, None)))
    }
}

//! Sends the steps of one call to the parts of one network.

use super::layout::part_keys;
use super::transport::{Step, Transport};
use crate::feed::steps::{Commands, Envelope, Number, PartId, Request, Stage, Status, Unserved, decode};
use crate::feed::storage::{Config, Share, part_of};
use reco_base::error::{Code, Error, Result, error, quoted};
use reco_base::record::{damaged, require};
use serde::Deserialize;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// What a gateway remembers of one network between calls. Losing it costs only time.
pub struct Known {
    /// The `network` of each `PartId`.
    pub id: u64,
    /// The key of each part, by its index.
    pub keys: Vec<Rc<[u8]>>,
    /// The rules that were last read, with their hash.
    pub rules: RefCell<Option<(u64, Rc<Config>)>>,
    /// For each origin, the deliveries that it has not been told of: the receiver and the last letter.
    pub delivered: RefCell<Vec<Vec<(usize, Number)>>>,
    /// For each part, whether its server was over `maxmemory` at the last delivery.
    pub is_full: Vec<Cell<bool>>,
}

impl Known {
    /// The network of this name, to which the part `id` belongs.
    pub fn new(name: &[u8], id: PartId) -> Rc<Self> {
        let parts = id.share.parts;
        let delivered = vec![Vec::new(); parts].into();
        Rc::new(Self {
            id: id.network,
            keys: part_keys(name, parts),
            rules: None.into(),
            delivered,
            is_full: vec![false.into(); parts],
        })
    }

    pub fn part_id(&self, index: usize) -> PartId {
        PartId { network: self.id, share: Share { index, parts: self.keys.len() } }
    }
}

/// A part's reply to one step.
pub struct Reply(pub Vec<u8>);

impl Reply {
    /// The value that the step asked for, or the reason why the part did nothing.
    pub fn outcome<'a, T: Deserialize<'a>>(&'a self) -> Result<Result<T, Unserved>> {
        decode(&self.0)
    }

    /// The value that the step asked for.
    pub fn value<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        self.outcome()?.map_err(|_| damaged("the reply of a part"))
    }

    /// The list that the step asked for, which must have this length.
    pub fn list<'a, T: Deserialize<'a>>(&'a self, len: usize) -> Result<Vec<T>> {
        let list: Vec<T> = self.value()?;
        require(list.len() == len, "the reply of a part")?;
        Ok(list)
    }

    pub fn unserved(&self) -> Option<Unserved> {
        self.outcome::<()>().ok()?.err()
    }
}

/// Makes a step that belongs to one of these commands. `part` is the part that the key must hold, if any.
pub fn step_on(key: Rc<[u8]>, part: Option<PartId>, commands: Commands, request: &Request) -> Step {
    Step {
        key,
        request: Envelope::encode(part, commands, request),
        is_write: !commands.within(Commands::WRITES).is_empty(),
        may_repeat: !matches!(request, Request::Writes(_)),
        is_upkeep: false,
    }
}

/// Runs one step on whatever the key holds.
pub async fn ask_key(
    transport: &impl Transport,
    key: &[u8],
    commands: Commands,
    request: &Request<'_>,
) -> Result<Reply> {
    let mut replies = transport.send(vec![step_on(key.into(), None, commands, request)]).await;
    replies.remove(0).map(Reply)
}

/// Adds the part to an error that is about its server. Any other error is the same as one key would give.
pub fn naming_part(error: Error, index: usize, key: &[u8]) -> Error {
    match error.code {
        Code::Unreachable => {
            error.within(|cause| format!("part {index}, the key {}, is not available: {cause}", quoted(key)))
        }
        _ => error,
    }
}

/// One call's way to one network.
pub struct Session<'a, T> {
    pub transport: &'a T,
    pub known: Rc<Known>,
    /// The public commands that the steps belong to.
    pub commands: Commands,
    /// Set once the network turns out to have been deleted. The call then starts again.
    pub is_gone: Cell<bool>,
}

impl<'a, T: Transport> Session<'a, T> {
    pub fn new(transport: &'a T, known: Rc<Known>, commands: Commands) -> Self {
        Self { transport, known, commands, is_gone: false.into() }
    }

    pub fn parts(&self) -> usize {
        self.known.keys.len()
    }

    pub fn part_of(&self, name: &[u8]) -> usize {
        part_of(name, self.parts())
    }

    /// Puts each item with the others of the part that `part_of` gives for it. Parts without items are left out.
    pub fn by_part<I>(
        &self,
        items: impl IntoIterator<Item = I>,
        part_of: impl Fn(&I) -> usize,
    ) -> Vec<(usize, Vec<I>)> {
        let mut groups: Vec<_> = (0..self.parts()).map(|part| (part, Vec::new())).collect();
        for item in items {
            groups[part_of(&item)].1.push(item);
        }
        groups.retain(|(_, items)| !items.is_empty());
        groups
    }

    /// The step that takes this request to a part, with that part's index.
    pub fn step(&self, part: usize, request: &Request) -> (usize, Step) {
        (part, step_on(self.known.keys[part].clone(), Some(self.known.part_id(part)), self.commands, request))
    }

    /// Runs the steps side by side. A part that is missing or cannot be reached gives an error that names it.
    pub async fn run(&self, steps: impl IntoIterator<Item = (usize, Step)>) -> Vec<Result<Reply>> {
        let (parts, steps): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        if steps.is_empty() {
            return Vec::new();
        }
        let mut lacks_a_part = false;
        let interpret = |(reply, part): (Result<Vec<u8>>, usize)| {
            let reply = reply.map(Reply).and_then(|reply| match reply.unserved() {
                Some(Unserved::Missing | Unserved::OneKey) => {
                    lacks_a_part = true;
                    Err(error!(Unreachable, "it is missing; see `reco check`"))
                }
                _ => Ok(reply),
            });
            reply.map_err(|error| naming_part(error, part, &self.known.keys[part]))
        };
        let replies = self.transport.send(steps).await.into_iter().zip(parts).map(interpret).collect();
        if lacks_a_part && self.has_been_deleted().await == Ok(true) {
            self.is_gone.set(true);
        }
        replies
    }

    /// True if the first part is gone or going, or belongs to a later network.
    pub async fn has_been_deleted(&self) -> Result<bool> {
        let key = &self.known.keys[0];
        let reply = ask_key(self.transport, key, self.commands, &Request::Status)
            .await
            .map_err(|error| naming_part(error, 0, key))?;
        Ok(!reply
            .outcome::<Status>()?
            .is_ok_and(|first| first.id == self.known.part_id(0) && first.stage != Stage::Deleting))
    }

    /// Does what `run` does, and fails if any step does.
    pub async fn run_all(&self, steps: impl IntoIterator<Item = (usize, Step)>) -> Result<Vec<Reply>> {
        self.run(steps).await.into_iter().collect()
    }

    pub async fn ask(&self, part: usize, request: &Request<'_>) -> Result<Reply> {
        self.run([self.step(part, request)]).await.remove(0)
    }

    /// Sends one request to every part, and gives the replies by the parts' indexes.
    pub async fn ask_each(&self, request: &Request<'_>) -> Vec<Result<Reply>> {
        self.run((0..self.parts()).map(|part| self.step(part, request))).await
    }

    /// Does what `ask_each` does, and fails unless every part gives a value of this type.
    pub async fn values_of_all<V: serde::de::DeserializeOwned>(
        &self,
        request: &Request<'_>,
    ) -> Result<Vec<V>> {
        self.ask_each(request).await.into_iter().map(|reply| reply?.value()).collect()
    }

    /// Waits a moment for this part to get out of the state that `trouble` describes, or fails if it is too late.
    pub async fn wait_for(&self, part: usize, trouble: &str) -> Result<()> {
        if self.transport.pause().await {
            return Ok(());
        }
        Err(naming_part(error!(Unreachable, "{trouble}"), part, &self.known.keys[part]))
    }
}

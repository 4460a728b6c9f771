//! Finds, creates and deletes a split network. The first part is made first and removed last, and its stage tells any
//! gateway what is left to do.

use super::layout::{check_name, network_of};
use super::session::{Known, Reply, Session, ask_key, naming_part, step_on};
use super::transport::Transport;
use crate::feed::steps::{Command, Commands, PartId, Request, Stage, Status, Unserved};
use crate::feed::storage::Share;
use reco_base::error::{Error, Result, error, fail, quoted};
use std::rc::Rc;

/// What a network's name stands for.
pub enum Found {
    Nothing,
    OneKey,
    /// A split network, as its first part describes it.
    Split(Status),
    /// The first part is missing, and these others are still there. None of them is empty.
    Remains(Vec<(Rc<[u8]>, Status)>),
}

/// One network's name, as one call uses it.
pub struct Name<'a, T> {
    pub transport: &'a T,
    pub name: &'a [u8],
    /// The public commands that the steps belong to.
    pub commands: Commands,
}

impl<'a, T: Transport> Name<'a, T> {
    async fn ask_first(&self, request: &Request<'_>) -> Result<Reply> {
        let reply = ask_key(self.transport, self.name, self.commands, request).await;
        reply.map_err(|error| naming_part(error, 0, self.name))
    }

    /// A session with the network to which this part belongs.
    pub fn session(&self, id: PartId) -> Session<'a, T> {
        Session::new(self.transport, Known::new(self.name, id), self.commands)
    }

    async fn find_first(&self) -> Result<Found> {
        match self.ask_first(&Request::Status).await?.outcome::<Status>()? {
            Ok(status) if status.id.share.index == 0 => Ok(Found::Split(status)),
            Ok(_) => fail!(
                "the key {} holds a part of another network; give that network's name",
                quoted(self.name)
            ),
            Err(Unserved::OneKey) => Ok(Found::OneKey),
            Err(_) => Ok(Found::Nothing),
        }
    }

    /// The parts after the first that the servers have under this name, of whatever network.
    async fn later_parts(&self) -> Result<Vec<(Rc<[u8]>, Status)>> {
        let mut keys = self.transport.list_parts().await?;
        keys.retain(|key| key != self.name && network_of(key) == self.name);
        let steps = keys.iter().map(|key| step_on(key[..].into(), None, self.commands, &Request::Status));
        let mut parts = Vec::new();
        for (reply, key) in self.transport.send(steps.collect()).await.into_iter().zip(keys) {
            parts.extend(Reply(reply?).outcome()?.ok().map(|status| (key.into(), status)));
        }
        Ok(parts)
    }

    /// Looks the name up. A missing first part alone does not show that there is no network, since it may be lost.
    pub async fn find(&self) -> Result<Found> {
        let found = self.find_first().await?;
        if !matches!(found, Found::Nothing) {
            return Ok(found);
        }
        let mut remains = self.later_parts().await?;
        remains.retain(|(_, status)| !status.is_empty);
        if remains.is_empty() {
            return Ok(Found::Nothing);
        }
        // Another gateway may have created the network meanwhile.
        Ok(match self.find_first().await? {
            Found::Nothing => Found::Remains(remains),
            found => found,
        })
    }

    /// The network, if it is ready for calls. If it is missing, it is created with the `parts` that are given, or else
    /// this gives `None`.
    pub async fn open(&self, parts: Option<usize>) -> Result<Option<Rc<Known>>> {
        let name = quoted(self.name);
        loop {
            let first = match (self.find().await?, parts) {
                (Found::Nothing, None) => return Ok(None),
                (Found::Nothing, Some(parts)) => self.create_first(parts, Stage::Creating).await?,
                (Found::OneKey, _) => return Err(self.in_one_key()),
                (Found::Remains(_), _) => {
                    let cause =
                        error!(Unreachable, "it is missing, and the other parts are not; see `reco check`");
                    return Err(naming_part(cause, 0, self.name));
                }
                (Found::Split(first), _) => first,
            };
            let session = self.session(first.id);
            match first.stage {
                Stage::Ready => return Ok(Some(session.known)),
                Stage::Filling => fail!("`reco feed split` has not finished copying into the network {name}"),
                Stage::Creating | Stage::Deleting if parts.is_none() => return Ok(None),
                Stage::Creating => {
                    let create = async {
                        session.create_others().await?;
                        session.advance(Stage::Ready).await
                    };
                    create.await.or_else(|error| session.unless_gone(error))?;
                }
                Stage::Deleting => session.wait_for(0, "the network is still being deleted").await?,
            }
        }
    }

    pub fn in_one_key(&self) -> Error {
        let name = quoted(self.name);
        error!(
            WrongType,
            "the network {name} is in one key; send its commands to its server, or use `reco feed split`"
        )
    }

    /// Creates the first part unless it exists, and gives the status of the one that is there then.
    pub async fn create_first(&self, parts: usize, stage: Stage) -> Result<Status> {
        check_name(self.name)?;
        let id = PartId { network: 0, share: Share { index: 0, parts } };
        self.ask_first(&Request::Create(id, stage)).await?.value()
    }

    /// Deletes the network, or what remains of it. Returns false if there was none, or if another call came first.
    pub async fn delete(&self) -> Result<bool> {
        let first = match self.find_first().await? {
            Found::OneKey => return Err(self.in_one_key()),
            Found::Split(first) => first,
            Found::Nothing | Found::Remains(_) => return self.delete_remains().await,
        };
        let session = self.session(first.id);
        session.advance(Stage::Deleting).await.or_else(|error| session.unless_gone(error))?;
        self.finish_deleting(first.id).await?;
        Ok(matches!(first.stage, Stage::Ready | Stage::Filling))
    }

    /// Removes the parts of a network whose first part says that it is being deleted. `id` is any of them.
    pub async fn finish_deleting(&self, id: PartId) -> Result<()> {
        let known = Known::new(self.name, id);
        let mut parts: Vec<_> =
            known.keys.iter().enumerate().map(|(index, key)| (key.clone(), known.part_id(index))).collect();
        self.remove(parts.split_off(1)).await?;
        self.remove_parts_before(id.network).await?;
        self.remove(parts).await
    }

    async fn delete_remains(&self) -> Result<bool> {
        let Found::Remains(remains) = self.find().await? else { return Ok(false) };
        let latest = remains.iter().map(|(_, status)| status.id.network).max().unwrap_or(0);
        self.remove_parts_before(latest + 1).await?;
        Ok(true)
    }

    /// Removes the later parts of the networks of this name that were created before this time.
    async fn remove_parts_before(&self, network: u64) -> Result<()> {
        let parts = self.later_parts().await?.into_iter().map(|(key, status)| (key, status.id));
        self.remove(parts.filter(|(_, id)| id.network < network).collect()).await
    }

    async fn remove(&self, parts: Vec<(Rc<[u8]>, PartId)>) -> Result<()> {
        let steps = parts
            .iter()
            .map(|(key, id)| step_on(key.clone(), Some(*id), Command::Del.into(), &Request::Remove));
        for (reply, (key, id)) in self.transport.send(steps.collect()).await.into_iter().zip(&parts) {
            reply.map_err(|error| naming_part(error, id.share.index, key))?;
        }
        Ok(())
    }
}

impl<T: Transport> Session<'_, T> {
    /// Passes an error on, unless it only shows that the network has been deleted meanwhile.
    fn unless_gone(&self, error: Error) -> Result<()> {
        if self.is_gone.get() { Ok(()) } else { Err(error) }
    }

    pub async fn advance(&self, stage: Stage) -> Result<()> {
        self.ask(0, &Request::Advance(stage)).await.map(drop)
    }

    /// Creates each part after the first, unless it exists.
    pub async fn create_others(&self) -> Result<()> {
        let create = |index| {
            let request = Request::Create(self.known.part_id(index), Stage::Creating);
            (index, step_on(self.known.keys[index].clone(), None, self.commands, &request))
        };
        let created = self.run_all((1..self.parts()).map(create)).await?;
        // If the network has been deleted meanwhile, the parts that were just made must never take a write.
        if self.has_been_deleted().await? {
            self.is_gone.set(true);
            fail!("the network has been deleted");
        }
        for (reply, index) in created.iter().zip(1..) {
            if reply.value::<Status>()?.id != self.known.part_id(index) {
                let key = quoted(&self.known.keys[index]);
                fail!(
                    "the key {key} holds a part of another network of this name; DEL the network, and try again"
                );
            }
        }
        self.run_all((1..self.parts()).map(|part| self.step(part, &Request::Advance(Stage::Ready))))
            .await
            .map(drop)
    }
}

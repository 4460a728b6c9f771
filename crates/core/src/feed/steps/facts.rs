//! The content of a network as single *facts*, each about one entity. The facts are the same however the network is
//! split, so they serve to copy it, to compare two copies, and to mend parts that disagree.

use super::encoding::{LAST_STAMP, require_data, require_name, require_time};
use super::mail::{Message, require_triple};
use crate::feed::commands::{EntityRequest, FollowRequest};
use crate::feed::writing::Triple;
use reco_base::error::Result;
use reco_base::record::require;
use serde::{Deserialize, Serialize};

/// One thing that the part of the entity `id` holds about it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fact<'a> {
    #[serde(with = "serde_bytes")]
    pub id: &'a [u8],
    #[serde(borrow)]
    pub statement: Statement<'a>,
}

/// What a fact says of its entity.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Statement<'a> {
    HasData(&'a [u8]),
    IsOwnedBy(&'a [u8]),
    Owns(&'a [u8]),
    /// The other entity, and the affinity.
    Follows(#[serde(with = "serde_bytes")] &'a [u8], f64),
    IsFollowedBy(#[serde(with = "serde_bytes")] &'a [u8], f64),
    Logs(Logged<'a>),
}

/// An activity in a log.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Logged<'a> {
    #[serde(borrow)]
    pub triple: Triple<'a>,
    pub time: i64,
    /// Its place in the order of posting. In a part, that is the stamp of its arrival.
    pub sequence: u64,
    pub is_private: bool,
    pub data: Option<&'a [u8]>,
}

impl<'a> Fact<'a> {
    /// The message that makes the fact true, or else the entry of a log, for which there is no such message.
    pub fn as_message(&self) -> Result<Message<'a>, Logged<'a>> {
        let owning = |id, owner| Message::Entity(EntityRequest { id, owner: Some(Some(owner)), data: None });
        let id = self.id;
        Ok(match self.statement {
            Statement::HasData(data) => Message::Entity(EntityRequest { id, owner: None, data: Some(data) }),
            Statement::IsOwnedBy(owner) => owning(id, owner),
            Statement::Owns(owned) => owning(owned, id),
            Statement::Follows(to, affinity) => Message::Follow(FollowRequest { from: id, to, affinity }),
            Statement::IsFollowedBy(from, affinity) => {
                Message::Follow(FollowRequest { from, to: id, affinity })
            }
            Statement::Logs(logged) => return Err(logged),
        })
    }

    /// The entities that the statement names.
    pub fn other_names(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let names = match self.statement {
            Statement::HasData(_) => [None; 2],
            Statement::IsOwnedBy(name)
            | Statement::Owns(name)
            | Statement::Follows(name, _)
            | Statement::IsFollowedBy(name, _) => [Some(name), None],
            Statement::Logs(logged) => [Some(logged.triple.subject), Some(logged.triple.object)],
        };
        names.into_iter().flatten()
    }

    /// Fails if no command could have made the fact true.
    pub fn check(&self) -> Result<()> {
        let logged = match self.as_message() {
            Ok(message) => return message.check(),
            Err(logged) => logged,
        };
        require_name(self.id)?;
        require_triple(logged.triple)?;
        require_time(logged.time)?;
        require(logged.sequence < LAST_STAMP, "an activity's number")?;
        require_data(logged.data)
    }
}

/// A place in the walk through all the facts of one key. The default is the start. It holds only on one server, and may
/// skip or repeat facts of an entity that changes meanwhile.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Position {
    pub entity: u32,
    /// Which of the entity's lists is being read.
    pub list: u8,
    pub offset: usize,
}

/// One slice of a walk.
#[derive(Serialize, Deserialize)]
pub struct Facts<'a> {
    #[serde(borrow)]
    pub facts: Vec<Fact<'a>>,
    /// Where the walk goes on, or `None` at its end.
    pub next: Option<Position>,
}

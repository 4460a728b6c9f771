//! A write as a gateway hands it to its *origin*, which is the part of its subject, its follower or its entity.

use super::command::{Command, Commands};
use super::mail::{Number, Parcel};
use crate::feed::commands::{EntityRequest, FollowRequest, RetractRequest};
use crate::feed::writing::{Post, Triple};
use reco_base::error::Result;
use reco_base::reply::{Reply, Writer};
use serde::{Deserialize, Serialize};

/// Writes for one origin, which it makes in their order.
#[derive(Clone, Serialize, Deserialize)]
pub struct WritesRequest<'a> {
    /// For some of the other parts, the last letter that has been delivered there.
    pub delivered: Vec<(usize, Number)>,
    /// The lowest generation among the parts that told of the owners in these writes.
    pub owners_generation: u64,
    /// Each write with the times at which other parts hold its triple, if they have been asked.
    #[serde(borrow)]
    pub writes: Vec<(Write<'a>, Option<Vec<i64>>)>,
}

/// One write, with what the gateway has found out for it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Write<'a> {
    Post {
        #[serde(borrow)]
        post: Post<'a>,
        only_edits: bool,
        /// The object's owner, that owner's owner, and so on.
        owners: Vec<&'a [u8]>,
        /// A post without a time must be dated no earlier than this, or one of its logs would drop it at once.
        not_before: i64,
    },
    Retract(RetractRequest<'a>),
    Follow(FollowRequest<'a>),
    Unfollow {
        from: &'a [u8],
        to: &'a [u8],
    },
    Entity(EntityRequest<'a>),
    /// The origin is to tell the part `to` again how something stands.
    Mend {
        to: usize,
        what: Mending<'a>,
    },
}

/// Something on which two parts may disagree. The origin's view of it prevails.
#[derive(Clone, Serialize, Deserialize)]
pub enum Mending<'a> {
    /// Only that letters may have been lost.
    Mail,
    Connection {
        from: &'a [u8],
        to: &'a [u8],
    },
    Owner {
        id: &'a [u8],
    },
    /// An activity that the other part holds, with this privacy and data.
    Held {
        triple: Triple<'a>,
        time: i64,
        is_private: bool,
        data: Option<&'a [u8]>,
    },
    /// An activity that the other part may never have got, with the present owners of its object.
    Sent {
        triple: Triple<'a>,
        time: i64,
        owners: Vec<&'a [u8]>,
    },
}

impl<'a> Write<'a> {
    /// The entity whose part is the write's origin. It is `None` if any part can be.
    pub fn origin(&self) -> Option<&'a [u8]> {
        Some(match *self {
            Self::Post { ref post, .. } => post.triple.subject,
            Self::Retract(request) => request.triple.subject,
            Self::Follow(FollowRequest { from, .. }) | Self::Unfollow { from, .. } => from,
            Self::Entity(request) => request.id,
            Self::Mend { ref what, .. } => match *what {
                Mending::Mail => return None,
                Mending::Connection { from: id, .. } | Mending::Owner { id } => id,
                Mending::Held { triple, .. } | Mending::Sent { triple, .. } => triple.subject,
            },
        })
    }

    /// The commands that the user must be allowed to run.
    pub fn commands(&self) -> Commands {
        match self {
            Self::Post { .. } => Command::Post.into(),
            Self::Retract(_) => Command::Retract.into(),
            Self::Follow(_) => Command::Follow.into(),
            Self::Unfollow { .. } => Command::Unfollow.into(),
            Self::Entity(_) => Command::Entity.into(),
            Self::Mend { .. } => Commands::FEED_WRITES,
        }
    }

    /// The triple of the existing activities that the write may change or remove, with their time if it names one.
    pub fn target(&self) -> Option<(Triple<'a>, Option<i64>)> {
        match self {
            Self::Post { post, .. } if post.at.is_some() => Some((post.triple, post.at)),
            Self::Retract(request) => Some((request.triple, request.at)),
            _ => None,
        }
    }
}

/// The reply to a public write.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Ok,
    Nil,
    Integer(i64),
}

impl Reply for Answer {
    fn write(&self, out: &mut dyn Writer) {
        match *self {
            Self::Ok => out.ok(),
            Self::Nil => out.nil(),
            Self::Integer(value) => out.integer(value),
        }
    }
}

/// What came of one write at its origin.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub answer: Result<Answer>,
    /// The other parts that must have got the origin's letters before the answer is given.
    pub concerns: Vec<u8>,
}

/// The reply to a `WritesRequest`.
#[derive(Serialize, Deserialize)]
pub struct Originated {
    /// One for each write that was made or refused. The origin stops at a write whose activities it may have dropped
    /// while other parts still hold them, until those parts have been asked.
    pub outcomes: Vec<Outcome>,
    /// The letters for each part that the writes concern.
    pub parcels: Vec<Parcel>,
}

//! What one part tells another: *messages*, which are numbered as *letters* and carried in *deliveries*.

use super::command::Command;
use super::encoding::{require_data, require_name, require_time};
use crate::feed::commands::{EntityRequest, FollowRequest, RetractRequest};
use crate::feed::storage::{LONGEST_CHAIN, MOST_NAMED_HOLDERS};
use crate::feed::writing::{DataEdit, Edit, Post, Triple, check_follow, check_owner};
use reco_base::error::Result;
use reco_base::record::require;
use serde::{Deserialize, Serialize};

/// A write that its origin has decided, in a form that each part applies to its own entities.
#[derive(Clone, Serialize, Deserialize)]
pub enum Message<'a> {
    /// A new activity. The post has its time, and its `to` also has the object's owners.
    Post(#[serde(borrow)] Post<'a>),
    Edit(Edit<'a>),
    Retract(RetractRequest<'a>),
    Follow(FollowRequest<'a>),
    Unfollow {
        from: &'a [u8],
        to: &'a [u8],
    },
    Entity(EntityRequest<'a>),
    /// It changes nothing. Its number lets the receiver notice that letters were lost.
    Ping,
}

impl Message<'_> {
    /// The command that a user must be allowed to run, to make a part apply this message.
    pub fn command(&self) -> Option<Command> {
        match self {
            Self::Post(_) | Self::Edit(_) => Some(Command::Post),
            Self::Retract(_) => Some(Command::Retract),
            Self::Follow(_) => Some(Command::Follow),
            Self::Unfollow { .. } => Some(Command::Unfollow),
            Self::Entity(_) => Some(Command::Entity),
            Self::Ping => None,
        }
    }

    /// True if the server refuses this message's command while it is over `maxmemory`.
    pub fn takes_memory(&self) -> bool {
        matches!(self, Self::Post(_) | Self::Edit(_) | Self::Follow(_) | Self::Entity(_))
    }

    /// Fails if the message is beyond the limits of its command.
    pub fn check(&self) -> Result<()> {
        match *self {
            Self::Post(ref post) => {
                require_triple(post.triple)?;
                require_time(post.at.unwrap_or(-1))?;
                require(post.to.len() <= MOST_NAMED_HOLDERS + LONGEST_CHAIN, "a post's holders")?;
                post.to.iter().try_for_each(|holder| require_name(holder))?;
                require_data(post.data)
            }
            Self::Edit(Edit { data: DataEdit::Replace(data), .. }) => require_data(Some(data)),
            Self::Follow(FollowRequest { from, to, affinity }) => {
                require_name(from)?;
                require_name(to)?;
                require((0.0..=1.0).contains(&affinity), "an affinity")?;
                check_follow(from, to)
            }
            Self::Entity(EntityRequest { id, owner, data }) => {
                require_name(id)?;
                if let Some(Some(owner)) = owner {
                    require_name(owner)?;
                    check_owner(id, owner, &[])?;
                }
                require_data(data)
            }
            // These only look their names up, and store nothing.
            Self::Edit(_) | Self::Retract(_) | Self::Unfollow { .. } | Self::Ping => Ok(()),
        }
    }
}

pub(super) fn require_triple(Triple { subject, verb, object }: Triple) -> Result<()> {
    [subject, verb.as_bytes(), object].into_iter().try_for_each(require_name)
}

/// The number of a letter. Each origin's numbers rise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Number {
    /// It rises whenever a server first writes to a part that it has loaded or replicated. That server may lack letters
    /// which other parts have applied, and this keeps its new ones from being taken for repeats of those.
    pub epoch: u64,
    /// The origin's clock when it wrote the letter, in Unix microseconds.
    pub stamp: u64,
}

/// A message on its way from its origin to other parts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Letter<'a> {
    pub number: Number,
    /// How many decrees the origin had applied. The write counts as made after those, and before all later ones.
    pub generation: u64,
    #[serde(borrow)]
    pub message: Message<'a>,
}

/// The oldest letters of one outbox.
#[derive(Serialize, Deserialize)]
pub struct Delivery<'a> {
    pub origin: usize,
    /// The number of the letter before these, by which the receiver notices a loss.
    pub after: Number,
    /// Each is an encoded `Letter`.
    #[serde(borrow)]
    pub letters: Vec<&'a serde_bytes::Bytes>,
}

/// A delivery as a gateway sees it, which need not open it.
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    pub to: usize,
    /// The number of the delivery's last letter.
    pub last: Number,
    /// The number of the outbox's last letter. It is above `last` if the delivery had no room for all.
    pub last_written: Number,
    /// An encoded `Delivery`.
    #[serde(with = "serde_bytes")]
    pub delivery: Vec<u8>,
}

/// What a part has received from one other part.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Inbox {
    /// The last letter that was applied.
    pub received: Number,
    /// Set from the moment that a loss is noticed until it has been mended.
    pub gap: Option<Gap>,
}

/// A sign that one of two parts has lost writes which the other has, as in a failover. The letters that the receiver
/// never got have stamps above `after`, and up to `until`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub after: u64,
    pub until: u64,
}

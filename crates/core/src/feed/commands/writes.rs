//! Parses the commands that change activities, entities and connections.

use super::arguments::{data, id, triple};
use crate::feed::storage::{LONGEST_NAME, MOST_NAMED_HOLDERS};
use crate::feed::writing::{Post, Triple};
use reco_base::args::Args;
use reco_base::error::{Result, error};
use reco_base::time::Clock;
use serde::{Deserialize, Serialize};

/// The arguments of `RECO.FEED.POST`.
pub struct PostRequest<'a> {
    pub post: Post<'a>,
    /// True if the command has `XX`, and so may only edit an activity.
    pub only_edits: bool,
}

impl<'a> PostRequest<'a> {
    pub fn parse(args: &mut Args<'a, impl AsRef<[u8]>>, clock: &impl Clock) -> Result<Self> {
        let mut post =
            Post { triple: triple(args)?, at: None, to: Vec::new(), is_private: false, data: None };
        let mut only_edits = false;
        loop {
            if args.option("AT")? {
                post.at = Some(clock.take_any_time(args, "AT")?);
            } else if args.option("TO")? {
                let count = args.integer("TO's count", 0..=MOST_NAMED_HOLDERS)?;
                post.to = (0..count).map(|_| id(args, "TO's owner")).collect::<Result<_>>()?;
            } else if args.option("PRIVATE")? {
                post.is_private = true;
            } else if args.option("DATA")? {
                post.data = Some(data(args)?);
            } else if args.option("XX")? {
                only_edits = true;
            } else {
                return Ok(Self { post, only_edits });
            }
        }
    }

    /// The time of the activity that a post with `XX` edits. Any time may be named, since the clock can have been set
    /// back.
    pub fn time_to_edit(&self) -> Result<i64> {
        self.post.at.ok_or_else(|| error!("XX needs AT, the time of the activity to edit"))
    }
}

/// The arguments of `RECO.FEED.RETRACT`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RetractRequest<'a> {
    #[serde(borrow)]
    pub triple: Triple<'a>,
    pub at: Option<i64>,
}

impl<'a> RetractRequest<'a> {
    pub fn parse(args: &mut Args<'a, impl AsRef<[u8]>>, clock: &impl Clock) -> Result<Self> {
        let mut request = Self { triple: triple(args)?, at: None };
        while args.option("AT")? {
            request.at = Some(clock.take_any_time(args, "AT")?);
        }
        Ok(request)
    }
}

/// The arguments of `RECO.FEED.ENTITY`. What is `None` stays as it is.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct EntityRequest<'a> {
    pub id: &'a [u8],
    /// `Some(None)` leaves the entity without an owner.
    pub owner: Option<Option<&'a [u8]>>,
    pub data: Option<&'a [u8]>,
}

impl<'a> EntityRequest<'a> {
    pub fn parse(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<Self> {
        let mut request = Self { id: id(args, "id")?, owner: None, data: None };
        while args.more() {
            if args.option("OWNER")? {
                // An empty name removes the owner.
                let name = args.utf8("OWNER", LONGEST_NAME)?;
                request.owner = Some(if name.is_empty() { None } else { Some(name.as_bytes()) });
            } else if args.option("DATA")? {
                request.data = Some(data(args)?);
            } else {
                return Err(args.unexpected());
            }
        }
        Ok(request)
    }
}

/// Takes the follower and the followed entity, with which `FOLLOW` and `UNFOLLOW` both start.
pub fn parse_connection<'a>(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<(&'a [u8], &'a [u8])> {
    Ok((id(args, "from")?, id(args, "to")?))
}

/// The arguments of `RECO.FEED.FOLLOW`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FollowRequest<'a> {
    pub from: &'a [u8],
    pub to: &'a [u8],
    pub affinity: f64,
}

impl<'a> FollowRequest<'a> {
    pub fn parse(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<Self> {
        let (from, to) = parse_connection(args)?;
        let mut affinity = 1.0;
        while args.option("AFFINITY")? {
            affinity = args.number("AFFINITY", "from 0 to 1", |affinity| (0.0..=1.0).contains(&affinity))?;
        }
        Ok(Self { from, to, affinity })
    }
}

/// The arguments of `RECO.FEED.FORGET`.
pub struct ForgetRequest<'a> {
    pub id: &'a [u8],
    pub with_owned: bool,
}

impl<'a> ForgetRequest<'a> {
    pub fn parse(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<Self> {
        Ok(Self { id: id(args, "id")?, with_owned: args.option("OWNED")? })
    }
}

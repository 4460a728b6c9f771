//! The commands that change a network's entities and connections.

use super::arguments::{data, id};
use crate::commands::write::{Outcome, Write};
use reco_base::error::Result;
use reco_core::feed::{self, Network};
use reco_server::{Access, Args, Call, Text};

/// `RECO.FEED.ENTITY key id [OWNER id] [DATA text]`
pub fn entity(call: &mut Call) -> Result<()> {
    let mut owner = None;
    let mut text = None;
    let (key, entity) = call.parse(|args| {
        let key = args.key("key", Access::Write)?;
        let entity = id(args, "id")?;
        while args.more() {
            if args.option("OWNER")? {
                // An empty name removes the owner.
                let name = args.utf8("OWNER", feed::LONGEST_NAME)?;
                owner = Some(if name.is_empty() { None } else { Some(name.as_bytes()) });
            } else if args.option("DATA")? {
                text = Some(data(args)?);
            } else {
                return Err(args.unexpected());
            }
        }
        Ok((key, entity))
    })?;
    Write::new(key, c"reco.feed.entity")
        .verbatim(call, |network: &mut Network| network.set_entity(entity, owner, text))
}

/// Takes the key, the follower and the followed entity, with which `FOLLOW` and `UNFOLLOW` both start.
fn connection<'a>(args: &mut Args<'a>) -> Result<(&'a Text, &'a [u8], &'a [u8])> {
    Ok((args.key("key", Access::Write)?, id(args, "from")?, id(args, "to")?))
}

/// `RECO.FEED.FOLLOW key from to [AFFINITY 0..1]`
pub fn follow(call: &mut Call) -> Result<()> {
    let ((key, from, to), affinity) = call.parse(|args| {
        let connection = connection(args)?;
        let mut affinity = 1.0;
        while args.option("AFFINITY")? {
            affinity = args.number("AFFINITY", "from 0 to 1", |affinity| (0.0..=1.0).contains(&affinity))?;
        }
        Ok((connection, affinity))
    })?;
    Write::new(key, c"reco.feed.follow")
        .verbatim(call, |network: &mut Network| network.follow(from, to, affinity))
}

/// `RECO.FEED.UNFOLLOW key from to`
pub fn unfollow(call: &mut Call) -> Result<()> {
    let (key, from, to) = call.parse(connection)?;
    let removed = Write::new(key, c"reco.feed.unfollow").to_existing(call, |network: &mut Network| {
        let was_following = network.unfollow(from, to);
        Ok(Outcome::changed_if(was_following, usize::from(was_following)))
    })?;
    call.reply(removed.unwrap_or(0))
}

/// `RECO.FEED.FORGET key id [OWNED]`
pub fn forget(call: &mut Call) -> Result<()> {
    let (key, entity, with_owned) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, id(args, "id")?, args.option("OWNED")?)))?;
    let removed =
        Write::new(key, c"reco.feed.forget").sweeping().to_existing(call, |network: &mut Network| {
            let removed = network.forget(entity, with_owned, reco_server::unix_millis());
            Ok(Outcome::changed_if(removed.is_some(), removed.unwrap_or(0)))
        })?;
    call.reply(removed.unwrap_or(0))
}

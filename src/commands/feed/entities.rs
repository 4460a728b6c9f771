//! The commands that change a network's entities and connections.

use crate::commands::write::{Outcome, Write};
use reco_base::error::Result;
use reco_core::feed::Network;
use reco_core::feed::commands::{EntityRequest, FollowRequest, ForgetRequest, parse_connection};
use reco_server::{Access, Call};

/// `RECO.FEED.ENTITY key id [OWNER id] [DATA text]`
pub fn entity(call: &mut Call) -> Result<()> {
    let (key, EntityRequest { id, owner, data }) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, EntityRequest::parse(args)?)))?;
    Write::new(key, c"reco.feed.entity")
        .verbatim(call, |network: &mut Network| network.set_entity(id, owner, data))
}

/// `RECO.FEED.FOLLOW key from to [AFFINITY 0..1]`
pub fn follow(call: &mut Call) -> Result<()> {
    let (key, FollowRequest { from, to, affinity }) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, FollowRequest::parse(args)?)))?;
    Write::new(key, c"reco.feed.follow")
        .verbatim(call, |network: &mut Network| network.follow(from, to, affinity))
}

/// `RECO.FEED.UNFOLLOW key from to`
pub fn unfollow(call: &mut Call) -> Result<()> {
    let (key, (from, to)) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, parse_connection(args)?)))?;
    let removed = Write::new(key, c"reco.feed.unfollow").to_existing(call, |network: &mut Network| {
        let was_following = network.unfollow(from, to);
        Ok(Outcome::changed_if(was_following, usize::from(was_following)))
    })?;
    call.reply(removed.unwrap_or(0))
}

/// `RECO.FEED.FORGET key id [OWNED]`
pub fn forget(call: &mut Call) -> Result<()> {
    let (key, ForgetRequest { id, with_owned }) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, ForgetRequest::parse(args)?)))?;
    let removed =
        Write::new(key, c"reco.feed.forget").sweeping().to_existing(call, |network: &mut Network| {
            let removed = network.forget(id, with_owned, reco_server::unix_millis());
            Ok(Outcome::changed_if(removed.is_some(), removed.unwrap_or(0)))
        })?;
    call.reply(removed.unwrap_or(0))
}

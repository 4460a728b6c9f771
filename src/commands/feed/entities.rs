//! The commands that change a network's entities and connections.

use super::arguments::{data, id};
use super::network_key::Write;
use reco_base::error::Result;
use reco_core::feed;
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
    Write::usual(c"reco.feed.entity").apply(call, key, |network| network.set_entity(entity, owner, text))
}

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
    Write::usual(c"reco.feed.follow").apply(call, key, |network| network.follow(from, to, affinity))
}

/// `RECO.FEED.UNFOLLOW key from to`
pub fn unfollow(call: &mut Call) -> Result<()> {
    let (key, from, to) = call.parse(connection)?;
    let removed = Write::usual(c"reco.feed.unfollow")
        .apply_to_existing(call, key, |network| network.unfollow(from, to).then_some(()))?;
    call.reply(usize::from(removed.is_some()))
}

/// `RECO.FEED.FORGET key id [OWNED]`
pub fn forget(call: &mut Call) -> Result<()> {
    let (key, entity, with_owned) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, id(args, "id")?, args.option("OWNED")?)))?;
    let removed = Write::sweeping(c"reco.feed.forget").apply_to_existing(call, key, |network| {
        network.forget(entity, with_owned, reco_server::unix_millis())
    })?;
    call.reply(removed.unwrap_or(0))
}

//! The commands that change a network's entities, connections and activities.

use super::arguments::{data, id, triple};
use super::network_key::{write, write_removal, write_verbatim};
use reco_base::error::Result;
use reco_core::feed::{self, Post};
use reco_server::{Access, Args, Call, OwnedText, Text};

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
    write_verbatim(call, key, c"reco.feed.entity", |network| network.set_entity(entity, owner, text))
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
    write_verbatim(call, key, c"reco.feed.follow", |network| network.follow(from, to, affinity))
}

/// `RECO.FEED.UNFOLLOW key from to`
pub fn unfollow(call: &mut Call) -> Result<()> {
    let (key, from, to) = call.parse(connection)?;
    write_removal(call, key, c"reco.feed.unfollow", |network| network.unfollow(from, to).then_some(1))
}

fn parse_post<'a>(call: &Call, args: &mut Args<'a>) -> Result<(&'a Text, Post<'a>)> {
    let key = args.key("key", Access::Write)?;
    let mut post = Post { triple: triple(args)?, at: None, to: Vec::new(), is_private: false, data: None };
    loop {
        if args.option("AT")? {
            post.at = Some(args.time("AT", call)?);
        } else if args.option("TO")? {
            let count = args.integer("TO's count", 0..=feed::MOST_NAMED_HOLDERS)?;
            post.to = (0..count).map(|_| id(args, "TO's owner")).collect::<Result<_>>()?;
        } else if args.option("PRIVATE")? {
            post.is_private = true;
        } else if args.option("DATA")? {
            post.data = Some(data(args)?);
        } else {
            return Ok((key, post));
        }
    }
}

/// `RECO.FEED.POST key subject verb object [AT unix_ms] [TO count owner…] [PRIVATE] [DATA text]`
pub fn post(call: &mut Call) -> Result<()> {
    let (key, post) = call.parse(|args| parse_post(call, args))?;
    let replicator = call.replicator();
    write(call, key, c"reco.feed.post", |network| {
        let time = network.post(&post, reco_server::unix_millis())?;
        if post.at.is_some() {
            replicator.replicate_verbatim();
        } else {
            let at = ["AT", itoa::Buffer::new().format(time)].map(OwnedText::new);
            replicator.replicate_with(c"RECO.FEED.POST", &at);
        }
        Ok(time)
    })
}

/// `RECO.FEED.RETRACT key subject verb object [AT unix_ms]`
pub fn retract(call: &mut Call) -> Result<()> {
    let (key, triple, at) = call.parse(|args| {
        let key = args.key("key", Access::Write)?;
        let triple = triple(args)?;
        let mut at = None;
        while args.option("AT")? {
            at = Some(args.time("AT", call)?);
        }
        Ok((key, triple, at))
    })?;
    write_removal(call, key, c"reco.feed.retract", |network| {
        network.retract(triple, at, reco_server::unix_millis())
    })
}

/// `RECO.FEED.FORGET key id`
pub fn forget(call: &mut Call) -> Result<()> {
    let (key, entity) = call.parse(|args| Ok((args.key("key", Access::Write)?, id(args, "id")?)))?;
    write_removal(call, key, c"reco.feed.forget", |network| {
        network.forget(entity, reco_server::unix_millis())
    })
}

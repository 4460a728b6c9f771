//! `RECO.FEED.POST` and `RECO.FEED.RETRACT`.

use super::arguments::{data, id, triple};
use super::network_key::Write;
use reco_base::error::{Result, fail};
use reco_core::feed::{self, Network, Post};
use reco_server::{Access, Args, Call, OwnedText, Replicator, Text};

const POST: Write = Write::usual(c"reco.feed.post");

/// Gives the key, the post, and whether it only edits.
fn parse_post<'a>(args: &mut Args<'a>) -> Result<(&'a Text, Post<'a>, bool)> {
    let key = args.key("key", Access::Write)?;
    let mut post = Post { triple: triple(args)?, at: None, to: Vec::new(), is_private: false, data: None };
    let mut only_edits = false;
    loop {
        if args.option("AT")? {
            post.at = Some(args.any_time("AT")?);
        } else if args.option("TO")? {
            let count = args.integer("TO's count", 0..=feed::MOST_NAMED_HOLDERS)?;
            post.to = (0..count).map(|_| id(args, "TO's owner")).collect::<Result<_>>()?;
        } else if args.option("PRIVATE")? {
            post.is_private = true;
        } else if args.option("DATA")? {
            post.data = Some(data(args)?);
        } else if args.option("XX")? {
            only_edits = true;
        } else {
            return Ok((key, post, only_edits));
        }
    }
}

enum Posted {
    New(i64),
    Edited(i64),
    /// It is past `MAXAGE`, so it is gone as it comes.
    Aged(i64),
}

fn has_aged(network: &Network, time: i64) -> bool {
    time < network.settings().oldest(reco_server::unix_millis())
}

/// `RECO.FEED.POST key subject verb object [AT unix_ms] [TO count owner…] [PRIVATE] [DATA text] [XX]`
pub fn post(call: &mut Call) -> Result<()> {
    let (key, post, only_edits) = call.parse(parse_post)?;
    if only_edits {
        return edit(call, key, &post);
    }
    // An edit or a retraction may name any time, since the clock can have been set back.
    if let Some(time) = post.at {
        call.require_not_far_ahead("AT", time)?;
    }
    // Format 1 replicated posts that changed only the data. One that hides an activity now gains `XX`.
    let is_replayed = call.is_replayed();
    let hides = post.is_private && !is_replayed;
    let change = |network: &mut Network| match post.at {
        Some(time) if !is_replayed && has_aged(network, time) => Ok(Posted::Aged(time)),
        Some(time) if network.edit(&post, time, hides) => Ok(Posted::Edited(time)),
        _ => network.post(&post, reco_server::unix_millis()).map(Posted::New),
    };
    let replicate = |replicator: &Replicator, posted: &Posted| match *posted {
        Posted::Aged(_) => {}
        Posted::Edited(_) if hides => replicator.replicate_with(c"RECO.FEED.POST", &[OwnedText::new("XX")]),
        Posted::New(time) if post.at.is_none() => {
            let at = ["AT", itoa::Buffer::new().format(time)].map(OwnedText::new);
            replicator.replicate_with(c"RECO.FEED.POST", &at);
        }
        _ => replicator.replicate_verbatim(),
    };
    let (Posted::New(time) | Posted::Edited(time) | Posted::Aged(time)) =
        POST.apply_and_replicate(call, key, change, replicate)?;
    call.reply(time)
}

fn edit(call: &mut Call, key: &Text, post: &Post) -> Result<()> {
    let Some(time) = post.at else { fail!("XX needs AT, the time of the activity to edit") };
    let is_replayed = call.is_replayed();
    let edited = POST.apply_to_existing(call, key, |network| {
        let is_gone = !is_replayed && has_aged(network, time);
        if !is_gone && network.edit(post, time, post.is_private) { Some(time) } else { None }
    })?;
    call.reply(edited)
}

/// `RECO.FEED.RETRACT key subject verb object [AT unix_ms]`
pub fn retract(call: &mut Call) -> Result<()> {
    let (key, triple, at) = call.parse(|args| {
        let key = args.key("key", Access::Write)?;
        let triple = triple(args)?;
        let mut at = None;
        while args.option("AT")? {
            at = Some(args.any_time("AT")?);
        }
        Ok((key, triple, at))
    })?;
    let removed = Write::usual(c"reco.feed.retract")
        .apply_to_existing(call, key, |network| network.retract(triple, at, reco_server::unix_millis()))?;
    call.reply(removed.unwrap_or(0))
}

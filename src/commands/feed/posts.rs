//! `RECO.FEED.POST` and `RECO.FEED.RETRACT`.

use super::arguments::{data, id, triple};
use crate::commands::write::{Outcome, Replication, Write, integer_argument};
use reco_base::error::{Result, fail};
use reco_core::feed::{self, Edit, Network, Post, Triple};
use reco_server::{Access, Args, Call, Context, OwnedText, Text, take_any_time};

/// Parses `RECO.FEED.POST`. Gives its key, the post, and whether it has `XX` and so may only edit an activity.
fn parse_post<'a>(args: &mut Args<'a>) -> Result<(&'a Text, Post<'a>, bool)> {
    let key = args.key("key", Access::Write)?;
    let mut post = Post { triple: triple(args)?, at: None, to: Vec::new(), is_private: false, data: None };
    let mut only_edits = false;
    loop {
        if args.option("AT")? {
            post.at = Some(take_any_time(args, "AT")?);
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

/// The edit that a post stands for, if an activity with its triple and this time exists.
fn edit_of<'a>(context: &Context, post: &Post<'a>, time: i64, has_xx: bool) -> Edit<'a> {
    if context.is_replayed() { Edit::replayed(post, time, has_xx) } else { Edit::requested(post, time) }
}

/// Edits an activity, and gives what replicas and the AOF are to be sent. Gives `None` if there is no such activity.
///
/// The replicated edit names all the data that the activity is left with, since a replayed edit without `DATA`
/// removes the data.
fn apply_edit(network: &mut Network, edit: &Edit) -> Option<Replication> {
    let data = network.edit(edit)?.data;
    let Triple { subject, verb, object } = edit.triple;
    let mut words = Vec::from([subject, verb.as_bytes(), object].map(OwnedText::new));
    words.extend([OwnedText::new("AT"), integer_argument(edit.time), OwnedText::new("XX")]);
    if edit.makes_private {
        words.push(OwnedText::new("PRIVATE"));
    }
    if let Some(data) = data {
        words.extend([OwnedText::new("DATA"), OwnedText::new(data)]);
    }
    Some(Replication::Rewritten(c"RECO.FEED.POST", words))
}

/// Whether an activity of this time is older than the network's `MAXAGE`. For a replayed command it never is, since
/// the primary has already decided that by its own clock.
fn has_aged(context: &Context, network: &Network, time: i64) -> bool {
    time < network.settings().oldest(reco_server::unix_millis()) && !context.is_replayed()
}

/// Posts an activity, or edits the one with the same triple and time. The reply is the activity's time.
fn post_or_edit(context: &Context, network: &mut Network, post: &Post) -> Result<Outcome<i64>> {
    if let Some(time) = post.at {
        let is_aged = has_aged(context, network, time);
        if !is_aged && let Some(replication) = apply_edit(network, &edit_of(context, post, time, false)) {
            return Ok(Outcome::changed(time, replication));
        }
        context.require_not_in_seconds("AT", time)?;
        if is_aged {
            // The post is acknowledged and announced like any other, and has expired as it arrives.
            return Ok(Outcome::changed(time, Replication::Nothing));
        }
    }
    let time = network.post(post, reco_server::unix_millis())?;
    let replication = match post.at {
        Some(_) => Replication::Verbatim,
        None => Replication::WithMore(c"RECO.FEED.POST", vec![OwnedText::new("AT"), integer_argument(time)]),
    };
    Ok(Outcome::changed(time, replication))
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
    let context = call.replicator();
    let time = Write::new(key, c"reco.feed.post")
        .or_create(call, |network| post_or_edit(&context, network, &post))?;
    call.reply(time)
}

/// Handles a post with `XX`. It replies with the time of the activity that it edited, or with nil.
fn edit(call: &mut Call, key: &Text, post: &Post) -> Result<()> {
    let Some(time) = post.at else { fail!("XX needs AT, the time of the activity to edit") };
    let context = call.replicator();
    let edit = edit_of(&context, post, time, true);
    let edited = Write::new(key, c"reco.feed.post").to_existing(call, |network| {
        if !has_aged(&context, network, time)
            && let Some(replication) = apply_edit(network, &edit)
        {
            return Ok(Outcome::changed(Some(time), replication));
        }
        Ok(Outcome::unchanged(None))
    })?;
    call.reply(edited.flatten())
}

/// `RECO.FEED.RETRACT key subject verb object [AT unix_ms]`
pub fn retract(call: &mut Call) -> Result<()> {
    let (key, triple, at) = call.parse(|args| {
        let key = args.key("key", Access::Write)?;
        let triple = triple(args)?;
        let mut at = None;
        while args.option("AT")? {
            at = Some(take_any_time(args, "AT")?);
        }
        Ok((key, triple, at))
    })?;
    let removed = Write::new(key, c"reco.feed.retract").to_existing(call, |network: &mut Network| {
        let removed = network.retract(triple, at, reco_server::unix_millis());
        Ok(Outcome::changed_if(removed.is_some(), removed.unwrap_or(0)))
    })?;
    call.reply(removed.unwrap_or(0))
}

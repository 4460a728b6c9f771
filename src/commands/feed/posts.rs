//! `RECO.FEED.POST` and `RECO.FEED.RETRACT`.

use crate::commands::write::{Outcome, Replication, Write, integer_argument};
use reco_base::error::Result;
use reco_base::time::Clock;
use reco_core::feed::commands::{PostRequest, RetractRequest};
use reco_core::feed::{Edit, Network, Post, Triple};
use reco_server::{Access, Call, Context, OwnedText, Text};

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
    let clock: &Context = call;
    let (key, request) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, PostRequest::parse(args, clock)?)))?;
    if request.only_edits {
        return edit(call, key, &request.post, request.time_to_edit()?);
    }
    let post = request.post;
    if let Some(time) = post.at {
        call.require_not_far_ahead("AT", time)?;
    }
    let context = call.replicator();
    let time = Write::new(key, c"reco.feed.post")
        .or_create(call, |network| post_or_edit(&context, network, &post))?;
    call.reply(time)
}

/// Handles a post with `XX`. It replies with the time of the activity that it edited, or with nil.
fn edit(call: &mut Call, key: &Text, post: &Post, time: i64) -> Result<()> {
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
    let clock: &Context = call;
    let (key, RetractRequest { triple, at }) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, RetractRequest::parse(args, clock)?)))?;
    let removed = Write::new(key, c"reco.feed.retract").to_existing(call, |network: &mut Network| {
        let removed = network.retract(triple, at, reco_server::unix_millis());
        Ok(Outcome::changed_if(removed.is_some(), removed.unwrap_or(0)))
    })?;
    call.reply(removed.unwrap_or(0))
}

//! `RECO.FEED.POST` and `RECO.FEED.RETRACT`.

use super::arguments::{data, id, triple};
use super::network_key::Write;
use reco_base::error::{Result, fail};
use reco_core::feed::{self, DataEdit, Edit, Network, Post};
use reco_server::{Access, Args, Call, Context, OwnedText, Replicator, Text};
use std::iter::once;
use std::ops::Deref;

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
    Edited(Outcome),
    /// It is past `MAXAGE`, so it is gone as it comes.
    Aged(i64),
}

/// What an edit has made of its activity, which is what replicas and the AOF are sent.
///
/// A replayed edit sets the data to exactly what it names, and so removes the data if it names none. AOFs hold
/// edits of that meaning, and a client's edit has another.
struct Outcome {
    time: i64,
    makes_private: bool,
    data: Option<OwnedText>,
}

impl Outcome {
    fn replicate(&self, replicator: &Replicator, key: &Text, post: &Post) {
        let triple = post.triple;
        let mut words =
            Vec::from([triple.subject, triple.verb.as_bytes(), triple.object].map(OwnedText::new));
        words.extend(["AT", itoa::Buffer::new().format(self.time), "XX"].map(OwnedText::new));
        if self.makes_private {
            words.push(OwnedText::new("PRIVATE"));
        }
        if let Some(data) = &self.data {
            words.extend([OwnedText::new("DATA"), data.retain()]);
        }
        replicator.replicate_as(c"RECO.FEED.POST", once(key).chain(words.iter().map(Deref::deref)));
    }
}

/// The edit that a post of this time stands for, if its activity exists.
fn edit_of<'a>(post: &Post<'a>, time: i64, only_edits: bool, is_replayed: bool) -> Edit<'a> {
    let data = match post.data {
        None if is_replayed => DataEdit::Remove,
        None => DataEdit::Keep,
        Some(b"") if !is_replayed => DataEdit::Remove,
        Some(data) => DataEdit::Replace(data),
    };
    // Format 1 replicated posts that changed only the data. An edit is now always replicated with `XX`.
    let makes_private = post.is_private && (only_edits || !is_replayed);
    Edit { triple: post.triple, time, makes_private, data }
}

fn apply_edit(network: &mut Network, edit: &Edit) -> Option<Outcome> {
    let data = network.edit(edit)?.data.map(OwnedText::new);
    Some(Outcome { time: edit.time, makes_private: edit.makes_private, data })
}

/// Always false for a replayed command, since its primary has already decided this by its own clock.
fn has_aged(context: &Context, network: &Network, time: i64) -> bool {
    time < network.settings().oldest(reco_server::unix_millis()) && !context.is_replayed()
}

fn post_or_edit(context: &Context, network: &mut Network, post: &Post) -> Result<Posted> {
    if let Some(time) = post.at {
        let is_aged = has_aged(context, network, time);
        if !is_aged
            && let Some(outcome) = apply_edit(network, &edit_of(post, time, false, context.is_replayed()))
        {
            return Ok(Posted::Edited(outcome));
        }
        context.require_not_in_seconds("AT", time)?;
        if is_aged {
            return Ok(Posted::Aged(time));
        }
    }
    network.post(post, reco_server::unix_millis()).map(Posted::New)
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
    let replicate = |replicator: &Replicator, posted: &Posted| match posted {
        Posted::Aged(_) => {}
        Posted::Edited(outcome) => outcome.replicate(replicator, key, &post),
        Posted::New(time) if post.at.is_none() => {
            let at = ["AT", itoa::Buffer::new().format(*time)].map(OwnedText::new);
            replicator.replicate_with(c"RECO.FEED.POST", &at);
        }
        Posted::New(_) => replicator.replicate_verbatim(),
    };
    let posted =
        POST.apply_and_replicate(call, key, |network| post_or_edit(&context, network, &post), replicate)?;
    let (Posted::New(time) | Posted::Edited(Outcome { time, .. }) | Posted::Aged(time)) = posted;
    call.reply(time)
}

fn edit(call: &mut Call, key: &Text, post: &Post) -> Result<()> {
    let Some(time) = post.at else { fail!("XX needs AT, the time of the activity to edit") };
    let context = call.replicator();
    let edit = edit_of(post, time, true, context.is_replayed());
    let change = |network: &mut Network| {
        if has_aged(&context, network, time) { None } else { apply_edit(network, &edit) }
    };
    let replicate = |replicator: &Replicator, outcome: &Outcome| outcome.replicate(replicator, key, post);
    let outcome = POST.apply_to_existing_and_replicate(call, key, change, replicate)?;
    call.reply(outcome.map(|outcome| outcome.time))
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

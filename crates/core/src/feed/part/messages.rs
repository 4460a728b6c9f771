//! Applies a message, a fact or a decree to a part's network. Each touches only what concerns the part's own entities.

use super::decrees::Decrees;
use crate::feed::commands::{EntityRequest, FollowRequest};
use crate::feed::network::Network;
use crate::feed::removal::{Change, NewActivity, Visibility};
use crate::feed::steps::{Decree, Fact, Logged, Message, Rules};
use crate::feed::storage::{Activity, Holders, LONGEST_CHAIN, MOST_NAMED_HOLDERS, Rule, Settings};
use crate::feed::writing::{self, DataEdit, Edit, Post, Triple, find_triple};
use reco_base::error::Result;
use reco_base::record::require;

/// The message as it would stand if it had arrived before the `FORGET`s that came after this generation, and those had
/// then been applied. `None` if nothing of it is left.
pub fn without_forgotten<'a>(
    mut message: Message<'a>,
    generation: u64,
    decrees: &Decrees,
) -> Option<Message<'a>> {
    let stays = |name: &[u8]| !decrees.has_forgotten_since(generation, name);
    let is_left = match &mut message {
        Message::Post(post) => {
            post.to.retain(|holder| stays(holder));
            stays(post.triple.subject) && stays(post.triple.object)
        }
        Message::Follow(follow) => stays(follow.from) && stays(follow.to),
        Message::Entity(entity) => {
            if let Some(owner) = &mut entity.owner {
                owner.take_if(|owner| !stays(owner));
            }
            stays(entity.id)
        }
        // Whatever these could change comes from the same origin, and so was written before them.
        Message::Edit(_) | Message::Retract(_) | Message::Unfollow { .. } | Message::Ping => true,
    };
    is_left.then_some(message)
}

/// Applies a message that has been checked. A new activity gets this stamp. It fails only if the part is full.
pub fn apply_message(network: &mut Network, message: &Message, stamp: u64) -> Result<()> {
    let share = network.contents().share();
    match *message {
        Message::Post(ref post) => network.change(|change| add_post(change, post, stamp))?,
        Message::Edit(ref edit) => _ = network.edit(edit),
        Message::Retract(request) => _ = network.retract(request.triple, request.at, 0),
        Message::Follow(FollowRequest { from, to, affinity }) if share.has(from) || share.has(to) => {
            network.follow(from, to, affinity)?;
        }
        Message::Unfollow { from, to } => _ = network.unfollow(from, to),
        Message::Entity(request) => network.change(|change| set_entity(change, request))?,
        Message::Follow(_) | Message::Ping => {}
    }
    Ok(())
}

fn add_post(change: &mut Change, post: &Post, stamp: u64) -> Result<()> {
    let Post { triple: Triple { subject, verb, object }, is_private, data, .. } = *post;
    let time = post.at.unwrap_or_default();
    // The origin takes a post for new if it has dropped its own copy, but this part may still have one.
    let edit = Edit {
        triple: post.triple,
        time,
        makes_private: is_private,
        data: data.map_or(DataEdit::Remove, DataEdit::Replace),
    };
    if writing::edit(change, &edit).is_some() {
        return Ok(());
    }
    let verb = change.admit_verb(verb)?;
    change.contents().require_room_for_entities(2 + post.to.len())?;
    change.contents().require_room_for_activity()?;
    let share = change.contents().share();
    let (subject, object) = (change.intern(subject), change.intern(object));
    let mut holders: Holders =
        post.to.iter().filter(|name| share.has(name)).map(|name| change.intern(name)).collect();
    holders.extend([subject, object].into_iter().filter(|&end| !change.contents().is_remote(end)));
    if !holders.is_empty() {
        change.add_activity(NewActivity {
            subject,
            verb,
            object,
            time,
            sequence: stamp,
            holders: &holders,
            is_private,
            data,
        });
    }
    Ok(())
}

fn set_entity(change: &mut Change, EntityRequest { id, owner, data }: EntityRequest) -> Result<()> {
    change.contents().require_room_for_entities(2)?;
    let share = change.contents().share();
    let entity = change.intern(id);
    if let Some(data) = data {
        change.set_entity_data(entity, data);
    }
    if let Some(owner) = owner {
        let owner = owner.filter(|owner| share.has(id) || share.has(owner)).map(|owner| change.intern(owner));
        change.set_owner(entity, owner);
    }
    Ok(())
}

/// Makes a fact true that has been checked, and that is about one of the part's own entities.
pub fn apply_fact(network: &mut Network, fact: &Fact) -> Result<()> {
    match fact.as_message() {
        Ok(message) => apply_message(network, &message, 0),
        Err(logged) => network.change(|change| add_to_log(change, fact.id, logged)),
    }
}

/// Puts an activity into one log. If the part has the activity for other logs, it gains a holder.
fn add_to_log(change: &mut Change, holder: &[u8], logged: Logged) -> Result<()> {
    let Logged { triple, time, mut sequence, is_private, data } = logged;
    let verb = change.admit_verb(triple.verb)?;
    let contents = change.contents();
    contents.require_room_for_entities(3)?;
    contents.require_room_for_activity()?;
    let visibility = Visibility::of(contents);
    let mut holders = Holders::new();
    if let Some(twin) = find_triple(contents, triple).and_then(|triple| visibility.find(triple, time)) {
        holders = visibility.holders(twin);
        let Activity { subject, object, .. } = *contents.activity(twin);
        let others = holders.iter().filter(|&&other| other != subject && other != object).count();
        let is_an_end = holder == triple.subject || holder == triple.object;
        require(is_an_end || others < MOST_NAMED_HOLDERS + LONGEST_CHAIN, "an activity's holders")?;
        sequence = sequence.max(contents.activity(twin).sequence);
        change.remove_activity(twin);
    }
    holders.push(change.intern(holder));
    let (subject, object) = (change.intern(triple.subject), change.intern(triple.object));
    change.add_without_trimming(NewActivity {
        subject,
        verb,
        object,
        time,
        sequence,
        holders: &holders,
        is_private,
        data,
    });
    Ok(())
}

/// Applies a decree that has been checked, and returns how many activities it removed. `now` is when it was issued.
///
/// A rule for which the part has no room is left out, and a check then finds that the parts' rules differ.
pub fn apply_decree(network: &mut Network, decree: &Decree, now: i64) -> usize {
    match decree {
        Decree::Settings(settings) => configure(network, settings, now),
        Decree::Verb(name, rule) => _ = network.set_verb(name, rule.clone()),
        Decree::Forget(names) => {
            let known: Vec<_> =
                names.iter().filter_map(|name| network.contents().find_entity(name)).collect();
            if !known.is_empty() {
                return network.change(|change| change.forget(&known, false, now));
            }
        }
        Decree::Rules(Rules { settings, verbs }) => {
            configure(network, settings, now);
            for (name, _) in network.contents().config().verbs.rules() {
                if verbs.binary_search_by(|(other, _)| other.cmp(&name)).is_err() {
                    _ = network.set_verb(&name, Rule::default());
                }
            }
            for (name, rule) in verbs {
                _ = network.set_verb(name, rule.clone());
            }
        }
    }
    0
}

fn configure(network: &mut Network, settings: &Settings, now: i64) {
    // What the old `MAXAGE` has ended is removed first, so that a longer one does not bring it back.
    if network.settings().max_age_millis > 0 {
        network.expire_before(network.settings().oldest(now));
    }
    network.configure(settings.clone()).expect("the decree has been checked");
}

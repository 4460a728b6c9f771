//! Posts activities, edits them and retracts them.

use super::dating::choose_time;
use crate::feed::removal::{Change, Contents, NewActivity, Visibility};
use crate::feed::storage::{Activity, Holders, LONGEST_CHAIN, NumberedTriple};
use reco_base::error::{Result, fail, quoted};
use serde::{Deserialize, Serialize};

/// A subject, a verb and an object, by their names, as in `user:1 likes listing:7`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Triple<'a> {
    #[serde(with = "serde_bytes")]
    pub subject: &'a [u8],
    pub verb: &'a str,
    #[serde(with = "serde_bytes")]
    pub object: &'a [u8],
}

impl<'a> Triple<'a> {
    /// The names of an activity's subject, verb and object.
    pub(in crate::feed) fn of(contents: &'a Contents, activity: &Activity) -> Self {
        let verb = &contents.config().verbs[activity.verb].name;
        Self { subject: contents.name(activity.subject), verb, object: contents.name(activity.object) }
    }
}

/// A request to add an activity.
#[derive(Clone, Serialize, Deserialize)]
pub struct Post<'a> {
    #[serde(borrow)]
    pub triple: Triple<'a>,
    /// The activity's time in Unix milliseconds, or `None` to have it dated at the present.
    pub at: Option<i64>,
    /// The names of more entities whose logs the activity enters, besides the subject, the object and the
    /// object's owners.
    pub to: Vec<&'a [u8]>,
    pub is_private: bool,
    #[serde(with = "serde_bytes")]
    pub data: Option<&'a [u8]>,
}

/// A request to change the activity that has this triple and this time.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Edit<'a> {
    #[serde(borrow)]
    pub triple: Triple<'a>,
    pub time: i64,
    /// True to make the activity private. No edit makes a private activity public.
    pub makes_private: bool,
    pub data: DataEdit<'a>,
}

impl<'a> Edit<'a> {
    /// The edit that a client asks for by posting an activity of this time again. The data stays unless the post
    /// has some, and empty data removes it.
    pub fn requested(post: &Post<'a>, time: i64) -> Self {
        let data = match post.data {
            None => DataEdit::Keep,
            Some(b"") => DataEdit::Remove,
            Some(data) => DataEdit::Replace(data),
        };
        Self { triple: post.triple, time, makes_private: post.is_private, data }
    }
}

/// What an edit does with the activity's data.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum DataEdit<'a> {
    Keep,
    Remove,
    Replace(&'a [u8]),
}

/// The numbers of the triple's subject, verb and object, if the network knows all three.
pub fn find_triple(contents: &Contents, triple: Triple) -> Option<NumberedTriple> {
    Some(NumberedTriple {
        subject: contents.find_entity(triple.subject)?,
        verb: contents.config().verbs.find(triple.verb)?,
        object: contents.find_entity(triple.object)?,
    })
}

/// Fails if a post's object has more owners above it than a chain may have.
pub fn require_short_chain(object: &[u8], owners: usize) -> Result<()> {
    if owners > LONGEST_CHAIN {
        fail!("the object {} has a chain of more than {LONGEST_CHAIN} owners", quoted(object));
    }
    Ok(())
}

/// Adds an activity, and returns its time. If the post names a time, no activity may have that time and
/// triple.
pub fn post(change: &mut Change, post: &Post, now: i64) -> Result<i64> {
    let Triple { subject: subject_name, verb: verb_name, object: object_name } = post.triple;
    // This comes before every look-up, as it must. Its refusal is reported last, after any other.
    let admitted_verb = change.admit_verb(verb_name);

    let contents = change.contents();
    contents.require_room_for_entities(2 + post.to.len())?;
    contents.require_room_for_activity()?;
    let known_subject = contents.find_entity(subject_name);
    let known_object = contents.find_entity(object_name);
    let mut holders = Holders::new();
    if let Some(object) = known_object {
        holders.extend(contents.owners(object));
    }
    require_short_chain(object_name, holders.len())?;
    let time = match post.at {
        Some(time) => time,
        None => {
            let known_triple = match (known_subject, contents.config().verbs.find(verb_name), known_object) {
                (Some(subject), Some(verb), Some(object)) => Some(NumberedTriple { subject, verb, object }),
                _ => None,
            };
            let named = post.to.iter().filter_map(|holder| contents.find_entity(holder));
            let known_holders: Holders =
                holders.iter().copied().chain(known_subject).chain(known_object).chain(named).collect();
            choose_time(change, &known_holders, known_triple, now, 0)?
        }
    };
    let verb = admitted_verb?;

    // Nothing can fail from here on.
    let object = known_object.unwrap_or_else(|| change.intern(object_name));
    let subject = known_subject.unwrap_or_else(|| change.intern(subject_name));
    holders.extend(post.to.iter().map(|holder| change.intern(holder)));
    holders.extend([subject, object]);
    change.discard_newsfeed(subject);
    let Post { is_private, data, .. } = *post;
    let sequence = change.contents().last_post() + 1;
    change.add_activity(NewActivity {
        subject,
        verb,
        object,
        time,
        sequence,
        holders: &holders,
        is_private,
        data,
    });
    Ok(time)
}

/// Applies an edit, and returns the number of its activity, or `None` if there is no such activity.
pub fn edit(change: &mut Change, edit: &Edit) -> Option<u32> {
    let triple = find_triple(change.contents(), edit.triple)?;
    let number = Visibility::of(change.contents()).find(triple, edit.time)?;
    change.discard_newsfeed(triple.subject);
    if edit.makes_private {
        change.make_private(number);
    }
    match edit.data {
        DataEdit::Keep => {}
        DataEdit::Remove => change.set_activity_data(number, None),
        DataEdit::Replace(data) => change.set_activity_data(number, Some(data)),
    }
    Some(number)
}

/// Removes the triple's activity of the time `at` or, without a time, all its activities. Returns how many of
/// those were still within `MAXAGE`, or `None` if there were none to remove.
pub fn retract(change: &mut Change, triple: Triple, at: Option<i64>, now: i64) -> Option<usize> {
    let contents = change.contents();
    let triple = find_triple(contents, triple)?;
    let times = match at {
        Some(time) => time..=time,
        None => 0..=i64::MAX,
    };
    let matching: Vec<_> = Visibility::of(contents).find_all(triple, times).collect();
    if matching.is_empty() {
        return None;
    }
    let oldest = contents.config().settings.oldest(now);
    let within_max_age = matching.iter().filter(|&&number| contents.activity(number).time >= oldest).count();
    for number in matching {
        change.remove_activity(number);
    }
    change.discard_newsfeed(triple.subject);
    Some(within_max_age)
}

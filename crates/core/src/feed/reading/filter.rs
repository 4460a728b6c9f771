//! The filters of a read. They apply after repeats have been pruned, and before a newsfeed is cut to
//! `LENGTH`.

use super::source::Source;
use crate::feed::storage::{Activity, Flags, Item, VerbSet, Verbs, built_in_flag};
use crate::list::Filters;
use crate::work::Work;
use ahash::AHashMap;
use reco_base::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, VecDeque};

/// The least and the most activities whose names are put to the `NOTIN` keys together. Each question to a key
/// is costly, so they are asked in batches, which grow as a read goes on.
const BATCH: std::ops::RangeInclusive<usize> = 4..=128;

/// The filters that a read names, apart from `NOTIN`. The default lets everything pass.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Filter<'a> {
    /// The earliest time that passes, in Unix milliseconds.
    pub since: i64,
    /// A mark, which is the sequence number of a post. Only later posts pass.
    pub after: u64,
    /// The names of flags. An activity that has any of them does not pass.
    #[serde(borrow)]
    pub hidden: Vec<&'a str>,
    /// The names of flags. Unless this is empty, an activity must have one of them.
    pub only: Vec<&'a str>,
    /// The names of verbs. Unless this is empty, an activity must have one of them.
    pub verbs: Vec<&'a str>,
    /// The most activities of one subject that pass, counted among those that pass the other filters.
    pub per_subject: Option<usize>,
}

impl Filter<'_> {
    /// True if it has a filter that an activity can fail, besides `SINCE` and `AFTER`.
    pub fn judges_activities(&self) -> bool {
        [&self.hidden, &self.only, &self.verbs].iter().any(|names| !names.is_empty())
            || self.per_subject.is_some()
    }
}

/// The flags that one option of a read names, in a form that is quick to test.
struct NamedFlags {
    built_in: Flags,
    /// The verbs whose rule gives one of the named flags that are not built in.
    verbs: VerbSet,
}

impl NamedFlags {
    fn new(verbs: &Verbs, names: &[&str]) -> Self {
        let mut named = Self { built_in: 0, verbs: VerbSet::NONE };
        let mut flags_of_verbs = BTreeSet::new();
        for &name in names {
            match built_in_flag(name) {
                Some((flag, _)) => named.built_in |= flag,
                None => _ = flags_of_verbs.insert(name),
            }
        }
        if !flags_of_verbs.is_empty() {
            let is_named = |&verb: &u16| {
                verbs[verb].rule.flag.as_deref().is_some_and(|flag| flags_of_verbs.contains(flag))
            };
            named.verbs = verbs.numbers().filter(is_named).collect();
        }
        named
    }
}

/// A read's filters, with the names of verbs and flags turned into one network's numbers. It leaves out
/// `SINCE` and `AFTER`, which the read's `Window` applies.
pub struct PreparedFilter<'a, S> {
    source: &'a S,
    /// The only verbs whose activities can pass. The merge uses this to skip the others early.
    pub verbs: VerbSet,
    /// The built-in flags that an activity must not have.
    hidden: Flags,
    /// The flags of which an activity must have one, if the read names any.
    only: Option<NamedFlags>,
    /// The `NOTIN` keys, which say which names of entities pass.
    names: &'a Filters<'a>,
    per_subject: Option<usize>,
    /// True if no activity can fail.
    is_empty: bool,
}

impl<'a, S: Source> PreparedFilter<'a, S> {
    pub fn new(source: &'a S, filter: &Filter, names: &'a Filters<'a>) -> Self {
        let known_verbs = &source.config().verbs;
        let mut verbs = VerbSet::ALL;
        if !filter.verbs.is_empty() {
            verbs = filter.verbs.iter().filter_map(|verb| known_verbs.find(verb)).collect();
        }
        let hidden = NamedFlags::new(known_verbs, &filter.hidden);
        verbs.remove_all(&hidden.verbs);
        let only =
            if filter.only.is_empty() { None } else { Some(NamedFlags::new(known_verbs, &filter.only)) };
        if let Some(only) = &only
            && only.built_in == 0
        {
            verbs.keep_only(&only.verbs);
        }
        let per_subject = filter.per_subject;
        let is_empty = !filter.judges_activities() && names.is_empty();
        Self { source, verbs, hidden: hidden.built_in, only, names, per_subject, is_empty }
    }

    /// The built-in flags of which an activity must have one, if no flag of a verb can stand in for them.
    pub fn needed_flags(&self) -> Option<Flags> {
        self.only.as_ref().filter(|only| only.verbs == VerbSet::NONE).map(|only| only.built_in)
    }

    pub fn work(&self) -> &'a Work {
        self.names.work()
    }

    /// True if the read has no filter. Its work is then not limited.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// True if the item passes the filters on verbs and on flags.
    #[inline]
    fn has_wanted_flags(&self, item: Item) -> bool {
        let verb = self.source.activity(item.activity).verb;
        let is_wanted = |only: &NamedFlags| item.flags & only.built_in != 0 || only.verbs.contains(verb);
        self.verbs.contains(verb) && item.flags & self.hidden == 0 && self.only.as_ref().is_none_or(is_wanted)
    }

    /// Drops each item whose subject, whose object or one of whose object's owners is named in a `NOTIN` key.
    fn drop_blocked(&self, items: &mut VecDeque<Item>) -> Result<()> {
        let source = self.source;
        let activities = || items.iter().map(|item| source.activity(item.activity));
        for activity in activities() {
            source.prefetch_entity(activity.subject);
            source.prefetch_entity(activity.object);
        }
        let mut names = Vec::with_capacity(2 * items.len());
        // For each name, the place of its item in `items`.
        let mut places = Vec::with_capacity(2 * items.len());
        // For each item, how many of its names have not been seen to pass.
        let mut doubtful = vec![0; items.len()];
        for (place, &Activity { subject, object, .. }) in activities().enumerate() {
            for entity in [subject, object].into_iter().chain(source.owners(object)) {
                names.push(source.name(entity));
                places.push(place);
                doubtful[place] += 1;
            }
        }
        for passing in self.names.passing(&names)? {
            doubtful[places[passing]] -= 1;
        }
        let mut doubtful = doubtful.into_iter();
        items.retain(|_| doubtful.next() == Some(0));
        Ok(())
    }

    /// Applies `PERSUBJECT` to an item that has passed the other filters. It counts the item for its subject,
    /// and returns false if that subject already had as many as it may.
    #[inline]
    fn fits_its_subject(&self, item: Item, counts: &mut AHashMap<u32, usize>) -> bool {
        let Some(most) = self.per_subject else { return true };
        let count = counts.entry(self.source.activity(item.activity).subject).or_default();
        *count += 1;
        *count <= most
    }

    /// The items that pass, in their order. `wanted` is the least number that the caller expects to take,
    /// which sets the size of the first batches for `NOTIN`.
    ///
    /// If a `NOTIN` key cannot be read, the items end there, and the error is left in `failure`.
    #[inline]
    pub fn apply(
        &self,
        items: impl Iterator<Item = Item>,
        wanted: usize,
        failure: &mut Option<Error>,
    ) -> impl Iterator<Item = Item> {
        let mut items = items.filter(|&item| self.has_wanted_flags(item));
        let mut batch = VecDeque::new();
        let (mut missing, mut margin) = (wanted, *BATCH.start());
        let mut counts_by_subject = AHashMap::new();
        let unblocked = std::iter::from_fn(move || {
            if self.names.is_empty() {
                return items.next();
            }
            while batch.is_empty() {
                batch.extend(items.by_ref().take(missing.saturating_add(margin).min(*BATCH.end())));
                if batch.is_empty() {
                    return None;
                }
                if let Err(error) = self.drop_blocked(&mut batch) {
                    *failure = Some(error);
                    return None;
                }
                missing = missing.saturating_sub(batch.len());
                margin = (2 * margin).min(*BATCH.end());
            }
            batch.pop_front()
        });
        unblocked.filter(move |&item| self.fits_its_subject(item, &mut counts_by_subject))
    }
}

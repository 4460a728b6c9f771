//! The filters of a read. They apply after pruning, and before a newsfeed is cut to its `LENGTH`.

use super::activity::Activity;
use super::flags::{Flags, Item, built_in_flag};
use super::network::Network;
use super::verbs::VerbSet;
use crate::list::Filters;
use ahash::AHashMap;
use reco_base::error::{Error, Result};
use std::collections::{BTreeSet, VecDeque};

/// The activities whose names go to the `NOTIN` keys together, since each question to a key is costly.
const BATCH: std::ops::RangeInclusive<usize> = 4..=128;

#[derive(Default)]
pub struct Filter<'a> {
    pub since: i64,
    /// A mark, which is the number of a post.
    pub after: u64,
    pub hidden: Vec<&'a str>,
    pub only: Vec<&'a str>,
    pub verbs: Vec<&'a str>,
    /// The most activities of one subject, among those that pass the other filters.
    pub per_subject: Option<usize>,
}

/// Flags that a read names.
struct NamedFlags {
    built_in: Flags,
    /// Those that have one of the others.
    verbs: VerbSet,
}

impl NamedFlags {
    fn new(network: &Network, names: &[&str]) -> Self {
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
                network.verbs[verb].rule.flag.as_deref().is_some_and(|flag| flags_of_verbs.contains(flag))
            };
            named.verbs = network.verbs.numbers().filter(is_named).collect();
        }
        named
    }
}

/// A filter in one network's terms. Times and marks are not its concern: a scan's window has those.
pub struct Sieve<'a> {
    network: &'a Network,
    /// No activity of another verb passes.
    pub verbs: VerbSet,
    hidden: Flags,
    only: Option<NamedFlags>,
    /// `NOTIN`: the entities that pass.
    names: &'a Filters<'a>,
    per_subject: Option<usize>,
}

impl<'a> Sieve<'a> {
    pub fn new(network: &'a Network, filter: &Filter, names: &'a Filters<'a>) -> Self {
        let mut verbs = VerbSet::ALL;
        if !filter.verbs.is_empty() {
            verbs = filter.verbs.iter().filter_map(|verb| network.verbs.find(verb)).collect();
        }
        let hidden = NamedFlags::new(network, &filter.hidden);
        verbs.remove_all(&hidden.verbs);
        let only = if filter.only.is_empty() { None } else { Some(NamedFlags::new(network, &filter.only)) };
        if let Some(only) = &only
            && only.built_in == 0
        {
            verbs.keep_only(&only.verbs);
        }
        Self { network, verbs, hidden: hidden.built_in, only, names, per_subject: filter.per_subject }
    }

    #[inline]
    fn has_wanted_flags(&self, item: Item) -> bool {
        let verb = self.network.activities[item.activity].verb;
        let is_wanted = |only: &NamedFlags| item.flags & only.built_in != 0 || only.verbs.contains(verb);
        self.verbs.contains(verb) && item.flags & self.hidden == 0 && self.only.as_ref().is_none_or(is_wanted)
    }

    /// Drops the items whose subject, object or object's owners `NOTIN` names.
    fn drop_blocked(&self, items: &mut VecDeque<Item>) -> Result<()> {
        let Network { entities, activities, .. } = self.network;
        let activities = || items.iter().map(|item| &activities[item.activity]);
        entities.warm(activities().flat_map(|activity| [activity.subject, activity.object]), |_| {});
        let mut names = Vec::with_capacity(2 * items.len());
        // For each name, the place of its item; for each item, its names that have yet to pass.
        let mut places = Vec::with_capacity(2 * items.len());
        let mut doubtful = vec![0; items.len()];
        for (place, &Activity { subject, object, .. }) in activities().enumerate() {
            for entity in [subject, object].into_iter().chain(entities.chain(object)) {
                names.push(&entities[entity].name[..]);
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

    /// Counts an activity that has passed the other filters, and gives false if its subject has enough.
    #[inline]
    fn fits_its_subject(&self, item: Item, counts: &mut AHashMap<u32, usize>) -> bool {
        let Some(most) = self.per_subject else { return true };
        let count = counts.entry(self.network.activities[item.activity].subject).or_default();
        *count += 1;
        *count <= most
    }

    /// The items that pass, for a reader that needs at least `wanted` of them. If a key cannot be read,
    /// they end there, and `failure` says why.
    #[inline]
    pub fn sift(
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

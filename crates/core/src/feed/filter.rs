//! The filters of a read. They apply after pruning, and before a newsfeed is cut to its `LENGTH`.

use super::activity::Activity;
use super::flags::{Flags, Item, built_in_flag};
use super::network::Network;
use super::verbs::VerbSet;
use crate::list::Filters;
use reco_base::error::{Error, Result};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Filter<'a> {
    pub since: i64,
    /// A mark, which is the number of a post.
    pub after: u64,
    pub hidden: Vec<&'a str>,
    pub only: Vec<&'a str>,
    pub verbs: Vec<&'a str>,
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
        Self { network, verbs, hidden: hidden.built_in, only, names }
    }

    #[inline]
    pub fn passes(&self, item: Item) -> Result<bool> {
        let activity = &self.network.activities[item.activity];
        let is_wanted =
            |only: &NamedFlags| item.flags & only.built_in != 0 || only.verbs.contains(activity.verb);
        if !self.verbs.contains(activity.verb)
            || item.flags & self.hidden != 0
            || !self.only.as_ref().is_none_or(is_wanted)
        {
            return Ok(false);
        }
        if self.names.is_empty() { Ok(true) } else { self.names_pass(activity) }
    }

    fn names_pass(&self, activity: &Activity) -> Result<bool> {
        let entities = &self.network.entities;
        for entity in [activity.subject, activity.object].into_iter().chain(entities.chain(activity.object)) {
            if !self.names.passes(&entities[entity].name)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The items that pass. If a key cannot be read, they end there, and `failure` says why.
    pub fn sift(
        &self,
        mut items: impl Iterator<Item = Item>,
        failure: &mut Option<Error>,
    ) -> impl Iterator<Item = Item> {
        std::iter::from_fn(move || {
            loop {
                let item = items.next()?;
                match self.passes(item) {
                    Ok(true) => return Some(item),
                    Ok(false) => {}
                    Err(error) => {
                        *failure = Some(error);
                        return None;
                    }
                }
            }
        })
    }
}

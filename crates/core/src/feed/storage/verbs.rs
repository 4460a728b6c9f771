//! Verbs and their rules. A verb is kept while it has activities in memory, or a rule other than the default.

use super::limits::WEIGHTS;
use super::settings::Settings;
use crate::collections::Arena;
use reco_base::error::{Result, fail};
use reco_base::record::require;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MOST_VERBS: usize = 1000;

/// How a verb's activities are scored and pruned, as `RECO.FEED.VERB` sets it. The names of the fields are
/// part of the stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The factor by which the verb multiplies a score.
    pub weight: f64,
    /// True if "a verb b" and "b verb a" tell of the same event, as with a friendship.
    pub is_mutual: bool,
    /// True if a newsfeed keeps the activities of one subject and object at every time, and not only the
    /// newest, as with comments.
    pub repeats: bool,
    /// The name of a flag that all the verb's activities have.
    pub flag: Option<String>,
}

impl Default for Rule {
    fn default() -> Self {
        Self { weight: 1.0, is_mutual: false, repeats: false, flag: None }
    }
}

/// One verb of a network, with its rule and the weight that follows from that.
#[derive(Clone)]
pub struct Verb {
    pub name: String,
    /// A hash of the name that is the same on every server. The ids of stories are made from it.
    pub name_hash: u64,
    pub rule: Rule,
    /// The rule's weight, times the boost of the rule's flag.
    pub boosted_weight: f64,
    /// The head start of `boosted_weight`, in milliseconds.
    pub head_start: i64,
    /// How many activities in memory have this verb.
    activities: usize,
}

/// The verbs of a network, by number and by name. Indexing by a verb's number gives the verb.
#[derive(Clone, Default)]
pub struct Verbs {
    arena: Arena<Verb>,
    numbers: BTreeMap<String, u16>,
}

impl std::ops::Index<u16> for Verbs {
    type Output = Verb;

    #[inline]
    fn index(&self, number: u16) -> &Verb {
        &self.arena[number.into()]
    }
}

impl Verbs {
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// True if the verb is known, or if there is room for another.
    pub fn has_room_for(&self, name: &str) -> bool {
        self.len() < MOST_VERBS || self.find(name).is_some()
    }

    /// Fails if the verb is new, and there is no room for another.
    pub fn require_room_for(&self, name: &str) -> Result<()> {
        if self.has_room_for(name) { Ok(()) } else { self.require_room(1) }
    }

    /// Fails unless there is room for this many new verbs.
    pub fn require_room(&self, more: usize) -> Result<()> {
        if self.len() + more > MOST_VERBS {
            fail!("this verb is new, and a network has at most {MOST_VERBS}");
        }
        Ok(())
    }

    /// True if a verb has this number.
    pub fn has(&self, number: u16) -> bool {
        self.arena.get(number.into()).is_some()
    }

    pub fn find(&self, name: &str) -> Option<u16> {
        self.numbers.get(name).copied()
    }

    /// The numbers of all the verbs, in the order of their names.
    pub fn numbers(&self) -> impl Iterator<Item = u16> {
        self.numbers.values().copied()
    }

    /// The name and the rule of each verb whose rule is not the default, in the order of their names.
    pub fn rules(&self) -> Vec<(String, Rule)> {
        let ruled = self.numbers().map(|number| &self[number]).filter(|verb| verb.rule != Rule::default());
        ruled.map(|verb| (verb.name.clone(), verb.rule.clone())).collect()
    }

    /// The number of the verb of this name. A new verb is added with the default rule, if there is room.
    pub fn intern(&mut self, name: &str) -> Result<u16> {
        if let Some(number) = self.find(name) {
            return Ok(number);
        }
        self.require_room_for(name)?;
        let verb = Verb {
            name: name.into(),
            name_hash: xxhash_rust::xxh3::xxh3_64(name.as_bytes()),
            rule: Rule::default(),
            boosted_weight: 1.0,
            head_start: 0,
            activities: 0,
        };
        let number = self.arena.add(verb) as u16;
        self.numbers.insert(name.into(), number);
        Ok(number)
    }

    /// Sets a verb's rule, and returns the verb's number. Unlike `set`, it keeps a verb that has the default
    /// rule and no activities.
    pub(super) fn define(&mut self, name: &str, rule: Rule) -> Result<u16> {
        require(WEIGHTS.contains(&rule.weight), "a verb's weight")?;
        let number = self.intern(name)?;
        self.arena[number.into()].rule = rule;
        Ok(number)
    }

    /// Sets a verb's rule. Returns false if the verb already had that rule, as an unknown verb has the
    /// default.
    pub fn set(&mut self, name: &str, rule: Rule) -> Result<bool> {
        let is_unchanged = match self.find(name) {
            Some(number) => self[number].rule == rule,
            None => rule == Rule::default(),
        };
        if is_unchanged {
            return Ok(false);
        }
        let number = self.define(name, rule)?;
        // This drops a verb that is left with no activities and no rule of its own.
        self.count_activities(number, 0);
        Ok(true)
    }

    /// Adds `more`, which may be negative, to the count of the verb's activities. A verb that is left with
    /// no activities and the default rule is dropped.
    pub fn count_activities(&mut self, number: u16, more: isize) {
        let verb = &mut self.arena[number.into()];
        verb.activities = verb.activities.saturating_add_signed(more);
        if verb.activities == 0 && verb.rule == Rule::default() {
            self.numbers.remove(&self.arena.take(number.into()).name);
        }
    }

    /// Works out each verb's weight and head start again. Returns true if the head start of a verb that has
    /// activities has changed.
    pub(super) fn reweigh(&mut self, settings: &Settings) -> bool {
        let mut has_changed = false;
        for &number in self.numbers.values() {
            let verb = &mut self.arena[number.into()];
            let boost = verb.rule.flag.as_deref().map_or(1.0, |flag| settings.boost(flag));
            verb.boosted_weight = verb.rule.weight * boost;
            let head_start = settings.head_start(verb.boosted_weight);
            has_changed |= verb.activities > 0 && head_start != verb.head_start;
            verb.head_start = head_start;
        }
        has_changed
    }

    pub fn bytes(&self) -> usize {
        self.arena.bytes() + self.numbers.keys().map(|name| 2 * name.len() + 64).sum::<usize>()
    }
}

/// A set of verbs, with one bit for each possible number.
#[derive(Clone, PartialEq)]
pub struct VerbSet([u64; MOST_VERBS.div_ceil(64)]);

impl VerbSet {
    pub const NONE: Self = Self([0; _]);
    pub const ALL: Self = Self([u64::MAX; _]);

    #[inline]
    pub fn contains(&self, verb: u16) -> bool {
        self.0[usize::from(verb / 64)] & 1 << (verb % 64) != 0
    }

    pub fn keep_only(&mut self, other: &Self) {
        for (word, other) in self.0.iter_mut().zip(other.0) {
            *word &= other;
        }
    }

    pub fn remove_all(&mut self, other: &Self) {
        self.keep_only(&Self(other.0.map(|word| !word)));
    }
}

impl FromIterator<u16> for VerbSet {
    fn from_iter<I: IntoIterator<Item = u16>>(verbs: I) -> Self {
        let mut set = Self::NONE;
        for verb in verbs {
            set.0[usize::from(verb / 64)] |= 1 << (verb % 64);
        }
        set
    }
}

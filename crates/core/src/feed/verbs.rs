//! Verbs and their rules. A verb is kept while it has activities or a rule of its own.

use super::limits::WEIGHTS;
use super::settings::Settings;
use crate::collections::Arena;
use reco_base::error::{Result, fail};
use reco_base::record::require;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MOST_VERBS: usize = 1000;

/// What `RECO.FEED.VERB` sets.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub weight: f64,
    pub is_mutual: bool,
    pub repeats: bool,
    pub flag: Option<String>,
}

impl Default for Rule {
    fn default() -> Self {
        Self { weight: 1.0, is_mutual: false, repeats: false, flag: None }
    }
}

#[derive(Clone)]
pub struct Verb {
    pub name: String,
    /// The same on every server, for the ids of stories.
    pub name_hash: u64,
    pub rule: Rule,
    /// The weight times the boost of the verb's own flag.
    pub boosted_weight: f64,
    /// That weight as a time.
    pub head_start: i64,
    activities: usize,
}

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

    pub fn is_full(&self) -> bool {
        self.len() == MOST_VERBS
    }

    pub fn has(&self, number: u16) -> bool {
        self.arena.get(number.into()).is_some()
    }

    pub fn find(&self, name: &str) -> Option<u16> {
        self.numbers.get(name).copied()
    }

    /// In the order of their names.
    pub fn numbers(&self) -> impl Iterator<Item = u16> {
        self.numbers.values().copied()
    }

    pub fn intern(&mut self, name: &str) -> Result<u16> {
        if let Some(number) = self.find(name) {
            return Ok(number);
        }
        if self.is_full() {
            fail!("this verb is new, and a network has at most {MOST_VERBS}");
        }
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

    /// Sets the rule of a verb that stays, used or not.
    pub fn define(&mut self, name: &str, rule: Rule) -> Result<u16> {
        require(WEIGHTS.contains(&rule.weight), "a verb's weight")?;
        let number = self.intern(name)?;
        self.arena[number.into()].rule = rule;
        Ok(number)
    }

    /// Gives true if the rule is a new one.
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

    pub fn count_activities(&mut self, number: u16, more: isize) {
        let verb = &mut self.arena[number.into()];
        verb.activities = verb.activities.saturating_add_signed(more);
        if verb.activities == 0 && verb.rule == Rule::default() {
            self.numbers.remove(&self.arena.take(number.into()).name);
        }
    }

    /// Works out each verb's weight anew. Gives the greatest change to the head start of any activity.
    pub fn reweigh(&mut self, settings: &Settings) -> Option<i64> {
        let mut greatest_rise = None;
        for &number in self.numbers.values() {
            let verb = &mut self.arena[number.into()];
            let boost = verb.rule.flag.as_deref().map_or(1.0, |flag| settings.boost(flag));
            verb.boosted_weight = verb.rule.weight * boost;
            let head_start = settings.head_start(verb.boosted_weight);
            if verb.activities > 0 && head_start != verb.head_start {
                greatest_rise = greatest_rise.max(Some(head_start - verb.head_start));
            }
            verb.head_start = head_start;
        }
        greatest_rise
    }

    pub fn bytes(&self) -> usize {
        self.arena.bytes() + self.numbers.keys().map(|name| 2 * name.len() + 64).sum::<usize>()
    }
}

/// A bit for each verb's number.
#[derive(Clone)]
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

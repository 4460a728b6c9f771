//! The settings of a network, with their defaults and their ranges.

use super::limits::WEIGHTS;
use reco_base::error::{Result, fail};
use reco_base::record::require;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What `RECO.FEED.CONFIG` sets. The names of the fields are part of the stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// How many of its newest activities each log keeps.
    pub keep: usize,
    /// How many of an entity's own newest activities its log keeps, even beyond `keep`. `None` stands for a
    /// tenth of `keep`.
    pub reserve: Option<usize>,
    /// The most activities in a newsfeed.
    pub length: usize,
    /// The age beyond which an activity is removed, or 0 for no limit.
    pub max_age_millis: i64,
    /// The time in which an activity's score halves.
    pub half_life_millis: i64,
    /// The length of the periods by which stories are grouped and affinities are drawn.
    pub period_millis: i64,
    /// How long a stored newsfeed is used, or 0 if newsfeeds are not stored.
    pub cache_millis: i64,
    /// The factor by which each flag multiplies a score, under the flag's name. A boost of 1 is left out.
    pub boosts: BTreeMap<String, f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            keep: 1000,
            reserve: None,
            length: 500,
            max_age_millis: 0,
            half_life_millis: 86_400_000,
            period_millis: 3_600_000,
            cache_millis: 0,
            boosts: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub const MOST_KEEP: usize = 1_000_000;
    pub const MOST_LENGTH: usize = 100_000;
    const MOST_BOOSTS: usize = 1000;
    /// The longest half-life in milliseconds, which is the longest duration that commands accept. It keeps
    /// head starts far from overflowing.
    const LONGEST_HALF_LIFE: i64 = 10_000_000_000_000;

    /// Fails if a setting is out of its range, or if there are too many boosts.
    pub fn check(&self) -> Result<()> {
        if self.boosts.len() > Self::MOST_BOOSTS {
            fail!("a network has at most {} BOOSTs; a boost of 1 removes one", Self::MOST_BOOSTS);
        }
        let is_valid = (1..=Self::MOST_KEEP).contains(&self.keep)
            && self.reserve() <= Self::MOST_KEEP
            && (1..=Self::MOST_LENGTH).contains(&self.length)
            && (1..=Self::LONGEST_HALF_LIFE).contains(&self.half_life_millis)
            && self.period_millis > 0
            && self.max_age_millis.min(self.cache_millis) >= 0
            && self.boosts.values().all(|boost| WEIGHTS.contains(boost));
        require(is_valid, "a network's settings")
    }

    /// The `RESERVE` that is in effect: the one that was set, or else a tenth of `KEEP`.
    pub fn reserve(&self) -> usize {
        self.reserve.unwrap_or(self.keep / 10)
    }

    /// The head start of a weight: how many milliseconds newer an activity of weight 1 must be to score the
    /// same as an activity of this weight. It is negative for a weight below 1.
    pub(super) fn head_start(&self, weight: f64) -> i64 {
        (weight.log2() * self.half_life_millis as f64).round() as i64
    }

    pub(super) fn boost(&self, flag: &str) -> f64 {
        self.boosts.get(flag).copied().unwrap_or(1.0)
    }

    /// The earliest time that is within `MAXAGE` at `now`, or 0 without `MAXAGE`. Reads leave out activities
    /// from before it, even if the primary has not removed them yet.
    pub fn oldest(&self, now: i64) -> i64 {
        if self.max_age_millis == 0 { 0 } else { now.saturating_sub(self.max_age_millis) }
    }
}

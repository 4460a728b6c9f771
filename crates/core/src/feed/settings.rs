//! What `RECO.FEED.CONFIG` sets.

use super::limits::WEIGHTS;
use reco_base::error::{Result, fail};
use reco_base::record::require;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub keep: usize,
    /// `None` for a tenth of `keep`.
    #[serde(default = "reserve_of_format_1")]
    pub reserve: Option<usize>,
    pub length: usize,
    /// 0 for no limit.
    pub max_age_millis: i64,
    pub half_life_millis: i64,
    pub period_millis: i64,
    pub cache_millis: i64,
    /// By the flag's name. A boost of 1 is left out.
    pub boosts: BTreeMap<String, f64>,
}

fn reserve_of_format_1() -> Option<usize> {
    Some(0)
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
    /// The longest duration that a command takes. It keeps head starts far from overflow.
    const LONGEST_HALF_LIFE: i64 = 10_000_000_000_000;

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

    pub fn reserve(&self) -> usize {
        self.reserve.unwrap_or(self.keep / 10)
    }

    /// How much newer an activity of weight 1 must be to score the same as one of this weight.
    pub(super) fn head_start(&self, weight: f64) -> i64 {
        (weight.log2() * self.half_life_millis as f64).round() as i64
    }

    pub(super) fn boost(&self, flag: &str) -> f64 {
        self.boosts.get(flag).copied().unwrap_or(1.0)
    }

    /// Activities before this time no longer count, even if they are yet to be removed.
    pub fn oldest(&self, now: i64) -> i64 {
        if self.max_age_millis == 0 { 0 } else { now.saturating_sub(self.max_age_millis) }
    }
}

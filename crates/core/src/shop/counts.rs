//! What a shop counts: the shoppers and conversions of its experiments, and the impressions and clicks of its pages.

use super::definition::Design;
use reco_base::error::{Result, fail, quoted};
use reco_base::record::require;
use serde::{Deserialize, Serialize};
use std::cell::Cell;

/// For how many days a page's counts are kept. Days without any count are not among them.
const MOST_DAYS: usize = 100;

/// An experiment that is running or has ended, with its counts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Experiment {
    pub design: Design,
    /// When a definition first had it, in Unix milliseconds.
    pub started_at: i64,
    /// For each arm, how many shoppers have entered it.
    pub shoppers: Vec<u64>,
    /// For each arm, how many of its shoppers have converted.
    pub converted: Vec<u64>,
}

impl Experiment {
    pub(super) fn new(design: Design, started_at: i64) -> Self {
        let zeros = vec![0; design.arms.len()];
        Self { design, started_at, shoppers: zeros.clone(), converted: zeros }
    }

    pub(super) fn check(&self) -> Result<()> {
        let arms = self.design.arms.len();
        require(
            arms >= 2 && self.shoppers.len() == arms && self.converted.len() == arms,
            "an experiment's arms",
        )
    }

    /// Fails if the counts so far could not be added to those of this design, which has the experiment's name.
    pub(super) fn require_design(&self, design: &Design) -> Result<()> {
        if let Some(what) = self.design.difference_from(design) {
            fail!(
                "the experiment {} has begun, so its {what} cannot change; give it a new name, and \
                 the old one keeps its counts",
                quoted(&design.name)
            );
        }
        Ok(())
    }
}

/// The counts of one page on one day.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct DayCounts {
    /// The day in UTC, counted from the Unix epoch.
    pub day: u32,
    pub impressions: u64,
    pub clicks: u64,
}

/// How many pages of one name this server has given to shoppers. It is neither saved nor replicated.
#[derive(Clone, Default)]
pub struct Served {
    pub pages: Cell<u64>,
    /// The pages with fewer items than were asked for, including the empty ones.
    pub short: Cell<u64>,
    pub empty: Cell<u64>,
}

impl Served {
    /// Counts a page that has `items` of the `wanted` items.
    pub fn note(&self, items: usize, wanted: usize) {
        let is_short = items < wanted;
        for (counter, applies) in
            [(&self.pages, true), (&self.short, is_short), (&self.empty, is_short && items == 0)]
        {
            counter.update(|count| count + u64::from(applies));
        }
    }
}

/// The counts of one page.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PageCounts {
    pub name: String,
    /// The days that have counts, oldest first.
    pub days: Vec<DayCounts>,
    #[serde(skip)]
    pub served: Served,
}

impl PageCounts {
    pub(super) fn check(&self) -> Result<()> {
        require(self.days.len() <= MOST_DAYS && self.days.is_sorted_by(|a, b| a.day < b.day), "a page's days")
    }

    pub(super) fn add(&mut self, more: DayCounts) {
        match self.days.binary_search_by_key(&more.day, |counts| counts.day) {
            Ok(at) => {
                let counts = &mut self.days[at];
                counts.impressions = counts.impressions.saturating_add(more.impressions);
                counts.clicks = counts.clicks.saturating_add(more.clicks);
            }
            Err(at) => self.days.insert(at, more),
        }
        if self.days.len() > MOST_DAYS {
            self.days.remove(0);
        }
    }
}

//! The reply of `RECO.SHOP.STATS`.

use jiff::Timestamp;
use reco_base::reply::{Reply, Writer};
use reco_core::expression::DAY_MILLIS;
use reco_core::shop::{DayCounts, Experiment, PageCounts, Shop};
use serde::{Deserialize, Serialize};

/// The counts of one shop.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct ShopStats {
    pub experiments: Vec<ExperimentStats>,
    pub pages: Vec<PageStats>,
}

/// The counts of an experiment that is running or has ended.
#[derive(Clone, Debug, Deserialize)]
pub struct ExperimentStats {
    pub name: String,
    pub page: String,
    pub goal: String,
    /// 1 if the definition still has the experiment, and otherwise 0.
    pub running: u8,
    /// When a definition first had it, in Unix milliseconds.
    pub started_at: i64,
    pub arms: Vec<ArmStats>,
}

/// The counts of one arm of an experiment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArmStats {
    pub name: String,
    pub share: f64,
    pub shoppers: u64,
    pub converted: u64,
}

/// The counts of one page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageStats {
    pub name: String,
    /// How many such pages this server has given to shoppers since it loaded the shop.
    pub served: u64,
    /// How many of those had fewer items than were asked for, including the empty ones.
    pub short: u64,
    pub empty: u64,
    /// The days that have counts, oldest first.
    pub days: Vec<DayStats>,
}

/// The counts of one page on one day.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DayStats {
    /// The date in UTC, as in `2026-01-31`.
    pub day: String,
    pub impressions: u64,
    pub clicks: u64,
}

impl ShopStats {
    pub fn of(shop: &Shop) -> Self {
        let experiments = shop
            .experiments()
            .iter()
            .map(|experiment| ExperimentStats::of(experiment, shop.runs(experiment)));
        Self { experiments: experiments.collect(), pages: shop.pages().iter().map(PageStats::of).collect() }
    }
}

impl ExperimentStats {
    fn of(Experiment { design, started_at, shoppers, converted }: &Experiment, is_running: bool) -> Self {
        let arms = design.arms.iter().enumerate().map(|(at, arm)| ArmStats {
            name: arm.name.clone(),
            share: arm.share,
            shoppers: shoppers[at],
            converted: converted[at],
        });
        Self {
            name: design.name.clone(),
            page: design.page.clone(),
            goal: design.goal.clone(),
            running: is_running.into(),
            started_at: *started_at,
            arms: arms.collect(),
        }
    }
}

impl PageStats {
    fn of(PageCounts { name, days, served }: &PageCounts) -> Self {
        let of_day = |&DayCounts { day, impressions, clicks }: &DayCounts| {
            let start = Timestamp::from_millisecond(i64::from(day) * DAY_MILLIS).unwrap_or(Timestamp::MAX);
            DayStats { day: start.strftime("%Y-%m-%d").to_string(), impressions, clicks }
        };
        Self {
            name: name.clone(),
            served: served.pages.get(),
            short: served.short.get(),
            empty: served.empty.get(),
            days: days.iter().map(of_day).collect(),
        }
    }
}

impl Reply for ShopStats {
    fn write(&self, out: &mut dyn Writer) {
        out.fields(&[("experiments", &self.experiments), ("pages", &self.pages)]);
    }
}

impl Reply for ExperimentStats {
    fn write(&self, out: &mut dyn Writer) {
        out.fields(&[
            ("name", &self.name),
            ("page", &self.page),
            ("goal", &self.goal),
            ("running", &i64::from(self.running)),
            ("started_at", &self.started_at),
            ("arms", &self.arms),
        ]);
    }
}

impl Reply for ArmStats {
    fn write(&self, out: &mut dyn Writer) {
        let Self { name, share, shoppers, converted } = self;
        out.fields(&[("name", name), ("share", share), ("shoppers", shoppers), ("converted", converted)]);
    }
}

impl Reply for PageStats {
    fn write(&self, out: &mut dyn Writer) {
        let Self { name, served, short, empty, days } = self;
        out.fields(&[("name", name), ("served", served), ("short", short), ("empty", empty), ("days", days)]);
    }
}

impl Reply for DayStats {
    fn write(&self, out: &mut dyn Writer) {
        out.fields(&[("day", &self.day), ("impressions", &self.impressions), ("clicks", &self.clicks)]);
    }
}

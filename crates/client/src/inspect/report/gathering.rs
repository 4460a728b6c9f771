//! Asks each copy of a shop for its counts, and adds them up.

use super::experiment::ExperimentReport;
use crate::client::Client;
use crate::connection::reply;
use crate::datasets::Dataset;
use crate::servers::Primaries;
use anyhow::{Result, ensure};
use reco_protocol::reports::{ExperimentStats, PageStats, ShopStats};
use serde::Serialize;

/// A shop's counts, over all its copies.
#[derive(Debug, Serialize)]
pub struct Reported {
    /// The experiments, sorted by name.
    pub experiments: Vec<ExperimentReport>,
    /// The pages, sorted by name.
    pub pages: Vec<PageReport>,
    /// An error for each copy that is not in the counts.
    pub errors: Vec<String>,
}

/// One page's counts, with their sums over its days.
#[derive(Debug, Serialize)]
pub struct PageReport {
    #[serde(flatten)]
    pub counts: PageStats,
    pub impressions: u64,
    pub clicks: u64,
    /// Clicks over impressions, or `None` without impressions.
    pub click_rate: Option<f64>,
}

impl PageReport {
    fn of(counts: PageStats) -> Self {
        let impressions = counts.days.iter().map(|day| day.impressions).sum();
        let clicks = counts.days.iter().map(|day| day.clicks).sum();
        Self {
            counts,
            impressions,
            clicks,
            click_rate: (impressions > 0).then(|| clicks as f64 / impressions as f64),
        }
    }
}

/// Adds each of `more` to the entry of its name in `total`, or inserts it. `total` stays sorted by name.
fn add_by_name<T>(total: &mut Vec<T>, more: Vec<T>, name: fn(&T) -> &str, add: fn(&mut T, T)) {
    for entry in more {
        match total.binary_search_by(|own| name(own).cmp(name(&entry))) {
            Ok(at) => add(&mut total[at], entry),
            Err(at) => total.insert(at, entry),
        }
    }
}

fn add_page(total: &mut PageStats, more: PageStats) {
    total.served += more.served;
    total.short += more.short;
    total.empty += more.empty;
    add_by_name(
        &mut total.days,
        more.days,
        |day| &day.day,
        |total, more| {
            total.impressions += more.impressions;
            total.clicks += more.clicks;
        },
    );
}

fn add_experiment(total: &mut ExperimentStats, more: ExperimentStats) {
    total.running |= more.running;
    total.started_at = total.started_at.min(more.started_at);
    for (total, more) in total.arms.iter_mut().zip(more.arms) {
        total.shoppers += more.shoppers;
        total.converted += more.converted;
    }
}

/// Adds the counts of one copy to `total`. It adds nothing if the copy cannot be read, or has an experiment whose
/// counts mean something else than the others'.
fn add_copy(total: &mut ShopStats, key: &str, primaries: &mut Primaries) -> Result<()> {
    let answer = primaries.call_at(key.as_bytes(), redis::cmd("RECO.SHOP.STATS").arg(key).arg("JSON"))?;
    let stats: ShopStats = reply::json(answer.reply?)?;
    let design = |experiment: &ExperimentStats| {
        (
            experiment.goal.clone(),
            experiment.arms.iter().map(|arm| (arm.name.clone(), arm.share)).collect::<Vec<_>>(),
        )
    };
    for experiment in &stats.experiments {
        let earlier = total.experiments.iter().find(|earlier| earlier.name == experiment.name);
        ensure!(
            earlier.is_none_or(|earlier| design(earlier) == design(experiment)),
            "its experiment {:?} has other arms, shares or another goal than in the other copies",
            experiment.name
        );
    }
    add_by_name(&mut total.experiments, stats.experiments, |experiment| &experiment.name, add_experiment);
    add_by_name(&mut total.pages, stats.pages, |page| &page.name, add_page);
    Ok(())
}

/// Reports on the shop that is called `name`. Fails if none of its copies can be read.
pub fn run(client: &Client, name: &str) -> Result<Reported> {
    of_copies(client, &client.scope.part_keys_of(name))
}

/// Reports on a shop that has been found already.
pub fn of_dataset(client: &Client, shop: &Dataset) -> Result<Reported> {
    of_copies(client, &shop.parts.iter().map(|part| part.key.clone()).collect::<Vec<_>>())
}

fn of_copies(client: &Client, keys: &[String]) -> Result<Reported> {
    let (mut primaries, mut total) = (Primaries::find(&client.connection)?, ShopStats::default());
    let failed = |key: &String| Some(add_copy(&mut total, key, &mut primaries).err()?.context(key.clone()));
    let mut errors: Vec<_> = keys.iter().filter_map(failed).collect();
    if errors.len() == keys.len() {
        return Err(errors.swap_remove(0));
    }
    Ok(Reported {
        experiments: total.experiments.into_iter().map(ExperimentReport::of).collect(),
        pages: total.pages.into_iter().map(PageReport::of).collect(),
        errors: errors.iter().map(|error| format!("{error:#}")).collect(),
    })
}

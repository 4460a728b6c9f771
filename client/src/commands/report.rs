//! `reco report`: shows a shop's click rates, and the verdict on each of its experiments.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_client::caller::Observer;
use reco_client::inspect::report::{self, ArmReport, ExperimentReport, PageReport, Reported};
use serde_json::json;
use std::process::ExitCode;

/// The arguments of `reco report`.
#[derive(clap::Args)]
pub struct Options {
    /// The key of the shop
    #[arg(long, value_name = "KEY")]
    shop: String,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let progress = common.progress();
    let Reported { experiments, pages, errors } = report::run(&common.client(&progress), &options.shop)?;
    if common.json {
        output::json(
            &json!({ "ok": errors.is_empty(), "errors": errors, "experiments": experiments, "pages": pages }),
        );
    } else {
        let headings = ["PAGE", ">DAYS", ">IMPRESSIONS", ">CLICKS", ">RATE", ">SERVED", ">SHORT", ">EMPTY"];
        output::table(headings, pages.iter().map(row_of_page));
        experiments.iter().for_each(print_experiment);
    }
    for experiment in experiments.iter().filter(|experiment| experiment.sizes_contradict_shares) {
        progress.warn(&format!(
            "{}: the arms' sizes contradict their shares, so do not trust the verdict; check that every page is \
             tracked as shown, also an empty one",
            experiment.name
        ));
    }
    Ok(output::conclude(&errors))
}

fn percent(rate: Option<f64>) -> String {
    rate.map_or_else(|| "-".into(), |rate| format!("{:.2}%", 100.0 * rate))
}

fn row_of_page(PageReport { counts, impressions, clicks, click_rate }: &PageReport) -> [String; 8] {
    let cells: [&dyn ToString; 8] = [
        &counts.name,
        &counts.days.len(),
        impressions,
        clicks,
        &percent(*click_rate),
        &counts.served,
        &counts.short,
        &counts.empty,
    ];
    cells.map(ToString::to_string)
}

fn print_experiment(ExperimentReport { name, page, goal, running, winner, arms, .. }: &ExperimentReport) {
    output::say("");
    output::say(&format!(
        "{name}, on page {page}, with the goal {goal}: {}",
        if *running { "running" } else { "ended" }
    ));
    let shares: f64 = arms.iter().map(|arm| arm.counts.share).sum();
    let row = |ArmReport { counts, rate, interval }: &ArmReport| {
        let (share, interval) =
            (percent(Some(counts.share / shares)), interval.map(|end| percent(Some(end))).join(" to "));
        [
            counts.name.clone(),
            share,
            counts.shoppers.to_string(),
            counts.converted.to_string(),
            percent(*rate),
            interval,
        ]
    };
    output::table(
        ["ARM", ">SHARE", ">SHOPPERS", ">CONVERTED", ">RATE", "95% INTERVAL"],
        arms.iter().map(row),
    );
    output::say(&match winner {
        Some(arm) => format!("verdict: {arm} wins"),
        None if *running => "verdict: no winner yet".into(),
        None => "verdict: no winner".into(),
    });
}

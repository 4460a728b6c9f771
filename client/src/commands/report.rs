//! `reco report`: shows a shop's click rates, and the verdict on each of its experiments.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_client::caller::Observer;
use reco_client::inspect::report::{self, ArmReport, ExperimentReport, PageReport, Reported};
use reco_client::messages::units::percent;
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
    for experiment in &experiments {
        if let Some(warning) = experiment.warning() {
            progress.warn(&format!("{}: {warning}", experiment.name));
        }
    }
    Ok(output::conclude(&errors))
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

fn print_experiment(experiment: &ExperimentReport) {
    let ExperimentReport { name, page, goal, running, arms, .. } = experiment;
    output::say("");
    output::say(&format!(
        "{name}, on page {page}, with the goal {goal}: {}",
        if *running { "running" } else { "ended" }
    ));
    let row = |arm: &ArmReport| {
        let ArmReport { counts, rate, interval } = arm;
        let share = percent(Some(experiment.share_of(arm)));
        let interval = interval.map(|end| percent(Some(end))).join(" to ");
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
    output::say(&format!("verdict: {}", experiment.verdict()));
}

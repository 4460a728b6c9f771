//! `reco eval`: measures how well a call of `RECO.RECOMMEND` foresees a history of events.

use super::events;
use crate::flags::{Common, EventsFlags};
use crate::output;
use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use reco_client::events::eval::{EvalOptions, Evaluated, Evaluation, Scores};
use reco_core::recommend::MOST_SEEDS;
use serde_json::json;
use std::process::ExitCode;

/// The arguments of `reco eval`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    events: EventsFlags,
    /// Teach this live index each event after its prediction; without it, nothing is written
    #[arg(long, value_name = "KEY")]
    learn: Option<String>,
    /// How many of a session's last distinct items {seeds} stands for
    #[arg(long, value_name = "N", default_value = "20")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_SEEDS as u64))]
    seeds: usize,
    /// The arguments of RECO.RECOMMEND, with {seeds} for SEEDS and the ids, and {session} for the session's id
    #[arg(last = true, required = true, value_name = "RECOMMEND-ARGUMENTS")]
    arguments: Vec<String>,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let progress = common.progress();
    let client = common.client(&progress);
    let options = EvalOptions {
        events: options.events.file(),
        arguments: options.arguments.clone(),
        most_seeds: options.seeds,
        learning_key: options.learn.clone(),
    };
    let evaluation = Evaluation::prepare(&client, &options)?;
    let summary = evaluation.summary();
    if !common.json {
        events::print_summary(&options.events.name(), &summary);
    }

    let Evaluated { scores, popular } = evaluation.run()?;
    if common.json {
        let mut measures = json!(scores);
        measures["popular"] = json!(popular);
        events::print_json(&summary, measures, &[]);
    } else {
        print_table(&scores, &popular);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_table(scores: &Scores, popular: &Scores) {
    let row = |name: &str, text: fn(&Scores) -> String| [name.into(), text(scores), text(popular)];
    let rows = [
        row("predictions", |scores| scores.predictions.to_string()),
        row("hit_rate", |scores| format!("{:.2}", scores.hit_rate)),
        row("mrr", |scores| format!("{:.2}", scores.mrr)),
        row("coverage", |scores| scores.coverage.to_string()),
        row("short_pages", |scores| scores.short_pages.to_string()),
    ];
    output::table(["MEASURE", ">THIS CALL", ">MOST POPULAR"], rows);
}

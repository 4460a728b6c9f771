//! `reco eval`: measures how well a shop's page or a call of `RECO.RECOMMEND` foresees a history of events.

use super::events;
use crate::flags::values::parse_assignment;
use crate::flags::{Common, EventsFlags};
use crate::output;
use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use reco_client::events::eval::{
    EvalOptions, Evaluated, Evaluation, PageEvalOptions, PageEvaluated, PageEvaluation, Scores,
};
use reco_core::recommend::MOST_SEEDS;
use serde_json::{Value, json};
use std::process::ExitCode;

/// The arguments of `reco eval`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    events: EventsFlags,
    /// The key of the shop whose page is to be measured
    #[arg(long, value_name = "KEY", requires = "page", conflicts_with_all = ["learn", "seeds"])]
    shop: Option<String>,
    /// The page to measure; if it has an experiment, each arm is measured
    #[arg(long, value_name = "NAME", requires = "shop")]
    page: Option<String>,
    /// The length of that page [default: the recipe's]
    #[arg(long, value_name = "N", requires = "shop")]
    count: Option<usize>,
    /// A parameter of that page [default: the session's id, for one that stands for an id]
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parse_assignment, requires = "shop")]
    parameters: Vec<(String, String)>,
    /// Teach this live index each event after its prediction; without it, nothing is written
    #[arg(long, value_name = "KEY")]
    learn: Option<String>,
    /// How many of a session's last distinct items {seeds} stands for
    #[arg(long, value_name = "N", default_value = "20")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_SEEDS as u64))]
    seeds: usize,
    /// The arguments of RECO.RECOMMEND, with {seeds} for SEEDS and the ids, and {session} for the session's id
    #[arg(last = true, value_name = "RECOMMEND-ARGUMENTS", required_unless_present = "shop")]
    #[arg(conflicts_with_all = ["shop", "page", "count", "parameters", "kinds"])]
    arguments: Vec<String>,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let (Some(shop), Some(page)) = (options.shop.clone(), options.page.clone()) else {
        return measure_call(options, common);
    };
    let (events, kinds) = (options.events.file(), options.events.kinds.clone());
    measure_page(
        &PageEvalOptions {
            events,
            shop,
            page,
            kinds,
            count: options.count,
            parameters: options.parameters.clone(),
        },
        common,
    )
}

fn measure_page(options: &PageEvalOptions, common: &Common) -> Result<ExitCode> {
    let progress = common.progress();
    let client = common.client(&progress);
    let evaluation = PageEvaluation::prepare(&client, options)?;
    let summary = evaluation.summary();
    if !common.json {
        events::print_summary(&options.events.name(), &summary);
    }

    let PageEvaluated { arms, popular } = evaluation.run()?;
    match (&arms[..], common.json) {
        ([(None, scores)], true) => {
            events::print_json(&summary, with_field(scores, "popular", json!(popular)), &[])
        }
        ([(None, scores)], false) => print_table(">THIS PAGE", scores, &popular),
        (_, true) => {
            let arms: Vec<_> =
                arms.iter().map(|(name, scores)| with_field(scores, "name", json!(name))).collect();
            events::print_json(&summary, json!({ "arms": arms, "popular": popular }), &[]);
        }
        (_, false) => {
            let named = arms.iter().map(|(name, scores)| (name.as_deref().unwrap_or_default(), scores));
            let row = |(name, scores): (&str, &Scores)| {
                let [predictions, hit_rate, mrr, coverage, short_pages] = cells_of(scores);
                [name.into(), predictions, hit_rate, mrr, coverage, short_pages]
            };
            let headings = ["ARM", ">PREDICTIONS", ">HIT_RATE", ">MRR", ">COVERAGE", ">SHORT_PAGES"];
            output::table(headings, named.chain([("(most popular)", &popular)]).map(row));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn measure_call(options: &Options, common: &Common) -> Result<ExitCode> {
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
        events::print_json(&summary, with_field(&scores, "popular", json!(popular)), &[]);
    } else {
        print_table(">THIS CALL", &scores, &popular);
    }
    Ok(ExitCode::SUCCESS)
}

/// The measures as a JSON object, with one more field.
fn with_field(scores: &Scores, name: &str, value: Value) -> Value {
    let mut measures = json!(scores);
    measures[name] = value;
    measures
}

fn cells_of(Scores { predictions, hit_rate, mrr, coverage, short_pages }: &Scores) -> [String; 5] {
    [
        predictions.to_string(),
        format!("{hit_rate:.2}"),
        format!("{mrr:.2}"),
        coverage.to_string(),
        short_pages.to_string(),
    ]
}

fn print_table(heading: &str, scores: &Scores, popular: &Scores) {
    let names = ["predictions", "hit_rate", "mrr", "coverage", "short_pages"];
    let rows = names.into_iter().zip(cells_of(scores)).zip(cells_of(popular));
    output::table(
        ["MEASURE", heading, ">MOST POPULAR"],
        rows.map(|((name, own), popular)| [name.into(), own, popular]),
    );
}

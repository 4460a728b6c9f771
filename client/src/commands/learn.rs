//! `reco learn`: teaches a shop or a live index a history of events.

use super::events;
use crate::flags::{Common, EventsFlags};
use crate::output;
use anyhow::Result;
use reco_client::events::learn::{Learned, LearnedIndex, Learning};
use reco_client::events::shop_learn::{LearnedShop, ShopLearning, ShopsLearned};
use reco_client::messages::units;
use serde_json::json;
use std::process::ExitCode;

/// The arguments of `reco learn`.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("learner").args(["shop", "index"]).required(true))]
pub struct Options {
    /// The key of the shop, whose definition says what each kind of event teaches and counts
    #[arg(long, value_name = "KEY")]
    shop: Option<String>,
    /// With --shop, also write each session's history, under its id after this prefix
    #[arg(long, value_name = "TEXT", conflicts_with = "index")]
    shopper_prefix: Option<String>,
    /// The key of a live index to teach without a shop, which is created if it is missing
    #[arg(long, value_name = "KEY", conflicts_with = "kinds")]
    index: Option<String>,
    #[command(flatten)]
    events: EventsFlags,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    match &options.shop {
        Some(shop) => teach_shop(shop, options, common),
        None => teach_index(options.index.as_deref().unwrap_or_default(), options, common),
    }
}

fn teach_shop(shop: &str, options: &Options, common: &Common) -> Result<ExitCode> {
    let progress = common.progress();
    let client = common.client(&progress);
    let file = options.events.file();
    let learning = ShopLearning::prepare(&client, shop, &file, &options.events.kinds)?;
    let summary = learning.summary();
    if !common.json {
        events::print_summary(&file.name(), &summary);
    }

    let ShopsLearned { shops, errors } = learning.run(options.shopper_prefix.as_deref());
    if common.json {
        events::print_json(&summary, json!({ "shops": shops }), &errors);
        return Ok(output::conclude(&errors));
    }
    for LearnedShop { shop, learned, unknown, keys } in shops {
        let mut line = format!("{shop}: {learned} events taught or counted");
        if !keys.is_empty() {
            line += &format!(", in {}", keys.join(", "));
        }
        if unknown > 0 {
            line += &format!("; {unknown} were on items that the catalogue lacks");
        }
        output::say(&line);
    }
    Ok(output::conclude(&errors))
}

fn teach_index(index: &str, options: &Options, common: &Common) -> Result<ExitCode> {
    let progress = common.progress();
    let client = common.client(&progress);
    let file = options.events.file();
    let learning = Learning::prepare(&client, &file)?;
    let summary = learning.summary();
    if !common.json {
        events::print_summary(&file.name(), &summary);
    }

    let Learned { indexes, errors } = learning.run(index)?;
    if common.json {
        events::print_json(&summary, json!({ "indexes": indexes }), &errors);
    } else {
        for LearnedIndex { index, learned, rows, bytes, .. } in indexes {
            output::say(&format!("{index}: learned {learned} events; {rows} rows, {}", units::size(bytes)));
        }
    }
    Ok(output::conclude(&errors))
}

//! `reco learn`: teaches a live index a history of events.

use super::events;
use crate::flags::{Common, EventsFlags};
use crate::output;
use anyhow::Result;
use reco_client::events::learn::{Learned, LearnedIndex, Learning};
use reco_client::messages::units;
use serde_json::json;
use std::process::ExitCode;

/// The arguments of `reco learn`.
#[derive(clap::Args)]
pub struct Options {
    /// The key of the live index, which is created if it is missing
    #[arg(long, value_name = "KEY")]
    index: String,
    #[command(flatten)]
    events: EventsFlags,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let progress = common.progress();
    let client = common.client(&progress);
    let file = options.events.file();
    let learning = Learning::prepare(&client, &file)?;
    let summary = learning.summary();
    if !common.json {
        events::print_summary(&file.name(), &summary);
    }

    let Learned { indexes, errors } = learning.run(&options.index)?;
    if common.json {
        events::print_json(&summary, json!({ "indexes": indexes }), &errors);
    } else {
        for LearnedIndex { index, learned, rows, bytes, .. } in indexes {
            output::say(&format!("{index}: learned {learned} events; {rows} rows, {}", units::size(bytes)));
        }
    }
    Ok(output::conclude(&errors))
}

//! `reco export`: writes the rows of an index to standard output, as JSON Lines.

use crate::flags::Common;
use crate::output;
use anyhow::{Context, Result};
use reco_client::caller::Silent;
use reco_client::datasets::Row;
use reco_client::inspect::export;
use std::process::ExitCode;

/// The arguments of `reco export`.
#[derive(clap::Args)]
pub struct Options {
    /// The key of an index or a catalogue, or a short name such as `swing`
    index: String,
    /// [default: the live version]
    #[arg(long, value_name = "LABEL")]
    version: Option<String>,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    match export::run(&common.client(&Silent), &options.index, options.version.as_deref(), write_page) {
        // A reader such as `head` may stop early, which is no failure.
        Err(error) if !output::has_no_reader(&error) => Err(error),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn write_page(rows: &[Row]) -> Result<()> {
    let lines: Vec<_> = rows.iter().map(Row::to_json).collect();
    output::json_lines(&lines).context("cannot write the output")
}

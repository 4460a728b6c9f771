//! `reco feed split`: copies a network into parts, and compares the two.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_client::change::split;
use reco_core::feed::MOST_PARTS;
use reco_core::feed::split::{Copied, DEFAULT_PARTS};
use serde_json::json;
use std::process::ExitCode;

/// The subcommands of `reco feed`.
#[derive(clap::Subcommand)]
pub enum Options {
    /// Copy a network into a new one that is split into parts, and compare the two; pause its writes meanwhile
    Split {
        /// The network to copy, in one key or split; it stays as it is
        source: String,
        /// The name of the new network
        destination: String,
        /// How many parts the new network has
        #[arg(long, value_name = "N", default_value_t = DEFAULT_PARTS as u64, value_parser = clap::value_parser!(u64).range(1..=MOST_PARTS as u64))]
        parts: u64,
    },
}

pub fn run(Options::Split { source, destination, parts }: &Options, common: &Common) -> Result<ExitCode> {
    let copied = split::run(&common.client(&common.progress()), source, destination, *parts as usize)?;
    if common.json {
        output::json(&json!({ "ok": true, "errors": [], "network": destination, "copied": copied }));
    } else {
        let Copied { parts, connections, log_entries, .. } = copied;
        output::say(&format!(
            "{destination}: {parts} parts, equal to {source} in {connections} connections and {log_entries} log entries"
        ));
    }
    Ok(ExitCode::SUCCESS)
}

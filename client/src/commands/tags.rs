//! `reco tags`: prints the hash tags of a number of copies. It needs no server.

use crate::flags::Common;
use crate::output;
use reco_client::datasets::Copies;
use std::process::ExitCode;

/// The arguments of `reco tags`.
#[derive(clap::Args)]
pub struct Options {
    /// How many copies there are
    #[arg(value_name = "N", value_parser = Copies::parse)]
    count: Copies,
}

pub fn run(options: &Options, common: &Common) -> ExitCode {
    let tags = options.count.tags();
    if common.json {
        output::json(&serde_json::json!({ "ok": true, "errors": [], "tags": tags }));
    } else {
        tags.iter().for_each(|tag| output::say(tag));
    }
    ExitCode::SUCCESS
}

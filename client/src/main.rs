//! `reco`: loads, teaches, measures, checks and repairs the indexes of a server that runs the module.
//!
//! - `load`, `status`, `diff`, `export`, `rollback`, `repair`, `check`, `learn`, `eval`, `tags`: one command
//!   each. `common` has their shared options.
//! - `outcome`, `audit` and `events`: what `load` shares with `rollback`, `repair` with `check`, and `learn` with
//!   `eval`.
//! - `scan` and `versions`: the rows of a kept version, and which version a user means.
//! - `input`: files, directories, pipes and Parquet on this host.
//! - `survey`, `index` and `names`: which indexes there are, their states, and what users call them. `live`
//!   finds a live one.
//! - `spread` and `copies`: how shards, or copies under hash tags, make one index.
//! - `server`: connections, and a cluster's primaries.
//! - `output`: all that is printed goes through it.
//!
//! The names of indexes and files, the load options and the reports come from `reco-ingest`, as the
//! module's do. The client never links the module or `reco-server`, so it builds without libclang.

mod audit;
mod check;
mod common;
mod copies;
mod diff;
mod eval;
mod events;
mod export;
mod index;
mod input;
mod learn;
mod live;
mod load;
mod names;
mod outcome;
mod output;
mod repair;
mod rollback;
mod scan;
mod server;
mod spread;
mod status;
mod survey;
mod tags;
mod versions;

use clap::{Parser, Subcommand};
use common::Common;
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "reco", version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Load a day's index files, or any model's export
    Load(Box<load::Options>),
    /// List the indexes
    Status(status::Options),
    /// Compare an index's live version with an earlier one, or with a file
    Diff(diff::Options),
    /// Write an index's rows as JSON Lines
    Export(export::Options),
    /// Make an earlier version of an index live
    Rollback(rollback::Options),
    /// Rewrite missing or wrong row keys, and finish interrupted loads
    Repair(repair::Options),
    /// Judge Reco's keys as a monitoring plugin does: exit 0, 1 (warning), 2 (critical) or 3 (bad arguments)
    Check(check::Options),
    /// Teach a live index a history of events
    Learn(learn::Options),
    /// Measure how well a call of RECO.RECOMMEND foresees a history of events
    Eval(eval::Options),
    /// Print the hash tags under which --copies N puts its copies
    Tags(tags::Options),
}

/// 2 would tell a monitoring system that `check` has a critical finding.
fn code_for_bad_arguments(words: &[String]) -> ExitCode {
    let command = words.iter().find(|word| Command::has_subcommand(word));
    if command.is_some_and(|name| name == "check") {
        check::code_for_bad_arguments()
    } else {
        ExitCode::from(2)
    }
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into()).collect();
    if let Err(error) = server::require_no_stray_url(&words) {
        output::complain(&error.to_string());
        return code_for_bad_arguments(&words[1..]);
    }
    let Arguments { command, common } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() => {
            error.to_string().lines().for_each(output::log);
            return code_for_bad_arguments(&words[1..]);
        }
        Err(help) => help.exit(),
    };
    let code = match command {
        Command::Load(options) => load::run(&options, &common),
        Command::Status(options) => status::run(&options, &common),
        Command::Diff(options) => diff::run(&options, &common),
        Command::Export(options) => export::run(&options, &common),
        Command::Rollback(options) => rollback::run(&options, &common),
        Command::Repair(options) => repair::run(&options, &common),
        Command::Check(options) => Ok(check::run(&options, &common)),
        Command::Learn(options) => learn::run(&options, &common),
        Command::Eval(options) => eval::run(&options, &common),
        Command::Tags(options) => Ok(tags::run(&options, &common)),
    };
    let code = code.unwrap_or_else(|error| {
        let errors = [format!("{error:#}")];
        if common.json {
            output::json(&serde_json::json!({ "ok": false, "errors": errors }));
        }
        output::conclude(&errors)
    });
    if code == ExitCode::SUCCESS && output::was_lost() { ExitCode::FAILURE } else { code }
}

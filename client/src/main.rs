//! `reco`: loads, teaches, measures, checks and repairs the indexes of a server that runs the module.
//!
//! This is only the command line. The work is done by the library `reco-client`, which returns typed results.
//!
//! | part | holds |
//! |---|---|
//! | `commands` | for each subcommand, its own flags, the call of the library, and the printing of the result |
//! | `flags` | the flags that several subcommands share |
//! | `process` | the handlers of signals and panics |
//! | `output` | standard output and standard error: escaping, tables and progress bars |
//!
//! The doc comments of the subcommands below, and of all fields that are flags, are the text of `--help`.

mod commands;
mod flags;
mod output;
mod process;

use clap::{Parser, Subcommand};
use commands::{
    catalog, check, diff, eval, export, feed, gateway, hide, learn, load, repair, report, rollback, shop,
    status, tags, ui,
};
use flags::Common;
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
    /// Load a product file as a catalogue
    Catalog(Box<catalog::Options>),
    /// Define a shop: its events, rules and pages
    #[command(subcommand)]
    Shop(shop::Options),
    /// Show a shop's click rates, and the verdict on each of its experiments
    Report(report::Options),
    /// Serve a console in the browser: what is loaded, what a shopper gets, and why
    Ui(ui::Options),
    /// List the indexes
    Status(status::Options),
    /// Compare an index's live version with an earlier one, or with a file
    Diff(diff::Options),
    /// Write an index's rows, or a catalogue's items, as JSON Lines
    Export(export::Options),
    /// Make an earlier version of an index live
    Rollback(rollback::Options),
    /// Leave items out of every row and row key, in every index
    Block(hide::BlockOptions),
    /// Put blocked items back in their places
    Unblock(hide::BlockOptions),
    /// Remove rows, such as a shopper's, from every kept version and from the row keys
    Erase(hide::EraseOptions),
    /// Rewrite missing or wrong row keys, finish interrupted loads, and mend split networks
    Repair(repair::Options),
    /// Judge Reco's keys as a monitoring plugin does: exit 0, 1 (warning), 2 (critical) or 3 (bad arguments)
    Check(check::Options),
    /// Teach a shop or a live index a history of events
    Learn(learn::Options),
    /// Measure how well a shop's page or a call of RECO.RECOMMEND foresees a history of events
    Eval(eval::Options),
    /// Serve the feed commands of networks that are split over a cluster
    Gateway(gateway::Options),
    /// Split a feed network into parts
    #[command(subcommand)]
    Feed(feed::Options),
    /// Print the hash tags under which --copies N puts its copies
    Tags(tags::Options),
}

/// The exit code for arguments that cannot be parsed. It is 2, except for `check`, where 2 would tell a
/// monitoring system of a critical finding.
fn code_for_bad_arguments(words: &[String]) -> ExitCode {
    let command = words.iter().find(|word| Command::has_subcommand(word));
    if command.is_some_and(|name| name == "check") {
        check::code_for_bad_arguments()
    } else {
        ExitCode::from(2)
    }
}

fn main() -> ExitCode {
    process::silence_caught_panics();
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into()).collect();
    if let Err(error) = flags::require_no_stray_url(&words) {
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
        Command::Catalog(options) => catalog::run(&options, &common),
        Command::Shop(options) => shop::run(&options, &common),
        Command::Report(options) => report::run(&options, &common),
        Command::Ui(options) => ui::run(&options, &common),
        Command::Status(options) => status::run(&options, &common),
        Command::Diff(options) => diff::run(&options, &common),
        Command::Export(options) => export::run(&options, &common),
        Command::Rollback(options) => rollback::run(&options, &common),
        Command::Block(options) => hide::block(&options, &common),
        Command::Unblock(options) => hide::unblock(&options, &common),
        Command::Erase(options) => hide::erase(&options, &common),
        Command::Repair(options) => repair::run(&options, &common),
        Command::Check(options) => Ok(check::run(&options, &common)),
        Command::Learn(options) => learn::run(&options, &common),
        Command::Eval(options) => eval::run(&options, &common),
        Command::Gateway(options) => gateway::run(&options, &common),
        Command::Feed(options) => feed::run(&options, &common),
        Command::Tags(options) => Ok(tags::run(&options, &common)),
    };
    let code = code.unwrap_or_else(|error| {
        let errors = [format!("{error:#}")];
        if common.json {
            output::json(&serde_json::json!({ "ok": false, "errors": errors }));
        }
        output::conclude(&errors)
    });
    if code == ExitCode::SUCCESS && output::report_lost_output() { ExitCode::FAILURE } else { code }
}

//! `reco block`, `reco unblock` and `reco erase`: keep items or rows from the readers of the indexes.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_client::change::Outcome;
use reco_client::change::hide::{self, Action, Hidden};
use std::process::ExitCode;

/// The arguments of `reco block` and `reco unblock`.
#[derive(clap::Args)]
pub struct BlockOptions {
    /// The ids of the items
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Only these indexes, by key or short name [default: every index, loaded or live]
    #[arg(long = "index", value_name = "INDEX", value_delimiter = ',')]
    indexes: Vec<String>,
}

/// The arguments of `reco erase`.
#[derive(clap::Args)]
pub struct EraseOptions {
    /// The ids of the rows, such as a shopper's
    #[arg(value_name = "ROW", required = true)]
    rows: Vec<String>,
    /// These indexes, by key or short name [default: every index that was loaded with --for users]
    #[arg(long = "index", value_name = "INDEX", value_delimiter = ',')]
    indexes: Vec<String>,
}

pub fn block(options: &BlockOptions, common: &Common) -> Result<ExitCode> {
    run(Action::Block, &options.ids, &options.indexes, common)
}

pub fn unblock(options: &BlockOptions, common: &Common) -> Result<ExitCode> {
    run(Action::Unblock, &options.ids, &options.indexes, common)
}

pub fn erase(options: &EraseOptions, common: &Common) -> Result<ExitCode> {
    run(Action::Erase, &options.rows, &options.indexes, common)
}

fn run(action: Action, ids: &[String], indexes: &[String], common: &Common) -> Result<ExitCode> {
    let Hidden { outcomes, errors } = hide::run(&common.client(&common.progress()), action, ids, indexes)?;
    let (counted, reminder) = match action {
        Action::Block => {
            (">IDS", "boards and catalogues still list a blocked item; leave it out of them with NOTIN")
        }
        Action::Unblock => {
            (">IDS", "if a NOTIN key keeps these items out of boards and catalogues, remove them there")
        }
        Action::Erase => (">ROWS", "a later load brings a row back if its file still has it"),
    };
    if common.json {
        output::json_result(&outcomes, &errors);
    } else {
        output::table(
            ["INDEX", "STATUS", ">PARTS", counted, ">WRITTEN", ">REMOVED"],
            outcomes.iter().map(as_row),
        );
        output::say(&format!("note: {reminder}"));
    }
    Ok(output::conclude(&errors))
}

fn as_row(Outcome { total, parts }: &Outcome) -> [String; 6] {
    let reached = parts.iter().filter(|part| part.report.has_succeeded()).count();
    let affected = total.affected.unwrap_or(0);
    let cells: [&dyn ToString; 6] =
        [&total.index, &total.status.name(), &reached, &affected, &total.written, &total.removed];
    cells.map(ToString::to_string)
}

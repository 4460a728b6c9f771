//! `reco diff`: compares the current version of an index with another version, or with a file.

use crate::flags::{Common, ReadingFlags};
use crate::output::{self, say, table};
use anyhow::Result;
use reco_client::inspect::diff::{self, Against, Comparison, IdReach, SomeRows, Summary};
use std::path::PathBuf;
use std::process::ExitCode;

/// The arguments of `reco diff`.
#[derive(clap::Args)]
pub struct Options {
    /// An index key, or a short name such as `swing`
    index: String,
    /// A kept version, or a file as `reco load` takes it [default: the version loaded before the live one]
    #[arg(value_name = "FILE|VERSION")]
    other: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let reading = &options.reading.load_options();
    let against = match &options.other {
        Some(name) => Against::VersionOrFile { name, reading },
        None => Against::Previous,
    };
    let comparison = diff::run(&common.client(&common.progress()), &options.index, against)?;
    if common.json {
        output::json_result([&comparison], &[]);
    } else {
        print(&comparison);
    }
    Ok(ExitCode::SUCCESS)
}

/// Spells a number of rows with its examples, as in `7 (101, 102, ...)`.
fn some_rows(SomeRows { rows, examples }: &SomeRows) -> String {
    match examples.len() {
        0 => "0".into(),
        shown if shown < *rows => format!("{rows} ({}, ...)", examples.join(", ")),
        _ => format!("{rows} ({})", examples.join(", ")),
    }
}

fn score(score: Option<f64>) -> String {
    score.map_or("-".into(), |score| format!("{score:?}"))
}

fn print_sizes(old: &Summary, new: &Summary) {
    let line = |what: &str, of: fn(&Summary) -> String| [what.into(), of(old), of(new)];
    let lines = [
        line("rows", |side| side.rows.to_string()),
        line("entries", |side| side.entries.to_string()),
        line("distinct ids", |side| side.items.to_string()),
        line("lowest score", |side| score(side.lowest_score)),
        line("highest score", |side| score(side.highest_score)),
        line("rows not best first", |side| side.unsorted.to_string()),
    ];
    table(["", ">OLD", ">NEW"], lines);
}

fn print_ids_in_most_rows(old: &[IdReach], new: &[IdReach]) {
    let id = |reach: Option<&IdReach>| reach.map(|reach| reach.id.clone()).unwrap_or_default();
    let rows = |reach: Option<&IdReach>| reach.map(|reach| reach.rows.to_string()).unwrap_or_default();
    let line = |at| [id(old.get(at)), rows(old.get(at)), id(new.get(at)), rows(new.get(at))];
    say("The ids in most rows:");
    table(["OLD", ">ROWS", "NEW", ">ROWS"], (0..old.len().max(new.len())).map(line));
}

fn print(comparison: &Comparison) {
    let Comparison { index, old, new, added, removed, changed, changed_most } = comparison;
    say(&format!("{index}, from {} to {}", old.name, new.name));
    say(&format!("changed: {}% of the ids in the rows' first ten places", changed.unwrap_or(0.0)));
    say(&format!("rows added: {}", some_rows(added)));
    say(&format!("rows removed: {}", some_rows(removed)));
    say("");
    print_sizes(old, new);
    say("");
    print_ids_in_most_rows(&old.in_most_rows, &new.in_most_rows);
    if !changed_most.is_empty() {
        say("");
        say("The rows that changed most:");
    }
    for row in changed_most {
        say(&format!("{} lost {} of {}", row.key, row.lost, row.old.len()));
        say(&format!("  old: {}", row.old.join(", ")));
        say(&format!("  new: {}", row.new.join(", ")));
    }
}

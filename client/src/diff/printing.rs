//! A comparison, for people.

use super::comparison::{Comparison, SomeRows};
use super::summary::{Spread, Summary};
use crate::output::{say, table};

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

fn print_ids_in_most_rows(old: &[Spread], new: &[Spread]) {
    let id = |spread: Option<&Spread>| spread.map(|spread| spread.id.clone()).unwrap_or_default();
    let rows = |spread: Option<&Spread>| spread.map(|spread| spread.rows.to_string()).unwrap_or_default();
    let line = |at| [id(old.get(at)), rows(old.get(at)), id(new.get(at)), rows(new.get(at))];
    say("The ids in most rows:");
    table(["OLD", ">ROWS", "NEW", ">ROWS"], (0..old.len().max(new.len())).map(line));
}

pub fn print(comparison: &Comparison) {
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

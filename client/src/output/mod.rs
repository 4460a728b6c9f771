//! All that the client prints. Keys, labels and errors are other people's text, so they are escaped here.

mod progress;
mod table;
pub mod units;

pub use progress::{Progress, Task};
pub use table::table;

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

static WRITE_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Control characters, and those that reorder or break a line.
fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that stays on its line and cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line
}

/// A URL given in the wrong place gets quoted as a file, an index or a stray argument.
fn without_password(text: &str) -> String {
    let schemes = ["redis://", "rediss://", "valkey://", "valkeys://"];
    let start = schemes.iter().filter_map(|scheme| Some(text.find(scheme)? + scheme.len())).min();
    match start.zip(text.rfind('@')) {
        Some((start, end)) if start < end => format!("{}***{}", &text[..start], &text[end..]),
        _ => text.into(),
    }
}

/// A reader that has gone, as `head` does, is no reason to stop a load or to fail.
fn write(text: &str) {
    if let Err(error) = writeln!(io::stdout(), "{text}")
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        let _ = WRITE_ERROR.set(error);
    }
}

/// Whether standard output could not be written, which it then reports.
pub fn was_lost() -> bool {
    WRITE_ERROR.get().inspect(|error| complain(&format!("cannot write the output: {error}"))).is_some()
}

/// One line of standard output.
pub fn say(line: &str) {
    write(&printable(&without_password(line)));
}

/// One line of standard error.
pub fn log(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(&without_password(line)));
}

pub fn complain(line: &str) {
    log(&format!("reco: {line}"));
}

/// Each statement once, in the order first met, with all the subjects that it was made of.
pub fn grouped<S: PartialEq, T: PartialEq>(pairs: impl IntoIterator<Item = (S, T)>) -> Vec<(Vec<S>, T)> {
    let mut groups: Vec<(Vec<S>, T)> = Vec::new();
    for (subject, statement) in pairs {
        match groups.iter_mut().find(|(_, known)| *known == statement) {
            Some((subjects, _)) if subjects.contains(&subject) => {}
            Some((subjects, _)) => subjects.push(subject),
            None => groups.push((vec![subject], statement)),
        }
    }
    groups
}

/// Each text once. A node that is down fails every index in the same words.
pub fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.into_iter().filter(|text| seen.insert(text.clone())).collect()
}

/// Prints the errors, and gives the exit code for them.
pub fn conclude(errors: &[String]) -> ExitCode {
    errors.iter().for_each(|error| complain(error));
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The JSON result of every command but `check`.
pub fn json_result(indexes: impl serde::Serialize, errors: &[String]) {
    json(&serde_json::json!({ "ok": errors.is_empty(), "errors": errors, "indexes": indexes }));
}

pub fn json(value: &serde_json::Value) {
    let mut value = value.clone();
    hide_passwords(&mut value);
    let mut text = String::new();
    for c in value.to_string().chars() {
        if steers_terminal(c) { text += &format!("\\u{:04x}", u32::from(c)) } else { text.push(c) }
    }
    write(&text);
}

fn hide_passwords(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => *text = without_password(text),
        serde_json::Value::Array(items) => items.iter_mut().for_each(hide_passwords),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(hide_passwords),
        _ => {}
    }
}

/// A label's value in Prometheus's text format, with its quotes.
pub fn metric_label(text: &str) -> String {
    format!("\"{}\"", printable(&without_password(text)).replace('\\', "\\\\").replace('"', "\\\""))
}

/// A line whose foreign text has all been through [`metric_label`].
pub fn metric_line(line: &str) {
    write(line);
}

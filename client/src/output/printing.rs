//! Standard output and standard error.

use super::escaping::{printable, steers_terminal};
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

static WRITE_ERROR: OnceLock<io::Error> = OnceLock::new();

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
    let Some(error) = WRITE_ERROR.get() else { return false };
    complain(&format!("cannot write the output: {error}"));
    true
}

/// One line of standard output.
pub fn say(line: &str) {
    write(&printable(line));
}

/// One line of standard error.
pub fn log(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

pub fn complain(line: &str) {
    log(&format!("reco: {line}"));
}

/// Prints the errors, and gives the exit code for them.
pub fn conclude(errors: &[String]) -> ExitCode {
    for error in errors {
        complain(error);
    }
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The JSON result of every command but `check`.
pub fn json_result(indexes: impl serde::Serialize, errors: &[String]) {
    json(&serde_json::json!({ "ok": errors.is_empty(), "errors": errors, "indexes": indexes }));
}

pub fn json(value: &serde_json::Value) {
    write(&harmless_json(&value.to_string()));
}

/// JSON text with the same meaning, which cannot steer a terminal.
fn harmless_json(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if steers_terminal(c) { text += &format!("\\u{:04x}", u32::from(c)) } else { text.push(c) }
    }
    text
}

/// Unlike other output, data is not worth going on without a reader.
pub fn json_lines(lines: &[String]) -> io::Result<()> {
    let text: String = lines.iter().map(|line| harmless_json(line) + "\n").collect();
    io::stdout().write_all(text.as_bytes())
}

/// Whether a write failed because the pipe's reader has gone, as `head` does.
pub fn has_no_reader(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// A line whose foreign text has all been through [`metric_label`].
pub fn metric_line(line: &str) {
    write(line);
}

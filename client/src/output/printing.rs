//! Writes to standard output and standard error.

use super::escaping::{printable, steers_terminal};
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

/// The first error in writing to standard output. It is reported when the command ends.
static WRITE_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Writes a line to standard output as it is. A failure does not stop the command, which may be in the middle of
/// a load. If the reader of a pipe has merely gone, as `head` does, it does not count as a failure at all.
fn write(text: &str) {
    if let Err(error) = writeln!(io::stdout(), "{text}")
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        let _ = WRITE_ERROR.set(error);
    }
}

/// If something could not be written to standard output, says so on standard error and returns true.
pub fn report_lost_output() -> bool {
    let Some(error) = WRITE_ERROR.get() else { return false };
    complain(&format!("cannot write the output: {error}"));
    true
}

/// Prints one line to standard output.
pub fn say(line: &str) {
    write(&printable(line));
}

/// Prints one line to standard error.
pub fn log(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Prints one line to standard error, with the program's name in front.
pub fn complain(line: &str) {
    log(&format!("reco: {line}"));
}

/// Prints the errors with which a command has ended, and returns its exit code: success only if there are none.
pub fn conclude(errors: &[String]) -> ExitCode {
    for error in errors {
        complain(error);
    }
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints the JSON object that most commands give under `--json`, with the fields `ok`, `errors` and `indexes`.
pub fn json_result(indexes: impl serde::Serialize, errors: &[String]) {
    json(&serde_json::json!({ "ok": errors.is_empty(), "errors": errors, "indexes": indexes }));
}

pub fn json(value: &serde_json::Value) {
    write(&harmless_json(&value.to_string()));
}

/// Escapes the characters in a JSON text that could steer a terminal. The meaning of the JSON stays the same.
fn harmless_json(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if steers_terminal(c) { text += &format!("\\u{:04x}", u32::from(c)) } else { text.push(c) }
    }
    text
}

/// Prints lines of JSON to standard output. Unlike the other functions here, it returns any error, since an
/// export has no reason to go on once its reader has gone.
pub fn json_lines(lines: &[String]) -> io::Result<()> {
    let text: String = lines.iter().map(|line| harmless_json(line) + "\n").collect();
    io::stdout().write_all(text.as_bytes())
}

/// Whether an error comes from writing to a pipe whose reader has gone, as `head` does.
pub fn has_no_reader(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints metrics without escaping them. Any text in them that comes from a server or a user must have been
/// through [`metric_label`](super::metric_label).
pub fn metric_line(line: &str) {
    write(line);
}

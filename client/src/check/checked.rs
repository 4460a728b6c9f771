//! The result of a check.

use super::subject::Subject;
use super::verdict::{Finding, Level};
use crate::output;

#[derive(Default)]
pub struct Checked<'a> {
    /// Each primary, and whether it answered. Empty if the server did not.
    pub nodes: Vec<(String, bool)>,
    pub subjects: Vec<Subject<'a>>,
    pub findings: Vec<Finding>,
}

impl Checked<'_> {
    pub fn level(&self) -> Level {
        self.findings.iter().map(|finding| finding.level).max().unwrap_or(Level::Ok)
    }

    /// The findings, worst first. One that holds for several indexes is one line.
    pub fn lines(&self) -> Vec<(Level, String)> {
        let pairs =
            self.findings.iter().map(|finding| (finding.index.as_deref(), (finding.level, &finding.message)));
        let line = |(indexes, (level, message)): (Vec<Option<&str>>, (Level, &String))| {
            let keys: Vec<_> = indexes.into_iter().flatten().collect();
            let text =
                if keys.is_empty() { message.clone() } else { format!("{}: {message}", keys.join(", ")) };
            // After a `|`, the output would be read as performance data.
            (level, text.replace('|', "\u{a6}"))
        };
        output::grouped(pairs).into_iter().map(line).collect()
    }

    /// The summary on the first line, as monitoring systems want it, and then any other findings.
    pub fn print_as_plugin(&self) {
        let lines = self.lines();
        let indexes: Vec<_> = self.subjects.iter().filter_map(|subject| subject.index).collect();
        let summary = match &lines[..] {
            [] => {
                let rows: u64 = indexes.iter().map(|index| index.rows()).sum();
                format!(
                    "{} {}, {rows} rows",
                    indexes.len(),
                    if indexes.len() == 1 { "index" } else { "indexes" }
                )
            }
            [(_, only)] => only.clone(),
            [(_, worst), rest @ ..] => format!("{worst} (and {} more)", rest.len()),
        };
        output::say(&format!("RECO {} - {summary}", self.level().name().to_uppercase()));
        for (level, text) in lines.iter().skip(1) {
            output::say(&format!("{}: {text}", level.name()));
        }
    }
}

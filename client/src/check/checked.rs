//! The result of a check.

use super::subject::Subject;
use super::unlisted::Kind;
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

    /// As in `2 indexes, 14 rows, 1 board`.
    fn inventory(&self) -> String {
        let counted = |count: usize, one: &str, many: &str| {
            (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }))
        };
        let of_kind =
            |kind| self.subjects.iter().filter_map(Subject::unlisted).filter(|key| key.kind == kind).count();
        let rows: Vec<_> = self.subjects.iter().filter_map(Subject::rows).collect();
        let indexes = counted(rows.len(), "index", "indexes");
        let parts = [
            indexes.map(|indexes| format!("{indexes}, {} rows", rows.iter().sum::<u64>())),
            counted(of_kind(Kind::Board), "board", "boards"),
            counted(of_kind(Kind::Feed), "network", "networks"),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// The summary on the first line, as monitoring systems want it, and then any other findings.
    pub fn print_as_plugin(&self) {
        let lines = self.lines();
        let summary = match &lines[..] {
            [] => self.inventory(),
            [(_, only)] => only.clone(),
            [(_, worst), rest @ ..] => format!("{worst} (and {} more)", rest.len()),
        };
        output::say(&format!("RECO {} - {summary}", self.level().name().to_uppercase()));
        for (level, text) in lines.iter().skip(1) {
            output::say(&format!("{}: {text}", level.name()));
        }
    }
}

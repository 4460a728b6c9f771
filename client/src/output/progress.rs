//! Bars on a terminal; in a log, a line for each phase.

use super::escaping::printable;
use super::printing::{complain, log, say};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use std::time::{Duration, Instant};

/// How often a long phase gets another line.
const REMINDER: Duration = Duration::from_secs(30);

pub enum Progress {
    Bars(MultiProgress),
    Lines(fn(&str)),
}

/// One piece of work. Its bar goes when it is dropped.
pub struct Task<'a> {
    progress: &'a Progress,
    subject: String,
    bar: Option<ProgressBar>,
    last_line: Option<(String, Instant)>,
}

impl Progress {
    pub fn new(prints_json: bool) -> Self {
        let bars = MultiProgress::new();
        if !bars.is_hidden() {
            return Self::Bars(bars);
        }
        // Unless JSON needs standard output, standard error is left to trouble, which cron then mails.
        Self::Lines(if prints_json { log } else { say })
    }

    pub const fn silent() -> Self {
        Self::Lines(|_| {})
    }

    pub fn task(&self, subject: String) -> Task<'_> {
        Task { progress: self, subject, bar: None, last_line: None }
    }

    /// For a command whose output is its result: a bar on a terminal, and nothing in a log.
    pub fn quiet_task(&self, subject: String) -> Task<'_> {
        static SILENT: Progress = Progress::silent();
        if matches!(self, Self::Bars(_)) { self.task(subject) } else { SILENT.task(subject) }
    }

    pub fn warn(&self, text: &str) {
        let print = || complain(&format!("warning: {text}"));
        match self {
            Self::Bars(bars) => bars.suspend(print),
            Self::Lines(_) => print(),
        }
    }
}

impl Task<'_> {
    /// Whether what is shown replaces what was shown before.
    pub fn is_live(&self) -> bool {
        matches!(self.progress, Progress::Bars(_))
    }

    pub fn show(&mut self, phase: &str, percent: u64) {
        match self.progress {
            Progress::Bars(bars) => {
                let bar = self.bar.get_or_insert_with(|| {
                    let style = ProgressStyle::with_template("{bar:20} {pos:>3}% {wide_msg}");
                    let bar = ProgressBar::new(100).with_style(style.expect("the template is valid"));
                    bars.add(bar.with_finish(ProgressFinish::AndClear))
                });
                bar.set_position(percent);
                bar.set_message(printable(&format!("{}: {phase}", self.subject)));
            }
            Progress::Lines(print) => {
                match &self.last_line {
                    Some((last, at)) if last == phase && at.elapsed() < REMINDER => return,
                    Some((last, _)) if last == phase => {
                        print(&format!("{}: {phase}, {percent}%", self.subject))
                    }
                    _ => print(&format!("{}: {phase}", self.subject)),
                }
                self.last_line = Some((phase.into(), Instant::now()));
            }
        }
    }
}

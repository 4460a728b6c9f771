//! Shows the library's progress and warnings: as bars on a terminal, and as a line for each activity in a log.

use super::escaping::printable;
use super::printing::{complain, log, say};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use reco_client::caller::{Activity, Observer, Silent, Task};
use reco_client::messages::units::size;
use reco_protocol::reports::Phase;
use std::time::{Duration, Instant};

/// How often a log gets another line for an activity that goes on for long.
const REMINDER: Duration = Duration::from_secs(30);

/// The way in which progress is shown. Warnings go to standard error in every case.
pub enum Progress {
    /// A bar for each task, on standard error.
    Bars(MultiProgress),
    /// A line for each activity, printed by this function.
    Lines(fn(&str)),
    Hidden,
}

impl Progress {
    /// Chooses bars if standard error is a terminal, and otherwise lines.
    pub fn new(prints_json: bool) -> Self {
        let bars = MultiProgress::new();
        if !bars.is_hidden() {
            return Self::Bars(bars);
        }
        // The lines go to standard output unless JSON needs that, so that cron mails standard error only for trouble.
        Self::Lines(if prints_json { log } else { say })
    }
}

impl Observer for Progress {
    fn task(&self, subject: String) -> Box<dyn Task + '_> {
        match self {
            Self::Bars(bars) => Box::new(BarTask { bars, subject, bar: None }),
            Self::Lines(print) => Box::new(LoggedTask { print: *print, subject, last_line: None }),
            Self::Hidden => Box::new(Silent),
        }
    }

    fn warn(&self, text: &str) {
        let print = || complain(&format!("warning: {text}"));
        match self {
            Self::Bars(bars) => bars.suspend(print),
            Self::Lines(_) | Self::Hidden => print(),
        }
    }
}

/// Words an activity without the details that keep changing while it lasts.
fn name_of(activity: Activity) -> String {
    match activity {
        Activity::Reading => "reading".into(),
        Activity::Compressing => "compressing".into(),
        Activity::Uploading { file, bytes } => format!("uploading {file}, {}", size(bytes)),
        Activity::Streaming { file, .. } => format!("uploading {file} in pieces"),
        Activity::Job { phase, .. } => phase.name().into(),
        Activity::Ended(status) => status.name().into(),
        Activity::Learning => "learning".into(),
        Activity::Predicting => "predicting".into(),
        Activity::Copying => "copying".into(),
        Activity::Comparing => "comparing".into(),
    }
}

/// A task that is shown as a bar. The bar appears with the first progress, and goes when the task is dropped.
struct BarTask<'a> {
    bars: &'a MultiProgress,
    subject: String,
    bar: Option<ProgressBar>,
}

impl Task for BarTask<'_> {
    fn show(&mut self, activity: Activity, percent: u64) {
        let detail = match activity {
            Activity::Streaming { bytes_sent, .. } => format!(", {} sent", size(bytes_sent)),
            // A job that reads its file is always waiting for a worker thread, which is not worth saying.
            Activity::Job { phase, waiting_for: Some(cause) } if phase != Phase::Reading => {
                format!(", waiting for {cause}")
            }
            _ => String::new(),
        };
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{bar:20} {pos:>3}% {wide_msg}");
            let bar = ProgressBar::new(100).with_style(style.expect("the template is valid"));
            self.bars.add(bar.with_finish(ProgressFinish::AndClear))
        });
        bar.set_position(percent);
        bar.set_message(printable(&format!("{}: {}{detail}", self.subject, name_of(activity))));
    }
}

/// A task that prints a line whenever its activity changes, and a reminder while a long one lasts.
struct LoggedTask {
    print: fn(&str),
    subject: String,
    /// The name of the activity in the last line, and when that line was printed.
    last_line: Option<(String, Instant)>,
}

impl Task for LoggedTask {
    fn show(&mut self, activity: Activity, percent: u64) {
        // Reading and predicting get no line, so that the output of `diff` and `eval` is their result alone.
        if matches!(activity, Activity::Reading | Activity::Predicting) {
            return;
        }
        let name = name_of(activity);
        match &self.last_line {
            Some((last, at)) if *last == name && at.elapsed() < REMINDER => return,
            Some((last, _)) if *last == name => {
                (self.print)(&format!("{}: {name}, {percent}%", self.subject))
            }
            _ => (self.print)(&format!("{}: {name}", self.subject)),
        }
        self.last_line = Some((name, Instant::now()));
    }
}

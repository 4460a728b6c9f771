//! How an operation tells its caller what it is doing.

use reco_protocol::reports::{Phase, Status};

/// The receiver of an operation's progress and warnings.
pub trait Observer: Sync {
    /// Starts following one piece of work. `subject` names the index, the version or the file that is worked on.
    fn task(&self, subject: String) -> Box<dyn Task + '_>;

    /// Takes a sentence about something that deserves a look, but does not make the operation fail.
    fn warn(&self, text: &str);
}

/// The receiver of the progress of one piece of work. It is dropped when that work ends.
pub trait Task: Send {
    /// Takes what is being done, and how much of that activity is finished. It is called often, and may be told the
    /// same thing several times.
    fn show(&mut self, activity: Activity, percent: u64);
}

/// What an operation is doing for a [`Task`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity<'a> {
    /// A file or a kept version is being read into this process's memory.
    Reading,
    /// A file is being compressed, ahead of its upload.
    Compressing,
    /// A file is being sent from memory, so its size is known.
    Uploading { file: &'a str, bytes: u64 },
    /// A file is being sent piece by piece, as it is read. The percentage stays 0 for a pipe.
    Streaming { file: &'a str, bytes_sent: u64 },
    /// The server is working on a job. `waiting_for` is what holds the job up at this moment, if anything does.
    Job { phase: Phase, waiting_for: Option<&'a str> },
    /// The job of a load has ended.
    Ended(Status),
    /// Events are being sent to a live index.
    Learning,
    /// A page is being asked for before each event of a history.
    Predicting,
    /// A network is being copied into parts.
    Copying,
    /// A network is being compared with its copy, or its parts with each other.
    Comparing,
}

/// An [`Observer`] that ignores both progress and warnings.
pub struct Silent;

impl Observer for Silent {
    fn task(&self, _: String) -> Box<dyn Task + '_> {
        Box::new(Self)
    }

    fn warn(&self, _: &str) {}
}

impl Task for Silent {
    fn show(&mut self, _: Activity, _: u64) {}
}
